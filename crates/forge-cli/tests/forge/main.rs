//! The `forge` binary, run as a user runs it.

mod battery;
mod cases;
mod check;
mod docs;
mod fmt;
#[cfg(target_os = "linux")]
mod isolation;
mod ladder;
mod migrate;
mod sandbox;
