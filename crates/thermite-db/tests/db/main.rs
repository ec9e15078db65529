//! The library, through its public surface.

mod bad_input;
mod fixture;
mod host;
mod packages;
mod reuse;
mod statuses;
mod store;
