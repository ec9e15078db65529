//! `NAME.thpkg.json`, the first implementation's list of a package's files.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use serde::Deserialize;

use super::{Loaded, source};
use crate::{Finding, FindingKind, check::position::Cursor};

/// Its other keys mean nothing here, since all files share one namespace.
#[derive(Deserialize)]
struct Manifest {
    modules: Vec<Module>,
}

#[derive(Deserialize)]
struct Module {
    path: PathBuf,
}

pub(super) fn is_manifest(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b".thpkg.json")
}

pub(super) fn only_manifest_in(folder: &Path) -> Option<PathBuf> {
    let mut manifests = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).filter(|path| is_manifest(path));
    manifests.next().filter(|_| manifests.next().is_none())
}

pub(super) fn read(path: &Path) -> Loaded {
    let root = path.parent().unwrap_or(Path::new(""));
    let mut loaded = Loaded::empty(path, root);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    loaded.package.older_manifest = Some(name.to_string());
    match parse(root, &name) {
        Ok(manifest) => {
            for module in manifest.modules {
                // `./a.th` and `a.th` are one file.
                let path: PathBuf = module.path.components().filter(|part| *part != Component::CurDir).collect();
                loaded.add_file(&path);
            }
        }
        Err(fault) => loaded.faults.push(*fault),
    }
    loaded
}

fn parse(root: &Path, name: &str) -> Result<Manifest, Box<Finding>> {
    let text = source::read_member(root, name)?;
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).map_err(|error| {
        let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let offset = line_start + error.column().saturating_sub(1);
        Finding::new(FindingKind::Package, format!("{name} is not a list of modules: {error}"))
            .at(Cursor::new(name, text).locate(offset..offset))
            .suggesting(r#"the form is `{ "modules": [{ "path": "a.th" }] }`"#)
            .into()
    })
}
