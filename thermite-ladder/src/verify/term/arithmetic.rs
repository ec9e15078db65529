//! Exact integers: sums in a normal form, products, division and comparison.
//!
//! Each rewrite is an identity of the integers, or follows from the operands' intervals. A quotient or a remainder is
//! simplified only by a positive constant.

use std::collections::BTreeMap;

use dashu_int::ops::{BitTest, DivEuclid, RemEuclid};

use super::{Interval, Op, Sort, Term, Terms, Word};
use crate::ir::{Int, IntTy, power_of_two};

/// A longer sum counts as one summand of the next, so that a chain of additions stays linear in size.
const MAX_SUMMANDS: usize = 12;
const MAX_EASY_DIVISOR_BITS: usize = 16;
/// Larger numbers are not multiplied out.
const MAX_FOLDED_BITS: usize = 4096;

#[derive(Default)]
pub(crate) struct Linear {
    pub(crate) constant: Int,
    pub(crate) summands: BTreeMap<Term, Int>,
}

impl Terms {
    pub(crate) fn int(&mut self, value: impl Into<Int>) -> Term {
        self.node(Op::Int(value.into()), &[], Sort::INT)
    }

    pub(crate) fn as_int(&self, term: Term) -> Option<&Int> {
        if let Op::Int(value) = self.op(term) { Some(value) } else { None }
    }

    pub(crate) fn linear(&self, parts: impl IntoIterator<Item = (Int, Term)>) -> Linear {
        let mut sum = Linear::default();
        for (factor, term) in parts {
            match self.op(term) {
                Op::Int(value) => sum.constant += factor * value,
                Op::Sum(factors) if factors.len() <= MAX_SUMMANDS + 1 => {
                    sum.constant += &factor * &factors[0];
                    for (&arg, inner) in self.args(term).iter().zip(&factors[1..]) {
                        *sum.summands.entry(arg).or_default() += &factor * inner;
                    }
                }
                _ => *sum.summands.entry(term).or_default() += factor,
            }
        }
        sum.summands.retain(|_, factor| !factor.is_zero());
        sum
    }

    pub(crate) fn sum(&mut self, parts: impl IntoIterator<Item = (Int, Term)>) -> Term {
        let Linear { constant, summands } = self.linear(parts);
        match summands.first_key_value() {
            None => self.int(constant),
            Some((&only, factor)) if summands.len() == 1 && factor.is_one() && constant.is_zero() => only,
            Some(_) => {
                let args: Vec<Term> = summands.keys().copied().collect();
                self.node(Op::Sum([constant].into_iter().chain(summands.into_values()).collect()), &args, Sort::INT)
            }
        }
    }

    pub(crate) fn add(&mut self, a: Term, b: Term) -> Term {
        self.sum([(Int::ONE, a), (Int::ONE, b)])
    }

    pub(crate) fn sub(&mut self, a: Term, b: Term) -> Term {
        self.sum([(Int::ONE, a), (Int::NEG_ONE, b)])
    }

    pub(crate) fn offset(&mut self, term: Term, by: impl Into<Int>) -> Term {
        self.sum([(Int::ONE, term), (by.into(), Term::ONE)])
    }

    pub(crate) fn scale(&mut self, term: Term, factor: impl Into<Int>) -> Term {
        self.sum([(factor.into(), term)])
    }

    pub(crate) fn mul(&mut self, a: Term, b: Term) -> Term {
        let factor = |term| self.as_int(term).filter(|value| value.bit_len() <= MAX_FOLDED_BITS).cloned();
        match (factor(a), factor(b)) {
            (Some(factor), _) => self.scale(b, factor),
            (_, Some(factor)) => self.scale(a, factor),
            _ => self.node(Op::Mul, &[a.min(b), a.max(b)], Sort::INT),
        }
    }

    /// Whether it is a product of unknowns, or a division by one.
    pub(crate) fn is_nonlinear(&self, term: Term) -> bool {
        match self.op(term) {
            Op::Div | Op::Mod => self.as_int(self.arg(term, 1)).is_none(),
            op => *op == Op::Mul,
        }
    }

    /// Whether it is that, or a division by a constant so large that it most likely wraps a word.
    pub(crate) fn is_hard(&self, term: Term) -> bool {
        let is_large = |divisor: &Int| divisor.bit_len() > MAX_EASY_DIVISOR_BITS;
        self.is_nonlinear(term)
            || (matches!(self.op(term), Op::Div | Op::Mod) && self.as_int(self.arg(term, 1)).is_some_and(is_large))
    }

    /// A guess at the value of a variable for which a term is zero, if the variable stands in it once.
    pub(crate) fn root(&mut self, term: Term, variable: Term) -> Option<Term> {
        let (mut term, mut value) = (term, Term::ZERO);
        while term != variable {
            let args = self.args(term);
            let mut open = (0..args.len()).filter(|&at| self.free(args[at]).contains(&variable));
            let at = open.next().filter(|_| open.next().is_none())?;
            value = match self.op(term).clone() {
                Op::Sum(factors) => {
                    let (factor, sign) = (&factors[at + 1], factors[at + 1].signum());
                    let rest = self.sum([(sign.clone(), value), (-&sign, term), (&sign * factor, args[at])]);
                    let size = self.int(sign * factor);
                    self.div(rest, size)
                }
                Op::Mul => self.div(value, args[1 - at]),
                _ => return None,
            };
            term = args[at];
        }
        (!self.free(value).contains(&variable)).then_some(value)
    }

    /// Euclidean, and unknown for a divisor of zero.
    pub(crate) fn div(&mut self, a: Term, b: Term) -> Term {
        let Some(divisor) = self.as_int(b).filter(|divisor| **divisor > Int::ZERO).cloned() else {
            return self.node(Op::Div, &[a, b], Sort::INT);
        };
        let ends = self.interval(a).ends().map(|(low, high)| (low.div_euclid(&divisor), high.div_euclid(&divisor)));
        match ends {
            _ if divisor.is_one() => a,
            Some((low, high)) if low == high => self.int(low),
            _ => self.node(Op::Div, &[a, b], Sort::INT),
        }
    }

    pub(crate) fn modulo(&mut self, a: Term, b: Term) -> Term {
        let Some(divisor) = self.as_int(b).filter(|divisor| **divisor > Int::ZERO).cloned() else {
            return self.node(Op::Mod, &[a, b], Sort::INT);
        };
        // A remainder by a multiple of the divisor may as well be the number that it was taken of.
        let is_redundant = |part: Term| {
            let inner = (*self.op(part) == Op::Mod).then(|| self.as_int(self.arg(part, 1))).flatten();
            inner.is_some_and(|inner| !inner.is_zero() && (inner % &divisor).is_zero())
        };
        let Linear { constant, summands } = self.linear([(Int::ONE, a)]);
        match self.as_int(a) {
            Some(value) => self.int(value.rem_euclid(&divisor)),
            None if divisor.is_one() => Term::ZERO,
            None if self.interval(a).is_within(&Interval::new(0, &divisor - Int::ONE)) => a,
            None if summands.keys().any(|&part| is_redundant(part)) => {
                let parts = summands
                    .into_iter()
                    .map(|(part, factor)| (factor, if is_redundant(part) { self.arg(part, 0) } else { part }));
                let simpler = self.sum(parts.chain([(constant, Term::ONE)]).collect::<Vec<_>>());
                self.modulo(simpler, b)
            }
            None => self.node(Op::Mod, &[a, b], Sort::INT),
        }
    }

    /// Rust's `/`, for a divisor that is not zero.
    pub(crate) fn truncated_div(&mut self, a: Term, b: Term) -> Term {
        self.toward_zero(a, b, Terms::div)
    }

    /// Rust's `%`, for a divisor that is not zero.
    pub(crate) fn truncated_rem(&mut self, a: Term, b: Term) -> Term {
        self.toward_zero(a, b, Terms::modulo)
    }

    /// Euclid and Rust agree on a dividend that is not negative, and Rust's results change sign with the dividend.
    fn toward_zero(&mut self, a: Term, b: Term, euclidean: fn(&mut Terms, Term, Term) -> Term) -> Term {
        let is_natural = self.le(Term::ZERO, a);
        let plain = euclidean(self, a, b);
        if is_natural == Term::TRUE {
            return plain;
        }
        let negated = self.scale(a, -1);
        let mirrored = euclidean(self, negated, b);
        let mirrored = self.scale(mirrored, -1);
        self.ite(is_natural, plain, mirrored)
    }

    pub(super) fn difference(&self, a: Term, b: Term) -> Interval {
        self.range_of_sum([(Int::ONE, a), (Int::NEG_ONE, b)])
    }

    pub(crate) fn range_of_sum(&self, parts: impl IntoIterator<Item = (Int, Term)>) -> Interval {
        let Linear { constant, summands } = self.linear(parts);
        let start = Interval::new(constant.clone(), constant);
        summands.iter().fold(start, |sum, (&term, factor)| sum.plus(&self.interval(term).scaled(factor)))
    }

    pub(crate) fn le(&mut self, a: Term, b: Term) -> Term {
        match self.difference(a, b) {
            gap if gap.is_at_most(&Int::ZERO) => Term::TRUE,
            gap if gap.is_at_least(&Int::ONE) => Term::FALSE,
            _ => self.node(Op::Le, &[a, b], Sort::BOOL),
        }
    }

    pub(crate) fn lt(&mut self, a: Term, b: Term) -> Term {
        let reversed = self.le(b, a);
        self.not(reversed)
    }

    pub(crate) fn min(&mut self, a: Term, b: Term) -> Term {
        let is_first = self.le(a, b);
        let smaller = self.ite(is_first, a, b);
        let high = self.interval(a).meet(self.interval(b)).high;
        self.within(smaller, Interval { low: None, high })
    }

    pub(crate) fn max(&mut self, a: Term, b: Term) -> Term {
        let is_second = self.le(a, b);
        let larger = self.ite(is_second, b, a);
        let low = self.interval(a).meet(self.interval(b)).low;
        self.within(larger, Interval { low, high: None })
    }

    /// `term as ty`, for a machine type.
    pub(crate) fn wrap(&mut self, term: Term, ty: IntTy) -> Term {
        if ty.bits().is_some() { self.wrap_to(term, ty.into()) } else { term }
    }

    /// `x + (x << k)` as a multiple of `x`. The two differ by the bits that the shift loses, a multiple of `modulus`.
    fn without_lost_bits(&mut self, sum: Term, modulus: &Int) -> Option<Term> {
        let Linear { constant, summands } = self.linear([(Int::ONE, sum)]);
        let whole = |part: Term, factor: &Int| {
            let kept = (*self.op(part) == Op::Mod).then(|| self.as_int(self.arg(part, 1)))??;
            let value = self.arg(part, 0);
            (*kept > Int::ZERO && (kept * factor % modulus).is_zero() && summands.contains_key(&value)).then_some(value)
        };
        summands.iter().find_map(|(&part, factor)| whole(part, factor))?;
        let parts = summands.iter().map(|(&part, factor)| (factor.clone(), whole(part, factor).unwrap_or(part)));
        let parts: Vec<(Int, Term)> = parts.chain([(constant, Term::ONE)]).collect();
        Some(self.sum(parts))
    }

    /// A value that fits is kept apart from the remainder, which is hard on a solver.
    pub(super) fn wrap_to(&mut self, term: Term, word: Word) -> Term {
        let (range, lowest, modulus) = (word.range(), word.lowest(), power_of_two(word.bits));
        let fits = self.lies_in(term, &range);
        if fits == Term::TRUE {
            return term;
        }
        if let Some(whole) = self.without_lost_bits(term, &modulus).or_else(|| self.without_inner_wraps(term, word)) {
            return self.wrap_to(whole, word);
        }
        let one_turn = Interval::new(-modulus.clone(), modulus.clone());
        let wrapped = if self.interval(term).is_within(&range.plus(&one_turn)) {
            let lowest = self.int(lowest);
            let (is_below, raised, lowered) =
                (self.lt(term, lowest), self.offset(term, modulus.clone()), self.offset(term, -modulus));
            self.ite(is_below, raised, lowered)
        } else {
            let (shifted, modulus) = (self.offset(term, -lowest.clone()), self.int(modulus));
            let remainder = self.modulo(shifted, modulus);
            self.offset(remainder, lowest)
        };
        let result = self.ite(fits, term, wrapped);
        let result = self.within(result, range);
        if fits != Term::FALSE && self.linear([(Int::ONE, term)]).summands.len() > 1 {
            self.wrapped_sums.insert(result, (term, word.bits));
        }
        result
    }

    /// A sum in which sums that were wrapped to this word stand unwrapped. Each differs from its wrapped self by a
    /// multiple of the modulus. So a chain of `wrapping_add`s is the very term that one cast of the whole sum gives.
    fn without_inner_wraps(&mut self, sum: Term, word: Word) -> Option<Term> {
        let Linear { constant, summands } = self.linear([(Int::ONE, sum)]);
        let unwrapped = |part: &Term| self.wrapped_sums.get(part).filter(|(_, bits)| *bits == word.bits).map(|it| it.0);
        summands.keys().find_map(unwrapped)?;
        let parts = summands.iter().map(|(part, factor)| (factor.clone(), unwrapped(part).unwrap_or(*part)));
        let flat = self.linear(parts.chain([(constant, Term::ONE)]));
        let is_small =
            flat.summands.len() <= MAX_SUMMANDS && flat.summands.values().all(|factor| factor.bit_len() <= 2);
        let parts = flat.summands.into_iter().map(|(part, factor)| (factor, part));
        is_small.then(|| self.sum(parts.chain([(flat.constant, Term::ONE)]))).filter(|flat| *flat != sum)
    }
}
