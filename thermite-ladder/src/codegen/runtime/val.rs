//! The values of specs. One that comes from a body is a view of it, so a check copies nothing.
//!
//! Nothing here recurses on a value, so its depth is bounded by memory and not by the stack.

use alloc::{collections::VecDeque, rc::Rc, vec::Vec};
use core::{cmp::Ordering, ops::Range};

use super::int::Int;

#[derive(Clone)]
pub enum Val<'a> {
    Bool(bool),
    Int(Int),
    /// A variant and its fields. Tuples and structs are variant 0.
    Data(u32, Source<'a>),
    /// A stretch of a slice, an array, a `Vec` or a `String`.
    Seq(Source<'a>, Range<usize>),
    Map(Table<'a>),
    /// Says why. It spreads to whatever is computed from it, so it is never a part of another value.
    Unspecified(&'static str),
}

#[derive(Clone)]
pub enum Source<'a> {
    Viewed(&'a dyn Parts),
    Built(Rc<Built<'a>>),
}

#[derive(Clone)]
pub enum Table<'a> {
    Viewed(&'a dyn Entries),
    /// In the order of the keys.
    Built(Rc<Vec<(Val<'a>, Val<'a>)>>),
}

/// The fields or the elements of a body's value.
pub trait Parts {
    fn count(&self) -> usize;
    fn part(&self, position: usize) -> Val<'_>;
}

/// A body's map.
pub trait Entries {
    fn count(&self) -> usize;
    fn under(&self, key: &Val<'_>) -> Option<Val<'_>>;
    fn in_order(&self) -> Vec<(Val<'_>, Val<'_>)>;
}

pub struct Built<'a>(pub(super) VecDeque<Val<'a>>);

impl Drop for Built<'_> {
    fn drop(&mut self) {
        while let Some(part) = self.0.pop_back() {
            match part {
                Val::Data(_, Source::Built(mut inner)) | Val::Seq(Source::Built(mut inner), _) => {
                    Rc::get_mut(&mut inner).into_iter().for_each(|inner| self.0.append(&mut inner.0));
                }
                Val::Map(Table::Built(entries)) => {
                    self.0.extend(Rc::into_inner(entries).into_iter().flatten().flat_map(|(key, value)| [key, value]));
                }
                _ => {}
            }
        }
    }
}

impl<'a> Source<'a> {
    pub(super) fn built(parts: VecDeque<Val<'a>>) -> Source<'a> {
        Source::Built(Rc::new(Built(parts)))
    }

    fn part(&self, position: usize) -> Val<'a> {
        match self {
            Source::Viewed(parts) => parts.part(position),
            Source::Built(parts) => parts.0[position].clone(),
        }
    }
}

impl<'a> Table<'a> {
    pub(super) fn in_order(&self) -> Vec<(Val<'a>, Val<'a>)> {
        match self {
            Table::Viewed(entries) => entries.in_order(),
            Table::Built(entries) => entries.to_vec(),
        }
    }
}

/// Leaves the enclosing function with the first of these values that is unspecified.
macro_rules! specified {
    ($($value:expr),+) => {
        $(if let Val::Unspecified(why) = $value {
            return Val::Unspecified(why);
        })+
    };
}
pub(super) use specified;

impl<'a> Val<'a> {
    pub fn data(variant: u32, fields: impl IntoIterator<Item = Val<'a>>) -> Val<'a> {
        Val::assemble(fields.into_iter().collect(), |source, _| Val::Data(variant, source))
    }

    pub fn seq(elements: impl IntoIterator<Item = Val<'a>>) -> Val<'a> {
        Val::assemble(elements.into_iter().collect(), |source, count| Val::Seq(source, 0..count))
    }

    pub(super) fn option(value: Option<Val<'a>>) -> Val<'a> {
        Val::data(u32::from(value.is_some()), value)
    }

    fn assemble(parts: VecDeque<Val<'a>>, whole: impl FnOnce(Source<'a>, usize) -> Val<'a>) -> Val<'a> {
        for part in &parts {
            specified!(part);
        }
        let count = parts.len();
        whole(Source::built(parts), count)
    }

    /// How many fields, elements or entries it has.
    pub(super) fn count(&self) -> usize {
        match self {
            Val::Bool(_) | Val::Int(_) | Val::Unspecified(_) => 0,
            Val::Data(_, Source::Viewed(parts)) => parts.count(),
            Val::Data(_, Source::Built(parts)) => parts.0.len(),
            Val::Seq(_, stretch) => stretch.len(),
            Val::Map(Table::Viewed(entries)) => entries.count(),
            Val::Map(Table::Built(entries)) => entries.len(),
        }
    }

    /// A field, or an element that is known to be there.
    pub fn part(&self, position: usize) -> Val<'a> {
        match self {
            Val::Data(_, source) => source.part(position),
            Val::Seq(source, stretch) => source.part(stretch.start + position),
            _ => self.clone(),
        }
    }

    pub(super) fn parts(&self) -> impl ExactSizeIterator<Item = Val<'a>> + DoubleEndedIterator + use<'a> {
        let whole = self.listed();
        (0..whole.count()).map(move |position| whole.part(position))
    }

    /// A map as the sequence of its keys and values in turn; any other value as it is.
    pub(super) fn listed(&self) -> Val<'a> {
        match self {
            Val::Map(table) => Val::seq(table.in_order().into_iter().flat_map(|(key, value)| [key, value])),
            _ => self.clone(),
        }
    }

    /// A copy that borrows nothing, for a value that is about to be moved or changed.
    pub fn snapshot(&self) -> Val<'static> {
        let mut open = Vec::new();
        let (mut whole, mut parts, mut copied) = (self.clone(), self.parts(), Vec::new());
        loop {
            if let Some(part) = parts.next() {
                open.push((whole, parts, copied));
                (parts, copied) = (part.parts(), Vec::new());
                whole = part;
                continue;
            }
            let copy = whole.with_parts(copied);
            let Some(outer) = open.pop() else { return copy };
            (whole, parts, copied) = outer;
            copied.push(copy);
        }
    }

    fn with_parts<'b>(&self, parts: Vec<Val<'b>>) -> Val<'b> {
        match self {
            Val::Bool(value) => Val::Bool(*value),
            Val::Int(value) => Val::Int(value.clone()),
            Val::Unspecified(why) => Val::Unspecified(why),
            Val::Data(variant, _) => Val::data(*variant, parts),
            Val::Seq(..) => Val::seq(parts),
            Val::Map(_) => {
                let entries = parts.chunks(2).map(|entry| (entry[0].clone(), entry[1].clone()));
                Val::Map(Table::Built(Rc::new(entries.collect())))
            }
        }
    }

    /// The language's `<`, which is also the order of a map's keys.
    pub(super) fn order(&self, other: &Val<'a>) -> Ordering {
        let outermost = |a: &Val, b: &Val| match (a, b) {
            (Val::Bool(a), Val::Bool(b)) => a.cmp(b),
            (Val::Int(a), Val::Int(b)) => a.cmp(b),
            (Val::Data(a, _), Val::Data(b, _)) => a.cmp(b),
            _ => Ordering::Equal,
        };
        let mut order = outermost(self, other);
        if order.is_ne() || self.count() + other.count() == 0 {
            return order;
        }
        let (mut open, mut lists) = (Vec::new(), (self.parts(), other.parts()));
        while order.is_eq() {
            match (lists.0.next(), lists.1.next()) {
                (Some(a), Some(b)) => {
                    order = outermost(&a, &b);
                    if a.count() + b.count() > 0 {
                        open.push(core::mem::replace(&mut lists, (a.parts(), b.parts())));
                    }
                }
                (None, None) => {
                    let Some(outer) = open.pop() else { break };
                    lists = outer;
                }
                (a, b) => order = a.is_some().cmp(&b.is_some()),
            }
        }
        order
    }
}
