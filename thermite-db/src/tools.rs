//! What runs checks of its own: on changed copies of a package, on its machines, or on its compiled code.

pub mod diff;
pub mod hunt;
pub mod machines;
pub mod repair;
pub mod trials;
