//! The same answers for an editor, an agent, or a client over HTTP.

pub(crate) mod lsp;
pub(crate) mod mcp;
#[cfg(feature = "serve")]
pub(crate) mod serve;
