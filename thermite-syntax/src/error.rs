//! What the parser says about text that it refuses.

use std::fmt;

use rowan::TextRange;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SyntaxError {
    /// Relative to the text that was parsed.
    pub range: TextRange,
    pub message: String,
    /// What to write instead.
    pub help: Option<String>,
    pub kind: ErrorKind,
    pub region: ErrorRegion,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    Syntax,
    /// A loop lacks its `inv` or its `dec`, and nothing else is wrong, so the tree is whole.
    BareLoop,
    /// The text may be well formed, but nests too deeply.
    Limit,
}

/// The part of an item that an error spoils.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ErrorRegion {
    /// The attributes, signature or contract; any part of a struct or an enum; or text that is no item.
    Header,
    /// The body, a const's value or what follows them. Everything before is complete in the tree.
    Body,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}

/// An error's words, before it has a place.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Complaint {
    pub(crate) message: String,
    pub(crate) help: Option<String>,
}

impl Complaint {
    pub(crate) fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: Some(help.into()) }
    }
}
