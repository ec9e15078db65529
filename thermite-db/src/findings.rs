//! What is said of an item: the words of each finding, and the checks that can only refuse it.
//!
//! Nothing here can make an item certified, so none of it is trusted.

pub(crate) mod battery;
pub(crate) mod foreign_effects;
pub(crate) mod helpers;
pub(crate) mod mutant;
pub(crate) mod remark;
mod second_outcome;
