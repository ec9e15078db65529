//! Deciding a whole unit. This is the only maker of [`Proved`].
//!
//! The other layers may put any goals to a [`Prover`], on an encoder of their own making, so its "yes" says nothing
//! about an item. Here the caller chooses neither: the goals are all that the unit has, and a spec fn's own cycle is
//! left undefined, since a definition that does not end could prove that it does.

use serde::{Deserialize, Serialize};

use super::{
    attempts::{Effort, Session},
    encode::Encoder,
    goals::{Decision, Exhausted, Prover, Refuter},
    obligations::{Measure, Mode, generate},
};
use crate::ir::{ObligationKind, Subject, Unit};

/// Says that the solver, or the simplifier, has refuted the negation of each obligation of a unit.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Proved(());

/// How to go about a proof. No choice here can make a false one.
pub(crate) struct Approach<'r> {
    /// For a lemma with an empty body. The attempt then ends at its first failure.
    pub(crate) induction: Option<Measure>,
    pub(crate) effort: Effort,
    pub(crate) refuter: &'r dyn Refuter,
}

pub(crate) struct Decided<'u, P> {
    pub(crate) decision: Decision<P>,
    pub(crate) exhausted: Vec<Exhausted>,
    /// In which the formulas of the exhausted goals stand.
    pub(crate) encoder: Encoder<'u>,
}

pub(crate) fn decide<'u>(unit: &'u Unit, session: &Session, approach: Approach) -> Decided<'u, Proved> {
    let Decided { decision, exhausted, encoder } = decide_some(unit, session, approach, |_| true);
    let decision = match decision {
        Decision::Proved(()) => Decision::Proved(Proved(())),
        Decision::Failed(failures) => Decision::Failed(failures),
        Decision::TooLarge => Decision::TooLarge,
    };
    Decided { decision, exhausted, encoder }
}

pub(crate) fn decide_laws<'u>(unit: &'u Unit, session: &Session, approach: Approach) -> Decided<'u, ()> {
    decide_some(unit, session, approach, |kind| kind == ObligationKind::Law)
}

fn decide_some<'u>(
    unit: &'u Unit,
    session: &Session,
    Approach { induction, effort, refuter }: Approach,
    is_asked: fn(ObligationKind) -> bool,
) -> Decided<'u, ()> {
    let mut encoder = Encoder::new(unit, &unit.definitions);
    if let Subject::SpecFn(_) = unit.subject {
        encoder = encoder.withholding(&unit.cycle);
    }
    let Some(mut goals) = generate(&mut encoder, unit, Mode::Prove(induction)) else {
        return Decided { decision: Decision::TooLarge, exhausted: Vec::new(), encoder };
    };
    goals.goals.retain(|goal| is_asked(goal.obligation.kind));
    let (decision, exhausted, encoder) = match induction {
        Some(_) => Prover::new(encoder, &goals, session, None, effort).stopping_at_first().all_failures(),
        None => Prover::new(encoder, &goals, session, Some(refuter), effort).all_failures(),
    };
    Decided { decision, exhausted: if induction.is_some() { Vec::new() } else { exhausted }, encoder }
}
