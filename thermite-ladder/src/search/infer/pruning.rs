//! From guesses to a proof: drop what is not inductive until the rest is, see if that suffices, then keep the fewest.

mod fewest;

use std::{cell::OnceCell, collections::BTreeSet};

use rustc_hash::FxHashSet;

use super::{
    Inference, LoopAnnotations, build,
    function::FunctionInfo,
    guesses::{self, Guess, Wave},
    hints,
    loop_traces::LoopTraces,
    measures, spell, traces,
};
use crate::{
    interp::Head,
    ir::{Clause, Expr, ExprKind, NodeId, Obligation, ObligationKind, Unit},
    search::{
        explain,
        unproved::{self, Counterexamples},
    },
    verify::{
        attempts::{Effort, Session},
        goals::Unproved,
        questions,
        settings::Settings,
    },
};

/// The ids of the candidates' clauses count up from here, and those of measures down.
const FIRST_ID: u32 = u32::MAX / 2;
/// How often a wave's guesses are picked from, since a failed one may have hidden another.
const PASSES: usize = 3;
/// How many guesses that are not cheap join a loop in one pass.
const MAX_PICKS: usize = 24;
/// The solver's work on finding one fn's proof, in default budgets. Making it short may take as much again.
const BUDGETS: u64 = 2;
/// A guess that is not cheap and has failed so often waits for the last round.
const MAX_TRIES: u32 = 3;
const MAX_HINTED: usize = 4;

struct Candidate {
    /// Its loop.
    at: usize,
    clause: Clause,
    text: String,
    /// Its position among the loop's own `inv`s.
    written: Option<usize>,
    wave: Wave,
    is_cheap: bool,
    /// The perturbed states in which it is false.
    refuted_by: OnceCell<BTreeSet<usize>>,
    state: State,
    /// How often it has been put to the solver.
    tries: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Untried,
    /// It may yet follow with more guesses beside it.
    Unproved,
    Hopeless,
    Proved,
}

pub(super) struct Search<'a> {
    unit: &'a Unit,
    function: &'a FunctionInfo<'a>,
    all_traces: &'a [LoopTraces<'a>],
    session: &'a Session<'a>,
    bare: &'a Unit,
    perturbed: Vec<OnceCell<Vec<Head>>>,
    candidates: Vec<Candidate>,
    seen: FxHashSet<(usize, String)>,
    /// For each loop: its own measure, or a guess in its place.
    measures: Vec<Option<Expr>>,
    trials: Counterexamples,
    /// The fn's own obligations that were open when last asked.
    left: Vec<Unproved>,
    is_left_stale: bool,
    /// The loop for which no measure was found.
    unmeasured: Option<usize>,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        unit: &'a Unit,
        bare: &'a Unit,
        function: &'a FunctionInfo,
        all_traces: &'a [LoopTraces<'a>],
        session: &'a Session,
    ) -> Search<'a> {
        let perturbed = vec![OnceCell::new(); all_traces.len()];
        let measures = function.loops.iter().map(|outline| outline.the_loop.measure.clone()).collect();
        let (candidates, seen, trials, left, is_left_stale, unmeasured) = Default::default();
        Search {
            unit,
            function,
            all_traces,
            session,
            bare,
            perturbed,
            candidates,
            seen,
            measures,
            trials,
            left,
            is_left_stale,
            unmeasured,
        }
    }

    /// Most proofs are found sooner than a real counterexample is looked for, so `is_false` is asked only after a while.
    pub(super) fn run(mut self, is_false: &dyn Fn() -> bool) -> Inference {
        self.add_written();
        for wave in Wave::ALL {
            if self.is_spent() {
                break;
            }
            if wave > Wave::Shapes && is_false() {
                return Inference::default();
            }
            for at in 0..self.all_traces.len() {
                guesses::guess(&self.all_traces[at], wave).into_iter().for_each(|guess| self.add(at, guess));
            }
            for pass in 0..PASSES {
                let picks = self.pick(wave, wave == Wave::Cases && pass + 1 == PASSES);
                let is_first = wave == Wave::Numbers && pass == 0;
                if !is_first && picks.iter().all(|&pick| self.candidates[pick].state != State::Untried) {
                    continue;
                }
                if (self.prune(picks, Effort::Guess) || is_first) && self.may_suffice() && self.suffices(Effort::Quick)
                {
                    return self.inference(&self.fewest(Effort::Quick), true);
                }
            }
        }
        let has_grown = self.prune(self.in_state(State::Unproved).collect(), Effort::Quick);
        if (has_grown || self.is_left_stale) && self.suffices(Effort::Quick) {
            return self.inference(&self.fewest(Effort::Quick), true);
        }
        // With no new invariant, the full effort has been spent on it before.
        let has_more = self.in_state(State::Proved).any(|each| self.candidates[each].written.is_none());
        let may_follow = has_more && !self.left.is_empty() && self.left.iter().all(|it| it.trial.is_none());
        if may_follow && !self.is_spent() && self.suffices(Effort::Full) {
            return self.inference(&self.fewest(Effort::Full), true);
        }
        self.give_up()
    }

    fn give_up(&self) -> Inference {
        let (proved, function) = (self.proved(), self.function);
        let unit = self.with(&proved);
        let left = match (self.left.first(), self.unmeasured) {
            (Some(first), _) => Some(explain::message(&unit, self.session, first)),
            (None, at) => at.map(|at| format!("no measure was found that each round of loop {} lowers", at + 1)),
        };
        let unbroken = self.left.iter().filter(|it| it.trial.is_none()).take(MAX_HINTED);
        let hints = unbroken.map(|it| hints::hints(function.clone(), &unit, self.session, it.obligation)).collect();
        Inference { left, hints, ..self.inference(&proved, false) }
    }

    fn is_spent(&self) -> bool {
        self.session.work() > self.most_work()
    }

    fn most_work(&self) -> u64 {
        BUDGETS.saturating_mul(self.session.settings.budget.max(Settings::default().budget))
    }

    fn add_written(&mut self) {
        for (at, outline) in self.function.loops.iter().enumerate() {
            for (position, clause) in outline.the_loop.invariants.iter().enumerate() {
                if !clause.expr.any(|part| matches!(part.kind, ExprKind::Hole(_)))
                    && clause.expr.kind != ExprKind::Bool(true)
                {
                    let text = spell(self.function.definitions, self.function, &clause.expr);
                    self.seen.insert((at, text.clone()));
                    let (clause, written, refuted_by) = (clause.clone(), Some(position), OnceCell::new());
                    let (wave, is_cheap, state) = (Wave::Numbers, true, State::Untried);
                    self.candidates.push(Candidate {
                        at,
                        clause,
                        text,
                        written,
                        wave,
                        is_cheap,
                        refuted_by,
                        state,
                        tries: 0,
                    });
                }
            }
        }
    }

    fn add(&mut self, at: usize, Guess { claim, wave, is_cheap }: Guess) {
        let text = spell(self.function.definitions, self.function, &claim);
        if self.seen.insert((at, text.clone())) {
            let (clause, state) = (Clause { tag: None, expr: claim }, State::Untried);
            self.candidates.push(Candidate {
                at,
                clause,
                text,
                written: None,
                wave,
                is_cheap,
                refuted_by: OnceCell::new(),
                state,
                tries: 0,
            });
        }
    }

    fn refuted_by(&self, each: usize) -> &BTreeSet<usize> {
        let Candidate { at, clause, is_cheap, refuted_by, .. } = &self.candidates[each];
        refuted_by.get_or_init(|| {
            let perturb = || traces::perturbed(&self.all_traces[*at], self.bare, self.session.settings.seed.into());
            let states = if *is_cheap { &[][..] } else { self.perturbed[*at].get_or_init(perturb) }.iter().enumerate();
            let refuting = states.filter(|(_, head)| self.all_traces[*at].truth(head, &clause.expr) == Some(false));
            refuting.map(|(position, _)| position).collect()
        })
    }

    /// Whether one seems to imply another. A sum over a prefix changes with any element, and implies nothing of them.
    fn hides(&self, one: usize, other: usize) -> bool {
        let kind = |it: usize| (self.candidates[it].at, build::has_combinator(&self.candidates[it].clause.expr));
        self.refuted_by(other).is_subset(self.refuted_by(one)) && kind(one) == kind(other)
    }

    fn in_state(&self, state: State) -> impl Iterator<Item = usize> {
        (0..self.candidates.len()).filter(move |&each| self.candidates[each].state == state)
    }

    fn proved(&self) -> Vec<usize> {
        self.in_state(State::Proved).collect()
    }

    /// Those that failed before, the cheap ones, and the smallest of the rest that seem to say something new.
    fn pick(&self, wave: Wave, is_last: bool) -> Vec<usize> {
        let all = &self.candidates;
        let untried = self.in_state(State::Untried).filter(|&each| all[each].wave <= wave);
        let (cheap, mut dear): (Vec<usize>, Vec<usize>) = untried.partition(|&each| all[each].is_cheap);
        let size = |each: &usize| build::size(&all[*each].clause.expr);
        dear.sort_by_cached_key(|each| (usize::MAX - self.refuted_by(*each).len(), size(each)));
        let (mut rivals, mut fresh) = (self.proved(), Vec::new());
        for each in dear {
            let is_hidden = self.refuted_by(each).is_empty() || rivals.iter().any(|&it| self.hides(it, each));
            if !is_hidden || is_last {
                rivals.push(each);
                fresh.push(each);
            }
        }
        fresh.sort_by_cached_key(|each| (self.refuted_by(*each).is_empty(), size(each)));
        let of_loop = |at| fresh.iter().copied().filter(move |&each| all[each].at == at).take(MAX_PICKS);
        let again = self.in_state(State::Unproved).filter(|&each| all[each].is_cheap || all[each].tries < MAX_TRIES);
        again.chain(cheap).chain((0..self.all_traces.len()).flat_map(of_loop)).collect()
    }

    fn with(&self, chosen: &[usize]) -> Unit {
        let clause = |&each: &usize| {
            let mut clause = self.candidates[each].clause.clone();
            clause.expr.id = NodeId(FIRST_ID + each as u32);
            clause
        };
        let body = self.function.annotated(&|at, the_loop| {
            the_loop.invariants = chosen.iter().filter(|&&each| self.candidates[each].at == at).map(clause).collect();
            the_loop.measure = self.measures[at].clone().map(|measure| Expr { id: measure_id(at), ..measure });
        });
        self.unit.with(self.function.contract.clone(), body)
    }

    fn candidate_of(&self, obligation: Obligation) -> Option<usize> {
        obligation.site.0.checked_sub(FIRST_ID).map(|each| each as usize).filter(|each| *each < self.candidates.len())
    }

    /// Says whether any was proved. Each is proved with all the others assumed, so a loss starts another round.
    fn prune(&mut self, mut open: Vec<usize>, effort: Effort) -> bool {
        for &each in &open {
            self.candidates[each].state = State::Unproved;
            self.candidates[each].tries += 1;
        }
        while !open.is_empty() && !self.is_spent() {
            let unit = self.with(&[self.proved(), open.clone()].concat());
            let is_open = |obligation| self.candidate_of(obligation).is_some_and(|each| open.contains(&each));
            let Some(failures) = self.trials.some_unproved(&unit, self.session, effort, &is_open) else { return false };
            if failures.is_empty() {
                open.iter().for_each(|&each| self.candidates[each].state = State::Proved);
                return true;
            }
            for obligation in failures {
                let each = self.candidate_of(obligation).expect("only candidates were asked about");
                open.retain(|other| *other != each);
                if obligation.kind == ObligationKind::InvariantEntry && self.candidates[each].at == 0 {
                    self.candidates[each].state = State::Hopeless;
                }
            }
        }
        false
    }

    fn is_own(&self, obligation: Obligation) -> bool {
        self.candidate_of(obligation).is_none()
            && (0..self.all_traces.len()).all(|at| measure_id(at) != obligation.site)
    }

    /// Whether no run is found that breaks one of the fn's own obligations, which is quicker to tell than all that fail.
    fn may_suffice(&mut self) -> bool {
        self.is_left_stale = true;
        !self.trials.break_any(&self.with(&self.proved()), self.session, &|it| self.is_own(it))
    }

    /// Whether what is proved gives the fn's own obligations.
    fn suffices(&mut self, effort: Effort) -> bool {
        let (proved, count) = (self.proved(), self.all_traces.len());
        let is_own = |obligation| self.is_own(obligation);
        let Some(left) = unproved::unproved(&self.with(&proved), self.session, effort, &is_own) else { return false };
        self.unmeasured = (0..count).find(|&at| left.is_empty() && !self.find_measure(at, &proved));
        (self.left, self.is_left_stale) = (left, false);
        self.left.is_empty() && self.unmeasured.is_none()
    }

    fn find_measure(&mut self, at: usize, proved: &[usize]) -> bool {
        let Some(own) = &self.function.loops[at].the_loop.measure else { return true };
        let own = Some(own.clone()).filter(|own| !own.any(|part| matches!(part.kind, ExprKind::Hole(_))));
        let loop_traces = &self.all_traces[at];
        for measure in own.into_iter().chain(std::iter::once_with(|| measures::guess(loop_traces)).flatten()) {
            self.measures[at] = Some(measure);
            if questions::holds(&self.with(proved), self.session, Effort::Quick, &|it| it.site == measure_id(at)) {
                return true;
            }
        }
        self.measures[at].clone_from(&self.function.loops[at].the_loop.measure);
        false
    }

    fn inference(&self, chosen: &[usize], is_complete: bool) -> Inference {
        let function = self.function;
        let text = |spec: &Expr| spell(function.definitions, function, spec);
        let new_measure = |at: usize| {
            self.measures[at].as_ref().filter(|it| Some(*it) != function.loops[at].the_loop.measure.as_ref())
        };
        let added = chosen.iter().map(|&each| &self.candidates[each]).filter(|it| it.written.is_none());
        let specs = added.clone().map(|it| &it.clause.expr).chain((0..function.loops.len()).filter_map(new_measure));
        let needed = function.needed_for(specs);
        let name = |local: crate::ir::LocalId| &function.locals()[local.index()].name;
        let of_loop = |(at, outline): (usize, &super::function::Outline)| {
            let snapshots = outline.snapshots.iter().filter(|snapshot| needed.contains(&snapshot.local));
            let own = chosen.iter().map(|&each| &self.candidates[each]).filter(|it| it.at == at);
            LoopAnnotations {
                site: outline.site,
                snapshots: snapshots.map(|it| format!("spec let {} = {};", name(it.local), text(&it.value))).collect(),
                kept: own.filter_map(|it| it.written).collect(),
                added: added.clone().filter(|it| it.at == at).map(|it| it.text.clone()).collect(),
                measure: new_measure(at).map(text),
            }
        };
        let hidden = function.hidden.iter().filter(|(param, _)| needed.contains(param));
        Inference {
            is_complete,
            prologue: hidden.map(|(param, own)| format!("spec let {} = {own};", name(*param))).collect(),
            loops: function.loops.iter().enumerate().map(of_loop).collect(),
            guesses: self.candidates.iter().filter(|it| it.state != State::Untried).count(),
            ..Inference::default()
        }
    }
}

fn measure_id(at: usize) -> NodeId {
    NodeId(FIRST_ID - 1 - at as u32)
}
