//! What proving and explaining give back: plain data, with node ids in place of spans.

use serde::{Deserialize, Serialize};
use vec1::Vec1;

use crate::{
    interp::Trial,
    ir::{Int, Name, NodeId},
    prove::Proved,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Settings {
    /// The solver work that one obligation may take.
    pub budget: u64,
    /// Seeds the solver and every generated input.
    pub seed: u32,
    /// Whether a fn is to be checked within bounds only, with no attempt at a proof.
    pub aims_at_bounded: bool,
    /// Whether the solver answers [`crate::solver::Strategy::Cvc5`].
    pub has_cvc5: bool,
    /// Whether the battery tries every mutant of a large body, and not a sample.
    pub tries_all_mutants: bool,
}

impl Settings {
    /// Solver work units to the nominal second.
    pub const WORK_PER_SECOND: u64 = 3_000_000;
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            budget: 10 * Settings::WORK_PER_SECOND,
            seed: 0,
            aims_at_bounded: false,
            has_cvc5: false,
            tries_all_mutants: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ObligationKind {
    Ensures,
    Requires,
    Overflow,
    Division,
    Shift,
    Bounds,
    InvariantEntry,
    InvariantStep,
    Decreases,
    TypeInvariant,
    Assert,
    Law,
}

/// One thing to be proved. The prover and the interpreter name it alike, which is how a replay knows that it met
/// the very failure that the solver found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Obligation {
    /// A node of the subject: the clause, the operation or the call.
    pub site: NodeId,
    pub kind: ObligationKind,
}

/// The outcome of [`crate::prove`]. Nothing outside this crate can build one, except by deserializing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Proof {
    pub(crate) conclusion: Conclusion,
    pub(crate) spent: Vec<Spent>,
    pub(crate) timed_out: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Conclusion {
    /// With what induction has shown of a spec fn.
    Proved(Proved, Vec<Fact>),
    Bounded(Bounds),
    RunTime,
    Failed(Vec1<Unproved>),
    /// Every obligation was proved, and yet a run breaks this one.
    Contradicted(Unproved),
    TooLarge,
}

impl Proof {
    /// Whether every obligation was proved. An item with a hole is still open.
    pub fn is_complete(&self) -> bool {
        self.assurance() == Some(Assurance::Proved)
    }

    /// `None` if an obligation failed, and then [`crate::explain`] says which.
    pub fn assurance(&self) -> Option<Assurance> {
        match self.conclusion {
            Conclusion::Proved(..) => Some(Assurance::Proved),
            Conclusion::Bounded(bounds) => Some(Assurance::Bounded(bounds)),
            Conclusion::RunTime => Some(Assurance::RunTime),
            Conclusion::Failed(_) | Conclusion::Contradicted(_) | Conclusion::TooLarge => None,
        }
    }

    /// Whether a run breaks what was proved, which is a fault of the toolchain.
    pub fn is_contradicted(&self) -> bool {
        matches!(self.conclusion, Conclusion::Contradicted(_))
    }

    pub(crate) fn unproved(&self) -> &[Unproved] {
        match &self.conclusion {
            Conclusion::Failed(unproved) => unproved,
            Conclusion::Contradicted(broken) => std::slice::from_ref(broken),
            Conclusion::Proved(..) | Conclusion::Bounded(_) | Conclusion::RunTime | Conclusion::TooLarge => &[],
        }
    }

    /// Where the budget ran out, whether the item then failed or moved to a lower rung.
    pub fn spent(&self) -> &[Spent] {
        &self.spent
    }

    /// What was proved by induction about a spec fn, for the units of its users.
    pub fn facts(&self) -> &[Fact] {
        if let Conclusion::Proved(_, facts) = &self.conclusion { facts } else { &[] }
    }

    /// Whether the wall clock or the memory cap cut a query short. Such a proof must not be stored.
    pub fn timed_out(&self) -> bool {
        self.timed_out
    }

    /// Whether the obligations outgrew what the prover will build, which is a `limit` error.
    pub fn too_large(&self) -> bool {
        self.conclusion == Conclusion::TooLarge
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Assurance {
    /// L3.
    Proved,
    /// L2.
    Bounded(Bounds),
    /// L1: nothing was proved and no failure was found, so the contract is left to be checked at run time.
    RunTime,
}

/// The inputs for which a fn was checked. Every run on them was followed to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bounds {
    /// The most elements of a slice, `Vec`, `String` or `Map`, at any depth of an argument.
    pub length: u32,
    /// The most values of recursive types that lie one inside another in an argument.
    pub depth: u32,
    /// The greatest magnitude of an integer in an argument; `None` is the full range of its type.
    pub magnitude: Option<u64>,
}

/// The profile of an obligation whose budget ran out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Spent {
    pub obligation: Obligation,
    pub work: u64,
    /// What could not be proved, in the user's terms.
    pub message: String,
    /// Absent if no quantifier was instantiated.
    pub hottest: Option<Hottest>,
    pub suggested_move: String,
}

/// The combinator or spec fn that the solver instantiated most, in a short run of the obligation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hottest {
    /// Such as `forall_range`, or a spec fn's name.
    pub what: String,
    /// The item that it stands in, and where; a spec fn is its own item and has no node.
    pub item: Name,
    pub site: Option<NodeId>,
    pub instances: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Unproved {
    pub(crate) obligation: Obligation,
    pub(crate) out_of_budget: bool,
    /// A run that meets the failure, with callees standing for their contracts.
    pub(crate) trial: Option<Trial>,
}

/// A routine fact about a recursive spec fn, which holds wherever its arguments fit their types.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fact {
    /// The value, which is not itself an integer, fits the result type, so other spec fns are defined on it.
    Fits,
    AtLeast(Int),
    AtMost(Int),
    /// The value is at most the length of this sequence parameter.
    AtMostLength(usize),
    /// The value on a sequence parameter combines the values on the two sides of any cut; of any cut that leaves
    /// neither side empty, if `proper`.
    Split {
        param: usize,
        combiner: Combiner,
        proper: bool,
    },
    /// The value depends only on the elements of `sequence` below the integer parameter `end`.
    Prefix {
        sequence: usize,
        end: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Combiner {
    /// Less the value on no elements, so that it is counted once.
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    AddModulo(Int),
    Bits(crate::ir::BitOp, crate::ir::IntTy),
    /// The value on one side is passed on as this parameter, front to back or back to front.
    Accumulate {
        param: usize,
        forward: bool,
    },
}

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
