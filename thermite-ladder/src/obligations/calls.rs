//! Calls of fns and lemmas, by their contracts, and the order in which measures fall.
//!
//! A callee's contract has a proof of its own. Within a cycle that is an induction, so each call there asserts that the
//! measure falls. `&mut` arguments never overlap, so writing each one back after the call is what the callee did.

use super::{Call, Command, Generator, Summary, places::Place};
use crate::{
    desugar::{ContractText, Intrinsic, Spec},
    ir::{CompareOp, Contract, Effect, Expr, ExprKind, LogicOp, Name, NodeId, ObligationKind, Ty, places::Writes},
};

/// The place of each `&mut` argument, with the node that borrows it.
type Borrowed = Vec<(NodeId, Place)>;

impl Generator<'_> {
    /// Evaluates arguments in order. A `&mut` one is read last, when the callee gets it, and its place comes back.
    pub(super) fn arguments(&mut self, args: &[Expr]) -> Option<(Vec<Spec>, Borrowed)> {
        let (mut values, mut borrowed) = (Vec::new(), Vec::new());
        for (position, arg) in args.iter().enumerate() {
            if let ExprKind::BorrowMut(place) = &arg.kind {
                borrowed.push((position, self.locate(place)?));
                values.push(Spec::unit(arg.id));
            } else {
                values.push(self.eval(arg)?);
            }
        }
        for (position, place) in &borrowed {
            let value = self.load(place);
            values[*position] = self.name(value);
        }
        Some((values, borrowed.into_iter().map(|(position, place)| (args[position].id, place)).collect()))
    }

    pub(super) fn call(&mut self, call: &Expr, callee: &Name, args: &[Expr]) -> Option<Spec> {
        let (contract, text) = (&*self.library.definitions.contracts[callee], self.library.callee(callee));
        let (args, places) = self.arguments(args)?;
        self.require(call.id, ObligationKind::Requires, text.requires.on(call.id, args.clone()));
        self.assert_decrease(call.id, callee, &text, &args);
        let mut outcome = self.by_contract(call.id, Some(call.id), contract, &text, args);
        places.iter().zip(outcome.drain(1..)).for_each(|((site, place), value)| self.store(*site, place, value));
        outcome.pop()
    }

    /// Any outcome that the contract allows: the result, and then the final value of each `&mut` argument.
    pub(super) fn by_contract(
        &mut self,
        node: NodeId,
        site: Option<NodeId>,
        contract: &Contract,
        text: &ContractText,
        args: Vec<Spec>,
    ) -> Vec<Spec> {
        let unknowns: Vec<_> = contract.outcome_types().map(|ty| (self.desugarer.fresh("", ty), ty.clone())).collect();
        let outcome: Vec<Spec> = unknowns.iter().map(|(local, _)| self.read(node, *local)).collect();
        let (commands, ()) = self.nested(|this| {
            this.emit(Command::Havoc(unknowns[0].0, contract.returns.clone()));
            for (param, (local, ty)) in contract.mutable_params().zip(&unknowns[1..]) {
                // As the callee sees it: a window of an array is no array.
                let old = this.computed(args[param].clone(), ty);
                let new = this.overwritten(old, &Writes::through(ty));
                this.emit(Command::Assign(*local, new));
            }
            this.assume(promise(node, text, &args, &outcome));
        });
        let (callee, contract) = (contract.name.clone(), Summary { site, commands, unknowns });
        self.emit(Command::Call(Box::new(Call { callee, args, contract })));
        outcome
    }

    pub(super) fn call_lemma(&mut self, call: &Expr, lemma: &Name, args: &[Expr]) -> Spec {
        let (contract, text) = (&*self.library.definitions.contracts[lemma], self.library.callee(lemma));
        let args: Vec<Spec> = self.desugarer.specs(args).into_iter().map(|arg| self.name(arg)).collect();
        let is_admitted = self.admits(call.id, contract, &text, &args);
        let is_admitted = self.name(is_admitted);
        self.assert(call.id, ObligationKind::Requires, is_admitted.clone());
        self.emit(Command::Hint(is_admitted));
        self.assert_decrease(call.id, lemma, &text, &args);
        self.emit(Command::Hint(promise(call.id, &text, &args, &[Spec::unit(call.id)])));
        Spec::unit(call.id)
    }

    /// That spec values belong to the parameters' types and satisfy `req`.
    pub(super) fn admits(&self, node: NodeId, contract: &Contract, text: &ContractText, args: &[Spec]) -> Spec {
        let is_any_length = self.library.definitions.of_any_length.contains(&contract.name);
        let belongs = if is_any_length { Intrinsic::ValidAtAnyLength } else { Intrinsic::Valid };
        let valid =
            args.iter().zip(&contract.params).map(|(arg, it)| arg.clone().intrinsic(belongs(it.ty.clone()), &Ty::Bool));
        Spec::all(node, valid.chain([text.requires.on(node, args.to_vec())]))
    }

    fn assert_decrease(&mut self, site: NodeId, callee: &Name, text: &ContractText, args: &[Spec]) {
        let may_diverge = self.unit.subject.contract().is_some_and(|own| own.effects.has(&Effect::Diverge));
        if self.unit.cycle.contains(callee) && !may_diverge {
            let after = text.measure.as_ref().map(|measure| self.name(measure.on(site, args.to_vec())));
            self.assert(site, ObligationKind::Decreases, self.falls(site, self.measure.clone(), after));
        }
    }

    /// Whether a measure has fallen, in an order with no endless descent. One that is missing has not.
    pub(super) fn falls(&self, node: NodeId, before: Option<Spec>, after: Option<Spec>) -> Spec {
        let never = Spec::bool(node, false);
        let Some((before, after)) = before.zip(after) else { return never };
        match &after.ty {
            Ty::Int(_) => after.is_below(before),
            Ty::Tuple(_) => {
                let pairs = self.desugarer.parts(&before, 0).into_iter().zip(self.desugarer.parts(&after, 0));
                pairs.rfold(never, |later, (before, after)| {
                    let falls = self.falls(node, Some(before.clone()), Some(after.clone()));
                    // The cycle's members may have different enums here, and then the part always changes.
                    if !are_alike(&before.ty, &after.ty) {
                        return falls;
                    }
                    falls.logic(LogicOp::Or, before.compare(CompareOp::Eq, after).and(later))
                })
            }
            _ => after.ranks_below(before),
        }
    }
}

/// Whether values of the two types can be compared.
fn are_alike(a: &Ty, b: &Ty) -> bool {
    match (a.peeled(), b.peeled()) {
        (Ty::Int(_), Ty::Int(_)) => true,
        (Ty::Tuple(a), Ty::Tuple(b)) => a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| are_alike(a, b)),
        (a, b) => a == b,
    }
}

pub(super) fn promise(node: NodeId, text: &ContractText, args: &[Spec], outcome: &[Spec]) -> Spec {
    Spec::all(node, text.ensures.iter().map(|clause| clause.holds.on(node, [args, outcome].concat())))
}
