//! What runs checks of its own: on changed copies of a package, on its machines, or on its compiled code.

pub mod diff;
#[cfg(feature = "build")]
pub mod hunt;
pub mod machines;
#[cfg(feature = "repair")]
pub mod repair;
#[cfg(feature = "build")]
pub mod trials;
