//! The operations of specs, as Thermite defines them.

use vstd::prelude::*;

pub use super::operations::*;

pub type Text = Vec<u8>;

pub type Map<K, V> = std::collections::BTreeMap<K, V>;

/// The model of a `Map`.
pub type Entries<K, V> = vstd::map::Map<K, V>;

// These four are called only by fns that Verus does not look into.

pub fn mask(bit: u64) -> u64 {
    if bit < 64 { 1 << bit } else { 0 }
}

pub fn concat(front: &[u8], back: &[u8]) -> Text {
    [front, back].concat()
}

verus! {

/// Gives a type to an expression that never ends.
pub fn typed<T>(value: T) -> (result: T)
    ensures result == value,
{
    value
}

/// `fx panic` allows it, and a fn that does not return promises nothing.
#[verifier::external_body]
pub fn stop()
    ensures false,
{
    panic!()
}

/// The same operands at the same site give the same value, and nothing else is known of it.
pub uninterp spec fn unspecified<A, R>(site: int, operands: A) -> R;

/// A trigger for a quantifier that has no other. `assert(rt::is_named(i))` puts `i` into it.
pub open spec fn is_named(value: int) -> bool {
    true
}

/// Truncates, where Verus's `/` is Euclidean.
pub open spec fn quotient(a: int, b: int) -> int {
    if b == 0 { unspecified(-1, a) } else if a >= 0 { a / b } else { -((-a) / b) }
}

pub open spec fn remainder(a: int, b: int) -> int {
    if b == 0 { unspecified(-2, a) } else if a >= 0 { a % b } else { -((-a) % b) }
}

pub open spec fn natural(a: int) -> int {
    if a >= 0 { a } else { unspecified(-3, a) }
}

pub open spec fn min(a: int, b: int) -> int {
    if a <= b { a } else { b }
}

pub open spec fn max(a: int, b: int) -> int {
    if a >= b { a } else { b }
}

pub open spec fn power_of_two(n: int) -> int
    decreases n,
{
    if n <= 0 { 1 } else { 2 * power_of_two(n - 1) }
}

pub open spec fn shifted_left(a: int, n: int) -> int {
    if 0 <= n <= 4096 { a * power_of_two(n) } else { unspecified(-6, (a, n)) }
}

pub open spec fn shifted_right(a: int, n: int) -> int {
    if 0 <= n { a / power_of_two(n) } else { unspecified(-7, (a, n)) }
}

/// `a & b` in two's complement, for integers of any size.
pub open spec fn common_bits(a: int, b: int) -> int
    decreases (if a < 0 { -1 - a } else { a }),
{
    if a == 0 { 0 } else if a == -1 { b } else { (a % 2) * (b % 2) + 2 * common_bits(a / 2, b / 2) }
}

pub open spec fn count_ones(word: int) -> int
    decreases word,
{
    if word <= 0 { 0 } else { word % 2 + count_ones(word / 2) }
}

pub open spec fn trailing_zeros(word: int) -> int
    decreases word,
{
    if word <= 0 { 64 } else if word % 2 == 1 { 0 } else { 1 + trailing_zeros(word / 2) }
}

pub open spec fn slice<T>(s: Seq<T>, from: int, to: int) -> Seq<T> {
    if 0 <= from <= to <= s.len() { s.subrange(from, to) } else { unspecified(-4, (s, from, to)) }
}

pub open spec fn with<T>(s: Seq<T>, index: int, element: T) -> Seq<T> {
    if 0 <= index < s.len() { s.update(index, element) } else { unspecified(-5, (s, index, element)) }
}

pub open spec fn sorted(s: Seq<int>) -> bool {
    forall|i: int, j: int| #![trigger s[i], s[j]] 0 <= i < j < s.len() ==> s[i] <= s[j]
}

pub open spec fn is_permutation<T>(a: Seq<T>, b: Seq<T>) -> bool {
    a.to_multiset() =~= b.to_multiset()
}

pub open spec fn are_disjoint<T>(a: Seq<T>, b: Seq<T>) -> bool {
    forall|i: int, j: int| #![trigger a[i], b[j]] 0 <= i < a.len() && 0 <= j < b.len() ==> a[i] != b[j]
}

/// The order of `String`s.
pub open spec fn precedes(a: Seq<int>, b: Seq<int>) -> bool
    decreases a.len(),
{
    b.len() > 0 && (a.len() == 0 || a[0] < b[0] || (a[0] == b[0] && precedes(a.drop_first(), b.drop_first())))
}

pub open spec fn count<T>(s: Seq<T>, test: spec_fn(T) -> bool) -> int
    decreases s.len(),
{
    if s.len() == 0 { 0 } else { count(s.drop_last(), test) + if test(s.last()) { 1int } else { 0int } }
}

/// From the right.
pub open spec fn fold<T, A>(s: Seq<T>, start: A, step: spec_fn(T, A) -> A) -> A
    decreases s.len(),
{
    if s.len() == 0 { start } else { step(s[0], fold(s.drop_first(), start, step)) }
}

pub open spec fn get<K, V>(map: Entries<K, V>, key: K) -> Option<V> {
    if map.contains_key(key) { Some(map[key]) } else { None }
}

pub open spec fn lists_keys<K, V>(keys: Seq<K>, map: Entries<K, V>) -> bool {
    keys.no_duplicates() && keys.len() == map.len() && keys.to_set() == map.dom()
}

/// A value of a body, as a spec sees it.
pub trait Modelled {
    type Model;

    spec fn model(&self) -> Self::Model;
}

pub open spec fn elements<T: Modelled>(s: Seq<T>) -> Seq<T::Model> {
    Seq::new(s.len(), |index: int| s[index].model())
}

/// Lets an element that a body reads set off the quantifiers over the model.
pub broadcast proof fn element<T: Modelled>(s: Seq<T>, index: int)
    requires 0 <= index < s.len(),
    ensures #![trigger elements(s), s[index]] elements(s)[index] == s[index].model(),
{
}

pub broadcast proof fn after_write<T: Modelled>(s: Seq<T>, index: int, value: T)
    requires 0 <= index < s.len(),
    ensures #[trigger] elements(s.update(index, value)) =~= elements(s).update(index, value.model()),
{
}

pub broadcast proof fn of_range<T: Modelled>(s: Seq<T>, from: int, to: int)
    requires 0 <= from <= to <= s.len(),
    ensures #[trigger] elements(s.subrange(from, to)) =~= elements(s).subrange(from, to),
{
}

pub broadcast group on_elements { element, after_write, of_range }

impl Modelled for bool {
    type Model = bool;
    open spec fn model(&self) -> bool { *self }
}

impl Modelled for () {
    type Model = ();
    open spec fn model(&self) -> () { () }
}

impl<T: Modelled + ?Sized> Modelled for &T {
    type Model = T::Model;
    open spec fn model(&self) -> T::Model { (**self).model() }
}

impl<T: Modelled> Modelled for Box<T> {
    type Model = T::Model;
    open spec fn model(&self) -> T::Model { (**self).model() }
}

impl<T: Modelled> Modelled for [T] {
    type Model = Seq<T::Model>;
    open spec fn model(&self) -> Seq<T::Model> { elements(self@) }
}

impl<T: Modelled, const N: usize> Modelled for [T; N] {
    type Model = Seq<T::Model>;
    open spec fn model(&self) -> Seq<T::Model> { elements(self@) }
}

impl<T: Modelled> Modelled for Vec<T> {
    type Model = Seq<T::Model>;
    open spec fn model(&self) -> Seq<T::Model> { elements(self@) }
}

impl<T: Modelled> Modelled for Option<T> {
    type Model = Option<T::Model>;
    open spec fn model(&self) -> Option<T::Model> {
        match self { Some(value) => Some(value.model()), None => None }
    }
}

impl<T: Modelled, E: Modelled> Modelled for Result<T, E> {
    type Model = Result<T::Model, E::Model>;
    open spec fn model(&self) -> Result<T::Model, E::Model> {
        match self { Ok(value) => Ok(value.model()), Err(error) => Err(error.model()) }
    }
}

impl<K: Modelled, V: Modelled> Modelled for Map<K, V> {
    type Model = Entries<K::Model, V::Model>;
    uninterp spec fn model(&self) -> Entries<K::Model, V::Model>;
}

} // verus!

macro_rules! tuples {
    ($([$($part:ident $at:tt)*])*) => {$(verus! {
        impl<$($part: Modelled),*> Modelled for ($($part,)*) {
            type Model = ($($part::Model,)*);
            open spec fn model(&self) -> ($($part::Model,)*) { ($(self.$at.model(),)*) }
        }
    })*};
}

tuples! {
    [A 0] [A 0 B 1] [A 0 B 1 C 2] [A 0 B 1 C 2 D 3] [A 0 B 1 C 2 D 3 E 4] [A 0 B 1 C 2 D 3 E 4 F 5]
    [A 0 B 1 C 2 D 3 E 4 F 5 G 6] [A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7] [A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8]
    [A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9] [A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10]
    [A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11]
}

macro_rules! integers {
    ($($module:ident $ty:ident $bits:literal;)*) => {$(
        /// Operations at one machine type, which wrap their operands to it.
        pub mod $module {
            use vstd::prelude::*;

            verus! {
                impl super::Modelled for $ty {
                    type Model = int;
                    open spec fn model(&self) -> int { *self as int }
                }

                pub open spec fn wrap(a: int) -> int {
                    if $ty::MIN <= a <= $ty::MAX { a } else { (a - $ty::MIN) % ($ty::MAX - $ty::MIN + 1) + $ty::MIN }
                }

                pub open spec fn not(a: int) -> int { (!(wrap(a) as $ty)) as int }

                pub open spec fn and(a: int, b: int) -> int { ((wrap(a) as $ty) & (wrap(b) as $ty)) as int }

                pub open spec fn or(a: int, b: int) -> int { ((wrap(a) as $ty) | (wrap(b) as $ty)) as int }

                pub open spec fn xor(a: int, b: int) -> int { ((wrap(a) as $ty) ^ (wrap(b) as $ty)) as int }

                pub open spec fn holds(a: int, b: int) -> bool { $ty::MIN <= a <= $ty::MAX && $ty::MIN <= b <= $ty::MAX }

                pub open spec fn exact_and(a: int, b: int) -> int {
                    if holds(a, b) { and(a, b) } else { super::common_bits(a, b) }
                }

                pub open spec fn exact_or(a: int, b: int) -> int {
                    if holds(a, b) { or(a, b) } else { a + b - super::common_bits(a, b) }
                }

                pub open spec fn exact_xor(a: int, b: int) -> int {
                    if holds(a, b) { xor(a, b) } else { a + b - 2 * super::common_bits(a, b) }
                }

                pub uninterp spec fn too_far(is_left: bool, a: int, n: int) -> int;

                pub open spec fn shl(a: int, n: int) -> int {
                    if 0 <= n < $bits { ((wrap(a) as $ty) << (n as $ty)) as int } else { too_far(true, a, n) }
                }

                pub open spec fn shr(a: int, n: int) -> int {
                    if 0 <= n < $bits { ((wrap(a) as $ty) >> (n as $ty)) as int } else { too_far(false, a, n) }
                }
            }
        }
    )*};
}

integers! {
    as_u8 u8 8; as_u16 u16 16; as_u32 u32 32; as_u64 u64 64; as_usize usize 64;
    as_i8 i8 8; as_i16 i16 16; as_i32 i32 32; as_i64 i64 64;
}
