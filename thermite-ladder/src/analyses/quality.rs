//! What the vacuity battery gives back: plain data, with node ids in place of spans.

use serde::{Deserialize, Serialize};

use crate::ir::NodeId;

/// In the order in which they win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RefusalKind {
    TrivialEns,
    EnsOmitsResult,
    EnsImpliedByReq,
    MaximalEffects,
    VacuousReq,
    Tautology,
    NeverReturns,
}

/// A reason to refuse a contract, whatever the mutation floor.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Refusal {
    pub kind: RefusalKind,
    /// Absent when it is the `fx` row.
    pub site: Option<NodeId>,
    pub message: String,
    pub notes: Vec<(NodeId, String)>,
    pub suggested_move: String,
}

/// The outcome of [`crate::analyses::battery::screen`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Screening {
    pub refusal: Option<Refusal>,
    /// The wall clock or the memory cap cut a query short, so this must not be stored.
    pub timed_out: bool,
}

/// The outcome of [`crate::analyses::battery::assess`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Assessment {
    /// The fn returns `()` and has no `&mut` parameter, so nothing was tried.
    pub nothing_to_constrain: bool,
    /// If there is one, no mutant was tried.
    pub refusal: Option<Refusal>,
    pub determinacy: Determinacy,
    /// Whether a `same`, of the fn or of a struct in its outcome, has a part in `determinacy`.
    pub declares_freedom: bool,
    pub killed: u32,
    /// Mutants that behave as the original does. They are left out of the ratio.
    pub equivalent: u32,
    /// If there are any: the longest sequences, and the most rounds, that they were compared on.
    pub equivalent_within: Option<(u32, u32)>,
    /// Mutants for which no input was found that tells them from the original. They are left out too.
    pub undecided: u32,
    /// In order of site.
    pub survivors: Vec<Survivor>,
    /// Clauses that prove with the body unchanged, and that do not follow from the contract.
    pub stronger: Vec<String>,
    /// The wall clock or the memory cap cut a query short, so this must not be stored.
    pub timed_out: bool,
}

/// Whether a contract allows one outcome for each input, but for the freedom that it declares.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Determinacy {
    Proved,
    #[default]
    Unrefuted,
    Refuted(Box<SecondOutcome>),
}

/// Names with Thermite expressions. The interpreter has confirmed it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SecondOutcome {
    pub input: Vec<(String, String)>,
    /// `result` and each `final(p)`, as far as the two differ.
    pub first: Vec<(String, String)>,
    pub other: Other,
    /// A body that is proved to meet the contract, such as "always returning `None`".
    pub trivial: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Other {
    Outcome(Vec<(String, String)>),
    /// What the body really does on the input.
    Panic,
    Divergence,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Survivor {
    pub site: NodeId,
    pub edit: Edit,
    pub difference: Difference,
}

/// How to turn the source at a site into a mutant's.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Edit {
    /// Put this text in place of the site.
    Replace(String),
    /// The operator `from`, which stands between the nodes `left` and `right`, becomes `to`.
    Operator { left: NodeId, right: NodeId, from: String, to: String },
    /// The site, the condition of an `if`, goes inside `!( )`.
    Negate,
    /// The site, an assignment or a call that is a statement, goes.
    Delete,
    /// The site is the body, and `return` with this text, which is empty for `()`, comes first in it.
    ReturnAtOnce(String),
}

/// An input on which a mutant and the original differ, and the contract allows both. Names with Thermite expressions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Difference {
    pub input: Vec<(String, String)>,
    /// `result` and each `final(p)`, as far as they differ.
    pub original: Vec<(String, String)>,
    pub mutant: Vec<(String, String)>,
}
