//! Which values are known to lie in a type. Looking at each element at each call would make a recursion quadratic.

use super::SpecPrinter;
use crate::ir::{Expr, ExprKind, IntTy, Pat, PatKind, Ty, builtin::Builtin};

impl SpecPrinter<'_> {
    /// A spec's own types say nothing: an annotation or a spec fn's result type is not kept to.
    pub(super) fn known_type(&self, expr: &Expr) -> Option<Ty> {
        match &expr.peeled().kind {
            _ if self.tag.is_some() => None,
            ExprKind::Local(local) | ExprKind::Old(local) => self.known.get(local).cloned(),
            ExprKind::Const(..) | ExprKind::Str(_) | ExprKind::Builtin(Builtin::Len | Builtin::StringLen, _) => {
                Some(expr.ty.clone())
            }
            ExprKind::Field(base, field) => self.field_type(&self.known_type(base)?, 0, *field),
            ExprKind::Index(base, _) => self.known_type(base)?.element().cloned(),
            ExprKind::Slice(base, ..) => self.known_type(base),
            _ => None,
        }
    }

    fn field_type(&self, ty: &Ty, variant: u32, field: u32) -> Option<Ty> {
        self.printer.definitions().variants(ty).get(variant as usize)?.get(field as usize).cloned()
    }

    /// Notes the types of what a pattern binds in a value of type `ty`.
    pub(super) fn learn(&mut self, pat: &Pat, ty: Option<Ty>) {
        let Some(ty) = ty else { return };
        match &pat.kind {
            PatKind::Bind(local) => drop(self.known.insert(*local, ty)),
            PatKind::Construct { variant, fields } => {
                fields
                    .iter()
                    .for_each(|(position, field)| self.learn(field, self.field_type(&ty, *variant, *position)));
            }
            PatKind::Slice { prefix, rest, suffix } => {
                prefix.iter().chain(suffix).for_each(|element| self.learn(element, ty.element().cloned()));
                rest.iter().for_each(|rest| self.learn(rest, Some(ty.clone())));
            }
            PatKind::Wild | PatKind::Value(_) | PatKind::Or(_) => {}
        }
    }

    pub(super) fn is_known_to_fit(&self, expr: &Expr, ty: &Ty) -> bool {
        let is_bounded = |part: &Ty| *part == Ty::String || part.as_int().is_some_and(|int| int != IntTy::Int);
        !self.printer.definitions().has_part(ty, is_bounded)
            || self.known_type(expr).is_some_and(|known| lies_in(&known, ty))
    }
}

fn lies_in(known: &Ty, wanted: &Ty) -> bool {
    match (known.peeled(), wanted.peeled()) {
        (Ty::Int(known), Ty::Int(wanted)) => {
            let is_above = wanted.lowest().is_none_or(|lowest| known.lowest().is_some_and(|known| lowest <= known));
            is_above && wanted.highest().is_none_or(|highest| known.highest().is_some_and(|known| known <= highest))
        }
        (known, wanted) => match known.element().zip(wanted.element()) {
            Some((known, wanted)) => lies_in(known, wanted),
            None => known.arguments().into_iter().zip(wanted.arguments()).all(|(known, wanted)| lies_in(known, wanted)),
        },
    }
}
