//! Killing mutants: on the pool first, and then on inputs that the solver finds, each of which joins the pool.
//!
//! The solver is asked about a fixed number of mutants at a time, so the score does not depend on the threads.

use std::sync::OnceLock;

use super::{
    comparison::{compare, of_original},
    mutants::{self, Mutant},
    nearby,
    pool::{Pool, Sample},
    sameness,
};
use crate::{
    analyses::quality::{Assessment, Difference, Survivor},
    interp::{self, Choice, Judgement, Trial, World},
    ir::{Bodies, Definitions, Effect, Entry, Ty, Unit, Value, own_body},
    print::show,
    search::unroll::{Unrolling, unroll},
    search::witness::{CounterexampleSearch, Found},
    solver::in_parallel,
    verify::{attempts::Session, encode::Encoder, symbolic::Goals},
};

/// A mutant that takes this many times the original's steps is taken not to end.
const RUNAWAY: u64 = 100;
const JUDGING_STEPS: u64 = 1_000_000;
/// From this many terms on, inputs near a known one are asked about first.
const LARGE_QUERY: usize = 700;
/// Once so many queries have run out of budget, those about the other mutants would too.
const MAX_EXHAUSTIONS: u64 = 2;
const LEAST_WORK: u64 = 2_000_000;
const BATCH: usize = 2;
/// Fewer mutants than this are not worth a thread while only the interpreter runs.
const MIN_PARALLEL: usize = 48;
const ROUNDS: u32 = 4;
const MAX_LENGTH: usize = 66_000;
const MAX_ROUNDS: u32 = 70;

/// A mutant, ready to run.
struct Candidate {
    mutant: Mutant,
    unit: Unit,
    bodies: Bodies,
}

#[derive(Clone, Default)]
enum Fate {
    /// No run has told it from the original.
    #[default]
    Alike,
    /// On these arguments the original has the first outcome, and the mutant the second, or it panics.
    Differs(Vec<Value>, Vec<Value>, Option<Vec<Value>>),
    Killed,
    Equivalent,
}

struct Scorer<'s, 'a> {
    pool: &'s Pool<'a>,
    session: &'s Session<'s>,
    /// How far the solver unrolls; `None` if no run of the original is known to be short enough.
    rounds: Option<u32>,
    /// Whether the original returns on some input within the solver's bounds. If not, they show nothing.
    has_short_run: &'s OnceLock<bool>,
}

pub(super) fn score(unit: &Unit, pool: &mut Pool, session: &Session, threads: usize, needs_solver: bool) -> Assessment {
    let (contract, body) = (pool.contract, unit.subject.body().expect("a fn with a body"));
    let mutants = mutants::list(contract, body, pool.world(10_000), session.settings);
    let shortest = pool.samples.iter().map(|sample| sample.rounds).min().unwrap_or(0);
    let (rounds, has_short_run) =
        (Some(ROUNDS.max(shortest + 1)).filter(|&rounds| rounds <= MAX_ROUNDS && needs_solver), OnceLock::new());
    let first_pass = in_parallel(&mutants, if mutants.len() < MIN_PARALLEL { 1 } else { threads }, |_, mutant| {
        let candidate = Candidate::new(unit, mutant);
        let fate = Scorer { pool, session, rounds, has_short_run: &has_short_run }.run_on(
            &candidate,
            &pool.samples,
            Fate::Alike,
        );
        (!matches!(fate, Fate::Killed)).then_some((candidate, fate))
    });
    let mut alive: Vec<(Candidate, Fate)> = first_pass.into_iter().flatten().rev().collect();
    let (mut assessment, most_work) = (Assessment::default(), (session.settings.budget / 2).max(LEAST_WORK));
    while !alive.is_empty() {
        let rounds = rounds.filter(|_| session.exhaustions() < MAX_EXHAUSTIONS && session.work() < most_work);
        let scorer = Scorer { pool, session, rounds, has_short_run: &has_short_run };
        let batch: Vec<_> = alive.drain(alive.len().saturating_sub(BATCH)..).rev().collect();
        let (fates, found): (Vec<_>, Vec<_>) =
            in_parallel(&batch, threads, |_, (candidate, fate)| scorer.solve(candidate, fate.clone()))
                .into_iter()
                .unzip();
        let found: Vec<Sample> = found.into_iter().flatten().collect();
        alive.iter_mut().for_each(|(candidate, fate)| *fate = scorer.run_on(candidate, &found, std::mem::take(fate)));
        alive.retain(|(_, fate)| !matches!(fate, Fate::Killed));
        pool.samples.extend(found);
        for ((candidate, _), fate) in batch.into_iter().zip(fates) {
            match fate {
                Fate::Killed => {}
                Fate::Equivalent => assessment.equivalent += 1,
                Fate::Alike => assessment.undecided += 1,
                Fate::Differs(args, original, outcome) => {
                    assessment.survivors.push(survivor(pool, candidate.mutant, (args, original, outcome)))
                }
            }
        }
    }
    let scorer = Scorer { pool, session, rounds, has_short_run: &has_short_run };
    let equivalent_within = rounds.filter(|_| assessment.equivalent > 0).map(|rounds| (scorer.length(), rounds));
    let killed = (mutants.len() - assessment.survivors.len()) as u32 - assessment.equivalent - assessment.undecided;
    Assessment { killed, equivalent_within, ..assessment }
}

impl Candidate {
    fn new(original: &Unit, mutant: &Mutant) -> Candidate {
        let (contract, body) = original.subject.contract().zip(original.subject.body()).expect("a fn with a body");
        let unit = original.with(contract.clone(), mutant.apply(body));
        Candidate { mutant: mutant.clone(), bodies: own_body(&unit), unit }
    }
}

impl Scorer<'_, '_> {
    fn run_on(&self, candidate: &Candidate, samples: &[Sample], mut fate: Fate) -> Fate {
        for sample in samples.iter().filter(|sample| sample.reached.contains(&candidate.mutant.reached)) {
            match (self.run(candidate, &sample.trial, Some(sample)), &fate) {
                (Fate::Killed, _) => return Fate::Killed,
                (differs @ Fate::Differs(..), Fate::Alike) => fate = differs,
                _ => {}
            }
        }
        fate
    }

    /// Runs a trial of the solver's, whose choices are the mutant's and perhaps the original's too.
    fn replay(&self, candidate: &Candidate, trial: &Trial) -> (Fate, Option<Sample>) {
        let theirs = trial.choices.iter().map(|choice| Choice { site: of_original(choice.site), ..choice.clone() });
        let sample = self
            .pool
            .observe(&Trial { args: trial.args.clone(), choices: theirs.chain(trial.choices.clone()).collect() });
        (self.run(candidate, trial, sample.as_ref()), sample)
    }

    /// The clauses are executed only if the outcome is not the original's.
    fn run(&self, candidate: &Candidate, trial: &Trial, original: Option<&Sample>) -> Fate {
        let (contract, unwatched) = (self.pool.contract, Default::default());
        let steps = original.map_or(JUDGING_STEPS, |original| RUNAWAY * original.steps);
        let world = World { bodies: &candidate.bodies, watched: Some(&unwatched), ..self.pool.world(steps) };
        let run = interp::run(&candidate.unit, world, Entry::Subject, trial);
        let traps = run.violations.iter().any(|violation| violation.evidence.unspecified.is_none());
        let expected = original.map(|original| &original.outcome);
        let differs = |outcome| {
            expected.map_or(Fate::Alike, |expected| Fate::Differs(trial.args.clone(), expected.clone(), outcome))
        };
        let judge = |outcome: &Vec<Value>| self.pool.world(JUDGING_STEPS).judge_outcome(contract, &trial.args, outcome);
        let is_apart =
            |a: &[Value], b: &[Value]| sameness::differ(self.pool.world(JUDGING_STEPS), contract, &trial.args, [a, b]);
        match run.outcome {
            _ if traps || (run.ran_away && original.is_some() && !contract.effects.has(&Effect::Diverge)) => {
                Fate::Killed
            }
            None if run.panicked => differs(None),
            Some(outcome) if Some(&outcome) != expected => match judge(&outcome) {
                // It has only used the freedom that a struct's `same` gives.
                Judgement::Allowed
                    if contract.same.is_empty() && expected.is_some_and(|it| !is_apart(it, &outcome)) =>
                {
                    Fate::Alike
                }
                Judgement::Refused | Judgement::Impossible => Fate::Killed,
                Judgement::Unspecified if expected.map(judge) == Some(Judgement::Allowed) => Fate::Killed,
                Judgement::Allowed | Judgement::Unspecified => differs(Some(outcome)),
                Judgement::Unknown => Fate::Alike,
            },
            _ => Fate::Alike,
        }
    }

    /// Looks for a difference, and if `ens` allows that one, for one that it does not.
    fn solve(&self, candidate: &Candidate, mut fate: Fate) -> (Fate, Vec<Sample>) {
        let (Some(rounds), mut found) = (self.rounds, Vec::new()) else { return (fate, Vec::new()) };
        let Candidate { unit, bodies, .. } = candidate;
        let (search, length) =
            (CounterexampleSearch::new(unit, &unit.definitions, bodies, self.session), self.length());
        let mut ask = |encoder: &mut Encoder, goals: &Goals, pins, fate: &mut Fate| {
            search.ask_once(encoder, goals, &goals.goals, length, pins, &mut |trial: &Trial| {
                let (outcome, sample) = self.replay(candidate, trial);
                found.extend(sample);
                (!matches!(outcome, Fate::Alike)).then(|| {
                    *fate = outcome;
                    trial.clone()
                })
            })
        };
        let (mut encoder, own) = (Encoder::new(unit, &unit.definitions), &self.pool.bodies);
        let watched = nearby::operation_around(&own[&self.pool.contract.name].expr, candidate.mutant.reached);
        if let Fate::Alike = fate
            && let Some((goals, watched_value)) = compare(&mut encoder, unit, own, bodies, rounds, watched)
        {
            let watched_value = watched_value.filter(|_| encoder.terms.count() > LARGE_QUERY);
            if let Some(pins) = watched_value
                .and_then(|watched_value| nearby::pins(&mut encoder, &goals, watched_value, &self.pool.samples))
            {
                ask(&mut encoder, &goals, pins, &mut fate);
            }
            let is_equivalent = matches!(fate, Fate::Alike)
                && matches!(ask(&mut encoder, &goals, Default::default(), &mut fate), Found::Impossible)
                && self.has_short_run(rounds);
            if is_equivalent {
                return (Fate::Equivalent, found);
            }
        }
        if !matches!(fate, Fate::Killed)
            && let Some((goals, _)) = unroll(&mut encoder, unit, Unrolling { rounds, bodies, bounds: None })
        {
            ask(&mut encoder, &goals, Default::default(), &mut fate);
        }
        (fate, found)
    }

    /// How long the solver's sequences may be: a little longer than in the shortest input known.
    fn length(&self) -> u32 {
        let Pool { unit, bodies, samples, .. } = self.pool;
        let shortest = samples.iter().map(|sample| self.extent(&sample.trial)).min().or_else(|| {
            CounterexampleSearch::new(unit, &unit.definitions, bodies, self.session)
                .admitted_input(None, &|_| true)
                .map(|trial| self.extent(&trial))
        });
        shortest.map_or(ROUNDS, |length| ROUNDS.max(length.min(MAX_LENGTH) as u32 + 1))
    }

    fn extent(&self, trial: &Trial) -> usize {
        let args = trial.args.iter().zip(&self.pool.contract.params);
        args.map(|(arg, param)| extent(arg, &param.ty, &self.pool.unit.definitions)).max().unwrap_or(0)
    }

    fn has_short_run(&self, rounds: u32) -> bool {
        let Pool { unit, bodies, samples, .. } = self.pool;
        let is_short = |sample: &Sample| sample.rounds <= rounds && self.extent(&sample.trial) <= 2;
        *self.has_short_run.get_or_init(|| {
            samples.iter().any(is_short)
                || CounterexampleSearch::new(unit, &unit.definitions, bodies, self.session)
                    .may_return_within(rounds, self.length())
        })
    }
}

/// The greatest length of a collection in a value, arrays aside, or depth of its recursion.
fn extent(value: &Value, ty: &Ty, definitions: &Definitions) -> usize {
    match (value, ty.peeled()) {
        (Value::Bool(_) | Value::Int(_), _) => 0,
        (Value::Map(entries), _) => entries.len(),
        (Value::Seq(elements), ty) => {
            let inner = elements.iter().filter_map(|element| Some(extent(element, ty.element()?, definitions)));
            inner.chain((!matches!(ty, Ty::Array(..))).then_some(elements.len())).max().unwrap_or(0)
        }
        (Value::Data(variant, fields), ty) => {
            let fields = fields.iter().zip(definitions.variants(ty).swap_remove(*variant as usize));
            fields.map(|(field, ty)| extent(field, &ty, definitions)).max().unwrap_or(0)
                + usize::from(definitions.is_recursive(ty))
        }
    }
}

fn survivor(
    pool: &mut Pool,
    mutant: Mutant,
    (args, original, outcome): (Vec<Value>, Vec<Value>, Option<Vec<Value>>),
) -> Survivor {
    let (params, definitions) = (&pool.contract.params, &pool.unit.definitions);
    let input = params
        .iter()
        .zip(&args)
        .map(|(param, arg)| (param.name.to_string(), show(arg, &param.ty, definitions)))
        .collect();
    let mut difference = Difference { input, original: Vec::new(), mutant: Vec::new() };
    for (slot, (name, ty)) in pool.contract.outcome_names().zip(pool.outcome_types()).enumerate() {
        let changed = outcome.as_ref().map(|outcome| &outcome[slot]);
        if changed != Some(&original[slot]) && (changed.is_some() || slot == 0) {
            difference.original.push((name.clone(), show(&original[slot], &ty, definitions)));
            difference
                .mutant
                .push((name, changed.map_or("panic(..)".to_owned(), |value| show(value, &ty, definitions))));
        }
    }
    pool.slack.extend(outcome.map(|outcome| (args, outcome)));
    Survivor { site: mutant.site, edit: mutant.edit, difference }
}
