//! Linear facts about the products and divisions in a query, for attempts in which the solver leaves those alone.
//!
//! Most steps with products in real programs are one use of monotonicity, which is then a plain case split.
//!
//! Each fact is true of all integers.

use indexmap::IndexSet;

use super::{
    Arithmetic, Axiom, Builder,
    remainders::{self, Division},
};
use crate::{
    ir::Int,
    verify::term::{Linear, Op, Sort, Term, Terms},
};

/// Every two of these are compared.
const MAX_RELATED: usize = 14;
/// Of more products or divisions than this, only the ranges are given.
const MAX_DESCRIBED: usize = 40;
const MAX_MONOMIALS: usize = 16;
const MAX_DEGREE: usize = 6;

impl Builder<'_, '_> {
    /// The facts that this tuning gives about some terms, which each come after their parts.
    pub(super) fn arithmetic_facts(&mut self, all: &[Term]) -> Vec<Term> {
        let (arithmetic, terms) = (self.tuning.arithmetic, &mut self.encoder.terms);
        let closed: Vec<Term> = all.iter().rev().copied().filter(|&term| terms.is_closed(term)).collect();
        let operands = |term: &Term| [0, 1].map(|position| terms.arg(*term, position));
        let nonlinear = || closed.iter().filter(|&&term| terms.is_nonlinear(term));
        let products: IndexSet<_> =
            nonlinear().filter(|&&it| *terms.op(it) == Op::Mul).map(operands).take(MAX_DESCRIBED).collect();
        let divisions: IndexSet<Division> =
            nonlinear().filter(|&&it| *terms.op(it) != Op::Mul).map(operands).take(MAX_DESCRIBED).collect();
        let (own, divisions) = (Vec::from_iter(products), Vec::from_iter(divisions));
        let mut facts = Vec::new();
        match arithmetic {
            Arithmetic::Opaque => facts.extend(closed.iter().filter_map(|&sum| remainders::places(terms, sum))),
            Arithmetic::Related | Arithmetic::Native if self.tuning.bits => {}
            Arithmetic::Related | Arithmetic::Native => facts.extend(remainders::digits(terms, &closed)),
        }
        if arithmetic == Arithmetic::Native {
            return facts;
        }
        if self.tuning.bits {
            return divisions.iter().map(|&division| remainders::range(terms, division)).collect();
        }
        facts.extend(divisions.iter().map(|&division| remainders::of_one(terms, division)));
        facts.extend(divisions.iter().map(|&division| remainders::identity(terms, division)));
        facts.extend(own.iter().filter_map(|&[a, b]| multiplied_out(terms, a, b)));
        let mut products = own.clone();
        if arithmetic == Arithmetic::Related {
            products.extend(divisions.iter().map(|&[a, b]| [b, terms.div(a, b)]).filter(|it| !own.contains(it)));
            facts.extend(remainders::relations(terms, &divisions, &own));
            let related = &products[..products.len().min(MAX_RELATED)];
            for (position, &[a, b]) in related.iter().enumerate() {
                for &[c, d] in &related[..position] {
                    facts.extend(
                        [[a, b, c, d], [a, b, d, c], [c, d, a, b], [d, c, a, b]].map(|pair| monotonic(terms, pair)),
                    );
                }
            }
        }
        facts.extend(products.into_iter().flat_map(|[a, b]| against_constants(terms, a, b)));
        facts
    }

    /// What the simplifier knew of the opaque terms, and the solver does not: their ranges, and that factors commute.
    pub(super) fn describe_opaque(&mut self, all: &[Term]) {
        let (is_opaque, mut open) = (self.tuning.arithmetic.leaves_opaque(), Vec::new());
        for &term in all {
            let terms = &mut self.encoder.terms;
            if !is_opaque(terms, term) {
                continue;
            }
            if terms.is_closed(term) {
                let range = terms.interval(term).clone();
                self.assertions.push(terms.declare_range(term, &range));
                self.assertions
                    .extend((*terms.op(term) == Op::Mul && !self.tuning.bits).then(|| commuted(terms, term)));
            } else if !open.contains(terms.op(term)) {
                open.push(terms.op(term).clone());
            }
        }
        for op in open {
            let axiom = self.operator_axiom(op);
            self.assert_axiom(&axiom);
        }
    }

    /// For the products, quotients or remainders that only instantiation will make.
    pub(crate) fn operator_axiom(&mut self, op: Op) -> Axiom {
        let terms = &mut self.encoder.terms;
        let operands = [(); 2].map(|()| terms.variable(Sort::INT));
        let term = terms.node(op.clone(), &operands, Sort::INT);
        let fact = if op == Op::Mul { commuted(terms, term) } else { remainders::of_one(terms, operands) };
        Axiom::new(self.encoder, &[&[term]], fact)
    }
}

fn commuted(terms: &mut Terms, product: Term) -> Term {
    let swapped = terms.node(Op::Mul, &[terms.arg(product, 1), terms.arg(product, 0)], Sort::INT);
    terms.identical(product, swapped)
}

/// That a product equals its sum of monomials, each with its factors in one order.
fn multiplied_out(terms: &mut Terms, a: Term, b: Term) -> Option<Term> {
    let product = terms.mul(a, b);
    let all = monomials(terms, product, MAX_DEGREE)?;
    let monomial = |(factor, mut unknowns): (Int, Vec<Term>)| {
        unknowns.sort();
        (factor, unknowns.into_iter().fold(Term::ONE, |so_far, next| terms.mul(so_far, next)))
    };
    let parts: Vec<(Int, Term)> = all.into_iter().map(monomial).collect();
    let sum = terms.sum(parts);
    Some(terms.identical(product, sum))
}

fn monomials(terms: &Terms, term: Term, depth: usize) -> Option<Vec<(Int, Vec<Term>)>> {
    let Linear { constant, summands } = terms.linear([(Int::ONE, term)]);
    let mut all = Vec::from_iter((!constant.is_zero()).then_some((constant, Vec::new())));
    for (part, factor) in summands {
        if *terms.op(part) != Op::Mul {
            all.push((factor, vec![part]));
            continue;
        }
        let [a, b] = [0, 1].map(|side| monomials(terms, terms.arg(part, side), depth.checked_sub(1)?));
        let (a, b) = (a?, b?);
        let pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
        all.extend(pairs.map(|((p, a), (q, b))| (&factor * p * q, [&a[..], b].concat())));
        if all.len() > MAX_MONOMIALS {
            return None;
        }
    }
    Some(all)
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
            let (sides, sign) = (terms.and(a_sides[a_side], b_sides[b_side]), terms.node(Op::Le, &sign, Sort::BOOL));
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
