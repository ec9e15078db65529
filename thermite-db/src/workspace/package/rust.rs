//! Reads a package's Rust: its shims, and the local crates that it depends on at any depth.

use std::{
    collections::BTreeMap,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use thermite_ladder::ir::path::GENERATED;
use toml::Value;

use super::{CRATES_LOCK, MANIFEST, document::Checked, is_hidden, manifest::is_word, source, tree::Tree};
use crate::{
    base::report::{Finding, FindingKind},
    workspace::foreign::{LocalCrate, Rust},
};

pub(super) const CARGO: &str = "Cargo.toml";
pub(super) const PATH_HELP: &str = "`path` names a folder with a forge.toml or a Cargo.toml";
const MAX_BYTES: usize = 256 << 20;

fn fault(file: &str, message: String) -> Finding {
    source::file_fault(FindingKind::Package, file, message)
}

/// `rust` holds the dependencies as the manifest has them.
pub(super) fn read(tree: &Tree, root: &Path, rust: &mut Rust) -> Checked<()> {
    let root = if root.as_os_str().is_empty() { Path::new(".") } else { root };
    let mut reader = Reader { tree, root, rust, crates: BTreeMap::new(), bytes_left: MAX_BYTES };
    reader.read_shims()?;
    for (name, mut dependency) in reader.rust.dependencies.clone() {
        let Some(folder) = dependency.path.as_deref().map(|path| from_root(tree, root, path)) else { continue };
        let position = reader.read_crate(&folder, MANIFEST)?;
        reader.rust.sources.dependencies.insert(name.replace('-', "_"), position);
        dependency.path = Some(folder);
        reader.rust.dependencies.insert(name, dependency);
    }
    let code = rust.shim_files.iter().chain(&rust.crate_files).filter(|(path, _)| path.ends_with(".rs"));
    rust.sources.files =
        code.filter_map(|(path, bytes)| Some((path.clone(), str::from_utf8(bytes).ok()?.into()))).collect();
    rust.lock = tree.has_entry(&root.join(CRATES_LOCK)).then(|| tree.read_member(root, CRATES_LOCK)).transpose()?;
    Ok(())
}

/// Two relative paths as one, with `..` only at the start. Cargo too resolves them without following links.
pub(super) fn join(folder: &str, path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(path.split('/')).filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

pub(super) fn from_root(tree: &Tree, root: &Path, path: &str) -> String {
    let Some(root) = tree.canonicalize(root).filter(|_| Path::new(path).is_absolute()) else {
        return join("", path);
    };
    let shared = root.components().zip(Path::new(path).components()).take_while(|(a, b)| a == b).count();
    let ups = root.components().skip(shared).map(|_| Component::ParentDir);
    join("", &ups.chain(Path::new(path).components().skip(shared)).collect::<PathBuf>().to_string_lossy())
}

struct Reader<'a> {
    tree: &'a Tree,
    root: &'a Path,
    rust: &'a mut Rust,
    /// Each crate's folder, with its position in `rust.sources.crates`.
    crates: BTreeMap<String, usize>,
    bytes_left: usize,
}

impl Reader<'_> {
    fn read_file(&mut self, name: &str) -> Checked<Arc<[u8]>> {
        let path = self.root.join(name);
        let size = self.tree.size(&path);
        let too_large = || fault(name, format!("the package's Rust is larger than {} MB", MAX_BYTES >> 20));
        self.bytes_left = self.bytes_left.checked_sub(size).ok_or_else(too_large)?;
        Ok(self.tree.read(&path).map_err(|error| source::unreadable(name, error))?)
    }

    /// The regular files under a folder, but for hidden ones, cargo's output, and other crates and packages.
    fn list(&self, folder: &str) -> Vec<String> {
        let start = self.root.join(folder);
        let is_apart = |path: &Path| {
            path == start.join("target") || [CARGO, MANIFEST].iter().any(|it| self.tree.has_entry(&path.join(it)))
        };
        let entries = self.tree.walk(&start, |path| !(is_hidden(path) || is_apart(path)));
        let files = entries.into_iter().flatten().filter(|entry| entry.is_file);
        files.filter_map(|entry| Some(join(folder, entry.path.strip_prefix(&start).ok()?.to_str()?))).collect()
    }

    fn read_shims(&mut self) -> Checked<()> {
        let (code, others): (Vec<_>, Vec<_>) = self.list("src").into_iter().partition(|path| path.ends_with(".rs"));
        // A shim may include what lies beside it.
        let is_data = |path: &String| !(code.is_empty() || path.ends_with(".th") || path.ends_with('~'));
        for path in others.into_iter().filter(is_data) {
            let contents = self.read_file(&path)?;
            self.rust.shim_files.insert(path, contents);
        }
        for path in code {
            let Some(module) = path.strip_prefix("src/").and_then(|path| path.strip_suffix(".rs")) else { continue };
            let module = module.strip_suffix("/mod").unwrap_or(module);
            let outermost = module.split('/').next().unwrap_or(module);
            let is_taken = ["main", "lib", "alloc", "core", "std", "crate", "self", "super", "Self", "_", GENERATED]
                .contains(&outermost);
            if is_taken
                || (module == outermost
                    && (!is_word(module, &['_']) || module.starts_with(|c: char| c.is_ascii_digit())))
            {
                let message = format!("each Rust file in `src` is a module, and `{outermost}` cannot name one here");
                return Err(fault(&path, message).suggesting("rename it, as in `src/host.rs`").into());
            }
            if module == outermost {
                self.rust.sources.shims.insert(module.into(), path.clone());
            }
            let contents = self.read_file(&path)?;
            self.rust.shim_files.insert(path, contents);
        }
        Ok(())
    }

    fn read_manifest(&self, folder: &str) -> Result<Value, String> {
        let name = join(folder, CARGO);
        let text = self.tree.read_member(self.root, &name).map_err(|fault| fault.message)?;
        let table =
            toml::from_str(&text).map_err(|error| format!("`{name}` is not valid TOML: {}", error.message()))?;
        Ok(Value::Table(table))
    }

    /// `named_in` is the file that depends on it.
    fn read_crate(&mut self, folder: &str, named_in: &str) -> Checked<usize> {
        if let Some(position) = self.crates.get(folder) {
            return Ok(*position);
        }
        let manifest = self.read_manifest(folder).map_err(|why| {
            fault(named_in, format!("there is no package or crate at `{folder}`: {why}")).suggesting(PATH_HELP)
        })?;
        let root = manifest.get("lib").and_then(|lib| lib.get("path")?.as_str()).unwrap_or("src/lib.rs");
        let position = self.rust.sources.crates.len();
        self.rust.sources.crates.push(LocalCrate { root: join(folder, root), dependencies: BTreeMap::new() });
        self.crates.insert(folder.into(), position);
        let workspace = self.workspace_of(folder).filter(|_| inherits(&manifest));
        let files = self.list(folder).into_iter().filter(|path| *path != join(folder, "Cargo.lock"));
        for path in files.chain(workspace.as_ref().map(|(folder, _)| join(folder, CARGO))).collect::<Vec<_>>() {
            let contents = self.read_file(&path)?;
            self.rust.crate_files.insert(path, contents);
        }
        for (name, own) in dependencies(&manifest) {
            let inherited = workspace.as_ref().filter(|_| own.get("workspace").is_some());
            let inherited =
                inherited.and_then(|(folder, it)| Some((folder.as_str(), it.get("dependencies")?.get(name)?)));
            let (base, entry) = inherited.unwrap_or((folder, own));
            let Some(path) = entry.get("path").and_then(Value::as_str) else { continue };
            if Path::new(path).is_absolute() {
                let fault = fault(
                    &join(base, CARGO),
                    format!("`{name}` has an absolute `path`, which no other machine could build"),
                );
                return Err(fault.suggesting("make it relative").into());
            }
            let dependency = self.read_crate(&join(base, path), &join(base, CARGO))?;
            self.rust.sources.crates[position].dependencies.insert(name.replace('-', "_"), dependency);
        }
        Ok(position)
    }

    /// The nearest folder at or above a crate's that has a `[workspace]`, and that table.
    fn workspace_of(&self, folder: &str) -> Option<(String, Value)> {
        let depth = self.tree.canonicalize(&self.root.join(folder))?.components().count();
        let mut folders = std::iter::successors(Some(folder.to_owned()), |folder| Some(join(folder, ".."))).take(depth);
        folders.find_map(|folder| Some((folder.clone(), self.read_manifest(&folder).ok()?.get("workspace")?.clone())))
    }
}

fn inherits(value: &Value) -> bool {
    value.get("workspace").is_some_and(Value::is_bool)
        || value.as_table().is_some_and(|table| table.values().any(inherits))
}

/// All that cargo needs to build a crate.
fn dependencies(manifest: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let targets = manifest.get("target").and_then(Value::as_table).into_iter().flat_map(|targets| targets.values());
    let sections =
        [manifest].into_iter().chain(targets).flat_map(|it| [it.get("dependencies"), it.get("build-dependencies")]);
    sections.flatten().filter_map(Value::as_table).flatten()
}
