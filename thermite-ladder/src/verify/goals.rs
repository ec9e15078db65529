//! Deciding a set of goals: together if that works, and else one by one.
//!
//! A group is proved when the disjunction of its violations has no model. A goal may assume another's claim only if
//! that is proved already, and on the same path. [`Prover::conclude`] counts the proved goals, so none is passed over.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use vec1::Vec1;

use super::{
    attempts::{ClaimStatus, Effort, Session},
    encode::Encoder,
    symbolic::{Goal, Goals},
    term::Term,
};
use crate::{
    interp::Trial,
    ir::{Entry, Obligation},
};

/// A group of at most this many goals that fails is taken one by one, and a larger one by halves.
const SMALL_GROUP: usize = 6;

pub(crate) enum Decision<P = ()> {
    Proved(P),
    /// In order of site.
    Failed(Vec1<Unproved>),
    /// The terms grew too large to mean anything.
    TooLarge,
}

impl<P> Decision<P> {
    pub(crate) fn is_proved(&self) -> bool {
        matches!(self, Decision::Proved(_))
    }
}

/// Looks for runs that break goals. The prover gives up a goal for which it gets one, and so a refuter can cost a proof
/// but never make one.
pub(crate) trait Refuter {
    /// What a few seeded inputs break, of these obligations.
    fn sample_briefly(&self, entry: Entry, targets: &BTreeSet<Obligation>) -> BTreeMap<Obligation, Trial>;
    fn refute(&self, encoder: &mut Encoder, goals: &Goals, goal: Goal) -> Option<Trial>;
}

/// A goal that used up its budget.
pub(crate) struct Exhausted {
    pub(crate) goal: Goal,
    /// What the solver could not refute.
    pub(crate) formula: Term,
    pub(crate) work: u64,
}

pub(crate) struct Prover<'p, 'a> {
    encoder: Encoder<'a>,
    goals: &'p Goals,
    session: &'p Session<'p>,
    /// Absent when no witness is wanted.
    refuter: Option<&'p dyn Refuter>,
    effort: Effort,
    stops_at_first: bool,
    proved: Vec<Goal>,
    failures: BTreeMap<Obligation, Unproved>,
    exhausted: BTreeMap<Obligation, Exhausted>,
    /// What seeded inputs have met, once there has been a reason to run them.
    sampled: Option<BTreeMap<Obligation, Trial>>,
}

impl<'p, 'a> Prover<'p, 'a> {
    pub(crate) fn new(
        encoder: Encoder<'a>,
        goals: &'p Goals,
        session: &'p Session,
        refuter: Option<&'p dyn Refuter>,
        effort: Effort,
    ) -> Self {
        let (proved, failures, exhausted) = Default::default();
        Prover {
            encoder,
            goals,
            session,
            refuter,
            effort,
            stops_at_first: false,
            proved,
            failures,
            exhausted,
            sampled: None,
        }
    }

    pub(crate) fn stopping_at_first(self) -> Self {
        Prover { stops_at_first: true, ..self }
    }

    pub(crate) fn first_failure(self) -> Decision {
        self.stopping_at_first().all_failures().0
    }

    /// Also gives back the encoder, in which the formulas of the exhausted goals stand.
    pub(crate) fn all_failures(mut self) -> (Decision, Vec<Exhausted>, Encoder<'a>) {
        self.group(&self.goals.goals);
        self.exhausted.retain(|obligation, _| self.effort == Effort::Full && self.failures[obligation].out_of_budget);
        (self.conclude(), self.exhausted.into_values().collect(), self.encoder)
    }

    fn conclude(&mut self) -> Decision {
        match Vec1::try_from_vec(std::mem::take(&mut self.failures).into_values().collect()) {
            _ if self.encoder.is_too_large() => Decision::TooLarge,
            Ok(failures) => Decision::Failed(failures),
            Err(_) => {
                assert_eq!(self.proved.len(), self.goals.goals.len(), "a goal that has not failed was proved");
                Decision::Proved(())
            }
        }
    }

    fn group(&mut self, goals: &[Goal]) {
        if self.stops_at_first && !self.failures.is_empty() {
            return;
        }
        // There is nothing to try for an obligation that a run has broken.
        let is_broken =
            |goal: &Goal| self.sampled.as_ref().is_some_and(|sampled| sampled.contains_key(&goal.obligation));
        let (broken, goals): (Vec<Goal>, Vec<Goal>) = goals.iter().partition(|goal| is_broken(goal));
        if goals.len() > 1 {
            let violation = self.goals.paths.violation(&mut self.encoder.terms, &goals);
            if self.session.refutes_at_once(&mut self.encoder, violation) {
                self.proved.extend(goals);
            } else if self.sample() {
                self.group(&goals);
            } else {
                goals
                    .chunks(if goals.len() <= SMALL_GROUP { 1 } else { goals.len().div_ceil(2) })
                    .for_each(|part| self.group(part));
            }
        } else {
            goals.into_iter().for_each(|goal| self.single(goal));
        }
        broken.into_iter().for_each(|goal| self.single(goal));
    }

    /// Runs seeded inputs, the first time that it is called. Says whether it did so, and they broke something.
    fn sample(&mut self) -> bool {
        let Some(refuter) = self.refuter.filter(|_| self.sampled.is_none()) else { return false };
        let all: BTreeSet<Obligation> = self.goals.goals.iter().map(|goal| goal.obligation).collect();
        let found = self.goals.inputs.iter().flat_map(|(entry, _)| refuter.sample_briefly(*entry, &all)).collect();
        !self.sampled.insert(found).is_empty()
    }

    fn single(&mut self, goal: Goal) {
        let is_settled = self.failures.get(&goal.obligation).is_some_and(|failure| failure.trial.is_some());
        if is_settled || (self.stops_at_first && !self.failures.is_empty()) {
            return;
        }
        // The clauses before it on the same path are good lemmas, now that they are proved.
        let earlier: Vec<Term> =
            self.proved.iter().filter(|other| other.path == goal.path).map(|other| other.claim).collect();
        let facts = self.goals.paths.violation(&mut self.encoder.terms, &[Goal { claim: Term::FALSE, ..goal }]);
        let facts = self.encoder.terms.all([facts].into_iter().chain(earlier));
        let mut search = self.session.search(facts, goal.claim);
        if search.first_try(&mut self.encoder) {
            return self.proved.push(goal);
        }
        let trial = self.counterexample(goal);
        let verdict = if trial.is_some() { ClaimStatus::Failed } else { search.finish(&mut self.encoder, self.effort) };
        if verdict == ClaimStatus::Proved {
            return self.proved.push(goal);
        }
        let failure =
            Unproved { obligation: goal.obligation, out_of_budget: verdict == ClaimStatus::OutOfBudget, trial };
        if failure.out_of_budget {
            let fails = self.encoder.terms.not(goal.claim);
            let formula = self.encoder.terms.and(facts, fails);
            self.exhausted.insert(goal.obligation, Exhausted { goal, formula, work: search.work() });
        }
        if self.failures.get(&goal.obligation).is_none_or(|earlier| earlier.out_of_budget || failure.trial.is_some()) {
            self.failures.insert(goal.obligation, failure);
        }
    }

    /// A run on which the goal is plainly false, after which there is no point in trying harder to prove it.
    fn counterexample(&mut self, goal: Goal) -> Option<Trial> {
        self.sample();
        let sampled = self.sampled.as_ref()?.get(&goal.obligation).cloned();
        sampled.or_else(|| self.refuter?.refute(&mut self.encoder, self.goals, goal))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Unproved {
    pub(crate) obligation: Obligation,
    pub(crate) out_of_budget: bool,
    /// A run that meets the failure, with callees standing for their contracts.
    pub(crate) trial: Option<Trial>,
}
