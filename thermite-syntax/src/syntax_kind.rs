//! The kinds of tokens and nodes, and rowan's types specialised to them.

macro_rules! syntax_kinds {
    (
        punctuation { $($punctuation:ident = $punctuation_text:literal,)* }
        reserved { $($reserved:ident = $reserved_text:literal,)* }
        contextual { $($contextual:ident = $contextual_text:literal,)* }
        classes { $($class:ident,)* }
        nodes { $($node:ident,)* }
    ) => {
        /// What a token or a node is.
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum SyntaxKind {
            $($punctuation,)* $($reserved,)* $($contextual,)* $($class,)* $($node,)*
        }

        impl SyntaxKind {
            pub(super) const ALL: &[Self] = &[
                $(Self::$punctuation,)* $(Self::$reserved,)* $(Self::$contextual,)* $(Self::$class,)* $(Self::$node,)*
            ];

            /// The text of a keyword or a piece of punctuation.
            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(Self::$punctuation => Some($punctuation_text),)*
                    $(Self::$reserved => Some($reserved_text),)*
                    $(Self::$contextual => Some($contextual_text),)*
                    _ => None,
                }
            }

            /// The kind of a word that can never be a name.
            pub fn from_reserved_word(word: &str) -> Option<Self> {
                match word {
                    $($reserved_text => Some(Self::$reserved),)*
                    _ => None,
                }
            }

            pub fn is_reserved_word(self) -> bool {
                matches!(self, $(Self::$reserved)|*)
            }
        }
    };
}

#[rustfmt::skip]
mod generated;

pub use generated::SyntaxKind;

impl SyntaxKind {
    pub fn is_trivia(self) -> bool {
        matches!(self, Self::WHITESPACE | Self::COMMENT)
    }
}

impl From<SyntaxKind> for rowan::SyntaxKind {
    fn from(kind: SyntaxKind) -> Self {
        Self(kind as u16)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ThermiteLanguage {}

impl rowan::Language for ThermiteLanguage {
    type Kind = SyntaxKind;

    fn kind_from_raw(raw: rowan::SyntaxKind) -> SyntaxKind {
        SyntaxKind::ALL[usize::from(raw.0)]
    }

    fn kind_to_raw(kind: SyntaxKind) -> rowan::SyntaxKind {
        kind.into()
    }
}

pub type SyntaxNode = rowan::SyntaxNode<ThermiteLanguage>;
pub type SyntaxToken = rowan::SyntaxToken<ThermiteLanguage>;
pub type SyntaxElement = rowan::SyntaxElement<ThermiteLanguage>;
pub type SyntaxNodePtr = rowan::ast::SyntaxNodePtr<ThermiteLanguage>;
