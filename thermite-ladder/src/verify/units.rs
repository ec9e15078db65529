//! Deciding a whole unit. This is the only maker of [`Proved`].
//!
//! The other layers may put any goals to a [`Prover`], on an encoder of their own making, so its "yes" says nothing
//! about an item. Here the caller chooses neither: the goals are all those of some [`Obligations`], under no strategy.

use serde::{Deserialize, Serialize};

use super::{
    attempts::{Effort, Session},
    encode::Encoder,
    goals::{Decision, Exhausted, Prover, Refuter},
    symbolic::goals_of,
};
use crate::{ir::ObligationKind, obligations::Obligations};

/// Says that the solver, or the simplifier, has refuted the negation of each obligation of a unit.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Proved(());

/// How to go about a proof. No choice here can make a false one.
pub(crate) struct Approach<'r> {
    pub(crate) effort: Effort,
    /// Without one, the attempt ends at its first failure.
    pub(crate) refuter: Option<&'r dyn Refuter>,
}

pub(crate) struct Decided<'u, P> {
    pub(crate) decision: Decision<P>,
    pub(crate) exhausted: Vec<Exhausted>,
    /// In which the formulas of the exhausted goals stand.
    pub(crate) encoder: Encoder<'u>,
}

pub(crate) fn decide<'u>(all: &'u Obligations, session: &Session, approach: Approach) -> Decided<'u, Proved> {
    let Decided { decision, exhausted, encoder } = decide_some(all, session, approach, |_| true);
    let decision = match decision {
        Decision::Proved(()) => Decision::Proved(Proved(())),
        Decision::Failed(failures) => Decision::Failed(failures),
        Decision::TooLarge => Decision::TooLarge,
    };
    Decided { decision, exhausted, encoder }
}

pub(crate) fn decide_laws<'u>(all: &'u Obligations, session: &Session, approach: Approach) -> Decided<'u, ()> {
    decide_some(all, session, approach, |kind| kind == ObligationKind::Law)
}

fn decide_some<'u>(
    all: &'u Obligations,
    session: &Session,
    Approach { effort, refuter }: Approach,
    is_asked: fn(ObligationKind) -> bool,
) -> Decided<'u, ()> {
    let mut encoder = Encoder::of_obligations(all.unit(), &all.unit().definitions);
    let Some(mut goals) = goals_of(&mut encoder, all.procedures(), &mut ()) else {
        return Decided { decision: Decision::TooLarge, exhausted: Vec::new(), encoder };
    };
    goals.goals.retain(|goal| is_asked(goal.obligation.kind));
    let prover = Prover::new(encoder, &goals, session, refuter, effort);
    let (decision, exhausted, encoder) =
        if refuter.is_some() { prover } else { prover.stopping_at_first() }.all_failures();
    Decided { decision, exhausted, encoder }
}
