//! Inputs that satisfy `req`: boundaries first, then seeded ones, and the solver's where few of those will do.

use dashu_int::ops::Abs;
use indexmap::IndexSet;

use crate::{
    interp::{World, sample::Sampler},
    ir::{CompareOp, Contract, Definitions, ExprKind, Int, LocalId, Ty, Unit, Value, laws::Circuit},
    search::{variant::build, witness::CounterexampleSearch},
    verify::attempts::Session,
};

/// There are this many for each case that is wanted, since some may turn out too long to run.
const SPARE: usize = 3;
const TRIES_PER_INPUT: usize = 40;
const MAX_SOLVED: usize = 24;
const MAX_BOUNDARY_DEPTH: u32 = 3;
const MAX_LISTED_LENGTH: u64 = 4_096;
/// The values that a fn's own strings and numbers suggest come after this many of a type's.
const FIRST_EDGES: usize = 5;
const MAX_OWN_EDGES: usize = 16;
const SMALL: (u8, u64) = (16, 48);

pub(super) fn admitted(unit: &Unit, world: World, session: &Session, cases: usize) -> Vec<Vec<Value>> {
    let contract = unit.subject.contract().expect("only a fn is tested");
    let types: Vec<Ty> = contract.params.iter().map(|param| param.ty.clone()).collect();
    let (seed, wanted) = (session.settings.seed.into(), cases.saturating_mul(SPARE));
    let (mut numbers, mut texts) = (IndexSet::new(), IndexSet::new());
    for part in unit.subject.roots().into_iter().flat_map(build::parts) {
        match &part.kind {
            ExprKind::Int(value) | ExprKind::Const(_, Value::Int(value)) => drop(numbers.insert(value.clone())),
            ExprKind::Str(bytes) => {
                texts.extend([bytes.to_vec(), [bytes, &b"a"[..]].concat()].map(|it| Value::string(&it)))
            }
            _ => {}
        }
    }
    let numbers = Vec::from_iter(numbers);
    let of_param = |ty: &Ty| {
        let own = texts.iter().filter(|_| *ty.peeled() == Ty::String).cloned().chain(of_notable_lengths(
            ty,
            world.definitions,
            &numbers,
        ));
        let (usual, own) = (boundaries(ty, world.definitions, &numbers), own.take(MAX_OWN_EDGES));
        let (firsts, rest) = usual.split_at(usual.len().min(FIRST_EDGES));
        firsts.iter().cloned().chain(own).chain(rest.iter().cloned()).collect()
    };
    let edges: Vec<Vec<Value>> = types.iter().map(of_param).collect();
    let admits = |args: &Vec<Value>| world.admits(contract, args);
    let mut found: IndexSet<Vec<Value>> = combinations(&edges).filter(admits).take(cases.div_ceil(2)).collect();
    let mut sampler = Sampler::new(world.definitions, seed);
    unit.subject.roots().into_iter().for_each(|root| sampler.learn_literals(root));
    sampler.set_usual_length(8);
    let draw = |round: usize| {
        let mut args = sampler.values(&types)?;
        // Arguments that are drawn apart are hardly ever equal.
        for later in (0..args.len()).filter(|_| round % 8 == 7) {
            args[later] = args[types.iter().position(|ty| *ty == types[later])?].clone();
        }
        Some(args)
    };
    let drawn = (0..wanted.saturating_mul(TRIES_PER_INPUT / 8)).filter_map(draw).filter(admits);
    for args in drawn {
        if found.insert(args) && found.len() >= wanted {
            break;
        }
    }
    if found.len() < cases && !types.is_empty() {
        solve(unit, world, session, &mut found);
        for _ in 0..wanted.saturating_mul(TRIES_PER_INPUT) {
            let Some(model) = (1..wanted).contains(&found.len()).then(|| &found[sampler.late_index(found.len())])
            else {
                break;
            };
            found.extend(sampler.near(model, &types).filter(admits));
        }
    }
    found.into_iter().collect()
}

/// Sequences as long as each number, and one longer.
fn of_notable_lengths(ty: &Ty, definitions: &Definitions, numbers: &[Int]) -> Vec<Value> {
    let element = match ty.peeled() {
        Ty::String => Some(Value::Int(b'a'.into())),
        Ty::Slice(element) | Ty::Vec(element) => boundaries(element, definitions, &[]).pop(),
        _ => None,
    };
    let lengths =
        numbers.iter().filter_map(|it| u64::try_from(it).ok()).filter(|it| (3..MAX_LISTED_LENGTH).contains(it));
    let lengths = lengths.flat_map(|length| [length, length + 1]).take(MAX_OWN_EDGES);
    lengths.filter_map(|length| Some(Value::seq(vec![element.clone()?; length as usize]))).collect()
}

/// Each differs from all before it in one parameter, which goes round.
fn solve(unit: &Unit, world: World, session: &Session, found: &mut IndexSet<Vec<Value>>) {
    let contract = unit.subject.contract().expect("only a fn is tested");
    let mut open: Vec<usize> = (0..contract.params.len()).collect();
    for _ in 0..MAX_SOLVED {
        let Some(&param) = open.first() else { return };
        let local = build::local(&contract.locals, LocalId(param as u32));
        let taken: IndexSet<&Value> = found.iter().map(|args| &args[param]).collect();
        let differs =
            taken.iter().map(|value| build::compare(&local, CompareOp::Ne, &build::constant(value, &local.ty)));
        let requires = contract.requires.iter().cloned().chain(differs).collect();
        let narrowed = unit.with_no_body(Contract { requires, ..contract.clone() });
        match CounterexampleSearch::new(&narrowed, world.definitions, world.bodies, session)
            .admitted_input(None, &|_| true)
        {
            Some(trial) => {
                found.insert(trial.args);
                open.rotate_left(1);
            }
            None => drop(open.remove(0)),
        }
    }
}

/// All firsts, all seconds and so on; then each with one of the others moved along.
fn combinations(choices: &[Vec<Value>]) -> impl Iterator<Item = Vec<Value>> {
    let longest = if choices.iter().any(Vec::is_empty) { 0 } else { choices.iter().map(Vec::len).max().unwrap_or(1) };
    let shifts = (0..longest).flat_map(move |by| (0..choices.len().max(1)).map(move |moved| (moved, by)));
    shifts.filter(|&(moved, by)| by > 0 || moved == 0).flat_map(move |(moved, by)| {
        (0..longest).map(move |nth| {
            let pick =
                |(at, all): (usize, &Vec<Value>)| all[(nth + if at == moved { by } else { 0 }) % all.len()].clone();
            choices.iter().enumerate().map(pick).collect()
        })
    })
}

/// The ends of a type, and the neighbours of some numbers.
pub(crate) fn boundaries(ty: &Ty, definitions: &Definitions, numbers: &[Int]) -> Vec<Value> {
    edges(ty, definitions, numbers, 0).into_iter().collect::<IndexSet<_>>().into_iter().collect()
}

fn edges(ty: &Ty, definitions: &Definitions, numbers: &[Int], depth: u32) -> Vec<Value> {
    const MAX_EDGES: usize = 16;
    let inner =
        |ty: &Ty| if depth < MAX_BOUNDARY_DEPTH { edges(ty, definitions, numbers, depth + 1) } else { Vec::new() };
    match ty.peeled() {
        Ty::Bool => [false, true].map(Value::Bool).into(),
        Ty::Int(int) => {
            let ends = [Some(Int::ZERO), int.highest(), Some(Int::ONE), int.lowest(), Some(Int::NEG_ONE)];
            let near = numbers.iter().cloned().chain(int.highest()).flat_map(|it| [it.clone(), &it - 1, &it + 1]);
            let all: IndexSet<Int> = ends.into_iter().flatten().chain(near).filter(|it| int.contains(it)).collect();
            all.into_iter().take(MAX_EDGES).map(Value::Int).collect()
        }
        Ty::Array(_, length) if *length > MAX_LISTED_LENGTH => Vec::new(),
        Ty::Array(element, length) => {
            inner(element).into_iter().map(|it| Value::seq(vec![it; *length as usize])).collect()
        }
        Ty::Param(_) => [0, 1].map(Value::int).into(),
        Ty::Map(..) => vec![Value::Map(Default::default())],
        ty if let Some(element) = ty.element() => {
            let repeated = inner(element).into_iter().flat_map(|it| [vec![it.clone()], vec![it; 2]]);
            [Vec::new()].into_iter().chain(repeated).take(MAX_EDGES).map(Value::seq).collect()
        }
        ty => {
            let of_variant = |(variant, fields): (u32, Vec<Ty>)| {
                let choices: Vec<Vec<Value>> = fields.iter().map(inner).collect();
                combinations(&choices).take(MAX_EDGES).map(|fields| Value::data(variant, fields)).collect::<Vec<_>>()
            };
            let variants: Vec<Vec<Value>> = (0..).zip(definitions.variants(ty)).map(of_variant).collect();
            (0..MAX_EDGES).flat_map(|nth| variants.iter().filter_map(move |all| all.get(nth).cloned())).collect()
        }
    }
}

/// Each variable takes a value that its parameter had in an admitted input.
pub(super) fn of_law(circuit: &Circuit, admitted: &[Vec<Value>], seed: u64) -> Vec<Vec<Value>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let draw = |_| {
        let of_param = |&param: &usize| random.choice(admitted).map(|args| args[param].clone());
        let mut values = circuit.variables.iter().map(of_param).collect::<Option<Vec<_>>>()?;
        for &(low, high) in &circuit.ordered {
            if values[low] > values[high] {
                values.swap(low, high);
            }
        }
        Some(values)
    };
    (0..SPARE * admitted.len()).filter_map(draw).collect::<IndexSet<_>>().into_iter().collect()
}

/// So small that no sensible run on it is long.
pub(super) fn is_small(value: &Value) -> bool {
    match value {
        Value::Bool(_) => true,
        Value::Int(int) => int.abs() <= Int::from(SMALL.0),
        Value::Data(_, parts) | Value::Seq(parts) => value.size(SMALL.1) < SMALL.1 && parts.iter().all(is_small),
        Value::Map(entries) => entries.iter().all(|(key, value)| is_small(key) && is_small(value)),
    }
}
