//! Calls of fns and lemmas, which stand for their contracts.

use super::{Flow, Run, places::Place};
use crate::{
    ir::{Contract, Effect, Expr, ExprKind, Name, NodeId, ObligationKind, places::Writes},
    lean::{
        logic::Node,
        shapes::{Shape, Trust},
    },
};

/// The place of each `&mut` argument, with the node that borrows it.
type Borrowed = Vec<(NodeId, Place)>;

impl<'a> Run<'a> {
    /// Evaluates arguments in order. A `&mut` one is read last, when the callee gets it.
    pub(super) fn arguments(&mut self, args: &'a [Expr]) -> Option<(Vec<Shape>, Borrowed)> {
        let mut evaluated = Vec::new();
        for arg in args {
            evaluated.push(if let ExprKind::BorrowMut(place) = &arg.kind {
                Err(self.locate(place)?)
            } else {
                Ok(self.eval(arg)?)
            });
        }
        let mut borrowed = Vec::new();
        let values = evaluated.into_iter().zip(args).map(|(evaluated, arg)| {
            evaluated.unwrap_or_else(|place| {
                let value = self.read(&place);
                borrowed.push((arg.id, place));
                value
            })
        });
        Some((values.collect(), borrowed))
    }

    pub(super) fn call(&mut self, call: &Expr, callee: &Name, args: &'a [Expr]) -> Flow {
        let contract = &*self.shapes.definitions.contracts[callee];
        let (values, places) = self.arguments(args)?;
        let is_admitted = self.requirement(contract, &values);
        self.require(call.id, ObligationKind::Requires, is_admitted);
        self.oblige_decrease(call.id, contract, &values);
        let (result, finals) = self.by_contract(contract, &values);
        places.iter().zip(finals).for_each(|((site, place), value)| self.write(*site, place, value));
        Some(result)
    }

    pub(super) fn call_lemma(&mut self, call: &Expr, lemma: &Name, args: &'a [Expr]) -> Flow {
        let contract = &*self.shapes.definitions.contracts[lemma];
        let values: Vec<Shape> = args.iter().map(|arg| self.spec(arg)).collect::<Option<_>>()?;
        let params = values.iter().zip(&contract.params);
        let mut conditions: Vec<Node> = params.map(|(arg, param)| self.typed(arg, &param.ty, Trust::Valid)).collect();
        conditions.push(self.requirement(contract, &values));
        let is_admitted = self.shapes.logic.all(conditions);
        self.require(call.id, ObligationKind::Requires, is_admitted);
        self.oblige_decrease(call.id, contract, &values);
        Some(self.by_contract(contract, &values).0)
    }

    pub(super) fn requirement(&mut self, contract: &'a Contract, args: &[Shape]) -> Node {
        let clauses: Vec<Node> = self
            .inside(&contract.locals, args, |run| contract.requires.iter().map(|clause| run.formula(clause)).collect());
        self.shapes.logic.all(clauses)
    }

    pub(super) fn contract_measure(&mut self, contract: &'a Contract, args: &[Shape]) -> Flow {
        self.inside(&contract.locals, args, |run| run.eval(contract.measure.as_ref()?))
    }

    fn oblige_decrease(&mut self, site: NodeId, callee: &'a Contract, args: &[Shape]) {
        let may_diverge = self.unit.subject.contract().is_some_and(|own| own.effects.has(&Effect::Diverge));
        if self.unit.cycle.contains(&callee.name) && !may_diverge {
            let after = self.contract_measure(callee, args);
            let falls = self.falls(self.measure.clone(), after);
            self.oblige(site, ObligationKind::Decreases, falls, false);
        }
    }

    /// Any result, and any final values of the `&mut` arguments, that the contract allows.
    pub(super) fn by_contract(&mut self, contract: &'a Contract, args: &[Shape]) -> (Shape, Vec<Shape>) {
        let result = self.unknown(&contract.returns);
        let mut finals = Vec::new();
        for param in contract.mutable_params() {
            let ty = &contract.params[param].ty;
            finals.push(self.overwritten(&args[param], ty, &Writes::through(ty)));
        }
        let promises: Vec<Node> = self.inside(&contract.locals, args, |run| {
            let written = contract.mutable_params().zip(&finals).chain([(contract.result().index(), &result)]);
            written.for_each(|(local, value)| run.state.values[local] = Some(value.clone()));
            contract.ensures.iter().map(|clause| run.clause(clause).0).collect()
        });
        promises.into_iter().for_each(|promise| self.assume(promise));
        (result, finals)
    }
}
