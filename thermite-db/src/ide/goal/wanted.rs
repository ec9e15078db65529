//! What is wanted at a place: the claims that come next after it.

use thermite_ladder::ir::{ArithOp, BinaryOp, Clause, Expr, ExprKind, Loop, LoopHead, Stmt, Unit};
use thermite_syntax::TextSize;

use super::{Claim, given::last_of, text::Text};
use crate::queries::db::Db;

struct Walk<'a> {
    db: &'a dyn Db,
    unit: &'a Unit,
    text: &'a Text<'a>,
    claims: Vec<Claim>,
}

/// `path` leads from a clause or the body down to a hole, or to the block that `offset` is in.
pub(super) fn after(db: &dyn Db, unit: &Unit, text: &Text, path: &[&Expr], offset: Option<TextSize>) -> Vec<Claim> {
    let mut walk = Walk { db, unit, text, claims: Vec::new() };
    if unit.subject.body().is_some_and(|body| body.expr.id == path[0].id) {
        let within = offset.and_then(|offset| walk.rest_of_block(path, offset));
        if within.unwrap_or_else(|| walk.leave(path)) {
            walk.promises();
        }
    }
    walk.claims
}

impl Walk<'_> {
    fn add(&mut self, text: String, origin: String) {
        if text != "true" {
            self.claims.push(Claim { text, origin });
        }
    }

    fn clauses(&mut self, clauses: &[Clause], when: &str) {
        for clause in clauses {
            self.add(self.text.clause(clause, &|_| None), format!("{}, {when}", self.text.address(&clause.expr)));
        }
    }

    fn promises(&mut self) {
        self.clauses(self.unit.subject.contract().map_or(&[], |contract| &contract.ensures), "on return");
    }

    fn round(&mut self, the_loop: &Loop) {
        let advanced = match &the_loop.head {
            LoopHead::For { counter, .. } => {
                format!(", with `{}` one higher", self.unit.subject.locals()[counter.index()].name)
            }
            LoopHead::Forever | LoopHead::While(_) => String::new(),
        };
        self.clauses(&the_loop.invariants, &format!("after the round{advanced}"));
        if let Some(measure) = &the_loop.measure {
            let origin = format!("{}, after the round", self.text.address(measure));
            self.add(format!("`{}` is smaller, and not negative", self.text.of(measure)), origin);
        }
    }

    /// Goes outward from the end of `path`. Says whether control then returns.
    fn leave(&mut self, path: &[&Expr]) -> bool {
        for (depth, step) in path.windows(2).enumerate().rev() {
            let (outer, inner) = (step[0], step[1]);
            match &outer.kind {
                ExprKind::Return(_) => return true,
                ExprKind::Loop(the_loop) if the_loop.invariants.iter().any(|it| it.expr.id == inner.id) => {
                    self.add("it holds on entry, and after each round".into(), self.text.address(inner));
                    return false;
                }
                ExprKind::Loop(the_loop) if the_loop.measure.as_ref().is_some_and(|it| it.id == inner.id) => {
                    self.add("it is smaller after each round, and not negative".into(), self.text.address(inner));
                    return false;
                }
                ExprKind::Loop(the_loop) => {
                    self.round(the_loop);
                    return false;
                }
                ExprKind::Block(statements, _)
                    if let Some((_, claim)) = inner.as_proof()
                        && statements.iter().any(|it| matches!(it, Stmt::Assert(proof) if proof.id == inner.id)) =>
                {
                    self.add(self.text.of(claim), self.text.address(claim));
                    return false;
                }
                ExprKind::Block(..) => {
                    if let Some(returns) = self.rest_of_block(&path[..=depth], self.text.range(inner).end()) {
                        return returns;
                    }
                }
                _ => self.operand_of(outer, inner),
            }
        }
        true
    }

    /// Of the block that `path` ends in. `None` if control reaches its end.
    fn rest_of_block(&mut self, path: &[&Expr], from: TextSize) -> Option<bool> {
        let ExprKind::Block(statements, tail) = &path.last()?.kind else { return None };
        let (tail, is_after) = (tail.as_deref(), |expr: &Expr| self.text.range(expr).end() > from);
        let later = statements.iter().filter_map(|statement| match statement {
            Stmt::Assert(claim) => Some((claim.claim(), true)),
            Stmt::Expr(expr) => Some((expr, false)),
            Stmt::Let(..) | Stmt::Assign { .. } | Stmt::SpecLet(..) => None,
        });
        let later: Vec<_> = later.chain(tail.map(|tail| (tail, false))).filter(|(expr, _)| is_after(expr)).collect();
        let mut loops = path.iter().enumerate().rev().filter_map(|(depth, outer)| match &outer.kind {
            ExprKind::Loop(the_loop) => Some((depth, the_loop)),
            _ => None,
        });
        for (expr, is_asserted) in later {
            match &if let ExprKind::Block(..) = expr.kind { last_of(expr) } else { expr }.kind {
                _ if is_asserted => self.add(self.text.of(expr), self.text.address(expr)),
                ExprKind::Return(_) => return Some(true),
                ExprKind::Break => return loops.next().map(|(depth, _)| self.leave(&path[..=depth])),
                ExprKind::Continue => {
                    loops.next().into_iter().for_each(|(_, the_loop)| self.round(the_loop));
                    return Some(false);
                }
                ExprKind::Loop(the_loop) => {
                    self.clauses(&the_loop.invariants, "on entry");
                    return Some(false);
                }
                _ => {}
            }
        }
        None
    }

    fn operand_of(&mut self, outer: &Expr, inner: &Expr) {
        let (operand, whole) = (self.text.compared(inner, &|_| None), format!("for `{}`", self.text.of(outer)));
        match &outer.kind {
            ExprKind::Index(map, key) if key.id == inner.id && map.ty.has_keys() => {
                self.add(format!("{}.contains_key({operand})", self.text.tight(map, &|_| None)), whole);
            }
            ExprKind::Index(sequence, index) if index.id == inner.id => {
                self.add(format!("{operand} < {}.len()", self.text.tight(sequence, &|_| None)), whole);
            }
            ExprKind::Binary(BinaryOp::Arith(ArithOp::Div | ArithOp::Rem), _, divisor) if divisor.id == inner.id => {
                self.add(format!("{operand} != 0"), whole);
            }
            ExprKind::Call(callee, args) | ExprKind::LemmaCall(callee, args) => {
                let theirs = Text::new(self.db, callee);
                let argument = |part: &Expr| match part.kind {
                    ExprKind::Local(param) => args.get(param.index()).map(|arg| self.text.tight(arg, &|_| None)),
                    _ => None,
                };
                let requires = &self.unit.definitions.contracts[callee].requires;
                let requires: Vec<_> =
                    requires.iter().map(|it| (theirs.with(it, &argument), theirs.address(it))).collect();
                requires.into_iter().for_each(|(text, origin)| self.add(text, origin));
            }
            _ => {}
        }
    }
}
