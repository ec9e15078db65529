//! Induction for a lemma with an empty body.
//!
//! The lemma is assumed of guessed arguments, each time on the condition that one fixed measure is smaller there. So a
//! bad guess is useless but never unsound, as long as all the lemma's obligations are proved with the same measure.

use std::sync::Arc;

use super::{Generator, calls::promise};
use crate::{
    desugar::{ContractText, Form, Function, Op, Owner, Spec},
    ir::{ArithOp, CompareOp, Contract, LocalId, NodeId},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    /// The lemma's own `dec`.
    Declared,
    /// An integer's value, a sequence's length, or a recursive value's structure.
    Param(usize),
    /// How far one integer parameter is above another.
    Gap(usize, usize),
}

impl Generator<'_> {
    pub(super) fn induction_hypothesis(
        &mut self,
        contract: &Contract,
        text: &ContractText,
        measure: Measure,
        own: &[Spec],
    ) -> Spec {
        let (node, step) = (NodeId(0), self.step(contract, text, measure));
        let instance = |args: Vec<Spec>| step.on(node, own.iter().cloned().chain(args));
        let mut instances = self.steps_of_spec_fns(text, &step, own);
        let mut together = (Spec::bool(node, true), own.to_vec());
        for param in 0..own.len() {
            let neighbours = self.neighbours(&own[param]);
            if let Some((exists, value)) = neighbours.first().cloned() {
                together.0 = together.0.and(exists);
                together.1[param] = value;
            }
            let with = |value| instance([&own[..param], &[value], &own[param + 1..]].concat());
            instances.extend(neighbours.into_iter().map(|(exists, value)| exists.implies(with(value))));
        }
        instances.push(together.0.implies(instance(together.1)));
        Spec::all(node, instances)
    }

    /// Of the lemma's own arguments and then of others: that it holds of the others, if they are smaller.
    fn step(&self, contract: &Contract, text: &ContractText, measure: Measure) -> Arc<Function> {
        let (node, params) = (NodeId(0), Vec::from_iter((0..2 * contract.params.len() as u32).map(LocalId)));
        let types = contract.params.iter().map(|param| &param.ty).cycle();
        let all: Vec<Spec> = params.iter().zip(types).map(|(it, ty)| Spec::new(node, ty, Form::Local(*it))).collect();
        let (own, other) = all.split_at(contract.params.len());
        let [before, after] = [own, other].map(|args| match measure {
            Measure::Declared => text.measure.as_ref().map(|measure| measure.on(node, args.to_vec())),
            Measure::Param(param) if args[param].ty.element().is_some() => Some(args[param].clone().len()),
            Measure::Param(param) => Some(args[param].clone()),
            Measure::Gap(high, low) => Some(args[high].clone().arith(ArithOp::Sub, args[low].clone())),
        });
        let premise = self.admits(node, contract, text, other).and(self.falls(node, before, after));
        let body = premise.implies(promise(node, text, other, &[Spec::unit(node)]));
        let owner = Owner::Body(contract.name.clone());
        Arc::new(Function { owner, locals: params.len(), params, trusted: Arc::new([]), body })
    }

    /// The values one step from a parameter's, each with the condition under which there is one.
    fn neighbours(&self, value: &Spec) -> Vec<(Spec, Spec)> {
        if value.ty.as_int().is_some() {
            return [-1, 1].map(|step| (Spec::bool(value.node, true), value.clone().offset(step))).to_vec();
        }
        if value.ty.element().is_some() {
            let length = value.clone().len();
            let has_any = length.clone().compare_with(CompareOp::Ge, 1);
            let ends = [[value.int(1), length.clone()], [value.int(0), length.offset(-1)]];
            return ends.map(|ends| (has_any.clone(), value.clone().then(Op::Window, ends))).to_vec();
        }
        let variants = 0..self.library.definitions.variants(&value.ty).len() as u32;
        let parts = variants.flat_map(|at| self.desugarer.parts(value, at).into_iter().map(move |part| (at, part)));
        parts.filter(|(_, part)| part.ty == value.ty).map(|(variant, part)| (value.clone().is(variant), part)).collect()
    }

    /// Where the contract passes parameters to a recursive spec fn: the lemma, of what that passes to itself in their
    /// place.
    fn steps_of_spec_fns(&self, text: &ContractText, step: &Arc<Function>, own: &[Spec]) -> Vec<Spec> {
        let of_clause = |clause: &Arc<Function>| {
            let claim = clause.body.wherever(self.library.definitions, &mut |call| self.steps_of(call, step, own))?;
            Some(clause.with_body(claim).on(NodeId(0), own.iter().cloned().chain([Spec::unit(NodeId(0))])))
        };
        [&text.requires].into_iter().chain(text.ensures.iter().map(|it| &it.holds)).filter_map(of_clause).collect()
    }

    /// `own` names the parameters in the contract too, since a lemma has none that is `&mut`.
    fn steps_of(&self, call: &Spec, step: &Arc<Function>, own: &[Spec]) -> Option<Spec> {
        let Form::Call(callee, args) = &call.form else { return None };
        let text = &self.library.spec_fn(callee).body;
        // Inside the callee, the lemma's arguments are further parameters.
        let further = Vec::from_iter((text.locals as u32..).take(own.len()).map(LocalId));
        let outer =
            Vec::from_iter(further.iter().zip(own).map(|(it, arg)| Spec { form: Form::Local(*it), ..arg.clone() }));
        let position = |param: &Spec| args.iter().position(|arg| without_casts(arg).form == param.form);
        let body = text.body.wherever(self.library.definitions, &mut |next| match &next.form {
            Form::Call(next, passed) if next == callee => {
                let other = own.iter().zip(&outer).map(|(param, kept)| position(param).map_or(kept, |at| &passed[at]));
                Some(step.on(call.node, outer.iter().chain(other).cloned()))
            }
            _ => None,
        })?;
        let (params, locals) = ([&text.params[..], &further].concat(), text.locals + own.len());
        // Nothing says that the callee's arguments fit.
        let inside = Function { owner: text.owner.clone(), params, trusted: Arc::new([]), locals, body };
        Some(Arc::new(inside).on(call.node, args.iter().chain(own).cloned()))
    }
}

fn without_casts(spec: &Spec) -> &Spec {
    if let Form::Op(Op::Wrap(_) | Op::Natural, operands) = &spec.form { without_casts(&operands[0]) } else { spec }
}
