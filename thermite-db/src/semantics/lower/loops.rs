//! Loops, `break` and `continue`.

use rowan::TextRange;
use thermite_ladder::ir::{Clause, Expr, ExprKind, Loop, LoopHead};
use thermite_syntax::ast;

use super::{
    ErrorKind,
    resolve::{Reported, Resolved},
    scope::Role,
    specs::{SpecTask, bit_vector_tag},
    state::{Lowering, range_of},
    table::Type,
};

/// What a `break` at the point being lowered would leave.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Enclosing {
    NoLoop,
    Condition,
    Loop { has_break: bool },
}

impl Lowering<'_> {
    pub(super) fn jump(&mut self, kind: ExprKind, range: TextRange) -> Resolved<Expr> {
        let word = if kind == ExprKind::Break { "break" } else { "continue" };
        let (error, message) = match self.enclosing_loop {
            _ if self.in_spec() => (ErrorKind::Cage, format!("`{word}` cannot stand in a spec")),
            Enclosing::NoLoop => (ErrorKind::Type, format!("`{word}` stands outside any loop")),
            Enclosing::Condition => (ErrorKind::Type, format!("`{word}` cannot stand in the condition of a `while`")),
            Enclosing::Loop { has_break } => {
                self.enclosing_loop = Enclosing::Loop { has_break: has_break || kind == ExprKind::Break };
                return Ok(self.never_ending(range, kind));
            }
        };
        self.error(error, range, message);
        Err(Reported)
    }

    /// Also gives what became of `enclosing`.
    fn enclosed<T>(&mut self, enclosing: Enclosing, lower: impl FnOnce(&mut Self) -> T) -> (T, Enclosing) {
        let outer = std::mem::replace(&mut self.enclosing_loop, enclosing);
        let (result, _) = self.branch(lower);
        (result, std::mem::replace(&mut self.enclosing_loop, outer))
    }

    fn assemble(&mut self, node: &ast::AnyLoop, head: LoopHead) -> Expr {
        let mut invariants = Vec::new();
        for clause in node.invs() {
            let expr = self.annotation_spec(clause.expr(), SpecTask::OfType(Type::BOOL));
            invariants.push(Clause { tag: bit_vector_tag(clause.tag()), expr });
        }
        let task = if self.may_diverge { SpecTask::UnusedMeasure } else { SpecTask::Measure };
        let measure = node.dec().map(|dec| self.annotation_spec(dec.expr(), task)).filter(|_| !self.may_diverge);
        let (body, after) = self
            .enclosed(Enclosing::Loop { has_break: false }, |this| this.check(node.body().map(Into::into), Type::UNIT));
        self.unreachable |= head == LoopHead::Forever && after == Enclosing::Loop { has_break: false };
        self.node(range_of(node), Type::UNIT, ExprKind::Loop(Box::new(Loop { head, invariants, measure, body })))
    }

    pub(super) fn endless_loop(&mut self, node: &ast::LoopStmt) -> Expr {
        let node = ast::AnyLoop::from(node.clone());
        self.assemble(&node, LoopHead::Forever)
    }

    pub(super) fn while_loop(&mut self, node: &ast::WhileStmt) -> Option<Expr> {
        let condition = self.required(node.condition())?;
        let node = ast::AnyLoop::from(node.clone());
        let (test, _) = self.enclosed(Enclosing::Condition, |this| this.check(condition.expr(), Type::BOOL));
        Some(self.assemble(&node, LoopHead::While(test)))
    }

    pub(super) fn for_loop(&mut self, node: &ast::ForStmt) -> Option<Expr> {
        let (name, bounds) = self.required(node.name().zip(node.range()))?;
        let (from, to) = (self.any_integer(bounds.start()), self.any_integer(bounds.end()));
        let ty = self.type_of(&from);
        let to = self.coerce(to, ty);
        let counter = self.scope.declare(name.text(), ty, Role::Variable, range_of(&name));
        let node = ast::AnyLoop::from(node.clone());
        Some(self.scoped(|this| {
            this.scope.reveal(counter);
            this.assemble(&node, LoopHead::For { counter, from, to })
        }))
    }
}
