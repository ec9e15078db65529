//! What a command gives back, and how that is printed.

pub(crate) mod answer;
pub mod log;
pub(crate) mod render;
