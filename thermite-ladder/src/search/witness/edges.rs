//! Inputs at the edges of `req`, where a bound that is a little too generous shows and seeded values hardly ever land.
//!
//! From an input that `req` admits, each integer and each length is moved as far as `req` lets it, by bisection. That
//! is repeated, since moving one may make room for another. Every input on the way is run.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{CounterexampleSearch, GUESS_STEPS, STEPS_PER_PART, WitnessFilter, as_run};
use crate::{
    interp::{Trial, World},
    ir::{Entry, Int, Obligation, Ty, Value},
};

/// How many choices of a direction for each coordinate are tried. The first two are all up and all down.
const CORNERS: u64 = 24;
const PASSES: usize = 3;
const MAX_COORDINATES: usize = 24;
const MAX_LENGTH: usize = 4_100;
const STEPS: u64 = 6_000_000;

/// An integer or a length among the arguments, by the positions that lead to it, and its type's range.
struct Coordinate {
    path: Vec<usize>,
    range: [Int; 2],
}

struct Search<'h> {
    search: &'h CounterexampleSearch<'h>,
    steps_left: u64,
    found: BTreeMap<Obligation, Trial>,
}

impl CounterexampleSearch<'_> {
    /// Whatever such inputs break.
    pub(crate) fn try_edges(&self) -> BTreeMap<Obligation, Trial> {
        let mut search = Search { search: self, steps_left: STEPS, found: BTreeMap::new() };
        let types = Ty::Tuple(self.unit.subject.params().iter().map(|param| param.ty.clone()).collect());
        let has_elements = |args: &[Value]| args.iter().all(|arg| *arg != Value::seq(Vec::new()));
        let start = self.admitted_input(None, &has_elements).or_else(|| self.admitted_input(None, &|_| true));
        let Some(start) = start.map(|trial| Value::data(0, trial.args)) else { return search.found };
        let mut coordinates = Vec::new();
        self.find_coordinates(&start, &types, &mut Vec::new(), &mut coordinates);
        coordinates.truncate(MAX_COORDINATES);
        let mut random = Rng::with_seed(self.session.settings.seed.into());
        for corner in 0..CORNERS {
            // An end of the range, or none for a coordinate that stays.
            let mut direction =
                || [Some(1), Some(0), None][if corner < 2 { corner as usize } else { random.usize(..3) }];
            let aims: Vec<_> = coordinates.iter().filter_map(|it| Some((it, &it.range[direction()?]))).collect();
            let mut input = start.clone();
            for _ in 0..PASSES {
                aims.iter().for_each(|(coordinate, end)| search.push(&mut input, coordinate, end));
            }
            if !search.found.is_empty() {
                break;
            }
        }
        search.found
    }

    /// A sequence's elements come before its length, so that it grows by repeating an element that was moved.
    fn find_coordinates(&self, value: &Value, ty: &Ty, path: &mut Vec<usize>, found: &mut Vec<Coordinate>) {
        let types = match (value, ty.peeled()) {
            (Value::Int(_), ty) => {
                let range = ty.as_int().and_then(|ty| Some([ty.lowest()?, ty.highest()?]));
                return found.extend(range.map(|range| Coordinate { path: path.clone(), range }));
            }
            (Value::Data(variant, _), ty) => self.definitions.variants(ty).swap_remove(*variant as usize),
            (Value::Seq(elements), ty) => ty.element().map_or(Vec::new(), |ty| vec![ty.clone(); elements.len().min(4)]),
            (Value::Bool(_) | Value::Map(_), _) => return,
        };
        for (position, (part, ty)) in value.parts().iter().zip(&types).enumerate() {
            path.push(position);
            self.find_coordinates(part, ty, path, found);
            path.pop();
        }
        if matches!(ty.peeled(), Ty::Slice(_) | Ty::Vec(_) | Ty::String) {
            found.push(Coordinate { path: path.clone(), range: [Int::ONE, MAX_LENGTH.into()] });
        }
    }
}

impl Search<'_> {
    /// Moves one coordinate towards an end of its range, to a value that `req` admits and whose neighbour it does not.
    fn push(&mut self, input: &mut Value, coordinate: &Coordinate, end: &Int) {
        let Some(start) = read(input, &coordinate.path).filter(|start| start != end) else { return };
        let (mut admitted, mut refused) = (start.clone(), end + (end - &start).signum());
        let mut next = end.clone();
        while next != admitted && next != refused && self.steps_left > 0 && self.found.is_empty() {
            let mut candidate = input.clone();
            write(&mut candidate, &coordinate.path, &next);
            if self.admits(&candidate) {
                (admitted, *input) = (next, candidate);
            } else {
                refused = next;
            }
            next = (&admitted + &refused) / 2;
        }
        if admitted != start {
            self.run(input);
        }
    }

    fn allowance(&self, input: &Value) -> u64 {
        self.steps_left.min(GUESS_STEPS + STEPS_PER_PART * input.size(u64::MAX))
    }

    fn admits(&mut self, input: &Value) -> bool {
        let (CounterexampleSearch { unit, definitions, bodies, .. }, steps) = (self.search, self.allowance(input));
        self.steps_left = self.steps_left.saturating_sub(20 + 4 * input.size(u64::MAX));
        let world = World { definitions, bodies, watched: None, steps };
        unit.subject.contract().is_some_and(|contract| world.admits(contract, input.parts()))
    }

    fn run(&mut self, input: &Value) {
        let trial = Trial { args: input.parts().to_vec(), choices: Vec::new() };
        let run = self.search.run(Entry::Subject, None, &trial, self.allowance(input));
        self.steps_left = self.steps_left.saturating_sub(run.steps);
        for violation in run.violations.iter().filter(|violation| WitnessFilter::REFUTATION.accepts(violation)) {
            self.found.entry(violation.obligation).or_insert_with(|| as_run(&trial, &run, violation));
        }
    }
}

/// `None` if the coordinate is gone with the element that held it, or is the length of a sequence with none to repeat.
fn read(input: &Value, path: &[usize]) -> Option<Int> {
    match path.iter().try_fold(input, |value, &position| value.parts().get(position))? {
        Value::Int(value) => Some(value.clone()),
        sequence => Some(sequence.parts().len()).filter(|&length| length > 0).map(Int::from),
    }
}

fn write(input: &mut Value, path: &[usize], new: &Int) {
    match path.iter().fold(input, |value, &position| &mut value.parts_mut()[position]) {
        Value::Int(value) => value.clone_from(new),
        sequence => {
            let last = sequence.parts()[sequence.parts().len() - 1].clone();
            sequence.parts_mut().resize(usize::try_from(new).expect("at most the longest length"), last);
        }
    }
}
