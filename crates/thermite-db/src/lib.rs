//! thermite-db
