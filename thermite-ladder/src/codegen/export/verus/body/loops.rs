//! Loops. A `for` becomes a `while`, since Verus has no invariant that speaks of a counter past its last value.

use super::Rewriter;
use crate::{
    codegen::export::verus::ghost::{Ghost, Written},
    ir::{
        ArithOp, BinaryOp, Clause, CompareOp, Expr, ExprKind, LocalId, LogicOp, Loop, LoopHead, Stmt, Ty,
        places::{Writes, loop_writes},
    },
};

impl Rewriter<'_> {
    pub(super) fn repeat(&mut self, original: &Loop) -> ExprKind {
        let (mut the_loop, mut before) = (original.clone(), Vec::new());
        let counter = self.count_by_hand(&mut the_loop, &mut before);
        let mut written = Vec::new();
        for (local, writes) in loop_writes(original, &self.desugarer.locals, self.verus.printer.definitions()) {
            let variable = self.desugarer.locals[local.index()].clone();
            let copy = (writes != Writes::Whole)
                .then(|| self.desugarer.fresh(&format!("{}_before", variable.name), &variable.ty));
            before.extend(copy.map(|copy| self.ghost(Ghost::Snapshot(copy, local))));
            written.push(Written { local, writes, before: copy });
        }
        let invariants = the_loop.invariants.drain(..).map(|clause| self.desugarer.whole_clause(&clause)).collect();
        let measure = the_loop.measure.take().map(|measure| self.desugarer.spec(&measure));
        if let LoopHead::While(condition) = &mut the_loop.head {
            self.expr(condition);
        }
        self.counters.push(counter);
        self.expr(&mut the_loop.body);
        self.counters.pop();
        let mut statements = vec![self.ghost(Ghost::Head { invariants, measure, written })];
        match the_loop.body.kind {
            ExprKind::Block(own, tail) => statements.extend(own.into_iter().chain(tail.map(|tail| Stmt::Expr(*tail)))),
            _ => statements.push(Stmt::Expr(the_loop.body)),
        }
        statements.extend(counter.map(|counter| self.step(counter)));
        the_loop.body = self.node(&Ty::unit(), ExprKind::Block(statements, None));
        let rewritten = ExprKind::Loop(the_loop.into());
        if before.is_empty() {
            rewritten
        } else {
            ExprKind::Block(before, Some(self.node(&Ty::unit(), rewritten).into()))
        }
    }

    /// Gives a `for` the head of a `while`, and `before` its variables.
    fn count_by_hand(&mut self, the_loop: &mut Loop, before: &mut Vec<Stmt>) -> Option<LocalId> {
        let LoopHead::For { counter, from, to } = the_loop.head.clone() else { return None };
        let [start, end] = [("start", from), ("end", to)].map(|(name, mut bound)| {
            self.expr(&mut bound);
            let local = self.desugarer.fresh(name, &bound.ty);
            before.push(self.bind(local, bound));
            local
        });
        self.desugarer.locals[counter.index()].mutable = true;
        let first = self.local(start);
        before.push(self.bind(counter, first));
        let mut compare = |left, op, right| {
            let (left, right) = (self.local(left), self.local(right));
            self.binary(&Ty::Bool, left, BinaryOp::Compare(op), right)
        };
        the_loop.head = LoopHead::While(compare(counter, CompareOp::Lt, end));
        let (has_started, is_within) = (compare(start, CompareOp::Le, counter), compare(counter, CompareOp::Le, end));
        let is_empty = compare(counter, CompareOp::Eq, start);
        let bounds = [has_started, self.binary(&Ty::Bool, is_within, BinaryOp::Logic(LogicOp::Or), is_empty)];
        the_loop.invariants.splice(..0, bounds.map(|expr| Clause { tag: None, expr }));
        let (end, now) = (self.local(end), self.local(counter));
        the_loop.measure = Some(self.binary(&Ty::INT, end, BinaryOp::Arith(ArithOp::Sub), now));
        Some(counter)
    }

    fn binary(&mut self, ty: &Ty, left: Expr, op: BinaryOp, right: Expr) -> Expr {
        self.node(ty, ExprKind::Binary(op, left.into(), right.into()))
    }

    fn step(&mut self, counter: LocalId) -> Stmt {
        let (place, now) = (self.local(counter), self.local(counter));
        let one = self.node(&place.ty, ExprKind::Int(1.into()));
        Stmt::Assign { id: self.id(), value: self.binary(&place.ty, now, BinaryOp::Arith(ArithOp::Add), one), place }
    }

    pub(super) fn next_round(&mut self, at: &Expr) -> ExprKind {
        let Some(&Some(counter)) = self.counters.last() else { return ExprKind::Continue };
        ExprKind::Block(vec![self.step(counter), Stmt::Expr(self.node(&at.ty, ExprKind::Continue))], None)
    }
}
