//! Shrinking a witness, with the interpreter as the judge.

use super::{CounterexampleSearch, Oracle, WitnessFilter, as_run, minimize};
use crate::{
    interp::{Trial, entry_of},
    ir::{Obligation, Ty, Value},
};

/// The interpreter steps that shrinking one witness may take.
const STEPS: u64 = 1_500_000;
/// A candidate may take this many times the steps of the run that it would replace.
const SLACK: u64 = 4;

struct Replayer<'h> {
    search: &'h CounterexampleSearch<'h>,
    target: Obligation,
    filter: WitnessFilter,
    best: Trial,
    /// Of the arguments and then of each choice's values, as if they were one tuple.
    types: Vec<Ty>,
    steps_of_best: u64,
    steps_left: u64,
}

impl CounterexampleSearch<'_> {
    pub(crate) fn shrink(&self, target: Obligation, trial: Trial, filter: WitnessFilter) -> Trial {
        let (types, steps_of_best, steps_left) = (Vec::new(), super::REPLAY_STEPS, STEPS);
        let mut shrinker =
            Replayer { search: self, target, filter, best: trial.clone(), types, steps_of_best, steps_left };
        if shrinker.offer(flatten(&trial)) {
            minimize(self.definitions, &mut shrinker);
        }
        shrinker.best
    }
}

fn flatten(trial: &Trial) -> Value {
    Value::data(0, trial.args.iter().chain(trial.choices.iter().flat_map(|choice| &choice.values)).cloned().collect())
}

impl Oracle for Replayer<'_> {
    fn best(&self) -> Value {
        flatten(&self.best)
    }

    fn ty(&self) -> Ty {
        Ty::Tuple(self.types.clone().into())
    }

    fn is_spent(&self) -> bool {
        self.steps_left == 0
    }

    fn offer(&mut self, candidate: Value) -> bool {
        let mut trial = self.best.clone();
        let slots = trial.args.iter_mut().chain(trial.choices.iter_mut().flat_map(|choice| &mut choice.values));
        slots.zip(candidate.parts()).for_each(|(slot, value)| slot.clone_from(value));
        let (entry, watched) = (entry_of(self.search.unit, self.target), [self.target].into());
        let run = self.search.run(entry, Some(&watched), &trial, SLACK * self.steps_of_best + 1000);
        self.steps_left = self.steps_left.saturating_sub(run.steps + candidate.size(u64::MAX) + 30);
        let Some(violation) = run.violation(self.target).filter(|violation| self.filter.accepts(violation)) else {
            return false;
        };
        let chosen = run.chosen[..violation.choices].iter().flat_map(|chosen| chosen.slots.iter().cloned());
        self.types = entry.params(self.search.unit).into_iter().chain(chosen).map(|(_, ty)| ty).collect();
        (self.best, self.steps_of_best) = (as_run(&trial, &run, violation), run.steps);
        true
    }
}
