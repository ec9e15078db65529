//! Questions beyond whether an item meets its contract. Each is put to `verify` as a unit of its own, or to the interpreter.
//!
//! | module | its job |
//! |---|---|
//! | `battery`, `quality` | whether a contract says enough |
//! | [`examples`] | what a reader can learn of a fn by running it |
//! | `neighbours` | outcomes near a real one, for those two |
//! | [`refinement`] | whether one contract gives all that another does |
//! | [`machines`] | the reachable states of state machines |
//! | [`trials`] | inputs for compiled code, and the judgement of its runs |

pub(crate) mod battery;
pub mod examples;
pub mod machines;
mod neighbours;
pub(crate) mod quality;
pub mod refinement;
pub mod trials;
