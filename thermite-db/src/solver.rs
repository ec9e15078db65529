//! The solver as the queries see it: behind a cache, metered, and open to cancellation.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use rustc_hash::FxHashMap;
use salsa::Database as _;
use serde::{Serialize, de::DeserializeOwned};
use thermite_ladder::{
    ir::Name,
    kernel::{Checker, Ruling, Theorem},
    solver::{Answer, Cvc5, Lean, Outcome, Query, Solver, Z3},
};

use crate::{
    Error, Stats,
    db::{Database, Db},
    store::{Identity, Key, Store},
};

/// Past this many answers the memory is emptied, which bounds a process that lives long.
const MAX_REMEMBERED_ANSWERS: usize = 500_000;

/// What a host and all its snapshots share.
pub(crate) struct Backend {
    solver: Box<dyn Solver + Send>,
    pub(crate) identity: Identity,
    version: String,
    pub(crate) cvc5: Option<Cvc5>,
    lean: OnceLock<Option<Lean>>,
    answers: Memory<Answer>,
    rulings: Memory<Ruling>,
    ever_stopped: AtomicBool,
}

impl Backend {
    /// `solver` uses `cvc5`, if there is one.
    pub(crate) fn new(solver: Box<dyn Solver + Send>, version: &str, cvc5: Option<Cvc5>) -> Backend {
        Backend {
            solver,
            identity: Identity::new(&format!("{version} {}", cvc5.as_ref().map_or("", Cvc5::identity))),
            version: version.into(),
            cvc5,
            lean: OnceLock::new(),
            answers: Memory(Mutex::default()),
            rulings: Memory(Mutex::default()),
            ever_stopped: false.into(),
        }
    }

    pub(crate) fn versions(&self) -> Vec<String> {
        [self.version.clone()].into_iter().chain(self.cvc5.as_ref().map(Cvc5::version)).collect()
    }

    /// Whether the wall clock has cut a query short. Salsa may still hold results that follow from that.
    pub(crate) fn ever_stopped(&self) -> bool {
        self.ever_stopped.load(Relaxed)
    }

    pub(crate) fn note_a_stop(&self) {
        self.ever_stopped.store(true, Relaxed);
    }

    pub(crate) fn lean(&self) -> Option<&Lean> {
        self.lean.get_or_init(Lean::find).as_ref()
    }
}

/// Answers by their keys, in front of the store.
struct Memory<T>(Mutex<FxHashMap<Key, T>>);

impl<T: Clone + Serialize + DeserializeOwned> Memory<T> {
    fn recall(&self, store: Option<&Store>, key: Key) -> Option<T> {
        let remembered = lock(&self.0).get(&key).cloned();
        remembered.or_else(|| store?.get(key).inspect(|answer| self.remember(None, key, answer)))
    }

    fn remember(&self, store: Option<&Store>, key: Key, answer: &T) {
        store.iter().for_each(|store| store.put(key, answer));
        let mut answers = lock(&self.0);
        if answers.len() >= MAX_REMEMBERED_ANSWERS {
            answers.clear();
        }
        answers.insert(key, answer.clone());
    }
}

pub(crate) fn z3() -> Result<Z3, Error> {
    Z3::new().map_err(Error::Toolchain)
}

/// The work of one check.
#[derive(Default)]
pub(crate) struct Meter {
    solver_queries: AtomicU64,
    cache_hits: AtomicU64,
    /// How many items are at a solver now.
    busy_items: AtomicUsize,
    solver_time: Mutex<FxHashMap<Name, Duration>>,
}

impl Meter {
    pub(crate) fn count_hit(&self) {
        self.cache_hits.fetch_add(1, Relaxed);
    }

    pub(crate) fn stats(&self) -> Stats {
        let solver_time_ms = lock(&self.solver_time).values().sum::<Duration>().as_millis() as u64;
        Stats {
            solver_queries: self.solver_queries.load(Relaxed),
            cache_hits: self.cache_hits.load(Relaxed),
            solver_time_ms,
        }
    }

    pub(crate) fn solver_time(&self, item: &str) -> Duration {
        lock(&self.solver_time).get(item).copied().unwrap_or_default()
    }

    pub(crate) fn items_sent_to_the_solver(&self) -> Vec<Name> {
        lock(&self.solver_time).keys().cloned().collect()
    }

    fn count_query(&self, item: &Name, time: Duration) {
        self.solver_queries.fetch_add(1, Relaxed);
        *lock(&self.solver_time).entry(item.clone()).or_default() += time;
    }
}

/// What a query may use besides its inputs. None of it changes a result.
#[derive(Clone)]
pub(crate) struct Services {
    pub(crate) backend: Arc<Backend>,
    pub(crate) store: Option<Arc<Store>>,
    pub(crate) meter: Arc<Meter>,
    pub(crate) threads: usize,
    /// Whether each query goes to a solver, even one whose answer is in memory.
    pub(crate) is_forgetful: bool,
    /// Unwinds to end the work on a copy of the package, which no change to the host would.
    pub(crate) interrupt: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl Services {
    pub(crate) fn new(backend: Backend) -> Services {
        let (backend, meter) = (Arc::new(backend), Arc::default());
        Services { backend, store: None, meter, threads: 1, is_forgetful: false, interrupt: None }
    }

    /// For a copy of `host`, whose work ends as if cancelled once `is_over`, or when the host takes a change.
    pub(crate) fn until(host: &Database, is_over: impl Fn() -> bool + Send + Sync + 'static) -> Services {
        let watched = Mutex::new(host.clone());
        let interrupt = move || {
            lock(&watched).unwind_if_revision_cancelled();
            if is_over() {
                std::panic::resume_unwind(Box::new(salsa::Cancelled::PendingWrite));
            }
        };
        Services { interrupt: Some(Arc::new(interrupt)), ..host.services.clone() }
    }
}

/// Solves the queries of one item.
pub(crate) struct ItemSolver {
    item: Name,
    services: Services,
    /// Only to notice a cancellation. A solver is shared between threads, and a handle cannot be.
    db: Mutex<Database>,
    stopped: AtomicBool,
}

impl ItemSolver {
    pub(crate) fn new(db: &dyn Db, item: Name) -> ItemSolver {
        db.services().meter.busy_items.fetch_add(1, Relaxed);
        ItemSolver { item, services: db.services().clone(), db: Mutex::new(db.fork()), stopped: false.into() }
    }

    /// Whether the wall clock cut one of this item's queries short.
    pub(crate) fn stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// This item's share of the threads. It is at least two, since the other items may end long before this one.
    pub(crate) fn threads(&self) -> usize {
        let Services { meter, threads, .. } = &self.services;
        (threads / meter.busy_items.load(Relaxed).max(1)).max(2).min(*threads)
    }

    pub(crate) fn checkpoint(&self) {
        lock(&self.db).unwind_if_revision_cancelled();
        self.services.interrupt.iter().for_each(|interrupt| interrupt());
    }
}

impl Drop for ItemSolver {
    fn drop(&mut self) {
        self.services.meter.busy_items.fetch_sub(1, Relaxed);
    }
}

impl Solver for ItemSolver {
    fn solve(&self, query: &Query) -> Answer {
        self.checkpoint();
        let Services { backend, store, meter, is_forgetful, .. } = &self.services;
        let key = backend.identity.key("answer", query);
        if !is_forgetful && let Some(answer) = backend.answers.recall(store.as_deref(), key) {
            meter.count_hit();
            return answer;
        }
        let start = Instant::now();
        let answer = backend.solver.solve_watched(query, &|| self.checkpoint());
        meter.count_query(&self.item, start.elapsed());
        match answer.outcome {
            Outcome::Unsat | Outcome::Sat | Outcome::GaveUp | Outcome::OutOfBudget => {
                backend.answers.remember(store.as_deref(), key, &answer);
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

/// A cancellation unwinds through these locks, but never leaves what they guard half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
