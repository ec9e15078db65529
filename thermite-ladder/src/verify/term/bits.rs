//! Bit operators on integers. Constant masks and shifts become `div` and `mod`; the rest are named functions.
//!
//! Each rewrite is an identity in two's complement, for operands of any size: an operator on a word reads only their
//! low bits.

use dashu_int::ops::BitTest;

use super::{Func, Interval, Op, Sort, Term, Terms};
use crate::ir::{BitOp, Int, IntTy, ShiftOp, power_of_two, width};

/// A mask with more runs of ones is left to bit-vectors.
const MAX_RUNS: usize = 4;
/// How deep the search for known zero bits looks.
const MAX_LOOK: u32 = 12;
const MAX_WORD: u32 = 128;

/// Integers of a fixed width: a machine type, or one that is wider.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Word {
    pub(crate) bits: u32,
    pub(crate) is_signed: bool,
}

impl From<IntTy> for Word {
    fn from(ty: IntTy) -> Word {
        Word { bits: width(ty), is_signed: ty.is_signed() }
    }
}

impl Word {
    /// The narrowest that holds a range, and a machine type if one does.
    pub(crate) fn holding(range: &Interval) -> Option<Word> {
        let (low, high) = range.ends()?;
        let is_signed = *low < Int::ZERO;
        let magnitude = |end: &Int| if *end < Int::ZERO { (!end).bit_len() } else { end.bit_len() } as u32;
        let bits = magnitude(low).max(magnitude(high)) + u32::from(is_signed);
        (bits <= MAX_WORD)
            .then(|| Word { bits: if bits <= 64 { bits.max(8).next_power_of_two() } else { bits }, is_signed })
    }

    pub(crate) fn lowest(self) -> Int {
        if self.is_signed { -power_of_two(self.bits - 1) } else { Int::ZERO }
    }

    pub(crate) fn range(self) -> Interval {
        Interval::new(self.lowest(), self.lowest() + power_of_two(self.bits) - Int::ONE)
    }

    fn unsigned(self) -> Word {
        Word { is_signed: false, ..self }
    }
}

impl Terms {
    pub(crate) fn low_bits(&mut self, term: Term, bits: u32) -> Term {
        let modulus = self.int(power_of_two(bits));
        self.modulo(term, modulus)
    }

    pub(crate) fn bit_not(&mut self, term: Term, ty: IntTy) -> Term {
        let (ones, term) = (self.int(ty.wrap(&Int::NEG_ONE)), self.wrap(term, ty));
        self.sub(ones, term)
    }

    pub(crate) fn bitwise(&mut self, op: BitOp, a: Term, b: Term, word: Word) -> Term {
        let bits = word.bits;
        let pattern = match self.common_bits(a, b, bits) {
            Some(common) if op == BitOp::And => common,
            Some(common) => {
                let (a, b) = (self.wrap_to(a, word.unsigned()), self.wrap_to(b, word.unsigned()));
                self.by_common_bits(op, a, b, common)
            }
            None => self.apply(Func::Bits(op, bits), &[a.min(b), a.max(b)], Sort::INT),
        };
        let [a, b] = [a, b].map(|operand| self.significant_bits(operand, bits));
        let pattern = self.within(pattern, Interval::unsigned(if op == BitOp::And { a.min(b) } else { a.max(b) }));
        self.wrap_to(pattern, word)
    }

    /// Any of the operators, given `a & b`. The sum of the operands counts each common bit twice.
    pub(super) fn by_common_bits(&mut self, op: BitOp, a: Term, b: Term, common: Term) -> Term {
        let overlap = match op {
            BitOp::And => return common,
            BitOp::Or => -1,
            BitOp::Xor => -2,
        };
        self.sum([(Int::ONE, a), (Int::ONE, b), (Int::from(overlap), common)])
    }

    /// The low bits of `a & b` in plain arithmetic, if that is short.
    fn common_bits(&mut self, a: Term, b: Term, bits: u32) -> Option<Term> {
        let is_below = |low, high| self.significant_bits(low, bits) <= self.known_zeros(high, MAX_LOOK);
        if is_below(a, b) || is_below(b, a) {
            return Some(Term::ZERO);
        }
        let (mask, other) = self.as_int(a).map(|mask| (mask, b)).or(self.as_int(b).map(|mask| (mask, a)))?;
        self.masked(other, &(mask & (power_of_two(bits) - Int::ONE)))
    }

    /// `value & mask` in plain arithmetic, if that is short. The mask must not be negative.
    pub(super) fn masked(&mut self, value: Term, mask: &Int) -> Option<Term> {
        let has = |bit: u32| mask.bit(bit as usize);
        let edges: Vec<u32> =
            (0..=mask.bit_len() as u32).filter(|&bit| has(bit) != (bit > 0 && has(bit - 1))).collect();
        if edges.len() > 2 * MAX_RUNS && self.as_int(value).is_none() {
            return None;
        }
        // A run of ones keeps the bits below its end, less those below its start.
        let signs = [Int::NEG_ONE, Int::ONE].into_iter().cycle();
        let parts: Vec<_> = signs.zip(edges).map(|(sign, edge)| (sign, self.low_bits(value, edge))).collect();
        Some(self.sum(parts))
    }

    /// How many of the low `bits` may be set.
    fn significant_bits(&self, term: Term, bits: u32) -> u32 {
        match self.interval(term).ends() {
            Some((low, high)) if *low >= Int::ZERO => bits.min(high.bit_len() as u32),
            _ => bits,
        }
    }

    /// How many of the lowest bits are surely clear.
    fn known_zeros(&self, term: Term, look: u32) -> u32 {
        let of_number = |value: &Int| value.trailing_zeros().map_or(64, |zeros| zeros.min(64) as u32);
        let of_arg = |position| if look == 0 { 0 } else { self.known_zeros(self.arg(term, position), look - 1) };
        match self.op(term) {
            Op::Int(value) => of_number(value),
            Op::Within(_) | Op::Inlined => of_arg(0),
            Op::Ite => of_arg(1).min(of_arg(2)),
            Op::Mod => {
                self.as_int(self.arg(term, 1)).filter(|m| !m.is_zero()).map_or(0, |m| of_number(m).min(of_arg(0)))
            }
            Op::Sum(factors) if factors.len() <= 5 => {
                let summands = factors[1..].iter().enumerate().map(|(position, f)| of_number(f) + of_arg(position));
                summands.fold(of_number(&factors[0]), u32::min)
            }
            _ => 0,
        }
    }

    /// For an amount below the width.
    pub(crate) fn shift(&mut self, op: ShiftOp, value: Term, by: Term, word: Word) -> Term {
        let bits = word.bits;
        let constant = self.as_int(by).and_then(|by| u32::try_from(by).ok()).filter(|&by| by < bits);
        match (op, constant) {
            (ShiftOp::Left, Some(by)) => {
                let kept = self.low_bits(value, bits - by);
                let pattern = self.scale(kept, power_of_two(by));
                self.wrap_to(pattern, word)
            }
            (ShiftOp::Right, Some(by)) => {
                let (value, divisor) = (self.wrap_to(value, word), self.int(power_of_two(by)));
                self.div(value, divisor)
            }
            (ShiftOp::Left, None) if value == Term::ONE => {
                let power = self.apply(Func::Shift(op, bits), &[value, by], Sort::INT);
                let power = self.within(power, Interval::new(1, power_of_two(bits - 1)));
                self.wrap_to(power, word)
            }
            (ShiftOp::Right, None) if word.is_signed => {
                // Ones come in at the top of a negative number, as zeros do in its complement.
                let value = self.wrap_to(value, word);
                let (is_negative, complement) = (self.lt(value, Term::ZERO), self.exact_not(value, IntTy::Int));
                let [plain, complement] =
                    [value, complement].map(|v| self.apply(Func::Shift(op, bits), &[v, by], Sort::INT));
                let minus_one = self.int(-1);
                let restored = self.sub(minus_one, complement);
                let shifted = self.ite(is_negative, restored, plain);
                self.within(shifted, word.range())
            }
            (_, None) => {
                let pattern = self.apply(Func::Shift(op, bits), &[value, by], Sort::INT);
                self.wrap_to(pattern, word)
            }
        }
    }
}
