//! A new package.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    Dependencies, LOCK, MANIFEST, Tree, lock,
    manifest::{FORMAT, is_word},
};
use crate::base::error::Error;

const MAIN: &str = "\
// The point halfway between two others. Change the body to `(lo + hi) / 2`, and `forge check` finds the overflow.
fn middle(lo: u32, hi: u32) -> u32
  req lo <= hi
  ens result == (lo + hi) / 2
  fx  pure
{
  lo + (hi - lo) / 2
}
";

/// Makes a package that checks, named after `folder`, which must be new or empty. Gives the files that it wrote.
pub fn create_package(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
    let folder = folder.as_ref();
    let absolute = std::path::absolute(folder).map_err(Error::io(folder))?;
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    require_a_word(&name)?;
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) || folder.is_file() {
        return Err(Error::Invalid(format!("{} exists already", folder.display())));
    }
    write(folder, &name, MAIN)
}

/// Makes a package with no item in a folder that may hold other things, but no part of a package.
pub fn start_package(folder: impl AsRef<Path>, name: &str) -> Result<Vec<PathBuf>, Error> {
    require_a_word(name)?;
    match [MANIFEST, LOCK, "src"]
        .map(|part| folder.as_ref().join(part))
        .into_iter()
        .find(|path| Tree::Disk.has_entry(path))
    {
        Some(taken) => Err(Error::Invalid(format!("{} exists already", taken.display()))),
        None => write(folder.as_ref(), name, ""),
    }
}

fn require_a_word(name: &str) -> Result<(), Error> {
    let refusal = || Error::Invalid(format!("`{name}` cannot name a package: use letters, digits, `_` and `-`"));
    is_word(name, &['_', '-']).then_some(()).ok_or_else(refusal)
}

fn write(folder: &Path, name: &str, main: &str) -> Result<Vec<PathBuf>, Error> {
    let files = [
        (MANIFEST, format!("format = {FORMAT}\n\n[package]\nname = \"{name}\"\n")),
        (LOCK, lock::text(0, &Dependencies::default(), crate::store::solver::z3()?.version())),
        ("src/main.th", main.into()),
    ];
    fs::create_dir_all(folder.join("src")).map_err(Error::io(folder))?;
    let write = |(name, text): (&str, String)| {
        let path = folder.join(name);
        fs::write(&path, text).map_err(Error::io(&path)).map(|()| path)
    };
    files.into_iter().map(write).collect()
}
