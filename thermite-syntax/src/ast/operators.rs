//! Operators, and how tightly they bind.

use crate::SyntaxKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Deref,
    Not,
    Neg,
}

impl UnaryOp {
    pub fn from_token(kind: SyntaxKind) -> Option<Self> {
        match kind {
            SyntaxKind::STAR => Some(Self::Deref),
            SyntaxKind::BANG => Some(Self::Not),
            SyntaxKind::MINUS => Some(Self::Neg),
            _ => None,
        }
    }
}

/// Loosest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Precedence {
    Implication,
    Or,
    And,
    Comparison,
    Is,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Cast,
}

macro_rules! binary_operators {
    ($($operator:ident = $token:ident at $precedence:ident,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum BinaryOp {
            $($operator,)*
        }

        impl BinaryOp {
            pub fn from_token(kind: SyntaxKind) -> Option<Self> {
                match kind {
                    $(SyntaxKind::$token => Some(Self::$operator),)*
                    _ => None,
                }
            }

            pub fn spelling(self) -> &'static str {
                let token = match self {
                    $(Self::$operator => SyntaxKind::$token,)*
                };
                token.spelling().unwrap_or_default()
            }

            pub fn precedence(self) -> Precedence {
                match self {
                    $(Self::$operator => Precedence::$precedence,)*
                }
            }
        }
    };
}

binary_operators! {
    Mul = STAR at Product,
    Div = SLASH at Product,
    Rem = PERCENT at Product,
    Add = PLUS at Sum,
    Sub = MINUS at Sum,
    Shl = SHL at Shift,
    Shr = SHR at Shift,
    BitAnd = AMP at BitAnd,
    BitXor = CARET at BitXor,
    BitOr = PIPE at BitOr,
    Eq = EQ2 at Comparison,
    Ne = NEQ at Comparison,
    Lt = LT at Comparison,
    Le = LTEQ at Comparison,
    Gt = GT at Comparison,
    Ge = GTEQ at Comparison,
    And = AMP2 at And,
    Or = PIPE2 at Or,
    Implies = IMPLIES at Implication,
}
