//! The fixed order of attempts on one claim, and the budget that they share.
//!
//! Only `unsat` proves. Every attempt asks about the same formula, with another choice of true axioms, so one `unsat` is
//! enough. A claim may be split into pieces whose conjunction it is, and a piece may assume only those before it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::{
    encode::Encoder,
    query::{self, Script, Tuning},
    settings::Settings,
    term::{Op, Term, Terms},
};
use crate::solver::{Answer, Outcome, Query, Solver, Strategy};

/// What a first attempt may spend: this, and some more for each byte of a large query.
const SHORT: u64 = 150_000;
const WORK_PER_BYTE: u64 = 25;
/// How many short attempts a second one is worth, when the first only gave up or is a long shot.
const SECOND_CHANCE: u64 = 10;
/// How many attempts get a second chance once another has come to an end without a proof.
const LONG_SHOTS: usize = 1;
/// The solver's time grows faster than a query does.
const MAX_GROUP_BYTES: usize = 48_000;
/// A search for a model in no more text than this ends sooner than another process could start.
const SMALL_SEARCH_BYTES: usize = 4_000;
const MAX_PIECES: usize = 40;
const DEEP_FUEL: u32 = 5;
const DEEPEST_FUEL: u32 = 14;

/// The solver and the settings of one proof.
pub(crate) struct Session<'a> {
    pub(crate) settings: &'a Settings,
    solver: &'a dyn Solver,
    timed_out: AtomicBool,
    work: AtomicU64,
    /// How many of its queries ran out of budget.
    exhaustions: AtomicU64,
    /// What a short attempt's budget is divided by.
    thrift: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    /// The first attempt only.
    Glance,
    /// Short attempts only.
    Quick,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ClaimStatus {
    Proved,
    Failed,
    /// No attempt came to an end. Only this may ever lower an item's level rather than fail it.
    OutOfBudget,
}

impl<'a> Session<'a> {
    pub(crate) fn new(settings: &'a Settings, solver: &'a dyn Solver) -> Session<'a> {
        Session { settings, solver, timed_out: false.into(), work: 0.into(), exhaustions: 0.into(), thrift: 1 }
    }

    /// Asks questions whose answers are seldom worth waiting for, with a short attempt's budget divided by `thrift`.
    pub(crate) fn thriftily<T>(&self, thrift: u64, ask: impl FnOnce(&Session) -> T) -> T {
        let thrifty =
            Session { thrift, exhaustions: self.exhaustions().into(), ..Session::new(self.settings, self.solver) };
        let answer = ask(&thrifty);
        self.timed_out.fetch_or(thrifty.timed_out(), Relaxed);
        self.work.fetch_add(thrifty.work(), Relaxed);
        self.exhaustions.store(thrifty.exhaustions(), Relaxed);
        answer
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

    pub(crate) fn ask(&self, text: &str, strategy: Strategy, reseed: u32, budget: u64, probes: usize) -> Answer {
        let seed = self.settings.seed.wrapping_add(reseed);
        let is_a_small_search = probes > 0 && text.len() <= SMALL_SEARCH_BYTES;
        let answer = self.solver.solve(&Query {
            text: text.to_owned(),
            strategy,
            seed,
            budget,
            probes,
            profile: false,
            is_quick: strategy == Strategy::Core && (budget <= self.short(text) || is_a_small_search),
        });
        self.work.fetch_add(answer.work, Relaxed);
        self.exhaustions.fetch_add(u64::from(answer.outcome == Outcome::OutOfBudget), Relaxed);
        if let Outcome::Refused(why) = &answer.outcome {
            panic!("the solver refused a query: {why}");
        }
        self.timed_out.fetch_or(answer.outcome == Outcome::Stopped, Relaxed);
        answer
    }

    /// Whether one short attempt shows that a formula has no model. One that is better split up is not even tried.
    pub(crate) fn refutes_at_once(&self, encoder: &mut Encoder, formula: Term) -> bool {
        let script = query::build(encoder, formula, &[], Tuning::BASIC);
        let ask = || self.ask(&script.text, Strategy::Core, 0, self.short(&script.text), 0).outcome;
        script.is_trivially_unsat || (script.text.len() <= MAX_GROUP_BYTES && ask() == Outcome::Unsat)
    }

    /// Whether the short attempts show that a formula has no model.
    pub(crate) fn disproves(&self, encoder: &mut Encoder, formula: Term) -> bool {
        self.search(formula, Term::FALSE).finish(encoder, Effort::Quick) == ClaimStatus::Proved
    }

    /// By label, in a short run. This is advice, so a solver that cannot count is no fault.
    pub(crate) fn count_instances(&self, text: &str) -> Vec<(u32, u64)> {
        let (seed, budget) = (self.settings.seed, self.short(text));
        let query = Query {
            text: text.to_owned(),
            strategy: Strategy::Core,
            seed,
            budget,
            probes: 0,
            profile: true,
            is_quick: false,
        };
        let answer = self.solver.solve(&query);
        self.timed_out.fetch_or(answer.outcome == Outcome::Stopped, Relaxed);
        answer.instances
    }

    pub(crate) fn search(&self, facts: Term, claim: Term) -> Search<'_> {
        Search { session: self, facts, claim, left: self.settings.budget, first: None }
    }
}

/// The search for a proof of one claim.
pub(crate) struct Search<'s> {
    session: &'s Session<'s>,
    facts: Term,
    claim: Term,
    left: u64,
    first: Option<Reply>,
}

struct Reply {
    script: Script,
    strategy: Strategy,
    reseed: u32,
    /// Whether its coming to an end without a proof means that the proof has failed, whatever the others do.
    is_decisive: bool,
    outcome: Outcome,
}

impl Search<'_> {
    pub(crate) fn first_try(&mut self, encoder: &mut Encoder) -> bool {
        let attempt = self.basic(encoder, self.facts, self.claim);
        let first = self.first.insert(attempt);
        if first.outcome == Outcome::Unsat || !first.script.has_bit_functions {
            return first.outcome == Outcome::Unsat;
        }
        // Until bit functions have their meaning, a failure says nothing.
        let script = Search::script(encoder, self.facts, self.claim, Tuning { bits: true, ..Tuning::BASIC });
        let strategy = if script.is_pure_bits { Strategy::BitBlast } else { Strategy::Activity };
        self.run(&mut Reply { script, strategy, reseed: 0, is_decisive: true, outcome: Outcome::OutOfBudget }, 1)
    }

    pub(crate) fn work(&self) -> u64 {
        self.session.settings.budget - self.left
    }

    /// Takes the claim's conjuncts one at a time, since they may each need another kind of attempt.
    pub(crate) fn finish(&mut self, encoder: &mut Encoder, effort: Effort) -> ClaimStatus {
        let first = self.first.take().unwrap_or_else(|| self.basic(encoder, self.facts, self.claim));
        if effort == Effort::Glance {
            return if first.outcome == Outcome::Unsat { ClaimStatus::Proved } else { ClaimStatus::Failed };
        }
        let claim = encoder.plain(self.claim);
        let mut pieces = Vec::new();
        split(&mut encoder.terms, Term::TRUE, claim, &mut pieces);
        if first.outcome == Outcome::Unsat || pieces.len() <= 1 || pieces.len() > MAX_PIECES {
            return self.escalate(encoder, self.facts, self.claim, first, effort);
        }
        let mut facts = self.facts;
        for piece in pieces {
            let first = self.basic(encoder, facts, piece);
            match self.escalate(encoder, facts, piece, first, effort) {
                ClaimStatus::Proved => facts = encoder.terms.and(facts, piece),
                verdict => return verdict,
            }
        }
        ClaimStatus::Proved
    }

    fn script(encoder: &mut Encoder, facts: Term, claim: Term, tuning: Tuning) -> Script {
        let fails = encoder.terms.not(claim);
        let formula = encoder.terms.and(facts, fails);
        query::build(encoder, formula, &[], tuning)
    }

    fn basic(&mut self, encoder: &mut Encoder, facts: Term, claim: Term) -> Reply {
        let script = Search::script(encoder, facts, claim, Tuning::BASIC);
        let is_decisive = !script.has_bit_functions;
        let mut attempt =
            Reply { script, strategy: Strategy::Core, reseed: 0, is_decisive, outcome: Outcome::OutOfBudget };
        self.run(&mut attempt, 1);
        attempt
    }

    /// Runs an attempt with `shares` times the short budget, or what is left.
    fn run(&mut self, attempt: &mut Reply, shares: u64) -> bool {
        let budget = self.session.short(&attempt.script.text).saturating_mul(shares).min(self.left);
        if attempt.script.is_trivially_unsat {
            attempt.outcome = Outcome::Unsat;
        } else if budget > 0 {
            let answer = self.session.ask(&attempt.script.text, attempt.strategy, attempt.reseed, budget, 0);
            self.left -= if answer.outcome == Outcome::Stopped { budget } else { answer.work.min(budget) };
            attempt.outcome = answer.outcome;
        }
        attempt.outcome == Outcome::Unsat
    }

    fn escalate(
        &mut self,
        encoder: &mut Encoder,
        facts: Term,
        claim: Term,
        first: Reply,
        effort: Effort,
    ) -> ClaimStatus {
        match first.outcome {
            Outcome::Unsat => return ClaimStatus::Proved,
            Outcome::Sat if first.is_decisive => return ClaimStatus::Failed,
            _ => {}
        }
        let plan = plan(&first, self.session.settings.has_cvc5);
        let mut tried = vec![first];
        for (tuning, strategy, reseed) in plan {
            let script = Search::script(encoder, facts, claim, tuning);
            let strategy = if script.is_pure_bits { Strategy::BitBlast } else { strategy };
            let is_repeat = |other: &Reply| {
                other.script.text == script.text
                    && (other.outcome == Outcome::Sat || (other.strategy, other.reseed) == (strategy, reseed))
            };
            if tried.iter().any(is_repeat) || (tuning.bits && !script.is_pure_bits && !script.has_bit_functions) {
                continue;
            }
            let is_decisive = tuning.bits && !tuning.eager;
            let mut attempt = Reply { script, strategy, reseed, is_decisive, outcome: Outcome::OutOfBudget };
            if self.run(&mut attempt, 1) {
                return ClaimStatus::Proved;
            }
            if attempt.script.is_pure_bits && attempt.outcome == Outcome::Sat {
                return ClaimStatus::Failed;
            }
            tried.push(attempt);
        }
        if effort == Effort::Full && self.persist(&mut tried) {
            return ClaimStatus::Proved;
        }
        if has_failed(&tried) { ClaimStatus::Failed } else { ClaimStatus::OutOfBudget }
    }

    /// Gives the attempts that ran out more: some to each, and then, unless the proof has failed anyway, all the rest.
    fn persist(&mut self, tried: &mut [Reply]) -> bool {
        let is_open = |attempt: &Reply| attempt.outcome == Outcome::OutOfBudget;
        let chances = if has_failed(tried) { LONG_SHOTS } else { tried.len() };
        let shares = if has_failed(tried) { SECOND_CHANCE / 2 } else { SECOND_CHANCE };
        if tried.iter_mut().filter(|attempt| is_open(attempt)).take(chances).any(|attempt| self.run(attempt, shares)) {
            return true;
        }
        if has_failed(tried) {
            return false;
        }
        let mut last: Vec<&mut Reply> =
            tried.iter_mut().filter(|attempt| attempt.is_decisive && is_open(attempt)).collect();
        while let Some(attempt) = last.pop() {
            let share = self.left / (last.len() as u64 + 1) / self.session.short(&attempt.script.text).max(1);
            if share > SECOND_CHANCE && self.run(attempt, share) {
                return true;
            }
        }
        false
    }
}

fn has_failed(tried: &[Reply]) -> bool {
    tried.iter().any(|attempt| attempt.is_decisive && matches!(attempt.outcome, Outcome::Sat | Outcome::GaveUp))
}

/// What to try after the basic attempt, in order.
fn plan(first: &Reply, has_cvc5: bool) -> Vec<(Tuning, Strategy, u32)> {
    let (basic, script) = (Tuning::BASIC, &first.script);
    let (eager, bits, ran_out) =
        (Tuning { eager: true, ..basic }, Tuning { bits: true, ..basic }, first.outcome != Outcome::GaveUp);
    let steps = [
        (script.has_bit_functions, bits, Strategy::Activity, 0),
        (script.has_products, Tuning { products: true, ..basic }, Strategy::Linear, 0),
        (script.has_products || ran_out, basic, Strategy::Simplex, 0),
        (true, eager, Strategy::Core, 0),
        (script.has_recursion, Tuning { fuel: 1, neighbours: true, ..basic }, Strategy::Core, 0),
        (script.has_recursion, Tuning { fuel: DEEP_FUEL, ..basic }, Strategy::Core, 0),
        (script.has_products || ran_out, basic, Strategy::Preprocessed, 0),
        (script.has_bit_functions, Tuning { bits: true, ..eager }, Strategy::Activity, 0),
        (script.has_products, Tuning { products: true, ..eager }, Strategy::Core, 0),
        (script.has_recursion, Tuning { fuel: 1, ..eager }, Strategy::Core, 0),
        (script.has_recursion, Tuning { fuel: DEEPEST_FUEL, ..basic }, Strategy::Core, 0),
        (ran_out, bits, Strategy::Activity, 0),
        (script.has_products && !script.has_quantifiers, basic, Strategy::Nlsat, 0),
        (script.has_products || ran_out, basic, Strategy::Activity, 1),
        (has_cvc5 && (script.has_products || ran_out), basic, Strategy::Cvc5, 0),
    ];
    steps
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, tuning, strategy, reseed)| (tuning, strategy, reseed))
        .collect()
}

/// Claims that together say `condition ==> claim`.
fn split(terms: &mut Terms, condition: Term, claim: Term, pieces: &mut Vec<Term>) {
    let args = terms.args(claim);
    let is_compound = |terms: &Terms, term| matches!(terms.op(term), Op::And | Op::Ite);
    match terms.op(claim) {
        _ if pieces.len() > MAX_PIECES => {}
        Op::And => args.iter().for_each(|&part| split(terms, condition, part, pieces)),
        Op::Ite => {
            for (case, part) in [(args[0], args[1]), (terms.not(args[0]), args[2])] {
                let condition = terms.and(condition, case);
                split(terms, condition, part, pieces);
            }
        }
        Op::Or if is_compound(terms, args[args.len() - 1]) => {
            let others = terms.any(args[..args.len() - 1].iter().copied());
            let unless = terms.not(others);
            let condition = terms.and(condition, unless);
            split(terms, condition, args[args.len() - 1], pieces);
        }
        _ => pieces.push(terms.implies(condition, claim)),
    }
}
