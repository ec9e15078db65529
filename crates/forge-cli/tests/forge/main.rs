//! The `forge` binary, run as a user runs it.

mod cases;
mod check;
mod docs;
mod fmt;
mod migrate;
mod sandbox;
