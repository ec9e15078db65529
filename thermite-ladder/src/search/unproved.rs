//! The obligations that are left of a unit, each with a counterexample where one is found.

use std::{cell::RefCell, collections::BTreeSet};

use super::witness::{CounterexampleSearch, SIZES};
use crate::{
    interp::Trial,
    ir::{Obligation, Unit, own_body},
    verify::{
        attempts::{Effort, Session},
        encode::Encoder,
        goals::{Decision, Prover, Unproved},
        questions::goals_among,
        symbolic::Goals,
    },
};

/// A counterexample only saves a failing proof, so one that is not found at once is not worth having.
const THRIFT: u64 = 16;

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

/// Runs that have broken obligations of a fn. Under other invariants they may break others, at no cost in the solver.
#[derive(Default)]
pub(crate) struct Counterexamples(RefCell<Vec<Trial>>);

impl Counterexamples {
    /// Some of the obligations that are not proved, and none only if all are.
    pub(crate) fn some_unproved(
        &self,
        unit: &Unit,
        session: &Session,
        effort: Effort,
        is_asked: &dyn Fn(Obligation) -> bool,
    ) -> Option<Vec<Obligation>> {
        let (mut encoder, goals) = goals_among(unit, is_asked)?;
        let broken = self.broken(unit, session, &mut encoder, &goals);
        if !broken.is_empty() {
            return Some(broken);
        }
        match Prover::new(encoder, &goals, session, None, effort).all_failures().0 {
            Decision::Proved(_) => Some(Vec::new()),
            Decision::Failed(failures) => Some(failures.into_iter().map(|failure| failure.obligation).collect()),
            Decision::TooLarge => None,
        }
    }

    pub(crate) fn break_any(&self, unit: &Unit, session: &Session, is_asked: &dyn Fn(Obligation) -> bool) -> bool {
        let breaks = |(mut encoder, goals)| !self.broken(unit, session, &mut encoder, &goals).is_empty();
        goals_among(unit, is_asked).is_some_and(breaks)
    }

    /// Whether all of a unit's obligations are proved.
    pub(crate) fn allow(&self, unit: &Unit, session: &Session, effort: Effort) -> bool {
        goals_among(unit, &|_| true).is_some_and(|(mut encoder, goals)| {
            self.broken(unit, session, &mut encoder, &goals).is_empty()
                && Prover::new(encoder, &goals, session, None, effort).first_failure().is_proved()
        })
    }

    /// What the runs so far break, or else what one more from the solver does.
    fn broken(&self, unit: &Unit, session: &Session, encoder: &mut Encoder, goals: &Goals) -> Vec<Obligation> {
        let asked: BTreeSet<Obligation> = goals.goals.iter().map(|goal| goal.obligation).collect();
        let (bodies, mut trials) = (own_body(unit), self.0.borrow_mut());
        session.thriftily(THRIFT, |session| {
            let search = CounterexampleSearch::new(unit, &unit.definitions, &bodies, session);
            let mut broken: Vec<Obligation> = trials.iter().flat_map(|trial| search.broken_by(trial, &asked)).collect();
            if broken.is_empty() {
                let breaks = |trial: &Trial| {
                    broken = search.broken_by(trial, &asked);
                    (!broken.is_empty()).then(|| trial.clone())
                };
                trials.extend(search.ask_for_model(encoder, goals, &goals.goals, [SIZES[1]], breaks));
            }
            broken
        })
    }
}
