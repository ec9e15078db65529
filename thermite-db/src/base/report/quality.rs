//! What the battery found of a contract, and what a spent budget left of a proof.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Determinacy;
use super::{FindingKind, Location};

/// How much a fn's contract says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ContractQuality {
    /// Whether `ens` was found to hold whatever the fn does.
    pub tautology: bool,
    /// Whether `req` was found to hold of no input.
    pub vacuous_precondition: bool,
    /// Whether `req` and `ens` allow one outcome for each input. Absent if that was not asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub determinacy: Option<Determinacy>,
    /// Such as `9/9`: the mutants that the contract catches, of those that differ from the body. Absent if there
    /// are none, or none was tried.
    pub mutants_killed: Option<String>,
    /// The mutants that behave as the body does, and are left out of the score.
    pub equivalent_mutants: u32,
    /// How far those were compared with the body.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub equivalent_within: Option<Comparison>,
    /// The mutants for which no input was found that tells them from the body. They are left out of the score too.
    #[serde(default)]
    pub undecided_mutants: u32,
    /// Whether the fn returns `()` and has no `&mut` parameter, so that there is nothing to score.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub nothing_to_constrain: bool,
    /// The mutants that the contract does not catch, in source order.
    pub survivors: Vec<Survivor>,
}

/// The runs on which two bodies were proved to agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The most elements of a collection.
    pub length: u32,
    /// The most rounds of a loop, or levels of a recursion.
    pub rounds: u32,
}

/// A change to a body that its contract does not catch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Survivor {
    /// What is changed.
    #[serde(flatten)]
    pub location: Location,
    /// The lines that go, each after a `-`, and those that come, each after a `+`.
    pub diff: String,
    /// Absent if no difference in behaviour was found, and none was ruled out.
    pub difference: Option<Difference>,
}

/// An input on which a mutant and the body differ. Each map has names with Thermite expressions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// The arguments.
    pub input: IndexMap<String, String>,
    /// The body's `result` and each `final(p)`, as far as they differ.
    pub original: IndexMap<String, String>,
    /// The mutant's.
    pub mutant: IndexMap<String, String>,
}

/// The inputs for which an `L2` fn was checked. Its `Display` form says so in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bounds {
    /// The most elements of a slice, `Vec`, `String` or `Map`, at any depth of an argument.
    pub length: u32,
    /// The most values of recursive types that lie one inside another in an argument.
    pub depth: u32,
    /// The greatest magnitude of an integer in an argument; `None` is the full range of its type.
    pub magnitude: Option<u64>,
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "lengths up to {}, depth up to {}, ", self.length, self.depth)?;
        match self.magnitude {
            Some(most) => write!(f, "integers of magnitude up to {most}"),
            None => f.write_str("integers of full range"),
        }
    }
}

/// Where the budget of one obligation went.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Profile {
    /// What sort of obligation it is.
    pub obligation: FindingKind,
    /// The solver's work units that it took.
    pub work: u64,
    /// Absent if no quantifier was instantiated.
    pub hottest: Option<Hottest>,
}

/// The combinator or spec fn that the solver instantiated most.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hottest {
    /// Such as `forall_range`, or a spec fn's name.
    pub what: String,
    /// Where it stands, such as `sort.loop#1.inv#2`.
    pub address: String,
    /// How often, in a short run of the obligation.
    pub instances: u64,
}
