//! What a build gives, and how it is written.

use std::{
    collections::BTreeMap,
    fs,
    io::Read,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use walkdir::WalkDir;

use super::{
    cargo::Compiled,
    project::{LOCAL, Project, crate_name},
};
use crate::{Built, Error, Manifest, Statement, Target, digest, files};

/// A binary's manifest is named after it, and a library's is inside it.
pub(crate) const MANIFEST_SUFFIX: &str = ".manifest.json";
pub(crate) const LIBRARY_MANIFEST: &str = "forge-manifest.json";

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
        Compiled { binary, rustc, crates, .. }: Compiled,
    ) -> Artifact {
        let (sha256, contents, files) = match binary {
            Some(binary) => (digest::of_bytes(&binary), Contents::Binary(binary), BTreeMap::new()),
            None => {
                let files: BTreeMap<_, _> =
                    project.files.iter().map(|(path, bytes)| (path.clone(), digest::of_bytes(bytes))).collect();
                let listing: String = files.iter().map(|(path, hash)| format!("{hash}  {path}\n")).collect();
                (digest::of_bytes(listing.as_bytes()), Contents::Crate(project.files), files)
            }
        };
        Artifact { manifest: Manifest::new(statement, Built { rustc, crates, sha256, files }), contents }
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

fn in_the_way(out: &Path, what: &str) -> Error {
    Error::Invalid(format!(
        "{} exists, and is not {what} that forge built; remove it, or choose another --out",
        out.display()
    ))
}

fn write_binary(binary: &[u8], out: &Path) -> Result<PathBuf, Error> {
    let mut manifest = out.as_os_str().to_owned();
    manifest.push(MANIFEST_SUFFIX);
    let is_ours = |text: String| text.is_empty() || text.contains("\"thermite/manifest/");
    if Path::new(&manifest).is_file() && !fs::read_to_string(&manifest).is_ok_and(is_ours) {
        return Err(in_the_way(Path::new(&manifest), "a manifest"));
    }
    if let Ok(old) = fs::metadata(out) {
        let mut magic = [0; 4];
        let is_program = old.is_file()
            && fs::File::open(out).and_then(|mut it| it.read_exact(&mut magic)).is_ok()
            && magic == *b"\x7fELF";
        if !is_program && !(old.is_file() && (old.len() == 0 || Path::new(&manifest).exists())) {
            return Err(in_the_way(out, "a binary"));
        }
    }
    files::replace(out, binary, 0o777).map(|()| manifest.into())
}

/// Of what is there, only the files that an earlier build wrote are removed.
fn write_crate(files: &BTreeMap<String, Arc<[u8]>>, out: &Path) -> Result<PathBuf, Error> {
    let manifest = out.join(LIBRARY_MANIFEST);
    let earlier = fs::read(&manifest).ok().map(|bytes| serde_json::from_slice::<Manifest>(&bytes));
    if earlier.is_none() && (out.is_file() || fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_some())) {
        return Err(in_the_way(out, "a crate"));
    }
    let written = earlier.as_ref().and_then(|earlier| earlier.as_ref().ok()).map(|earlier| &earlier.build.files);
    let is_ours = |path: &String| files.contains_key(path) || written.is_none_or(|written| written.contains_key(path));
    if let Some(stray) = crate_files(out).find(|path| !is_ours(path)) {
        return Err(in_the_way(&out.join(stray), "a file"));
    }
    // An empty manifest marks the folder as ours, should this be cut short.
    earlier.as_ref().map_or_else(|| files::replace_file(&manifest, b""), |_| Ok(()))?;
    files.iter().try_for_each(|(path, contents)| files::replace_file(&out.join(path), contents))?;
    let is_inside = |path: &&String| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    written
        .into_iter()
        .flat_map(BTreeMap::keys)
        .filter(is_inside)
        .filter(|path| !files.contains_key(*path))
        .for_each(|path| _ = fs::remove_file(out.join(path)));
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
