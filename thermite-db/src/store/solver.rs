//! The solver as the queries see it: behind a cache, metered, and open to cancellation.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Serialize, de::DeserializeOwned};
#[cfg(feature = "lean")]
use thermite_ladder::lean::{Lean, Ruling};
use thermite_ladder::{
    ir::Name,
    solver::{Answer, Cvc5, Solver, Z3},
};

use super::{Identity, Key, Store};
use crate::base::{error::Error, report::Stats};

/// Past this many answers the memory is emptied, which bounds a process that lives long.
const MAX_REMEMBERED_ANSWERS: usize = 500_000;

/// What a host and all its snapshots share.
pub(crate) struct Backend {
    pub(crate) solver: Box<dyn Solver + Send>,
    pub(crate) identity: Identity,
    version: String,
    pub(crate) cvc5: Option<Cvc5>,
    #[cfg(feature = "lean")]
    lean: OnceLock<Option<Lean>>,
    pub(crate) answers: Memory<Answer>,
    #[cfg(feature = "lean")]
    pub(crate) rulings: Memory<Ruling>,
    ever_stopped: AtomicBool,
    /// Those of which a result has ever been cut short.
    pub(crate) timed_out_items: Mutex<FxHashSet<Name>>,
}

impl Backend {
    /// `solver` uses `cvc5`, if there is one.
    pub(crate) fn new(solver: Box<dyn Solver + Send>, version: &str, cvc5: Option<Cvc5>) -> Backend {
        Backend {
            solver,
            identity: Identity::new(&format!("{version} {}", cvc5.as_ref().map_or("", Cvc5::identity))),
            version: version.into(),
            cvc5,
            #[cfg(feature = "lean")]
            lean: OnceLock::new(),
            answers: Memory(Mutex::default()),
            #[cfg(feature = "lean")]
            rulings: Memory(Mutex::default()),
            ever_stopped: false.into(),
            timed_out_items: Mutex::default(),
        }
    }

    pub(crate) fn version(&self) -> &str {
        &self.version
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

    #[cfg(feature = "lean")]
    pub(crate) fn lean(&self) -> Option<&Lean> {
        self.lean.get_or_init(Lean::find).as_ref()
    }
}

/// Answers by their keys, in front of the store.
pub(crate) struct Memory<T>(Mutex<FxHashMap<Key, T>>);

impl<T: Clone + Serialize + DeserializeOwned> Memory<T> {
    pub(crate) fn recall(&self, store: Option<&Store>, key: Key) -> Option<T> {
        let remembered = lock(&self.0).get(&key).cloned();
        remembered.or_else(|| store?.get(key).inspect(|answer| self.remember(None, key, answer)))
    }

    pub(crate) fn remember(&self, store: Option<&Store>, key: Key, answer: &T) {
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

    #[cfg(feature = "testing")]
    pub(crate) fn items_sent_to_the_solver(&self) -> Vec<Name> {
        lock(&self.solver_time).keys().cloned().collect()
    }

    pub(crate) fn count_query(&self, item: &Name, time: Duration) {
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
    /// The items that have a solver just now, whoever asked.
    pub(crate) busy_items: Arc<Mutex<Vec<Name>>>,
    pub(crate) threads: usize,
    /// Whether the answers in memory are passed over.
    pub(crate) is_forgetful: bool,
    /// Whether `std` is checked like any package, and not by the proofs that ship with it.
    pub(crate) proves_std: bool,
    /// Whether the work of this handle is to end, though its database has taken no change.
    pub(crate) stop: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Services {
    pub(crate) fn new(backend: Backend) -> Services {
        let (backend, (meter, busy_items)) = (Arc::new(backend), Default::default());
        Services {
            backend,
            store: None,
            meter,
            busy_items,
            threads: 1,
            is_forgetful: false,
            proves_std: false,
            stop: None,
        }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.stop.as_ref().is_some_and(|stop| stop())
    }

    /// The same, with one more reason to stop.
    pub(crate) fn until(&self, is_over: impl Fn() -> bool + Send + Sync + 'static) -> Services {
        let earlier = self.stop.clone();
        let stop = move || is_over() || earlier.as_ref().is_some_and(|stop| stop());
        Services { stop: Some(Arc::new(stop)), ..self.clone() }
    }

    /// Unwinds if the work is over. The token is that of the handle whose queries are unwound: once it is set, another
    /// handle that waits for one of them takes it over, and does not see a panic.
    pub(crate) fn checkpoint(&self, token: &salsa::CancellationToken) {
        if self.is_over() {
            token.cancel();
            std::panic::resume_unwind(Box::new(salsa::Cancelled::Local));
        }
    }
}

/// A cancellation unwinds through these locks, but never leaves what they guard half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
