//! The last check, begun early: while the search runs, a spare core checks the items that it will not change.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
};

use thermite_ladder::ir::Name;

use super::bench::Bench;
use crate::{queries::db::Db, store::solver::Services};

pub(super) struct Rehearsal {
    worker: Option<JoinHandle<Bench>>,
    /// The first lets it end the item in hand, and the second does not.
    is_wanted: Arc<AtomicBool>,
    is_dropped: Arc<AtomicBool>,
}

impl Rehearsal {
    /// Like [`Bench::uncached`], it takes nothing from the search or the cache.
    pub(super) fn start(bench: &Bench, unchanged: Vec<Name>) -> Rehearsal {
        let [is_wanted, is_dropped] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
        let (services, dropped, wanted) = (bench.db.services().clone(), is_dropped.clone(), is_wanted.clone());
        let usual = services.interrupt.clone();
        let interrupt = move || {
            usual.iter().for_each(|interrupt| interrupt());
            if dropped.load(Relaxed) {
                std::panic::resume_unwind(Box::new(salsa::Cancelled::PendingWrite));
            }
        };
        let fresh = bench.uncached_with(Services { interrupt: Some(Arc::new(interrupt)), ..services });
        let work = move || {
            for name in unchanged {
                // A fault shows again in the last check.
                if wanted.load(Relaxed) || fresh.check_alone(&name).is_err() {
                    break;
                }
            }
            fresh
        };
        Rehearsal { worker: thread::Builder::new().spawn(work).ok(), is_wanted, is_dropped }
    }

    /// It can be used for as long as this is not dropped.
    pub(super) fn take(&mut self) -> Option<Bench> {
        self.is_wanted.store(true, Relaxed);
        self.worker.take()?.join().ok()
    }
}

impl Drop for Rehearsal {
    fn drop(&mut self) {
        self.is_dropped.store(true, Relaxed);
        self.take();
    }
}
