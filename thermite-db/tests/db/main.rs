//! The library, through its public surface.

mod bad_input;
mod battery;
mod data;
mod dependencies;
mod edits;
mod embedding;
mod fixture;
mod fuzzed;
mod goals;
mod host;
mod ide;
mod isolation;
mod ledger;
mod packages;
mod reuse;
mod spot_check;
mod standard;
mod statuses;
mod store;
