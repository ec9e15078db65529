//! That a recursive spec fn ends: each call within its cycle has a smaller measure, wherever it is reached.
//!
//! A prover must withhold the cycle's own definitions, since one that does not end could prove that it does.

use super::{Command, Generator, Procedure, subject::first};
use crate::{
    desugar::{Form, Op, Owner, Spec},
    ir::{Entry, LogicOp, ObligationKind, SpecFn, Ty},
};

impl Generator<'_> {
    pub(super) fn termination(mut self, function: &SpecFn) -> Procedure {
        let (text, inputs, node) = (self.library.spec_fn(&function.name), first(&function.params), function.body.id);
        // The text stands in the procedure as it is, so its made-up locals are the procedure's too.
        while self.desugarer.locals.len() < text.body.locals {
            self.desugarer.fresh("", &Ty::unit());
        }
        let before = text.measure.as_ref().map(|it| it.on(node, inputs.iter().map(|&param| self.read(node, param))));
        self.measure = before.map(|before| self.name(before));
        text.measure.iter().chain([&text.body]).for_each(|root| self.check_calls(&root.body));
        self.finish(Entry::Subject, Owner::SpecFn(function.name.clone()), &inputs, &function.params)
    }

    fn is_recursive_call(&self, spec: &Spec) -> bool {
        matches!(&spec.form, Form::Call(callee, _) if self.unit.cycle.contains(callee))
    }

    /// Branches become commands, so that the calls in a wide `match` share the tests that lead to them.
    fn check_calls(&mut self, spec: &Spec) {
        if !spec.any(&|part| self.is_recursive_call(part)) {
            return;
        }
        match &spec.form {
            Form::Let(local, value, body) => {
                self.check_calls(value);
                self.emit(Command::Assign(*local, Spec::clone(value)));
                self.check_calls(body);
            }
            Form::If(condition, then, otherwise) => {
                let condition = self.tested(condition);
                self.check_calls_if(condition.clone(), then);
                self.check_calls_if(condition.not(), otherwise);
            }
            Form::Op(Op::Logic(op), operands) => {
                let left = self.tested(&operands[0]);
                self.check_calls_if(if *op == LogicOp::Or { left.not() } else { left }, &operands[1]);
            }
            Form::Match(subject, arms) => {
                let (subject, mut untaken) = (self.tested(subject), Spec::bool(spec.node, true));
                for arm in arms {
                    let Some(variant) = arm.variant else { return self.check_calls_if(untaken, &arm.body) };
                    self.when(subject.clone().is(variant), |this| {
                        for &(field, local) in &arm.bindings {
                            this.emit(Command::Assign(local, this.desugarer.part(subject.clone(), variant, field)));
                        }
                        this.check_calls(&arm.body);
                        Some(())
                    });
                    untaken = untaken.and(subject.clone().is(variant).not());
                }
            }
            Form::Quantifier(..) | Form::Fold(_) => {
                let mut calls = Vec::new();
                spec.walk(&mut |part| calls.extend(self.is_recursive_call(part).then_some(part)));
                calls.into_iter().for_each(|call| self.assert_smaller(spec, call));
            }
            Form::Bool(_)
            | Form::Int(_)
            | Form::Const(..)
            | Form::Local(_)
            | Form::Old(_)
            | Form::Construct(..)
            | Form::Sequence(_)
            | Form::Op(..)
            | Form::Call(..)
            | Form::Intrinsic(..)
            | Form::Proof(_) => {
                spec.parts().into_iter().for_each(|part| self.check_calls(part));
                if self.is_recursive_call(spec) {
                    self.assert_smaller(spec, spec);
                }
            }
        }
    }

    fn tested(&mut self, spec: &Spec) -> Spec {
        self.check_calls(spec);
        self.name(spec.clone())
    }

    fn check_calls_if(&mut self, condition: Spec, spec: &Spec) {
        self.when(condition, |this| {
            this.check_calls(spec);
            Some(())
        });
    }

    fn assert_smaller(&mut self, around: &Spec, call: &Spec) {
        let Form::Call(callee, args) = &call.form else { unreachable!("it is a call") };
        let after = self.library.spec_fn(callee).measure.as_ref().map(|measure| measure.on(call.node, args.clone()));
        let falls = self.falls(call.node, self.measure.clone(), after);
        let claim =
            around.wherever(self.library.definitions, &mut |part| std::ptr::eq(part, call).then(|| falls.clone()));
        self.assert(call.node, ObligationKind::Decreases, claim.expect("the call is a part"));
    }
}
