//! The inputs of which a contract promises nothing.

use super::{Bindings, REQ_STEPS, inputs, named_input, signs};
use crate::{
    interp::{Judgement, World, sample::Sampler},
    ir::{Contract, Expr, Int, Param, Value},
    print::{Printer, show},
};

const SAMPLED_STRUCTS: usize = 200;

/// Each conjunct, with an input that it is the first to exclude.
pub(super) fn list(
    world: World,
    contract: &Contract,
    inputs: &[Vec<Value>],
    seed: u64,
) -> Vec<(String, Option<Bindings>)> {
    let by_types = contract
        .params
        .iter()
        .enumerate()
        .filter(|(at, it)| contract.params[..*at].iter().all(|other| other.ty != it.ty));
    by_req(world, contract, inputs)
        .into_iter()
        .chain(by_types.flat_map(|(_, param)| by_inv(world, param, seed)))
        .collect()
}

/// The least lies nearest to what is admitted, for an upper bound.
fn least(inputs: impl Iterator<Item = Vec<Value>>) -> Option<Vec<Value>> {
    inputs.min_by_key(|args| (args.iter().map(|arg| arg.size(REQ_STEPS)).sum::<u64>(), inputs::magnitude(args)))
}

fn by_req(world: World, contract: &Contract, inputs: &[Vec<Value>]) -> Vec<(String, Option<Bindings>)> {
    let all: Vec<&Expr> = contract.requires.iter().flat_map(Expr::conjuncts).filter(|it| signs::is_open(it)).collect();
    let requiring = |some: &[&Expr]| Contract { requires: some.iter().copied().cloned().collect(), ..contract.clone() };
    // One step from an admitted input is where a `req` is most likely too narrow.
    let steps = |args: &Vec<Value>| {
        let numbers = args
            .iter()
            .enumerate()
            .filter_map(|(at, arg)| if let Value::Int(it) = arg { Some((at, it)) } else { None });
        let moved = numbers.flat_map(|(at, it)| [it + Int::ONE, it - Int::ONE].map(|new| (at, Value::Int(new))));
        moved.map(|(at, new)| [&args[..at], &[new], &args[at + 1..]].concat()).collect::<Vec<_>>()
    };
    let beside: Vec<Vec<Value>> = inputs.iter().filter(|args| world.admits(contract, args)).flat_map(steps).collect();
    let one = |(at, conjunct): (usize, &&Expr)| {
        let (before, with) = (requiring(&all[..at]), requiring(&all[..=at]));
        let among = |inputs: &[Vec<Value>]| {
            least(inputs.iter().filter(|args| world.admits(&before, args) && world.refuses(&with, args)).cloned())
        };
        let text = Printer::new(world.definitions, &contract.locals).in_full().expr(conjunct);
        (text, among(&beside).or_else(|| among(inputs)).map(|args| named_input(contract, world.definitions, &args)))
    };
    all.iter().enumerate().map(one).collect()
}

/// A struct's `inv` narrows a fn's domain as its `req` does.
fn by_inv(world: World, param: &Param, seed: u64) -> Vec<(String, Option<Bindings>)> {
    let Some(invariant) = world.definitions.invariant_of(param.ty.peeled()) else { return Vec::new() };
    let (types, mut sampler) =
        (world.definitions.variants(&param.ty).swap_remove(0), Sampler::new(world.definitions, seed));
    sampler.learn_literals(&invariant.clause.expr);
    let sampled: Vec<Vec<Value>> = (0..SAMPLED_STRUCTS).filter_map(|_| sampler.values(&types)).collect();
    let all: Vec<&Expr> = invariant.clause.expr.conjuncts().into_iter().filter(|it| signs::is_open(it)).collect();
    let one = |(at, conjunct): (usize, &&Expr)| {
        let is_first = |fields: &&Vec<Value>| {
            let mut verdicts = all.iter().map(|it| world.judge_claim(&invariant.locals, Vec::clone(fields), it));
            verdicts.by_ref().take(at).all(|it| it == Judgement::Allowed) && verdicts.next() == Some(Judgement::Refused)
        };
        let value = least(sampled.iter().filter(is_first).cloned()).map(|fields| Value::data(0, fields));
        let text = Printer::new(world.definitions, &invariant.locals).in_full().expr(conjunct);
        (text, value.map(|value| vec![(param.name.to_string(), show(&value, &param.ty, world.definitions))]))
    };
    all.iter().enumerate().map(one).filter(|(_, input)| input.is_some() && invariant.clause.tag.is_none()).collect()
}
