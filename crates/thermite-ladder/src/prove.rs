//! Deciding a unit's obligations: together if that works, and else one by one.

mod attempts;
mod facts;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use self::attempts::Session;
use self::attempts::{Effort, Verdict};
use crate::{
    Obligation, Proof, Settings, Unproved,
    encode::Encoder,
    interp::{Entry, Trial},
    ir::{Subject, Unit},
    obligations::{Goal, Goals, Measure, Mode, generate, measures_to_try},
    solver::Solver,
    term::Term,
    witness::Hunter,
};

/// A group of at most this many goals that fails is taken one by one, and a larger one by halves.
const SMALL_GROUP: usize = 6;

/// Tries every obligation of a unit. The result depends on the unit and the settings alone, unless it timed out.
///
/// # Panics
/// If the solver refuses a query, which is a bug of ours.
pub fn prove(unit: &Unit, settings: &Settings, solver: &dyn Solver) -> Proof {
    let session = Session::new(settings, solver);
    let own_body = crate::witness::own_body(unit);
    let hunter = Hunter::new(unit, &unit.definitions, &own_body, &session);
    let Some(mut unproved) = prove_with_induction(unit, &session, &hunter) else {
        return Proof { too_large: true, ..Proof::default() };
    };
    for (obligation, trial) in hunter.test_claims() {
        unproved.insert(obligation, Unproved { obligation, out_of_budget: false, trial: Some(trial) });
    }
    let facts = match &unit.subject {
        Subject::SpecFn(function) if unproved.is_empty() && !unit.cycle.is_empty() => {
            facts::discover(unit, function, &session)
        }
        _ => Vec::new(),
    };
    Proof { unproved: unproved.into_values().collect(), facts, timed_out: session.timed_out(), ..Proof::default() }
}

type Failures = BTreeMap<Obligation, Unproved>;

/// A lemma with an empty body is tried as it stands and by induction on each measure, first quickly and then in full.
fn prove_with_induction(unit: &Unit, session: &Session, hunter: &Hunter) -> Option<Failures> {
    let measures = measures_to_try(unit);
    let attempt = |measure: Option<Measure>, effort| discharge(unit, session, hunter, measure, effort);
    if measures.is_empty() {
        return attempt(None, Effort::Full);
    }
    let direct = attempt(None, Effort::Quick)?;
    let by_induction = |effort, count| {
        measures.iter().take(count).any(|&measure| attempt(Some(measure), effort).is_some_and(|left| left.is_empty()))
    };
    if direct.is_empty() || direct.values().any(|failure| failure.trial.is_some()) {
        return Some(direct);
    }
    if by_induction(Effort::Quick, measures.len()) {
        return Some(Failures::new());
    }
    let direct = attempt(None, Effort::Full)?;
    Some(if !direct.is_empty() && by_induction(Effort::Full, 1) { Failures::new() } else { direct })
}

fn discharge(
    unit: &Unit,
    session: &Session,
    hunter: &Hunter,
    measure: Option<Measure>,
    effort: Effort,
) -> Option<Failures> {
    let mut encoder = Encoder::new(unit, &unit.definitions);
    if let Subject::SpecFn(_) = unit.subject {
        encoder = encoder.withholding(&unit.cycle);
    }
    let goals = generate(&mut encoder, unit, Mode::Prove(measure))?;
    let (proved, failures) = Default::default();
    let hunter = measure.is_none().then_some(hunter);
    let mut prover = Prover { encoder, goals: &goals, session, hunter, effort, proved, failures, sampled: None };
    prover.group(&goals.goals);
    (!prover.encoder.is_too_large()).then_some(prover.failures)
}

struct Prover<'p, 'a> {
    encoder: Encoder<'a>,
    goals: &'p Goals,
    session: &'p Session<'p>,
    /// Absent when only success matters.
    hunter: Option<&'p Hunter<'p>>,
    effort: Effort,
    proved: Vec<Goal>,
    failures: Failures,
    /// What seeded inputs have met, once there has been a reason to run them.
    sampled: Option<BTreeMap<Obligation, Trial>>,
}

impl Prover<'_, '_> {
    fn group(&mut self, goals: &[Goal]) {
        if goals.len() <= 1 {
            return goals.iter().for_each(|&goal| self.single(goal));
        }
        let violation = self.goals.paths.violation(&mut self.encoder.terms, goals);
        if self.session.refutes_at_once(&mut self.encoder, violation) {
            return self.proved.extend(goals);
        }
        goals
            .chunks(if goals.len() <= SMALL_GROUP { 1 } else { goals.len().div_ceil(2) })
            .for_each(|part| self.group(part));
    }

    fn single(&mut self, goal: Goal) {
        let is_settled = self.failures.get(&goal.obligation).is_some_and(|failure| failure.trial.is_some());
        if is_settled || (self.hunter.is_none() && !self.failures.is_empty()) {
            return;
        }
        // The clauses before it on the same path are good lemmas, now that they are proved.
        let earlier: Vec<Term> =
            self.proved.iter().filter(|other| other.path == goal.path).map(|other| other.claim).collect();
        let facts = self.goals.paths.violation(&mut self.encoder.terms, &[Goal { claim: Term::FALSE, ..goal }]);
        let facts = self.encoder.terms.all([facts].into_iter().chain(earlier));
        let mut search = self.session.search(facts, goal.claim);
        let mut trial = None;
        if !search.first_try(&mut self.encoder) {
            trial = self.counterexample(goal);
        }
        let verdict = if trial.is_some() { Verdict::Failed } else { search.finish(&mut self.encoder, self.effort) };
        if verdict == Verdict::Proved {
            return self.proved.push(goal);
        }
        let failure = Unproved { obligation: goal.obligation, out_of_budget: verdict == Verdict::OutOfBudget, trial };
        if self.failures.get(&goal.obligation).is_none_or(|earlier| earlier.out_of_budget || failure.trial.is_some()) {
            self.failures.insert(goal.obligation, failure);
        }
    }

    /// A run on which the goal is plainly false, after which there is no point in trying harder to prove it.
    fn counterexample(&mut self, goal: Goal) -> Option<Trial> {
        let hunter = self.hunter?;
        let sampled = self.sampled.get_or_insert_with(|| {
            let all: BTreeSet<Obligation> = self.goals.goals.iter().map(|goal| goal.obligation).collect();
            self.goals.inputs.iter().flat_map(|(entry, _)| hunter.sample_briefly(*entry, &all)).collect()
        });
        sampled.get(&goal.obligation).cloned().or_else(|| hunter.refute(&mut self.encoder, self.goals, goal))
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
