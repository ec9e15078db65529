//! Moves and borrows.
//!
//! The prover takes every value, a shared reference too, for a copy of its own, and a `&mut` argument for a value
//! copied in and out again. That is sound only if no place changes while another name for it is in use, which is
//! what this pass establishes. It follows Rust's rules, so that what it accepts also compiles.
//!
//! `build` turns a body into a `graph` of accesses to places, refusing those that are wrong wherever they stand.
//! `moves` and `loans` then follow each move and each borrow along that graph.

mod build;
mod graph;
mod loans;
mod moves;
mod place;

use thermite_ladder::ir::{Body, Param};

use super::Checker;
use crate::semantics::lower::Diagnostic;

pub(super) fn check(checker: &Checker, body: &Body, params: &[Param]) -> Vec<Diagnostic> {
    let (graph, mut errors) = build::graph(checker, body, params);
    errors.extend(moves::check(checker, &graph));
    errors.extend(loans::check(checker, &graph));
    // One slip often breaks several rules at one spot.
    errors.sort_by_key(|error| (error.range.start(), error.range.end()));
    errors.dedup_by_key(|error| error.range);
    errors
}
