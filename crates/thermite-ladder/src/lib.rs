//! thermite-ladder
