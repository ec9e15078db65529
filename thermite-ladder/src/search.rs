//! Heuristics: they propose, and `verify` or the interpreter decides. A fault here can cost a proof or a counterexample,
//! but cannot make a false one.
//!
//! | module | its job |
//! |---|---|
//! | `witness` | finds inputs on which the interpreter breaks an obligation, and shrinks them |
//! | `unproved`, `explain`, `failure` | what is left of a unit's obligations, and the message and advice for each |
//! | `profile` | where an exhausted budget went |
//! | `guessed_facts` | candidates for the facts of a recursive spec fn |
//! | `infer` | candidates for loop invariants and measures |
//! | `variant` | builds changed copies of a unit, to ask the prover about |

pub(crate) mod bounds;
pub(crate) mod explain;
pub(crate) mod failure;
pub(crate) mod guessed_facts;
pub(crate) mod infer;
pub(crate) mod measures;
pub(crate) mod profile;
pub(crate) mod unproved;
pub(crate) mod unroll;
pub(crate) mod variant;
pub(crate) mod witness;
