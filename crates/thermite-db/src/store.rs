//! Results on disk, each under the hash of all that it depends on.
//!
//! An entry is written under a temporary name and renamed, and starts with a checksum of its key and contents. So
//! processes may share a store, and whatever goes wrong with an entry makes it a miss.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

/// No entry that we write is larger, so nothing larger is read.
const MAX_ENTRY_BYTES: usize = 256 << 20;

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
}

impl Store {
    pub(crate) fn new(cache_dir: &Path) -> Store {
        Store { folder: cache_dir.join("store") }
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        postcard::from_bytes(&self.read(key)?).ok()
    }

    pub(crate) fn put(&self, key: Key, value: &impl Serialize) {
        self.write(key, &postcard::to_stdvec(value).expect("plain data serializes"));
    }

    pub(crate) fn read(&self, key: Key) -> Option<Vec<u8>> {
        let path = self.path(key);
        // Opening a FIFO would block.
        fs::metadata(&path).ok().filter(|entry| entry.is_file() && entry.len() <= MAX_ENTRY_BYTES as u64)?;
        let entry = fs::read(path).ok()?;
        let (sum, contents) = entry.split_first_chunk()?;
        (checksum(key, contents) == *sum).then(|| contents.to_vec())
    }

    /// A store that cannot be written is only slower, so a failure goes unreported.
    pub(crate) fn write(&self, key: Key, contents: &[u8]) {
        if blake3::OUT_LEN + contents.len() <= MAX_ENTRY_BYTES {
            let _ = self.try_write(key, contents);
        }
    }

    fn try_write(&self, key: Key, contents: &[u8]) -> io::Result<()> {
        let path = self.path(key);
        let shard = path.parent().expect("an entry is in a shard");
        fs::create_dir_all(shard)?;
        let mut file = tempfile::NamedTempFile::new_in(shard)?;
        file.write_all(&[checksum(key, contents).as_bytes(), contents].concat())?;
        file.persist(&path)?;
        Ok(())
    }

    fn path(&self, key: Key) -> PathBuf {
        let name = key.0.to_hex();
        self.folder.join(&name[..2]).join(&name[2..])
    }
}

/// Keyed, so that a whole entry under another's name is refused too.
fn checksum(key: Key, contents: &[u8]) -> blake3::Hash {
    blake3::keyed_hash(key.0.as_bytes(), contents)
}
