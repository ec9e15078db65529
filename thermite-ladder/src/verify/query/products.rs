//! Linear facts about the products in a query, for an attempt in which the solver leaves products alone.
//!
//! Most steps with products in real programs are one use of monotonicity, which is then a plain case split.
//!
//! Each fact is true of all integers.

use super::Builder;
use crate::{
    ir::Int,
    verify::term::{Op, Term, Terms},
};

/// Every two of these are compared.
const MAX_PRODUCTS: usize = 14;

impl Builder<'_, '_> {
    pub(super) fn relate_products(&mut self, own: &[Term]) {
        let terms = &mut self.encoder.terms;
        let (mut products, mut facts) = (Vec::new(), Vec::new());
        for &term in own.iter().rev() {
            let args = terms.args(term);
            let factors = match terms.op(term) {
                _ if !terms.is_closed(term) => continue,
                Op::Mul => [args[0], args[1]],
                Op::Div | Op::Mod if terms.as_int(args[1]).is_none() => [args[1], terms.div(args[0], args[1])],
                _ => continue,
            };
            if *terms.op(term) != Op::Mul {
                facts.push(division(terms, args[0], args[1]));
            }
            products.extend((!products.contains(&factors)).then_some(factors));
        }
        products.truncate(MAX_PRODUCTS);
        for (position, &[a, b]) in products.iter().enumerate() {
            facts.extend(against_constants(terms, a, b));
            for &[c, d] in &products[..position] {
                facts.extend(
                    [[a, b, c, d], [a, b, d, c], [c, d, a, b], [d, c, a, b]].map(|pair| monotonic(terms, pair)),
                );
            }
        }
        facts.into_iter().for_each(|fact| self.assert(fact));
    }
}

fn division(terms: &mut Terms, dividend: Term, divisor: Term) -> Term {
    let (quotient, remainder) = (terms.div(dividend, divisor), terms.modulo(dividend, divisor));
    let whole = terms.mul(divisor, quotient);
    let (total, is_positive) = (terms.add(whole, remainder), terms.le(Term::ONE, divisor));
    let range = crate::verify::term::Interval::NATURAL;
    let spare = terms.sum([(Int::ONE, divisor), (Int::NEG_ONE, remainder), (Int::NEG_ONE, Term::ONE)]);
    let facts =
        [terms.identical(dividend, total), terms.declare_range(remainder, &range), terms.declare_range(spare, &range)];
    let facts = terms.all(facts);
    terms.implies(is_positive, facts)
}

/// The sign of `(a - p) * (b - q)` for small constants and for the ends of the factors' ranges, multiplied out.
fn against_constants(terms: &mut Terms, a: Term, b: Term) -> Vec<Term> {
    let pivots = |factor| {
        let range = terms.interval(factor);
        let mut pivots: Vec<Int> = [Int::NEG_ONE, Int::ZERO, Int::ONE]
            .into_iter()
            .chain(range.low.clone())
            .chain(range.high.clone())
            .collect();
        pivots.retain(|pivot| range.low.as_ref().is_none_or(|low| low <= pivot));
        pivots.sort();
        pivots.dedup();
        pivots
    };
    let (a_pivots, b_pivots, product) = (pivots(a), pivots(b), terms.mul(a, b));
    let mut facts = Vec::new();
    for (p, q) in a_pivots.iter().flat_map(|p| b_pivots.iter().map(move |q| (p, q))) {
        let shifted = terms.sum([(Int::ONE, product), (-q, a), (-p, b), (p * q, Term::ONE)]);
        let (p, q) = (terms.int(p.clone()), terms.int(q.clone()));
        let (a_sides, b_sides) = ([terms.le(p, a), terms.le(a, p)], [terms.le(q, b), terms.le(b, q)]);
        for (a_side, b_side) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let sign = if a_side == b_side { [Term::ZERO, shifted] } else { [shifted, Term::ZERO] };
            // Said even where the ranges imply it, since the solver is not to reason about the product.
            let (sides, sign) = (
                terms.and(a_sides[a_side], b_sides[b_side]),
                terms.node(Op::Le, &sign, crate::verify::term::Sort::BOOL),
            );
            facts.push(terms.implies(sides, sign));
        }
    }
    facts
}

/// How `a * b` compares with `c * d` when `a <= c` and `b <= d`, and when `a < c`.
fn monotonic(terms: &mut Terms, [a, b, c, d]: [Term; 4]) -> Term {
    let (small, large) = (terms.mul(a, b), terms.mul(c, d));
    let ordered = if b == d {
        vec![terms.le(a, c), terms.le(Term::ZERO, b)]
    } else {
        vec![terms.le(Term::ZERO, a), terms.le(Term::ZERO, b), terms.le(a, c), terms.le(b, d)]
    };
    let (ordered, gains, gains_too) = (terms.all(ordered), terms.lt(a, c), terms.lt(b, d));
    let (gain, other_gain) = (terms.ite(gains, d, Term::ZERO), terms.ite(gains_too, a, Term::ZERO));
    let least = terms.sum([small, gain, other_gain].map(|part| (Int::ONE, part)));
    let (is_no_less, same, same_factors) =
        (terms.le(least, large), terms.identical(small, large), [terms.identical(a, c), terms.identical(b, d)]);
    let same_factors = terms.all(same_factors);
    let facts = [terms.implies(ordered, is_no_less), terms.implies(same_factors, same)];
    terms.all(facts)
}
