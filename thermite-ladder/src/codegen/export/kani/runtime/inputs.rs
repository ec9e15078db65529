//! Arbitrary values, within `BOUND`.

use std::collections::BTreeMap;

use super::BOUND;

pub trait Input {
    /// With at most `depth` levels of recursive types.
    fn any(depth: usize) -> Self;
}

pub fn any<T: Input>() -> T {
    T::any(BOUND + 1)
}

/// Leaves this case out.
pub fn skip() -> ! {
    kani::assume(false);
    unreachable!()
}

pub fn below(end: usize) -> usize {
    kani::any::<usize>().checked_rem(end).unwrap_or_else(|| skip())
}

pub fn descend(depth: usize) -> usize {
    depth.checked_sub(1).unwrap_or_else(|| skip())
}

macro_rules! inputs {
    ($([$($generics:tt)*] $ty:ty, |$depth:ident| $body:expr;)*) => {$(
        impl<$($generics)*> Input for $ty {
            fn any($depth: usize) -> Self {
                $body
            }
        }
    )*};
}

inputs! {
    [T: Input] Box<T>, |depth| Box::new(T::any(depth));
    [T: Input] &T, |depth| Box::leak(Input::any(depth));
    [T: Input] &mut T, |depth| Box::leak(Input::any(depth));
    [T: Input] Vec<T>, |depth| (0..below(BOUND + 1)).map(|_| T::any(depth)).collect();
    [T: Input] &[T], |depth| Vec::any(depth).leak();
    [T: Input] &mut [T], |depth| Vec::any(depth).leak();
    [T: Input, const N: usize] [T; N], |depth| std::array::from_fn(|_| T::any(depth));
    [T: Input] Option<T>, |depth| kani::any::<bool>().then(|| T::any(depth));
    [T: Input, E: Input] Result<T, E>, |depth| if kani::any() { Ok(T::any(depth)) } else { Err(E::any(depth)) };
    [K: Input + Ord, V: Input] BTreeMap<K, V>, |depth| Vec::<(K, V)>::any(depth).into_iter().collect();
}

macro_rules! scalar_inputs {
    ($($ty:ty)*) => { inputs!($([] $ty, |depth| kani::any();)*); };
}

scalar_inputs!(bool u8 u16 u32 u64 usize i8 i16 i32 i64);

macro_rules! tuple_inputs {
    () => { inputs!([] (), |depth| ();); };
    ($first:ident $($part:ident)*) => {
        inputs!([$first: Input, $($part: Input),*] ($first, $($part),*),
            |depth| ($first::any(depth), $($part::any(depth)),*););
        tuple_inputs!($($part)*);
    };
}

tuple_inputs!(A B C D E F G H I J K L);

/// What a boundary fn may do to a `&mut` argument.
pub trait Overwrite {
    fn overwrite(&mut self);
}

impl<T: Input> Overwrite for T {
    fn overwrite(&mut self) {
        *self = any();
    }
}

impl<T: Input> Overwrite for [T] {
    fn overwrite(&mut self) {
        self.iter_mut().for_each(T::overwrite);
    }
}
