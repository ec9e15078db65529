//! What can go wrong at a place in the code, and so must be proved not to.

use serde::{Deserialize, Serialize};

use super::NodeId;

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
