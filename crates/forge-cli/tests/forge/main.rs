//! The `forge` binary, run as a user runs it.

mod cases;
mod check;
mod fmt;
mod sandbox;
