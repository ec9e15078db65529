//! What is proved by induction of a recursive spec fn.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Int, SpecFn, Ty};

/// A routine fact about a recursive spec fn, which holds wherever its arguments fit their types.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fact {
    /// The value, which is not itself an integer, fits the result type, so other spec fns are defined on it.
    /// Of a generic fn it is proved with an unknown predicate for what fits each type parameter.
    Fits,
    /// What that comes to for an instance: arguments that fit these narrower types give a value that fits the last.
    FitsAt(Vec<Ty>, Ty),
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
    /// The value never falls, or never rises, as this integer parameter rises from zero; as far as the length of the
    /// sequence parameter `within`, if there is one.
    Monotone {
        param: usize,
        rises: bool,
        within: Option<usize>,
    },
    /// This predicate holds of the parameters and then the value.
    Satisfies(Arc<SpecFn>),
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
