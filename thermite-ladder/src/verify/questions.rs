//! Yes-or-no questions about a unit, for the layers that build units of their own. A "yes" is a proof.

use super::{
    attempts::{ClaimStatus, Effort, Session},
    encode::Encoder,
    goals::Prover,
    symbolic::{Goals, goals_of},
    term::Term,
};
use crate::{
    desugar::Strength,
    ir::{Name, Obligation, ObligationKind, Unit},
    obligations::procedures,
};

/// Whether the short attempts prove every `ens` of a unit, taking its other obligations as met.
pub(crate) fn ensures_hold(unit: &Unit, session: &Session) -> bool {
    holds(unit, session, Effort::Quick, &|obligation| obligation.kind == ObligationKind::Ensures)
}

/// Whether some of a unit's obligations are proved, taking the others as met.
pub(crate) fn holds(unit: &Unit, session: &Session, effort: Effort, is_asked: &dyn Fn(Obligation) -> bool) -> bool {
    let decide = |(encoder, goals)| Prover::new(encoder, &goals, session, None, effort).first_failure();
    goals_among(unit, is_asked).map(decide).is_some_and(|decision| decision.is_proved())
}

/// Whether the short attempts prove two spec fns of one signature equal wherever they are defined. That is on more
/// than a lemma's arguments: on arrays of any length, and on structs that break their `inv`.
pub(crate) fn spec_fns_agree(unit: &Unit, names: [&Name; 2], session: &Session) -> bool {
    let mut encoder = Encoder::new(unit, &unit.definitions);
    let params = &unit.definitions.spec_fns[names[0]].params;
    let args: Vec<Term> = params.iter().map(|param| encoder.fresh(&param.ty)).collect();
    let fit: Vec<Term> = args.iter().zip(params).map(|(&arg, it)| encoder.typed(arg, &it.ty, Strength::Fits)).collect();
    let [a, b] = names.map(|name| encoder.call(name, &args, true));
    let (fit, agree) = (encoder.terms.all(fit), encoder.terms.equal(a, b));
    session.search(fit, agree).finish(&mut encoder, Effort::Quick) == ClaimStatus::Proved && !encoder.is_too_large()
}

pub(crate) fn goals_among<'u>(unit: &'u Unit, is_asked: &dyn Fn(Obligation) -> bool) -> Option<(Encoder<'u>, Goals)> {
    let mut encoder = Encoder::of_obligations(unit, &unit.definitions);
    let mut goals = all_goals(&mut encoder, unit)?;
    goals.goals.retain(|goal| is_asked(goal.obligation));
    Some((encoder, goals))
}

/// `None` if they are too large to build.
pub(crate) fn all_goals(encoder: &mut Encoder, unit: &Unit) -> Option<Goals> {
    let procedures = procedures(unit, &encoder.library, None);
    goals_of(encoder, &procedures, &mut ())
}
