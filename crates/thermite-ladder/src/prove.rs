//! The ladder: a proof if one can be had; else, when only the budget stood in the way, a bounded check, and last a
//! check at run time. A proof that fails, and any failure with a witness, goes to no lower rung.

mod attempts;
mod bounded;
mod facts;
mod goals;
mod profile;

use std::collections::BTreeMap;

pub(crate) use self::attempts::{Effort, Session};
use self::{
    bounded::Checked,
    goals::{Failures, Prover},
};
use crate::{
    Assurance, Obligation, ObligationKind, Origin, Proof, Settings, Spent, Unproved,
    encode::Encoder,
    interp::{Entry, Trial},
    ir::{Body, CallableKind, Contract, Program, Subject, Unit},
    obligations::{Goals, Measure, Mode, generate, measures_to_try},
    solver::Solver,
    witness::{Hunter, own_body},
};

/// Tries every obligation of a unit. The result depends on the unit and the settings alone, unless it timed out.
///
/// # Panics
/// If the solver refuses a query, which is a bug of ours.
pub fn prove(unit: &Unit, settings: &Settings, solver: &dyn Solver) -> Proof {
    let (session, bodies) = (Session::new(settings, solver), own_body(unit));
    let climb = Climb { unit, session: &session, hunter: &Hunter::new(unit, &unit.definitions, &bodies, &session) };
    // Lemmas, laws and termination are trusted by other proofs, so they are proved or nothing.
    let degradable = match &unit.subject {
        Subject::Callable { contract, body, .. } if contract.kind == CallableKind::Fn => Some((contract, body)),
        _ => None,
    };
    let skips_proof = settings.aims_at_bounded && degradable.is_some();
    let attempt = if skips_proof {
        climb.discharge(None, Effort::Full, Some(ObligationKind::Law))
    } else {
        climb.with_induction()
    };
    let Some((mut failures, spent)) = attempt else { return Proof { too_large: true, ..Proof::default() } };
    failures.extend(refuted(climb.hunter.test_claims()));
    let may_degrade = |failure: &Unproved| failure.out_of_budget && failure.obligation.kind != ObligationKind::Law;
    let mut proof = Proof { spent, ..Proof::default() };
    if let Some((contract, body)) =
        degradable.filter(|_| (skips_proof || !failures.is_empty()) && failures.values().all(may_degrade))
    {
        match climb.descend(contract, body, &failures, solver) {
            Ok(assurance) => (proof.lower, failures) = (Some(assurance), Failures::new()),
            Err(found) => failures.extend(found),
        }
    }
    if let Subject::SpecFn(function) = &unit.subject
        && failures.is_empty()
        && !unit.cycle.is_empty()
    {
        proof.facts = facts::discover(unit, function, &session);
    }
    Proof { unproved: failures.into_values().collect(), timed_out: session.timed_out(), ..proof }
}

/// Whether the short attempts prove every `ens` of a unit, taking its other obligations as met.
pub(crate) fn ensures_hold(unit: &Unit, session: &Session) -> bool {
    holds(unit, session, Effort::Quick, &|obligation| obligation.kind == ObligationKind::Ensures)
}

/// Whether some of a unit's obligations are proved, taking the others as met.
pub(crate) fn holds(unit: &Unit, session: &Session, effort: Effort, is_asked: &dyn Fn(Obligation) -> bool) -> bool {
    let failures = |(encoder, goals)| Prover::new(encoder, &goals, session, None, effort).first_failure();
    goals_among(unit, is_asked).and_then(failures).is_some_and(|failures| failures.is_empty())
}

/// Those of some obligations that are not proved. `None` if they are too large.
pub(crate) fn unproved(
    unit: &Unit,
    session: &Session,
    effort: Effort,
    is_asked: &dyn Fn(Obligation) -> bool,
) -> Option<Vec<Unproved>> {
    let ((encoder, goals), bodies) = (goals_among(unit, is_asked)?, own_body(unit));
    let hunter = Hunter::new(unit, &unit.definitions, &bodies, session);
    let (failures, _) = Prover::new(encoder, &goals, session, Some(&hunter), effort).all_failures(unit)?;
    Some(failures.into_values().collect())
}

fn goals_among<'u>(unit: &'u Unit, is_asked: &dyn Fn(Obligation) -> bool) -> Option<(Encoder<'u>, Goals)> {
    let mut encoder = Encoder::new(unit, &unit.definitions);
    let mut goals = generate(&mut encoder, unit, Mode::Prove(None))?;
    goals.goals.retain(|goal| is_asked(goal.obligation));
    Some((encoder, goals))
}

fn refuted(trials: BTreeMap<Obligation, Trial>) -> Failures {
    let failure = |(obligation, trial)| (obligation, Unproved { obligation, out_of_budget: false, trial: Some(trial) });
    trials.into_iter().map(failure).collect()
}

struct Climb<'c> {
    unit: &'c Unit,
    session: &'c Session<'c>,
    hunter: &'c Hunter<'c>,
}

/// What was not proved, and where the budget went. Absent if the obligations are too large.
type Attempt = Option<(Failures, Vec<Spent>)>;

impl Climb<'_> {
    /// A lemma with an empty body is tried as it stands and by induction on each measure, first quickly and then in full.
    fn with_induction(&self) -> Attempt {
        let measures = measures_to_try(self.unit);
        if measures.is_empty() {
            return self.discharge(None, Effort::Full, None);
        }
        let by_induction = |effort, count| {
            let proves = |&measure: &Measure| {
                self.discharge(Some(measure), effort, None).is_some_and(|(left, _)| left.is_empty())
            };
            measures.iter().take(count).any(proves).then(Default::default)
        };
        let direct = self.discharge(None, Effort::Glance, None)?;
        if direct.0.is_empty() || direct.0.values().any(|failure| failure.trial.is_some()) {
            return Some(direct);
        }
        by_induction(Effort::Glance, measures.len()).or_else(|| by_induction(Effort::Quick, 2)).or_else(|| {
            let direct = self.discharge(None, Effort::Full, None)?;
            if direct.0.is_empty() { Some(direct) } else { by_induction(Effort::Full, 1).or(Some(direct)) }
        })
    }

    fn discharge(&self, measure: Option<Measure>, effort: Effort, only: Option<ObligationKind>) -> Attempt {
        let mut encoder = Encoder::new(self.unit, &self.unit.definitions);
        if let Subject::SpecFn(_) = self.unit.subject {
            encoder = encoder.withholding(&self.unit.cycle);
        }
        let mut goals = generate(&mut encoder, self.unit, Mode::Prove(measure))?;
        goals.goals.retain(|goal| only.is_none_or(|kind| goal.obligation.kind == kind));
        match measure {
            Some(_) => Some((Prover::new(encoder, &goals, self.session, None, effort).first_failure()?, Vec::new())),
            None => Prover::new(encoder, &goals, self.session, Some(self.hunter), effort).all_failures(self.unit),
        }
    }

    /// The rung for a fn none of whose obligations has failed but by the budget, or else what does fail.
    fn descend(
        &self,
        contract: &Contract,
        body: &Body,
        undecided: &Failures,
        solver: &dyn Solver,
    ) -> Result<Assurance, Failures> {
        let met = self.hunter.sample_thoroughly();
        // A bounded check that was asked for needs no annotations, so a false one matters only if that check fails.
        let is_annotation = |obligation: &Obligation| {
            matches!(
                obligation.kind,
                ObligationKind::InvariantEntry | ObligationKind::InvariantStep | ObligationKind::Decreases
            )
        };
        let (met, broken): (BTreeMap<_, _>, BTreeMap<_, _>) = met
            .into_iter()
            .partition(|(obligation, _)| self.session.settings.aims_at_bounded && is_annotation(obligation));
        if !broken.is_empty() {
            return Err(refuted(broken));
        }
        let so_far = Proof { unproved: undecided.values().cloned().collect(), ..Proof::default() };
        let alone = Program { definitions: self.unit.definitions.clone(), bodies: BTreeMap::new() };
        let explained = crate::explain(self.unit, &so_far, &alone, self.session.settings, solver);
        if explained.iter().any(|failure| failure.witness.origin != Origin::None) {
            return Err(Failures::new());
        }
        match bounded::check(self.unit, contract, body, self.session) {
            Checked::Within(bounds) => Ok(Assurance::Bounded(bounds)),
            Checked::Refuted(failures) => Err(failures),
            Checked::Undecided(_) if !met.is_empty() => Err(refuted(met)),
            Checked::Undecided(failures) if undecided.is_empty() && !failures.is_empty() => Err(failures),
            Checked::Undecided(_) => Ok(Assurance::RunTime),
        }
    }
}

/// The way in that leads to an obligation.
pub(crate) fn entry_of(unit: &Unit, obligation: Obligation) -> Entry {
    let claims = unit.subject.claims();
    let law = claims.iter().flat_map(|claims| &claims.laws).find(|(site, _)| *site == obligation.site);
    match law {
        Some(&(site, law)) if obligation.kind == crate::ObligationKind::Law => Entry::Law(site, law),
        _ if claims.iter().flat_map(|claims| &claims.inhabitants).any(|(site, _)| *site == obligation.site) => {
            Entry::Inhabitants
        }
        _ => Entry::Subject,
    }
}
