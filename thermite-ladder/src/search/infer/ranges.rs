//! Guesses that something holds at each index of a range: the widest ranges over which the traces bear it out.

use super::{
    build::{self, as_element, compare, distinct, element, equal, length, mentions, not, number, parts, same_shape},
    filtering::{self, Condition, MIN_SUPPORT},
    goals,
    linear::{Sum, offset},
    loop_traces::{Column, LoopTraces},
};
use crate::ir::{CompareOp, Domain, Expr, ExprKind, Int, LogicOp, Ty};

/// Only the indices below this are looked at.
const WINDOW: u32 = 24;
const MAX_ENDS: usize = 20;
const MAX_CLAIMS: usize = 240;
const MAX_BRANCHES: usize = 2;
const MAX_WIDEST: usize = 3;

/// A range, under a condition, with the indices that it covers in each state as a bit set.
struct Span<'s> {
    ends: [&'s Column; 2],
    condition: &'s Condition,
    covers: Vec<u32>,
}

/// Each guess, and whether it needs a condition on a position.
pub(super) fn guesses(loop_traces: &LoopTraces, conditions: &[Condition], seeds: &[Expr]) -> Vec<(Expr, bool)> {
    let ends = ends(loop_traces, seeds);
    let pairs = ends.iter().flat_map(|from| ends.iter().map(move |to| [from, to]));
    let spans: Vec<Span> = pairs.flat_map(|ends| conditions.iter().filter_map(move |it| span(ends, it))).collect();
    let mut guesses = Vec::new();
    for claim in claims(loop_traces, seeds) {
        for (span, wanted) in widest(loop_traces, &spans, &claim) {
            let body = if wanted { claim.clone() } else { not(&claim) };
            let all = build::forall_range(loop_traces.function.index, &span.ends[0].expr, &span.ends[1].expr, &body);
            let guess = span.condition.guarding(&all);
            guesses.extend(loop_traces.varies(&guess).then_some((guess, !span.condition.is_a_mode)));
        }
    }
    guesses
}

fn span<'s>(ends: [&'s Column; 2], condition: &'s Condition) -> Option<Span<'s>> {
    let below = |end: &Int| (1 << u32::try_from(end.max(&Int::ZERO)).unwrap_or(WINDOW).min(WINDOW)) - 1;
    let cover = |at: usize| {
        let [from, to] = ends.map(|end| &end.values[at]);
        let is_empty = !condition.holds[at] || from >= to;
        if is_empty { Some(0) } else { (*from >= Int::ZERO).then(|| below(to) & !below(from)) }
    };
    let covers: Vec<u32> = (0..condition.holds.len()).map(cover).collect::<Option<_>>()?;
    let support = |least| covers.iter().filter(|cover| cover.count_ones() >= least).count();
    (support(1) >= MIN_SUPPORT && support(2) > 0).then_some(Span { ends, condition, covers })
}

/// The spans throughout which the claim holds, or fails, and that lie within no other.
fn widest<'s>(loop_traces: &LoopTraces, spans: &'s [Span<'s>], claim: &Expr) -> Vec<(&'s Span<'s>, bool)> {
    let mut open: Vec<(&Span, bool)> = spans.iter().flat_map(|span| [(span, true), (span, false)]).collect();
    for at in loop_traces.scattered() {
        let asked = open.iter().fold(0, |asked, (span, _)| asked | span.covers[at]);
        let mut found = [0, 0];
        for index in (0..WINDOW).filter(|index| asked >> index & 1 == 1) {
            if let Some(value) = loop_traces.value(&loop_traces.heads[at], Some(index.into()), claim) {
                found[usize::from(value.is_true())] |= 1 << index;
            }
        }
        open.retain(|(span, wanted)| span.covers[at] & !found[usize::from(*wanted)] == 0);
    }
    open.sort_by_cached_key(|(span, _)| {
        let breadth: u32 = span.covers.iter().map(|cover| cover.count_ones()).sum();
        (span.condition.expr.is_some(), u32::MAX - breadth, span.ends.map(|end| build::size(&end.expr)))
    });
    let mut widest: Vec<(&Span, bool)> = Vec::new();
    for (span, wanted) in open {
        let rivals = || widest.iter().filter(|(_, other)| *other == wanted).map(|(other, _)| other);
        let is_within = |other: &&Span| span.covers.iter().zip(&other.covers).all(|(own, other)| own & !other == 0);
        if rivals().count() < MAX_WIDEST && !rivals().any(is_within) {
            widest.push((span, wanted));
        }
    }
    widest
}

/// Where a range may start or end. No two are the same in all states.
fn ends(loop_traces: &LoopTraces, seeds: &[Expr]) -> Vec<Column> {
    let cursors = loop_traces.cursors().into_iter().chain(loop_traces.outer_cursors()).chain(&loop_traces.compound);
    let cursors: Vec<Expr> = cursors.map(|column| column.expr.clone()).collect();
    let mut ends = [vec![number(0)], cursors.clone()].concat();
    ends.extend(loop_traces.sequences().map(length));
    for seed in seeds {
        if let ExprKind::Quantifier(quantifier) = &seed.kind
            && let Domain::Range(from, to) = &quantifier.domain
        {
            ends.extend([from.clone(), to.clone()]);
        }
    }
    ends.extend(cursors.iter().filter_map(|cursor| loop_traces.initial(cursor)));
    ends.extend(cursors.iter().map(|cursor| offset(cursor, 1)));
    ends.extend(loop_traces.fixed.iter().map(|column| column.expr.clone()).filter(|term| term.ty == Ty::USIZE));
    ends.push(number(1));
    let mut columns: Vec<Column> = Vec::new();
    for column in distinct(ends).into_iter().filter_map(|end| loop_traces.column(end)) {
        if columns.len() < MAX_ENDS && columns.iter().all(|other| other.values != column.values) {
            columns.push(column);
        }
    }
    columns
}

/// What may be said of the index `k`.
fn claims(loop_traces: &LoopTraces, seeds: &[Expr]) -> Vec<Expr> {
    let index = build::local(loop_traces.function.locals(), loop_traces.function.index);
    let of_goals = distinct(goals::bodies(loop_traces, seeds));
    let mut claims = of_goals.clone();
    claims.extend(unchanged(loop_traces, &index));
    claims.extend(of_the_body(loop_traces, &index));
    claims.extend(of_elements(loop_traces, &index));
    claims.extend(of_goals.iter().flat_map(|claim| goals::variants(loop_traces, claim, 1)));
    claims.retain(|claim| mentions(claim, &index) && loop_traces.can_see(claim) && !build::has_combinator(claim));
    distinct(claims).into_iter().take(MAX_CLAIMS).collect()
}

fn unchanged(loop_traces: &LoopTraces, index: &Expr) -> Vec<Expr> {
    let mut claims = Vec::new();
    for written in loop_traces.sequences().filter(|sequence| loop_traces.varies(sequence)) {
        for source in loop_traces.sequences().filter(|it| !loop_traces.varies(it) && same_shape(&it.ty, &written.ty)) {
            let mirrored = Sum::of(&length(source)).plus(-1, &number(1)).plus(-1, index).expr();
            claims.extend([index, &mirrored].map(|at| equal(&element(written, index), &element(source, at))));
        }
    }
    claims
}

/// What a round tests or stores at its own position, said of any.
fn of_the_body(loop_traces: &LoopTraces, index: &Expr) -> Vec<Expr> {
    let at_first = |part: &Expr| {
        let is_written = part.ty.element().is_some() && part.place_root().is_some() && loop_traces.varies(part);
        is_written.then(|| loop_traces.initial(part)).flatten()
    };
    let tests = loop_traces.outline.conditions.iter().flat_map(goals::pieces).filter(|piece| piece.ty == Ty::Bool);
    let mut facts: Vec<Expr> = tests.map(|test| loop_traces.inlined(&test)).collect();
    facts.extend(facts.iter().map(|test| build::replaced(test, &at_first)).collect::<Vec<_>>());
    let (mut claims, tests) = (Vec::new(), loop_traces.resolved(&loop_traces.outline.conditions));
    let branches: Vec<Expr> = tests.iter().filter(|it| !loop_traces.outline.guards.contains(it)).cloned().collect();
    let mut stored = Vec::new();
    for (place, value) in
        loop_traces.outline.stores.iter().filter(|(place, _)| place.any(|it| as_element(it).is_some()))
    {
        let (place, value) = (loop_traces.inlined(place), loop_traces.inlined(value));
        let appended = as_element(&place).filter(|(sequence, at)| length(sequence) == **at);
        for value in [build::replaced(&value, &at_first), value] {
            claims.extend(as_element(&place).into_iter().flat_map(|to| in_step(loop_traces, to, &value, index)));
            stored.push(equal(&appended.map_or(place.clone(), |(sequence, _)| element(sequence, index)), &value));
        }
    }
    let stored = distinct(stored);
    facts.extend(stored.iter().cloned());
    for test in branches.iter().take(MAX_BRANCHES).flat_map(|test| [test.clone(), not(test)]) {
        facts.extend(stored.iter().map(|fact| build::logic(&test, LogicOp::Implies, fact)));
    }
    for fact in distinct(facts) {
        let subscripts = parts(&fact).into_iter().filter_map(as_element).map(|(_, at)| at.clone());
        let positions = subscripts.chain(loop_traces.cursors().into_iter().map(|column| column.expr.clone()));
        claims.extend(distinct(positions).iter().map(|position| build::substituted(&fact, position, index)));
    }
    claims
}

/// A store at one cursor of what is read at another, which started elsewhere and moves with it or against it.
fn in_step(loop_traces: &LoopTraces, (target, at): (&Expr, &Expr), value: &Expr, index: &Expr) -> Vec<Expr> {
    let Some(start) = loop_traces.initial(at).filter(|_| loop_traces.varies(at)) else { return Vec::new() };
    let mut claims = Vec::new();
    for cursor in loop_traces.cursors().into_iter().map(|it| &it.expr).filter(|it| *it != at && mentions(value, it)) {
        let Some(first) = loop_traces.initial(cursor) else { continue };
        for (direction, lag) in [(1, 0), (-1, 0), (-1, -1)] {
            let then = Sum::of(&first).plus(direction, index).plus(-direction, &start).plus(lag, &number(1)).expr();
            claims.push(equal(&element(target, index), &build::substituted(value, cursor, &then)));
        }
    }
    claims
}

/// How an element compares with a value in sight.
fn of_elements(loop_traces: &LoopTraces, index: &Expr) -> Vec<Expr> {
    let mut claims = Vec::new();
    for sequence in loop_traces.sequences_in_use() {
        let each = element(sequence, index);
        claims.extend(filtering::variant_tests(loop_traces, &each));
        claims.extend((each.ty == Ty::Bool).then(|| each.clone()));
        let values = loop_traces.places.iter().filter(|place| place.ty == each.ty).cloned();
        let picked = loop_traces.resolved(&loop_traces.outline.subscripts).into_iter().map(|at| element(sequence, &at));
        let ops: &[_] = if build::is_integer(&each) { &[CompareOp::Lt, CompareOp::Le] } else { &[] };
        for other in values.chain(picked.take(3)) {
            claims.extend(ops.iter().chain([&CompareOp::Eq]).map(|op| compare(&each, *op, &other)));
        }
        // The least and the most of the numbers that are stored bound what a later loop reads.
        let stored =
            loop_traces.outline.stores.iter().filter(|(place, _)| as_element(place).is_some_and(|it| it.0 == sequence));
        let is_stored = |literal: &Expr| stored.clone().any(|(_, value)| mentions(value, literal));
        let literals = loop_traces.function.literals.iter().filter(|(_, it)| !ops.is_empty() && is_stored(it));
        let most = literals.clone().max_by_key(|(value, _)| value);
        claims.extend(most.into_iter().flat_map(|(_, most)| ops.iter().map(|op| compare(&each, *op, most))));
        claims.extend(literals.min_by_key(|(value, _)| value).map(|(_, least)| compare(&each, CompareOp::Ge, least)));
    }
    claims
}
