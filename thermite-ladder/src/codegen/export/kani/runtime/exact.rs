//! The operations of specs. A model is never freed, so it is `Copy` and leaves Kani no drop to unroll.

use std::{collections::BTreeMap, ops::Deref};

/// Why a spec has no value here.
#[derive(Clone, Copy)]
pub enum Stuck {
    Unspecified,
    TooLarge,
}

pub type Spec<T> = Result<T, Stuck>;

/// A `Map` is the sequence of its entries, in the order of their keys.
#[derive(Clone, Copy, Eq, PartialOrd, Ord)]
pub struct Seq<T: 'static>(&'static [T]);

/// A slice of integers is compared by `memcmp`, whose loop Kani would have to unwind 16 times for each element.
impl<T: PartialEq> PartialEq for Seq<T> {
    fn eq(&self, other: &Seq<T>) -> bool {
        self.len() == other.len() && self.iter().zip(other.0).all(|(a, b)| a == b)
    }
}

impl<T> Deref for Seq<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<T> FromIterator<T> for Seq<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Seq<T> {
        Seq(Vec::from_iter(elements).leak())
    }
}

/// For an assumption: a clause that is unspecified may be true, so that case is not left out.
pub fn admits(clause: impl FnOnce() -> Spec<bool>) -> bool {
    let verdict = clause();
    kani::assert(!matches!(verdict, Err(Stuck::TooLarge)), "the arithmetic of a clause leaves i128");
    !matches!(verdict, Ok(false))
}

/// For an assertion: a clause that has no value fails, and says why.
pub fn holds(clause: impl FnOnce() -> Spec<bool>) -> bool {
    let verdict = clause();
    kani::assert(!matches!(verdict, Err(Stuck::Unspecified)), "a clause reads an unspecified value");
    kani::assert(!matches!(verdict, Err(Stuck::TooLarge)), "the arithmetic of a clause leaves i128");
    matches!(verdict, Ok(true))
}

pub fn attempt<T>(value: impl FnOnce() -> Spec<T>) -> Spec<T> {
    value()
}

/// One operand that is true decides, whatever the other gives.
pub fn either(a: impl FnOnce() -> Spec<bool>, b: impl FnOnce() -> Spec<bool>) -> Spec<bool> {
    match a() {
        Ok(true) => Ok(true),
        Ok(false) => b(),
        stuck => if let Ok(true) = b() { Ok(true) } else { stuck },
    }
}

pub fn unspecified<T>() -> Spec<T> {
    Err(Stuck::Unspecified)
}

pub fn specified_if(condition: bool) -> Spec<()> {
    if condition { Ok(()) } else { unspecified() }
}

pub fn plus(a: i128, b: i128) -> Spec<i128> {
    a.checked_add(b).ok_or(Stuck::TooLarge)
}

pub fn minus(a: i128, b: i128) -> Spec<i128> {
    a.checked_sub(b).ok_or(Stuck::TooLarge)
}

pub fn times(a: i128, b: i128) -> Spec<i128> {
    a.checked_mul(b).ok_or(Stuck::TooLarge)
}

pub fn quotient(a: i128, b: i128) -> Spec<i128> {
    specified_if(b != 0)?;
    a.checked_div(b).ok_or(Stuck::TooLarge)
}

pub fn remainder(a: i128, b: i128) -> Spec<i128> {
    specified_if(b != 0).map(|()| a.wrapping_rem(b))
}

/// The sign of `a * b - c`.
pub fn compare_product(a: i128, b: i128, c: i128) -> i128 {
    a.checked_mul(b).map_or(if (a < 0) == (b < 0) { 1 } else { -1 }, |product| product.cmp(&c) as i128)
}

pub fn natural(value: i128) -> Spec<i128> {
    specified_if(value >= 0).map(|()| value)
}

pub fn shift(amount: i128, width: u32) -> Spec<u32> {
    specified_if(0 <= amount && amount < width.into()).map(|()| amount as u32)
}

pub fn shifted_left(value: i128, by: i128) -> Spec<i128> {
    specified_if(0 <= by && by <= 4096)?;
    let shifted = value << by.min(127);
    if shifted >> by.min(127) == value && (by < 128 || value == 0) { Ok(shifted) } else { Err(Stuck::TooLarge) }
}

pub fn shifted_right(value: i128, by: i128) -> Spec<i128> {
    specified_if(0 <= by).map(|()| value >> by.min(127))
}

pub fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub fn seq<T: Copy>(elements: &[T]) -> Seq<T> {
    Seq(elements.to_vec().leak())
}

pub fn repeated<T: Copy>(element: T, count: usize) -> Seq<T> {
    Seq(vec![element; count].leak())
}

pub fn joined<T: Copy>(front: Seq<T>, back: Seq<T>) -> Seq<T> {
    Seq([front.0, back.0].concat().leak())
}

pub fn at<T: Copy>(sequence: Seq<T>, index: i128) -> Spec<T> {
    specified_if(0 <= index && index < sequence.len() as i128).map(|()| sequence[index as usize])
}

pub fn slice<T>(sequence: Seq<T>, from: i128, to: i128) -> Spec<Seq<T>> {
    specified_if(0 <= from && from <= to && to <= sequence.len() as i128)?;
    Ok(Seq(&sequence.0[from as usize..to as usize]))
}

pub fn with<T: Copy>(sequence: Seq<T>, index: i128, element: T) -> Spec<Seq<T>> {
    at(sequence, index)?;
    let changed = sequence.to_vec().leak();
    changed[index as usize] = element;
    Ok(Seq(changed))
}

pub fn is_permutation<T: Copy + PartialEq>(a: Seq<T>, b: Seq<T>) -> bool {
    let count = |sequence: Seq<T>, wanted: &T| sequence.iter().filter(|each| *each == wanted).count();
    a.len() == b.len() && a.iter().all(|each| count(a, each) == count(b, each))
}

pub fn are_disjoint<T: PartialEq>(a: Seq<T>, b: Seq<T>) -> bool {
    !a.iter().any(|each| b.contains(each))
}

pub fn get<K: Copy + Ord, V: Copy>(map: Seq<(K, V)>, key: K) -> Option<V> {
    map.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
}

pub fn without<K: Copy + Ord, V: Copy>(map: Seq<(K, V)>, key: K) -> Seq<(K, V)> {
    elements(map).filter(|entry| entry.0 != key).collect()
}

pub fn with_entry<K: Copy + Ord, V: Copy>(map: Seq<(K, V)>, key: K, value: V) -> Seq<(K, V)> {
    let (below, above) = (elements(map).filter(|entry| entry.0 < key), elements(map).filter(|entry| entry.0 > key));
    below.chain([(key, value)]).chain(above).collect()
}

pub fn elements<T: Copy>(sequence: Seq<T>) -> impl Iterator<Item = T> {
    sequence.0.iter().copied()
}

pub fn keys<K: Copy, V>(map: Seq<(K, V)>) -> impl Iterator<Item = K> {
    map.0.iter().map(|entry| entry.0)
}

pub fn clamped(bound: i128) -> usize {
    bound.clamp(0, usize::MAX as i128) as usize
}

/// One value that passes decides, whatever the others give.
pub fn exists<T>(domain: impl Iterator<Item = T>, test: impl Fn(T) -> Spec<bool>) -> Spec<bool> {
    let mut verdict = Ok(false);
    for value in domain {
        match test(value) {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            stuck => verdict = stuck,
        }
    }
    verdict
}

pub fn forall<T>(domain: impl Iterator<Item = T>, test: impl Fn(T) -> Spec<bool>) -> Spec<bool> {
    Ok(!exists(domain, |value| Ok(!test(value)?))?)
}

pub fn count<T>(mut domain: impl Iterator<Item = T>, test: impl Fn(T) -> Spec<bool>) -> Spec<i128> {
    domain.try_fold(0, |so_far, value| Ok(so_far + i128::from(test(value)?)))
}

pub fn fold<T: Copy, A>(sequence: Seq<T>, start: A, step: impl Fn(T, A) -> Spec<A>) -> Spec<A> {
    sequence.iter().try_rfold(start, |so_far, element| step(*element, so_far))
}

/// A value of a body, as a spec sees it.
pub trait Modelled {
    type Model: Copy + 'static;
    fn model(&self) -> Self::Model;
}

pub fn model<T: Modelled + ?Sized>(value: &T) -> T::Model {
    value.model()
}

macro_rules! models {
    ($([$($generics:tt)*] $ty:ty => $model:ty, |$value:ident| $body:expr;)*) => {$(
        impl<$($generics)*> Modelled for $ty {
            type Model = $model;
            fn model(&self) -> $model {
                let $value = self;
                $body
            }
        }
    )*};
}

models! {
    [] bool => bool, |value| *value;
    [T: Modelled + ?Sized] &T => T::Model, |value| T::model(value);
    [T: Modelled + ?Sized] &mut T => T::Model, |value| T::model(value);
    [T: Modelled] Box<T> => T::Model, |value| T::model(value);
    [T: Modelled] [T] => Seq<T::Model>, |value| value.iter().map(model).collect();
    [T: Modelled] Vec<T> => Seq<T::Model>, |value| model(&value[..]);
    [T: Modelled, const N: usize] [T; N] => Seq<T::Model>, |value| model(&value[..]);
    [T: Modelled] Option<T> => Option<T::Model>, |value| value.as_ref().map(model);
    [T: Modelled, E: Modelled] Result<T, E> => Result<T::Model, E::Model>,
        |value| value.as_ref().map(model).map_err(model);
    [K: Modelled, V: Modelled] BTreeMap<K, V> => Seq<(K::Model, V::Model)>,
        |value| value.iter().map(|entry| model(&entry)).collect();
}

macro_rules! integer_models {
    ($($ty:ty)*) => { models!($([] $ty => i128, |value| *value as i128;)*); };
}

integer_models!(u8 u16 u32 u64 usize i8 i16 i32 i64);

macro_rules! tuple_models {
    () => { models!([] () => (), |value| *value;); };
    ($first:ident $($part:ident)*) => {
        models!([$first: Modelled, $($part: Modelled),*] ($first, $($part),*) => ($first::Model, $($part::Model),*),
            |value| {
                let ($first, $($part),*) = value;
                (model($first), $(model($part)),*)
            };);
        tuple_models!($($part)*);
    };
}

tuple_models!(A B C D E F G H I J K L);
