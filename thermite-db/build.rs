//! Fingerprints the checker's sources, so that no build trusts what a different one stored.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
};

const SOURCES: [&str; 4] = ["../thermite-syntax/src", "../thermite-ladder/src", "src", "std"];

fn main() {
    let mut hasher = DefaultHasher::new();
    for folder in SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        hash_tree(Path::new(folder), &mut hasher);
    }
    println!("cargo::rustc-env=THERMITE_SOURCE_HASH={:016x}", hasher.finish());
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) {
    path.hash(hasher);
    if path.is_dir() {
        let entries = fs::read_dir(path).expect("a source folder is readable");
        let mut children: Vec<_> = entries.map(|entry| entry.expect("a source folder is readable").path()).collect();
        children.sort();
        children.iter().for_each(|child| hash_tree(child, hasher));
    } else {
        fs::read(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display())).hash(hasher);
    }
}
