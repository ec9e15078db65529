//! Finds and reads the files of a package.

mod dependencies;
mod document;
mod git;
mod lock;
pub(crate) mod machines;
mod manifest;
mod rust;
mod scaffold;
mod source;
mod tree;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use thermite_ladder::ir::Name;

pub use self::lock::Pinned;
pub use self::scaffold::{create_package, start_package};
pub(crate) use self::{
    dependencies::{About, Dependencies, Dependency},
    lock::{Pinning, pin},
    source::{Contents, decode, file_fault},
    tree::Tree,
};
use super::{
    foreign::Rust,
    policy::{Policy, SignOff},
};
use crate::base::{
    error::Error,
    report::{Finding, FindingKind, Location},
};

pub(crate) const MANIFEST: &str = "forge.toml";
pub(crate) const LOCK: &str = "forge.lock";
/// Cargo's lock on the published crates among the dependencies.
pub(crate) const CRATES_LOCK: &str = "forge.crates.lock";

/// What [`crate::Host::load`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Package {
    /// From the manifest, else from the name of the file or folder.
    pub name: String,
    /// From the manifest.
    pub version: Option<String>,
    /// The folder to which the paths of files are relative. It is empty for a lone file.
    pub root: PathBuf,
    /// Seeds the solver and every generated input. It comes from `forge.lock`, and is 0 without one.
    pub seed: u32,
    /// What the bare names in effect rows stand for.
    pub resources: BTreeMap<String, Binding>,
}

/// What `forge.toml` says that a resource name stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Binding {
    /// A file or a folder, for `read` and `write`.
    Path(String),
    /// A host, for `net`.
    Host(String),
}

#[derive(Default)]
pub(crate) struct Loaded {
    pub(crate) package: Package,
    pub(crate) policy: Policy,
    pub(crate) files: BTreeMap<String, Contents>,
    pub(crate) faults: Vec<Finding>,
    pub(crate) sign_offs: BTreeMap<String, SignOff>,
    /// The hash of each file that was read and is no source.
    pub(crate) settings_files: BTreeMap<String, String>,
    pub(crate) rust: Rust,
    pub(crate) declared: machines::Declared,
    /// The Thermite packages under `[dependencies]`.
    wanted: Vec<dependencies::Wanted>,
    /// What the lock says that each package holds, and where it says so.
    pins: BTreeMap<String, (String, Location)>,
    pub(crate) dependencies: Dependencies,
    /// Each after its package and its path.
    pub(crate) dependency_files: Vec<(Name, String, Contents)>,
}

impl Loaded {
    fn empty(name: &Path, root: &Path) -> Loaded {
        let name = name.file_name().unwrap_or_default().to_string_lossy();
        let name = name.split('.').next().unwrap_or_default().into();
        let package = Package { name, root: root.into(), ..Package::default() };
        Loaded { package, ..Loaded::default() }
    }

    pub(crate) fn about(&self) -> About {
        let (package, sign_offs) = (self.package.clone(), self.sign_offs.clone());
        About {
            package,
            sign_offs,
            settings_files: self.settings_files.clone(),
            reviews_file: None,
            declared: self.declared.clone(),
            is_broken: false,
            is_in_memory: false,
        }
    }

    /// Reads the sources that a broken manifest has kept from being read, and says whether one has.
    pub(crate) fn read_despite_faults(&mut self) -> bool {
        let is_broken = self.files.is_empty() && !self.faults.is_empty();
        if is_broken {
            let faults = self.faults.clone();
            read_sources(&Tree::Disk, &self.package.root.clone(), self);
            self.faults = faults;
        }
        is_broken
    }

    fn add_file(&mut self, tree: &Tree, relative: &Path) {
        let name = relative.to_string_lossy();
        let contents = match relative.to_str() {
            Some(name) => tree.read_member(&self.package.root, name),
            None => Err(source::file_fault(FindingKind::Package, &name, "the name of this file is not UTF-8").into()),
        };
        self.files.insert(name.into_owned(), contents);
    }
}

/// The nearest folder at or above `folder` that is a package.
pub fn enclosing_package(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().find(|folder| is_package_folder(&Tree::Disk, folder)).map(Path::to_path_buf)
}

/// Whether a word on a command line is meant as a path and not as an item, whose name has no `.` and no `/`.
pub fn is_package_path(word: &Path) -> bool {
    word.to_str().is_none_or(|word| word.contains(['.', '/'])) || is_package_folder(&Tree::Disk, word)
}

/// Whether a package with a `forge.toml` would read a file at this path under its folder.
pub(crate) fn is_source_name(path: &str) -> bool {
    path.starts_with("src/")
        && is_source(Path::new(path))
        && path.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
}

fn is_package_folder(tree: &Tree, folder: &Path) -> bool {
    tree.has_entry(&folder.join(MANIFEST))
}

pub(crate) fn read_from_memory(tree: &Tree, folder: &Path) -> Result<Loaded, Error> {
    // An empty root is that of a lone file.
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    if !is_package_folder(tree, folder) {
        return Err(Error::Invalid(format!("{} is not among the files", folder.join(MANIFEST).display())));
    }
    Ok(dependencies::with_all(tree, read_folder(tree, folder), None))
}

/// `cache` is where dependencies from git are kept.
pub(crate) fn read(path: &Path, cache: Option<&Path>) -> Result<Loaded, Error> {
    let metadata = fs::metadata(path).map_err(Error::io(path))?;
    let invalid = |why: &str| Err(Error::Invalid(format!("{} {why}", path.display())));
    if metadata.is_dir() && is_package_folder(&Tree::Disk, path) {
        Ok(dependencies::with_all(&Tree::Disk, read_folder(&Tree::Disk, path), cache))
    } else if metadata.is_dir() {
        invalid("is not a package: it has no forge.toml; name a .th file, or run `forge new NAME`")
    } else if !metadata.is_file() {
        invalid("is not a regular file")
    } else if path.ends_with(MANIFEST) {
        Ok(dependencies::with_all(&Tree::Disk, read_folder(&Tree::Disk, path.parent().unwrap_or(path)), cache))
    } else if is_source(path) {
        let name = path.to_string_lossy();
        let mut loaded = Loaded::empty(path, Path::new(""));
        loaded.files.insert(name.to_string(), source::read(path, &name).map_err(Error::io(path))?);
        Ok(loaded)
    } else {
        invalid("is not a .th file or a package's folder")
    }
}

/// Where the answers of reviewers are kept: in a package's folder, or beside a lone file.
pub(crate) fn reviews_file(path: &Path, package: &Package) -> PathBuf {
    if is_source(path) && !path.is_dir() {
        path.with_extension("reviews.json")
    } else {
        package.root.join("forge.reviews.json")
    }
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "th")
}

/// No source is read under a broken manifest or lock, since they say how it is to be checked.
fn read_folder(tree: &Tree, root: &Path) -> Loaded {
    let mut loaded = Loaded::empty(root, root);
    let read = manifest::read(tree, root, &mut loaded).and_then(|()| {
        read_sources(tree, root, &mut loaded);
        rust::read(tree, root, &mut loaded.rust)
    });
    loaded.faults.extend(read.err().map(|fault| *fault));
    loaded
}

/// Editors keep locks and backups under such names.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn read_sources(tree: &Tree, root: &Path, loaded: &mut Loaded) {
    let relative = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_path_buf();
    for entry in tree.walk(&root.join("src"), |path| !is_hidden(path)) {
        match entry {
            Ok(entry) if is_source(&entry.path) => loaded.add_file(tree, &relative(&entry.path)),
            Ok(_) => {}
            Err(error) if error.path().is_some_and(is_hidden) => {}
            Err(error) => {
                let name = relative(error.path().unwrap_or(root));
                let why = error.io_error().map_or("it links to a folder that holds it".into(), ToString::to_string);
                loaded.faults.push(source::unreadable(&name.to_string_lossy(), why));
            }
        }
    }
}
