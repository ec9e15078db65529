//! Interrupts Z3 in this process once its answer is no longer wanted.
//!
//! One thread watches all queries. A thread for each would cost the shortest a tenth of their time.

use std::{
    mem,
    panic::{self, AssertUnwindSafe},
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use super::api::{Z3_context, Z3_interrupt};
use crate::solver::Checkpoint;

const TICK: Duration = Duration::from_millis(10);
/// The thread ends after so many ticks with no query.
const IDLE_TICKS: u32 = 50;

struct Watched {
    context: Z3_context,
    checkpoint: Checkpoint<'static>,
    is_interrupted: bool,
}

// SAFETY: only `Z3_interrupt` is called on the context, which any thread may do.
unsafe impl Send for Watched {}

struct State {
    queries: Vec<Watched>,
    is_running: bool,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: Mutex<State> = Mutex::new(State { queries: Vec::new(), is_running: false });
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Unwatch(Z3_context);

impl Drop for Unwatch {
    fn drop(&mut self) {
        state().queries.retain(|query| query.context != self.0);
    }
}

/// Runs `work`, and interrupts the context if `checkpoint` unwinds meanwhile. Then it unwinds here too, or else gives
/// `None`: whatever Z3 says after an interrupt is no answer.
///
/// # Safety
/// The context is live until this returns.
pub(super) unsafe fn watch<T>(context: Z3_context, checkpoint: Checkpoint, work: impl FnOnce() -> T) -> Option<T> {
    let unwatch = Unwatch(context);
    {
        // SAFETY: it is called only under the lock, and `unwatch` takes it out of the list before the borrow ends.
        let checkpoint = unsafe { mem::transmute::<Checkpoint, Checkpoint<'static>>(checkpoint) };
        let mut state = state();
        state.queries.push(Watched { context, checkpoint, is_interrupted: false });
        // Without the thread a query still ends, by its budget or its clock.
        state.is_running = state.is_running || thread::Builder::new().spawn(patrol).is_ok();
    }
    let result = work();
    let watched = state().queries.extract_if(.., |query| query.context == context).next();
    drop(unwatch);
    if watched.is_some_and(|query| query.is_interrupted) {
        checkpoint();
        return None;
    }
    Some(result)
}

fn patrol() {
    let mut idle_ticks = 0;
    loop {
        thread::sleep(TICK);
        let mut state = state();
        idle_ticks = if state.queries.is_empty() { idle_ticks + 1 } else { 0 };
        if idle_ticks > IDLE_TICKS {
            state.is_running = false;
            return;
        }
        for query in &mut state.queries {
            query.is_interrupted =
                query.is_interrupted || panic::catch_unwind(AssertUnwindSafe(query.checkpoint)).is_err();
            // Again at each tick, since Z3 forgets an interrupt that comes before its search.
            if query.is_interrupted {
                // SAFETY: a context is live while it is in the list.
                unsafe { Z3_interrupt(query.context) };
            }
        }
    }
}
