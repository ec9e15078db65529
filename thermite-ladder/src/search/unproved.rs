//! The obligations that are left of a unit, each with a counterexample where one is found.

use super::witness::CounterexampleSearch;
use crate::{
    ir::{Obligation, Unit, own_body},
    verify::{
        attempts::{Effort, Session},
        goals::{Decision, Prover, Unproved},
        questions::goals_among,
    },
};

/// Those of some obligations that are not proved. `None` if they are too large.
pub(crate) fn unproved(
    unit: &Unit,
    session: &Session,
    effort: Effort,
    is_asked: &dyn Fn(Obligation) -> bool,
) -> Option<Vec<Unproved>> {
    let ((encoder, goals), bodies) = (goals_among(unit, is_asked)?, own_body(unit));
    let search = CounterexampleSearch::new(unit, &unit.definitions, &bodies, session);
    match Prover::new(encoder, &goals, session, Some(&search), effort).all_failures().0 {
        Decision::Proved(_) => Some(Vec::new()),
        Decision::Failed(failures) => Some(failures.into()),
        Decision::TooLarge => None,
    }
}
