//! Variants of a unit: the same fn with another body or other clauses, so that a new question about it is put to the
//! same prover and the same interpreter.

pub(crate) mod build;
pub(crate) mod question;

use std::{collections::BTreeSet, sync::Arc};

use crate::ir::{Body, Clause, Contract, Expr, ExprKind, LocalId, Name, NodeId, Stmt, Subject, Ty, Unit};

/// Stands in for a body. No item can have this name.
const STAND_IN: &str = "battery::stand_in";

/// A node that has no place in the source. Nothing is reported at one.
pub(crate) fn made_up(ty: Ty, kind: ExprKind) -> Expr {
    Expr { id: NodeId(u32::MAX), ty, kind }
}

pub(crate) fn truth(value: bool) -> Expr {
    made_up(Ty::Bool, ExprKind::Bool(value))
}

/// Gives each made-up node an id of its own, counting down from `next`.
fn number(expr: &mut Expr, next: &mut u32) {
    if expr.id == NodeId(u32::MAX) {
        *next -= 1;
        expr.id = NodeId(*next);
    }
    expr.each_child_mut(|child| number(child, next));
}

impl Unit {
    /// With no law or `witness` block. The contract of a recursive call is still the original one.
    pub(crate) fn with(&self, mut contract: Contract, mut body: Body) -> Unit {
        let mut next = u32::MAX;
        contract.ensures.iter_mut().for_each(|clause| number(&mut clause.expr, &mut next));
        number(&mut body.expr, &mut next);
        let subject = Subject::Callable { contract: Arc::new(contract), body: Arc::new(body), claims: Arc::default() };
        Unit { subject, definitions: self.definitions.clone(), cycle: self.cycle.clone() }
    }

    /// For a body whose recursive calls are run or unrolled, which needs no measure.
    pub(crate) fn off_cycle(self) -> Unit {
        Unit { cycle: BTreeSet::new(), ..self }
    }

    /// Asks whether the `ens` of `contract`, which mentions no result, follows from its `req`.
    pub(crate) fn with_no_body(&self, contract: Contract) -> Unit {
        let body =
            Body { locals: contract.locals.clone(), expr: made_up(Ty::unit(), ExprKind::Block(Vec::new(), None)) };
        self.with(Contract { returns: Ty::unit(), ..contract }, body).off_cycle()
    }

    /// Asks whether `contract` holds of any body that meets `promise`.
    pub(crate) fn with_any_body(&self, contract: Contract, promise: &[Clause]) -> Unit {
        let stand_in = Contract { requires: Vec::new(), ensures: promise.to_vec(), ..contract.clone() };
        self.calling(contract, stand_in)
    }

    /// Asks whether `contract` holds of a call of a fn with the same parameters and another contract.
    pub(crate) fn calling(&self, contract: Contract, callee: Contract) -> Unit {
        let argument = |(param, declared): (u32, &crate::ir::Param)| {
            let value = made_up(declared.ty.clone(), ExprKind::Local(LocalId(param)));
            if declared.mutable { made_up(declared.ty.clone(), ExprKind::BorrowMut(Box::new(value))) } else { value }
        };
        let call = ExprKind::Call(Name::new(STAND_IN), (0..).zip(&contract.params).map(argument).collect());
        let body = Body { locals: contract.locals.clone(), expr: made_up(contract.returns.clone(), call) };
        let stand_in = Contract { name: STAND_IN.into(), ..callee };
        let mut unit = self.with(contract, body).off_cycle();
        unit.definitions.contracts.insert(STAND_IN.into(), Arc::new(stand_in));
        unit
    }
}

impl Contract {
    pub(crate) fn ensuring(&self, claim: Expr) -> Contract {
        Contract { ensures: vec![Clause { tag: None, expr: claim }], ..self.clone() }
    }
}

impl Body {
    pub(crate) fn without_invariants(&self) -> Body {
        self.edited(&|expr| {
            if let ExprKind::Loop(the_loop) = &mut expr.kind {
                (the_loop.invariants, the_loop.measure) = Default::default();
            }
        })
    }

    /// Only what is compiled, and what gives `spec` fields their values.
    pub(crate) fn without_specs(&self) -> Body {
        let keeps_values =
            self.expr.any(|part| matches!(part.kind, ExprKind::Builtin(crate::ir::builtin::Builtin::Erased, _)));
        self.without_invariants().edited(&|expr| match &mut expr.kind {
            ExprKind::Block(statements, _) => statements.retain(|statement| match statement {
                Stmt::Assert(_) => false,
                Stmt::SpecLet(..) => keeps_values,
                Stmt::Let(..) | Stmt::Assign { .. } | Stmt::Expr(_) => true,
            }),
            ExprKind::LemmaCall(..) => expr.kind = ExprKind::Block(Vec::new(), None),
            _ => {}
        })
    }

    /// A copy with `edit` applied to each node, outermost first.
    pub(crate) fn edited(&self, edit: &dyn Fn(&mut Expr)) -> Body {
        fn visit(expr: &mut Expr, edit: &dyn Fn(&mut Expr)) {
            edit(expr);
            expr.each_child_mut(|child| visit(child, edit));
        }
        let mut body = self.clone();
        visit(&mut body.expr, edit);
        body
    }
}
