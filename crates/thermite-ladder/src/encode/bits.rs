//! The bit operators of a spec: exact, unless a tag or a cast says that only the low bits are wanted.

use super::{Address, Encoder, Scope, machine_type};
use crate::{
    ir::{BinaryOp, BitOp, Expr, ExprKind, IntTy, MAX_SHIFT, ShiftOp, Ty},
    term::{Interval, Sort, Term},
};

impl Encoder<'_> {
    pub(super) fn spec_not(&mut self, scope: &Scope, value: Term, ty: &Ty) -> Term {
        match (ty.as_int(), scope.width) {
            (None, _) => self.terms.not(value),
            (Some(_), Some(width)) => self.terms.bit_not(value, width),
            (Some(ty), None) => self.terms.exact_not(value, ty),
        }
    }

    pub(super) fn spec_bitwise(&mut self, scope: &Scope, op: BitOp, a: Term, b: Term, ty: &Ty) -> Term {
        if scope.width.is_none() && self.terms.sort(a) == Sort::INT {
            return self.terms.exact_bitwise(op, a, b, machine_type(ty));
        }
        self.bitwise(op, a, b, scope.width.unwrap_or(machine_type(ty)))
    }

    pub(super) fn spec_shift(&mut self, scope: &Scope, op: ShiftOp, value: Term, by: Term, ty: &Ty) -> Term {
        let Some(width) = scope.width else { return self.terms.exact_shift(op, value, by, machine_type(ty)) };
        let (is_short, shifted) = (self.is_shift_amount(by, width), self.terms.shift(op, value, by, width.into()));
        self.terms.ite(is_short, shifted, Term::ZERO)
    }

    pub(super) fn spec_cast(&mut self, scope: &mut Scope, operand: &Expr, to: IntTy) -> Term {
        let is_wrapping = to.bits().is_some() && scope.width.is_none() && operand.ty.as_int().is_some();
        let value = if is_wrapping { self.low_bits(scope, operand, to) } else { self.spec(scope, operand) };
        self.cast(value, to)
    }

    /// An integer that has the same low bits as the spec's value. Those of `&`, `|`, `^` and `<<` depend only on the
    /// low bits of what is combined or shifted, so these become the operators of a body at `ty`, term for term.
    fn low_bits(&mut self, scope: &mut Scope, expr: &Expr, ty: IntTy) -> Term {
        match &expr.kind {
            _ if scope.captures.contains_key(&Address::of(expr)) => self.spec(scope, expr),
            ExprKind::Binary(BinaryOp::Bit(op), left, right) => {
                let (a, b) = (self.low_bits(scope, left, ty), self.low_bits(scope, right, ty));
                self.terms.bitwise(*op, a, b, ty.into())
            }
            ExprKind::Binary(BinaryOp::Shift(ShiftOp::Left), value, by) => {
                // An unspecified shift is a function of the whole operand.
                let by = self.spec(scope, by);
                let is_specified = self.terms.interval(by).is_within(&Interval::new(0, MAX_SHIFT));
                let value = if is_specified { self.low_bits(scope, value, ty) } else { self.spec(scope, value) };
                self.terms.wrapped_shift_left(value, by, ty)
            }
            _ => self.spec(scope, expr),
        }
    }
}
