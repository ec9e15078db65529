//! The ladder: a proof if one can be had; else, when only the budget stood in the way, a bounded check, and last a
//! check at run time. A proof that fails, and any failure with a witness, goes to no lower rung.

mod bounded;
mod spot_check;
pub(crate) mod standing;
pub(crate) mod verdict;

use std::collections::BTreeMap;

use vec1::Vec1;

use self::{
    bounded::Checked,
    verdict::{Conclusion, Proof},
};
use crate::{
    interp::Trial,
    ir::{Body, CallableKind, Contract, Obligation, ObligationKind, Program, Subject, Unit, own_body},
    obligations::{Measure, Obligations},
    search::{
        explain::{FALSE, INPUT, explain_with, has_witness, list_failures},
        failure::Failure,
        guessed_facts,
        measures::measures_to_try,
        profile::{Spent, profile},
        witness::CounterexampleSearch,
    },
    solver::Solver,
    verify::{
        attempts::{Effort, Session},
        goals::{Decision, Unproved},
        settings::Settings,
        units::{self, Approach, Decided, Proved},
    },
};

/// The quarters of the budget that an item may spend on its proof, and then on a lower rung or on facts. With one more for
/// each look for witnesses, that makes about twice the budget.
const PROVING: u64 = 5;
const AFTERWARDS: u64 = 2;

/// Tries every obligation of a unit. The result depends on the unit and the settings alone, unless it timed out.
///
/// # Panics
/// If the solver refuses a query, which is a bug of ours.
pub fn prove(obligations: &Obligations, settings: &Settings, solver: &dyn Solver) -> Proof {
    let unit = obligations.unit();
    let (session, bodies) = (Session::new(settings, solver), own_body(unit));
    session.allow(PROVING);
    let search = &CounterexampleSearch::new(unit, &unit.definitions, &bodies, &session);
    let ladder = Ladder { unit, obligations, session: &session, search, solver };
    let (conclusion, spent) = match ladder.degradable() {
        Some((contract, body)) if settings.aims_at_bounded => ladder.within_bounds(contract, body),
        _ => ladder.for_all_inputs(),
    };
    Proof { conclusion, spent, timed_out: session.timed_out() }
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

struct Ladder<'c> {
    unit: &'c Unit,
    obligations: &'c Obligations,
    session: &'c Session<'c>,
    search: &'c CounterexampleSearch<'c>,
    solver: &'c dyn Solver,
}

/// With where the budget went.
type ProfiledDecision<P = Proved> = (Decision<P>, Vec<Spent>);

impl Ladder<'_> {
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
        self.session.allow(AFTERWARDS);
        let broken_claims = || refuted(self.search.test_claims());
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
            (Subject::SpecFn(function), None)
                if !self.unit.cycle.is_empty()
                    || self.unit.definitions.opaque.contains(&function.name)
                    || function.returns.element().is_some() =>
            {
                let facts = guessed_facts::discover(self.unit, function, self.session, &proved);
                Conclusion::Proved(proved, facts)
            }
            (_, None) => Conclusion::Proved(proved, Vec::new()),
        }
    }

    /// For a fn that is meant for L2. Only its laws are proved.
    fn within_bounds(&self, contract: &Contract, body: &Body) -> (Conclusion, Vec<Spent>) {
        let approach = Approach { effort: Effort::Full, refuter: Some(self.search) };
        let (laws, spent) = self.profiled(units::decide_laws(self.obligations, self.session, approach));
        let unproved = match laws {
            Decision::TooLarge => return (Conclusion::TooLarge, spent),
            Decision::Proved(_) => Vec::new(),
            Decision::Failed(failures) => failures.into(),
        };
        let failed = failure(&unproved, refuted(self.search.test_claims()));
        (failed.unwrap_or_else(|| self.descend(contract, body, &[])), spent)
    }

    /// A lemma with an empty body is tried as it stands and by induction on each measure, first quickly and then in full.
    fn with_induction(&self) -> ProfiledDecision {
        let measures = measures_to_try(self.unit);
        if measures.is_empty() {
            return self.discharge(Effort::Full);
        }
        let by_induction = |effort, count| {
            let attempts = measures.iter().take(count).map(|&measure| self.by_induction(measure, effort));
            attempts.into_iter().find(|(decision, _)| decision.is_proved())
        };
        let direct = self.discharge(Effort::Glance);
        if !matches!(&direct.0, Decision::Failed(failures) if failures.iter().all(|it| it.trial.is_none())) {
            return direct;
        }
        by_induction(Effort::Glance, measures.len()).or_else(|| by_induction(Effort::Quick, 2)).unwrap_or_else(|| {
            let direct = self.discharge(Effort::Full);
            if let Decision::Failed(_) = direct.0 { by_induction(Effort::Full, 1).unwrap_or(direct) } else { direct }
        })
    }

    fn discharge(&self, effort: Effort) -> ProfiledDecision {
        self.profiled(units::decide(self.obligations, self.session, Approach { effort, refuter: Some(self.search) }))
    }

    fn by_induction(&self, measure: Measure, effort: Effort) -> ProfiledDecision {
        let obligations = self.obligations.by_induction(measure);
        (units::decide(&obligations, self.session, Approach { effort, refuter: None }).decision, Vec::new())
    }

    fn profiled<P>(&self, Decided { decision, exhausted, mut encoder }: Decided<P>) -> ProfiledDecision<P> {
        (decision, exhausted.into_iter().map(|it| profile(self.unit, &mut encoder, self.session, it)).collect())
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
            refuted(self.search.sample_thoroughly()).into_iter().partition(is_excused);
        if broken.is_empty() && !self.session.settings.aims_at_bounded {
            broken = refuted(self.search.try_edges());
        }
        let is_refuted = !broken.is_empty() || has_witness(self.unit, undecided, self.session.settings, self.solver);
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

/// Describes each obligation that `proof` left unproved, in order of site, looking in `program` for real inputs.
pub fn explain(
    unit: &Unit,
    proof: &Proof,
    program: &Program,
    settings: &Settings,
    solver: &dyn Solver,
) -> Vec<Failure> {
    explain_with(
        unit,
        proof.unproved(),
        program,
        settings,
        solver,
        if proof.is_contradicted() { FALSE } else { INPUT },
        true,
    )
}

/// The same with no search for witnesses, for a caller that shows none.
pub fn explain_briefly(unit: &Unit, proof: &Proof, program: &Program, settings: &Settings) -> Vec<Failure> {
    list_failures(unit, proof.unproved(), program, settings)
}
