//! The `forge` binary, run as a user runs it.

mod audit;
mod battery;
mod boundary;
mod build;
mod cases;
mod check;
mod confinement;
mod docs;
mod examples;
mod fmt;
#[cfg(target_os = "linux")]
mod isolation;
mod ladder;
mod migrate;
mod sandbox;
