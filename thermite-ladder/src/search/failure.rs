//! An unproved obligation as it is shown to the user.

use serde::{Deserialize, Serialize};

use crate::ir::{NodeId, Obligation};

/// An obligation that was not proved, in the user's terms.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Failure {
    pub obligation: Obligation,
    /// The budget ran out and no witness was found, so the finding's kind is `budget`.
    pub out_of_budget: bool,
    pub message: String,
    /// Other nodes of the subject worth showing, each with a short label.
    pub notes: Vec<(NodeId, String)>,
    pub witness: Witness,
    pub suggested_move: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Witness {
    pub origin: Origin,
    /// Distinct names with Thermite expressions: the parameters in order, then any loop state and callee results.
    pub values: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    /// Arguments that satisfy `req`, on which the interpreter met the failure.
    Input,
    /// The same, but the run also took what a file, the clock or the like may give. No annotation can rule it out.
    Environment,
    /// A loop state or a callee result that the annotations allow, from which the interpreter met it.
    State,
    /// Nothing replayed.
    None,
}
