//! Ending work from another thread.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

/// A switch that its clones share, with a deadline or without.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    is_set: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Cancel {
    /// One that sets itself at that time.
    pub fn at(deadline: Instant) -> Cancel {
        Cancel { deadline: Some(deadline), ..Cancel::default() }
    }

    /// One that sets itself so long from now.
    pub fn after(time: Duration) -> Cancel {
        Cancel { deadline: Instant::now().checked_add(time), ..Cancel::default() }
    }

    /// The work that was given this ends soon after.
    pub fn cancel(&self) {
        self.is_set.store(true, Ordering::Relaxed);
    }

    /// Whoever waits should look at this now and then.
    pub fn is_cancelled(&self) -> bool {
        self.is_set.load(Ordering::Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
