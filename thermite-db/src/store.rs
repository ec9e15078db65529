//! Results on disk, each under the hash of all that it depends on.
//!
//! An entry is written under a temporary name and renamed, and starts with a checksum of its key and contents. So
//! processes may share a store, two stores merge by copying, and whatever goes wrong with an entry makes it a miss.
//!
//! There is no index. Each folder has a share of the cap, and a write now and then sweeps the folder that it went to.

pub(crate) mod cache;
pub(crate) mod isolation;
pub(crate) mod solver;

use std::{
    any::TypeId,
    collections::HashMap,
    fs::{self, File, Metadata},
    io::{self, Read, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering},
    },
    time::{Duration, SystemTime},
};

use serde::{Serialize, de::DeserializeOwned};

use crate::base::report::Report;

pub(crate) const FOLDER: &str = "store";
pub(crate) const REPORTS: &str = "reports";
/// No entry that we write is larger, so nothing larger is read.
const MAX_ENTRY_BYTES: u64 = 256 << 20;
const BLOCK_BYTES: u64 = 4_096;
/// A folder is swept about so many times while its share is written anew.
const SWEEPS: u64 = 32;
/// An entry's time tells when it was last used, to within this.
const RECENT: Duration = Duration::from_secs(3_600);
/// A move takes two. A process that goes on has its answers in memory, and would store a report for each keystroke.
const REPORTS_OF_A_HOST: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(blake3::Hash);

/// Names the checker's code and the solver, on which every result depends.
pub(crate) struct Identity(String);

impl Identity {
    pub(crate) fn new(solver_version: &str) -> Identity {
        // A build script can only guess which lock governs its build. A type's id follows from the crates that cargo
        // really chose, at any depth, and from their features and the compiler.
        Identity(format!("thermite {} {:?} {solver_version}", *crate::FINGERPRINT, TypeId::of::<Identity>()))
    }

    /// `purpose` keeps apart the results of different functions on equal inputs.
    pub(crate) fn key(&self, purpose: &str, inputs: &impl Serialize) -> Key {
        let bytes = postcard::to_stdvec(&(&self.0, purpose, inputs)).expect("plain data serializes");
        Key(blake3::hash(&bytes))
    }
}

/// A place of the caller's own for results, such as a database or a shared cache. See [`crate::Host::set_storage`].
///
/// It may forget any entry, and one that comes back damaged is a miss. But a proof that it holds is believed, so
/// whoever can write to it can certify anything.
pub trait Storage: Send + Sync {
    /// What was last put under this key.
    fn get(&self, key: &[u8; 32]) -> Option<Vec<u8>>;

    /// Keeps an entry, in the place of any under the same key.
    fn put(&self, key: &[u8; 32], entry: &[u8]);
}

/// In memory, with no cap.
impl Storage for Mutex<HashMap<[u8; 32], Vec<u8>>> {
    fn get(&self, key: &[u8; 32]) -> Option<Vec<u8>> {
        solver::lock(self).get(key).cloned()
    }

    fn put(&self, key: &[u8; 32], entry: &[u8]) {
        solver::lock(self).insert(*key, entry.into());
    }
}

pub(crate) struct Store {
    medium: Medium,
    reports_asked_for: AtomicU32,
}

enum Medium {
    Folder { folder: PathBuf, cap: u64 },
    Given(Arc<dyn Storage>),
}

/// A report or a ledger may be larger than the share of a folder of other entries.
#[derive(Clone, Copy)]
enum Size {
    Small,
    Large,
}

/// Where an entry lies, and how many bytes its folder may hold.
struct Slot {
    key: Key,
    path: PathBuf,
    share: u64,
}

impl Store {
    pub(crate) fn new(cache_dir: &Path, cap: u64) -> Store {
        Store { medium: Medium::Folder { folder: cache_dir.join(FOLDER), cap }, reports_asked_for: 0.into() }
    }

    pub(crate) fn over(storage: Arc<dyn Storage>) -> Store {
        Store { medium: Medium::Given(storage), reports_asked_for: 0.into() }
    }

    /// Whether it stays in use under these settings.
    pub(crate) fn suits(&self, cache_dir: Option<&Path>, cache_bytes: u64) -> bool {
        match &self.medium {
            Medium::Folder { folder, cap } => (folder.parent(), *cap) == (cache_dir, cache_bytes),
            Medium::Given(_) => true,
        }
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        postcard::from_bytes(&self.read(key, Size::Small)?).ok()
    }

    pub(crate) fn put(&self, key: Key, value: &impl Serialize) {
        self.write(key, Size::Small, &postcard::to_stdvec(value).expect("plain data serializes"));
    }

    /// Asked once for each check.
    pub(crate) fn wants_reports(&self) -> bool {
        let count = |asked: u32| (asked < REPORTS_OF_A_HOST).then_some(asked + 1);
        self.reports_asked_for.fetch_update(Ordering::Relaxed, Ordering::Relaxed, count).is_ok()
    }

    pub(crate) fn get_report(&self, key: Key) -> Option<Report> {
        serde_json::from_slice(&self.read(key, Size::Large)?).ok()
    }

    pub(crate) fn put_report(&self, key: Key, report: &Report) {
        self.write(key, Size::Large, &serde_json::to_vec(report).expect("a report serializes"));
    }

    pub(crate) fn get_ledger<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        postcard::from_bytes(&self.read(key, Size::Large)?).ok()
    }

    /// Unlike any other entry it replaces a different one under the same key. Each says which texts it holds of.
    pub(crate) fn put_ledger(&self, key: Key, ledger: &impl Serialize) {
        self.write(key, Size::Large, &postcard::to_stdvec(ledger).expect("plain data serializes"));
    }

    fn read(&self, key: Key, size: Size) -> Option<Vec<u8>> {
        let entry = match &self.medium {
            Medium::Folder { folder, cap } => Slot::new(folder, *cap, key, size).read()?,
            Medium::Given(storage) => storage.get(key.0.as_bytes())?,
        };
        let (sum, contents) = entry.split_first_chunk()?;
        (checksum(key, contents) == *sum).then(|| contents.to_vec())
    }

    fn write(&self, key: Key, size: Size, contents: &[u8]) {
        let entry = [checksum(key, contents).as_bytes(), contents].concat();
        match &self.medium {
            Medium::Folder { folder, cap } => Slot::new(folder, *cap, key, size).write(&entry),
            Medium::Given(storage) => storage.put(key.0.as_bytes(), &entry),
        }
    }
}

/// Keyed, so that a whole entry under another's name is refused too.
fn checksum(key: Key, contents: &[u8]) -> blake3::Hash {
    blake3::keyed_hash(key.0.as_bytes(), contents)
}

impl Slot {
    fn new(folder: &Path, cap: u64, key: Key, size: Size) -> Slot {
        let name = key.0.to_hex();
        match size {
            Size::Small => Slot { key, path: folder.join(&name[..2]).join(&name[2..]), share: cap / 4 * 3 / 256 },
            Size::Large => Slot { key, path: folder.join(REPORTS).join(&*name), share: cap / 4 },
        }
    }

    fn read(&self) -> Option<Vec<u8>> {
        // Opening a FIFO would block.
        let metadata =
            fs::metadata(&self.path).ok().filter(|entry| entry.is_file() && entry.len() <= MAX_ENTRY_BYTES)?;
        let (mut file, mut entry) = (File::open(&self.path).ok()?, Vec::new());
        file.read_to_end(&mut entry).ok()?;
        if last_used(&metadata).elapsed().is_ok_and(|age| age > RECENT) {
            let _ = file.set_modified(SystemTime::now());
        }
        Some(entry)
    }

    /// A store that cannot be written is only slower, so a failure goes unreported.
    fn write(&self, contents: &[u8]) {
        let bytes = (contents.len() as u64).next_multiple_of(BLOCK_BYTES);
        let folder = self.path.parent().expect("an entry is in a folder");
        if bytes > MAX_ENTRY_BYTES.min(self.share) || self.try_write(folder, contents).is_err() {
            return;
        }
        let lot = u64::from_le_bytes(*self.key.0.as_bytes().last_chunk().expect("it has 32 bytes"));
        if lot % self.share < bytes * SWEEPS {
            sweep(folder, self.share / 4 * 3);
        }
    }

    fn try_write(&self, folder: &Path, contents: &[u8]) -> io::Result<()> {
        let draft = || tempfile::NamedTempFile::new_in(folder);
        let mut file = draft().or_else(|_| fs::create_dir_all(folder).and_then(|()| draft()))?;
        file.write_all(contents)?;
        file.persist(&self.path)?;
        Ok(())
    }
}

fn last_used(entry: &Metadata) -> SystemTime {
    entry.modified().unwrap_or(SystemTime::UNIX_EPOCH)
}

/// The entries in one folder of a store, and the drafts that killed processes have left. Nothing else is ours.
pub(crate) fn entries(folder: &Path) -> Vec<(PathBuf, Metadata)> {
    let is_ours =
        |name: &str| name.starts_with(".tmp") || (name.len() >= 62 && name.bytes().all(|it| it.is_ascii_hexdigit()));
    let ours = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
    ours.filter_map(|entry| Some((entry.path(), entry.metadata().ok().filter(Metadata::is_file)?))).collect()
}

pub(crate) fn bytes_on_disk(file: &Metadata) -> u64 {
    file.size().next_multiple_of(BLOCK_BYTES)
}

/// Keeps what was used last.
fn sweep(folder: &Path, most: u64) {
    let mut entries = entries(folder);
    entries.sort_by_key(|(_, entry)| std::cmp::Reverse(last_used(entry)));
    let mut bytes = 0;
    for (path, entry) in entries {
        bytes += bytes_on_disk(&entry);
        if bytes > most {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::cache::CacheUsage;

    #[test]
    fn a_store_stays_under_its_cap_and_keeps_what_is_in_use() {
        const CAP: u64 = 16 << 20;
        let folder = tempfile::tempdir().unwrap();
        let (store, key) = (Store::new(folder.path(), CAP), |number: u64| Identity::new("").key("test", &number));
        let age = |number, seconds| {
            let file = File::open(Slot::new(&folder.path().join(FOLDER), CAP, key(number), Size::Small).path).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
        };
        store.put(key(0), &0u64);
        age(0, 900_000);
        assert_eq!(store.get(key(0)), Some(0u64));
        for number in 1..3 * CAP / BLOCK_BYTES {
            store.put(key(number), &number);
            age(number, 100_000 - number);
        }
        assert!((CAP / 4..CAP).contains(&CacheUsage::of(folder.path()).entry_bytes));
        assert_eq!([0, 1].map(|number| store.get::<u64>(key(number))), [Some(0), None]);
    }
}
