//! thermite-syntax
