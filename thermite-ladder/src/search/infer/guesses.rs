//! All the guesses about one loop, in waves: the likeliest and the cheapest first.

use super::{
    bounds,
    build::{self, arith, distinct, element, equal, is_integer, same_shape},
    equations::Basis,
    filtering::{self, Condition},
    goals,
    linear::offset,
    loop_traces::LoopTraces,
    ranges,
};
use crate::ir::{ArithOp, Expr, ExprKind, Ty, builtin::Builtin};

const MAX_SPEC_TERMS: usize = 160;

/// Each wave adds to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wave {
    /// Orders and linear equations among the integers.
    Numbers,
    /// The goals with one part changed, ranges, products and spec terms.
    Shapes,
    /// The goals with two parts changed.
    Variations,
    /// What holds only from or up to some position.
    Cases,
}

impl Wave {
    pub(super) const ALL: [Wave; 4] = [Wave::Numbers, Wave::Shapes, Wave::Variations, Wave::Cases];
}

pub(super) struct Guess {
    pub(super) claim: Expr,
    pub(super) wave: Wave,
    /// Whether it is so cheap for the solver that it is tried even if another seems to say as much.
    pub(super) is_cheap: bool,
}

/// What is first thought of in a wave, which may be kept for a later one.
pub(super) fn guess(loop_traces: &LoopTraces, wave: Wave) -> Vec<Guess> {
    let plain = |claims: Vec<Expr>, is_cheap| claims.into_iter().map(move |claim| Guess { claim, wave, is_cheap });
    let sifted = |(claim, is_a_case): (Expr, bool)| Guess {
        claim,
        wave: if is_a_case { Wave::Cases } else { wave },
        is_cheap: false,
    };
    if loop_traces.heads.is_empty() || wave == Wave::Cases {
        return Vec::new();
    }
    let (basis, linear) = Basis::of_variables(loop_traces);
    if wave == Wave::Numbers {
        return plain([bounds::orders(loop_traces), linear, bounds::totals(loop_traces)].concat(), true).collect();
    }
    let (conditions, seeds) = (filtering::conditions(loop_traces), goals::seeds(loop_traces));
    let changes = if wave == Wave::Shapes { 1 } else { 2 };
    let mut guesses = Vec::new();
    let (mut claims, mut terms) = (Vec::new(), Vec::new());
    for seed in &seeds {
        let variants = [vec![seed.clone()], goals::variants(loop_traces, seed, changes)].concat();
        if seed.ty != Ty::Bool {
            claims.extend(variants.iter().flat_map(|variant| relations(loop_traces, seed, variant)));
        }
        if seed.ty == Ty::Bool { &mut claims } else { &mut terms }.extend(variants);
    }
    if wave == Wave::Shapes {
        claims.extend(templates(loop_traces));
        guesses.extend(plain(basis.clone().polynomial(), true));
        guesses.extend(ranges::guesses(loop_traces, &conditions, &seeds).into_iter().map(sifted));
    }
    let mut terms: Vec<Expr> = distinct(terms).into_iter().filter(is_integer).collect();
    terms.sort_by_cached_key(|term| (loop_traces.varies(term), build::size(term)));
    terms.truncate(MAX_SPEC_TERMS);
    guesses.extend(plain(basis.with_spec_terms(terms), false));
    guesses.extend(sift_all(loop_traces, &conditions, claims).map(sifted));
    guesses
}

/// A few guesses that pass a test, without the search for ranges and pairs of changes.
pub(super) fn likeliest(loop_traces: &LoopTraces, is_wanted: &dyn Fn(&Expr) -> bool) -> Vec<Expr> {
    let smallest = |claims: Vec<Expr>| claims.into_iter().filter(|claim| is_wanted(claim)).min_by_key(build::size);
    let guards = loop_traces.resolved(&loop_traces.outline.guards);
    let bound = smallest(bounds::relaxed_guards(loop_traces));
    let seeds = goals::seeds(loop_traces).into_iter().filter(|seed| seed.ty == Ty::Bool && !guards.contains(seed));
    let mut claims = seeds.flat_map(|seed| [goals::variants(loop_traces, &seed, 1), vec![seed]].concat());
    let of_a_goal = claims.find(|claim| loop_traces.varies(claim) && is_wanted(claim) && loop_traces.always(claim));
    let found = distinct(bound.into_iter().chain(of_a_goal));
    let of_numbers = || smallest([Basis::of_variables(loop_traces).1, bounds::between_variables(loop_traces)].concat());
    if found.is_empty() { of_numbers().into_iter().collect() } else { found }
}

fn sift_all(
    loop_traces: &LoopTraces,
    conditions: &[Condition],
    claims: Vec<Expr>,
) -> impl Iterator<Item = (Expr, bool)> {
    distinct(claims).into_iter().flat_map(|claim| filtering::sift(loop_traces, conditions, &claim))
}

/// How a changed call of a spec fn may stand to the call that the goal has, or to a variable.
fn relations(loop_traces: &LoopTraces, seed: &Expr, variant: &Expr) -> Vec<Expr> {
    if !matches!(variant.kind, ExprKind::SpecCall(..) | ExprKind::Scheme(_) | ExprKind::Quantifier(_)) {
        return Vec::new();
    }
    let moving = loop_traces.places.iter().filter(|place| same_shape(&place.ty, &seed.ty) && loop_traces.varies(place));
    let mut claims: Vec<Expr> = moving.clone().map(|place| equal(place, variant)).collect();
    if loop_traces.varies(variant) && !loop_traces.varies(seed) {
        claims.push(equal(variant, seed));
        let scaled = |factor: &Expr| equal(&arith(factor, ArithOp::Mul, variant), seed);
        claims.extend(moving.filter(|place| is_integer(place)).map(scaled));
    }
    claims
}

/// What loops often keep, whatever the goal.
fn templates(loop_traces: &LoopTraces) -> Vec<Expr> {
    let mut claims = Vec::new();
    let cursors: Vec<Expr> = loop_traces.cursors().into_iter().map(|column| column.expr.clone()).collect();
    for place in loop_traces.places.iter().filter(|place| loop_traces.varies(place)) {
        let others = loop_traces.places.iter().filter(|other| other.ty == place.ty && *other != place);
        claims.extend(others.chain(&loop_traces.initial(place)).map(|other| equal(place, other)));
        claims.extend(filtering::variant_tests(loop_traces, place));
        claims.extend((place.ty == Ty::Bool).then(|| place.clone()));
        for sequence in loop_traces.sequences() {
            if sequence.ty.element().is_some_and(|each| same_shape(each, &place.ty)) {
                let positions = cursors.iter().flat_map(|cursor| [cursor.clone(), offset(cursor, -1)]);
                claims.extend(positions.map(|at| equal(place, &element(sequence, &at))));
            }
        }
    }
    let tests = loop_traces.resolved(&loop_traces.outline.conditions);
    claims.extend(tests.iter().flat_map(goals::pieces).filter(|piece| piece.ty == Ty::Bool));
    for sequence in loop_traces.sequences().filter(|sequence| loop_traces.varies(sequence)) {
        let wanted = |part: &Expr| matches!(part.kind, ExprKind::Builtin(Builtin::PermutationOf, _));
        let start =
            loop_traces.initial(sequence).filter(|_| loop_traces.function.goals.iter().any(|goal| goal.any(wanted)));
        claims.extend(start.map(|start| build::builtin(Ty::Bool, Builtin::PermutationOf, &[sequence, &start])));
    }
    claims
}
