//! The solver as the queries see it: behind a cache, metered, and open to cancellation.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Instant,
};

use salsa::Database as _;
#[cfg(feature = "lean")]
use thermite_ladder::lean::{Checker, Ruling, Theorem};
use thermite_ladder::{
    ir::Name,
    solver::{Answer, Checkpoint, Outcome, Query, Solver, Z3},
};

use super::db::{Database, Db};
use crate::store::solver::{Services, lock};

/// For a copy of `host`, whose work ends as if cancelled once `is_over`, or when the host takes a change.
pub(crate) fn services_until(host: &Database, is_over: impl Fn() -> bool + Send + Sync + 'static) -> Services {
    let watched = Mutex::new(host.clone());
    host.services.until(move || is_over() || lock(&watched).is_superseded())
}

/// Solves the queries of one item.
pub(crate) struct ItemSolver {
    item: Name,
    services: Services,
    /// Only to notice a cancellation. A solver is shared between threads, and a handle cannot be.
    db: Mutex<Database>,
    token: salsa::CancellationToken,
    stopped: AtomicBool,
}

impl ItemSolver {
    pub(crate) fn new(db: &dyn Db, item: Name) -> ItemSolver {
        lock(&db.services().busy_items).push(item.clone());
        let (services, token) = (db.services().clone(), db.cancellation_token());
        ItemSolver { item, services, db: Mutex::new(db.fork()), token, stopped: false.into() }
    }

    /// Whether the wall clock cut one of this item's queries short.
    pub(crate) fn stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// This item's share of the threads. It is at least two, since the other items may end long before this one.
    pub(crate) fn threads(&self) -> usize {
        self.idle_threads().max(2).min(self.services.threads)
    }
}

impl Drop for ItemSolver {
    fn drop(&mut self) {
        let mut busy = lock(&self.services.busy_items);
        if let Some(position) = busy.iter().position(|item| *item == self.item) {
            busy.remove(position);
        }
    }
}

impl Solver for ItemSolver {
    fn solve(&self, query: &Query) -> Answer {
        self.solve_watched(query, &|| {})
    }

    fn z3(&self) -> Option<&Z3> {
        self.services.backend.solver.z3()
    }

    fn checkpoint(&self) {
        lock(&self.db).unwind_if_revision_cancelled();
        self.services.checkpoint(&self.token);
    }

    fn idle_threads(&self) -> usize {
        let Services { busy_items, threads, .. } = &self.services;
        (threads / lock(busy_items).len().max(1)).max(1)
    }

    fn solve_watched(&self, query: &Query, checkpoint: Checkpoint) -> Answer {
        self.checkpoint();
        let Services { backend, store, meter, is_forgetful, .. } = &self.services;
        let key = backend.identity.key("answer", query);
        let store = store.as_deref();
        let known = if *is_forgetful { store.and_then(|it| it.get(key)) } else { backend.answers.recall(store, key) };
        if let Some(answer) = known {
            meter.count_hit();
            return answer;
        }
        let _span =
            tracing::debug_span!("solver", item = %self.item, strategy = ?query.strategy, budget = query.budget)
                .entered();
        tracing::trace!("\n{}", query.text);
        let start = Instant::now();
        let answer = backend.solver.solve_watched(query, &|| {
            self.checkpoint();
            checkpoint();
        });
        tracing::debug!(outcome = ?answer.outcome, work = answer.work);
        meter.count_query(&self.item, start.elapsed());
        match answer.outcome {
            Outcome::Unsat | Outcome::Sat | Outcome::GaveUp | Outcome::OutOfBudget => {
                backend.answers.remember(store, key, &answer);
            }
            Outcome::Stopped => {
                self.stopped.store(true, Relaxed);
                backend.note_a_stop();
            }
            Outcome::Refused(_) => {}
        }
        answer
    }
}

#[cfg(feature = "lean")]
impl Checker for ItemSolver {
    fn check(&self, theorems: &[Theorem]) -> Vec<Ruling> {
        let Services { backend, store, meter, is_forgetful, .. } = &self.services;
        let lean = backend.lean().expect("theorems are made only where there is a Lean");
        let key = |theorem: &Theorem| backend.identity.key("ruling", &(lean.version(), theorem));
        let recall = |theorem| {
            let ruling = if *is_forgetful { None } else { backend.rulings.recall(store.as_deref(), key(theorem)) };
            ruling.inspect(|_| meter.count_hit())
        };
        let known: Vec<Option<Ruling>> = theorems.iter().map(recall).collect();
        let new: Vec<Theorem> =
            theorems.iter().zip(&known).filter(|(_, it)| it.is_none()).map(|(it, _)| it.clone()).collect();
        let _span = tracing::debug_span!("lean", item = %self.item, theorems = new.len()).entered();
        let start = Instant::now();
        let rulings = lean.check(&new, &|| self.checkpoint());
        let share = start.elapsed() / new.len().max(1) as u32;
        for (theorem, ruling) in new.iter().zip(&rulings) {
            meter.count_query(&self.item, share);
            match ruling {
                Ruling::Stopped(_) => backend.note_a_stop(),
                _ => backend.rulings.remember(store.as_deref(), key(theorem), ruling),
            }
        }
        let mut rulings = rulings.into_iter();
        known.into_iter().filter_map(|known| known.or_else(|| rulings.next())).collect()
    }
}
