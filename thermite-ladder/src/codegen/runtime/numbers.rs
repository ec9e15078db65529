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
    if decimal.starts_with('-') { magnitude.negated() } else { magnitude }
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

    pub fn negated(&self) -> Val<'a> {
        int(0).minus(self)
    }

    pub fn quotient(&self, divisor: &Val<'a>, by_zero: Val<'a>) -> Val<'a> {
        self.map_ints(divisor, |a, b| a.divide(b).map_or(by_zero, |(quotient, _)| Val::Int(quotient)))
    }

    /// With no `by_zero` it is then the dividend, as under a `@bv` tag.
    pub fn remainder(&self, divisor: &Val<'a>, by_zero: Option<Val<'a>>) -> Val<'a> {
        self.map_ints(divisor, |a, b| match a.divide(b) {
            Some((_, remainder)) => Val::Int(remainder),
            None => by_zero.unwrap_or_else(|| self.clone()),
        })
    }

    pub fn smaller(&self, other: &Val<'a>) -> Val<'a> {
        specified!(self, other);
        if self.order(other).is_le() { self } else { other }.clone()
    }

    pub fn larger(&self, other: &Val<'a>) -> Val<'a> {
        specified!(self, other);
        if self.order(other).is_ge() { self } else { other }.clone()
    }

    /// A `bool` as 0 or 1.
    pub fn exact(&self) -> Val<'a> {
        if let Val::Bool(value) = self { int((*value).into()) } else { self.clone() }
    }

    pub fn natural(&self, if_negative: &'static str) -> Val<'a> {
        self.exact().map_int(|a| if a.is_negative() { Val::Unspecified(if_negative) } else { Val::Int(a.clone()) })
    }

    pub fn wrapped(&self, width: Width) -> Val<'a> {
        self.exact().map_int(|a| int(width.wrap(a.low_bits())))
    }

    /// For `nowrap`.
    pub fn noting_a_wrap(self, width: Width, has_wrapped: &Cell<bool>) -> Val<'a> {
        has_wrapped.update(|has| has || matches!(&self, Val::Int(value) if !width.contains(value)));
        self
    }

    pub fn saturated(&self, width: Width) -> Val<'a> {
        self.larger(&int(width.lowest())).smaller(&int(width.highest()))
    }

    pub fn checked(&self, width: Width) -> Val<'a> {
        self.map_int(|a| Val::option(width.contains(a).then(|| self.clone())))
    }

    pub fn checked_quotient(&self, divisor: &Val<'a>, width: Width) -> Val<'a> {
        self.quotient(divisor, int(width.highest() + 1)).checked(width)
    }

    fn bitwise(&self, other: &Val<'a>, operation: fn(i128, i128) -> i128) -> Val<'a> {
        match (self, other) {
            (Val::Bool(a), Val::Bool(b)) => Val::Bool(operation((*a).into(), (*b).into()) != 0),
            _ => {
                specified!(self, other);
                self.map_ints(other, |a, b| Val::Int(a.bitwise(b, operation)))
            }
        }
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

    fn shifted(&self, by: &Val<'a>, most: Option<usize>, too_far: Val<'a>, shift: fn(&Int, usize) -> Int) -> Val<'a> {
        self.map_ints(by, |a, by| match by.to_index().unwrap_or(usize::MAX) {
            amount if !by.is_negative() && most.is_none_or(|most| amount <= most) => Val::Int(shift(a, amount)),
            _ => too_far,
        })
    }

    pub fn shifted_left(&self, by: &Val<'a>, most: Option<usize>, too_far: Val<'a>) -> Val<'a> {
        self.shifted(by, most, too_far, Int::shifted_left)
    }

    pub fn shifted_right(&self, by: &Val<'a>, most: Option<usize>, too_far: Val<'a>) -> Val<'a> {
        self.shifted(by, most, too_far, Int::shifted_right)
    }

    pub fn rotated_left(&self, by: &Val<'a>, width: Width) -> Val<'a> {
        self.map_ints(by, |a, by| {
            let moved = u128::from(width.pattern(a)) << (by.low_bits() % u64::from(width.bits));
            int(width.wrap((moved | moved >> width.bits) as u64))
        })
    }

    pub fn count_ones(&self, width: Width) -> Val<'a> {
        self.map_int(|a| int(width.pattern(a).count_ones().into()))
    }

    pub fn trailing_zeros(&self, width: Width) -> Val<'a> {
        self.map_int(|a| int(width.pattern(a).trailing_zeros().min(width.bits).into()))
    }

    /// The `u64` that has only the bit at this position; 0 if there is none.
    pub fn mask(&self) -> Val<'a> {
        int(1).shifted_left(self, Some(63), int(0))
    }
}
