//! The procedures of each kind of subject, and of its laws.
//!
//! Every way out of a body goes through the one block that ends it, and so meets each `ens`. A law assumes the body's
//! own obligations, since the same unit asserts them for all arguments.

use rustc_hash::FxHashSet;

use super::{Command, Generator, Measure, Procedure};
use crate::{
    desugar::{Function, Library, Owner, Spec},
    ir::{
        Body, CallableKind, CompareOp, Contract, Entry, Expr, ExprKind, Law, LocalId, Name, NodeId, ObligationKind,
        Param, Subject, Ty, Unit, laws::Circuit,
    },
};

/// Checking `ens` at each way out keeps every goal simple, but copies the clauses. Past this many nodes in all,
/// neighbouring ways are joined first.
const MAX_COPIED_NODES: usize = 1_000_000;

pub(crate) fn procedures(unit: &Unit, library: &Library, induction: Option<Measure>) -> Vec<Procedure> {
    let generator = || Generator::new(unit, library, unit.subject.locals());
    let own = match &unit.subject {
        Subject::Callable { contract, body, .. } => Some(generator().callable(contract, body, induction)),
        Subject::Trusted { .. } => None,
        Subject::SpecFn(function) => (!unit.cycle.is_empty()).then(|| generator().termination(function)),
        Subject::Const(body) => Some(generator().constant(body)),
    };
    let laws = unit
        .subject
        .contract()
        .zip(unit.subject.claims())
        .into_iter()
        .flat_map(|(contract, claims)| claims.laws.iter().map(|&(site, law)| generator().law(contract, site, law)));
    own.into_iter().chain(laws).collect()
}

/// A fn's body alone, to be run in place of a call. It leaves the result in the contract's local for that.
pub(crate) fn body_of(unit: &Unit, library: &Library, contract: &Contract, body: &Body) -> Procedure {
    let mut generator = Generator::new(unit, library, &body.locals);
    generator.enter(contract, body.expr.id, library.contract(contract).measure.as_ref());
    if let Some(result) = generator.run_body(&contract.params, &contract.returns, body, usize::MAX, |_, _| {}) {
        generator.emit(Command::Assign(contract.result(), result));
    }
    generator.finish(Entry::Subject, Owner::Body(contract.name.clone()), &first(&contract.params), &contract.params)
}

pub(super) fn first(params: &[Param]) -> Vec<LocalId> {
    (0..params.len() as u32).map(LocalId).collect()
}

impl Generator<'_> {
    /// Gives the arguments, as they are on entry.
    fn enter(&mut self, contract: &Contract, node: NodeId, measure: Option<&std::sync::Arc<Function>>) -> Vec<Spec> {
        let args: Vec<Spec> = first(&contract.params).into_iter().map(|it| self.name(self.read(node, it))).collect();
        self.measure = measure.filter(|_| !self.unit.cycle.is_empty()).map(|it| self.name(it.on(node, args.clone())));
        args
    }

    /// Runs a body to each of its ends, where the `&mut` parameters must be whole.
    fn run_body(
        &mut self,
        params: &[Param],
        returns: &Ty,
        body: &Body,
        together: usize,
        at_the_end: impl FnOnce(&mut Self, Spec),
    ) -> Option<Spec> {
        self.scope = first(params).into_iter().filter(|param| params[param.index()].mutable).collect();
        let run = |this: &mut Self, label| {
            this.returns_to = label;
            this.eval(&body.expr)
        };
        self.block_then(body.expr.id, returns, together, run, at_the_end)
    }

    fn constant(mut self, body: &Body) -> Procedure {
        self.run_body(&[], &body.expr.ty, body, usize::MAX, |_, _| {});
        self.finish(Entry::Subject, Owner::Body(Name::default()), &[], &[])
    }

    fn callable(mut self, contract: &Contract, body: &Body, induction: Option<Measure>) -> Procedure {
        let (text, node) = (self.library.contract(contract), body.expr.id);
        let args = self.enter(contract, node, text.measure.as_ref());
        self.assume(text.requires.on(node, args.clone()));
        if let Some(measure) = induction {
            let hypothesis = self.induction_hypothesis(contract, &text, measure, &args);
            self.assume(hypothesis);
        }
        self.is_lemma = contract.kind == CallableKind::Lemma;
        find_tails(&body.expr, &mut self.tails);
        let (mut ways, mut size) = (self.tails.len(), 0usize);
        body.expr.walk(&mut |expr| ways += usize::from(matches!(expr.kind, ExprKind::Return(_))));
        contract.ensures.iter().for_each(|clause| clause.expr.walk(&mut |_| size += 1));
        let together = (ways * size).div_ceil(MAX_COPIED_NODES).max(1);
        self.run_body(&contract.params, &contract.returns, body, together, |this, result| {
            let finals = contract.outcome().skip(1).map(|param| this.read(node, param));
            let args: Vec<Spec> = args.into_iter().chain([result]).chain(finals).collect();
            for clause in &text.ensures {
                if let Some(never_wraps) = &clause.never_wraps {
                    this.assert(clause.node, ObligationKind::Overflow, never_wraps.on(clause.node, args.clone()));
                }
                let holds = clause.holds.on(clause.node, args.clone());
                this.assert_clause(clause.node, ObligationKind::Ensures, holds, clause.is_tagged);
            }
        });
        self.finish(Entry::Subject, Owner::Body(contract.name.clone()), &first(&contract.params), &contract.params)
    }

    /// The applications run the body, if that needs no invariant; and else they stand for the contract.
    fn law(mut self, contract: &Contract, site: NodeId, law: Law) -> Procedure {
        let (circuit, text) = (Circuit::of(law, contract), self.library.contract(contract));
        let types = circuit.variables.iter().map(|&param| &contract.params[param].ty);
        let inputs: Vec<LocalId> = types.map(|ty| self.desugarer.fresh("", ty)).collect();
        let mut values: Vec<Spec> = inputs.iter().map(|&input| self.read(site, input)).collect();
        for &(low, high) in &circuit.ordered {
            let is_ordered = self.desugarer.comparison(CompareOp::Le, values[low].clone(), values[high].clone());
            self.assume(is_ordered);
        }
        let is_direct = |body: &Body| {
            self.unit.cycle.is_empty()
                && !body.expr.any(|expr| matches!(expr.kind, ExprKind::Loop(_) | ExprKind::Hole(_)))
        };
        let body = match &self.unit.subject {
            Subject::Callable { body, .. } if is_direct(body) => Some(body),
            _ => None,
        };
        self.is_muted = true;
        let all_return = circuit.applications.iter().all(|application| {
            let args: Vec<Spec> = application.iter().map(|&arg| values[arg].clone()).collect();
            self.assume(text.requires.on(site, args.clone()));
            let result = match body {
                Some(body) => {
                    (0..).zip(args).for_each(|(param, arg)| self.emit(Command::Assign(LocalId(param), arg)));
                    self.run_body(&contract.params, &contract.returns, body, usize::MAX, |_, _| {})
                }
                None => self.by_contract(site, None, contract, &text, args).pop(),
            };
            result.map(|result| values.push(result)).is_some()
        });
        self.is_muted = false;
        if all_return {
            let (left, op, right) = circuit.claim;
            let claim = self.desugarer.comparison(op, values[left].clone(), values[right].clone());
            self.assert(site, ObligationKind::Law, claim);
        }
        self.finish(Entry::Law(site, law), Owner::Body(contract.name.clone()), &inputs, &contract.params)
    }
}

/// The leaves of the `if`s and `match`es that a body ends with.
pub(crate) fn find_tails(expr: &Expr, tails: &mut FxHashSet<NodeId>) {
    match &expr.kind {
        ExprKind::Block(_, Some(tail)) => find_tails(tail, tails),
        ExprKind::If(_, then, Some(otherwise)) => {
            [then, otherwise].into_iter().for_each(|branch| find_tails(branch, tails))
        }
        ExprKind::Match(_, arms) => arms.iter().for_each(|arm| find_tails(&arm.body, tails)),
        _ => drop(tails.insert(expr.id)),
    }
}
