//! Conveniences on expressions, statements and patterns.

use super::*;
use crate::{SyntaxElement, SyntaxKind, SyntaxNode, SyntaxToken, literal};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum LiteralValue {
    Int(IntValue),
    /// A code point, or the byte of an escape. It is an integer of any integer type.
    Char(u32),
    /// With escapes decoded, so not always UTF-8.
    String(Vec<u8>),
    Bool(bool),
}

impl Literal {
    pub fn value(&self) -> Option<LiteralValue> {
        let token = self.syntax().first_token()?;
        match token.kind() {
            SyntaxKind::INT => literal::integer(token.text()).ok().map(LiteralValue::Int),
            SyntaxKind::CHAR => literal::character(token.text()).ok().map(LiteralValue::Char),
            SyntaxKind::STRING => literal::string(token.text()).ok().map(LiteralValue::String),
            SyntaxKind::TRUE_KW => Some(LiteralValue::Bool(true)),
            SyntaxKind::FALSE_KW => Some(LiteralValue::Bool(false)),
            _ => None,
        }
    }

    /// The value of an integer or a character.
    pub fn int_value(&self) -> Option<IntValue> {
        match self.value()? {
            LiteralValue::Int(value) => Some(value),
            LiteralValue::Char(value) => Some(IntValue::Fits(value.into())),
            LiteralValue::String(_) | LiteralValue::Bool(_) => None,
        }
    }

    pub(super) fn lossy_string(&self) -> Option<String> {
        let bytes = literal::string(self.string_token()?.text()).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}

fn first_own_token(node: &SyntaxNode) -> Option<SyntaxToken> {
    node.children_with_tokens().filter_map(SyntaxElement::into_token).find(|token| !token.kind().is_trivia())
}

impl BinExpr {
    pub fn op_token(&self) -> Option<SyntaxToken> {
        first_own_token(self.syntax())
    }

    pub fn op(&self) -> Option<BinaryOp> {
        BinaryOp::from_token(self.op_token()?.kind())
    }
}

impl PrefixExpr {
    pub fn op_token(&self) -> Option<SyntaxToken> {
        first_own_token(self.syntax())
    }

    pub fn op(&self) -> Option<UnaryOp> {
        UnaryOp::from_token(self.op_token()?.kind())
    }
}

impl RefExpr {
    pub fn is_mut(&self) -> bool {
        self.mut_token().is_some()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ElseBranch {
    If(IfExpr),
    Block(Block),
}

impl IfExpr {
    pub fn else_branch(&self) -> Option<ElseBranch> {
        match support::children(self.syntax()).nth(1)? {
            Expr::IfExpr(chained) => Some(ElseBranch::If(chained)),
            Expr::Block(block) => Some(ElseBranch::Block(block)),
            _ => None,
        }
    }
}

impl Range {
    pub fn start(&self) -> Option<Expr> {
        Expr::cast(self.syntax().first_child_or_token()?.into_node()?)
    }

    pub fn end(&self) -> Option<Expr> {
        self.dot2_token()?;
        Expr::cast(self.syntax().last_child_or_token()?.into_node()?)
    }
}

impl HoleExpr {
    pub fn number(&self) -> Option<u32> {
        literal::hole(self.hole_token()?.text()).ok()
    }
}

impl FieldExpr {
    /// The `0` of `t.0`.
    pub fn tuple_index(&self) -> Option<u32> {
        literal::tuple_index(self.int_token()?.text()).ok()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Quantifier {
    Forall,
    Exists,
}

impl QuantifierExpr {
    pub fn quantifier(&self) -> Quantifier {
        if self.forall_token().is_some() { Quantifier::Forall } else { Quantifier::Exists }
    }
}

impl CallExpr {
    pub fn args(&self) -> impl Iterator<Item = Expr> + use<> {
        elements(self.arg_list())
    }
}

impl MethodCallExpr {
    pub fn args(&self) -> impl Iterator<Item = Expr> + use<> {
        elements(self.arg_list())
    }
}

impl Inhabit {
    pub fn args(&self) -> impl Iterator<Item = Expr> + use<> {
        elements(self.arg_list())
    }
}

impl ClosureExpr {
    pub fn params(&self) -> impl Iterator<Item = Name> + use<> {
        elements(self.closure_param_list())
    }
}

impl MatchExpr {
    pub fn arms(&self) -> impl Iterator<Item = MatchArm> + use<> {
        elements(self.match_arm_list())
    }
}

impl RecordExpr {
    pub fn fields(&self) -> impl Iterator<Item = RecordExprField> + use<> {
        elements(self.record_expr_field_list())
    }

    /// The `e` of `..e`.
    pub fn base(&self) -> Option<Expr> {
        self.record_expr_field_list()?.base()?.expr()
    }
}

impl RecordPat {
    pub fn fields(&self) -> impl Iterator<Item = RecordPatField> + use<> {
        elements(self.record_pat_field_list())
    }

    pub fn has_rest(&self) -> bool {
        self.record_pat_field_list().is_some_and(|list| list.rest_pat().is_some())
    }
}

impl LiteralPat {
    pub fn is_negative(&self) -> bool {
        self.minus_token().is_some()
    }
}

impl LetStmt {
    pub fn is_mut(&self) -> bool {
        self.mut_token().is_some()
    }
}
