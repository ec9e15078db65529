//! Testing compiled fns on generated inputs. A test that passes raises no level.

mod runner;
mod suite;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub(crate) use self::suite::{Suite, test};
use crate::base::report::{Finding, Level, spelled};

/// What to test, and how much.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trials {
    /// If there are none: every fn with no effect on the world. Any other runs only if it is named.
    pub items: Vec<String>,
    /// For each fn, and for each of its laws.
    pub cases: u32,
    /// In the place of each fn's own, which comes from the hash of its contract.
    pub seed: Option<u32>,
    /// Literals for the one named fn's parameters, or for a law's variables, in the place of generated inputs.
    pub inputs: Option<Vec<String>>,
    /// For one run.
    pub timeout: std::time::Duration,
}

impl Default for Trials {
    fn default() -> Trials {
        Trials { items: Vec::new(), cases: 64, seed: None, inputs: None, timeout: std::time::Duration::from_secs(5) }
    }
}

/// The answer of [`crate::Snapshot::test`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tests {
    /// Whether no test failed, each named fn was run, and there is no finding.
    pub passed: bool,
    /// The fns, in source order.
    pub items: Vec<Tested>,
    /// Why the package could not be read or compiled, or why a fn is not valid.
    pub findings: Vec<Finding>,
}

/// The tests of one fn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tested {
    /// Its name.
    pub item: String,
    /// Its level, which no test changes.
    pub level: Level,
    /// How they ended.
    pub outcome: Outcome,
    /// Why it was not run.
    pub reason: Option<String>,
    /// Of its inputs.
    pub seed: u32,
    /// The distinct inputs that were run to their end.
    pub cases: u32,
    /// Those that were left out, or stopped, since a run on them takes too much time or memory.
    pub too_long: u32,
    /// Those on which it panicked, as its `fx panic` allows.
    pub panicked: u32,
    /// The cases of each of its laws.
    pub laws: IndexMap<String, u32>,
    /// The first failure, shrunk.
    pub failure: Option<Failure>,
}

spelled! {
    /// How the tests of a fn ended.
    Outcome {
        /// Every case passed.
        Passed = "passed",
        /// One failed.
        Failed = "failed",
        /// There is a reason why none was run.
        NotRun = "not_run",
    }
}

/// An input on which compiled code failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// What sort of failure it is.
    pub kind: Breach,
    /// In the program's own words. It may run over several lines.
    pub message: String,
    /// Names with literals, which [`Trials::inputs`] takes.
    pub inputs: IndexMap<String, String>,
    /// How many smaller inputs were found, one after another.
    pub shrinks: u32,
}

spelled! {
    /// What sort of failure a test met.
    Breach {
        /// A clause, a struct's `inv`, or a check for overflow or bounds failed.
        Contract = "contract",
        /// It panicked without `fx panic`, or crashed.
        Panic = "panic",
        /// It left its effect row.
        Effect = "effect",
        /// It did not return in time.
        Timeout = "timeout",
        /// Two calls with the same arguments gave different outcomes.
        Nondeterminism = "nondeterminism",
        /// A declared law is false.
        Law = "law",
    }
}
