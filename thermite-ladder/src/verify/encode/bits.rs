//! The bit operators of a spec: exact, unless a tag or a cast says that only the low bits are wanted.

use rustc_hash::FxHashMap;

use super::{Address, Encoder, Scope, machine_type};
use crate::{
    ir::{BinaryOp, Expr, ExprKind, IntTy, MAX_SHIFT, ShiftOp, UnaryOp},
    verify::term::{Interval, Term},
};

type Operands = FxHashMap<Address, Term>;

/// If no tag is in force.
pub(super) fn is_exact_bit_operator(expr: &Expr) -> bool {
    let is_on_bits = matches!(
        expr.kind,
        ExprKind::Binary(BinaryOp::Bit(_) | BinaryOp::Shift(_), ..) | ExprKind::Unary(UnaryOp::Not, _)
    );
    is_on_bits && expr.ty.as_int().is_some()
}

impl Encoder<'_> {
    pub(super) fn tagged_shift(&mut self, op: ShiftOp, value: Term, by: Term, width: IntTy) -> Term {
        let (is_short, shifted) = (self.is_shift_amount(by, width), self.terms.shift(op, value, by, width.into()));
        self.terms.ite(is_short, shifted, Term::ZERO)
    }

    /// Exact bit operators, one inside another. An operand such as `s[i]` may lie outside its type, and then the width
    /// of each operator is a choice that blurs the next. So one choice is made for them all: where every operand lies in
    /// its type, the tree is the same term as in a body.
    pub(super) fn exact_bits(&mut self, scope: &mut Scope, tree: &Expr) -> Term {
        let (mut as_they_are, mut in_their_types, mut fit) = (Operands::default(), Operands::default(), Vec::new());
        let mut pending = vec![tree];
        while let Some(expr) = pending.pop() {
            if std::ptr::eq(expr, tree)
                || (is_exact_bit_operator(expr) && !scope.captures.contains_key(&Address::of(expr)))
            {
                let start = pending.len();
                expr.each_child(|operand| pending.push(operand));
                pending[start..].reverse();
                continue;
            }
            let value = self.spec(scope, expr);
            let range = expr.ty.as_int().filter(|ty| ty.bits().is_some()).map_or(Interval::ALL, Interval::of);
            fit.push(self.terms.lies_in(value, &range));
            as_they_are.insert(Address::of(expr), value);
            let typed = if fit.last() == Some(&Term::FALSE) { value } else { self.terms.within(value, range) };
            in_their_types.insert(Address::of(expr), typed);
        }
        let fit = self.terms.all(fit);
        let [typed, otherwise] = [in_their_types, as_they_are].map(|operands| self.on_operands(tree, &operands));
        self.terms.ite(fit, typed, otherwise)
    }

    fn on_operands(&mut self, expr: &Expr, operands: &Operands) -> Term {
        if let Some(&value) = operands.get(&Address::of(expr)) {
            return value;
        }
        let (mut args, ty) = (Vec::new(), machine_type(&expr.ty));
        expr.each_child(|operand| args.push(self.on_operands(operand, operands)));
        match expr.kind {
            ExprKind::Binary(BinaryOp::Bit(op), ..) => self.terms.exact_bitwise(op, args[0], args[1], ty),
            ExprKind::Binary(BinaryOp::Shift(op), ..) => self.terms.exact_shift(op, args[0], args[1], ty),
            _ => self.terms.exact_not(args[0], expr.ty.as_int().expect("it is on integers")),
        }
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
