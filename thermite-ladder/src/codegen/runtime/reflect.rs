//! Between the values of bodies and those of specs.

use alloc::{
    boxed::Box,
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};
use core::{any::Any, hash::Hash};

use super::{
    int::{Int, U128},
    val::{Entries, Parts, Source, Table, Val},
};

/// The values of recursive types that have been built ahead of the value that holds them.
pub type Ready = Vec<Box<dyn Any>>;

pub trait Reflect: Sized {
    fn view(&self) -> Val<'_>;
    /// `None` if the value lies outside this type. No reference can be built.
    fn build(_value: &Val<'_>, _ready: &mut Ready) -> Option<Self> {
        None
    }
}

/// What a type parameter stands for: any type that a Thermite program can have.
pub trait Element: Reflect + Ord + Hash {}

impl<T: Reflect + Ord + Hash> Element for T {}

pub fn view(value: &impl Reflect) -> Val<'_> {
    value.view()
}

/// For a generated `build`.
pub fn field<T: Reflect>(value: &Val<'_>, position: usize, ready: &mut Ready) -> Option<T> {
    T::build(&value.part(position), ready)
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Reflect for $ty {
            fn view(&self) -> Val<'_> {
                Val::Int(Int::Small(*self as i128))
            }

            fn build(value: &Val<'_>, _: &mut Ready) -> Option<$ty> {
                if let Val::Int(Int::Small(value)) = value { (*value).try_into().ok() } else { None }
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 i128);

impl Reflect for u128 {
    fn view(&self) -> Val<'_> {
        Val::Int(Int::from(*self))
    }

    fn build(value: &Val<'_>, _: &mut Ready) -> Option<u128> {
        if let Val::Int(value) = value { U128.contains(value).then(|| U128.pattern(value)) } else { None }
    }
}

impl Reflect for bool {
    fn view(&self) -> Val<'_> {
        Val::Bool(*self)
    }

    fn build(value: &Val<'_>, _: &mut Ready) -> Option<bool> {
        value.truth().ok()
    }
}

impl<T: Reflect> Reflect for &T {
    fn view(&self) -> Val<'_> {
        T::view(self)
    }
}

impl<T: Reflect> Reflect for &mut T {
    fn view(&self) -> Val<'_> {
        T::view(self)
    }
}

impl<T: Reflect> Reflect for Box<T> {
    fn view(&self) -> Val<'_> {
        T::view(self)
    }

    fn build(value: &Val<'_>, ready: &mut Ready) -> Option<Box<T>> {
        T::build(value, ready).map(Box::new)
    }
}

macro_rules! sequences {
    ($([$($generics:tt)*] $ty:ty { $($build:item)? })*) => {$(
        impl<$($generics)*> Parts for $ty {
            fn count(&self) -> usize {
                self.len()
            }

            fn part(&self, position: usize) -> Val<'_> {
                self[position].view()
            }
        }

        impl<$($generics)*> Reflect for $ty {
            fn view(&self) -> Val<'_> {
                Val::Seq(Source::Viewed(self), 0..self.len())
            }

            $($build)?
        }
    )*};
}
sequences! {
    [T: Reflect] &[T] {}
    [T: Reflect] &mut [T] {}
    [T: Reflect] Vec<T> {
        fn build(value: &Val<'_>, ready: &mut Ready) -> Option<Self> {
            value.parts().map(|element| T::build(&element, ready)).collect()
        }
    }
    [T: Reflect, const N: usize] [T; N] {
        fn build(value: &Val<'_>, ready: &mut Ready) -> Option<Self> {
            Vec::build(value, ready)?.try_into().ok()
        }
    }
}

impl<T: Reflect> Parts for Option<T> {
    fn count(&self) -> usize {
        self.as_slice().len()
    }

    fn part(&self, position: usize) -> Val<'_> {
        self.as_slice()[position].view()
    }
}

impl<T: Reflect> Reflect for Option<T> {
    fn view(&self) -> Val<'_> {
        Val::Data(self.is_some().into(), Source::Viewed(self))
    }

    fn build(value: &Val<'_>, ready: &mut Ready) -> Option<Self> {
        if value.has_variant(0) { Some(None) } else { field(value, 0, ready).map(Some) }
    }
}

impl<T: Reflect, E: Reflect> Parts for Result<T, E> {
    fn count(&self) -> usize {
        1
    }

    fn part(&self, _: usize) -> Val<'_> {
        self.as_ref().map_or_else(E::view, T::view)
    }
}

impl<T: Reflect, E: Reflect> Reflect for Result<T, E> {
    fn view(&self) -> Val<'_> {
        Val::Data(self.is_err().into(), Source::Viewed(self))
    }

    fn build(value: &Val<'_>, ready: &mut Ready) -> Option<Self> {
        if value.has_variant(0) { field(value, 0, ready).map(Ok) } else { field(value, 0, ready).map(Err) }
    }
}

impl<K: Reflect + Ord, V: Reflect> Entries for BTreeMap<K, V> {
    fn count(&self) -> usize {
        self.len()
    }

    fn under(&self, key: &Val<'_>) -> Option<Val<'_>> {
        self.get(&K::build(key, &mut Ready::new())?).map(V::view)
    }

    fn in_order(&self) -> Vec<(Val<'_>, Val<'_>)> {
        self.iter().map(|(key, value)| (key.view(), value.view())).collect()
    }
}

impl<K: Reflect + Ord, V: Reflect> Reflect for BTreeMap<K, V> {
    fn view(&self) -> Val<'_> {
        Val::Map(Table::Viewed(self))
    }

    fn build(value: &Val<'_>, ready: &mut Ready) -> Option<Self> {
        let listed = value.listed();
        (0..value.count())
            .map(|entry| field(&listed, 2 * entry, ready).zip(field(&listed, 2 * entry + 1, ready)))
            .collect()
    }
}

impl<T: Reflect + Ord> Entries for BTreeSet<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn under(&self, key: &Val<'_>) -> Option<Val<'_>> {
        self.contains(&T::build(key, &mut Ready::new())?).then(|| Val::data(0, []))
    }

    fn in_order(&self) -> Vec<(Val<'_>, Val<'_>)> {
        self.iter().map(|element| (element.view(), Val::data(0, []))).collect()
    }
}

impl<T: Reflect + Ord> Reflect for BTreeSet<T> {
    fn view(&self) -> Val<'_> {
        Val::Map(Table::Viewed(self))
    }

    fn build(value: &Val<'_>, ready: &mut Ready) -> Option<Self> {
        let listed = value.listed();
        (0..value.count()).map(|entry| field(&listed, 2 * entry, ready)).collect()
    }
}

macro_rules! tuples {
    ($(($($part:ident $position:tt)*))*) => {$(
        impl<$($part: Reflect),*> Parts for ($($part,)*) {
            fn count(&self) -> usize {
                <[usize]>::len(&[$($position),*])
            }

            fn part(&self, position: usize) -> Val<'_> {
                match position {
                    $($position => self.$position.view(),)*
                    _ => unreachable!(),
                }
            }
        }

        impl<$($part: Reflect),*> Reflect for ($($part,)*) {
            fn view(&self) -> Val<'_> {
                Val::Data(0, Source::Viewed(self))
            }

            fn build(value: &Val<'_>, _ready: &mut Ready) -> Option<Self> {
                value.has_variant(0).then_some(($(field::<$part>(value, $position, _ready)?,)*))
            }
        }
    )*};
}
tuples! {
    ()
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}
