//! Types as data, for all that follows a value's type: its range, its invariants, and its text.

use alloc::{boxed::Box, vec, vec::Vec};
use core::any::Any;

use super::{
    int::{U8, Width},
    reflect::Ready,
    val::{Source, Table, Val},
};

#[derive(Clone, Copy)]
pub enum Shape<'s> {
    Bool,
    Machine(Width),
    Int,
    Nat,
    Text,
    Seq(&'s Shape<'s>),
    Array(&'s Shape<'s>, usize),
    Boxed(&'s Shape<'s>),
    Map(&'s Shape<'s>, &'s Shape<'s>),
    Set(&'s Shape<'s>),
    Tuple(&'s [Shape<'s>]),
    Option(&'s Shape<'s>),
    Result(&'s Shape<'s>, &'s Shape<'s>),
    Named(&'s Definition),
    /// Of a type parameter. Generic code cannot break what holds of its values.
    Any,
}

/// A struct or an enum.
pub struct Definition {
    pub variants: &'static [Variant],
    pub is_opaque: bool,
    pub is_recursive: bool,
    /// Present if it is recursive, and has no generic part.
    pub assemble: Option<Assemble>,
    /// Whether it, or a type at any depth inside it, is recursive.
    pub holds_recursive: bool,
    /// Whether it, or a type at any depth inside it, has an invariant.
    pub holds_invariant: bool,
    pub invariant: Option<Invariant>,
}

/// Builds one level of a recursive type.
pub type Assemble = fn(&Val<'_>, &mut Ready) -> Option<Box<dyn Any>>;

pub struct Variant {
    /// Such as `Point` or `List::Cons`.
    pub path: &'static str,
    /// Present if the fields stand in braces.
    pub names: Option<&'static [&'static str]>,
    pub fields: &'static [Shape<'static>],
}

pub struct Invariant {
    pub clause: &'static str,
    pub holds: for<'a> fn(Val<'a>) -> Val<'a>,
}

impl<'s> Shape<'s> {
    pub(super) fn unboxed(self) -> Shape<'s> {
        if let Shape::Boxed(inner) = self { inner.unboxed() } else { self }
    }

    /// The shape of one of `Val::parts`.
    pub(super) fn of_part(self, variant: u32, position: usize) -> Shape<'s> {
        match self {
            Shape::Bool | Shape::Machine(_) | Shape::Int | Shape::Nat | Shape::Any => self,
            Shape::Text => Shape::Machine(U8),
            Shape::Boxed(inner) => inner.of_part(variant, position),
            Shape::Seq(inner) | Shape::Array(inner, _) | Shape::Option(inner) => *inner,
            Shape::Map(key, value) => *[key, value][position % 2],
            Shape::Set(element) => [*element, Shape::Tuple(&[])][position % 2],
            Shape::Tuple(parts) => parts[position],
            Shape::Result(ok, err) => *[ok, err][variant as usize],
            Shape::Named(definition) => definition.variants[variant as usize].fields[position],
        }
    }

    /// Whether one of the outermost structs and enums in it passes `test`.
    pub(super) fn holds(self, test: fn(&Definition) -> bool) -> bool {
        match self {
            Shape::Bool | Shape::Machine(_) | Shape::Int | Shape::Nat | Shape::Text | Shape::Any => false,
            Shape::Boxed(a) | Shape::Seq(a) | Shape::Array(a, _) | Shape::Option(a) | Shape::Set(a) => a.holds(test),
            Shape::Map(a, b) | Shape::Result(a, b) => a.holds(test) || b.holds(test),
            Shape::Tuple(parts) => parts.iter().any(|part| part.holds(test)),
            Shape::Named(definition) => test(definition),
        }
    }
}

impl<'a> Val<'a> {
    pub(super) fn parts_with<'s>(&self, shape: Shape<'s>) -> impl Iterator<Item = (Val<'a>, Shape<'s>)> + use<'a, 's> {
        let variant = if let Val::Data(variant, _) = self { *variant } else { 0 };
        self.parts().enumerate().map(move |(position, part)| (part, shape.of_part(variant, position)))
    }

    /// This value and its parts at any depth, each before those inside it. `opens` says which to look into.
    pub(super) fn walk<'s>(
        &self,
        shape: Shape<'s>,
        opens: impl Fn(&Val<'a>, Shape<'s>) -> bool,
    ) -> impl Iterator<Item = (Val<'a>, Shape<'s>)> {
        let (mut first, mut open) = (Some((self.clone(), shape)), Vec::new());
        core::iter::from_fn(move || {
            let (value, shape) = match first.take() {
                Some(first) => first,
                None => loop {
                    match Iterator::next(open.last_mut()?) {
                        Some(next) => break next,
                        None => _ = open.pop(),
                    }
                },
            };
            if value.count() > 0 && opens(&value, shape.unboxed()) {
                open.push(value.parts_with(shape));
            }
            Some((value, shape.unboxed()))
        })
    }

    /// The argument of a spec fn, which is unspecified if an integer in it lies outside the parameter's type.
    pub fn fitted(self, shape: Shape<'_>, outside: &'static str) -> Val<'a> {
        // A struct or an enum of a body lies in its type throughout.
        let may_not_fit = |value: &Val, shape| {
            !matches!((value, shape), (Val::Data(_, Source::Viewed(_)), Shape::Named(_)) | (_, Shape::Any))
        };
        let fits = self.walk(shape, may_not_fit).all(|part| match part {
            (Val::Int(value), Shape::Machine(width)) => width.contains(&value),
            (Val::Int(value), Shape::Nat) => !value.is_negative(),
            _ => true,
        });
        if fits { self } else { Val::Unspecified(outside) }
    }

    /// Under a `@bv` tag: wraps the integers in a value, but not those in sequences, maps and recursive types.
    pub fn reduced(&self, width: Width, shape: Shape<'_>) -> Val<'a> {
        match (self, shape.unboxed()) {
            (Val::Int(_), _) => self.wrapped(width),
            (_, Shape::Named(definition)) if definition.is_recursive => self.clone(),
            (Val::Data(variant, _), _) => {
                Val::data(*variant, self.parts_with(shape).map(|(part, shape)| part.reduced(width, shape)))
            }
            _ => self.clone(),
        }
    }

    pub fn empty_map() -> Val<'a> {
        Val::Map(Table::Built(vec![].into()))
    }
}
