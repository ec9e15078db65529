//! Threads whose stacks hold the deepest item. Whatever builds, walks or drops a tree runs on one.

use std::{
    iter,
    panic::{self, AssertUnwindSafe},
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use rayon::{ThreadPool, ThreadPoolBuilder};
use thermite_ladder::STACK_SIZE;

use super::error::Error;

/// More threads than this would only use up address space.
const MAX_THREADS: usize = 256;
/// Each may have a solver process, with its memory.
const MAX_SPARES: usize = 6;
const PATIENCE: Duration = Duration::from_millis(250);

/// Runs `work` on a deep stack, turning a cancellation or a panic into an error.
pub(crate) fn run<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        worker.map_err(no_thread)?.join().map_err(Error::from_unwind)?
    })
}

/// Runs `work`, which may free trees, on a deep stack; or on this one, if no thread can be had.
pub(crate) fn run_to_completion(work: impl FnOnce() + Send) {
    let mut work = Some(work);
    let mut run_once = || work.take().into_iter().for_each(|work| work());
    let outcome = thread::scope(|scope| {
        thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, &mut run_once).map(|worker| worker.join())
    });
    match outcome {
        Ok(Ok(())) => {}
        Ok(Err(payload)) => panic::resume_unwind(payload),
        Err(_) => run_once(),
    }
}

fn no_thread(cause: impl std::fmt::Display) -> Error {
    Error::Toolchain(format!("cannot start a thread with {} MB of stack: {cause}", STACK_SIZE >> 20))
}

/// The threads of one check. Sharing them would let a thread start a second item while inside the query of a first.
pub(crate) struct Pool {
    threads: ThreadPool,
    /// The others are spares.
    regular: usize,
}

impl Pool {
    pub(crate) fn new(threads: usize) -> Result<Pool, Error> {
        Pool::with_spares(threads, 0)
    }

    /// Each time that no task has been taken up for a while, one more thread sets to work.
    pub(crate) fn overtaking(threads: usize, tasks: usize) -> Result<Pool, Error> {
        Pool::with_spares(threads.min(tasks), tasks.saturating_sub(threads).min(MAX_SPARES))
    }

    fn with_spares(threads: usize, spares: usize) -> Result<Pool, Error> {
        let regular = threads.clamp(1, MAX_THREADS);
        let builder = ThreadPoolBuilder::new().num_threads(regular + spares).stack_size(STACK_SIZE);
        Ok(Pool { threads: builder.build().map_err(no_thread)?, regular })
    }

    /// Each thread takes the next task in turn. The tasks are not rayon jobs, so a thread that waits inside a query
    /// cannot steal one.
    pub(crate) fn for_each<D: Clone + Send, T: Sync + std::fmt::Display>(
        &self,
        db: &D,
        tasks: &[T],
        work: impl Fn(&D, &T) + Sync,
    ) -> Result<(), Error> {
        let next = AtomicUsize::new(0);
        let shared = Mutex::new(db.clone());
        // The spares watch one at a time, until the first thread to find no task hangs up.
        let (line, watch) = mpsc::channel::<()>();
        let (line, watch) = (Mutex::new(Some(line)), Mutex::new(watch));
        let stalls = || {
            let watch = watch.lock().expect("watching does not panic");
            let waits = || Some((next.load(Ordering::Relaxed), watch.recv_timeout(PATIENCE).err()?));
            iter::from_fn(waits)
                .take_while(|(_, why)| *why == RecvTimeoutError::Timeout)
                .any(|(before, _)| next.load(Ordering::Relaxed) == before)
        };
        let serve = || {
            let db = shared.lock().expect("cloning a handle does not panic").clone();
            loop {
                let task = tasks.get(next.fetch_add(1, Ordering::Relaxed))?;
                if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| work(&db, task))) {
                    next.store(tasks.len(), Ordering::Relaxed);
                    return Some((task, payload));
                }
            }
        };
        let failures = self.threads.broadcast(|thread| {
            let failure = (thread.index() < self.regular || stalls()).then(serve).flatten();
            line.lock().expect("hanging up does not panic").take();
            failure
        });
        // One thread's panic cancels those that wait for it: report the cause.
        match failures.into_iter().flatten().min_by_key(|(_, payload)| payload.is::<salsa::Cancelled>()) {
            None => Ok(()),
            Some((task, payload)) => Err(match Error::from_unwind(payload) {
                Error::Bug(message) => Error::Bug(format!("while checking `{task}`: {message}")),
                other => other,
            }),
        }
    }
}
