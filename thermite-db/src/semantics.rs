//! From syntax to the core form, and the checks on that which proofs rely on. Nothing here knows salsa.

pub(crate) mod checks;
pub(crate) mod lower;
