//! The inputs that a reader would try, in the order of their interest.

use rustc_hash::FxHashSet;

use crate::{
    interp::sample::Sampler,
    ir::{Contract, Expr, ExprKind, Int, Ty, Unit, Value},
};

const SAMPLED: usize = 300;
const MAX_CONSTANTS: usize = 8;
const LONG: std::ops::RangeInclusive<usize> = 5..=4_096;
const MAX_LENGTHS: usize = 2;
/// Nobody reads a larger input.
const MAX_PARTS: u64 = 400;

/// Edges and the contract's constants in each integer parameter, and then seeded inputs, the smallest first.
pub(super) fn candidates(unit: &Unit, contract: &Contract, seed: u64) -> Vec<Vec<Value>> {
    let specs = specs(unit, contract);
    let mut sampler = Sampler::new(&unit.definitions, seed);
    specs.iter().copied().chain(unit.subject.roots()).for_each(|root| sampler.learn_literals(root));
    let types = || contract.params.iter().map(|param| &param.ty);
    let size = |args: &Vec<Value>| args.iter().map(|arg| arg.size(MAX_PARTS)).sum::<u64>();
    let mut sampled: Vec<Vec<Value>> = (0..SAMPLED).filter_map(|_| sampler.values(types())).collect();
    sampled.retain(|args| size(args) < MAX_PARTS);
    sampled.sort_by_key(|args| size(args) / 4);

    let (mut all, notable) = (Vec::new(), notable(&specs));
    for (at, ty) in types().enumerate().filter_map(|(at, ty)| Some((at, ty.peeled().as_int()?))) {
        let numbers = [Int::ZERO, Int::ONE].into_iter().chain(ty.highest()).chain(notable.iter().cloned());
        for (number, others) in numbers.filter(|it| ty.contains(it)).zip(sampled.iter().cycle()) {
            all.push([&others[..at], &[Value::Int(number)], &others[at + 1..]].concat());
        }
    }
    all.extend(sampled.first().map_or_else(Vec::new, |others| long(unit, contract, others)));
    let mut seen = FxHashSet::default();
    all.into_iter().chain(sampled).filter(|args| seen.insert(args.clone())).collect()
}

fn specs<'u>(unit: &'u Unit, contract: &'u Contract) -> Vec<&'u Expr> {
    let clauses = contract.requires.iter().chain(contract.ensures.iter().map(|clause| &clause.expr));
    clauses.chain(unit.definitions.spec_fns.values().map(|it| &it.body)).collect()
}

/// The arguments with one sequence of numbers made just longer than a constant of the contract or of the body.
pub(in crate::analyses) fn long(unit: &Unit, contract: &Contract, args: &[Value]) -> Vec<Vec<Value>> {
    let roots = [specs(unit, contract), unit.subject.roots()].concat();
    let lengths =
        constants(&roots).into_iter().filter_map(|it| usize::try_from(&it).ok()).filter(|it| LONG.contains(it));
    let lengths: Vec<usize> = lengths.take(MAX_LENGTHS).collect();
    let can_grow = |ty: &Ty| !matches!(ty, Ty::Array(..)) && ty.element().is_some_and(|it| it.as_int().is_some());
    let growing = contract.params.iter().enumerate().filter(|(_, param)| can_grow(param.ty.peeled()));
    let longer = |at: usize, length: usize| {
        [&args[..at], &[Value::seq(vec![Value::Int(Int::ONE); length + 1])], &args[at + 1..]].concat()
    };
    growing.flat_map(|(at, _)| lengths.iter().map(move |length| longer(at, *length))).collect()
}

/// What makes inputs alike to a reader: which of their numbers are equal, and about how long their sequences are.
pub(super) fn kind(args: &[Value]) -> Vec<usize> {
    fn longest(value: &Value) -> usize {
        match value {
            Value::Seq(elements) => elements.len(),
            Value::Data(_, fields) => fields.iter().map(longest).max().unwrap_or(0),
            Value::Map(entries) => entries.len(),
            Value::Bool(_) | Value::Int(_) => 0,
        }
    }
    let kind = |arg: &Value| match arg {
        Value::Int(_) => args.iter().position(|other| other == arg).unwrap_or(0),
        _ => [1, 2, 3, *LONG.start() + 1].iter().filter(|least| longest(arg) >= **least).count(),
    };
    args.iter().map(kind).collect()
}

/// The constants, then their products, at which two rules meet, and then the numbers on either side.
fn notable(specs: &[&Expr]) -> Vec<Int> {
    let constants = constants(specs);
    let products = constants.iter().enumerate().flat_map(|(at, a)| constants[..at].iter().map(move |b| a * b));
    let beside = constants.iter().flat_map(|it| [it + Int::ONE, it - Int::ONE]);
    constants.iter().cloned().chain(products).chain(beside).collect()
}

fn constants(specs: &[&Expr]) -> Vec<Int> {
    let mut constants = Vec::new();
    for spec in specs {
        spec.walk(&mut |part| {
            if let ExprKind::Int(int) | ExprKind::Const(_, Value::Int(int)) = &part.kind
                && constants.len() < MAX_CONSTANTS
                && !constants.contains(int)
            {
                constants.push(int.clone());
            }
        });
    }
    constants
}

/// The largest of the integer arguments, without its sign.
pub(super) fn magnitude(args: &[Value]) -> Option<Int> {
    args.iter().filter_map(|arg| if let Value::Int(int) = arg { Some(int.clone().max(-int)) } else { None }).max()
}
