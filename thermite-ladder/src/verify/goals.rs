//! Deciding a set of goals: together if that works, and else one by one, each briefly before any at length.
//!
//! A group is proved when the disjunction of its violations has no model. A goal may assume the claims of earlier ones on
//! the same path, and counts as proved only once those are. [`Prover::conclude`] checks that none is passed over.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use vec1::Vec1;

use super::{
    attempts::{ClaimStatus, Effort, Search, Session},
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
/// The same for a group that ran out of budget, whose halves would too.
const SMALL_HARD_GROUP: usize = 24;
/// The solver's time grows faster than a query does.
const MAX_GROUP_TERMS: usize = 1_500;
/// So many searches are opened side by side; fewer if only the first failure is wanted.
const BATCH: usize = 32;
const BATCH_TO_FIRST_FAILURE: usize = 2;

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

/// The search for the proof of one goal.
struct Single<'p> {
    position: usize,
    facts: Term,
    /// The goals whose claims are among those.
    assumed: Vec<usize>,
    search: Search<'p>,
    /// Whether the solver has been asked for a run that breaks it.
    was_doubted: bool,
}

pub(crate) struct Prover<'p, 'a> {
    encoder: Encoder<'a>,
    goals: &'p Goals,
    session: &'p Session<'p>,
    /// Absent when no witness is wanted.
    refuter: Option<&'p dyn Refuter>,
    effort: Effort,
    stops_at_first: bool,
    /// By position in `goals`.
    proved: BTreeSet<usize>,
    given_up: BTreeSet<usize>,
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
        let (proved, given_up, failures, exhausted) = Default::default();
        Prover {
            encoder,
            goals,
            session,
            refuter,
            effort,
            stops_at_first: false,
            proved,
            given_up,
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
        let mut open = self.in_groups();
        while !open.is_empty() && !self.is_over() {
            open = self.one_by_one(&open);
        }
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

    fn is_over(&self) -> bool {
        self.stops_at_first && !self.failures.is_empty()
    }

    /// Proves what can be proved together, and gives the other goals.
    fn in_groups(&mut self) -> Vec<usize> {
        let (mut groups, mut singles) = (vec![Vec::from_iter(0..self.goals.goals.len())], Vec::new());
        while !groups.is_empty() {
            singles.extend(groups.extract_if(.., |group| group.len() <= 1).flatten());
            let mut smaller = Vec::new();
            for batch in groups.chunks(BATCH) {
                let mut searches: Vec<Option<Search>> = batch.iter().map(|group| self.search_for_all(group)).collect();
                self.session.open(&mut self.encoder, &mut Vec::from_iter(searches.iter_mut().flatten()), true);
                for (group, search) in batch.iter().zip(searches) {
                    let Some(search) = search else {
                        smaller.extend(group.chunks(group.len().div_ceil(2)).map(<[usize]>::to_vec));
                        continue;
                    };
                    if search.is_proved() {
                        self.proved.extend(group);
                        continue;
                    }
                    self.sample();
                    // There is nothing to try for an obligation that a run has broken.
                    let (broken, rest): (Vec<usize>, Vec<usize>) =
                        group.iter().partition(|&&at| self.sampled(at).is_some());
                    let size = match rest.len() {
                        count if !broken.is_empty() => count.max(1),
                        count if count <= if search.ran_out() { SMALL_HARD_GROUP } else { SMALL_GROUP } => 1,
                        count => count.div_ceil(if search.ran_out() { 4 } else { 2 }),
                    };
                    singles.extend(broken);
                    smaller.extend(rest.chunks(size).map(<[usize]>::to_vec));
                }
            }
            groups = smaller;
        }
        singles.sort_unstable();
        singles
    }

    /// `None` if the group is better split up.
    fn search_for_all(&mut self, group: &[usize]) -> Option<Search<'p>> {
        let goals: Vec<Goal> = group.iter().map(|&at| self.goals.goals[at]).collect();
        let (paths, terms) = (&self.goals.paths, &mut self.encoder.terms);
        let (all, nearby) = (paths.violation(terms, &goals), paths.nearby_violation(terms, &goals));
        // Halves are no smaller than the last goal alone, with what leads to it.
        let last = &goals[goals.len() - 1..];
        let last = paths.nearby_violation(terms, last).unwrap_or_else(|| paths.violation(terms, last));
        let [size, least] = [nearby.unwrap_or(all), last].map(|formula| terms.subterms([formula]).len());
        (size <= MAX_GROUP_TERMS.max(3 * least)).then(|| self.session.search(all, Term::FALSE).preferring(nearby))
    }

    /// Gives the goals that have to be tried again, since a claim that they assumed was not proved.
    fn one_by_one(&mut self, open: &[usize]) -> Vec<usize> {
        let (mut hard, mut held) = (Vec::new(), BTreeMap::new());
        for batch in open.chunks(if self.stops_at_first { BATCH_TO_FIRST_FAILURE } else { BATCH }) {
            let batch: Vec<usize> =
                batch.iter().copied().filter(|&at| !self.is_over() && !self.is_refuted(at)).collect();
            let mut singles: Vec<Single> = batch.into_iter().filter_map(|at| self.single(at)).collect();
            self.session.open(
                &mut self.encoder,
                &mut Vec::from_iter(singles.iter_mut().map(|it| &mut it.search)),
                false,
            );
            held.extend(singles.extract_if(.., |it| it.search.is_proved()).map(|it| (it.position, it.assumed)));
            hard.append(&mut singles);
            if self.stops_at_first {
                self.persevere(std::mem::take(&mut hard), &mut held);
            }
        }
        self.persevere(hard, &mut held);
        let mut again = Vec::new();
        for (position, assumed) in held {
            if assumed.iter().all(|it| self.proved.contains(it)) {
                self.proved.insert(position);
            } else {
                again.push(position);
            }
        }
        self.given_up.extend(open.iter().filter(|at| !self.proved.contains(at) && !again.contains(at)));
        again
    }

    fn is_refuted(&self, position: usize) -> bool {
        self.failures.get(&self.goals.goals[position].obligation).is_some_and(|failure| failure.trial.is_some())
    }

    /// `None` if a run has broken it.
    fn single(&mut self, position: usize) -> Option<Single<'p>> {
        let (all, goal) = (&self.goals.goals, self.goals.goals[position]);
        if let Some(trial) = self.sampled(position) {
            self.fail(position, false, Some(trial));
            return None;
        }
        // The clauses before it on the same path are good lemmas.
        let earlier = (0..position).rev().take_while(|&at| all[at].path == goal.path);
        let assumed: Vec<usize> = earlier.filter(|at| !self.given_up.contains(at)).collect();
        let (paths, terms, way) = (&self.goals.paths, &mut self.encoder.terms, [Goal { claim: Term::FALSE, ..goal }]);
        let (lemmas, claim) = (terms.all(assumed.iter().rev().map(|&at| all[at].claim)), goal.claim);
        let (facts, nearby) = (paths.violation(terms, &way), paths.nearby_violation(terms, &[goal]));
        let (facts, nearby) = (terms.and(facts, lemmas), nearby.map(|nearby| terms.and(nearby, lemmas)));
        Some(Single {
            position,
            facts,
            assumed,
            search: self.session.search(facts, claim).preferring(nearby),
            was_doubted: false,
        })
    }

    /// Gives each goal the short attempts, and then each the long ones until one has spent its budget. Those that hold
    /// if their assumptions do go into `held`.
    fn persevere(&mut self, mut open: Vec<Single<'p>>, held: &mut BTreeMap<usize, Vec<usize>>) {
        let (first, mut has_spent) = (if self.effort == Effort::Full { Effort::Quick } else { self.effort }, false);
        for is_last in [false, true].into_iter().skip(usize::from(self.effort != Effort::Full)) {
            for mut single in std::mem::take(&mut open) {
                let goal = self.goals.goals[single.position];
                if self.is_over() || self.is_refuted(single.position) {
                    continue;
                }
                // A model is dear when there is none, so it is looked for early only if the solver saw room for one.
                let is_likely_false = single.search.has_failed();
                let mut trial = self.counterexample(&mut single, is_likely_false);
                let effort = if is_last && !has_spent { self.effort } else { first };
                let status =
                    if trial.is_some() { ClaimStatus::Failed } else { single.search.finish(&mut self.encoder, effort) };
                if status == ClaimStatus::Proved {
                    held.insert(single.position, single.assumed);
                    continue;
                }
                trial = trial.or_else(|| self.counterexample(&mut single, true));
                if trial.is_none() && !is_last {
                    open.push(single);
                    continue;
                }
                let out_of_budget = trial.is_none() && status == ClaimStatus::OutOfBudget;
                if out_of_budget {
                    let fails = self.encoder.terms.not(goal.claim);
                    let formula = self.encoder.terms.and(single.facts, fails);
                    self.exhausted.insert(goal.obligation, Exhausted { goal, formula, work: single.search.work() });
                    has_spent = true;
                }
                self.fail(single.position, out_of_budget, trial);
            }
        }
    }

    fn fail(&mut self, position: usize, out_of_budget: bool, trial: Option<Trial>) {
        let obligation = self.goals.goals[position].obligation;
        self.given_up.insert(position);
        if self.failures.get(&obligation).is_none_or(|earlier| earlier.out_of_budget || trial.is_some()) {
            self.failures.insert(obligation, Unproved { obligation, out_of_budget, trial });
        }
    }

    fn sampled(&self, position: usize) -> Option<Trial> {
        self.sampled.as_ref()?.get(&self.goals.goals[position].obligation).cloned()
    }

    /// Runs seeded inputs, the first time that it is called.
    fn sample(&mut self) {
        let Some(refuter) = self.refuter.filter(|_| self.sampled.is_none()) else { return };
        let all: BTreeSet<Obligation> = self.goals.goals.iter().map(|goal| goal.obligation).collect();
        self.sampled =
            Some(self.goals.inputs.iter().flat_map(|(entry, _)| refuter.sample_briefly(*entry, &all)).collect());
    }

    /// A run on which the goal is plainly false, after which there is no point in trying harder to prove it.
    fn counterexample(&mut self, single: &mut Single, asks_the_solver: bool) -> Option<Trial> {
        self.sample();
        self.sampled(single.position).or_else(|| {
            let refuter =
                self.refuter.filter(|_| asks_the_solver && !std::mem::replace(&mut single.was_doubted, true))?;
            refuter.refute(&mut self.encoder, self.goals, self.goals.goals[single.position])
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Unproved {
    pub(crate) obligation: Obligation,
    pub(crate) out_of_budget: bool,
    /// A run that meets the failure, with callees standing for their contracts.
    pub(crate) trial: Option<Trial>,
}
