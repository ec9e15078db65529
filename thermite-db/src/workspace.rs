//! A package as it is on disk: its files, its manifest, its policy and its own Rust.

pub(crate) mod foreign;
pub(crate) mod package;
pub(crate) mod policy;
