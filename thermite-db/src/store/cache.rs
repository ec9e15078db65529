//! The cache folder as a whole: its size, and emptying it. It may hold a user's files too, which are left alone.

use std::{
    cmp::Reverse,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::base::settings::CHECKOUTS;
use crate::{base::error::Error, store};

const BUILDS: &str = "build";
const BUILD_NAME_LENGTH: usize = 16;
/// Cargo's output is kept for so many packages and targets.
const KEPT_BUILDS: usize = 8;

/// What a cache holds, or held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CacheUsage {
    /// The stored answers, proofs and reports.
    pub entries: u64,
    /// Their size on disk, which [`crate::Settings::cache_bytes`] caps.
    pub entry_bytes: u64,
    /// The size of cargo's output.
    pub build_bytes: u64,
}

impl CacheUsage {
    /// Measures a cache. One that does not exist is empty.
    pub fn of(cache_dir: &Path) -> CacheUsage {
        let entries: Vec<_> = store_folders(cache_dir).flat_map(|folder| store::entries(&folder)).collect();
        let built =
            builds(cache_dir).into_iter().flat_map(WalkDir::new).flatten().filter_map(|entry| entry.metadata().ok());
        CacheUsage {
            entries: entries.len() as u64,
            entry_bytes: entries.iter().map(|(_, entry)| store::bytes_on_disk(entry)).sum(),
            build_bytes: built.filter(fs::Metadata::is_file).map(|file| store::bytes_on_disk(&file)).sum(),
        }
    }
}

/// Empties a cache, but for a build that is running. Other processes may be using it.
pub fn clean_cache(cache_dir: &Path) -> Result<(), Error> {
    for folder in store_folders(cache_dir) {
        for (entry, _) in store::entries(&folder) {
            unless_gone(fs::remove_file(&entry)).map_err(Error::io(entry))?;
        }
        let _ = fs::remove_dir(folder);
    }
    let checkouts = fs::read_dir(cache_dir.join(CHECKOUTS)).into_iter().flatten().flatten();
    for checkout in checkouts.filter(|it| it.file_name().as_encoded_bytes().iter().all(u8::is_ascii_hexdigit)) {
        unless_gone(fs::remove_dir_all(checkout.path())).map_err(Error::io(checkout.path()))?;
    }
    builds(cache_dir).into_iter().try_for_each(|folder| remove_build(&folder).map_err(Error::io(folder)))
}

fn unless_gone(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn store_folders(cache_dir: &Path) -> impl Iterator<Item = PathBuf> {
    let names = (0..=u8::MAX).map(|byte| format!("{byte:02x}")).chain([store::REPORTS.into()]);
    names.map(move |name| cache_dir.join(store::FOLDER).join(name))
}

/// Its time is that of the folder's last use. It is never removed, since a process may be waiting for it.
fn lock_of(build: &Path) -> PathBuf {
    build.with_extension("lock")
}

/// The last used first.
fn builds(cache_dir: &Path) -> Vec<PathBuf> {
    let folders = fs::read_dir(cache_dir.join(BUILDS)).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_hash = |name: &str| name.len() == BUILD_NAME_LENGTH && name.bytes().all(|it| it.is_ascii_hexdigit());
    let is_ours = |folder: &PathBuf| {
        folder.file_name().and_then(|it| it.to_str()).is_some_and(is_hash) && lock_of(folder).exists()
    };
    let mut builds: Vec<PathBuf> = folders.filter(is_ours).collect();
    builds.sort_by_cached_key(|folder| Reverse(fs::metadata(lock_of(folder)).and_then(|lock| lock.modified()).ok()));
    builds
}

fn remove_build(folder: &Path) -> io::Result<()> {
    let lock = File::open(lock_of(folder))?;
    if lock.try_lock().is_ok() { unless_gone(fs::remove_dir_all(folder)) } else { Ok(()) }
}

/// The folder for one project's builds, which is this process's alone while the file is open.
pub(crate) fn claim_build(cache_dir: &Path, hash: &str) -> io::Result<(PathBuf, File)> {
    let folder = cache_dir.join(BUILDS).join(&hash[..BUILD_NAME_LENGTH]);
    fs::create_dir_all(cache_dir.join(BUILDS))?;
    let lock = File::create(lock_of(&folder))?;
    lock.lock()?;
    fs::create_dir_all(&folder)?;
    builds(cache_dir).iter().skip(KEPT_BUILDS).for_each(|old| _ = remove_build(old));
    Ok((folder, lock))
}
