//! Guesses routine facts about a spec fn from its text, and sifts them on seeded values.

mod sequences;

use std::{collections::BTreeMap, slice};

use crate::{
    interp::{Judgement, World, bits, sample::Sampler},
    ir::{ArithOp, BinaryOp, Combiner, ExprKind, Fact, Int, IntTy, SpecFn, Ty, Unit, Value},
    verify::{
        attempts::{Effort, Session},
        facts::ProvedFacts,
        units::Proved,
    },
};

const SAMPLES: usize = 80;
const STEPS: u64 = 4_000;
/// A guess that fewer samples bear out is not worth a query.
const MIN_EVIDENCE: usize = 3;
/// How many of a group of rival guesses are put to the solver.
const MAX_RIVALS: usize = 3;

pub(crate) fn discover(unit: &Unit, function: &SpecFn, session: &Session, terminates: &Proved) -> Vec<Fact> {
    let bodies = BTreeMap::new();
    let world = World { definitions: &unit.definitions, bodies: &bodies, watched: None, steps: STEPS };
    let mut sampler = Sampler::new(&unit.definitions, session.settings.seed.into());
    sampler.learn_literals(&function.body);
    let inputs = (0..SAMPLES).filter_map(|_| sampler.values(function.params.iter().map(|param| &param.ty)));
    let samples: Vec<_> = inputs.filter_map(|args| Some((args.clone(), world.apply(function, args)?))).collect();
    let mut facts = ProvedFacts::new(unit, function, session, terminates);
    // No other definition unfolds on a value that is not known to fit, so that is worth more effort if it is likely.
    let is_total = samples.len() == SAMPLES && samples.iter().all(|(_, value)| world.fits(value, &function.returns));
    let has_fits = is_total && function.returns.element().is_some() && facts.try_add_with(&[Fact::Fits], Effort::Quick);
    if unit.cycle.is_empty() {
        // It is opaque, or gives a sequence that an attempt may know only by name. Others need that its value fits its type.
        let ends = function.returns.as_int().map(|ty| [ty.lowest().map(Fact::AtLeast), ty.highest().map(Fact::AtMost)]);
        ends.unwrap_or([(!has_fits).then_some(Fact::Fits), None])
            .into_iter()
            .flatten()
            .for_each(|fact| _ = facts.try_add(&[fact]));
        sequences::fixed_length(function, &samples).into_iter().for_each(|fact| _ = facts.try_add(&[fact]));
        return facts.into_vec();
    }
    signed_range(function).into_iter().for_each(|ends| _ = facts.try_add(&ends));
    let of_sequences = sequences::guesses(function, &samples).into_iter().filter(|_| unit.cycle.len() == 1);
    for rivals in guesses(unit, function).into_iter().chain(of_sequences) {
        let plausible = rivals
            .into_iter()
            .filter(|fact| facts.leave_room_for(fact) && !(has_fits && *fact == Fact::Fits))
            .filter(|fact| {
                let tests: Vec<bool> =
                    samples.iter().filter_map(|(args, value)| test(world, function, fact, args, value)).collect();
                tests.len() >= MIN_EVIDENCE && !tests.contains(&false)
            });
        let plausible: Vec<Fact> = plausible.take(MAX_RIVALS).collect();
        _ = plausible.iter().find(|fact| facts.try_add(slice::from_ref(fact)));
    }
    facts.into_vec()
}

/// A fold of `^` over a signed type stays above that type's least value only while it stays below the greatest, so
/// these two are proved as one.
fn signed_range(function: &SpecFn) -> Option<[Fact; 2]> {
    let has_bit_operator = function.body.any(|it| matches!(it.kind, ExprKind::Binary(BinaryOp::Bit(_), ..)));
    let ty = function.returns.as_int().filter(|ty| ty.is_signed() && has_bit_operator);
    Some([Fact::AtLeast(ty?.lowest()?), Fact::AtMost(ty?.highest()?)])
}

/// Groups of which at most one is kept, the strongest first. Bounds come first, since splits may need them.
fn guesses(unit: &Unit, function: &SpecFn) -> Vec<Vec<Fact>> {
    let (mut moduli, mut bit_ops, mut shrinks) = (Vec::new(), Vec::new(), vec![false; function.params.len()]);
    function.body.walk(&mut |expr| match &expr.kind {
        ExprKind::Binary(BinaryOp::Arith(ArithOp::Rem), _, divisor) => match &divisor.kind {
            ExprKind::Int(modulus) | ExprKind::Const(_, Value::Int(modulus)) if *modulus > Int::ZERO => {
                moduli.push(modulus.clone())
            }
            _ => {}
        },
        ExprKind::Cast(_, to) if !to.is_signed() => moduli.extend(to.highest().map(|highest| highest + Int::ONE)),
        ExprKind::Builtin(crate::ir::builtin::Builtin::WrappingAdd, _) => {
            moduli.extend(expr.ty.as_int().and_then(|ty| ty.highest()).map(|highest| highest + Int::ONE));
        }
        ExprKind::Binary(BinaryOp::Bit(op), ..) => {
            bit_ops.extend(expr.ty.as_int().map(|ty| (*op, if ty.bits().is_some() { ty } else { IntTy::U64 })))
        }
        ExprKind::SpecCall(callee, args) if *callee == function.name => {
            for (param, arg) in args.iter().enumerate() {
                shrinks[param] |= !matches!(arg.peeled().kind, ExprKind::Local(local) if local.index() == param);
            }
        }
        _ => {}
    });
    moduli.sort();
    moduli.dedup();
    let params =
        |test: fn(&Ty) -> bool| (0..function.params.len()).filter(move |&param| test(&function.params[param].ty));
    let (sequences, integers) = (|| params(|ty| ty.element().is_some()), || params(|ty| ty.as_int().is_some()));
    let is_compound = !matches!(function.returns.peeled(), Ty::Bool | Ty::Int(_));
    let mut groups = Vec::from_iter(is_compound.then(|| vec![Fact::Fits]));
    let mut combiners =
        if *function.returns.peeled() == Ty::Bool { vec![Combiner::And, Combiner::Or] } else { Vec::new() };
    if let Some(ty) = function.returns.as_int() {
        groups.push([Int::ONE, Int::ZERO, Int::NEG_ONE].into_iter().chain(ty.lowest()).map(Fact::AtLeast).collect());
        let highs = [Int::NEG_ONE, Int::ZERO].into_iter().chain(moduli.iter().map(|modulus| modulus - Int::ONE));
        let highs = highs.chain(bit_ops.iter().filter_map(|(_, operands)| operands.highest()));
        groups.push(highs.chain(ty.highest()).map(Fact::AtMost).collect());
        groups.extend(sequences().filter(|_| unit.cycle.len() == 1).map(|param| vec![Fact::AtMostLength(param)]));
        combiners.extend(moduli.into_iter().map(Combiner::AddModulo));
        combiners.extend(bit_ops.into_iter().map(|(op, operands)| Combiner::Bits(op, operands)));
        combiners.extend([Combiner::Mul, Combiner::Max, Combiner::Min]);
        combiners.insert(0, Combiner::Add);
    }
    let is_like_result = |param: &usize| {
        let ty = function.params[*param].ty.peeled();
        shrinks[*param]
            && ty.element().is_none()
            && (ty == function.returns.peeled() || ty.as_int().and(function.returns.as_int()).is_some())
    };
    for param in (0..shrinks.len()).filter(is_like_result) {
        combiners.extend([true, false].map(|forward| Combiner::Accumulate { param, forward }));
    }
    for param in sequences().filter(|_| unit.cycle.len() == 1) {
        let split =
            |proper| combiners.iter().map(move |combiner| Fact::Split { param, combiner: combiner.clone(), proper });
        groups.push(if shrinks[param] {
            split(false).chain(split(true)).collect()
        } else {
            integers().filter(|&end| shrinks[end]).map(|end| Fact::Prefix { sequence: param, end }).collect()
        });
    }
    for param in
        integers().filter(|&param| shrinks[param] && unit.cycle.len() == 1 && function.returns.as_int().is_some())
    {
        let ends = [None].into_iter().chain(sequences().filter(|&it| !shrinks[it]).take(1).map(Some));
        groups
            .push(ends.flat_map(|within| [true, false].map(|rises| Fact::Monotone { param, rises, within })).collect());
    }
    groups
}

/// Whether a guess holds on some arguments, where the function gives `value`. `None` if they say nothing about it.
fn test<'a>(world: World<'a>, function: &'a SpecFn, fact: &'a Fact, args: &[Value], value: &Value) -> Option<bool> {
    let with = |args: &[Value], param: usize, new: Value| [&args[..param], &[new], &args[param + 1..]].concat();
    let on = |args: &[Value], param, elements: &[Value]| {
        world.apply(function, with(args, param, Value::seq(elements.to_vec())))
    };
    let (param, combiner, proper) = match fact {
        Fact::FitsAt(..) => return None,
        Fact::Fits => return Some(world.fits(value, &function.returns)),
        Fact::AtLeast(least) => return Some(value.as_int() >= least),
        Fact::AtMost(most) => return Some(value.as_int() <= most),
        Fact::AtMostLength(param) => return Some(*value.as_int() <= args[*param].parts().len().into()),
        Fact::Prefix { sequence, end } => {
            let prefix = args[*sequence].parts().get(..usize::try_from(args[*end].as_int()).ok()?)?;
            return Some(on(args, *sequence, prefix).as_ref() == Some(value));
        }
        Fact::Monotone { param, rises, within } => {
            let next = args[*param].as_int() + Int::ONE;
            let is_within = within.is_none_or(|sequence| next <= args[sequence].parts().len().into());
            (next > Int::ZERO && is_within).then_some(())?;
            // Past the end of a sequence the value is unspecified, and then nothing can be proved of it.
            let has_sequence = function.params.iter().any(|param| param.ty.element().is_some());
            let Some(later) = world.apply(function, with(args, *param, Value::Int(next))) else {
                return (has_sequence && within.is_none()).then_some(false);
            };
            return Some(if *rises { *value <= later } else { *value >= later });
        }
        Fact::Satisfies(predicate) => {
            let verdict =
                world.judge_claim(&predicate.locals, [args, slice::from_ref(value)].concat(), &predicate.body);
            return (verdict != Judgement::Unknown).then_some(verdict == Judgement::Allowed);
        }
        Fact::Split { param, combiner, proper } => (*param, combiner, usize::from(*proper)),
    };
    let combine = |front, back| -> Option<Value> {
        if let Combiner::Accumulate { param: carrier, forward } = *combiner {
            let (first, second) = if forward { (front, back) } else { (back, front) };
            return on(&with(args, carrier, on(args, param, first)?), param, second);
        }
        let (a, b) = (on(args, param, front)?, on(args, param, back)?);
        Some(match combiner {
            Combiner::Add if proper == 1 => Value::Int(a.as_int() + b.as_int()),
            Combiner::Add => Value::Int(a.as_int() + b.as_int() - on(args, param, &[])?.as_int()),
            Combiner::Mul => Value::Int(a.as_int() * b.as_int()),
            Combiner::Min | Combiner::And => a.min(b),
            Combiner::Max | Combiner::Or => a.max(b),
            Combiner::AddModulo(modulus) => Value::Int(((a.as_int() + b.as_int()) % modulus + modulus) % modulus),
            Combiner::Bits(op, ty) => Value::Int(ty.wrap(&bits(*op, a.as_int(), b.as_int()))),
            Combiner::Accumulate { .. } => return None,
        })
    };
    let elements = args[param].parts();
    let cuts = (proper..(elements.len() + 1).saturating_sub(proper)).take(6).map(|cut| elements.split_at(cut));
    cuts.map(|(front, back)| combine(front, back).as_ref() == Some(value)).reduce(|a, b| a && b)
}
