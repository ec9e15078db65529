//! thermite-db

mod lower;
