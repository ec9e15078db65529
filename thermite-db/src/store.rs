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
    fs::{self, File, Metadata},
    io::{self, Read, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::atomic::{AtomicU32, Ordering},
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
        Identity(format!("thermite {} {} {solver_version}", crate::VERSION, env!("THERMITE_SOURCE_HASH")))
    }

    /// `purpose` keeps apart the results of different functions on equal inputs.
    pub(crate) fn key(&self, purpose: &str, inputs: &impl Serialize) -> Key {
        let bytes = postcard::to_stdvec(&(&self.0, purpose, inputs)).expect("plain data serializes");
        Key(blake3::hash(&bytes))
    }
}

pub(crate) struct Store {
    folder: PathBuf,
    cap: u64,
    reports_asked_for: AtomicU32,
}

/// Where an entry lies, and how many bytes its folder may hold.
struct Slot {
    key: Key,
    path: PathBuf,
    share: u64,
}

impl Store {
    pub(crate) fn new(cache_dir: &Path, cap: u64) -> Store {
        Store { folder: cache_dir.join(FOLDER), cap, reports_asked_for: 0.into() }
    }

    pub(crate) fn is_at(&self, cache_dir: &Path, cap: u64) -> bool {
        (self.folder.parent(), self.cap) == (Some(cache_dir), cap)
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        postcard::from_bytes(&self.slot(key).read()?).ok()
    }

    pub(crate) fn put(&self, key: Key, value: &impl Serialize) {
        self.slot(key).write(&postcard::to_stdvec(value).expect("plain data serializes"));
    }

    /// Asked once for each check.
    pub(crate) fn wants_reports(&self) -> bool {
        let count = |asked: u32| (asked < REPORTS_OF_A_HOST).then_some(asked + 1);
        self.reports_asked_for.fetch_update(Ordering::Relaxed, Ordering::Relaxed, count).is_ok()
    }

    pub(crate) fn get_report(&self, key: Key) -> Option<Report> {
        serde_json::from_slice(&self.report_slot(key).read()?).ok()
    }

    pub(crate) fn put_report(&self, key: Key, report: &Report) {
        self.report_slot(key).write(&serde_json::to_vec(report).expect("a report serializes"));
    }

    fn slot(&self, key: Key) -> Slot {
        let name = key.0.to_hex();
        Slot { key, path: self.folder.join(&name[..2]).join(&name[2..]), share: self.cap / 4 * 3 / 256 }
    }

    /// One report may be larger than the share of any other folder.
    fn report_slot(&self, key: Key) -> Slot {
        Slot { key, path: self.folder.join(REPORTS).join(&*key.0.to_hex()), share: self.cap / 4 }
    }
}

impl Slot {
    fn read(&self) -> Option<Vec<u8>> {
        // Opening a FIFO would block.
        let metadata =
            fs::metadata(&self.path).ok().filter(|entry| entry.is_file() && entry.len() <= MAX_ENTRY_BYTES)?;
        let (mut file, mut entry) = (File::open(&self.path).ok()?, Vec::new());
        file.read_to_end(&mut entry).ok()?;
        if last_used(&metadata).elapsed().is_ok_and(|age| age > RECENT) {
            let _ = file.set_modified(SystemTime::now());
        }
        let (sum, contents) = entry.split_first_chunk()?;
        (self.checksum(contents) == *sum).then(|| contents.to_vec())
    }

    /// A store that cannot be written is only slower, so a failure goes unreported.
    fn write(&self, contents: &[u8]) {
        let bytes = ((blake3::OUT_LEN + contents.len()) as u64).next_multiple_of(BLOCK_BYTES);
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
        file.write_all(&[self.checksum(contents).as_bytes(), contents].concat())?;
        file.persist(&self.path)?;
        Ok(())
    }

    /// Keyed, so that a whole entry under another's name is refused too.
    fn checksum(&self, contents: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.key.0.as_bytes(), contents)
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
            let file = File::open(store.slot(key(number)).path).unwrap();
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
