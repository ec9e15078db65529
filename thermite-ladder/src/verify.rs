//! The prover: from a unit to the verdict that all its obligations hold. A certificate at L3 rests on this folder.
//!
//! # Why a `Proved` is true
//! 1. [`symbolic`] runs the unit's [obligations](crate::obligations) on unknown values. Each execution follows one path of
//!    the result, and all that is assumed on that path is true of it. So one that fails an assertion is a model of some
//!    goal's negation.
//! 2. [`encode`] gives each spec its value as a term, and [`term`] rewrites terms only to equal ones.
//! 3. [`query`] adds axioms, each of which is true of the real sequences, maps, bits and functions. So that model is
//!    still a model of the query.
//! 4. [`attempts`] takes a claim for proved only when such a query is unsatisfiable, and [`units`] makes a `Proved` only
//!    when that is so of every goal of the unit.
//!
//! Two things are assumed: the contracts of the unit's callees, and that its spec fns end, with the [`facts`] about
//! them. The caller gives them only once they have proofs of their own.
//!
//! Everything else here, such as triggers, fuel and the order of attempts, only selects among true formulas. A mistake
//! in it loses a proof and cannot make one. The same holds for advice from outside, which comes in as a
//! [`goals::Refuter`], a measure for induction, or a guess for [`facts::ProvedFacts`].

pub(crate) mod attempts;
pub(crate) mod encode;
mod evaluate;
pub(crate) mod facts;
mod focus;
pub(crate) mod goals;
pub(crate) mod paths;
mod plans;
pub(crate) mod query;
pub(crate) mod questions;
mod session;
pub(crate) mod settings;
pub(crate) mod symbolic;
pub(crate) mod term;
pub(crate) mod units;
