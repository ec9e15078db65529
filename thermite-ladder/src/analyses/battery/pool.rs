//! Inputs that satisfy `req`, with what the original does on each.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::{
    interp::{self, Judgement, Trial, World, sample::Sampler},
    ir::{Bodies, Contract, Entry, NodeId, Obligation, Ty, Unit, Value, own_body},
    search::witness::CounterexampleSearch,
    verify::attempts::Session,
};

/// How many inputs are kept whatever they reach, and how many are tried in all.
const PLAIN: usize = 40;
/// So many will do when runs are long.
const FEW: usize = 6;
/// When only the solver or long collections satisfy `req`, the steps of so many such runs may be spent.
const LONG_RUNS: u64 = 200;
const TRIES: usize = 400;
/// More tries for each node of the body, as long as some keep reaching new ones.
const TRIES_PER_NODE: usize = 2;
const RUN_STEPS: u64 = 200_000;
const TOTAL_STEPS: u64 = 60_000;
/// So many more may be spent on getting [`FEW`] inputs.
const OVERDRAFT: u64 = 300_000;
const STEPS_PER_NODE: u64 = 400;
/// An input that the solver found has no rival, and may take longer.
const FOUND_STEPS: u64 = 2_000_000;
const OTHER_OUTCOMES: usize = 24;

pub(super) struct Sample {
    pub(super) trial: Trial,
    /// The result, and then each `final` value.
    pub(super) outcome: Vec<Value>,
    pub(super) steps: u64,
    pub(super) reached: FxHashSet<NodeId>,
    /// The most rounds of one loop, or levels of recursion.
    pub(super) rounds: u32,
}

pub(super) struct Pool<'a> {
    pub(super) unit: &'a Unit,
    pub(super) contract: &'a Contract,
    pub(super) bodies: Bodies,
    /// Those on which the original returns; the likeliest to kill first.
    pub(super) samples: Vec<Sample>,
    /// Arguments with an outcome that `ens` allows, and that is not the original's.
    pub(super) slack: Vec<(Vec<Value>, Vec<Value>)>,
    /// A few admitted arguments on which it did not return.
    pub(super) stopped: Vec<Vec<Value>>,
    pub(super) seed: u64,
}

impl<'a> Pool<'a> {
    /// Seeded inputs, and then changes to those that reached something new.
    pub(super) fn gather(unit: &'a Unit, session: &Session) -> Pool<'a> {
        let (contract, seed) = (unit.subject.contract().expect("a fn"), session.settings.seed.into());
        let (samples, slack, stopped) = Default::default();
        let mut pool = Pool { unit, contract, bodies: own_body(unit), samples, slack, stopped, seed };
        let mut sampler = Sampler::new(&unit.definitions, seed);
        unit.subject.roots().into_iter().for_each(|root| sampler.learn_literals(root));
        let (types, mut nodes) = (contract.params.iter().map(|param| param.ty.clone()).collect::<Vec<_>>(), 0);
        unit.subject.body().into_iter().for_each(|body| body.expr.walk(&mut |_| nodes += 1));
        let (mut reached, mut seen) = (FxHashSet::default(), FxHashSet::default());
        let (mut run_steps, mut steps_left) = (RUN_STEPS, TOTAL_STEPS + STEPS_PER_NODE * nodes as u64);
        let (mut has_asked, mut overdraft) = (false, 0);
        for attempt in 0..TRIES + TRIES_PER_NODE * nodes {
            if !has_asked && pool.samples.is_empty() && (attempt == TRIES / 4 || overdraft >= OVERDRAFT) {
                (has_asked, overdraft) = (true, 0);
                let found = CounterexampleSearch::new(unit, &unit.definitions, &pool.bodies, session).returning_input();
                pool.samples.extend(found.and_then(|trial| pool.observe(&trial)));
                for sample in &pool.samples {
                    reached.extend(&sample.reached);
                    (run_steps, steps_left) = (
                        run_steps.max(2 * sample.steps),
                        steps_left.max(LONG_RUNS * sample.steps).min(4 * FOUND_STEPS),
                    );
                    sampler.lengthen();
                }
            }
            let is_fresh = pool.samples.is_empty() || attempt < TRIES / 4 || attempt % 4 == 0;
            let model = (!is_fresh).then(|| &pool.samples[sampler.late_index(pool.samples.len())].trial.args);
            let args = if let Some(model) = model { sampler.near(model, &types) } else { sampler.values(&types) };
            let Some(args) = args.filter(|args| seen.insert(crate::interp::sample::digest(args))) else { continue };
            let trial = Trial { args, choices: Vec::new() };
            let (sample, steps, has_stopped) = pool.run(&trial, run_steps);
            pool.stopped.extend((has_stopped && pool.stopped.len() < FEW).then_some(trial.args));
            overdraft += steps.saturating_sub(steps_left);
            steps_left = steps_left.saturating_sub(steps);
            if let Some(sample) =
                sample.filter(|sample| pool.samples.len() < PLAIN || !sample.reached.is_subset(&reached))
            {
                reached.extend(&sample.reached);
                pool.samples.push(sample);
            }
            if (steps_left == 0 && (attempt > TRIES / 4 || pool.samples.len() >= FEW))
                || (overdraft >= OVERDRAFT && (has_asked || !pool.samples.is_empty()))
                || (pool.samples.len() >= PLAIN && reached.len() >= nodes)
            {
                break;
            }
        }
        pool.samples.sort_by_key(|sample| sample.steps);
        pool
    }

    pub(super) fn world(&self, steps: u64) -> World<'_> {
        World { definitions: &self.unit.definitions, bodies: &self.bodies, watched: None, steps }
    }

    /// What the original does on a trial, if it returns.
    pub(super) fn observe(&self, trial: &Trial) -> Option<Sample> {
        self.run(trial, FOUND_STEPS).0
    }

    /// Also gives the steps that it cost, and whether it panicked or ran away.
    pub(super) fn run(&self, trial: &Trial, steps: u64) -> (Option<Sample>, u64, bool) {
        let size: u64 = trial.args.iter().map(|arg| arg.size(steps)).sum();
        let run = interp::trace(self.unit, self.unwatched(steps), Entry::Subject, trial);
        let trial =
            Trial { args: trial.args.clone(), choices: run.chosen.into_iter().map(|chosen| chosen.choice).collect() };
        (
            run.outcome.map(|outcome| Sample {
                trial,
                outcome,
                steps: run.steps,
                reached: run.reached,
                rounds: run.rounds,
            }),
            run.steps + size + 10,
            run.admitted && (run.panicked || run.ran_away),
        )
    }

    pub(super) fn run_on(&self, args: &[Value]) -> interp::Run<'_> {
        self.replay(&Trial { args: args.to_vec(), choices: Vec::new() })
    }

    /// How the original ends on a trial, also if it does not return.
    pub(super) fn replay(&self, trial: &Trial) -> interp::Run<'_> {
        interp::run(self.unit, self.unwatched(RUN_STEPS), Entry::Subject, trial)
    }

    fn unwatched(&self, steps: u64) -> World<'_> {
        static NOTHING: BTreeSet<Obligation> = BTreeSet::new();
        World { watched: Some(&NOTHING), ..self.world(steps) }
    }

    pub(super) fn outcome_types(&self) -> Vec<Ty> {
        self.contract.outcome_types().cloned().collect()
    }

    /// Tries outcomes near the real ones against `ens`. Says whether it refused any, and keeps those that it allowed.
    pub(super) fn try_other_outcomes(&mut self) -> bool {
        let (types, mut sampler) = (self.outcome_types(), Sampler::new(&self.unit.definitions, self.seed));
        let (mut refuses, mut slack) = (false, Vec::new());
        for sample in self.samples.iter().cycle().take(OTHER_OUTCOMES) {
            let Some(other) = sampler.near(&sample.outcome, &types).filter(|other| *other != sample.outcome) else {
                continue;
            };
            match self.world(RUN_STEPS.max(4 * sample.steps)).judge_outcome(self.contract, &sample.trial.args, &other) {
                Judgement::Allowed => slack.push((sample.trial.args.clone(), other)),
                Judgement::Refused => refuses = true,
                Judgement::Unspecified | Judgement::Impossible | Judgement::Unknown => {}
            }
        }
        self.slack.extend(slack);
        refuses
    }
}
