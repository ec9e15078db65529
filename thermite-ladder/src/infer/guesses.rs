//! All the guesses about one loop, in waves: the likeliest and the cheapest first.

use super::{
    bounds,
    build::{self, arith, distinct, element, equal, is_integer, same_shape},
    equations::Basis,
    goals,
    linear::offset,
    ranges,
    scene::Scene,
    sieve::{self, Condition},
};
use crate::{
    builtin::Builtin,
    ir::{ArithOp, Expr, ExprKind, Ty},
};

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
pub(super) fn guess(scene: &Scene, wave: Wave) -> Vec<Guess> {
    let plain = |claims: Vec<Expr>, is_cheap| claims.into_iter().map(move |claim| Guess { claim, wave, is_cheap });
    let sifted = |(claim, is_a_case): (Expr, bool)| Guess {
        claim,
        wave: if is_a_case { Wave::Cases } else { wave },
        is_cheap: false,
    };
    if scene.heads.is_empty() || wave == Wave::Cases {
        return Vec::new();
    }
    let (basis, linear) = Basis::of_variables(scene);
    if wave == Wave::Numbers {
        return plain([bounds::orders(scene), linear, bounds::totals(scene)].concat(), true).collect();
    }
    let (conditions, seeds) = (sieve::conditions(scene), goals::seeds(scene));
    let changes = if wave == Wave::Shapes { 1 } else { 2 };
    let mut guesses = Vec::new();
    let (mut claims, mut terms) = (Vec::new(), Vec::new());
    for seed in &seeds {
        let variants = [vec![seed.clone()], goals::variants(scene, seed, changes)].concat();
        if seed.ty != Ty::Bool {
            claims.extend(variants.iter().flat_map(|variant| relations(scene, seed, variant)));
        }
        if seed.ty == Ty::Bool { &mut claims } else { &mut terms }.extend(variants);
    }
    if wave == Wave::Shapes {
        claims.extend(templates(scene));
        guesses.extend(plain(basis.clone().polynomial(), true));
        guesses.extend(ranges::guesses(scene, &conditions, &seeds).into_iter().map(sifted));
    }
    let mut terms: Vec<Expr> = distinct(terms).into_iter().filter(is_integer).collect();
    terms.sort_by_cached_key(|term| (scene.varies(term), build::size(term)));
    terms.truncate(MAX_SPEC_TERMS);
    guesses.extend(plain(basis.with_spec_terms(terms), false));
    guesses.extend(sift_all(scene, &conditions, claims).map(sifted));
    guesses
}

/// A few guesses that pass a test, without the search for ranges and pairs of changes.
pub(super) fn likeliest(scene: &Scene, is_wanted: &dyn Fn(&Expr) -> bool) -> Vec<Expr> {
    let smallest = |claims: Vec<Expr>| claims.into_iter().filter(|claim| is_wanted(claim)).min_by_key(build::size);
    let guards = scene.resolved(&scene.outline.guards);
    let bound = smallest(bounds::relaxed_guards(scene));
    let seeds = goals::seeds(scene).into_iter().filter(|seed| seed.ty == Ty::Bool && !guards.contains(seed));
    let mut claims = seeds.flat_map(|seed| [goals::variants(scene, &seed, 1), vec![seed]].concat());
    let of_a_goal = claims.find(|claim| scene.varies(claim) && is_wanted(claim) && scene.always(claim));
    let found = distinct(bound.into_iter().chain(of_a_goal));
    let of_numbers = || smallest([Basis::of_variables(scene).1, bounds::between_variables(scene)].concat());
    if found.is_empty() { of_numbers().into_iter().collect() } else { found }
}

fn sift_all(scene: &Scene, conditions: &[Condition], claims: Vec<Expr>) -> impl Iterator<Item = (Expr, bool)> {
    distinct(claims).into_iter().flat_map(|claim| sieve::sift(scene, conditions, &claim))
}

/// How a changed call of a spec fn may stand to the call that the goal has, or to a variable.
fn relations(scene: &Scene, seed: &Expr, variant: &Expr) -> Vec<Expr> {
    if !matches!(variant.kind, ExprKind::SpecCall(..) | ExprKind::Scheme(_) | ExprKind::Quantifier(_)) {
        return Vec::new();
    }
    let moving = scene.places.iter().filter(|place| same_shape(&place.ty, &seed.ty) && scene.varies(place));
    let mut claims: Vec<Expr> = moving.clone().map(|place| equal(place, variant)).collect();
    if scene.varies(variant) && !scene.varies(seed) {
        claims.push(equal(variant, seed));
        let scaled = |factor: &Expr| equal(&arith(factor, ArithOp::Mul, variant), seed);
        claims.extend(moving.filter(|place| is_integer(place)).map(scaled));
    }
    claims
}

/// What loops often keep, whatever the goal.
fn templates(scene: &Scene) -> Vec<Expr> {
    let mut claims = Vec::new();
    let cursors: Vec<Expr> = scene.cursors().into_iter().map(|column| column.expr.clone()).collect();
    for place in scene.places.iter().filter(|place| scene.varies(place)) {
        let others = scene.places.iter().filter(|other| other.ty == place.ty && *other != place);
        claims.extend(others.chain(&scene.initial(place)).map(|other| equal(place, other)));
        claims.extend(sieve::variant_tests(scene, place));
        claims.extend((place.ty == Ty::Bool).then(|| place.clone()));
        for sequence in scene.sequences() {
            if sequence.ty.element().is_some_and(|each| same_shape(each, &place.ty)) {
                let positions = cursors.iter().flat_map(|cursor| [cursor.clone(), offset(cursor, -1)]);
                claims.extend(positions.map(|at| equal(place, &element(sequence, &at))));
            }
        }
    }
    let tests = scene.resolved(&scene.outline.conditions);
    claims.extend(tests.iter().flat_map(goals::pieces).filter(|piece| piece.ty == Ty::Bool));
    for sequence in scene.sequences().filter(|sequence| scene.varies(sequence)) {
        let wanted = |part: &Expr| matches!(part.kind, ExprKind::Builtin(Builtin::PermutationOf, _));
        let start = scene.initial(sequence).filter(|_| scene.study.goals.iter().any(|goal| goal.any(wanted)));
        claims.extend(start.map(|start| build::builtin(Ty::Bool, Builtin::PermutationOf, &[sequence, &start])));
    }
    claims
}
