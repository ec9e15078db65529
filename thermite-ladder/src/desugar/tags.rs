//! The reading of a `@bv` clause, in exact integers. Every integer in it is wrapped to the width.
//!
//! Each integer expression is wrapped as it is read, so an operator's operands are never negative. A compound value is
//! wrapped where it is compared or passed.

use super::{Abbreviation, Desugarer, Form, Op, Spec};
use crate::ir::{self, ArithOp, BvTag, Clause, CompareOp, Definitions, Expr, IntTy, NodeId, ShiftOp, Ty};

impl Desugarer<'_> {
    /// What it says, whether or not anything in it wraps.
    pub(crate) fn clause(&mut self, clause: &Clause) -> Spec {
        self.tagged(clause.tag, &clause.expr)
    }

    pub(crate) fn tagged(&mut self, tag: Option<BvTag>, expr: &Expr) -> Spec {
        self.width = tag.map(|tag| tag.width);
        let spec = self.spec(expr);
        self.width = None;
        spec
    }

    /// Under `nowrap`: that no `+`, `-` or `*` wraps in what [`Self::clause`] gave, if there is one.
    pub(crate) fn never_wraps(&self, clause: &Clause, spec: &Spec) -> Option<Spec> {
        clause.tag.filter(|tag| tag.nowrap)?;
        spec.wherever(self.definitions, &mut |part| match &part.form {
            Form::Op(Op::WrapOverflow(width), exact) => Some(exact[0].lies_in(*width)),
            _ => None,
        })
    }

    pub(super) fn arithmetic(&mut self, node: NodeId, op: ArithOp, left: Spec, right: Spec) -> Spec {
        let Some(width) = self.width else { return left.arith(op, right).at_node(node) };
        if !matches!(op, ArithOp::Div | ArithOp::Rem) {
            return left.arith(op, right).apply(Op::WrapOverflow(width), &Ty::Int(width), []);
        }
        if matches!(&right.form, Form::Int(divisor) if !divisor.is_zero()) {
            return left.then(Op::Divide(op), [right]);
        }
        self.share([left, right], |_, [left, right]| {
            let by_zero = if op == ArithOp::Div { left.int(-1).wrap(width) } else { left.clone() };
            right.clone().compare_with(CompareOp::Eq, 0).select(by_zero, left.then(Op::Divide(op), [right]))
        })
    }

    pub(super) fn tagged_shift(&mut self, op: ShiftOp, ty: IntTy, value: Spec, amount: Spec) -> Spec {
        let shifted = |value: Spec, amount| value.apply(Op::Shift(op, ty), &Ty::Int(ty), [amount]);
        if matches!(&amount.form, Form::Int(amount) if *amount < ir::width(ty).into()) {
            return shifted(value, amount);
        }
        self.share([value, amount], |_, [value, amount]| {
            let (is_short, zero) = (amount.clone().compare_with(CompareOp::Lt, ir::width(ty)), amount.int(0));
            is_short.select(shifted(value, amount), zero)
        })
    }

    pub(super) fn reduced(&mut self, value: Spec) -> Spec {
        match self.width {
            Some(width) if value.ty.as_int().is_some() => value.wrap(width),
            Some(width) if has_reducible_parts(&value.ty, self.definitions) => {
                self.share([value], |_, [value]| value.then(Op::Abbreviation(Abbreviation::Reduced(width)), []))
            }
            _ => value,
        }
    }
}

/// A tag does not reach the integers in sequences, maps and recursive types.
fn has_reducible_parts(ty: &Ty, definitions: &Definitions) -> bool {
    !definitions.is_recursive(ty) && definitions.variants(ty).iter().any(|fields| !fields.is_empty())
}

/// The definition of [`Abbreviation::Reduced`].
pub(super) fn reduction(value: &Spec, width: IntTy, definitions: &Definitions) -> Spec {
    let reduced = |part: Spec| match &part.ty {
        Ty::Int(_) => part.wrap(width),
        ty if has_reducible_parts(ty, definitions) => part.then(Op::Abbreviation(Abbreviation::Reduced(width)), []),
        _ => part,
    };
    let mut rebuilt = (0..definitions.variants(&value.ty).len() as u32).rev().map(|variant| {
        let fields = value.fields(variant, definitions).into_iter().map(reduced).collect();
        (variant, Spec::new(value.node, &value.ty, Form::Construct(variant, fields)))
    });
    let (_, last) = rebuilt.next().expect("a variant has a field");
    rebuilt.fold(last, |later, (variant, it)| value.clone().is(variant).select(it, later))
}
