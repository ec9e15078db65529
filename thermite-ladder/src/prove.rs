//! The ladder: a proof if one can be had; else, when only the budget stood in the way, a bounded check, and last a
//! check at run time. A proof that fails, and any failure with a witness, goes to no lower rung.

mod attempts;
mod bounded;
mod facts;
mod goals;
mod profile;
mod spot_check;

use std::collections::BTreeMap;

use vec1::Vec1;

use self::{
    attempts::Verdict,
    bounded::Checked,
    goals::{Decision, Prover},
};
pub(crate) use self::{
    attempts::{Effort, Session},
    goals::Proved,
};
use crate::{
    Conclusion, Obligation, ObligationKind, Proof, Settings, Spent, Unproved,
    encode::{Encoder, Strength},
    explain,
    interp::{Entry, Trial},
    ir::{Body, CallableKind, Contract, Name, Subject, Unit},
    obligations::{Goals, Measure, Mode, generate, measures_to_try},
    solver::Solver,
    term::Term,
    witness::{Hunter, own_body},
};

/// Tries every obligation of a unit. The result depends on the unit and the settings alone, unless it timed out.
///
/// # Panics
/// If the solver refuses a query, which is a bug of ours.
pub fn prove(unit: &Unit, settings: &Settings, solver: &dyn Solver) -> Proof {
    let (session, bodies) = (Session::new(settings, solver), own_body(unit));
    let hunter = &Hunter::new(unit, &unit.definitions, &bodies, &session);
    let climb = Climb { unit, session: &session, hunter, solver };
    let (conclusion, spent) = match climb.degradable() {
        Some((contract, body)) if settings.aims_at_bounded => climb.within_bounds(contract, body),
        _ => climb.for_all_inputs(),
    };
    Proof { conclusion, spent, timed_out: session.timed_out() }
}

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
    session.search(fit, agree).finish(&mut encoder, Effort::Quick) == Verdict::Proved && !encoder.is_too_large()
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
    match Prover::new(encoder, &goals, session, Some(&hunter), effort).all_failures(unit).0 {
        Decision::Proved(_) => Some(Vec::new()),
        Decision::Failed(failures) => Some(failures.into()),
        Decision::TooLarge => None,
    }
}

fn goals_among<'u>(unit: &'u Unit, is_asked: &dyn Fn(Obligation) -> bool) -> Option<(Encoder<'u>, Goals)> {
    let mut encoder = Encoder::new(unit, &unit.definitions);
    let mut goals = generate(&mut encoder, unit, Mode::Prove(None))?;
    goals.goals.retain(|goal| is_asked(goal.obligation));
    Some((encoder, goals))
}

fn refuted(trials: BTreeMap<Obligation, Trial>) -> Vec<Unproved> {
    let failure = |(obligation, trial)| Unproved { obligation, out_of_budget: false, trial: Some(trial) };
    trials.into_iter().map(failure).collect()
}

/// A failure, unless there is nothing in either list. Of two about one obligation the later is kept.
fn failure(earlier: &[Unproved], later: Vec<Unproved>) -> Option<Conclusion> {
    let all: BTreeMap<_, _> = earlier.iter().cloned().chain(later).map(|it| (it.obligation, it)).collect();
    Vec1::try_from_vec(all.into_values().collect()).ok().map(Conclusion::Failed)
}

struct Climb<'c> {
    unit: &'c Unit,
    session: &'c Session<'c>,
    hunter: &'c Hunter<'c>,
    solver: &'c dyn Solver,
}

/// With where the budget went.
type Attempt = (Decision, Vec<Spent>);

impl Climb<'_> {
    /// Lemmas, laws and termination are trusted by other proofs, so they are proved or nothing.
    fn degradable(&self) -> Option<(&Contract, &Body)> {
        match &self.unit.subject {
            Subject::Callable { contract, body, .. } if contract.kind == CallableKind::Fn => Some((contract, body)),
            Subject::Callable { .. } | Subject::Trusted { .. } | Subject::SpecFn(_) | Subject::Const(_) => None,
        }
    }

    /// The only way to [`Conclusion::Proved`].
    fn for_all_inputs(&self) -> (Conclusion, Vec<Spent>) {
        let (decision, spent) = self.with_induction();
        let broken_claims = || refuted(self.hunter.test_claims());
        let conclusion = match decision {
            Decision::TooLarge => Conclusion::TooLarge,
            Decision::Proved(proved) => failure(&[], broken_claims()).unwrap_or_else(|| self.confirmed(proved)),
            Decision::Failed(failures) => {
                let may_degrade = |it: &Unproved| it.out_of_budget && it.obligation.kind != ObligationKind::Law;
                match (broken_claims(), self.degradable()) {
                    (broken, Some((contract, body))) if broken.is_empty() && failures.iter().all(may_degrade) => {
                        self.descend(contract, body, &failures)
                    }
                    (broken, _) => failure(&failures, broken).expect("there are failures"),
                }
            }
        };
        (conclusion, spent)
    }

    fn confirmed(&self, proved: Proved) -> Conclusion {
        match (&self.unit.subject, spot_check::contradiction(self.unit, self.session)) {
            (_, Some(broken)) => Conclusion::Contradicted(broken),
            (Subject::SpecFn(function), None) if !self.unit.cycle.is_empty() => {
                Conclusion::Proved(proved, facts::discover(self.unit, function, self.session))
            }
            (_, None) => Conclusion::Proved(proved, Vec::new()),
        }
    }

    /// For a fn that is meant for L2. Only its laws are proved.
    fn within_bounds(&self, contract: &Contract, body: &Body) -> (Conclusion, Vec<Spent>) {
        let (laws, spent) = self.discharge(None, Effort::Full, Some(ObligationKind::Law));
        let unproved = match laws {
            Decision::TooLarge => return (Conclusion::TooLarge, spent),
            Decision::Proved(_) => Vec::new(),
            Decision::Failed(failures) => failures.into(),
        };
        let failed = failure(&unproved, refuted(self.hunter.test_claims()));
        (failed.unwrap_or_else(|| self.descend(contract, body, &[])), spent)
    }

    /// A lemma with an empty body is tried as it stands and by induction on each measure, first quickly and then in full.
    fn with_induction(&self) -> Attempt {
        let measures = measures_to_try(self.unit);
        if measures.is_empty() {
            return self.discharge(None, Effort::Full, None);
        }
        let by_induction = |effort, count| {
            let attempts = measures.iter().take(count).map(|&measure| self.discharge(Some(measure), effort, None));
            attempts.into_iter().find(|(decision, _)| decision.is_proved())
        };
        let direct = self.discharge(None, Effort::Glance, None);
        if !matches!(&direct.0, Decision::Failed(failures) if failures.iter().all(|it| it.trial.is_none())) {
            return direct;
        }
        by_induction(Effort::Glance, measures.len()).or_else(|| by_induction(Effort::Quick, 2)).unwrap_or_else(|| {
            let direct = self.discharge(None, Effort::Full, None);
            if let Decision::Failed(_) = direct.0 { by_induction(Effort::Full, 1).unwrap_or(direct) } else { direct }
        })
    }

    fn discharge(&self, measure: Option<Measure>, effort: Effort, only: Option<ObligationKind>) -> Attempt {
        let mut encoder = Encoder::new(self.unit, &self.unit.definitions);
        if let Subject::SpecFn(_) = self.unit.subject {
            encoder = encoder.withholding(&self.unit.cycle);
        }
        let Some(mut goals) = generate(&mut encoder, self.unit, Mode::Prove(measure)) else {
            return (Decision::TooLarge, Vec::new());
        };
        goals.goals.retain(|goal| only.is_none_or(|kind| goal.obligation.kind == kind));
        match measure {
            Some(_) => (Prover::new(encoder, &goals, self.session, None, effort).first_failure(), Vec::new()),
            None => Prover::new(encoder, &goals, self.session, Some(self.hunter), effort).all_failures(self.unit),
        }
    }

    /// The rung for a fn none of whose obligations has failed but by the budget, or else what does fail.
    fn descend(&self, contract: &Contract, body: &Body, undecided: &[Unproved]) -> Conclusion {
        // A bounded check that was asked for needs no annotations, so a false one matters only if that check fails.
        let is_excused = |it: &Unproved| {
            use ObligationKind::{Decreases, InvariantEntry, InvariantStep};
            self.session.settings.aims_at_bounded
                && matches!(it.obligation.kind, InvariantEntry | InvariantStep | Decreases)
        };
        let (excused, mut broken): (Vec<_>, Vec<_>) =
            refuted(self.hunter.sample_thoroughly()).into_iter().partition(is_excused);
        if broken.is_empty() && !self.session.settings.aims_at_bounded {
            broken = refuted(self.hunter.try_edges());
        }
        let is_refuted =
            !broken.is_empty() || explain::has_witness(self.unit, undecided, self.session.settings, self.solver);
        if is_refuted {
            return failure(undecided, broken).expect("a run has met an obligation");
        }
        let found = match bounded::check(self.unit, contract, body, self.session) {
            Checked::Within(bounds) => return Conclusion::Bounded(bounds),
            Checked::Refuted(failures) => failures.into(),
            Checked::Undecided(failures) if excused.is_empty() && undecided.is_empty() => failures,
            Checked::Undecided(_) => excused,
        };
        if found.is_empty() { Conclusion::RunTime } else { failure(undecided, found).expect("there are failures") }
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
