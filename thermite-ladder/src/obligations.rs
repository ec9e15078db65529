//! From a unit to its obligations: procedures of assume, assert and havoc, over the desugared form.
//!
//! This is the one place that says what must be proved of an item. Z3, Lean, the bounded checker and the goal state each
//! read the result, through [`Executor`].
//!
//! # Why it is sound
//! Each run of the real item has an execution of its procedure that takes the same branches and computes the same values,
//! in which every `Assume` is true up to the first `Assert` that fails. Whatever can trap, and each clause, has an
//! `Assert` where the run meets it. So if no execution fails an `Assert`, no run breaks an obligation. An `Assume` comes
//! only of four things: an `Assert` just before it, a contract, a loop's invariant, and what the types say of a value.

mod body;
mod builtins;
mod calls;
mod command;
mod executor;
mod generator;
mod induction;
mod invariants;
mod loops;
mod places;
mod proof_blocks;
mod subject;
mod termination;

use std::sync::Arc;

use self::generator::Generator;
pub(crate) use self::{
    command::*,
    executor::{Executor, Logic, Strategy},
    induction::Measure,
    subject::{body_of, find_tails, procedures},
};
use crate::{desugar::Library, ir::Unit};

/// All that must be proved of a unit. The fields are private, so that none can be left out.
pub struct Obligations {
    unit: Arc<Unit>,
    procedures: Vec<Procedure>,
}

impl Obligations {
    pub fn of(unit: Arc<Unit>) -> Obligations {
        Obligations { procedures: procedures(&unit, &Library::new(&unit.definitions), None), unit }
    }

    /// Of a lemma with an empty body, which is assumed of arguments whose measure is smaller.
    pub(crate) fn by_induction(&self, measure: Measure) -> Obligations {
        let unit = self.unit.clone();
        Obligations { procedures: procedures(&unit, &Library::new(&unit.definitions), Some(measure)), unit }
    }

    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    pub(crate) fn procedures(&self) -> &[Procedure] {
        &self.procedures
    }
}
