//! A stack for a library's fn whose arrays may not fit on its caller's.

use std::{panic, thread};

/// Waits for `call` on a thread of its own. A panic reaches the caller as if there were none.
pub fn on_own_stack<T: Send>(bytes: usize, call: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let started = thread::Builder::new().stack_size(bytes).spawn_scoped(scope, call);
        let thread = started.unwrap_or_else(|error| panic!("cannot get a stack of {bytes} bytes: {error}"));
        thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}
