//! The `forge` binary, run as a user runs it.

mod action;
mod audit;
mod battery;
mod boundary;
mod brief;
mod build;
mod cases;
mod changes;
mod check;
mod clients;
#[cfg(target_os = "linux")]
mod confinement;
mod dependencies;
mod docs;
mod embedding;
mod examples;
mod exports;
mod fleet;
mod fmt;
mod gate;
mod goal;
mod installing;
#[cfg(target_os = "linux")]
mod isolation;
mod jobs;
mod kernel;
mod ladder;
mod machines;
mod outputs;
mod providers;
mod repair;
mod sandbox;
mod servers;
mod streams;
mod tools;
mod trials;
mod tutorial;
mod values;
