//! The package's own Rust, and whether the effects found in it keep to each boundary fn's row.

pub(crate) mod inference;

use std::{collections::BTreeMap, sync::Arc};

use serde::Serialize;

pub(crate) use self::inference::{LocalCrate, Sources};
use crate::base::sha256;

/// An entry of `[dependencies]`, in Cargo's own form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Dependency {
    pub(crate) version: Option<String>,
    /// Once the package is loaded: relative to its folder, with `..` only at the start.
    pub(crate) path: Option<String>,
    pub(crate) package: Option<String>,
    pub(crate) features: Option<Vec<String>>,
    pub(crate) default_features: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rust {
    pub(crate) dependencies: BTreeMap<String, Dependency>,
    /// The shims and their modules, and every file of each local crate, by their paths from the package's folder.
    pub(crate) shim_files: BTreeMap<String, Arc<[u8]>>,
    pub(crate) crate_files: BTreeMap<String, Arc<[u8]>>,
    pub(crate) lock: Option<Arc<str>>,
    pub(crate) sources: Sources,
}

impl Rust {
    pub(crate) fn hashes(&self) -> BTreeMap<String, String> {
        self.shim_files
            .iter()
            .chain(&self.crate_files)
            .map(|(path, bytes)| (path.clone(), sha256::of_bytes(bytes)))
            .collect()
    }
}
