//! Guesses at a loop's `dec`: terms that fell in every round of the traces, and stayed at or above zero.

use super::{
    build::{self, as_comparison, distinct, is_integer, number, parts},
    goals,
    linear::{Sum, difference, offset},
    loop_traces::{Column, LoopTraces},
};
use crate::{
    ir::{CompareOp, Expr, ExprKind, Int, Ty, streams::UNREAD},
    search::variant::made_up,
};

const MAX_MEASURES: usize = 5;

/// The likeliest first.
pub(super) fn guess(loop_traces: &LoopTraces) -> Vec<Expr> {
    let columns: Vec<Column> =
        distinct(terms(loop_traces)).into_iter().filter_map(|term| loop_traces.column(term)).collect();
    let steps = |column: &Column| -> Vec<(bool, bool)> {
        let step = |(before, after): (usize, usize)| {
            let (before, after) = (&column.values[before], &column.values[after]);
            (Int::ZERO <= *after && after < before, after == before)
        };
        loop_traces.rounds().map(step).collect()
    };
    let falling = columns.iter().filter(|column| steps(column).iter().all(|(falls, _)| *falls));
    let mut measures: Vec<Expr> = falling.map(|column| column.expr.clone()).take(MAX_MEASURES).collect();
    for first in columns.iter().filter(|it| steps(it).iter().all(|(falls, stays)| *falls || *stays)) {
        let takes_over = |second: &&Column| steps(first).iter().zip(steps(second)).all(|(a, b)| a.0 || b.0);
        let second = columns.iter().find(takes_over).filter(|_| measures.len() < MAX_MEASURES);
        measures.extend(second.filter(|_| steps(first).iter().any(|(_, stays)| *stays)).map(|it| pair(first, it)));
    }
    measures
}

fn pair(first: &Column, second: &Column) -> Expr {
    let fields = vec![(0, first.expr.clone()), (1, second.expr.clone())];
    made_up(Ty::Tuple([Ty::INT, Ty::INT].into()), ExprKind::Construct { variant: 0, fields, base: None })
}

fn left_to_read(loop_traces: &LoopTraces, place: &Expr) -> Option<Expr> {
    let (name, unread) = loop_traces.function.definitions.spec_fns.get_key_value(UNREAD)?;
    let call = || made_up(unread.returns.clone(), ExprKind::SpecCall(name.clone(), vec![place.clone()]));
    (place.ty.peeled() == unread.params[0].ty.peeled()).then(|| build::length(&call()))
}

fn terms(loop_traces: &LoopTraces) -> Vec<Expr> {
    let mut gaps = Vec::new();
    let tests = loop_traces.resolved(&loop_traces.outline.conditions);
    for (left, op, right) in tests.iter().flat_map(parts).filter_map(as_comparison).filter(|it| is_integer(it.0)) {
        let (rising, falling) = (difference(right, left), difference(left, right));
        gaps.extend(if matches!(op, CompareOp::Gt | CompareOp::Ge) { [falling, rising] } else { [rising, falling] });
    }
    gaps.retain(|gap| loop_traces.varies(gap) && loop_traces.can_see(gap));
    let moving = || loop_traces.moving.iter().map(|column| &column.expr);
    let mut terms: Vec<Expr> =
        gaps.iter().flat_map(|gap| [gap.clone(), offset(gap, 1)]).chain(moving().cloned()).collect();
    let ends = loop_traces.fixed.iter().chain(&loop_traces.moving).map(|column| &column.expr);
    terms.extend(ends.flat_map(|end| moving().flat_map(move |at| [0, 1].map(|by| offset(&difference(end, at), by)))));
    // Two cursors that take turns, as in a merge.
    let turns: Vec<Expr> = gaps.iter().step_by(2).chain(moving()).cloned().collect();
    let sums = turns.iter().enumerate().flat_map(|(at, a)| turns[..at].iter().map(|b| Sum::of(b).plus(1, a).expr()));
    terms.extend(sums.collect::<Vec<_>>());
    for flag in loop_traces.places.iter().filter(|place| place.ty == Ty::Bool && loop_traces.varies(place)) {
        let count = |[set, clear]: [u8; 2]| {
            let [set, clear] = [set, clear].map(|value| Box::new(number(value)));
            made_up(Ty::INT, ExprKind::If(Box::new(flag.clone()), set, Some(clear)))
        };
        terms.extend([[0, 1], [1, 0]].map(count));
    }
    terms.extend(loop_traces.places.iter().filter_map(|place| left_to_read(loop_traces, place)));
    let calls = goals::seeds(loop_traces).into_iter().filter(is_integer);
    terms.extend(calls.flat_map(|call| [goals::variants(loop_traces, &call, 1), vec![call]].concat()));
    // A value that grows until it would overflow.
    let room = |at: &Expr| Some(difference(&super::bounds::spelled(at.ty.as_int()?.highest()?), at));
    terms.extend(moving().filter_map(room));
    terms.retain(|term| loop_traces.varies(term) && !build::has_combinator(term));
    terms
}
