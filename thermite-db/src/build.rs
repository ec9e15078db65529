//! What is made of a checked package: artifacts, their trust statement, and text for other tools and for reviewers.

pub(crate) mod audit;
pub(crate) mod compile;
pub mod review;
pub(crate) mod smt;
pub(crate) mod theorems;
