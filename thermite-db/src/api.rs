//! The way in. A host takes changes, and its snapshots answer questions.

#[cfg(feature = "build")]
mod building;
pub(crate) mod doctor;
pub(crate) mod editing;
pub(crate) mod host;
pub(crate) mod snapshot;
pub mod vocabulary;
