//! The exact integers of specs. A compiled program depends on no crate, so it carries its own.

use alloc::{rc::Rc, vec, vec::Vec};
use core::{cmp::Ordering, fmt};

/// An integer of any size. It is `Large` only if it does not fit an `i128`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Int {
    Small(i128),
    Large(Rc<Large>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Large {
    is_negative: bool,
    /// Least significant first, and with no zero at the end.
    digits: Vec<u32>,
}

/// A machine integer type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Width {
    pub bits: u32,
    pub is_signed: bool,
}

pub const U8: Width = Width { bits: 8, is_signed: false };
pub const U16: Width = Width { bits: 16, is_signed: false };
pub const U32: Width = Width { bits: 32, is_signed: false };
pub const U64: Width = Width { bits: 64, is_signed: false };
pub const U128: Width = Width { bits: 128, is_signed: false };
pub const I8: Width = Width { bits: 8, is_signed: true };
pub const I16: Width = Width { bits: 16, is_signed: true };
pub const I32: Width = Width { bits: 32, is_signed: true };
pub const I64: Width = Width { bits: 64, is_signed: true };
pub const I128: Width = Width { bits: 128, is_signed: true };

impl Width {
    pub fn lowest(self) -> Int {
        Int::Small(if self.is_signed { i128::MIN >> (128 - self.bits) } else { 0 })
    }

    pub fn highest(self) -> Int {
        Int::from(u128::MAX >> (128 - self.bits + u32::from(self.is_signed)))
    }

    pub fn contains(self, value: &Int) -> bool {
        self.wrap(value) == *value
    }

    /// The value of this type that has the same low bits.
    pub fn wrap(self, value: &Int) -> Int {
        let (bits, spare) = (self.pattern(value), 128 - self.bits);
        if self.is_signed { Int::Small((bits << spare) as i128 >> spare) } else { Int::from(bits) }
    }

    /// The low bits of a value, and no others.
    pub fn pattern(self, value: &Int) -> u128 {
        let low = match value {
            Int::Small(value) => *value as u128,
            Int::Large(large) => {
                let low = large.digits[..4].iter().rev().fold(0, |high: u128, digit| high << 32 | u128::from(*digit));
                if large.is_negative { low.wrapping_neg() } else { low }
            }
        };
        low & (u128::MAX >> (128 - self.bits))
    }
}

impl From<u128> for Int {
    fn from(value: u128) -> Int {
        let large = |_| Int::from_parts(false, (0..4).map(|place| (value >> (32 * place)) as u32).collect());
        value.try_into().map_or_else(large, Int::Small)
    }
}

impl Int {
    pub fn from_digits(digits: &[u8], radix: u8) -> Int {
        let append =
            |so_far: Int, digit: &u8| so_far.times(&Int::Small(radix.into())).plus(&Int::Small((*digit).into()));
        digits.iter().fold(Int::Small(0), append)
    }

    fn from_parts(is_negative: bool, mut digits: Vec<u32>) -> Int {
        trim(&mut digits);
        let magnitude = digits.iter().rev().fold(0, |high: u128, digit| high << 32 | u128::from(*digit));
        let small = if is_negative { 0i128.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() };
        match small {
            Some(small) if digits.len() <= 4 => Int::Small(small),
            _ => Int::Large(Rc::new(Large { is_negative, digits })),
        }
    }

    fn parts(&self) -> Large {
        match self {
            Int::Large(large) => Large::clone(large),
            Int::Small(value) => {
                let mut digits = (0..4).map(|place| (value.unsigned_abs() >> (32 * place)) as u32).collect();
                trim(&mut digits);
                Large { is_negative: *value < 0, digits }
            }
        }
    }

    fn small(&self, other: &Int, operation: impl Fn(i128, i128) -> Option<i128>) -> Option<Int> {
        if let (Int::Small(a), Int::Small(b)) = (self, other) { operation(*a, *b).map(Int::Small) } else { None }
    }

    pub fn is_negative(&self) -> bool {
        *self < Int::Small(0)
    }

    pub fn to_index(&self) -> Option<usize> {
        if let Int::Small(value) = self { usize::try_from(*value).ok() } else { None }
    }

    /// In two's complement.
    pub fn low_bits(&self) -> u64 {
        U64.pattern(self) as u64
    }

    pub fn plus(&self, other: &Int) -> Int {
        self.small(other, i128::checked_add).unwrap_or_else(|| sum(self.parts(), other.parts()))
    }

    pub fn minus(&self, other: &Int) -> Int {
        self.small(other, i128::checked_sub).unwrap_or_else(|| {
            let Large { is_negative, digits } = other.parts();
            sum(self.parts(), Large { is_negative: !is_negative, digits })
        })
    }

    pub fn times(&self, other: &Int) -> Int {
        self.small(other, i128::checked_mul).unwrap_or_else(|| {
            let (a, b) = (self.parts(), other.parts());
            Int::from_parts(a.is_negative != b.is_negative, multiply(&a.digits, &b.digits))
        })
    }

    /// In two's complement. The operation must treat each bit alike.
    pub fn bitwise(&self, other: &Int, operation: fn(i128, i128) -> i128) -> Int {
        let (mut a, mut b, mut low) = (self.clone(), other.clone(), Vec::new());
        loop {
            if let Some(high) = a.small(&b, |a, b| Some(operation(a, b))) {
                return low.into_iter().rev().fold(high, |high, word| high.shifted_left(64).plus(&Int::Small(word)));
            }
            low.push(operation(a.low_bits().into(), b.low_bits().into()));
            (a, b) = (a.shifted_right(64), b.shifted_right(64));
        }
    }

    pub fn shifted_left(&self, by: usize) -> Int {
        if by < 127 {
            return self.times(&Int::Small(1 << by));
        }
        let mut digits = vec![0; by / 32];
        digits.push(1 << (by % 32));
        self.times(&Int::from_parts(false, digits))
    }

    /// Rounds down.
    pub fn shifted_right(&self, by: usize) -> Int {
        let minus_one = Int::Small(-1);
        match self {
            Int::Small(value) => Int::Small(value >> by.min(127)),
            Int::Large(large) if large.is_negative => minus_one.minus(&minus_one.minus(self).shifted_right(by)),
            Int::Large(large) => {
                let kept = large.digits.get(by / 32..).unwrap_or_default();
                Int::from_parts(false, divide(kept, &[1 << (by % 32)]).0)
            }
        }
    }

    /// The truncated quotient and the remainder, unless the divisor is zero.
    pub fn divide(&self, other: &Int) -> Option<(Int, Int)> {
        self.small(other, i128::checked_div).zip(self.small(other, i128::checked_rem)).or_else(|| {
            let (a, b) = (self.parts(), other.parts());
            let (quotient, remainder) = (!b.digits.is_empty()).then(|| divide(&a.digits, &b.digits))?;
            Some((Int::from_parts(a.is_negative != b.is_negative, quotient), Int::from_parts(a.is_negative, remainder)))
        })
    }
}

impl Ord for Int {
    fn cmp(&self, other: &Int) -> Ordering {
        let side = |large: &Large| if large.is_negative { Ordering::Less } else { Ordering::Greater };
        match (self, other) {
            (Int::Small(a), Int::Small(b)) => a.cmp(b),
            (Int::Small(_), Int::Large(b)) => side(b).reverse(),
            (Int::Large(a), Int::Large(b)) if a.is_negative && b.is_negative => compare(&b.digits, &a.digits),
            (Int::Large(a), Int::Large(b)) if !a.is_negative && !b.is_negative => compare(&a.digits, &b.digits),
            (Int::Large(a), _) => side(a),
        }
    }
}

impl PartialOrd for Int {
    fn partial_cmp(&self, other: &Int) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut high, mut groups) = (self.clone(), Vec::new());
        while let (Int::Large(_), Some((quotient, Int::Small(group)))) =
            (&high, high.divide(&Int::Small(1_000_000_000)))
        {
            groups.push(group.unsigned_abs());
            high = quotient;
        }
        if let Int::Small(high) = high {
            write!(f, "{high}")?;
        }
        groups.iter().rev().try_for_each(|group| write!(f, "{group:09}"))
    }
}

fn trim(digits: &mut Vec<u32>) {
    digits.truncate(digits.iter().rposition(|digit| *digit != 0).map_or(0, |last| last + 1));
}

fn compare(a: &[u32], b: &[u32]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

fn sum(a: Large, b: Large) -> Int {
    let (mut larger, smaller) = if compare(&a.digits, &b.digits).is_lt() { (b, a) } else { (a, b) };
    add_multiple(&mut larger.digits, &smaller.digits, if larger.is_negative == smaller.is_negative { 1 } else { -1 });
    Int::from_parts(larger.is_negative, larger.digits)
}

/// Adds or subtracts a number that is no larger.
fn add_multiple(digits: &mut Vec<u32>, other: &[u32], sign: i64) {
    digits.push(0);
    let mut carry = 0;
    for (place, digit) in digits.iter_mut().enumerate() {
        carry += i64::from(*digit) + sign * other.get(place).map_or(0, |other| i64::from(*other));
        *digit = carry as u32;
        carry >>= 32;
    }
    trim(digits);
}

fn multiply(a: &[u32], b: &[u32]) -> Vec<u32> {
    let mut product = vec![0; a.len() + b.len()];
    for (i, x) in a.iter().enumerate() {
        let mut carry = 0;
        for (j, y) in b.iter().enumerate() {
            carry += u64::from(*x) * u64::from(*y) + u64::from(product[i + j]);
            product[i + j] = carry as u32;
            carry >>= 32;
        }
        product[i + b.len()] = carry as u32;
    }
    product
}

fn divide(dividend: &[u32], divisor: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut quotient = vec![0; dividend.len()];
    // A divisor of up to 96 bits, which every machine integer is, takes a whole digit at a time.
    if divisor.len() <= 3 {
        let divisor = divisor.iter().rev().fold(0, |high: u128, digit| high << 32 | u128::from(*digit));
        let mut rest = 0;
        for (place, digit) in dividend.iter().enumerate().rev() {
            rest = rest << 32 | u128::from(*digit);
            quotient[place] = (rest / divisor) as u32;
            rest %= divisor;
        }
        return (quotient, (0..3).map(|place| (rest >> (32 * place)) as u32).collect());
    }
    let mut rest: Vec<u32> = Vec::new();
    for bit in (0..dividend.len() * 32).rev() {
        let mut carry = dividend[bit / 32] >> (bit % 32) & 1;
        for digit in &mut rest {
            (*digit, carry) = (*digit << 1 | carry, *digit >> 31);
        }
        rest.extend((carry != 0).then_some(carry));
        if compare(&rest, divisor).is_ge() {
            add_multiple(&mut rest, divisor, -1);
            quotient[bit / 32] |= 1 << (bit % 32);
        }
    }
    (quotient, rest)
}
