//! Finding runs that meet a failure. Seeded values and the solver's models only propose; the interpreter decides.

mod edges;
mod inputs;
mod probes;
mod replayer;
mod shrink;
mod states;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use self::probes::{Layout, Probes};
pub(crate) use self::{
    probes::Size,
    shrink::{Oracle, minimize},
};
use crate::{
    interp::{self, Choice, Run, Trial, Violation, World, entry_of, sample::Sampler},
    ir::{Bodies, Definitions, Entry, ExprKind, Obligation, ObligationKind, Ty, Unit, Value},
    solver::{Outcome, Strategy},
    verify::{
        attempts::Session,
        encode::Encoder,
        goals::Refuter,
        query::{self, Tuning},
        symbolic::{Goal, Goals},
        term::{Op, Replacements, Term},
    },
};

/// The steps of one run that was proposed with a reason, and of one that is a mere guess.
const REPLAY_STEPS: u64 = 3_000_000;
const GUESS_STEPS: u64 = 30_000;
const THOROUGH_STEPS: u64 = 600_000;
const LONG_RUNS_IN_A_ROW: u64 = 4;
const STEPS_PER_PART: u64 = 50;
/// After `req` has refused this many inputs and taken none, collections get longer.
const PATIENCE: u32 = 300;
/// The most inputs that a `falsify` runs, and the steps that they may take on average.
const MAX_FALSIFY: u64 = 1_000_000;
const FALSIFY_STEPS: u64 = 5_000;

/// The most that a search for a model may spend.
const MODEL_BUDGET: u64 = 400_000;
const A_GLANCE: u64 = 30_000;

/// Sequences get longer only when shorter ones give nothing.
pub(crate) const SIZES: [Size; 7] = [
    Size { length: 3, magnitude: Some(6) },
    Size { length: 3, magnitude: None },
    Size { length: 5, magnitude: Some(6) },
    Size { length: 9, magnitude: None },
    Size { length: 22, magnitude: None },
    Size { length: 260, magnitude: None },
    Size { length: 66_000, magnitude: None },
];

/// Which runs count as meeting a failure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WitnessFilter {
    /// Those that pass through a state that only an annotation vouches for.
    pub(crate) allows_hypothetical: bool,
    /// Those on which the clause is not false but unspecified. It may yet be provable.
    pub(crate) allows_unspecified: bool,
}

impl WitnessFilter {
    const REFUTATION: WitnessFilter = WitnessFilter { allows_hypothetical: true, allows_unspecified: false };

    pub(crate) fn accepts(self, violation: &Violation) -> bool {
        (self.allows_hypothetical || !violation.hypothetical)
            && (self.allows_unspecified || violation.evidence.unspecified.is_none())
    }
}

pub(crate) enum Found {
    Trial(Trial),
    /// The solver showed that there is none of that size.
    Impossible,
    Nothing,
}

pub(crate) struct CounterexampleSearch<'a> {
    unit: &'a Unit,
    definitions: &'a Definitions,
    bodies: &'a Bodies,
    session: &'a Session<'a>,
}

impl<'a> CounterexampleSearch<'a> {
    pub(crate) fn new(
        unit: &'a Unit,
        definitions: &'a Definitions,
        bodies: &'a Bodies,
        session: &'a Session<'a>,
    ) -> CounterexampleSearch<'a> {
        CounterexampleSearch { unit, definitions, bodies, session }
    }

    fn run<'w>(
        &'w self,
        entry: Entry,
        watched: Option<&'w BTreeSet<Obligation>>,
        trial: &Trial,
        steps: u64,
    ) -> Run<'w> {
        interp::run(
            self.unit,
            World { definitions: self.definitions, bodies: self.bodies, watched, steps },
            entry,
            trial,
        )
    }

    /// Replays a trial against one obligation, and hands the run to `look` if it meets that.
    pub(crate) fn replay<T>(
        &self,
        target: Obligation,
        trial: &Trial,
        look: impl FnOnce(&Run, &Violation) -> Option<T>,
    ) -> Option<T> {
        // Finding the part to blame executes a clause a few times more.
        let (watched, steps) = (BTreeSet::from([target]), 4 * REPLAY_STEPS);
        let world = World { definitions: self.definitions, bodies: self.bodies, watched: Some(&watched), steps };
        let run = interp::run_blaming(self.unit, world, entry_of(self.unit, target), trial);
        look(&run, run.violation(target)?)
    }

    /// The trial, with just the choices that it used, if it meets the target.
    pub(crate) fn confirm(&self, target: Obligation, trial: &Trial, filter: WitnessFilter) -> Option<Trial> {
        let watched = BTreeSet::from([target]);
        let run = self.run(entry_of(self.unit, target), Some(&watched), trial, REPLAY_STEPS);
        run.violation(target)
            .filter(|violation| filter.accepts(violation))
            .map(|violation| as_run(trial, &run, violation))
    }

    /// Those of `targets` that a trial shows to be false.
    pub(crate) fn broken_by(&self, trial: &Trial, targets: &BTreeSet<Obligation>) -> Vec<Obligation> {
        let violations = self.run(Entry::Subject, Some(targets), trial, GUESS_STEPS).violations;
        let refutations = violations.iter().filter(|violation| WitnessFilter::REFUTATION.accepts(violation));
        refutations.map(|violation| violation.obligation).filter(|it| targets.contains(it)).collect()
    }

    /// Runs seeded inputs until each target is met, or `inputs` have been admitted, or the steps are used up.
    pub(crate) fn sample(
        &self,
        entry: Entry,
        targets: Option<&BTreeSet<Obligation>>,
        filter: WitnessFilter,
        (inputs, mut steps): (u64, u64),
    ) -> BTreeMap<Obligation, Trial> {
        let (params, mut found) = (entry.params(self.unit), BTreeMap::new());
        let mut sampler = Sampler::new(self.definitions, self.session.settings.seed.into());
        self.unit.subject.roots().into_iter().for_each(|root| sampler.learn_literals(root));
        let mut left = if params.is_empty() { inputs.min(8) } else { inputs };
        let mut refused_in_a_row = 0;
        // Where each run is long, as of a hash, a thorough search gives one of them the steps to finish.
        let mut may_run_long = steps >= THOROUGH_STEPS;
        while left > 0 && steps > 0 && targets.is_none_or(|targets| found.len() < targets.len()) {
            let Some(args) = sampler.values(params.iter().map(|(_, ty)| ty)) else { break };
            let cost: u64 = args.iter().map(|arg| arg.size(u64::MAX)).sum();
            let trial = Trial { args, choices: Vec::new() };
            let allowed = if params.is_empty() { REPLAY_STEPS } else { GUESS_STEPS + STEPS_PER_PART * cost };
            let mut run = self.run(entry, targets, &trial, allowed);
            steps = steps.saturating_sub(run.steps + cost + 20);
            may_run_long &= !run.admitted || run.ran_away;
            if may_run_long && run.admitted && inputs - left == LONG_RUNS_IN_A_ROW {
                run = self.run(entry, targets, &trial, REPLAY_STEPS);
            }
            for violation in run.violations.iter().filter(|violation| filter.accepts(violation)) {
                if targets.is_none_or(|targets| targets.contains(&violation.obligation)) {
                    found.entry(violation.obligation).or_insert_with(|| as_run(&trial, &run, violation));
                }
            }
            left -= u64::from(run.admitted);
            refused_in_a_row = if run.admitted { 0 } else { refused_in_a_row + 1 };
            if refused_in_a_row == PATIENCE && left == inputs {
                sampler.lengthen();
            }
        }
        found
    }

    /// Whatever many seeded inputs break.
    pub(crate) fn sample_thoroughly(&self) -> BTreeMap<Obligation, Trial> {
        self.sample(Entry::Subject, None, WitnessFilter::REFUTATION, (600, THOROUGH_STEPS))
    }

    /// Runs the `inhabit` tuples and the `falsify` inputs of a `witness` block.
    pub(crate) fn test_claims(&self) -> BTreeMap<Obligation, Trial> {
        let Some(claims) = self.unit.subject.claims() else { return BTreeMap::new() };
        let inputs = claims.falsify.min(MAX_FALSIFY);
        let mut found = self.sample(Entry::Subject, None, WitnessFilter::REFUTATION, (inputs, inputs * FALSIFY_STEPS));
        if !claims.inhabitants.is_empty() {
            let run = self.run(Entry::Inhabitants, None, &Trial::default(), REPLAY_STEPS);
            let mut refused: Vec<Obligation> = run.violations.iter().map(|violation| violation.obligation).collect();
            // A tuple that could not be run to the end has not been shown to satisfy `req`.
            if !run.admitted {
                refused.extend(
                    claims
                        .inhabitants
                        .last()
                        .map(|(site, _)| Obligation { site: *site, kind: ObligationKind::Requires }),
                );
            }
            found.extend(refused.into_iter().map(|obligation| (obligation, Trial::default())));
        }
        found
    }

    /// Long sequences only if the short ones were ruled out at a glance, as when `req` wants long ones.
    /// None after a query that ran out of budget, since each is harder than the last.
    pub(crate) fn thrifty_sizes(&self) -> impl Iterator<Item = Size> {
        let (start, exhaustions) = (self.session.work(), self.session.exhaustions());
        SIZES
            .into_iter()
            .take_while(move |_| self.session.exhaustions() == exhaustions)
            .take_while(move |size| size.length <= SIZES[3].length || self.session.work() - start < A_GLANCE)
    }

    /// Asks the solver for small values on which one of `wanted` fails, until `accept` takes some.
    pub(crate) fn ask_for_model(
        &self,
        encoder: &mut Encoder,
        goals: &Goals,
        wanted: &[Goal],
        sizes: impl IntoIterator<Item = Size>,
        mut accept: impl FnMut(&Trial) -> Option<Trial>,
    ) -> Option<Trial> {
        let types = goals.inputs.iter().map(|(_, it)| it).chain(goals.choices.iter().map(|(_, it)| it)).flatten();
        let is_sized =
            |ty: &Ty| ty.element().is_some() || matches!(ty, Ty::Map(..)) || self.definitions.is_recursive(ty);
        let lengths_matter = types.into_iter().any(|(_, ty)| self.definitions.has_part(ty, is_sized));
        for size in sizes.into_iter().take_while(|size| lengths_matter || size.length == SIZES[0].length) {
            match self.ask_at(encoder, goals, wanted, size, Replacements::default(), &mut accept) {
                Found::Trial(trial) => return Some(trial),
                // Long sequences are dear, so they are tried only when short ones are ruled out.
                Found::Nothing if size.length > SIZES[2].length => break,
                Found::Nothing | Found::Impossible => {}
            }
        }
        None
    }

    /// One query, with sequences of at most `length`, and with `pins` in the place of some unknowns.
    pub(crate) fn ask_once(
        &self,
        encoder: &mut Encoder,
        goals: &Goals,
        wanted: &[Goal],
        length: u32,
        pins: Replacements,
        accept: &mut dyn FnMut(&Trial) -> Option<Trial>,
    ) -> Found {
        self.ask_at(encoder, goals, wanted, Size { length, magnitude: None }, pins, accept)
    }

    fn ask_at(
        &self,
        encoder: &mut Encoder,
        goals: &Goals,
        wanted: &[Goal],
        size: Size,
        mut pins: Replacements,
        accept: &mut dyn FnMut(&Trial) -> Option<Trial>,
    ) -> Found {
        let Some(last) = wanted.iter().max_by_key(|goal| goal.choices) else { return Found::Impossible };
        let (inputs, choices) = (&goals.inputs[last.input].1, &goals.choices[..last.choices]);
        let violation = goals.paths.violation(&mut encoder.terms, wanted);
        let is_pinned = !pins.is_empty();
        let mut pinned = |encoder: &mut Encoder, term| {
            if is_pinned { encoder.terms.rewrite(term, &mut pins, &mut |_, term| term) } else { term }
        };
        let violation = pinned(encoder, violation);
        let inputs: &Vec<_> = &inputs.iter().map(|(term, ty)| (pinned(encoder, *term), ty.clone())).collect();
        // A call on another branch has no part in the formula.
        let mut mentioned = FxHashSet::default();
        encoder.terms.unseen([violation], &mut mentioned);
        let is_mentioned = |values: &[(Term, Ty)]| {
            let mut unknowns = encoder.terms.subterms(values.iter().map(|(value, _)| *value));
            unknowns.retain(|&part| matches!(encoder.terms.op(part), Op::Const(_)));
            unknowns.is_empty() || unknowns.iter().any(|unknown| mentioned.contains(unknown))
        };
        let is_loop = |site| {
            self.unit
                .subject
                .body()
                .is_some_and(|body| body.expr.any(|expr| expr.id == site && matches!(expr.kind, ExprKind::Loop(_))))
        };
        let choices: Vec<_> = choices.iter().filter(|(site, values)| is_mentioned(values) || is_loop(*site)).collect();
        let mut probes = Probes::new(encoder, size);
        let mut lay_out = |values: &[(Term, Ty)]| values.iter().map(|(term, ty)| probes.layout(*term, ty)).collect();
        let args: Vec<Layout> = lay_out(inputs);
        let chosen: Vec<Vec<Layout>> = choices.iter().map(|(_, values)| lay_out(values)).collect();
        let (terms, shape, has_collections) = probes.finish();
        let formula = encoder.terms.and(violation, shape);
        let (models, is_impossible) =
            self.models(encoder, formula, &terms, if has_collections { probes::asked_of(size.length) } else { 9 });
        for model in models {
            let read =
                |layouts: &[Layout]| layouts.iter().map(|layout| layout.read(&model)).collect::<Option<Vec<_>>>();
            let sites = choices.iter().map(|(site, _)| *site).zip(&chosen);
            let choices = sites.filter_map(|(site, values)| Some(Choice { site, values: read(values)? })).collect();
            if let Some(trial) = read(&args).and_then(|args| accept(&Trial { args, choices })) {
                return Found::Trial(trial);
            }
        }
        if is_impossible { Found::Impossible } else { Found::Nothing }
    }

    /// Readings of a candidate model, and whether there is surely none.
    fn models(
        &self,
        encoder: &mut Encoder,
        formula: Term,
        probes: &[Term],
        length: u32,
    ) -> (Vec<Vec<Option<Value>>>, bool) {
        let tuning = Tuning { fuel: length.clamp(6, 24) + 2, search: Some(length + 1), ..Tuning::BASIC };
        let mut script = query::build(encoder, formula, probes, tuning);
        if script.is_trivially_unsat {
            return (Vec::new(), true);
        }
        if script.has_bit_functions {
            script = query::build(encoder, formula, probes, Tuning { bits: true, ..tuning });
        }
        let strategy = if script.is_pure_bits {
            Strategy::BitBlast
        } else if script.has_bit_functions {
            Strategy::Activity
        } else {
            Strategy::Core
        };
        let count = (probes.len() + script.twins.len()).max(1);
        let budget = MODEL_BUDGET.min(2 * self.session.short(&script.text));
        let answer = self.session.ask(&script.text, strategy, budget, count);
        let mut from_bits = answer.model.clone();
        if !answer.model.is_empty() {
            script.twins.iter().for_each(|&(probe, twin)| from_bits[probe].clone_from(&answer.model[twin]));
        }
        let mut models = vec![from_bits, answer.model];
        models.dedup();
        models.retain(|model| !model.is_empty());
        (models, answer.outcome == Outcome::Unsat)
    }
}

fn as_run(trial: &Trial, run: &Run, violation: &Violation) -> Trial {
    Trial {
        args: trial.args.clone(),
        choices: run.chosen[..violation.choices].iter().map(|chosen| chosen.choice.clone()).collect(),
    }
}

impl Refuter for CounterexampleSearch<'_> {
    fn sample_briefly(&self, entry: Entry, targets: &BTreeSet<Obligation>) -> BTreeMap<Obligation, Trial> {
        self.sample(entry, Some(targets), WitnessFilter::REFUTATION, (60, 60_000))
    }

    fn refute(&self, encoder: &mut Encoder, goals: &Goals, goal: Goal) -> Option<Trial> {
        let confirm = |trial: &Trial| self.confirm(goal.obligation, trial, WitnessFilter::REFUTATION);
        self.ask_for_model(encoder, goals, &[goal], SIZES.into_iter().take(2), confirm)
            .or_else(|| (goal.choices > 0).then(|| self.walk_states(goal.obligation))?)
    }
}
