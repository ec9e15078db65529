//! The one door to a solver: SMT-LIB text in, an answer out.

mod z3;

use serde::{Deserialize, Serialize};

pub use self::z3::Z3;
use crate::Value;

pub trait Solver: Sync {
    /// The same query always gets the same answer, unless that is [`Outcome::Stopped`].
    fn solve(&self, query: &Query) -> Answer;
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Strategy {
    /// The SMT core, instantiating quantifiers by their triggers alone.
    Core,
    /// The core with its other arithmetic solver, which does well on some products where the first does not.
    Simplex,
    /// The core, taking each product of unknowns for one more unknown.
    Linear,
    /// The core after solving equations and simplifying.
    Preprocessed,
    /// For bit-vectors alone: to a circuit, and then to the SAT solver.
    BitBlast,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub outcome: Outcome,
    /// The probes' values in a model, or a candidate for one; empty if there is none.
    pub model: Vec<Option<Value>>,
    /// The work units spent.
    pub work: u64,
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
