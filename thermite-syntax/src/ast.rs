//! A typed view of the tree. The node types and their plain accessors are generated from `thermite.ungram`.
//!
//! Every accessor gives an `Option`, as a tree with an error may lack any child. In a tree with no error, a child
//! that the grammar requires is there, and every literal has a value.

macro_rules! ast_struct {
    ($name:ident = $kind:ident) => {
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub struct $name(SyntaxNode);

        impl AstNode for $name {
            type Language = ThermiteLanguage;

            fn can_cast(kind: SyntaxKind) -> bool {
                kind == SyntaxKind::$kind
            }

            fn cast(node: SyntaxNode) -> Option<Self> {
                Self::can_cast(node.kind()).then_some(Self(node))
            }

            fn syntax(&self) -> &SyntaxNode {
                &self.0
            }
        }
    };
}

macro_rules! ast_enum {
    ($name:ident { $($variant:ident = $kind:ident,)* }) => {
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant($variant),)*
        }

        impl AstNode for $name {
            type Language = ThermiteLanguage;

            fn can_cast(kind: SyntaxKind) -> bool {
                matches!(kind, $(SyntaxKind::$kind)|*)
            }

            fn cast(node: SyntaxNode) -> Option<Self> {
                match node.kind() {
                    $(SyntaxKind::$kind => Some(Self::$variant($variant(node))),)*
                    _ => None,
                }
            }

            fn syntax(&self) -> &SyntaxNode {
                match self {
                    $(Self::$variant(node) => &node.0,)*
                }
            }
        }

        $(impl From<$variant> for $name {
            fn from(node: $variant) -> Self {
                Self::$variant(node)
            }
        })*
    };
}

mod clauses;
mod expressions;
#[rustfmt::skip]
mod generated;
mod items;
mod operators;

use rowan::ast::support;
pub use rowan::ast::{AstChildren, AstNode};

pub use self::clauses::{EffectKind, EffectTarget};
pub use self::expressions::{ElseBranch, LiteralValue, Quantifier};
pub use self::generated::*;
pub use self::operators::{BinaryOp, Precedence, UnaryOp};
pub use crate::literal::IntValue;

/// The elements of a list node that may be missing.
fn elements<N: AstNode>(list: Option<impl AstNode<Language = N::Language>>) -> impl Iterator<Item = N> {
    list.into_iter().flat_map(|list| support::children(list.syntax()))
}
