//! The folders that packages are read from: those on disk, or ones that the caller gave in memory.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use walkdir::WalkDir;

use super::source::{self, Contents};
use crate::base::error::Error;

pub(crate) enum Tree {
    Disk,
    /// By paths that start with `/`, and have no `.` or `..`.
    Memory(BTreeMap<PathBuf, Arc<[u8]>>),
}

impl Tree {
    pub(crate) fn in_memory(
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
    ) -> Result<Tree, Error> {
        let entry = |path: &Path, contents: &[u8]| match normal(path) {
            Some(path) => Ok((path, contents.into())),
            None => {
                Err(Error::Invalid(format!("{} leads out of the workspace; count paths from its top", path.display())))
            }
        };
        let files = files.into_iter().map(|(path, contents)| entry(path.as_ref(), contents.as_ref()));
        files.collect::<Result<_, _>>().map(Tree::Memory)
    }

    /// A dangling link counts, so that it is reported and not passed over.
    pub(super) fn has_entry(&self, path: &Path) -> bool {
        match self {
            Tree::Disk => fs::symlink_metadata(path).is_ok(),
            Tree::Memory(files) => normal(path).is_some_and(|path| below(files, &path).next().is_some()),
        }
    }

    pub(super) fn canonicalize(&self, path: &Path) -> Option<PathBuf> {
        match self {
            Tree::Disk => fs::canonicalize(path).ok(),
            Tree::Memory(_) => normal(path).filter(|path| self.has_entry(path)),
        }
    }

    pub(super) fn size(&self, path: &Path) -> usize {
        match self {
            Tree::Disk => fs::metadata(path).map_or(0, |metadata| metadata.len() as usize),
            Tree::Memory(_) => self.read(path).map_or(0, |contents| contents.len()),
        }
    }

    pub(super) fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        match self {
            Tree::Disk => fs::read(path).map(Arc::from),
            Tree::Memory(files) => {
                normal(path).and_then(|it| files.get(&it).cloned()).ok_or_else(|| io::Error::other("it was not given"))
            }
        }
    }

    /// Reads a text of a package, whose failure is the package's fault and not the caller's.
    pub(crate) fn read_member(&self, root: &Path, name: &str) -> Contents {
        let contents = match self {
            Tree::Disk => source::read(&root.join(name), name),
            Tree::Memory(_) => self.read(&root.join(name)).map(|bytes| source::decode(name, &bytes)),
        };
        contents.unwrap_or_else(|error| Err(source::unreadable(name, error).into()))
    }

    /// All under `folder` that is no folder, in order, and what could not be listed. A path that `is_kept` refuses is
    /// left out with all below it.
    pub(super) fn walk(&self, folder: &Path, is_kept: impl Fn(&Path) -> bool) -> Vec<walkdir::Result<Entry>> {
        match self {
            Tree::Disk => {
                let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
                let entries = walk.filter_entry(|entry| entry.depth() == 0 || is_kept(entry.path()));
                let others = entries.filter(|entry| !entry.as_ref().is_ok_and(|it| it.file_type().is_dir()));
                others
                    .map(|it| it.map(|it| Entry { is_file: it.file_type().is_file(), path: it.into_path() }))
                    .collect()
            }
            Tree::Memory(files) => {
                let Some(top) = normal(folder) else { return Vec::new() };
                let is_reached =
                    |rest: &&Path| rest.ancestors().all(|it| it.as_os_str().is_empty() || is_kept(&folder.join(it)));
                let rests = below(files, &top).filter_map(|path| path.strip_prefix(&top).ok()).filter(is_reached);
                rests.map(|rest| Ok(Entry { path: folder.join(rest), is_file: true })).collect()
            }
        }
    }
}

pub(super) struct Entry {
    pub(super) path: PathBuf,
    /// Whether it is a regular one.
    pub(super) is_file: bool,
}

fn below<'a>(files: &'a BTreeMap<PathBuf, Arc<[u8]>>, top: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
    files.range(top.to_owned()..).map(|(path, _)| path).take_while(move |path| path.starts_with(top))
}

/// `None` if it leads above the top.
fn normal(path: &Path) -> Option<PathBuf> {
    path.components().try_fold(PathBuf::from("/"), |mut so_far, part| match part {
        Component::Normal(name) => Some(so_far.join(name)),
        Component::ParentDir => so_far.pop().then_some(so_far),
        _ => Some(so_far),
    })
}
