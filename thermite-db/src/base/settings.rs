//! What the caller chooses about a check.

use std::{num::NonZeroUsize, path::PathBuf, thread, time::Duration};

use etcetera::BaseStrategy;

use super::{error::Error, report::Level};

/// How to check. Start from the default, which works wholly in memory.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The solver time for one obligation. It is nominal: it becomes work units at a fixed rate, so that a verdict
    /// does not depend on the machine.
    pub budget: Duration,
    /// The rung to aim for: `L3`; `L2` to check fns within bounds and attempt no proof of them; or `L4`, which needs
    /// Lean on `PATH` and takes every proved item to it.
    pub level: Level,
    /// Whether a check at `L3` uses Lean, if it is on `PATH`: for items with a `@bv` clause or nested quantifiers, and
    /// for all if the least level is `L4`.
    pub lean: bool,
    /// A report does not pass if an item is below this level, and a fn that a spent budget left at it or above is
    /// certified and not degraded. It overrides the package's own `min-level`.
    pub min_level: Option<Level>,
    /// Whether to test that contracts say something.
    pub battery: bool,
    /// The share of its mutants, from 0 to 1, that a contract must catch. It overrides the package's own
    /// `mutation-floor`; with neither, it is 0.6.
    pub mutation_floor: Option<f64>,
    /// How many items to check at once. The default is one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// A folder in which to keep results for later processes. It may be shared, and emptied at any time.
    pub cache_dir: Option<PathBuf>,
    /// How large the results in that folder may grow. Those that were used longest ago go first.
    pub cache_bytes: u64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            budget: Duration::from_secs(10),
            level: Level::L3,
            lean: false,
            min_level: None,
            battery: true,
            mutation_floor: None,
            jobs: None,
            cache_dir: None,
            cache_bytes: 2 << 30,
        }
    }
}

impl Settings {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let fault = match self.level {
            Level::L0 | Level::L1 => "the level to aim for must be L2, L3 or L4",
            _ if self.mutation_floor.is_some_and(|floor| !(0.0..=1.0).contains(&floor)) => {
                "the mutation floor must be a number from 0 to 1"
            }
            Level::L2 | Level::L3 | Level::L4 => return Ok(()),
        };
        Err(Error::Invalid(fault.into()))
    }

    pub(crate) fn work_units(&self) -> u64 {
        let per_second = u128::from(thermite_ladder::Settings::WORK_PER_SECOND);
        u64::try_from(self.budget.as_micros() * per_second / 1_000_000).unwrap_or(u64::MAX).max(1)
    }

    pub(crate) fn threads(&self) -> usize {
        self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}

/// The toolchain's place in the user's cache folder, if the user has one.
pub fn default_cache_dir() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("thermite"))
}

/// The folder of the cache that holds the checkouts of dependencies.
pub(crate) const CHECKOUTS: &str = "thermite-checkouts";
