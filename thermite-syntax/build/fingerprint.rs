//! Hashes the sources of the crate that is being built. Each crate of the checker links to this file.

use std::{env, fs};

use walkdir::WalkDir;

/// Sets `THERMITE_FINGERPRINT` to the BLAKE3 hash of the crate's version, of `also`, and of the files under `folders`.
pub fn publish(folders: &[&str], also: &str) {
    let mut hasher = blake3::Hasher::new();
    let mut add = |bytes: &[u8]| _ = hasher.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
    add(env::var("CARGO_PKG_VERSION").expect("cargo sets it").as_bytes());
    add(also.as_bytes());
    for folder in folders {
        println!("cargo::rerun-if-changed={folder}");
        let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
        // Editors and file managers leave such files, and a package has none.
        for entry in entries.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
            let path = entry.expect("the sources can be listed").into_path();
            if path.is_file() {
                add(path.as_os_str().as_encoded_bytes());
                add(&fs::read(&path).expect("the sources can be read"));
            }
        }
    }
    println!("cargo::rustc-env=THERMITE_FINGERPRINT={}", hasher.finalize());
}
