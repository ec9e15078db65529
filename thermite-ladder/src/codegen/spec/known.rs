//! Which values are known to lie in a type. Looking at each element at each call would make a recursion quadratic.

use super::SpecPrinter;
use crate::{
    desugar::{Form, Op, Spec},
    ir::{IntTy, LocalId, Ty},
};

impl SpecPrinter<'_> {
    /// A spec's own types say nothing: an annotation or a spec fn's result type is not kept to.
    pub(super) fn known_type(&self, spec: &Spec) -> Option<Ty> {
        let whole = |operands: &[Spec]| self.known_type(&operands[0]);
        match &spec.form {
            Form::Local(local) | Form::Old(local) => self.known.get(local).cloned(),
            Form::Const(..) | Form::Op(Op::Len, _) => Some(spec.ty.clone()),
            Form::Op(Op::Field(field), operands) => self.field_type(&whole(operands)?, 0, *field),
            Form::Op(Op::Payload(variant, field), operands) => self.field_type(&whole(operands)?, *variant, *field),
            Form::Op(Op::Index | Op::Element, operands) => whole(operands)?.element().cloned(),
            Form::Op(Op::Slice | Op::Window, operands) => whole(operands),
            Form::Let(_, _, body) => self.known_type(body),
            Form::If(_, then, otherwise) => {
                self.known_type(then).filter(|ty| self.known_type(otherwise).as_ref() == Some(ty))
            }
            _ => None,
        }
    }

    pub(super) fn field_type(&self, ty: &Ty, variant: u32, field: u32) -> Option<Ty> {
        self.printer.definitions().variants(ty).get(variant as usize)?.get(field as usize).cloned()
    }

    /// A local that stands in a guard and in an arm is bound twice.
    pub(super) fn learn(&mut self, local: LocalId, ty: Option<Ty>) {
        match ty {
            Some(ty) => self.known.insert(local, ty),
            None => self.known.remove(&local),
        };
    }

    pub(super) fn is_known_to_fit(&self, spec: &Spec, ty: &Ty) -> bool {
        let is_bounded = |part: &Ty| *part == Ty::String || part.as_int().is_some_and(|int| int != IntTy::Int);
        !self.printer.definitions().has_part(ty, is_bounded)
            || self.known_type(spec).is_some_and(|known| lies_in(&known, ty))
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
