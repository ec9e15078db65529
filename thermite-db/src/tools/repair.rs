//! Raising items to L3 unattended. Whoever proposes has no say: only the checker accepts anything.
//!
//! ```
//! use thermite_db::{Host, Settings, repair::{Orders, Outcome}};
//!
//! let mut host = Host::new(Settings::default())?;
//! host.set_file("count.th", "fn count(n: u8) -> u8 req true ens result == n fx pure {
//!   let mut total: u8 = 0;
//!   for i in 0..n inv true { total = total + 1; }
//!   total
//! }");
//! let repair = host.snapshot().repair(&Orders::default(), None, |_| {})?;
//! assert_eq!(repair.items[0].outcome, Outcome::Proved);
//! assert!(repair.rewrites[0].after.contains("inv total == i"));
//! # Ok::<(), thermite_db::Error>(())
//! ```

// `session` takes the items in turn, on a `bench`: a copy of the package. `cascade` and `recursion` need no model.
// `dialogue`, `lemmas` and `drafting` put `prompts` to one, through `consulting`. Whatever comes back must pass `pins`,
// and then `acceptance`.
mod acceptance;
mod bench;
mod cascade;
mod consulting;
mod dialogue;
mod drafting;
mod events;
mod hints;
mod lemmas;
mod pins;
mod prompts;
mod proposer;
mod recursion;
mod rehearsal;
mod session;

use serde::{Deserialize, Serialize};

pub(crate) use self::session::run;
pub use self::{
    events::{Event, Step},
    proposer::{Proposer, Reply, Request, Role},
};
pub use crate::base::cancel::Cancel;
use crate::{
    base::report::{Finding, Level, Status, spelled},
    ide::formatting::Rewrite,
};

/// What to repair, and how much a proposer may be asked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Orders {
    /// If there are none: every item below L3 that is not slag or a boundary.
    pub items: Vec<String>,
    /// A contract to have drafted and then filled, in the place of `items`.
    pub task: Option<Task>,
    /// How many first attempts are asked for at once.
    pub parallel: u32,
    /// The most requests for one item, those for its lemmas and to the critic included.
    pub max_attempts: u32,
    /// The most tokens of all requests and replies together.
    pub max_tokens: u64,
    /// Ends the work from another thread. Whatever was not finished is then [`Outcome::Cancelled`].
    pub cancel: Cancel,
}

impl Default for Orders {
    fn default() -> Orders {
        let (items, task, cancel) = Default::default();
        Orders { items, task, parallel: 3, max_attempts: 20, max_tokens: 500_000, cancel }
    }
}

/// Something to write, in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Task {
    /// What is wanted.
    pub text: String,
    /// The file that gets the new items. By default it is a new one, named after the first fn.
    pub file: Option<String>,
}

impl Task {
    /// For a new file.
    pub fn new(text: impl Into<String>) -> Task {
        Task { text: text.into(), file: None }
    }
}

/// The answer of [`crate::Snapshot::repair`]. Nothing has been changed or written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repair {
    /// What is wrong outside any item, which no repair mends.
    pub findings: Vec<Finding>,
    /// In the order in which they were taken up.
    pub items: Vec<Repaired>,
    /// The text that proves all that is [`Outcome::Proved`], and no other change.
    pub rewrites: Vec<Rewrite>,
    /// Whether the package passes its check with the rewrites.
    pub passed: bool,
    /// Whether the work was ended by [`Orders::cancel`], in which case nothing is proved.
    pub cancelled: bool,
    /// Who was there to be asked for proofs; absent if the cascade ran alone.
    pub proposer: Option<String>,
    /// Whether the proposer's replies were written beforehand.
    pub scripted: bool,
    /// The requests that were made.
    pub requests: u32,
    /// Of those and their replies.
    pub tokens: u64,
    /// The declarations that were drafted for a [`Task`], and then pinned.
    pub drafted: Option<String>,
    /// Why a task got no contract.
    pub undrafted: Option<String>,
}

/// What became of one item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repaired {
    /// Its name.
    pub item: String,
    /// How it ended.
    pub outcome: Outcome,
    /// Its status before.
    pub previous_status: Status,
    /// Its level before.
    pub previous_level: Level,
    /// Its level with the rewrites.
    pub level: Level,
    /// What its proof leans on that is not proved itself, as in a report.
    #[serde(default)]
    pub via: Vec<String>,
    /// In a sentence: how it was proved, or why not.
    pub reason: String,
    /// The failing input of a refuted item.
    pub counterexample: Option<Finding>,
    /// Changes that would prove it and that only its author may make.
    pub advice: Vec<String>,
}

spelled! {
    /// How the work on an item ended.
    Outcome {
        /// It is at L3 or above in an uncached check of the whole package, with the battery, and nothing else is lower.
        Proved = "proved",
        /// It fails on a real input, so no proof exists.
        Refuted = "refuted",
        /// No proof was found.
        Exhausted = "exhausted",
        /// The work was ended from outside.
        Cancelled = "cancelled",
    }
}
