//! Loops, `break` and `continue`.

use rowan::TextRange;
use thermite_ladder::ir::{Arm, Clause, Expr, ExprKind, Loop, LoopHead};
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

/// The variant that a `while let` tests for, if that is all it does.
pub(crate) fn tested_variant(pat: &ast::Pat) -> Option<ast::Path> {
    match pat {
        ast::Pat::PathPat(pat) => pat.path(),
        ast::Pat::TupleVariantPat(pat) => {
            let is_ignored = |field| matches!(field, ast::Pat::WildcardPat(_) | ast::Pat::RestPat(_));
            pat.path().filter(|_| pat.pats().all(is_ignored))
        }
        ast::Pat::RecordPat(pat) => pat.path().filter(|_| pat.fields().next().is_none()),
        _ => None,
    }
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

    fn loop_block(&mut self, node: &ast::AnyLoop) -> Expr {
        self.check(node.body().map(Into::into), Type::UNIT)
    }

    fn assemble(&mut self, node: &ast::AnyLoop, head: LoopHead, body: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let mut invariants = Vec::new();
        for clause in node.invs() {
            let expr = self.annotation_spec(clause.expr(), SpecTask::OfType(Type::BOOL));
            invariants.push(Clause { tag: bit_vector_tag(clause.tag()), expr });
        }
        let task = if self.may_diverge { SpecTask::UnusedMeasure } else { SpecTask::Measure };
        let measure = node.dec().map(|dec| self.annotation_spec(dec.expr(), task)).filter(|_| !self.may_diverge);
        let (body, after) = self.enclosed(Enclosing::Loop { has_break: false }, body);
        self.unreachable |= head == LoopHead::Forever && after == Enclosing::Loop { has_break: false };
        self.node(range_of(node), Type::UNIT, ExprKind::Loop(Box::new(Loop { head, invariants, measure, body })))
    }

    pub(super) fn endless_loop(&mut self, node: &ast::LoopStmt) -> Expr {
        let node = ast::AnyLoop::from(node.clone());
        self.assemble(&node, LoopHead::Forever, |this| this.loop_block(&node))
    }

    pub(super) fn while_loop(&mut self, node: &ast::WhileStmt) -> Option<Expr> {
        let condition = self.required(node.condition())?;
        let (node, range) = (ast::AnyLoop::from(node.clone()), range_of(&condition));
        let (test, _) = match condition.pat().map(|pat| tested_variant(&pat)) {
            None => self.enclosed(Enclosing::Condition, |this| this.check(condition.expr(), Type::BOOL)),
            Some(None) => return Some(self.assemble(&node, LoopHead::Forever, |this| this.round(&condition, &node))),
            Some(variant) => self.enclosed(Enclosing::Condition, |this| {
                this.variant_test(condition.expr(), variant, range).unwrap_or_else(|Reported| this.invalid(range))
            }),
        };
        Some(self.assemble(&node, LoopHead::While(test), |this| this.loop_block(&node)))
    }

    /// One round of a `while let` that looks into the payload: `match e { pattern => block, _ => break }`.
    fn round(&mut self, condition: &ast::Condition, node: &ast::AnyLoop) -> Expr {
        let range = range_of(condition);
        let (subject, _) = self.enclosed(Enclosing::Condition, |this| this.infer(condition.expr()));
        let pat = self.bind_pattern(condition.pat(), self.type_of(&subject));
        let matched = Arm { pat, guard: None, body: self.loop_block(node) };
        self.enclosing_loop = Enclosing::Loop { has_break: true };
        let exit = self.node(range, Type::UNIT, ExprKind::Break);
        let arms = vec![matched, self.default_arm(&subject, exit)];
        self.node(range, Type::UNIT, ExprKind::Match(Box::new(subject), arms))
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
            this.assemble(&node, LoopHead::For { counter, from, to }, |this| this.loop_block(&node))
        }))
    }
}
