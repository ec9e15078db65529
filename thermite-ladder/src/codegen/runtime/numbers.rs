//! What specs do with integers.

use core::cell::Cell;

use super::{
    int::{Int, Width},
    val::{Val, specified},
};

pub fn int<'a>(value: i128) -> Val<'a> {
    Val::Int(Int::Small(value))
}

/// A literal that is too large for an `i128`.
pub fn long_int<'a>(decimal: &str) -> Val<'a> {
    let digits: alloc::vec::Vec<u8> = decimal.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0').collect();
    let magnitude = Val::Int(Int::from_digits(&digits, 10));
    if decimal.starts_with('-') { int(0).minus(&magnitude) } else { magnitude }
}

impl<'a> Val<'a> {
    /// Well-typed code has an integer here, or an unspecified value.
    pub(super) fn map_int(&self, operation: impl FnOnce(&Int) -> Val<'a>) -> Val<'a> {
        if let Val::Int(value) = self { operation(value) } else { self.clone() }
    }

    pub(super) fn map_ints(&self, other: &Val<'a>, operation: impl FnOnce(&Int, &Int) -> Val<'a>) -> Val<'a> {
        self.map_int(|a| other.map_int(|b| operation(a, b)))
    }

    pub fn plus(&self, other: &Val<'a>) -> Val<'a> {
        self.map_ints(other, |a, b| Val::Int(a.plus(b)))
    }

    pub fn minus(&self, other: &Val<'a>) -> Val<'a> {
        self.map_ints(other, |a, b| Val::Int(a.minus(b)))
    }

    pub fn times(&self, other: &Val<'a>) -> Val<'a> {
        self.map_ints(other, |a, b| Val::Int(a.times(b)))
    }

    pub fn quotient(&self, divisor: &Val<'a>, by_zero: &'static str) -> Val<'a> {
        self.map_ints(divisor, |a, b| a.divide(b).map_or(Val::Unspecified(by_zero), |(whole, _)| Val::Int(whole)))
    }

    pub fn remainder(&self, divisor: &Val<'a>, by_zero: &'static str) -> Val<'a> {
        self.map_ints(divisor, |a, b| a.divide(b).map_or(Val::Unspecified(by_zero), |(_, rest)| Val::Int(rest)))
    }

    pub fn smaller(&self, other: &Val<'a>) -> Val<'a> {
        specified!(self, other);
        if self.order(other).is_le() { self } else { other }.clone()
    }

    pub fn larger(&self, other: &Val<'a>) -> Val<'a> {
        specified!(self, other);
        if self.order(other).is_ge() { self } else { other }.clone()
    }

    pub fn natural(&self, if_negative: &'static str) -> Val<'a> {
        self.map_int(|a| if a.is_negative() { Val::Unspecified(if_negative) } else { Val::Int(a.clone()) })
    }

    pub fn wrapped(&self, width: Width) -> Val<'a> {
        self.map_int(|a| Val::Int(width.wrap(a)))
    }

    /// For `nowrap`.
    pub fn noting_a_wrap(self, width: Width, has_wrapped: &Cell<bool>) -> Val<'a> {
        has_wrapped.update(|has| has || matches!(&self, Val::Int(value) if !width.contains(value)));
        self
    }

    fn bitwise(&self, other: &Val<'a>, operation: fn(i128, i128) -> i128) -> Val<'a> {
        self.map_ints(other, |a, b| Val::Int(a.bitwise(b, operation)))
    }

    pub fn bit_and(&self, other: &Val<'a>) -> Val<'a> {
        self.bitwise(other, |a, b| a & b)
    }

    pub fn bit_or(&self, other: &Val<'a>) -> Val<'a> {
        self.bitwise(other, |a, b| a | b)
    }

    pub fn bit_xor(&self, other: &Val<'a>) -> Val<'a> {
        self.bitwise(other, |a, b| a ^ b)
    }

    fn shifted(
        &self,
        by: &Val<'a>,
        most: Option<usize>,
        too_far: &'static str,
        shift: fn(&Int, usize) -> Int,
    ) -> Val<'a> {
        self.map_ints(by, |a, by| match by.to_index().unwrap_or(usize::MAX) {
            amount if !by.is_negative() && most.is_none_or(|most| amount <= most) => Val::Int(shift(a, amount)),
            _ => Val::Unspecified(too_far),
        })
    }

    pub fn shifted_left(&self, by: &Val<'a>, most: Option<usize>, too_far: &'static str) -> Val<'a> {
        self.shifted(by, most, too_far, Int::shifted_left)
    }

    pub fn shifted_right(&self, by: &Val<'a>, most: Option<usize>, too_far: &'static str) -> Val<'a> {
        self.shifted(by, most, too_far, Int::shifted_right)
    }

    pub fn count_ones(&self, width: Width) -> Val<'a> {
        self.map_int(|a| int(width.pattern(a).count_ones().into()))
    }

    pub fn trailing_zeros(&self, width: Width) -> Val<'a> {
        self.map_int(|a| int(width.pattern(a).trailing_zeros().min(width.bits).into()))
    }
}
