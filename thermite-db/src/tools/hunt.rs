//! Spending a time budget where assurance is lowest. Whatever is found or not found, no level changes.

mod lanes;
mod running;

use serde::{Deserialize, Serialize};

pub(crate) use self::running::hunt;
use super::{machines::Exploration, trials::Tested};
use crate::base::report::spelled;

/// The answer of [`crate::Snapshot::hunt`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hunt {
    /// The least assured first.
    pub lanes: Vec<Lane>,
}

/// One way to look for one kind of fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lane {
    /// What it does.
    pub kind: LaneKind,
    /// The fn, the machine or the system; empty for the whole package.
    pub target: String,
    /// Why it is worth the time.
    pub why: String,
    /// Its part of the time, against the others' weights.
    pub weight: u32,
    /// How it ended.
    pub state: LaneState,
    /// The cases that were run, the mutants or the seeds that were tried, or the states that were reached.
    pub effort: u64,
    /// What was found, or why it could not run.
    pub note: Option<String>,
    /// The failing test.
    pub test: Option<Tested>,
    /// The violated machine.
    pub exploration: Option<Exploration>,
}

spelled! {
    /// What a lane does.
    LaneKind {
        /// Tests a fn that is not proved, on ever more inputs.
        Tests = "tests",
        /// Searches a machine or a system ever further.
        Exploration = "exploration",
        /// Tries every mutant of a body of which the battery tried a sample.
        Mutation = "mutation",
        /// Proves the package again under other solver seeds.
        Stability = "stability",
    }
}

spelled! {
    /// How a lane ended.
    LaneState {
        /// It has not been started.
        Planned = "planned",
        /// It found a fault.
        Found = "found",
        /// It has done all that it can, and found nothing.
        Done = "done",
        /// It had found nothing when the time ran out.
        OutOfTime = "out_of_time",
        /// It cannot run.
        NotRun = "not_run",
    }
}
