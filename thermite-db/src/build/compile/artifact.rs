//! What a build gives, and how it is written.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use serde::Deserialize;
use serde_json::Value;
use walkdir::WalkDir;

use super::{
    Target,
    cargo::Compiled,
    project::{LOCAL, Project, crate_name},
};
use crate::{
    base::{error::Error, files, outputs, sha256},
    build::audit::{Built, Manifest, Statement},
};

/// A binary's manifest is named after it, and a library's is inside it.
pub(crate) const MANIFEST_SUFFIX: &str = ".manifest.json";
pub(crate) const LIBRARY_MANIFEST: &str = "forge-manifest.json";
/// Ends each binary, so that one is known for ours without its manifest. The loader reads no further than its headers say.
const TRAILER: &[u8] = b"\0built by forge\0";

/// A binary or a crate, in memory, with its manifest.
#[derive(Clone)]
pub struct Artifact {
    manifest: Manifest,
    contents: Contents,
}

#[derive(Clone)]
enum Contents {
    Binary(Vec<u8>),
    Crate(BTreeMap<String, Arc<[u8]>>),
}

impl Artifact {
    pub(super) fn new(
        statement: Statement,
        project: Project,
        Compiled { binary, rustc, configuration, crates, .. }: Compiled,
    ) -> Artifact {
        let (sha256, contents, files) = match binary.map(|binary| [&binary, TRAILER].concat()) {
            Some(binary) => (sha256::of_bytes(&binary), Contents::Binary(binary), BTreeMap::new()),
            None => {
                let files: BTreeMap<_, _> =
                    project.files.iter().map(|(path, bytes)| (path.clone(), sha256::of_bytes(bytes))).collect();
                let listing: String = files.iter().map(|(path, hash)| format!("{hash}  {path}\n")).collect();
                (sha256::of_bytes(listing.as_bytes()), Contents::Crate(project.files), files)
            }
        };
        Artifact {
            manifest: Manifest::new(statement, Built { rustc, cargo_config: configuration, crates, sha256, files }),
            contents,
        }
    }

    /// Its trust statement.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The executable, unless it is a crate.
    pub fn binary(&self) -> Option<&[u8]> {
        if let Contents::Binary(binary) = &self.contents { Some(binary) } else { None }
    }

    /// Where it goes by default, from the package's folder: `target/bin/NAME`, `target/lib/NAME` or `target/kernel/NAME`.
    pub fn default_path(&self) -> PathBuf {
        let kind = match self.manifest.statement.target {
            Target::Binary { .. } => "bin",
            Target::Library => "lib",
            Target::Kernel => "kernel",
        };
        ["target", kind, &crate_name(&self.manifest.statement.package)].iter().collect()
    }

    /// Writes the binary to the file `out`, or the crate to the folder `out`, and then the manifest, whose path it gives.
    /// It replaces an earlier build, and refuses to replace anything else.
    pub fn write(&self, out: &Path) -> Result<PathBuf, Error> {
        let manifest = match &self.contents {
            Contents::Binary(binary) => write_binary(binary, out),
            Contents::Crate(files) => write_crate(files, out),
        }?;
        files::replace_file(&manifest, self.manifest.to_json().as_bytes()).map(|()| manifest)
    }
}

fn require_ours(path: &Path, what: &str, is_ours: impl FnOnce(&[u8]) -> bool) -> Result<(), Error> {
    outputs::require_replaceable(path, &format!("{what} that forge built"), "--out", is_ours)
}

/// What an earlier build recorded of its artifact, if there was one.
fn earlier_build(manifest: &Path) -> Result<Option<Built>, Error> {
    let mut built = None;
    require_ours(manifest, "a manifest", |json| {
        built = serde_json::from_slice::<Value>(json).ok().and_then(|it| Built::deserialize(&it["build"]).ok());
        outputs::has_schema(json, "thermite/manifest")
    })?;
    Ok(built)
}

fn write_binary(binary: &[u8], out: &Path) -> Result<PathBuf, Error> {
    let mut manifest = out.as_os_str().to_owned();
    manifest.push(MANIFEST_SUFFIX);
    let earlier = earlier_build(Path::new(&manifest))?;
    let is_recorded = |old: &[u8]| earlier.is_some_and(|earlier| earlier.sha256 == sha256::of_bytes(old));
    require_ours(out, "a binary", |old| (old.starts_with(b"\x7fELF") && old.ends_with(TRAILER)) || is_recorded(old))?;
    files::replace(out, binary, 0o777).map(|()| manifest.into())
}

/// Nothing is touched unless each file to replace or remove is as an earlier build wrote it.
fn write_crate(files: &BTreeMap<String, Arc<[u8]>>, out: &Path) -> Result<PathBuf, Error> {
    outputs::require_own_folder(out, LIBRARY_MANIFEST, "a crate that forge built")?;
    let manifest = out.join(LIBRARY_MANIFEST);
    let mut written = earlier_build(&manifest)?.map(|earlier| earlier.files).unwrap_or_default();
    written.retain(|path, _| Path::new(path).components().all(|part| matches!(part, Component::Normal(_))));
    let present: BTreeSet<String> = crate_files(out).chain(files.keys().chain(written.keys()).cloned()).collect();
    for path in &present {
        // A build that was cut short has left some of the new files.
        let is_new = |old: &[u8]| files.get(path).is_some_and(|new| **new == *old);
        require_ours(&out.join(path), "a file", |old| {
            is_new(old) || written.get(path) == Some(&sha256::of_bytes(old))
        })?;
    }
    // An empty manifest marks the folder as ours, should this be cut short.
    files::create_if_missing(&manifest)?;
    files.iter().try_for_each(|(path, contents)| files::replace_file(&out.join(path), contents))?;
    written.keys().filter(|path| !files.contains_key(*path)).for_each(|path| _ = fs::remove_file(out.join(path)));
    Ok(manifest)
}

/// The files in a crate's folder that cargo could take for a part of it, such as a local crate's `build.rs`.
pub(crate) fn crate_files(out: &Path) -> impl Iterator<Item = String> {
    let entries = ["src", LOCAL].into_iter().flat_map(move |folder| WalkDir::new(out.join(folder))).flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files.filter_map(move |entry| Some(entry.path().strip_prefix(out).ok()?.to_string_lossy().into_owned()))
}

impl std::fmt::Debug for Artifact {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Artifact").field("manifest", &self.manifest).finish_non_exhaustive()
    }
}
