//! What proving and explaining give back: plain data, with node ids in place of spans.

use serde::{Deserialize, Serialize};
use vec1::Vec1;

use crate::{
    ir::Fact,
    search::bounds::Bounds,
    search::profile::Spent,
    verify::{goals::Unproved, units::Proved},
};

/// The outcome of [`crate::ladder`]. Nothing outside this crate can build one, except by deserializing.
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

    /// `None` if an obligation failed, and then [`crate::search::explain`] says which.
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
