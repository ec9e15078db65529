//! Values of recursive types, which may be deeper than any stack.
//!
//! Rust's own drop, `clone`, `==` and the rest recurse once for each level. The generated ones recurse only until
//! they have used [`STACK_BUDGET`], and go on from there with a list on the heap.

use alloc::{boxed::Box, vec::Vec};
use core::{
    any::Any,
    cmp::Ordering,
    hash::{Hash, Hasher},
};

use super::{
    reflect::{Ready, Reflect},
    shape::{Definition, Shape},
    val::Val,
};

/// In bytes. It is small enough for a kernel's stack, and holds a balanced tree in optimised code.
const STACK_BUDGET: usize = 4096;

/// A recursive struct or enum.
pub trait Nested: Reflect + Any {
    fn definition() -> &'static Definition;
    /// Builds one level. The recursive values inside it are the last of `ready`.
    fn assemble(value: &Val<'_>, ready: &mut Ready) -> Option<Self>;
    /// Gives away so much of its fields that Rust's drop of the rest has a bounded depth.
    fn hollow(&mut self, disposal: &mut Disposal);
    fn compare_fields(&self, other: &Self, stack: Stack) -> Ordering;
}

/// One that holds no sealed or opaque struct.
pub trait NestedClone: Nested {
    fn clone_fields(&self, stack: Stack) -> Self;
}

/// Rust moves no field out of a type with a `Drop`, so the field is swapped for this. No code reads it, so it need not
/// keep an invariant, and a sealed one gives no right. The trait has no public name.
pub trait Placeholder {
    fn placeholder() -> Self;
}

/// The address at which an operation started.
#[derive(Clone, Copy)]
pub struct Stack(usize);

impl Stack {
    #[inline(never)]
    pub fn here() -> Stack {
        let marker = 0_u8;
        Stack(core::ptr::from_ref(core::hint::black_box(&marker)).addr())
    }

    #[inline]
    fn is_spent(self) -> bool {
        self.0.abs_diff(Stack::here().0) > STACK_BUDGET
    }
}

type Postponed = Box<dyn FnOnce(&mut Disposal)>;

/// One drop, and the parts that it has put off.
pub struct Disposal {
    stack: Option<Stack>,
    postponed: Vec<Postponed>,
}

impl Disposal {
    /// Drops `part` once `hollow` has run on it: now if there is stack left, or else later.
    #[inline]
    pub fn dispose<T: 'static>(&mut self, mut part: T, hollow: fn(&mut T, &mut Disposal)) {
        if self.stack.get_or_insert_with(Stack::here).is_spent() {
            self.postponed.push(Box::new(move |disposal| hollow(&mut part, disposal)));
        } else {
            hollow(&mut part, self);
        }
    }
}

#[inline]
pub fn drop_nested(value: &mut impl Nested) {
    let mut disposal = Disposal { stack: None, postponed: Vec::new() };
    value.hollow(&mut disposal);
    while let Some(postponed) = disposal.postponed.pop() {
        postponed(&mut disposal);
    }
}

pub fn clone_nested<T: NestedClone>(value: &T, stack: Stack) -> T {
    if stack.is_spent() { rebuild(value) } else { value.clone_fields(stack) }
}

#[cold]
fn rebuild<T: Nested>(value: &T) -> T {
    build_nested(&value.view(), &mut Ready::new()).expect("a value lies in its own type")
}

/// Builds the innermost values first. In the reverse of the order of `walk`, each finds those inside it on top of
/// `ready`, its first field uppermost.
pub fn build_nested<T: Nested>(value: &Val<'_>, ready: &mut Ready) -> Option<T> {
    if ready.is_empty() {
        let parts = value.walk(Shape::Named(T::definition()), |_, shape| shape.holds(|it| it.holds_recursive));
        let levels = parts.filter_map(|(part, shape)| match shape {
            Shape::Named(definition) => Some((part, definition.assemble?)),
            _ => None,
        });
        for (part, assemble) in levels.collect::<Vec<_>>().into_iter().rev() {
            let built = assemble(&part, ready)?;
            ready.push(built);
        }
    }
    ready.pop()?.downcast().ok().map(|built| *built)
}

/// For a [`Definition`].
pub fn assemble<T: Nested>(value: &Val<'_>, ready: &mut Ready) -> Option<Box<dyn Any>> {
    Some(Box::new(T::assemble(value, ready)?))
}

pub fn compare_nested<T: Nested>(a: &T, b: &T, stack: Stack) -> Ordering {
    if stack.is_spent() { compare_views(a, b) } else { a.compare_fields(b, stack) }
}

#[cold]
fn compare_views<T: Nested>(a: &T, b: &T) -> Ordering {
    a.view().order(&b.view())
}

/// The lexicographic order.
pub fn compare_each<I: ExactSizeIterator>(a: I, b: I, compare: impl Fn(I::Item, I::Item) -> Ordering) -> Ordering {
    let by_length = a.len().cmp(&b.len());
    a.zip(b).map(|(a, b)| compare(a, b)).find(|order| order.is_ne()).unwrap_or(by_length)
}

pub fn hash_nested<T: Nested>(value: &T, hasher: &mut impl Hasher) {
    for (part, _) in value.view().walk(Shape::Named(T::definition()), |_, _| true) {
        match &part {
            Val::Bool(value) => value.hash(hasher),
            Val::Int(value) => value.low_bits().hash(hasher),
            Val::Data(variant, _) => variant.hash(hasher),
            Val::Seq(..) | Val::Map(_) | Val::Unspecified(_) => part.count().hash(hasher),
        }
    }
}
