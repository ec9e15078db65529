//! The last check, begun early: while the search runs, a spare core checks the items that it will not change.
//!
//! Its results go to a store that only it and the last check use. So that check still takes nothing from the search
//! or the cache, and goes on from the query at which the rehearsal was stopped.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
};

use rustc_hash::FxHashSet;
use thermite_ladder::{STACK_SIZE, ir::Name};

use super::bench::Bench;
use crate::{
    base::cancel::Cancel,
    driver,
    queries::{db::Db, packages},
    store::Store,
};

pub(super) struct Rehearsal {
    worker: Option<JoinHandle<()>>,
    stop: Cancel,
    results: Arc<Store>,
}

impl Rehearsal {
    /// `None` if there is no core to spare. `targets` are the items that the search may change.
    pub(super) fn start(bench: &Bench, targets: Vec<Name>) -> Option<Rehearsal> {
        bench.has_a_spare_core().then_some(())?;
        let changing = FxHashSet::from_iter(driver::with_dependents(&[&bench.db], targets));
        let unchanged =
            Vec::from_iter(packages::counted(&bench.db).into_iter().filter(|name| !changing.contains(name)));
        let (stop, results) = (Cancel::default(), Arc::new(Store::over(Arc::new(Mutex::new(HashMap::new())))));
        let stopped = stop.clone();
        let fresh = bench.uncached(bench.db.services().until(move || stopped.is_cancelled()), Some(results.clone()));
        // A fault shows again in the last check.
        let work = move || _ = unchanged.iter().try_for_each(|name| fresh.check_alone(name).map(drop));
        Some(Rehearsal { worker: thread::Builder::new().stack_size(STACK_SIZE).spawn(work).ok(), stop, results })
    }

    pub(super) fn end(self) -> Arc<Store> {
        self.results.clone()
    }
}

impl Drop for Rehearsal {
    fn drop(&mut self) {
        self.stop.cancel();
        self.worker.take().map(JoinHandle::join);
    }
}
