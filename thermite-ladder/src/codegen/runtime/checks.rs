//! Checking at run time what was not proved. A check that fails is a panic, in every profile.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};
use core::{
    fmt::Display,
    ops::{Index, IndexMut, Range},
};

use super::{shape::Shape, show::show_briefly, val::Val};

#[cold]
fn violated(message: core::fmt::Arguments<'_>) -> ! {
    panic!("contract violated: {message}")
}

/// `shown` are the values that the clause names.
pub fn require(verdict: Val<'_>, clause: &str, shown: &[(&str, &Val<'_>, Shape<'_>)]) {
    if !verdict.is_true() {
        let line = |(name, value, shape): &(&str, &Val, Shape)| format!("\n  {name} = {}", show_briefly(value, *shape));
        let cause =
            if let Val::Unspecified(why) = verdict { format!("\n  it has no value: {why}") } else { String::new() };
        violated(format_args!("{clause}{cause}{}", shown.iter().map(line).collect::<String>()));
    }
}

/// Checks every struct invariant in a value, the inner ones first. `whence` says where the value was met.
pub fn require_invariants(value: &Val<'_>, shape: Shape<'_>, whence: &str) {
    let structs =
        value.walk(shape, |_, shape| shape.holds(|it| it.holds_invariant)).filter_map(|(part, shape)| match shape {
            Shape::Named(definition) => Some((definition.invariant.as_ref()?, part, shape)),
            _ => None,
        });
    // The last that fails has none inside it that does.
    if let Some((invariant, part, shape)) = structs.filter(|(it, part, _)| !(it.holds)(part.clone()).is_true()).last() {
        require((invariant.holds)(part.clone()), invariant.clause, &[(whence, &part, shape)]);
    }
}

/// The arithmetic of a body that was not proved. Each `site` names the operation.
pub trait Checked: Copy + Display {
    fn plus(self, other: Self, site: &str) -> Self;
    fn minus(self, other: Self, site: &str) -> Self;
    fn times(self, other: Self, site: &str) -> Self;
    fn quotient(self, other: Self, site: &str) -> Self;
    fn remainder(self, other: Self, site: &str) -> Self;
    fn negated(self, site: &str) -> Self;
    fn shifted_left(self, by: i128, site: &str) -> Self;
    fn shifted_right(self, by: i128, site: &str) -> Self;
}

#[cold]
fn trap(site: &str, fault: &str, left: impl Display, right: impl Display) -> ! {
    violated(format_args!("{site} {fault}\n  the operands are {left} and {right}"))
}

macro_rules! checked {
    ($($ty:ty)*) => {$(
        impl Checked for $ty {
            checked!(@binary plus checked_add, minus checked_sub, times checked_mul);
            checked!(@binary quotient checked_div, remainder checked_rem);
            checked!(@shift shifted_left checked_shl, shifted_right checked_shr);

            #[inline]
            fn negated(self, site: &str) -> Self {
                self.checked_neg().unwrap_or_else(|| violated(format_args!("{site} overflows\n  the operand is {self}")))
            }
        }
    )*};
    (@binary $($name:ident $native:ident),*) => {$(
        #[inline]
        fn $name(self, other: Self, site: &str) -> Self {
            // Only a division fails on a right operand of zero.
            let fault = if other == 0 { "divides by zero" } else { "overflows" };
            self.$native(other).unwrap_or_else(|| trap(site, fault, self, other))
        }
    )*};
    (@shift $($name:ident $native:ident),*) => {$(
        #[inline]
        fn $name(self, by: i128, site: &str) -> Self {
            let shifted = u32::try_from(by).ok().and_then(|by| self.$native(by));
            shifted.unwrap_or_else(|| trap(site, "shifts too far", self, by))
        }
    )*};
}
checked!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128);

#[inline]
pub fn index(index: usize, length: usize, site: &str) -> usize {
    if index >= length {
        violated(format_args!("{site} is out of range\n  the index is {index} and the length {length}"));
    }
    index
}

#[inline]
pub fn range(from: usize, to: Option<usize>, length: usize, site: &str) -> Range<usize> {
    let to = to.unwrap_or(length);
    if from > to || to > length {
        violated(format_args!("{site} is out of range\n  the range is {from}..{to} and the length {length}"));
    }
    from..to
}

/// The subscript of a map. Unlike Rust's own, it can be written through.
pub struct Key<'k, K> {
    pub key: &'k K,
    pub site: &'static str,
}

impl<K: Ord, V> Index<Key<'_, K>> for BTreeMap<K, V> {
    type Output = V;

    fn index(&self, Key { key, site }: Key<'_, K>) -> &V {
        self.get(key).unwrap_or_else(|| violated(format_args!("{site} finds no such key")))
    }
}

impl<K: Ord, V> IndexMut<Key<'_, K>> for BTreeMap<K, V> {
    fn index_mut(&mut self, Key { key, site }: Key<'_, K>) -> &mut V {
        self.get_mut(key).unwrap_or_else(|| violated(format_args!("{site} finds no such key")))
    }
}

impl<K> Clone for Key<'_, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Key<'_, K> {}

pub fn swap<T>(elements: &mut [T], i: usize, j: usize, site: &str) {
    elements.swap(index(i, elements.len(), site), index(j, elements.len(), site));
}

pub fn copy_from_slice<T: Copy>(elements: &mut [T], source: &[T], site: &str) {
    if elements.len() != source.len() {
        violated(format_args!("{site} is given {} elements for {}", source.len(), elements.len()));
    }
    elements.copy_from_slice(source);
}

pub fn insert<T>(elements: &mut Vec<T>, at: usize, element: T, site: &str) {
    let at = if at == elements.len() { at } else { index(at, elements.len(), site) };
    elements.insert(at, element);
}

pub fn remove<T>(elements: &mut Vec<T>, at: usize, site: &str) -> T {
    elements.remove(index(at, elements.len(), site))
}

pub fn element<T>(element: Option<T>, site: &str) -> T {
    element.unwrap_or_else(|| violated(format_args!("{site} has no element to give")))
}

pub fn byte(value: i128, site: &str) -> u8 {
    value.try_into().unwrap_or_else(|_| violated(format_args!("{site} is given no byte\n  the value is {value}")))
}

pub fn byte_at(text: &[u8], at: usize, site: &str) -> u64 {
    text[index(at, text.len(), site)].into()
}

pub fn slice(text: &[u8], from: usize, to: usize, site: &str) -> Vec<u8> {
    text[range(from, Some(to), text.len(), site)].to_vec()
}

/// A `&mut` argument that a result goes on borrowing from, and that an `ens` must read all the same.
pub struct Lent<'a, T: ?Sized>(*mut T, core::marker::PhantomData<&'a mut T>);

impl<'a, T: ?Sized> Lent<'a, T> {
    pub fn new(argument: &'a mut T) -> Lent<'a, T> {
        Lent(argument, core::marker::PhantomData)
    }

    /// # Safety
    /// Call it once, and let only shared references outlive the call that it is passed to.
    pub unsafe fn lend(&self) -> &'a mut T {
        unsafe { &mut *self.0 }
    }

    /// # Safety
    /// The call that it was lent to has returned.
    pub unsafe fn read(&self) -> &'a T {
        unsafe { &*self.0 }
    }
}
