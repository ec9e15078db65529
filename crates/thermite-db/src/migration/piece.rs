//! The text of an expression, with what it takes to put it somewhere else.

use thermite_syntax::{
    AstNode, SyntaxNode,
    ast::{self, Precedence},
};

/// How tightly an expression holds together. Loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grip {
    Loose,
    Operator(Precedence),
    Prefix,
    Postfix,
}

pub(super) const CONJUNCT: Grip = Grip::Operator(Precedence::And);
/// Comparisons do not chain, so their operands must hold tighter than they do.
pub(super) const COMPARED: Grip = Grip::Operator(Precedence::Is);

pub(super) struct Piece {
    pub(super) text: String,
    pub(super) grip: Grip,
}

impl Piece {
    /// In parentheses, unless it holds as tightly as is needed.
    pub(super) fn fitted(self, needed: Grip) -> String {
        if self.grip < needed { format!("({})", self.text) } else { self.text }
    }
}

impl Grip {
    pub(super) fn of(expr: &ast::Expr) -> Grip {
        use ast::Expr::*;
        match expr {
            // A quantifier takes in what follows it, and a struct literal cannot stand bare in a clause.
            _ if exposes(expr.syntax()) => Grip::Loose,
            BinExpr(binary) => binary.op().map_or(Grip::Loose, |op| Grip::Operator(op.precedence())),
            IsExpr(_) => Grip::Operator(Precedence::Is),
            CastExpr(_) => Grip::Operator(Precedence::Cast),
            RefExpr(_) | PrefixExpr(_) => Grip::Prefix,
            Literal(_) | PathExpr(_) | ParenExpr(_) | TupleExpr(_) | ArrayExpr(_) | RepeatExpr(_) | HoleExpr(_) => {
                Grip::Postfix
            }
            FieldExpr(_) | MethodCallExpr(_) | CallExpr(_) | IndexExpr(_) | SliceExpr(_) => Grip::Postfix,
            RecordExpr(_) | ClosureExpr(_) | QuantifierExpr(_) | Block(_) | IfExpr(_) | MatchExpr(_) => Grip::Loose,
            ReturnExpr(_) | BreakExpr(_) | ContinueExpr(_) => Grip::Loose,
        }
    }

    /// What an expression needs to take the place of `node`.
    pub(super) fn needed_at(node: &SyntaxNode) -> Grip {
        use ast::Expr::*;
        let Some(parent) = node.parent().and_then(ast::Expr::cast) else { return Grip::Loose };
        let is_first = node.text_range().start() == parent.syntax().text_range().start();
        match parent {
            BinExpr(binary) if binary.op().is_some_and(|op| op.precedence() <= Precedence::And) => CONJUNCT,
            BinExpr(_) | IsExpr(_) | CastExpr(_) | RefExpr(_) | PrefixExpr(_) => Grip::Prefix,
            _ if is_first => Grip::Postfix,
            _ => Grip::Loose,
        }
    }
}

/// Whether a quantifier or a struct literal stands in an expression outside all brackets.
fn exposes(node: &SyntaxNode) -> bool {
    use ast::Expr::*;
    match ast::Expr::cast(node.clone()) {
        Some(QuantifierExpr(_) | RecordExpr(_)) => true,
        Some(BinExpr(_) | IsExpr(_) | CastExpr(_) | RefExpr(_) | PrefixExpr(_)) => {
            node.children().any(|it| exposes(&it))
        }
        Some(FieldExpr(_) | MethodCallExpr(_) | IndexExpr(_) | SliceExpr(_)) => {
            node.first_child().is_some_and(|receiver| exposes(&receiver))
        }
        _ => false,
    }
}
