//! The outside things that commands use: git, models, and files that change.

pub(crate) mod files;
pub(crate) mod git;
pub(crate) mod models;
pub(crate) mod watcher;
