//! Blocks and their statements, and which statements each kind of text may hold.

use thermite_ladder::ir::{Expr, ExprKind, Stmt};
use thermite_syntax::ast;

use super::{
    ErrorKind,
    scope::Role,
    specs::SpecTask,
    state::{Context, Expect, Lowering, range_of},
    table::Type,
};

fn as_hole(statement: &ast::Stmt) -> Option<ast::Expr> {
    let ast::Stmt::ExprStmt(statement) = statement else { return None };
    statement.expr().filter(|expr| matches!(expr, ast::Expr::HoleExpr(_)))
}

impl Lowering<'_> {
    pub(super) fn block(&mut self, node: &ast::Block, expect: Expect) -> Expr {
        let mut nodes: Vec<ast::Stmt> = node.stmts().collect();
        // A hole that ends a block may stand for its value, even before a `;`.
        let tail = node.tail().or_else(|| nodes.pop_if(|last| as_hole(last).is_some()).as_ref().and_then(as_hole));
        let ((statements, tail), diverges) = self.branch(|this| {
            let statements: Vec<Stmt> = nodes.iter().filter_map(|statement| this.statement(statement)).collect();
            (statements, tail.map(|tail| Box::new(this.expr(Some(tail), expect))))
        });
        self.unreachable |= diverges;
        let ty = match (&tail, expect) {
            (Some(tail), _) => self.type_of(tail),
            (None, _) if diverges => self.unknown(),
            (None, Expect::Exactly(wanted)) if !self.agree(wanted, Type::UNIT) => {
                self.report_missing_tail(node, nodes.last(), wanted);
                Type::ERROR
            }
            (None, _) => Type::UNIT,
        };
        self.node(range_of(node), ty, ExprKind::Block(statements, tail))
    }

    fn report_missing_tail(&mut self, block: &ast::Block, last: Option<&ast::Stmt>, wanted: Type) {
        let help = match last {
            Some(ast::Stmt::ExprStmt(last)) if last.semicolon_token().is_some() => {
                "to give the last expression's value, remove the `;` after it"
            }
            _ => "end the block with an expression",
        };
        let message = format!("expected `{}`, but this block ends without a value", self.types.show(wanted));
        self.error(ErrorKind::Type, last.map_or(range_of(block), range_of), message).help(help);
    }

    fn statement(&mut self, node: &ast::Stmt) -> Option<Stmt> {
        if !self.require_allowed(node) && !matches!(node, ast::Stmt::LetStmt(_) | ast::Stmt::SpecLetStmt(_)) {
            return None;
        }
        Some(match node {
            ast::Stmt::LetStmt(binding) => self.let_statement(binding),
            ast::Stmt::AssignStmt(assignment) => self.assignment(assignment),
            ast::Stmt::LoopStmt(node) => Stmt::Expr(self.endless_loop(node)),
            ast::Stmt::WhileStmt(node) => Stmt::Expr(self.while_loop(node)?),
            ast::Stmt::ForStmt(node) => Stmt::Expr(self.for_loop(node)?),
            ast::Stmt::AssertStmt(assertion) => Stmt::Assert(self.annotation_spec(assertion.expr(), SpecTask::Claim)),
            ast::Stmt::SpecLetStmt(binding) => {
                let name = self.required(binding.name())?;
                let local = self.ghost(&name, Type::ERROR);
                let value = self.annotation_spec(binding.value(), SpecTask::ValueOf(local));
                self.scope.reveal(local);
                Stmt::SpecLet(local, value)
            }
            ast::Stmt::ExprStmt(statement) => Stmt::Expr(match statement.semicolon_token() {
                Some(_) => {
                    let expr = self.infer(statement.expr());
                    self.require_outcome_used(&expr);
                    expr
                }
                None => self.check(statement.expr(), Type::UNIT),
            }),
        })
    }

    /// A stream that has given its error does not stop the program, so this is the only sign that bytes were lost.
    fn require_outcome_used(&mut self, expr: &Expr) {
        const REPORTING: [&str; 3] = ["builtin::reader_close", "builtin::writer_close", "builtin::writer_sync"];
        if matches!(&expr.kind, ExprKind::Call(callee, _) if REPORTING.contains(&callee.as_str())) {
            self.error(ErrorKind::Type, self.span(expr), "this drops the `Result` that says whether bytes were lost")
                .help("`match` on it; or leave the call out, and a failure stops the program");
        }
    }

    fn require_allowed(&mut self, node: &ast::Stmt) -> bool {
        let runs = !self.in_spec();
        let (is_allowed, what) = match node {
            ast::Stmt::LetStmt(binding) => (runs || !binding.is_mut(), "`let mut`"),
            ast::Stmt::AssignStmt(_) => (runs, "an assignment"),
            ast::Stmt::LoopStmt(_) | ast::Stmt::WhileStmt(_) | ast::Stmt::ForStmt(_) => {
                (self.context == Context::Body, "a loop")
            }
            ast::Stmt::AssertStmt(_) => (self.context.has_proof_steps(), "`assert`"),
            ast::Stmt::SpecLetStmt(_) => (self.context.has_proof_steps(), "`spec let`"),
            ast::Stmt::ExprStmt(_) => return true,
        };
        if !is_allowed {
            let (text, help) = match self.context {
                Context::Constant => ("a constant", "write the value out"),
                Context::LemmaBody => ("a lemma", "a lemma changes nothing; to repeat a step, let it call itself"),
                _ => ("a spec", "a spec uses `let`, `if`, `match` and calls, and repeats by recursion"),
            };
            self.error(ErrorKind::Cage, range_of(node), format!("{what} cannot stand in {text}")).help(help);
        }
        is_allowed
    }

    fn let_statement(&mut self, node: &ast::LetStmt) -> Stmt {
        let declared = node.ty().map(|ty| self.annotation(Some(ty)));
        let value = self.expr(node.value(), declared.map_or(Expect::Nothing, Expect::Exactly));
        let role = if node.is_mut() { Role::MutVariable } else { Role::Variable };
        let earlier = self.scope.variables.len();
        let pat = self.bind_pattern_as(node.pat(), declared.unwrap_or(self.type_of(&value)), role);
        self.scope.variables[earlier..].iter_mut().for_each(|variable| variable.is_inferred = declared.is_none());
        Stmt::Let(pat, value)
    }
}
