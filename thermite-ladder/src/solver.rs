//! The one door to a solver: SMT-LIB text in, an answer out.
//!
//! A proof rests only on [`Outcome::Unsat`]. So every back end gives it only if the solver read the whole text without
//! an error and then said so. A crash, a cap, a timeout or an unreadable reply is some other outcome.

mod cvc5;
mod isolated;
pub(crate) mod process;
mod scratch;
mod threads;
mod worker;
mod z3;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::{cvc5::Cvc5, isolated::Isolated, worker::serve, z3::Z3};
pub(crate) use self::{scratch::Scratch, threads::in_parallel};
use crate::ir::Value;

/// Work units to the nominal second.
pub(crate) const WORK_PER_SECOND: u64 = 1_000_000;
/// The wall clock allows this many times the nominal time, since work units do not bound time on products.
const CLOCK_FACTOR: u64 = 3;
const CLOCK_FLOOR_MS: u64 = 3_000;

/// Unwinds once an answer is no longer wanted, and does so from then on. Any thread may call it.
pub type Checkpoint<'a> = &'a (dyn Fn() + Sync);

/// Answers queries. Whatever it calls `Unsat` is taken as proved.
pub trait Solver: Sync {
    /// The same query always gets the same answer, unless that is [`Outcome::Stopped`].
    fn solve(&self, query: &Query) -> Answer;

    /// As `solve`, but calls `checkpoint` now and then, and gives up the query if that unwinds.
    fn solve_watched(&self, query: &Query, _checkpoint: Checkpoint) -> Answer {
        self.solve(query)
    }

    /// How many queries of one item are worth running at once just now.
    #[doc(hidden)]
    fn idle_threads(&self) -> usize {
        1
    }

    /// The Z3 in this process that answers its quick queries, if one does.
    #[doc(hidden)]
    fn z3(&self) -> Option<&Z3> {
        None
    }

    /// Unwinds if its answers are no longer wanted.
    #[doc(hidden)]
    fn checkpoint(&self) {}
}

/// Everything that the answer depends on besides the solver's version. It holds no name from the program.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Query {
    /// Declarations and assertions.
    pub text: String,
    pub strategy: Strategy,
    pub seed: u32,
    /// The most work units to spend.
    pub budget: u64,
    /// The constants `p0`, `p1`, ... up to this count are wanted from a model.
    pub probes: usize,
    /// Whether [`Answer::instances`] is wanted.
    pub profile: bool,
    /// A first attempt on a short budget, which is not worth the trip to another process.
    pub is_quick: bool,
}

impl Query {
    /// The wall-clock time after which it is stopped.
    fn backstop(&self) -> Duration {
        let nominal = self.budget.saturating_mul(1000 * CLOCK_FACTOR) / WORK_PER_SECOND;
        Duration::from_millis(CLOCK_FLOOR_MS + nominal)
    }

    /// That time, in work units.
    pub(crate) fn work_until_stopped(&self) -> u64 {
        (self.backstop().as_secs_f64() * WORK_PER_SECOND as f64) as u64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Strategy {
    /// The SMT core, instantiating quantifiers by their triggers alone, and splitting cases in the formula's order.
    Core,
    /// The core, splitting first on what was in recent conflicts, which suits bit-vectors and large case analyses.
    Activity,
    /// The core with its other arithmetic solver, which does well on some products where the first does not.
    Simplex,
    /// The core after solving equations and simplifying.
    Preprocessed,
    /// For bit-vectors alone: to a circuit, and then to the SAT solver.
    BitBlast,
    /// For polynomials with no quantifier: the complete procedure for the reals, branching on integers.
    Nlsat,
    /// Not Z3 at all. Only its `unsat` counts, and it gives no model.
    Cvc5,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub outcome: Outcome,
    /// The probes' values in a model, or a candidate for one; empty if there is none. A real that is no integer is
    /// a string.
    pub model: Vec<Option<Value>>,
    /// The work units spent.
    pub work: u64,
    /// How often each quantifier with a `:qid` of `q0`, `q1`, ... was instantiated, by that number.
    pub instances: Vec<(u32, u64)>,
}

impl Answer {
    /// An outcome with nothing else to tell.
    pub fn bare(outcome: Outcome) -> Answer {
        Answer { outcome, model: Vec::new(), work: 0, instances: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Unsat,
    Sat,
    /// The solver ran out of ideas, not of budget.
    GaveUp,
    OutOfBudget,
    /// The wall clock, the memory cap or an interrupt ended it. Never to be cached.
    Stopped,
    /// The solver refused the text, which is a bug of ours. Never to be cached.
    Refused(String),
}
