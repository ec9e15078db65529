//! Thermite's typed core form, and all that is computed from it.
//!
//! - [`ir`] and [`builtin`]: the core form, and the table of built-ins.
//! - `interp`: the interpreter, which defines the language. `sample` makes its inputs; `places` and `laws` hold what
//!   it shares with the prover.
//! - `obligations` and `encode` turn a unit into `term`s, `query` those into SMT-LIB, and [`solver`] answers.
//! - [`prove()`] climbs the ladder; `witness` and [`explain()`] say why it did not; `print` writes the messages' code.
//! - [`refute`] looks for a real failing input, and [`infer()`] for the invariants and measures that a fn lacks.
//! - [`kernel`] reads the core form afresh, into theorems for Lean.
//! - [`standings`] says how far each obligation has come, for the goal state.
//! - [`rust`] prints the core form as a Rust crate, with its run-time checks and its sandbox.
//! - [`trials`] tests compiled code, [`machines`] explores state machines, and [`refinement`] compares two contracts.
//! - [`screen`] and [`assess`] are the battery, which asks its questions of `variant`s of a unit.
//!
//! This crate never touches salsa, syntax, spans or files. Its passes recurse on the core form, so call them on a
//! thread with a stack of [`STACK_SIZE`].

#[cfg(test)]
extern crate alloc;

mod battery;
pub mod builtin;
mod encode;
mod explain;
mod infer;
mod interp;
pub mod ir;
pub mod kernel;
mod laws;
pub mod machines;
mod obligations;
mod places;
mod print;
mod prove;
mod quality;
mod query;
pub mod refinement;
pub mod rust;
mod sample;
pub mod solver;
mod standing;
mod term;
#[doc(hidden)]
pub mod testing;
pub mod trials;
mod value;
mod variant;
mod verdict;
mod witness;

pub use battery::{MAX_MUTANTS, assess, screen, vet};
pub use explain::{explain, refute};
pub use infer::{Inference, LoopAnnotations, infer};
pub use interp::evaluate_constant;
pub use prove::prove;
pub use quality::*;
pub use standing::{Standing, describe_fact, standings};
pub use value::Value;
pub use verdict::*;

/// Enough stack for the deepest item that the parser lets through. Only what is used is ever mapped.
pub const STACK_SIZE: usize = 512 << 20;
