//! The newer spelling of each older call.

use thermite_ladder::builtin::Builtin;
use thermite_syntax::{
    AstNode, SyntaxKind, SyntaxNode,
    ast::{self, Precedence},
};

use super::{
    piece::{COMPARED, CONJUNCT, Grip, Piece},
    rewriter::{Reason, Rewriter},
};
use crate::lower::OlderSpelling;

const MALFORMED: Reason = "this call has the wrong arguments";

impl Rewriter<'_> {
    pub(super) fn call(&mut self, node: &SyntaxNode, spelling: OlderSpelling) -> Result<Piece, Reason> {
        let list = node.children().find_map(ast::ArgList::cast).ok_or(MALFORMED)?;
        let receiver = node.first_child().and_then(ast::Expr::cast).ok_or(MALFORMED)?;
        let args: Vec<ast::Expr> = list.args().collect();
        let postfix = |text| Piece { text, grip: Grip::Postfix };
        match (spelling, args.as_slice()) {
            (OlderSpelling::Lex, [only]) => Ok(postfix(format!("({},)", self.operand(only, Grip::Loose)))),
            (OlderSpelling::Lex, _) => Ok(postfix(self.node(list.syntax()))),
            (OlderSpelling::Get, [index]) => {
                Ok(postfix(format!("{}[{}]", self.node(receiver.syntax()), self.operand(index, Grip::Loose))))
            }
            (OlderSpelling::ArrayEq, [other]) => {
                let (left, right) = (self.node(receiver.syntax()), self.operand(&unborrowed(other), COMPARED));
                Ok(Piece { text: format!("{left} == {right}"), grip: Grip::Operator(Precedence::Comparison) })
            }
            (OlderSpelling::Builtin(Builtin::PopLast), []) if is_plain(&receiver) => {
                Ok(postfix(format!("{0}.remove({0}.len() - 1)", receiver.syntax())))
            }
            (OlderSpelling::Builtin(Builtin::PopLast), []) => {
                Err("`v.remove(v.len() - 1)` would evaluate the receiver twice; match on `pop()` instead")
            }
            (OlderSpelling::Builtin(Builtin::SameExcept), [other, excused @ ..]) if excused.len() == 1 => {
                self.same_except(node, &receiver, other, excused)
            }
            (OlderSpelling::Builtin(Builtin::SameExceptTwo), [other, excused @ ..]) if excused.len() == 2 => {
                self.same_except(node, &receiver, other, excused)
            }
            (OlderSpelling::Builtin(Builtin::BitSetPreservesOther | Builtin::BitClearPreservesOther), [i, j]) => {
                self.preserves_other(node, &receiver, [i, j])
            }
            _ => Err(MALFORMED),
        }
    }

    fn same_except(
        &mut self,
        call: &SyntaxNode,
        sequence: &ast::Expr,
        other: &ast::Expr,
        excused: &[ast::Expr],
    ) -> Result<Piece, Reason> {
        let binds = |node: SyntaxNode| matches!(node.kind(), SyntaxKind::CLOSURE_EXPR | SyntaxKind::QUANTIFIER_EXPR);
        if !is_in_spec(call) {
            return Err("a body has no newer spelling of this but a loop");
        } else if call.ancestors().chain(call.descendants()).any(binds) {
            return Err("its `forall_range` cannot nest with another combinator; move it into a spec fn first");
        } else if call.ancestors().filter_map(ast::Clause::cast).any(|clause| clause.tag().is_some()) {
            return Err("its `forall_range` would be read at the width of the `@bv` tag");
        }
        let k = unused_name(call);
        let (a, b) = (self.operand(sequence, Grip::Postfix), self.operand(&unborrowed(other), Grip::Postfix));
        let excuses: String = excused.iter().map(|at| format!("{k} == {} || ", self.operand(at, COMPARED))).collect();
        let text = format!("{a}.len() == {b}.len() && forall_range(0, {a}.len(), |{k}| {excuses}{a}[{k}] == {b}[{k}])");
        Ok(Piece { text, grip: CONJUNCT })
    }

    fn preserves_other(&mut self, call: &SyntaxNode, word: &ast::Expr, bits: [&ast::Expr; 2]) -> Result<Piece, Reason> {
        let runs = !is_in_spec(call);
        if runs && !bits.into_iter().chain([word]).all(is_plain) {
            return Err("its newer spelling would skip or repeat an operand; name the operands with `let` first");
        }
        let [i, j] = bits.map(|bit| self.operand(bit, COMPARED));
        // Below 64, no two integers wrap to the same `u64`.
        let needs_casts = runs && self.meanings.mixed_types.contains(&call.text_range());
        let [left, right] = bits.map(|bit| match bit {
            _ if !needs_casts || matches!(bit, ast::Expr::Literal(_)) => self.operand(bit, COMPARED),
            _ => format!("{} as u64", self.operand(bit, Grip::Operator(Precedence::Cast))),
        });
        Ok(Piece { text: format!("{i} < 64 && {j} < 64 && {left} != {right}"), grip: CONJUNCT })
    }
}

/// `==` and specs look through `&`.
fn unborrowed(expr: &ast::Expr) -> ast::Expr {
    let inner = if let ast::Expr::RefExpr(borrow) = expr { borrow.expr() } else { None };
    inner.unwrap_or_else(|| expr.clone())
}

/// Whether evaluating it does nothing and cannot fail, so that it may be repeated or left out.
fn is_plain(expr: &ast::Expr) -> bool {
    expr.syntax().descendants().filter_map(ast::Expr::cast).all(|part| match part {
        ast::Expr::PrefixExpr(prefix) => prefix.op() == Some(ast::UnaryOp::Deref),
        other => {
            use ast::Expr::{CastExpr, FieldExpr, Literal, ParenExpr, PathExpr};
            matches!(other, Literal(_) | PathExpr(_) | ParenExpr(_) | FieldExpr(_) | CastExpr(_))
        }
    })
}

/// The arguments of a lemma call pass for a body, which only makes a rewrite more careful.
fn is_in_spec(node: &SyntaxNode) -> bool {
    use SyntaxKind::{ASSERT_STMT, INHABIT, LEMMA, REFINEMENT, SPEC_FN, SPEC_LET_STMT};
    node.ancestors().any(|outer| {
        ast::Clause::can_cast(outer.kind())
            || matches!(outer.kind(), ASSERT_STMT | INHABIT | LEMMA | REFINEMENT | SPEC_FN | SPEC_LET_STMT)
    })
}

/// A name for an index that hides none which `call` uses.
fn unused_name(call: &SyntaxNode) -> String {
    let used: Vec<_> = call.descendants().filter_map(ast::NameRef::cast).map(|name| name.text()).collect();
    let mut candidates = ["k".to_owned()].into_iter().chain((2..).map(|number| format!("k{number}")));
    candidates.find(|name| used.iter().all(|used| used != name)).expect("there are more names than a call can use")
}
