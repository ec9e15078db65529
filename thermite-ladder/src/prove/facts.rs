//! Routine facts about a recursive spec fn: guessed from its text, sifted on seeded values, and proved by induction.
//!
//! Its termination has been proved by now, so its definition may be used, and induction may follow its calls.

use std::{collections::BTreeMap, slice};

use super::attempts::{Effort, Session, Verdict};
use crate::{
    Combiner, Fact, Value,
    encode::{Definition, Encoder, Meaning},
    interp::{World, bits},
    ir::{ArithOp, BinaryOp, ExprKind, Int, IntTy, Name, SpecFn, Ty, Unit},
    query::recursion::{Split, agree, bound},
    sample::Sampler,
    term::{Sort, Term, View},
};

const SAMPLES: usize = 80;
const STEPS: u64 = 4_000;
/// A guess that fewer samples bear out is not worth a query.
const MIN_EVIDENCE: usize = 3;
/// How many of a group of rival guesses are put to the solver.
const MAX_RIVALS: usize = 3;

pub(super) fn discover(unit: &Unit, function: &SpecFn, session: &Session) -> Vec<Fact> {
    let bodies = BTreeMap::new();
    let world = World { definitions: &unit.definitions, bodies: &bodies, watched: None, steps: STEPS };
    let mut sampler = Sampler::new(&unit.definitions, session.settings.seed.into());
    sampler.learn_literals(&function.body);
    let inputs = (0..SAMPLES).filter_map(|_| sampler.values(function.params.iter().map(|param| &param.ty)));
    let samples: Vec<_> = inputs.filter_map(|args| Some((args.clone(), world.apply(function, args)?))).collect();
    let mut facts = signed_range(unit, function, session);
    for rivals in guesses(unit, function) {
        let plausible = rivals.into_iter().filter(|fact| leaves_room(&facts, fact)).filter(|fact| {
            let tests: Vec<bool> =
                samples.iter().filter_map(|(args, value)| test(world, function, fact, args, value)).collect();
            tests.len() >= MIN_EVIDENCE && !tests.contains(&false)
        });
        let proved =
            plausible.take(MAX_RIVALS).find(|fact| are_proved(unit, function, session, &facts, slice::from_ref(fact)));
        facts.extend(proved.filter(|fact| !facts.contains(fact)));
    }
    facts
}

/// A fold of `^` over a signed type stays above that type's least value only while it stays below the greatest, so
/// these two are proved as one.
fn signed_range(unit: &Unit, function: &SpecFn, session: &Session) -> Vec<Fact> {
    let has_bit_operator = function.body.any(|it| matches!(it.kind, ExprKind::Binary(BinaryOp::Bit(_), ..)));
    let ty = function.returns.as_int().filter(|ty| ty.is_signed() && has_bit_operator);
    let ends = ty.and_then(|ty| Some(vec![Fact::AtLeast(ty.lowest()?), Fact::AtMost(ty.highest()?)]));
    ends.filter(|ends| are_proved(unit, function, session, &[], ends)).unwrap_or_default()
}

/// Whether, on any arguments, some value keeps both the known bounds and a new one. [`bound_step`] assumes them all of
/// calls that are not smaller, where a contradiction would prove anything.
fn leaves_room(known: &[Fact], fact: &Fact) -> bool {
    let all = || known.iter().chain([fact]);
    let least = all().filter_map(|it| if let Fact::AtLeast(least) = it { Some(least) } else { None }).max();
    let most = all().filter_map(|it| match it {
        Fact::AtMost(most) => Some(most.clone()),
        Fact::AtMostLength(_) => Some(Int::ZERO),
        Fact::Fits | Fact::AtLeast(_) | Fact::Split { .. } | Fact::Prefix { .. } => None,
    });
    least.zip(most.min()).is_none_or(|(least, most)| *least <= most)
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
        ExprKind::Builtin(crate::builtin::Builtin::WrappingAdd, _) => {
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
    groups
}

/// Whether a guess holds on some arguments, where the function gives `value`. `None` if they say nothing about it.
fn test<'a>(world: World<'a>, function: &'a SpecFn, fact: &Fact, args: &[Value], value: &Value) -> Option<bool> {
    let with = |args: &[Value], param: usize, new: Value| [&args[..param], &[new], &args[param + 1..]].concat();
    let on = |args: &[Value], param, elements: &[Value]| {
        world.apply(function, with(args, param, Value::seq(elements.to_vec())))
    };
    let (param, combiner, proper) = match fact {
        Fact::Fits => return Some(world.fits(value, &function.returns)),
        Fact::AtLeast(least) => return Some(value.as_int() >= least),
        Fact::AtMost(most) => return Some(value.as_int() <= most),
        Fact::AtMostLength(param) => return Some(*value.as_int() <= args[*param].parts().len().into()),
        Fact::Prefix { sequence, end } => {
            let prefix = args[*sequence].parts().get(..usize::try_from(args[*end].as_int()).ok()?)?;
            return Some(on(args, *sequence, prefix).as_ref() == Some(value));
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

/// `guesses` is one fact, or several bounds on an integer.
fn are_proved(unit: &Unit, function: &SpecFn, session: &Session, known: &[Fact], guesses: &[Fact]) -> bool {
    let fact = &guesses[0];
    let mut encoder = Encoder::new(unit, &unit.definitions);
    let is_bound = !matches!(fact, Fact::Split { .. } | Fact::Prefix { .. });
    if is_bound {
        encoder = encoder.withholding(&unit.cycle);
    }
    let func = encoder.func(Meaning::SpecFn(function.name.clone()));
    known.iter().for_each(|fact| encoder.learn(&function.name, fact.clone()));
    for member in members_for(unit, fact).filter(|_| is_bound) {
        guesses.iter().for_each(|bound| encoder.learn(member, bound.clone()));
    }
    let definition = encoder.definition(func);
    let args = unknown_arguments(&mut encoder, &definition);
    let (facts, claim) = match *fact {
        Fact::Split { param, ref combiner, proper } => {
            split_step(&mut encoder, Split { definition: &definition, param, combiner, proper }, &args)
        }
        Fact::Prefix { sequence, end } => prefix_step(&mut encoder, &definition, sequence, end, &args),
        Fact::Fits | Fact::AtLeast(_) | Fact::AtMost(_) | Fact::AtMostLength(_) => {
            let steps: Vec<Term> = guesses.iter().map(|bound| bound_step(&mut encoder, unit, bound)).collect();
            (Term::TRUE, encoder.terms.all(steps))
        }
    };
    session.search(facts, claim).finish(&mut encoder, Effort::Quick) == Verdict::Proved && !encoder.is_too_large()
}

/// The functions of the cycle that a bound is about: the integer ones, or for [`Fact::Fits`] the others.
fn members_for<'u>(unit: &'u Unit, fact: &'u Fact) -> impl Iterator<Item = &'u Name> {
    unit.cycle
        .iter()
        .filter(|member| unit.definitions.spec_fns[*member].returns.as_int().is_some() != (*fact == Fact::Fits))
}

fn unknown_arguments(encoder: &mut Encoder, definition: &Definition) -> Vec<Term> {
    definition.params.iter().map(|&param| encoder.terms.constant(encoder.terms.sort(param))).collect()
}

/// The text of each of the cycle's integer functions keeps the bound if their calls do. The definitions are withheld,
/// so the bound can be assumed of every call: those that matter are smaller, and the others could be anything.
fn bound_step(encoder: &mut Encoder, unit: &Unit, fact: &Fact) -> Term {
    let mut claims = Vec::new();
    for member in members_for(unit, fact) {
        let func = encoder.func(Meaning::SpecFn(member.clone()));
        let (definition, no_fuel) = (encoder.definition(func), encoder.fuel(0));
        let args = unknown_arguments(encoder, &definition);
        let (applies, text) =
            (definition.applies(&mut encoder.terms, &args), definition.unfold(&mut encoder.terms, no_fuel, &args));
        let holds = bound(encoder, &definition, fact, &args, text).unwrap_or(Term::FALSE);
        claims.push(encoder.terms.implies(applies, holds));
    }
    encoder.terms.all(claims)
}

/// By induction on the length of the view: the split is assumed of the view without its first element, and without
/// its last, with the other arguments as they are or as any recursive call passes them.
fn split_step(encoder: &mut Encoder, split: Split, args: &[Term]) -> (Term, Term) {
    let (definition, cut, fuel) = (split.definition, encoder.terms.constant(Sort::INT), encoder.full_fuel());
    let statement = |encoder: &mut Encoder, args: &[Term]| {
        let view = definition.view(args, split.param);
        let pieces = [View { to: cut, ..view }, View { from: cut, ..view }].map(|piece| (piece, Some(fuel)));
        let premises = [definition.applies(&mut encoder.terms, args), split.allows(encoder, view, cut)];
        let (premise, equation) = (encoder.terms.all(premises), split.equation(encoder, fuel, args, pieces));
        encoder.terms.implies(premise, equation)
    };
    let (view, text) = (definition.view(args, split.param), definition.unfold(&mut encoder.terms, fuel, args));
    let calls = encoder.terms.subterms([text]).into_iter();
    let calls =
        calls.filter(|&term| encoder.terms.func(term) == Some(definition.func) && encoder.terms.is_closed(term));
    let others: Vec<Vec<Term>> =
        calls.map(|call| encoder.terms.args(call)[1..].to_vec()).chain([args.to_vec()]).collect();
    let shorter = [
        View { from: encoder.terms.offset(view.from, 1), ..view },
        View { to: encoder.terms.offset(view.to, -1), ..view },
    ];
    let mut hypotheses = Vec::new();
    for other in others {
        hypotheses.extend(shorter.map(|view| statement(encoder, &definition.with_view(&other, split.param, view))));
    }
    (encoder.terms.all(hypotheses), statement(encoder, args))
}

/// By induction on the integer, where that is positive.
fn prefix_step(
    encoder: &mut Encoder,
    definition: &Definition,
    sequence: usize,
    end: usize,
    args: &[Term],
) -> (Term, Term) {
    let (others, fuel) = (unknown_arguments(encoder, definition), encoder.full_fuel());
    let (view, other_view) = (definition.view(args, sequence), definition.view(&others, sequence));
    let count = args[definition.layout[end].0];
    let mut statement = |count| {
        let mine = definition.with_value(args, end, count);
        let theirs = definition.with_view(&mine, sequence, other_view);
        let agrees = agree(encoder, view, other_view, count);
        let terms = &mut encoder.terms;
        let premises = [definition.applies(terms, &mine), definition.applies(terms, &theirs), agrees];
        let [a, b] = [&mine, &theirs].map(|args| definition.call(terms, Some(fuel), args));
        let (premise, same, less) = (terms.all(premises), terms.identical(a, b), terms.offset(count, -1));
        (terms.implies(premise, same), less)
    };
    let (claim, less) = statement(count);
    let (hypothesis, _) = statement(less);
    let is_positive = encoder.terms.le(Term::ONE, count);
    (encoder.terms.implies(is_positive, hypothesis), claim)
}
