//! `if`, `if let`, `match` and `return`.

use rowan::TextRange;
use thermite_ladder::ir::{Arm, Expr, ExprKind, PatKind};
use thermite_syntax::ast;

use super::{
    ErrorKind,
    resolve::{Reported, Resolved},
    state::{Expect, Lowering, range_of},
    table::{Kind, Type},
};

impl Lowering<'_> {
    /// Lowers code that may not run, in a scope of its own. Also tells whether it never ends.
    pub(super) fn branch<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = std::mem::replace(&mut self.unreachable, false);
        let result = self.scoped(lower);
        (result, std::mem::replace(&mut self.unreachable, before))
    }

    pub(super) fn conditional(&mut self, node: &ast::IfExpr, expect: Expect) -> Resolved<Expr> {
        let range = range_of(node);
        let condition = self.required(node.condition()).ok_or(Reported)?;
        let otherwise = node.else_branch().map(|branch| match branch {
            ast::ElseBranch::If(chained) => ast::Expr::from(chained),
            ast::ElseBranch::Block(block) => ast::Expr::from(block),
        });
        let lacks_value = otherwise.is_none() && self.require_no_value(expect, range).is_err();
        let expect = match otherwise {
            Some(_) => expect,
            None => Expect::Exactly(if lacks_value { Type::ERROR } else { Type::UNIT }),
        };
        let subject = match condition.pat() {
            Some(_) => self.infer(condition.expr()),
            None => self.check(condition.expr(), Type::BOOL),
        };
        let ((pat, mut then), then_diverges) = self.branch(|this| {
            let pat = condition.pat().map(|pat| this.bind_pattern(Some(pat), this.type_of(&subject)));
            (pat, this.expr(node.then_branch().map(Into::into), expect))
        });
        let else_expect = self.expect_like(expect, Some(&then));
        let (mut otherwise, else_diverges) = self.branch(|this| otherwise.map(|it| this.expr(Some(it), else_expect)));
        self.unreachable |= then_diverges && else_diverges;
        let ty = self.merge([&mut then].into_iter().chain(&mut otherwise).collect(), expect);
        let kind = match pat {
            None => ExprKind::If(Box::new(subject), Box::new(then), otherwise.map(Box::new)),
            Some(pat) => {
                let otherwise = otherwise.unwrap_or_else(|| self.empty_block(range));
                let arms = vec![Arm { pat, guard: None, body: then }, self.default_arm(&subject, otherwise)];
                ExprKind::Match(Box::new(subject), arms)
            }
        };
        Ok(self.node(range, if lacks_value { Type::ERROR } else { ty }, kind))
    }

    fn require_no_value(&mut self, expect: Expect, range: TextRange) -> Resolved<()> {
        match expect {
            Expect::Exactly(ty) if !self.agree(ty, Type::UNIT) => {
                let message = format!("expected `{}`, but an `if` without `else` has no value", self.types.show(ty));
                self.error(ErrorKind::Type, range, message).help("add an `else`");
                Err(Reported)
            }
            Expect::Exactly(ty) if self.types.kind(ty) == Kind::Error => Err(Reported),
            _ => Ok(()),
        }
    }

    fn empty_block(&mut self, range: TextRange) -> Expr {
        self.node(range, Type::UNIT, ExprKind::Block(Vec::new(), None))
    }

    /// `_ => body`.
    fn default_arm(&mut self, subject: &Expr, body: Expr) -> Arm {
        Arm { pat: self.pat(self.span(&body), self.type_of(subject), PatKind::Wild), guard: None, body }
    }

    pub(super) fn selection(&mut self, node: &ast::MatchExpr, expect: Expect) -> Expr {
        let subject = self.infer(node.scrutinee());
        let mut arms: Vec<Arm> = Vec::new();
        let mut all_diverge = true;
        for arm in node.arms() {
            let expect = self.expect_like(expect, arms.first().map(|first| &first.body));
            let (arm, diverges) = self.branch(|this| {
                let pat = this.bind_pattern(arm.pat(), this.type_of(&subject));
                let (guard, _) = this.branch(|this| arm.guard().map(|guard| this.check(guard.expr(), Type::BOOL)));
                Arm { pat, guard, body: this.expr(arm.body(), expect) }
            });
            all_diverge &= diverges;
            arms.push(arm);
        }
        self.unreachable |= all_diverge;
        let ty = self.merge(arms.iter_mut().map(|arm| &mut arm.body).collect(), expect);
        self.node(range_of(node), ty, ExprKind::Match(Box::new(subject), arms))
    }

    pub(super) fn return_expr(&mut self, node: &ast::ReturnExpr) -> Resolved<Expr> {
        let range = range_of(node);
        if !self.context.has_proof_steps() {
            self.error(ErrorKind::Cage, range, "`return` stands only in the body of a fn or a lemma")
                .help("make the value a branch of an `if` or a `match`");
            self.unreachable = true;
            return Err(Reported);
        }
        let value = node.expr().map(|value| Box::new(self.check(Some(value), self.returns)));
        if value.is_none() && !self.agree(self.returns, Type::UNIT) {
            let message = format!("this `return` needs a value of type `{}`", self.types.show(self.returns));
            self.error(ErrorKind::Type, range, message);
        }
        Ok(self.never_ending(range, ExprKind::Return(value)))
    }

    /// An expression that takes whatever type is wanted, since control does not pass it.
    pub(super) fn never_ending(&mut self, range: TextRange, kind: ExprKind) -> Expr {
        self.unreachable = true;
        let ty = self.unknown();
        self.node(range, ty, kind)
    }
}
