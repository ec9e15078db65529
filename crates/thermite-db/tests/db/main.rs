//! The library, through its public surface.

mod bad_input;
mod battery;
mod fixture;
mod host;
mod isolation;
mod packages;
mod reuse;
mod statuses;
mod store;
