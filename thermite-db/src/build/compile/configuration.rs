//! The user's cargo configuration. A build needs its registries and its linker, so cargo reads it. What else it says of
//! the output is overridden where cargo allows that, and is recorded where it does not.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

use toml::{Table, Value};

use crate::base::sha256;

/// Each stable key of a profile. `--config` wins over the environment and over every file.
const PROFILE: [&str; 11] = [
    "opt-level=3",
    "debug=false",
    "split-debuginfo='off'",
    "strip='symbols'",
    "debug-assertions=false",
    "overflow-checks=false",
    "lto=false",
    // A `Writer` is flushed as a panic unwinds.
    "panic='unwind'",
    "incremental=false",
    "codegen-units=1",
    "rpath=false",
];
/// Build scripts and macros get no flags of ours, so it matters that LLVM does not optimise them.
const BUILD_OVERRIDE: [&str; 8] = [
    "opt-level=0",
    "debug=false",
    "split-debuginfo='off'",
    "strip='none'",
    "debug-assertions=false",
    "overflow-checks=false",
    "incremental=false",
    "codegen-units=256",
];
/// A profile for one package wins over [`PROFILE`]. These come later on rustc's command line, and so win over that.
pub(super) const FLAGS: [&str; 6] = [
    "-Copt-level=3",
    "-Cdebuginfo=0",
    "-Cstrip=symbols",
    "-Cdebug-assertions=off",
    "-Coverflow-checks=off",
    "-Ccodegen-units=1",
];

/// The values of cargo's `--config`.
pub(super) fn overrides() -> impl Iterator<Item = String> {
    let own = PROFILE.iter().map(|setting| format!("profile.release.{setting}"));
    own.chain(BUILD_OVERRIDE.iter().map(|setting| format!("profile.release.build-override.{setting}")))
}

pub(super) fn cargo_home() -> Option<PathBuf> {
    env::var_os("CARGO_HOME")
        .filter(|it| !it.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")))
}

/// The settings that can still change a binary that is built in `folder`, each with the SHA-256 of its value, which may
/// hold a path of this machine. Of `[env]`, which may hold secrets, only the names count.
pub(super) fn remaining(folder: &Path, host: &str) -> BTreeMap<String, String> {
    let linker = ["target", host, "linker"];
    let keys: [&[&str]; 6] =
        [&["profile", "release", "package"], &linker, &["build", "rustc-wrapper"], &["env"], &["patch"], &["paths"]];
    let mut values = BTreeMap::<String, String>::new();
    for file in files(folder) {
        for key in keys {
            let text = match key.iter().try_fold(&file, |table, part| table.get(part)) {
                Some(Value::Table(variables)) if key == ["env"] => Vec::from_iter(variables.keys().cloned()).join(" "),
                Some(value) => value.to_string(),
                None => continue,
            };
            *values.entry(key.join(".")).or_default() += &text;
        }
    }
    let linker = format!("CARGO_TARGET_{}_LINKER", host.to_uppercase().replace(['-', '.'], "_"));
    for name in [&linker, "RUSTC_WRAPPER", "CARGO_BUILD_RUSTC_WRAPPER"] {
        values.extend(env::var(name).ok().map(|value| (name.to_owned(), value)));
    }
    values.into_iter().map(|(key, text)| (key, sha256::of_bytes(text.as_bytes()))).collect()
}

/// Those that cargo reads in `folder`, with those that they include. Cargo has reported any that is faulty.
fn files(folder: &Path) -> Vec<Value> {
    let folders = folder.ancestors().map(|folder| folder.join(".cargo")).chain(cargo_home());
    let file_in =
        |folder: PathBuf| ["config", "config.toml"].iter().find_map(|it| fs::canonicalize(folder.join(it)).ok());
    let (mut pending, mut read, mut files) = (Vec::from_iter(folders.filter_map(file_in)), Vec::new(), Vec::new());
    while let Some(path) = pending.pop() {
        let table = fs::read_to_string(&path).ok().and_then(|text| text.parse::<Table>().ok());
        let Some(table) = table.filter(|_| !read.contains(&path)) else { continue };
        let included = table.get("include").and_then(Value::as_array).into_iter().flatten();
        let included = included.filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
        pending.extend(included.flat_map(|name| fs::canonicalize(path.with_file_name(name))));
        read.push(path);
        files.push(Value::Table(table));
    }
    files
}
