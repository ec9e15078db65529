//! A walk among the states that a loop's invariants allow, from those that real runs reach.
//!
//! The solver finds no model where an invariant speaks of permutations or deep recursions. A real state with a part or
//! two changed often still satisfies such an invariant.

use std::collections::BTreeSet;

use super::{CounterexampleSearch, GUESS_STEPS, WitnessFilter, as_run};
use crate::{
    interp::{self, Choice, Head, Trial, World, sample::Sampler},
    ir::{Body, Entry, ExprKind, LocalId, LoopHead, Obligation, Ty, Value, places::loop_writes},
};

const STARTS: usize = 60;
const MOVES_PER_START: usize = 60;
/// The interpreter's steps for the whole walk.
const STEPS: u64 = 1_500_000;

impl CounterexampleSearch<'_> {
    /// A run that enters a loop at a state which its invariants allow, and then meets the target.
    pub(super) fn walk_states(&self, target: Obligation) -> Option<Trial> {
        let body = self.unit.subject.body().filter(|body| body.expr.any(|it| matches!(it.kind, ExprKind::Loop(_))))?;
        let (params, watched) = (Entry::Subject.params(self.unit), BTreeSet::from([target]));
        let mut sampler = Sampler::new(self.definitions, self.session.settings.seed.into());
        sampler.learn_literals(&body.expr);
        let mut random = fastrand::Rng::with_seed(self.session.settings.seed.into());
        let (mut steps, mut starts) = (STEPS, 0);
        let nothing = BTreeSet::new();
        let world =
            World { definitions: self.definitions, bodies: self.bodies, watched: Some(&nothing), steps: GUESS_STEPS };
        while starts < STARTS {
            let args = sampler.values(params.iter().map(|(_, ty)| ty))?;
            let real = interp::watch_loops(self.unit, world, &Trial { args: args.clone(), choices: Vec::new() });
            steps = steps.checked_sub(real.steps + 100)?;
            let Some(head) = random.choice(&real.heads) else { continue };
            let Some((mut state, types)) = self.state_at(body, head) else { continue };
            starts += 1;
            for _ in 0..MOVES_PER_START {
                let values = match random.u8(..3) {
                    0 => sampler.near(&state, &types)?,
                    1 => swapped(state.clone(), &mut random),
                    _ => swapped(sampler.near(&state, &types)?, &mut random),
                };
                let trial = Trial { args: args.clone(), choices: vec![Choice { site: head.site, values }] };
                let run = self.run(Entry::Subject, Some(&watched), &trial, GUESS_STEPS);
                steps = steps.checked_sub(run.steps + 20)?;
                if let Some(violation) = run.violation(target).filter(|it| WitnessFilter::REFUTATION.accepts(it)) {
                    return Some(as_run(&trial, &run, violation));
                }
                if let Some(allowed) = run.chosen.iter().find(|it| it.choice.site == head.site) {
                    state.clone_from(&allowed.choice.values);
                }
            }
        }
        None
    }

    /// What a [`Choice`] at the loop holds, with the types.
    fn state_at(&self, body: &Body, head: &Head) -> Option<(Vec<Value>, Vec<Ty>)> {
        let mut locals: Vec<LocalId> = Vec::new();
        body.expr.any(|expr| {
            let ExprKind::Loop(the_loop) = &expr.kind else { return false };
            if expr.id == head.site {
                if let LoopHead::For { counter, .. } = the_loop.head {
                    locals.push(counter);
                }
                locals.extend(loop_writes(the_loop, &body.locals, self.definitions).into_keys());
            }
            expr.id == head.site
        });
        let slot = |local: &LocalId| Some((head.values[local.index()].clone()?, body.locals[local.index()].ty.clone()));
        locals.iter().map(slot).collect::<Option<(Vec<_>, Vec<_>)>>().filter(|(values, _)| !values.is_empty())
    }
}

/// With two elements of one sequence exchanged, which keeps a permutation one.
fn swapped(mut values: Vec<Value>, random: &mut fastrand::Rng) -> Vec<Value> {
    let sequences = values.iter_mut().filter(|value| matches!(value, Value::Seq(parts) if parts.len() > 1));
    if let Some(sequence) = random.choice(sequences.collect::<Vec<_>>()) {
        let parts = sequence.parts_mut();
        let length = parts.len();
        parts.swap(random.usize(..length), random.usize(..length));
    }
    values
}
