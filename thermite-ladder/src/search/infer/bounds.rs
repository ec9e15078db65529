//! Guesses that order integers: against each other, against constants, and against the number of rounds.

use dashu_int::ops::{Abs, Gcd};

use super::{
    build::{arith, as_comparison, compare, equal, logic, number},
    linear::{Sum, difference, offset},
    loop_traces::{Column, LoopTraces},
};
use crate::ir::{ArithOp, BinaryOp, BitOp, CompareOp, Expr, ExprKind, Int, LogicOp};

/// How many of the nearest constants are tried on each side of a value.
const NEAREST: usize = 3;

pub(super) fn orders(loop_traces: &LoopTraces) -> Vec<Expr> {
    let mut guesses = between_variables(loop_traces);
    for moving in &loop_traces.moving {
        guesses.extend(by_constants(loop_traces, moving));
        guesses.extend(congruence(loop_traces, moving));
    }
    for compound in &loop_traces.compound {
        guesses.extend(loop_traces.fixed.iter().flat_map(|fixed| between(compound, fixed)));
    }
    guesses.extend(relaxed_guards(loop_traces));
    guesses
}

pub(super) fn between_variables(loop_traces: &LoopTraces) -> Vec<Expr> {
    let others = |position: usize| loop_traces.moving[position + 1..].iter().chain(&loop_traces.fixed);
    loop_traces
        .moving
        .iter()
        .enumerate()
        .flat_map(|(at, moving)| others(at).flat_map(|it| between(moving, it)))
        .collect()
}

fn between(a: &Column, b: &Column) -> Vec<Expr> {
    let gaps = || a.values.iter().zip(&b.values).map(|(a, b)| a - b);
    let (Some(least), Some(most)) = (gaps().min(), gaps().max()) else { return Vec::new() };
    let at_most = |(low, high, gap): (&Column, &Column, Int)| match i8::try_from(gap.max(Int::NEG_ONE)) {
        Ok(-1) => [CompareOp::Lt, CompareOp::Le].map(|op| compare(&low.expr, op, &high.expr)).to_vec(),
        Ok(gap @ (0 | 1)) => vec![compare(&low.expr, CompareOp::Le, &offset(&high.expr, gap.into()))],
        _ => Vec::new(),
    };
    if least == most { Vec::new() } else { [(a, b, most), (b, a, -least)].into_iter().flat_map(at_most).collect() }
}

fn by_constants(loop_traces: &LoopTraces, column: &Column) -> Vec<Expr> {
    let (Some(least), Some(most)) = (column.values.iter().min(), column.values.iter().max()) else { return vec![] };
    let (lowest, highest) = range(&column.expr, None).unzip();
    let mut constants = loop_traces.function.literals.clone();
    constants.extend([0, 1].map(|value| (value.into(), number(value))));
    constants.sort_by(|a, b| a.0.cmp(&b.0));
    constants.dedup_by(|a, b| a.0 == b.0);
    let above = constants.iter().filter(|(value, _)| value >= most && Some(value) <= highest.as_ref());
    let above: Vec<_> = above.clone().take(NEAREST).chain(above.skip(NEAREST).last()).collect();
    let below = constants.iter().rev().filter(|(value, _)| value <= least && Some(value) > lowest.as_ref());
    let mut guesses = Vec::new();
    for (value, constant) in above {
        guesses.extend((value > most).then(|| compare(&column.expr, CompareOp::Lt, constant)));
        guesses.extend((Some(value) < highest.as_ref()).then(|| compare(&column.expr, CompareOp::Le, constant)));
    }
    guesses.extend(below.take(NEAREST).map(|(_, constant)| compare(&column.expr, CompareOp::Ge, constant)));
    guesses
}

/// For a value that moves in steps of more than one.
fn congruence(loop_traces: &LoopTraces, column: &Column) -> Option<Expr> {
    let steps = loop_traces.rounds().map(|(before, after)| (&column.values[after] - &column.values[before]).abs());
    let stride = steps.filter(|step| !step.is_zero()).reduce(|a, b| a.gcd(b).into()).filter(|it| *it > Int::ONE)?;
    let start = loop_traces.initial(&column.expr)?;
    let guess = equal(&arith(&difference(&column.expr, &start), ArithOp::Rem, &number(stride)), &number(0));
    loop_traces.always(&guess).then_some(guess)
}

/// `while i < n` leaves `i <= n`, unless it started beyond.
pub(super) fn relaxed_guards(loop_traces: &LoopTraces) -> Vec<Expr> {
    let mut guesses = Vec::new();
    for (left, op, right) in loop_traces.resolved(&loop_traces.outline.guards).iter().filter_map(as_comparison) {
        let sides = match op {
            CompareOp::Lt | CompareOp::Le => vec![(left, right)],
            CompareOp::Gt | CompareOp::Ge => vec![(right, left)],
            CompareOp::Ne | CompareOp::Eq => vec![(left, right), (right, left)],
        };
        for (low, high) in sides.into_iter().filter(|(low, _)| super::build::is_integer(low)) {
            let bound = |slack| compare(low, CompareOp::Le, &offset(high, slack));
            let moving = if loop_traces.varies(low) { low } else { high };
            let idle = loop_traces.initial(moving).map(|start| equal(moving, &start));
            let unless_idle = |bound: Expr| Some(logic(&bound, LogicOp::Or, idle.as_ref()?));
            let mut weaker_and_weaker = (0..=1).flat_map(|slack| [Some(bound(slack)), unless_idle(bound(slack))]);
            guesses.extend(weaker_and_weaker.find_map(|guess| guess.filter(|guess| loop_traces.always(guess))));
        }
    }
    guesses
}

/// A total is within so much for each round, which is what keeps it from overflowing.
pub(super) fn totals(loop_traces: &LoopTraces) -> Vec<Expr> {
    let mut guesses = Vec::new();
    for total in &loop_traces.moving {
        let Some(start) = loop_traces.initial(&total.expr) else { continue };
        let increments = loop_traces.increments(&total.expr);
        for progress in progress(loop_traces).into_iter().filter(|it| !super::build::mentions(it, &total.expr)) {
            for (op, rates) in [CompareOp::Le, CompareOp::Ge].into_iter().zip(rates(loop_traces, total, &increments)) {
                let guess = |rate: &Expr| {
                    let (weight, gained) = match &rate.kind {
                        ExprKind::Int(rate) if rate.abs().is_one() => (rate.clone(), progress.clone()),
                        _ => (Int::ONE, arith(&progress, ArithOp::Mul, rate)),
                    };
                    compare(&total.expr, op, &Sum::of(&start).plus(weight, &gained).expr())
                };
                let holding: Vec<Expr> = rates.iter().map(guess).filter(|guess| loop_traces.always(guess)).collect();
                let loosest = holding.iter().skip(NEAREST).last();
                guesses.extend(holding.iter().take(NEAREST).chain(loosest).cloned());
            }
        }
    }
    guesses
}

/// Terms that count the rounds so far, also those of an inner loop.
fn progress(loop_traces: &LoopTraces) -> Vec<Expr> {
    let counted = |column: &Column| {
        let start = loop_traces.initial(&column.expr)?;
        let always = |order| loop_traces.rounds().all(|(a, b)| column.values[a].cmp(&column.values[b]) == order);
        let rising = always(std::cmp::Ordering::Less).then(|| difference(&column.expr, &start));
        rising.or_else(|| always(std::cmp::Ordering::Greater).then(|| difference(&start, &column.expr)))
    };
    let rounds: Vec<Expr> = loop_traces.cursors().into_iter().filter_map(counted).take(2).collect();
    let position = loop_traces.function.loops.iter().position(|outline| outline.site == loop_traces.outline.site);
    let inner = loop_traces.function.loops.iter().filter(|outline| outline.outer.last() == position.as_ref());
    let ends = inner.flat_map(|outline| &outline.guards).filter_map(as_comparison).map(|(.., end)| end.clone());
    let ends: Vec<Expr> =
        loop_traces.resolved(&ends.collect::<Vec<_>>()).into_iter().filter(|it| !loop_traces.varies(it)).collect();
    let nested = rounds.iter().flat_map(|outer| ends.iter().map(|end| arith(outer, ArithOp::Mul, end)));
    rounds.iter().cloned().chain(nested).collect()
}

/// What one round may add at most, and at least; the tightest first.
fn rates(loop_traces: &LoopTraces, total: &Column, increments: &[Expr]) -> [Vec<Expr>; 2] {
    let limits = || loop_traces.function.literals.iter().map(|(value, _)| value).filter(|value| **value > Int::ONE);
    let [mut most, mut least] = [vec![Int::ONE], vec![Int::NEG_ONE]];
    for cap in limits().map(Some).chain([None]) {
        let (lows, highs): (Vec<Int>, Vec<Int>) = increments.iter().filter_map(|step| range(step, cap)).unzip();
        most.extend([highs.iter().max().cloned(), Some(highs.iter().sum())].into_iter().flatten());
        least.extend(lows.into_iter().min());
    }
    let (lowest, highest) = range(&total.expr, None).unwrap_or_default();
    // The most that leaves room for as many rounds as a literal says.
    for rounds in limits().filter(|_| !increments.is_empty()) {
        most.push(&highest / rounds);
        least.push(&lowest / rounds);
    }
    most.retain(|rate| Int::ZERO < *rate && *rate < highest);
    least.retain(|rate| *rate < Int::ZERO && (lowest < *rate || rate.abs().is_one()));
    let fixed = loop_traces.fixed.iter().map(|column| &column.expr);
    let fixed = fixed.filter(|term| increments.iter().any(|step| super::build::mentions(step, term)));
    let mut rates = [most, least].map(|mut rates| {
        rates.sort_by_key(|rate| rate.abs());
        rates.dedup();
        rates.into_iter().map(spelled).collect::<Vec<_>>()
    });
    rates[0].splice(0..0, fixed.cloned());
    rates
}

/// The end of a type's range by its name.
pub(super) fn spelled(value: Int) -> Expr {
    let ends = crate::ir::IntTy::ALL.into_iter().flat_map(|ty| [(ty, "MAX", ty.highest()), (ty, "MIN", ty.lowest())]);
    let named = ends.into_iter().find(|(.., end)| end.as_ref() == Some(&value) && !value.is_zero());
    named.map_or_else(
        || number(value.clone()),
        |(ty, end, _)| {
            let kind = ExprKind::Const(format!("{}::{end}", ty.name()).into(), crate::ir::Value::Int(value.clone()));
            crate::search::variant::made_up(crate::ir::Ty::Int(ty), kind)
        },
    )
}

/// The least and the most that an expression can be by its types, if no variable in it is further from 0 than `cap`.
pub(crate) fn range(expr: &Expr, cap: Option<&Int>) -> Option<(Int, Int)> {
    let hull = |ends: &[Int]| ends.iter().min().cloned().zip(ends.iter().max().cloned());
    let own = || expr.ty.as_int().and_then(|ty| ty.lowest().zip(ty.highest()));
    match &expr.kind {
        ExprKind::Int(value) | ExprKind::Const(_, crate::ir::Value::Int(value)) => Some((value.clone(), value.clone())),
        ExprKind::Builtin(crate::ir::builtin::Builtin::ByteAt, _) => Some((Int::ZERO, u8::MAX.into())),
        ExprKind::Cast(inner, _) if inner.ty == crate::ir::Ty::Bool => Some((Int::ZERO, Int::ONE)),
        ExprKind::Cast(inner, to) => {
            range(inner, cap).filter(|(low, high)| to.contains(low) && to.contains(high)).or_else(own)
        }
        ExprKind::If(_, then, Some(otherwise)) => {
            let ((a, b), (c, d)) = (range(then, cap)?, range(otherwise, cap)?);
            hull(&[a, b, c, d])
        }
        ExprKind::Binary(op @ (BinaryOp::Arith(_) | BinaryOp::Bit(BitOp::And)), left, right) => {
            let ((a, b), (c, d)) = (range(left, cap)?, range(right, cap)?);
            match op {
                BinaryOp::Arith(ArithOp::Add) => Some((a + c, b + d)),
                BinaryOp::Arith(ArithOp::Sub) => Some((a - d, b - c)),
                BinaryOp::Arith(ArithOp::Mul) => hull(&[&a * &c, &a * &d, &b * &c, &b * &d]),
                _ if a < Int::ZERO || c < Int::ZERO => own(),
                BinaryOp::Arith(ArithOp::Div) => Some((Int::ZERO, b / c.max(Int::ONE))),
                BinaryOp::Arith(_) => Some((Int::ZERO, b.min(d - 1))),
                _ => Some((Int::ZERO, b.min(d))),
            }
        }
        _ => own().map(|(low, high)| match cap {
            Some(cap) => (low.max(-cap), high.min(cap.clone())),
            None => (low, high),
        }),
    }
}
