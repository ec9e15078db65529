//! A stand-in for what an export uses of the `kani` crate. It tries seeded values where Kani tries all.

use std::{cell::Cell, panic};

pub use attributes::{proof, unwind};

const ROUNDS: u64 = 300;

thread_local!(static STATE: Cell<u64> = const { Cell::new(0) });

struct Skipped;

fn below(end: u64) -> u64 {
    STATE.set(STATE.get().wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    (STATE.get() >> 33) % end
}

pub trait Arbitrary {
    fn any() -> Self;
}

impl Arbitrary for bool {
    fn any() -> bool {
        below(2) == 1
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        /// Small, since a loop or a recursion may go that far.
        impl Arbitrary for $ty {
            fn any() -> $ty {
                let end = [2, 4, 16][below(3) as usize];
                let magnitude = below(end) as $ty;
                if <$ty>::MIN != 0 && bool::any() { magnitude.wrapping_neg() } else { magnitude }
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64);

pub fn any<T: Arbitrary>() -> T {
    T::any()
}

pub fn assume(condition: bool) {
    if !condition {
        panic::resume_unwind(Box::new(Skipped));
    }
}

pub fn cover(_: bool, _: &'static str) {}

pub fn assert(condition: bool, message: &'static str) {
    assert!(condition, "{message}");
}

/// Prints the name, and then `passed`, `skipped` if no input was admitted, or `failed` and why.
pub fn run(name: &str, harness: fn()) {
    panic::set_hook(Box::new(|_| {}));
    STATE.set(0);
    let mut verdict = "skipped";
    for _ in 0..ROUNDS {
        match panic::catch_unwind(harness) {
            Ok(()) => verdict = "passed",
            Err(why) if why.is::<Skipped>() => {}
            Err(why) => {
                let why = why.downcast_ref::<String>().map(String::as_str).or(why.downcast_ref::<&str>().copied());
                return println!("{name} failed {}", why.unwrap_or_default());
            }
        }
    }
    println!("{name} {verdict}");
}
