//! Thermite's syntax: text in, a lossless tree out.
//!
//! A file is first [`split`] into items, and each item's text is parsed alone by [`parse_item`], so a syntax error
//! ends with its item and an edit re-parses one item. Any input gives a tree that holds all of its text, in linear
//! time, no deeper than [`MAX_TREE_DEPTH`]. Offsets are 32 bits wide: a text must be shorter than 4 GiB.
//!
//! | module | its job |
//! |---|---|
//! | `lexer`, `literal` | text to tokens; the values of literal tokens |
//! | `split` | a file to item spans, from scratch or around an edit |
//! | `parser`, `grammar` | tokens to events and at most one error; a module per area of the grammar |
//! | `parse` | events to a rowan tree |
//! | `syntax_kind`, [`ast`] | the kinds and the typed view of the tree, generated from `thermite.ungram` |
//! | [`address`] | names such as `f.loop#1.inv#2` for the parts of an item |
//! | [`edit`] | changes by address, each of which keeps to its place |
//! | `format` | the one layout, through a Wadler-style document |
//!
//! This crate never touches salsa, files or any other I/O, and knows nothing of what a name means or what type it has.

pub mod address;
pub mod ast;
pub mod edit;
mod error;
mod format;
mod grammar;
mod lexer;
mod literal;
mod parse;
mod parser;
mod split;
mod syntax_kind;

pub use rowan::{GreenNode, NodeOrToken, TextRange, TextSize, WalkEvent};

pub use crate::address::Address;
pub use crate::ast::AstNode;
pub use crate::error::{ErrorKind, ErrorRegion, SyntaxError};
pub use crate::format::format;
pub use crate::lexer::tokens;
pub use crate::parse::{MAX_TREE_DEPTH, Parse, parse_file, parse_item};
pub use crate::parser::MAX_NESTING;
pub use crate::split::{ItemKind, ItemSpan, resplit, split};
pub use crate::syntax_kind::{SyntaxElement, SyntaxKind, SyntaxNode, SyntaxNodePtr, SyntaxToken, ThermiteLanguage};

/// The BLAKE3 hash of this crate's sources.
pub const FINGERPRINT: &str = env!("THERMITE_FINGERPRINT");
