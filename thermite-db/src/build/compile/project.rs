//! The files of the cargo project. None depends on where the package is, so a build is the same in any folder.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use thermite_ladder::codegen::Crate;
use toml::{Table, Value, toml};

use super::Target;
use crate::workspace::{foreign::Rust, package::Package};

/// Holds the copies of the local crates.
pub(super) const LOCAL: &str = "local";
pub(super) const BINARY: &str = "program";

pub(super) struct Project {
    /// As they are delivered, if this is a library.
    pub(super) files: BTreeMap<String, Arc<[u8]>>,
    /// The path in the package of each file that is the user's.
    pub(super) origins: BTreeMap<String, String>,
    pub(super) lock: Option<Arc<str>>,
    pub(super) is_binary: bool,
    pub(super) has_dependencies: bool,
    /// Tells this package and target from all others on the machine.
    pub(super) identity: (PathBuf, String, Target),
}

impl Project {
    pub(super) fn new(package: &Package, rust: &Rust, generated: &Crate, target: &Target) -> Project {
        // Local crates keep their places relative to one another. The folders above the package go unnamed.
        let ups = |path: &str| path.split('/').take_while(|part| *part == "..").count();
        let height = rust.crate_files.keys().map(|path| ups(path)).max().unwrap_or(0);
        let copy_of = |path: &str| {
            let below = path.split('/').skip(ups(path)).filter(|part| !part.is_empty());
            [LOCAL]
                .into_iter()
                .chain(std::iter::repeat_n("_", height - ups(path)))
                .chain(below)
                .collect::<Vec<_>>()
                .join("/")
        };
        let mut files: BTreeMap<String, Arc<[u8]>> = generated
            .root
            .files()
            .into_iter()
            .map(|(path, text)| (format!("src/{path}"), text.into_bytes().into()))
            .collect();
        let mut origins = BTreeMap::new();
        let shims = rust.shim_files.iter().map(|(path, contents)| (path.clone(), path, contents));
        for (copy, path, contents) in
            shims.chain(rust.crate_files.iter().map(|(path, contents)| (copy_of(path), path, contents)))
        {
            files.insert(copy.clone(), contents.clone());
            origins.insert(copy, path.clone());
        }
        let mut dependencies = rust.dependencies.clone();
        dependencies.values_mut().for_each(|dependency| dependency.path = dependency.path.as_deref().map(copy_of));
        let is_binary = matches!(target, Target::Binary { .. });
        let manifest =
            manifest(package, Value::try_from(&dependencies).expect("dependencies are plain data"), is_binary);
        files.insert("Cargo.toml".into(), manifest.into_bytes().into());
        let folder = std::path::absolute(package.root.join(".")).unwrap_or_default();
        let (lock, identity) = (rust.lock.clone(), (folder, package.name.clone(), target.clone()));
        Project { files, origins, lock, is_binary, has_dependencies: !dependencies.is_empty(), identity }
    }

    /// What `Cargo.toml` gains while it is built here. A crate that others depend on must not be a workspace.
    pub(super) fn build_settings() -> String {
        let settings = toml! {
            [workspace]
            exclude = [LOCAL]
        };
        format!("\n{settings}")
    }
}

fn manifest(package: &Package, dependencies: Value, is_binary: bool) -> String {
    let name = crate_name(&package.name);
    let is_plain = |version: &&str| {
        version.split('.').count() == 3
            && version.split('.').all(|part| part.parse::<u32>().is_ok_and(|it| it.to_string() == part))
    };
    let version = package.version.as_deref().filter(is_plain).unwrap_or("0.0.0");
    let head = toml! {
        [package]
        name = name
        version = version
        edition = "2024"
        rust-version = (env!("CARGO_PKG_RUST_VERSION"))
        // No file that is dropped in later becomes a part of it.
        build = false
        autobins = false
    };
    let mut rest = Table::from_iter([("dependencies".into(), dependencies)]);
    if is_binary {
        rest.extend(toml! { bin = [{ name = BINARY, path = "src/main.rs" }] });
    }
    format!("{head}\n{rest}")
}

/// A package's name, with what cargo or a file system would refuse replaced.
pub(super) fn crate_name(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) { name } else { format!("package_{name}") }
}
