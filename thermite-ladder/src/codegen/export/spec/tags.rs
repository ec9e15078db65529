//! The reading of a `@bv` clause, in exact integers.

use super::{Arm, Form, Lowering, Op, Spec};
use crate::ir::{ArithOp, Clause, CompareOp, IntTy, LogicOp, QuantifierKind, ShiftOp, Ty};

impl Lowering<'_> {
    pub(in crate::codegen::export) fn clause(&mut self, clause: &Clause) -> Spec {
        self.width = clause.tag.map(|tag| tag.width);
        let spec = self.spec(&clause.expr);
        self.width = None;
        let spec = if clause.tag.is_some_and(|tag| tag.nowrap) { self.never_wraps(&spec).and(spec) } else { spec };
        Spec { node: clause.expr.id, ..spec }
    }

    pub(super) fn arithmetic(&mut self, op: ArithOp, left: Spec, right: Spec) -> Spec {
        let Some(width) = self.width else { return left.arith(op, right) };
        if !matches!(op, ArithOp::Div | ArithOp::Rem) {
            return left.arith(op, right).apply(Op::WrapOverflow(width), &Ty::Int(width), []);
        }
        if matches!(&right.form, Form::Int(divisor) if !divisor.is_zero()) {
            return left.arith(op, right);
        }
        self.share(left, |this, left| {
            this.share(right, |_, right| {
                let by_zero = if op == ArithOp::Div { left.int(-1).wrap(width) } else { left.clone() };
                right.clone().compare(CompareOp::Eq, right.int(0)).select(by_zero, left.arith(op, right))
            })
        })
    }

    pub(super) fn shift(&mut self, op: ShiftOp, ty: IntTy, value: Spec, amount: Spec) -> Spec {
        let shifted = |amount| value.apply(Op::Shift(op, ty), &Ty::Int(ty), [amount]);
        let bits = crate::ir::width(ty);
        if matches!(&amount.form, Form::Int(amount) if *amount < bits.into()) {
            return shifted(amount);
        }
        self.share(amount, |_, amount| {
            amount.clone().compare(CompareOp::Lt, amount.int(bits)).select(shifted(amount.clone()), amount.int(0))
        })
    }

    /// Under a tag, wraps the integers in a value, but not those in sequences, maps and recursive types.
    pub(super) fn reduced(&mut self, value: Spec) -> Spec {
        let (Some(width), ty) = (self.width, value.ty.clone()) else { return value };
        if ty.as_int().is_some() {
            return value.wrap(width);
        }
        let variants = self.definitions.variants(&ty);
        if self.definitions.is_recursive(&ty) || variants.iter().all(Vec::is_empty) {
            return value;
        }
        self.share(value, |this, value| {
            let mut rebuilt = (0..variants.len() as u32).rev().map(|variant| {
                let fields = (0..variants[variant as usize].len() as u32).map(|field| {
                    let part = this.part(&value, variant, field);
                    this.reduced(part)
                });
                (variant, value.beside(&ty, Form::Construct(variant, fields.collect())))
            });
            let (_, last) = rebuilt.next().expect("a variant has a field");
            rebuilt.fold(last, |later, (variant, it)| {
                value.clone().apply(Op::Is(variant), &Ty::Bool, []).select(it, later)
            })
        })
    }

    /// That no `+`, `-` or `*` wraps, of those that are reached.
    fn never_wraps(&self, spec: &Spec) -> Spec {
        if !spec.any(&|part| matches!(part.form, Form::Op(Op::WrapOverflow(_), _))) {
            return spec.truth(true);
        }
        let all = |parts: Vec<&Spec>| parts.into_iter().fold(spec.truth(true), |all, it| all.and(self.never_wraps(it)));
        match &spec.form {
            Form::Op(Op::WrapOverflow(_), exact) => {
                self.never_wraps(&exact[0]).and(exact[0].clone().compare(CompareOp::Eq, spec.clone()))
            }
            Form::Op(Op::Logic(op), operands) => {
                let goes_on = if *op == LogicOp::Or { operands[0].clone().not() } else { operands[0].clone() };
                self.never_wraps(&operands[0]).and(goes_on.logic(LogicOp::Implies, self.never_wraps(&operands[1])))
            }
            Form::If(condition, then, otherwise) => self
                .never_wraps(condition)
                .and(Spec::clone(condition).select(self.never_wraps(then), self.never_wraps(otherwise))),
            Form::Let(local, value, body) => {
                self.never_wraps(value).and(Spec::clone(value).bind(*local, self.never_wraps(body)))
            }
            Form::Match(subject, arms) => {
                let arms = arms.iter().map(|arm| Arm { body: self.never_wraps(&arm.body), ..arm.clone() }).collect();
                self.never_wraps(subject).and(spec.beside(&Ty::Bool, Form::Match(subject.clone(), arms)))
            }
            Form::Quantifier(_, domain, binder, body) => {
                let each =
                    Form::Quantifier(QuantifierKind::Forall, domain.clone(), *binder, self.never_wraps(body).into());
                all(domain.parts()).and(spec.beside(&Ty::Bool, each))
            }
            Form::Fold(_) => {
                self.refuse(spec, "arithmetic in a scheme under `nowrap`");
                spec.truth(true)
            }
            Form::Bool(_)
            | Form::Int(_)
            | Form::Const(_)
            | Form::Local(_)
            | Form::Old(_)
            | Form::Construct(..)
            | Form::Sequence(_)
            | Form::Op(..)
            | Form::Call(..)
            | Form::Proof(_) => all(spec.parts()),
        }
    }
}
