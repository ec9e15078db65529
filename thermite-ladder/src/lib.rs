//! Thermite's typed core form, and all that is computed from it.
//!
//! Each module imports only from those above it. A star marks what a certificate at L3 rests on.
//!
//! | module | its job |
//! |---|---|
//! | [`system`] | what differs between Linux and macOS |
//! | [`ir`] * | the core form, its built-ins, values and places |
//! | `print` | the core form and its values as Thermite text |
//! | `interp` | the interpreter, which defines the language, and its seeded inputs |
//! | `desugar` * | specs in few shapes: patterns, tags, schemes and derived built-ins, expanded once |
//! | `obligations` * | what must be proved of a unit, as procedures of assume, assert and havoc |
//! | [`solver`] * | SMT-LIB in, an answer out |
//! | `verify` * | the encoding of obligations, the axioms and the attempts. Only it can say that something is proved |
//! | `search` | counterexamples, explanations, guessed facts and inferred invariants |
//! | `ladder` | [`prove()`], which chooses among L3, L2 and L1 |
//! | `lean` | L4: the obligations as theorems for Lean |
//! | [`analyses`] | the battery, the comparison of contracts, state machines and generated tests |
//! | `codegen` | Rust, its run-time library, the sandbox and the exports. It imports only `ir`, `print` and `desugar` |
//!
//! This crate never touches salsa, syntax, spans or source files. Its passes recurse on the core form, so call them on a
//! thread with a stack of [`STACK_SIZE`].

// What only a missing feature uses is left to the linker.
#![cfg_attr(not(all(feature = "exports", feature = "lean")), allow(dead_code, unused_imports))]

#[cfg(test)]
extern crate alloc;

pub mod analyses;
#[cfg(feature = "codegen")]
pub mod codegen;
mod desugar;
mod interp;
pub mod ir;
mod ladder;
#[cfg(feature = "lean")]
pub mod lean;
mod obligations;
mod print;
mod search;
pub mod solver;
pub mod system;
#[cfg(feature = "testing")]
pub mod testing;
mod verify;

pub use crate::{
    analyses::{
        battery::{MAX_MUTANTS, assess, is_wholly_free, screen, vet},
        quality::*,
    },
    interp::evaluate_constant,
    ir::{Combiner, Fact, Obligation, ObligationKind, Value},
    ladder::{
        explain, explain_briefly, prove,
        standing::{Standing, describe_fact, standings},
        verdict::{Assurance, Proof},
    },
    obligations::Obligations,
    search::{
        bounds::Bounds,
        explain::refute,
        failure::{Failure, Mend, Origin, Witness},
        infer::{Hint, Inference, LoopAnnotations, infer},
        profile::{Hottest, Spent},
    },
    verify::settings::Settings,
};

/// Enough stack for the deepest item that the parser lets through. Only what is used is ever mapped.
pub const STACK_SIZE: usize = 512 << 20;

/// The BLAKE3 hash of this crate's sources.
pub const FINGERPRINT: &str = env!("THERMITE_FINGERPRINT");
