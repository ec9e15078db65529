//! What changing a run shows: the parts of an input that make no difference, and the other outcomes that a contract allows.

use super::{Bindings, Observed, Runner, named_input, named_outcome};
use crate::{
    analyses::neighbours::Neighbours,
    interp::{Judgement, World},
    ir::{Contract, Int, Ty, Value, streams::is_left_over},
};

const RUNS_CHANGED: usize = 60;
/// A part that was changed in fewer runs than this may just not have had its turn.
const MANY_CHANGES: usize = 8;
/// A sequence has a first, a last and other elements from this length on.
const LONG_ENOUGH: usize = 3;
const MAX_JUDGED: usize = 400;
const MAX_RANGES: usize = 12;

type Position = (&'static str, fn(usize) -> usize);
const POSITIONS: [Position; 3] = [
    ("the first element", |_| 0),
    ("an inner element", |length| length / 2),
    ("the last element", |length| length - 1),
];

/// Such as "the last element of `xs`". An element counts only if another of its sequence does make a difference.
pub(super) fn ignored(runner: &mut Runner, contract: &Contract, observed: &[Observed]) -> Vec<String> {
    let mut found = Vec::new();
    for (at, param) in contract.params.iter().enumerate().filter(|(_, param)| !param.mutable) {
        let mut matters = |change: &dyn Fn(&Value) -> Vec<Value>| {
            let changed = observed.iter().map(|run| (run, change(&run.args[at]))).filter(|(_, new)| !new.is_empty());
            let mut tried = 0;
            for (run, others) in changed.take(RUNS_CHANGED) {
                for other in others.into_iter().filter(|other| *other != run.args[at]) {
                    let Some(again) = runner.run(&[&run.args[..at], &[other], &run.args[at + 1..]].concat()) else {
                        continue;
                    };
                    if again.outcome != run.outcome {
                        return Some(true);
                    }
                    tried += 1;
                }
            }
            (tried >= MANY_CHANGES).then_some(false)
        };
        let Some(element) = param.ty.element() else {
            let is_ignored = matters(&|value| others(value, &param.ty)) == Some(false);
            found.extend(is_ignored.then(|| format!("`{}`", param.name)));
            continue;
        };
        let answers = POSITIONS.map(|(_, position)| {
            matters(&|sequence| {
                let elements = sequence.parts();
                let Some(at) = (elements.len() >= LONG_ENOUGH).then(|| position(elements.len())) else {
                    return Vec::new();
                };
                let copies = [0, elements.len() - 1].map(|from| elements[from].clone());
                let with = |new| Value::seq([&elements[..at], &[new], &elements[at + 1..]].concat());
                others(&elements[at], element).into_iter().chain(copies).map(with).collect()
            })
        });
        let idle = POSITIONS.iter().zip(answers).filter(|(_, it)| *it == Some(false) && answers.contains(&Some(true)));
        found.extend(idle.map(|((what, _), _)| format!("{what} of `{}`", param.name)));
    }
    found
}

fn others(value: &Value, ty: &Ty) -> Vec<Value> {
    match (value, ty.peeled().as_int()) {
        (Value::Bool(value), _) => vec![Value::Bool(!value)],
        (Value::Int(value), Some(ty)) => {
            let numbers = [value + Int::ONE, value - Int::ONE, Int::ZERO].into_iter().chain(ty.highest());
            numbers.filter(|it| ty.contains(it)).map(Value::Int).collect()
        }
        _ => Vec::new(),
    }
}

/// An input, the real outcome there, and another that `ens` allows.
pub(super) fn also_allowed(
    world: World,
    contract: &Contract,
    observed: &[Observed],
    seed: u64,
) -> Option<[Bindings; 3]> {
    let mut neighbours = Neighbours::new(world.definitions, seed);
    let mut runs: Vec<(&[Value], &[Value])> =
        observed.iter().filter_map(|run| Some((&run.args[..], run.outcome.as_deref()?))).collect();
    runs.sort_by_key(|(args, _)| {
        (args.iter().map(|arg| arg.size(u64::MAX)).sum::<u64>(), super::inputs::magnitude(args))
    });
    let pairs = runs.into_iter().flat_map(|(args, real)| {
        let others =
            neighbours.of_outcome(contract, args, real).into_iter().filter(move |other| differs(contract, real, other));
        others.map(move |other| (args, real, other))
    });
    let is_allowed =
        |(args, _, other): &(&[Value], _, Vec<Value>)| world.judge_outcome(contract, args, other) == Judgement::Allowed;
    let (args, real, other) = pairs.take(MAX_JUDGED).find(is_allowed)?;
    let [real, other] = [real, &other].map(|outcome| named_outcome(contract, world.definitions, outcome));
    Some([named_input(contract, world.definitions, args), real, other])
}

/// How a stream is cut into reads is no part of an outcome.
fn differs(contract: &Contract, one: &[Value], other: &[Value]) -> bool {
    let mut parts = one.iter().zip(other).zip(contract.outcome_types()).filter(|(_, ty)| !is_left_over(contract, ty));
    parts.any(|((one, other), ty)| if ty.is_stream() { one.parts()[0] != other.parts()[0] } else { one != other })
}

/// For a fn of one byte that answers with a `bool` or a variant: the ranges of all its inputs, each with its answer.
pub(super) fn ranges(runner: &mut Runner, contract: &Contract) -> Option<Vec<(String, String)>> {
    let ([param], Ty::Bool | Ty::Option(_) | Ty::Result(..) | Ty::Enum(..)) =
        (&contract.params[..], contract.returns.peeled())
    else {
        return None;
    };
    let lowest = i32::try_from(param.ty.peeled().as_int().filter(|ty| ty.bits() == Some(8))?.lowest()?).ok()?;
    let mut ranges: Vec<(i32, i32, String)> = Vec::new();
    for byte in lowest..lowest + 256 {
        let Some(outcome) = runner.run(&[Value::int(byte)]).and_then(|run| run.outcome) else { continue };
        let answer = match &outcome[0] {
            Value::Data(variant, _) => crate::print::variant_name(&contract.returns, *variant, runner.definitions()),
            value => value.is_true().to_string(),
        };
        match ranges.last_mut() {
            Some((_, to, same)) if *to + 1 == byte && *same == answer => *to = byte,
            _ => ranges.push((byte, byte, answer)),
        }
    }
    let byte = |value: i32| match u8::try_from(value) {
        Ok(byte) if byte.is_ascii_alphanumeric() => format!("{value} ('{}')", char::from(byte)),
        _ => value.to_string(),
    };
    let span = |from, to| if from == to { byte(from) } else { format!("{} to {}", byte(from), byte(to)) };
    (ranges.len() <= MAX_RANGES)
        .then(|| ranges.into_iter().map(|(from, to, answer)| (span(from, to), answer)).collect())
}
