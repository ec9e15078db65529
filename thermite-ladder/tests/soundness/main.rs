//! The prover and the compiled code against the interpreter, which is the definition of the language.
//!
//! `SOUNDNESS_SEED` picks the first case, and `SOUNDNESS_CASES` how many programs or mutants are tried.

mod axioms;
mod bench;
mod builtins;
mod compiled;
mod draft;
mod generate;
mod kernel;
mod mutants;
mod planted;
mod programs;
mod theories;

use std::{env, ops::Range, panic, thread};

fn seeds(default_count: u64) -> Range<u64> {
    let read = |name| env::var(name).ok().map(|text| text.parse::<u64>().expect("a number"));
    let first = read("SOUNDNESS_SEED").unwrap_or(0);
    first..first + read("SOUNDNESS_CASES").unwrap_or(default_count)
}

/// A test that goes through a long list takes one in so many of it, unless `LONG_TESTS` is set.
fn stride() -> usize {
    if env::var_os("LONG_TESTS").is_some() { 1 } else { 4 }
}

fn with_deep_stack<T: Send>(test: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(thermite_ladder::STACK_SIZE).spawn_scoped(scope, test);
        thread.unwrap().join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}
