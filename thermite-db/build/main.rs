//! Fingerprints this crate's sources, and the versions of all that it depends on.

mod fingerprint;

use std::{collections::BTreeSet, env, fs, path::PathBuf};

use toml::{Table, Value};

/// A lock does not tell these from the crates that the library runs, and a published one may list others.
const FOR_TESTS: [&str; 2] = ["expect-test", "proptest"];

fn main() {
    fingerprint::publish(&["src", "std"], &Vec::from_iter(dependencies()).join("\n"));
}

/// By the lock of the workspace that is being built, which as a rule is the nearest above the build's folder.
fn dependencies() -> BTreeSet<String> {
    let starts = ["OUT_DIR", "CARGO_MANIFEST_DIR"].map(|name| PathBuf::from(env::var_os(name).expect("cargo sets it")));
    let of_lock = |lock: PathBuf| {
        let table: Table = fs::read_to_string(&lock).ok()?.parse().ok()?;
        let mut reached = BTreeSet::new();
        reach(table.get("package")?.as_array()?, env!("CARGO_PKG_NAME"), &mut reached)?;
        println!("cargo::rerun-if-changed={}", lock.display());
        Some(reached)
    };
    starts.iter().flat_map(|start| start.ancestors()).find_map(|it| of_lock(it.join("Cargo.lock"))).unwrap_or_default()
}

/// A lock names a package by `NAME`, with its version and its source after that where it must.
fn reach(packages: &[Value], wanted: &str, reached: &mut BTreeSet<String>) -> Option<()> {
    let label =
        |package: &Value| Some(format!("{} {}", package.get("name")?.as_str()?, package.get("version")?.as_str()?));
    let is_wanted = |label: &str| label.split(' ').zip(wanted.split(' ')).all(|(has, wanted)| has == wanted);
    let package = packages.iter().find(|package| label(package).is_some_and(|label| is_wanted(&label)))?;
    if reached.insert(label(package)?) {
        let names =
            package.get("dependencies").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
        names.filter(|name| !FOR_TESTS.contains(name)).try_for_each(|name| reach(packages, name, reached))?;
    }
    Some(())
}
