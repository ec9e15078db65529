//! The solver and the settings of one proof, and the account of its work.
//!
//! Queries may run side by side, but what is answered and what is counted is always what asking them in turn would
//! give. So no verdict depends on the number of threads.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
};

use super::settings::Settings;
use crate::solver::{Answer, Checkpoint, Outcome, Query, Solver, Strategy, in_parallel};

/// What a short attempt may spend: this, and some more for each byte of a large query.
const SHORT: u64 = 150_000;
const WORK_PER_BYTE: u64 = 25;
/// A search for a model in no more text than this ends sooner than another process could start.
const SMALL_SEARCH_BYTES: usize = 4_000;
/// However low the budget, a step gets enough for a few short attempts.
const LEAST_ALLOWANCE: u64 = 1_000_000;

pub(crate) struct Session<'a> {
    pub(crate) settings: &'a Settings,
    solver: &'a dyn Solver,
    timed_out: AtomicBool,
    work: AtomicU64,
    /// What is left of what was [allowed](Session::allow).
    allowance: AtomicU64,
    /// How many of its queries ran out of budget.
    exhaustions: AtomicU64,
    /// What a short attempt's budget is divided by.
    thrift: u64,
}

/// Unwinds a query whose answer is no longer wanted.
struct Moot;

impl<'a> Session<'a> {
    pub(crate) fn new(settings: &'a Settings, solver: &'a dyn Solver) -> Session<'a> {
        let (timed_out, work, exhaustions) = Default::default();
        Session { settings, solver, timed_out, work, allowance: u64::MAX.into(), exhaustions, thrift: 1 }
    }

    /// Asks questions whose answers are seldom worth waiting for, with a short attempt's budget divided by `thrift`.
    pub(crate) fn thriftily<T>(&self, thrift: u64, ask: impl FnOnce(&Session) -> T) -> T {
        let thrifty = Session {
            thrift: thrift.max(self.thrift),
            exhaustions: self.exhaustions().into(),
            ..Session::new(self.settings, self.solver)
        };
        let answer = ask(&thrifty);
        self.timed_out.fetch_or(thrifty.timed_out(), Relaxed);
        self.work.fetch_add(thrifty.work(), Relaxed);
        self.exhaustions.store(thrifty.exhaustions(), Relaxed);
        answer
    }

    /// From now on, so many quarters of the budget may be spent in all. The openings that prove a goal are free, or else
    /// a long fn could not be proved at all.
    pub(crate) fn allow(&self, quarters: u64) {
        self.allowance.store((self.settings.budget / 4).saturating_mul(quarters).max(LEAST_ALLOWANCE), Relaxed);
    }

    pub(super) fn thrift(&self) -> u64 {
        self.thrift
    }

    pub(super) fn allowance(&self) -> u64 {
        self.allowance.load(Relaxed)
    }

    pub(super) fn spend(&self, work: u64) {
        _ = self.allowance.fetch_update(Relaxed, Relaxed, |left| Some(left.saturating_sub(work)));
    }

    pub(crate) fn exhaustions(&self) -> u64 {
        self.exhaustions.load(Relaxed)
    }

    pub(crate) fn timed_out(&self) -> bool {
        self.timed_out.load(Relaxed)
    }

    /// Of all its queries so far, also of those whose answers were remembered.
    pub(crate) fn work(&self) -> u64 {
        self.work.load(Relaxed)
    }

    pub(crate) fn short(&self, text: &str) -> u64 {
        self.settings.budget.min((SHORT + WORK_PER_BYTE * text.len() as u64) / self.thrift)
    }

    pub(super) fn query(&self, text: &str, strategy: Strategy, reseed: u32, budget: u64, probes: usize) -> Query {
        let seed = self.settings.seed.wrapping_add(reseed);
        let is_a_small_search = probes > 0 && text.len() <= SMALL_SEARCH_BYTES;
        let is_quick = strategy == Strategy::Core && (budget <= self.short(text) || is_a_small_search);
        Query { text: text.to_owned(), strategy, seed, budget, probes, profile: false, is_quick }
    }

    pub(crate) fn ask(&self, text: &str, strategy: Strategy, budget: u64, probes: usize) -> Answer {
        let answer = self.ask_all(&[self.query(text, strategy, 0, budget.min(self.allowance()), probes)]).remove(0);
        self.spend(answer.work);
        answer
    }

    pub(super) fn ask_all(&self, queries: &[Query]) -> Vec<Answer> {
        let answers = in_parallel(queries, self.solver.idle_threads(), |_, query| self.solve(query, &|| {}));
        queries.iter().zip(answers).map(|(query, answer)| self.counted(query, answer)).collect()
    }

    /// The answers up to the first `unsat`.
    pub(super) fn race(&self, queries: &[Query]) -> Vec<Answer> {
        let (winner, threads) = (AtomicUsize::new(usize::MAX), self.solver.idle_threads());
        let run = |position: usize, query: &Query| {
            let give_up = || {
                if winner.load(Relaxed) < position {
                    panic::resume_unwind(Box::new(Moot));
                }
            };
            // Only another process can be stopped.
            let query = Query { is_quick: query.is_quick && (position == 0 || threads == 1), ..query.clone() };
            let solve = || {
                give_up();
                self.solve(&query, &give_up)
            };
            let answer = match panic::catch_unwind(AssertUnwindSafe(solve)) {
                Ok(answer) => answer,
                Err(payload) if payload.is::<Moot>() => return None,
                Err(payload) => panic::resume_unwind(payload),
            };
            if answer.outcome == Outcome::Unsat {
                winner.fetch_min(position, Relaxed);
            }
            Some(answer)
        };
        let answers = in_parallel(queries, threads, run).into_iter().take(winner.load(Relaxed).saturating_add(1));
        let answers = answers.map(|answer| answer.expect("only those after the winner give up"));
        queries.iter().zip(answers).map(|(query, answer)| self.counted(query, answer)).collect()
    }

    fn solve(&self, query: &Query, checkpoint: Checkpoint) -> Answer {
        if query.budget == 0 {
            Answer::bare(Outcome::OutOfBudget)
        } else {
            self.solver.solve_watched(query, checkpoint)
        }
    }

    /// A query that the clock stopped counts for that time.
    fn counted(&self, query: &Query, answer: Answer) -> Answer {
        let work = match &answer.outcome {
            Outcome::Refused(why) => panic!("the solver refused a query: {why}"),
            Outcome::Stopped => query.work_until_stopped(),
            Outcome::Unsat | Outcome::Sat | Outcome::GaveUp | Outcome::OutOfBudget => answer.work,
        };
        self.work.fetch_add(work, Relaxed);
        self.exhaustions.fetch_add(u64::from(answer.outcome == Outcome::OutOfBudget), Relaxed);
        self.timed_out.fetch_or(answer.outcome == Outcome::Stopped, Relaxed);
        Answer { work, ..answer }
    }

    /// By label, in a short run. This is advice, so a solver that cannot count is no fault.
    pub(crate) fn count_instances(&self, text: &str) -> Vec<(u32, u64)> {
        let query = self.query(text, Strategy::Core, 0, 0, 0);
        let answer = self.solver.solve(&Query { budget: self.short(text), profile: true, is_quick: false, ..query });
        self.timed_out.fetch_or(answer.outcome == Outcome::Stopped, Relaxed);
        answer.instances
    }
}
