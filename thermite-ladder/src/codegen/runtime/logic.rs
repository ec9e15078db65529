//! Comparisons, connectives, quantifiers and folds. An unspecified operand does no harm where another decides alone.
//!
//! Each `_later` form is for an operand that holds a recursive call.

use alloc::{boxed::Box, vec::Vec};
use core::{cmp::Ordering, iter};

use super::{
    int::Int,
    numbers::int,
    val::{Val, specified},
};

impl<'a> Val<'a> {
    /// The error is the unspecified value.
    pub fn truth(&self) -> Result<bool, Val<'a>> {
        if let Val::Bool(value) = self { Ok(*value) } else { Err(self.clone()) }
    }

    pub fn is_specified(&self) -> bool {
        !matches!(self, Val::Unspecified(_))
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Val::Bool(true))
    }

    pub fn has_variant(&self, wanted: u32) -> bool {
        matches!(self, Val::Data(variant, _) if *variant == wanted)
    }

    pub fn is(&self, variant: u32) -> Val<'a> {
        specified!(self);
        Val::Bool(self.has_variant(variant))
    }

    fn compared(&self, other: &Val<'a>, test: fn(Ordering) -> bool) -> Val<'a> {
        specified!(self, other);
        Val::Bool(test(self.order(other)))
    }

    pub fn equals(&self, other: &Val<'a>) -> Val<'a> {
        specified!(self, other);
        Val::Bool(self.count() == other.count() && self.order(other).is_eq())
    }

    pub fn differs_from(&self, other: &Val<'a>) -> Val<'a> {
        self.equals(other).denied()
    }

    pub fn less_than(&self, other: &Val<'a>) -> Val<'a> {
        self.compared(other, Ordering::is_lt)
    }

    pub fn at_most(&self, other: &Val<'a>) -> Val<'a> {
        self.compared(other, Ordering::is_le)
    }

    pub fn greater_than(&self, other: &Val<'a>) -> Val<'a> {
        self.compared(other, Ordering::is_gt)
    }

    pub fn at_least(&self, other: &Val<'a>) -> Val<'a> {
        self.compared(other, Ordering::is_ge)
    }

    pub fn denied(&self) -> Val<'a> {
        self.truth().map_or_else(|unspecified| unspecified, |value| Val::Bool(!value))
    }

    /// The conjunction if `deciding` is false, and else the disjunction.
    fn joined(&self, other: Val<'a>, deciding: bool) -> Val<'a> {
        if self.is_specified() || other.decides(deciding) { other } else { self.clone() }
    }

    fn decides(&self, deciding: bool) -> bool {
        matches!(self, Val::Bool(value) if *value == deciding)
    }

    pub fn and(&self, other: impl FnOnce() -> Val<'a>) -> Val<'a> {
        if self.decides(false) { self.clone() } else { self.joined(other(), false) }
    }

    pub fn or(&self, other: impl FnOnce() -> Val<'a>) -> Val<'a> {
        if self.decides(true) { self.clone() } else { self.joined(other(), true) }
    }

    pub async fn and_later(&self, other: impl AsyncFnOnce() -> Val<'a>) -> Val<'a> {
        if self.decides(false) { self.clone() } else { self.joined(other().await, false) }
    }

    pub async fn or_later(&self, other: impl AsyncFnOnce() -> Val<'a>) -> Val<'a> {
        if self.decides(true) { self.clone() } else { self.joined(other().await, true) }
    }

    /// Those at the indices from `start` and below `end`, either of which may lie outside the sequence.
    pub fn elements(&self, start: Option<&Val<'a>>, end: Option<&Val<'a>>) -> Domain<'a> {
        Domain::of([self, start.unwrap_or(self), end.unwrap_or(self)], || {
            let (start, end) = (start.map_or(0, Val::clamped).min(self.count()), end.map_or(usize::MAX, Val::clamped));
            self.between(start, 0).parts().take(end.saturating_sub(start))
        })
    }

    pub fn keys(&self) -> Domain<'a> {
        Domain::of([self], || self.parts().step_by(2))
    }

    pub fn up_to(&self, end: &Val<'a>) -> Domain<'a> {
        let (start, bound) = (self.clone(), end.clone());
        let range = Domain::of([self, end], || {
            let upwards = iter::successors(Some(start), |last| Some(last.plus(&int(1))));
            upwards.take_while(move |next| next.order(&bound).is_lt())
        });
        Domain { end: self.larger(end), ..range }
    }

    fn clamped(&self) -> usize {
        match self {
            Val::Int(value) if *value > Int::Small(0) => value.to_index().unwrap_or(usize::MAX),
            _ => 0,
        }
    }

    /// The elements of a list, from its end.
    fn cells(&self) -> impl Iterator<Item = Val<'a>> + use<'a> {
        let tails = iter::successors(Some(self.clone()), |cell| (cell.count() == 2).then(|| cell.part(1)));
        tails.filter(|cell| cell.count() == 2).map(|cell| cell.part(0)).collect::<Vec<_>>().into_iter().rev()
    }

    pub fn fold(&self, mut so_far: Val<'a>, step: impl Fn(Val<'a>, Val<'a>) -> Val<'a>) -> Val<'a> {
        specified!(self);
        for element in self.cells() {
            specified!(&so_far);
            so_far = step(element, so_far);
        }
        so_far
    }

    pub async fn fold_later(&self, mut so_far: Val<'a>, step: impl AsyncFn(Val<'a>, Val<'a>) -> Val<'a>) -> Val<'a> {
        specified!(self);
        for element in self.cells() {
            specified!(&so_far);
            so_far = step(element, so_far).await;
        }
        so_far
    }
}

/// What a quantifier ranges over.
pub struct Domain<'a> {
    /// Or the unspecified value that keeps them from being known.
    members: Result<Box<dyn Iterator<Item = Val<'a>> + 'a>, Val<'a>>,
    /// Of a range.
    end: Val<'a>,
}

#[derive(Clone, Copy)]
pub enum Quantifier {
    Forall,
    Exists,
    Count,
    Filter,
    Image,
    First,
}

impl Quantifier {
    fn start(self, end: Val<'_>) -> Val<'_> {
        match self {
            Quantifier::Forall => Val::Bool(true),
            Quantifier::Exists => Val::Bool(false),
            Quantifier::Count => int(0),
            Quantifier::Filter | Quantifier::Image => Val::seq([]),
            Quantifier::First => end,
        }
    }

    /// Takes what the closure gave for a member. An error is the final outcome.
    fn add<'a>(self, so_far: Val<'a>, member: Val<'a>, next: Val<'a>) -> Result<Val<'a>, Val<'a>> {
        match self {
            Quantifier::Forall | Quantifier::Exists => {
                let deciding = matches!(self, Quantifier::Exists);
                if next.decides(deciding) { Err(next) } else { Ok(so_far.joined(next, deciding)) }
            }
            _ if !next.is_specified() => Err(next),
            Quantifier::Image => Ok(so_far.concat(Val::seq([next]))),
            _ if !next.is_true() => Ok(so_far),
            Quantifier::Count => Ok(so_far.plus(&int(1))),
            Quantifier::Filter => Ok(so_far.concat(Val::seq([member]))),
            Quantifier::First => Err(member),
        }
    }
}

impl<'a> Domain<'a> {
    fn of<const N: usize, I: Iterator<Item = Val<'a>> + 'a>(
        operands: [&Val<'a>; N],
        values: impl FnOnce() -> I,
    ) -> Self {
        match operands.into_iter().find(|operand| !operand.is_specified()) {
            Some(unspecified) => Domain { members: Err(unspecified.clone()), end: int(0) },
            None => Domain { members: Ok(Box::new(values())), end: int(0) },
        }
    }

    pub fn quantify(self, quantifier: Quantifier, test: impl Fn(Val<'a>) -> Val<'a>) -> Val<'a> {
        let step = |so_far, member: Val<'a>| quantifier.add(so_far, member.clone(), test(member));
        let (Ok(outcome) | Err(outcome)) =
            self.members.and_then(|mut it| it.try_fold(quantifier.start(self.end), step));
        outcome
    }

    pub async fn quantify_later(self, quantifier: Quantifier, test: impl AsyncFn(Val<'a>) -> Val<'a>) -> Val<'a> {
        let (Ok(outcome) | Err(outcome)) = async {
            let mut so_far = quantifier.start(self.end);
            for member in self.members? {
                so_far = quantifier.add(so_far, member.clone(), test(member).await)?;
            }
            Ok(so_far)
        }
        .await;
        outcome
    }
}
