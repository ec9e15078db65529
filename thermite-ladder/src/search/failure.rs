//! An unproved obligation as it is shown to the user.

use serde::{Deserialize, Serialize};

use crate::ir::{Name, NodeId, Obligation};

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
    /// What the witness's run had at nodes on its way, such as `mid = 3`.
    pub trace: Vec<(NodeId, String)>,
    pub suggested_move: Option<String>,
    /// The parts of that move which are code. Nothing has checked them.
    pub mends: Vec<Mend>,
    /// The callee whose `req` it is, or else the first spec fn that the claim calls.
    pub through: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mend {
    /// A conjunct for the subject's `req`.
    Require(String),
    /// An expression for the place of this one.
    Rewrite(NodeId, String),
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
