//! The range of each integer term, as far as its shape tells.
//!
//! An interval holds every value that the term can have where it is used. A bound that is hard to find, or too large,
//! is dropped, which only widens it.

use dashu_int::ops::{Abs, BitTest, DivEuclid};

use super::{Func, Op, Term, Terms};
use crate::ir::{Int, IntTy, ShiftOp, power_of_two};

/// Repeated squaring would otherwise make the bounds themselves huge.
const MAX_BOUND_BITS: usize = 400;

/// Both ends are included; `None` is no bound.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Interval {
    pub(crate) low: Option<Int>,
    pub(crate) high: Option<Int>,
}

impl Interval {
    pub(crate) const ALL: Interval = Interval { low: None, high: None };
    pub(crate) const NATURAL: Interval = Interval { low: Some(Int::ZERO), high: None };

    pub(crate) fn new(low: impl Into<Int>, high: impl Into<Int>) -> Interval {
        Interval { low: Some(low.into()), high: Some(high.into()) }
    }

    pub(crate) fn of(ty: IntTy) -> Interval {
        Interval { low: ty.lowest(), high: ty.highest() }
    }

    pub(crate) fn unsigned(bits: u32) -> Interval {
        Interval::new(0, power_of_two(bits) - Int::ONE)
    }

    pub(crate) fn is_at_least(&self, bound: &Int) -> bool {
        self.low.as_ref().is_some_and(|low| low >= bound)
    }

    pub(crate) fn is_at_most(&self, bound: &Int) -> bool {
        self.high.as_ref().is_some_and(|high| high <= bound)
    }

    pub(crate) fn is_within(&self, outer: &Interval) -> bool {
        outer.low.as_ref().is_none_or(|low| self.is_at_least(low))
            && outer.high.as_ref().is_none_or(|high| self.is_at_most(high))
    }

    pub(crate) fn ends(&self) -> Option<(&Int, &Int)> {
        self.low.as_ref().zip(self.high.as_ref())
    }

    pub(crate) fn hull(&self, other: &Interval) -> Interval {
        Interval {
            low: both(&self.low, &other.low, |a, b| a.min(b).clone()),
            high: both(&self.high, &other.high, |a, b| a.max(b).clone()),
        }
    }

    pub(crate) fn meet(&self, other: &Interval) -> Interval {
        Interval {
            low: self.low.iter().chain(&other.low).max().cloned(),
            high: self.high.iter().chain(&other.high).min().cloned(),
        }
    }

    pub(crate) fn plus(&self, other: &Interval) -> Interval {
        Interval { low: both(&self.low, &other.low, |a, b| a + b), high: both(&self.high, &other.high, |a, b| a + b) }
    }

    pub(crate) fn scaled(&self, factor: &Int) -> Interval {
        let [low, high] = [&self.low, &self.high].map(|end| end.as_ref().map(|end| end * factor));
        if *factor < Int::ZERO { Interval { low: high, high: low } } else { Interval { low, high } }
    }

    pub(crate) fn times(&self, other: &Interval) -> Interval {
        if let (Some((a, b)), Some((c, d))) = (self.ends(), other.ends()) {
            let corners = [a * c, a * d, b * c, b * d];
            return Interval { low: corners.iter().min().cloned(), high: corners.iter().max().cloned() };
        }
        let is_natural = self.is_at_least(&Int::ZERO) && other.is_at_least(&Int::ZERO);
        if is_natural { Interval { low: both(&self.low, &other.low, |a, b| a * b), high: None } } else { Interval::ALL }
    }

    /// A divisor that may be zero gives an unspecified result.
    fn over(&self, divisor: &Interval) -> Interval {
        match divisor.ends() {
            _ if !divisor.is_at_least(&Int::ONE) => Interval::ALL,
            Some((low, high)) if low == high => {
                let [low, high] = [&self.low, &self.high].map(|end| end.as_ref().map(|end| end.div_euclid(low)));
                Interval { low, high }
            }
            _ => self.hull(&Interval::new(0, 0)),
        }
    }

    fn modulo(divisor: &Interval) -> Interval {
        if !divisor.is_at_least(&Int::ONE) && !divisor.is_at_most(&Int::NEG_ONE) {
            return Interval::ALL;
        }
        Interval { low: Some(Int::ZERO), high: divisor.ends().map(|(low, high)| low.abs().max(high.abs()) - Int::ONE) }
    }

    /// A left shift that can lose no bit is a product.
    fn shifted_up(value: &Interval, by: &Interval, bits: u32) -> Interval {
        let amounts = by
            .ends()
            .and_then(|(low, high)| u32::try_from(low).ok().zip(u32::try_from(high).ok().filter(|&high| high < bits)));
        let product =
            amounts.map(|(low, high)| value.times(&Interval::new(power_of_two(low.min(high)), power_of_two(high))));
        product.filter(|product| product.is_within(&Interval::unsigned(bits))).unwrap_or(Interval::unsigned(bits))
    }

    /// The range that a query asserts of every application of a function.
    pub(crate) fn of_function(func: Func) -> Interval {
        match func {
            Func::Len | Func::Size | Func::Rank | Func::Mismatch => Interval::NATURAL,
            Func::Bits(_, bits) | Func::Shift(_, bits) => Interval::unsigned(bits),
            Func::BitSet | Func::BitClear => Interval::unsigned(64),
            Func::CountOnes(bits) | Func::TrailingZeros(bits) => Interval::new(0, bits),
            _ => Interval::ALL,
        }
    }

    /// The range of an operator's result, given those of its arguments.
    pub(crate) fn of_operator(op: &Op, args: &[&Interval]) -> Interval {
        let interval = match op {
            Op::Int(value) => Interval::new(value.clone(), value.clone()),
            Op::Within(claimed) => claimed.meet(args[0]),
            Op::Inlined => args[0].clone(),
            Op::Ite => args[1].hull(args[2]),
            Op::Sum(factors) => {
                let constant = Interval::new(factors[0].clone(), factors[0].clone());
                args.iter().zip(&factors[1..]).fold(constant, |sum, (arg, factor)| sum.plus(&arg.scaled(factor)))
            }
            Op::Mul => args[0].times(args[1]),
            Op::Div => args[0].over(args[1]),
            Op::Mod => Interval::modulo(args[1]),
            Op::Apply(Func::Shift(ShiftOp::Left, bits)) => Interval::shifted_up(args[0], args[1], *bits),
            Op::Apply(func) => Interval::of_function(*func),
            _ => Interval::ALL,
        };
        let [low, high] = [interval.low, interval.high].map(|end| end.filter(|end| end.bit_len() <= MAX_BOUND_BITS));
        Interval { low, high }
    }
}

fn both(a: &Option<Int>, b: &Option<Int>, combine: impl FnOnce(&Int, &Int) -> Int) -> Option<Int> {
    a.as_ref().zip(b.as_ref()).map(|(a, b)| combine(a, b))
}

impl Terms {
    pub(super) fn derive_interval(&self, op: &Op, args: &[Term]) -> Interval {
        Interval::of_operator(op, &args.iter().map(|&arg| self.interval(arg)).collect::<Vec<_>>())
    }

    /// The same term, for use only where it does lie in `range`.
    pub(crate) fn within(&mut self, term: Term, range: Interval) -> Term {
        if self.interval(term).is_within(&range) || self.as_int(term).is_some() {
            return term;
        }
        self.node(Op::Within(range), &[term], super::Sort::INT)
    }

    pub(crate) fn lies_in(&mut self, term: Term, range: &Interval) -> Term {
        let low = range.low.clone().map(|low| self.int(low)).map(|low| self.le(low, term));
        let high = range.high.clone().map(|high| self.int(high)).map(|high| self.le(term, high));
        self.all(low.into_iter().chain(high))
    }

    /// Like [`Terms::lies_in`], but said even when the term's own interval implies it: this is how the solver
    /// comes to know that interval.
    pub(crate) fn declare_range(&mut self, term: Term, range: &Interval) -> Term {
        let low = range.low.clone().map(|low| [self.int(low), term]);
        let high = range.high.clone().map(|high| [term, self.int(high)]);
        let bounds: Vec<Term> =
            low.into_iter().chain(high).map(|pair| self.node(Op::Le, &pair, super::Sort::BOOL)).collect();
        self.all(bounds)
    }
}
