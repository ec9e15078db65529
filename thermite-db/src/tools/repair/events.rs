//! The log of a repair.

use serde::{Deserialize, Serialize};

use super::{Outcome, Reply, Role};
use crate::base::report::{Finding, Level, Status};

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// The item or the lemma that it concerns; empty for the whole package, or a draft.
    pub item: String,
    /// What happened.
    #[serde(flatten)]
    pub step: Step,
}

/// What happened. In JSON, its name is the field `kind`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Step {
    /// A contract was drafted, and is pinned from here on.
    #[non_exhaustive]
    Drafted {
        /// The new items, with a hole for each body.
        code: String,
    },
    /// An item was taken up.
    #[non_exhaustive]
    Started {
        /// Its status then.
        status: Status,
        /// Its level then.
        level: Level,
    },
    /// The skeptic looked for a real failing input.
    #[non_exhaustive]
    Challenged {
        /// What it found.
        counterexample: Option<Box<Finding>>,
    },
    /// The cascade ran.
    #[non_exhaustive]
    Inferred {
        /// How many guesses went to the solver.
        guesses: usize,
        /// The clauses that it would add.
        clauses: Vec<String>,
        /// Whether it expects them to suffice.
        complete: bool,
    },
    /// The proposer was asked.
    #[non_exhaustive]
    Asked {
        /// For what.
        role: Role,
        /// [`super::Request::attempt`].
        attempt: u32,
        /// Who answers for that role.
        by: String,
    },
    /// It replied.
    #[non_exhaustive]
    Answered {
        /// As asked.
        role: Role,
        /// As asked.
        attempt: u32,
        /// What it said.
        #[serde(flatten)]
        reply: Reply,
    },
    /// It did not.
    #[non_exhaustive]
    Unanswered {
        /// As asked.
        role: Role,
        /// As asked.
        attempt: u32,
        /// What went wrong.
        why: String,
    },
    /// A proposal was turned down before any proof.
    #[non_exhaustive]
    Refused {
        /// What it may not do.
        why: String,
    },
    /// A proposal stated a new lemma.
    #[non_exhaustive]
    Conjectured {
        /// The item or the lemma that it is for.
        parent: String,
        /// Its signature and contract.
        statement: String,
    },
    /// The whole package was checked, with the battery.
    #[non_exhaustive]
    Checked {
        /// The SHA-256 of the package as checked: of each file's path, a zero byte, its text and a zero byte, in order.
        digest: String,
        /// Whether no stored result was used.
        uncached: bool,
        /// Whether the items in question are accepted.
        passed: bool,
        /// Those of them, and of their new lemmas, that hold if what they call does.
        holds: Vec<String>,
        /// Why they are not accepted.
        why: Option<String>,
    },
    /// An item or a new lemma is proved. It follows a check that was uncached, passed, and has the same digest.
    #[non_exhaustive]
    Verified {
        /// Of the package.
        digest: String,
    },
    /// The work on an item is over.
    #[non_exhaustive]
    Ended {
        /// How.
        outcome: Outcome,
        /// [`super::Repaired::reason`].
        reason: String,
    },
}
