//! The state machines that `forge.toml` declares: exploring them, wiring them together, and certificates.
//!
//! No result here changes an item's level, and a search that did not see everything gives no certificate.

// `model` finds what a declaration's names mean, and `wiring` what speaks against a system. `exploring` proves or
// searches, `certificate` ties the result to the text, and `glue` writes a system's wires as fns.
mod certificate;
mod exploring;
mod glue;
mod model;
mod wiring;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use self::certificate::{Basis, Certificate, Method};
pub(crate) use self::{
    certificate::recheck,
    exploring::{explore, explore_all, names},
    glue::compose,
    model::machine_of,
    wiring::allowed_row,
};
use crate::{
    base::report::{Finding, spelled},
    ide::formatting::Rewrite,
};

/// How far a search may go.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most states.
    pub states: u64,
    /// The most moves that are tried.
    pub transitions: u64,
    /// The most memory for the states.
    pub megabytes: u32,
    /// Whether proved laws may prune the search. The verdict is the same if both searches end.
    pub pruning: bool,
    /// Whether a lone machine's properties are first tried by induction.
    pub induction: bool,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { states: 1_000_000, transitions: 5_000_000, megabytes: 512, pruning: true, induction: true }
    }
}

spelled! {
    /// What became of a machine or a system.
    Verdict {
        /// Its properties hold in every reachable state, and no step fails.
        Certified = "certified",
        /// A trace breaks a property, or a step.
        Violated = "violated",
        /// Nothing is violated in the part that was searched.
        NotExhaustive = "not_exhaustive",
        /// Its declaration is at fault, so nothing was searched.
        Refused = "refused",
    }
}

/// The answer for one machine or system.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Exploration {
    /// Its name in `forge.toml`.
    pub name: String,
    /// The verdict.
    pub verdict: Verdict,
    /// In a sentence: how it is certified, what is violated, or what ended the search.
    pub reason: String,
    /// The states that were reached.
    pub states: u64,
    /// The moves that were tried.
    pub transitions: u64,
    /// The length of the longest among the shortest traces to those states.
    pub depth: u32,
    /// The properties that the solver proved inductive.
    pub inductive: Vec<String>,
    /// What proved laws let the search skip.
    pub pruning: Vec<Pruned>,
    /// Present just if it is violated.
    pub violation: Option<Violation>,
    /// Why it is refused.
    pub findings: Vec<Finding>,
    /// Present just if it is certified.
    pub certificate: Option<Certificate>,
}

/// One way in which the search of a wire was pruned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pruned {
    /// Such as `sender.Send -> receiver.Data`.
    pub wire: String,
    /// The fn by which the receiver takes in a message.
    pub merge: String,
    /// The law that it is named for.
    pub law: String,
    /// What was skipped: `duplicates`, `orders`, `regrouped messages` or `subsumed messages`.
    pub skipped: String,
    /// How many.
    pub count: u64,
}

/// A run that breaks something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    /// Absent if a step failed.
    pub property: Option<String>,
    /// What is wrong.
    pub message: String,
    /// Whether no shorter trace of the events that were tried breaks anything.
    pub shortest: bool,
    /// Each machine's first state.
    pub initial: IndexMap<String, String>,
    /// The moves from there.
    pub trace: Vec<Move>,
}

/// One move of a trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Move {
    /// What sort of move it is.
    pub kind: MoveKind,
    /// The machine that sent the event; absent if it comes from outside.
    pub from: Option<String>,
    /// The machine that it is for.
    pub machine: String,
    /// As a Thermite expression, like the next two.
    pub event: String,
    /// That machine's state afterwards, if it stepped.
    pub state: Option<String>,
    /// Its action.
    pub action: Option<String>,
    /// The machines to which that is now in flight.
    pub sent_to: Vec<String>,
    /// Those for which it was lost, on a wire that was full.
    pub dropped_for: Vec<String>,
}

spelled! {
    /// What sort of move a trace makes.
    MoveKind {
        /// An event from outside.
        Event = "event",
        /// A message arrives.
        Delivery = "delivery",
        /// A message arrives, and a copy stays in flight.
        Duplicate = "duplicate",
        /// A message is lost.
        Loss = "loss",
    }
}

/// The answer of [`crate::Snapshot::compose`]. Nothing has been written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Composition {
    /// The wires, as declared.
    pub wires: Vec<Wire>,
    /// The checks, and the search.
    pub exploration: Exploration,
    /// The file with a fn for each wire, unless the system is refused or violated. Its `before` is empty if it is new.
    pub rewrite: Option<Rewrite>,
}

/// From one machine's action to another's event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wire {
    /// Such as `sender.Send`.
    pub from: String,
    /// Such as `receiver.Data`.
    pub to: String,
    /// Any of `lost`, `duplicated` and `reordered`.
    pub delivery: Vec<String>,
    /// The most messages in flight, if there is a bound.
    pub capacity: Option<u32>,
    /// The fn that turns the action into the event.
    pub function: String,
}
