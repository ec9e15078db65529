//! What Lean made of an item's obligations.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{FindingKind, spelled};

/// An item's way to `L4`, which it reaches if nothing is needed and every obligation has a route.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kernel {
    /// The version of the Lean that was asked; absent if none could be.
    pub lean: Option<String>,
    /// What `L4` would need; absent if the item has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs: Option<String>,
    /// In source order.
    pub obligations: Vec<KernelObligation>,
}

/// One obligation, on all its paths.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KernelObligation {
    /// As a finding would name its failure.
    pub kind: FindingKind,
    /// The innermost part of the item that holds it.
    pub address: String,
    /// The line on which it starts.
    pub line: u32,
    /// Of those that its theorems took, the one that trusts most. Absent if it did not reach `L4`.
    pub route: Option<Route>,
    /// Its trust profile: all that must be right for it to hold, if it has a route.
    pub trusts: Vec<Trustee>,
    /// What Lean says that its theorems rest on.
    pub axioms: Vec<String>,
    /// Why it has no route.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why_not: Option<String>,
    /// Inputs at which it fails over the reals. That is no counterexample: it is proved of the integers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub real_witness: Option<IndexMap<String, String>>,
}

spelled! {
    /// How an obligation reached `L4`.
    Route {
        /// It is `true` once its constants are folded, so no theorem is left.
        Trivial = "trivial",
        /// Integer arithmetic, with enums, tuples and structs.
        Linear = "linear",
        /// Quantifiers over the indices and elements of sequences.
        Relation = "relation",
        /// Fixed-width bit-vectors.
        BitVector = "bit_vector",
        /// Polynomials, decided over the reals and carried to the integers.
        Relax = "relax",
    }
}

spelled! {
    /// Something that an `L4` obligation still trusts.
    Trustee {
        /// That the toolchain's theorem says what the program does.
        Translation = "translation",
        /// Lean's kernel, with its three standard axioms.
        LeanKernel = "lean_kernel",
        /// Lean's compiler, which runs the verified checker of a SAT proof.
        BvDecide = "bv_decide",
        /// Z3's decision procedure for the reals.
        Nlsat = "nlsat",
    }
}
