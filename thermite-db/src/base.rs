//! What every other layer uses. It knows nothing of the language.

pub(crate) mod cancel;
pub mod data;
pub(crate) mod error;
pub(crate) mod files;
pub(crate) mod graph;
pub(crate) mod hints;
pub(crate) mod outputs;
pub(crate) mod position;
pub(crate) mod report;
pub(crate) mod settings;
pub(crate) mod sha256;
pub(crate) mod shard;
pub(crate) mod spelling;
pub(crate) mod workers;
