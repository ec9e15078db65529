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

/// Edges and the contract's constants in each parameter, with their number, and then seeded inputs, the smallest first.
pub(super) fn candidates(unit: &Unit, contract: &Contract, seed: u64) -> (Vec<Vec<Value>>, usize) {
    let specs = specs(unit, contract);
    let mut sampler = Sampler::new(&unit.definitions, seed);
    specs.iter().copied().chain(unit.subject.roots()).for_each(|root| sampler.learn_literals(root));
    let types = || contract.params.iter().map(|param| &param.ty);
    let size = |args: &Vec<Value>| args.iter().map(|arg| arg.size(MAX_PARTS)).sum::<u64>();
    let mut sampled: Vec<Vec<Value>> = (0..SAMPLED).filter_map(|_| sampler.values(types())).collect();
    sampled.retain(|args| size(args) < MAX_PARTS);
    sampled.sort_by_key(|args| size(args) / 4);

    let (mut all, roots) = (Vec::new(), [&specs[..], &unit.subject.roots()].concat());
    let numbers = |ty: &Ty, specs: &[&Expr]| -> Vec<Value> {
        let Some(ty) = ty.peeled().as_int() else { return Vec::new() };
        let numbers = [Int::ZERO, Int::ONE].into_iter().chain(ty.highest()).chain(notable(specs));
        numbers.filter(|it| ty.contains(it)).map(Value::Int).collect()
    };
    for (at, ty) in types().enumerate() {
        let with = |others: &Vec<Value>, value| [&others[..at], &[value], &others[at + 1..]].concat();
        let values = if *ty.peeled() == Ty::String { texts(&specs, contract) } else { numbers(ty, &specs) };
        all.extend(values.into_iter().zip(sampled.iter().cycle()).map(|(value, others)| with(others, value)));
    }
    let mut seen = FxHashSet::default();
    all.retain(|args| seen.insert(args.clone()));
    let count = all.len();
    for (at, ty) in types().enumerate().filter(|(_, ty)| matches!(ty.peeled(), Ty::Struct(..) | Ty::Tuple(_))) {
        for (field, ty) in unit.definitions.variants(ty).swap_remove(0).iter().enumerate() {
            for (value, mut args) in numbers(ty, &roots).into_iter().zip(sampled.iter().cycle().cloned()) {
                args[at].parts_mut()[field] = value;
                all.extend(seen.insert(args.clone()).then_some(args));
            }
        }
    }
    let long = sampled.first().map_or_else(Vec::new, |others| long(unit, contract, others));
    all.extend(long.into_iter().chain(sampled).filter(|args| seen.insert(args.clone())));
    (all, count)
}

/// A contract's own strings, and if it reads numerals, those at its limits and at the limits of its casts.
fn texts(specs: &[&Expr], contract: &Contract) -> Vec<Value> {
    let (mut texts, mut limits, mut reads_numerals) = (Vec::new(), Vec::new(), false);
    let mut visit = |part: &Expr| match &part.kind {
        ExprKind::Str(text) => texts.push(Value::string(text)),
        ExprKind::Cast(_, ty) => limits.extend(ty.highest()),
        ExprKind::SpecCall(name, _) => reads_numerals |= name.ends_with("parse_be"),
        _ => {}
    };
    specs.iter().for_each(|spec| spec.walk(&mut visit));
    let clauses = &specs[..contract.requires.len() + contract.ensures.len()];
    let limits = constants(clauses).into_iter().filter(|it| *it > Int::ONE).chain(limits);
    let numerals = limits.filter(|_| reads_numerals).flat_map(|it| [&it + Int::ONE, it]);
    texts.into_iter().chain(numerals.map(|it| Value::string(it.to_string().as_bytes()))).collect()
}

/// The clauses, and then the spec fns.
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
        let filler = Value::int(if *contract.params[at].ty.peeled() == Ty::String { b'a' } else { 1 });
        [&args[..at], &[Value::seq(vec![filler; length + 1])], &args[at + 1..]].concat()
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
