//! The run-time library, which every generated crate holds a copy of. It is a module here only to be linted and tested.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

pub mod builtins;
pub mod calls;
pub mod checks;
pub mod collections;
pub mod hash;
#[cfg(target_os = "linux")]
pub mod hosts;
pub mod int;
pub mod literal;
pub mod logic;
pub mod nested;
pub mod numbers;
pub mod outside;
pub mod plan;
pub mod process;
pub mod reflect;
#[cfg(target_os = "linux")]
pub mod sandbox;
#[cfg(not(target_os = "linux"))]
#[path = "runtime/unconfined.rs"]
pub mod sandbox;
pub mod shape;
pub mod show;
pub mod signals;
pub mod stack;
pub mod streams;
#[cfg(target_os = "linux")]
pub mod traps;
pub mod val;

mod tests {
    use proptest::prelude::*;

    use super::int::{self, Int};
    use crate::ir;

    /// Digits near the edges make carries and borrows likely.
    fn pair() -> impl Strategy<Value = (Int, ir::Int)> {
        let digit = prop_oneof![Just(0), Just(1), Just(u32::MAX), Just(1 << 31), any::<u32>()];
        (any::<bool>(), prop::collection::vec(digit, 0..9)).prop_map(|(is_negative, digits)| {
            let magnitude = digits.iter().fold(ir::Int::ZERO, |high, digit| (high << 32) + digit);
            let decimal: Vec<u8> = magnitude.to_string().bytes().map(|digit| digit - b'0').collect();
            let ours = Int::from_digits(&decimal, 10);
            if is_negative { (Int::Small(0).minus(&ours), -magnitude) } else { (ours, magnitude) }
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(3_000))]

        #[test]
        fn exact_integers_agree_with_the_interpreters((a, x) in pair(), (b, y) in pair()) {
            prop_assert_eq!(a.plus(&b).to_string(), (&x + &y).to_string());
            prop_assert_eq!(a.minus(&b).to_string(), (&x - &y).to_string());
            prop_assert_eq!(a.times(&b).to_string(), (&x * &y).to_string());
            let divided = a.divide(&b).map(|(quotient, remainder)| format!("{quotient} {remainder}"));
            prop_assert_eq!(divided, (!y.is_zero()).then(|| format!("{} {}", &x / &y, &x % &y)));
            prop_assert_eq!(a.bitwise(&b, |a, b| a & b).to_string(), (&x & &y).to_string());
            prop_assert_eq!(a.bitwise(&b, |a, b| a | b).to_string(), (&x | &y).to_string());
            prop_assert_eq!(a.bitwise(&b, |a, b| a ^ b).to_string(), (&x ^ &y).to_string());
            let by = (b.low_bits() % 300) as usize;
            prop_assert_eq!(a.shifted_left(by).to_string(), (&x << by).to_string());
            prop_assert_eq!(a.shifted_right(by).to_string(), (&x >> by).to_string());
            prop_assert_eq!(a.cmp(&b), x.cmp(&y));
            prop_assert_eq!(ir::Int::from(a.low_bits()), ir::IntTy::U64.wrap(&x));
            for (width, ty) in [(int::U128, ir::IntTy::U128), (int::I128, ir::IntTy::I128), (int::I8, ir::IntTy::I8)] {
                prop_assert_eq!(width.wrap(&a).to_string(), ty.wrap(&x).to_string());
                prop_assert_eq!(width.contains(&a), ty.contains(&x));
            }
            prop_assert!(a.plus(&b).minus(&b) == a);
        }
    }
}
