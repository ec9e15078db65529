//! From a file's text to an item's proof.
//!
//! ```text
//! items        file text -> spans -> item text -> parse;  the name table
//! packages     what an item may name, and under which settings it is checked
//! parts        parse -> type | invariant | signature | contract | implementation | spec fn | const
//! cycles       callee sets -> call cycles
//! unit         an item's parts + all that they mention
//! proof        unit -> obligations -> proof -> failures;  unit -> screening | assessment
//! ```
//!
//! Salsa stops a change wherever a query gives an equal value again, and two rules make that happen early. A query
//! about one item reads a table of the whole package only through a projection on one name. And each lowering has a
//! projection without spans, which is all that other items and the prover read.
//!
//! No query depends on itself: `order` breaks the cycles among consts, types and signatures before they are asked,
//! and a unit asks for proofs only of spec fns that lie below its own cycle.

pub(crate) mod cycles;
pub(crate) mod db;
pub(crate) mod image;
pub(crate) mod items;
pub(crate) mod lean;
pub(crate) mod lease;
mod lengths;
pub(crate) mod mentions;
pub(crate) mod order;
pub(crate) mod packages;
pub(crate) mod parts;
pub(crate) mod proof;
pub(crate) mod solver;
pub(crate) mod standard;
pub(crate) mod unit;
pub(crate) mod world;

/// The most types, spec fns, consts and cycle members that one proof may draw on. Each unit holds its own list of
/// them, so without a bound a long chain would take quadratic time and space.
pub(crate) const MAX_DEFINITIONS: usize = 1_024;
