//! Finds Z3's library and loads it, once for the process. docs/installing.md gives the order.

use std::{
    env::{self, consts},
    error::Error,
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use libloading::Library;

use super::{
    api::{self, Api},
    pin::{self, RELEASE, VARIABLE},
};

pub(super) struct Loaded {
    pub(super) api: Api,
    pub(super) version: String,
    /// `None` for the copy inside the program.
    pub(super) path: Option<PathBuf>,
}

pub(super) fn loaded() -> Result<&'static Loaded, &'static str> {
    static LOADED: OnceLock<Result<Loaded, String>> = OnceLock::new();
    LOADED.get_or_init(find).as_ref().map_err(String::as_str)
}

fn find() -> Result<Loaded, String> {
    if let Some(folder) = pin::given_folder() {
        let remedy = format!("set {VARIABLE} to a folder that holds Z3 {RELEASE} under `lib`, or unset it");
        return open(&library_in(folder)).map_err(|why| format!("{why}; {remedy}"));
    }
    let of_user = pin::unpacked_wheel(consts::ARCH).map(|wheel| wheel.join("z3"));
    let paths = beside_the_program().into_iter().chain(of_user.map(library_in)).filter(|path| path.exists());
    let mut faults = Vec::new();
    let found = paths.map(|path| open(&path)).chain(std::iter::once_with(open_bundled).flatten());
    found.filter_map(|found| found.map_err(|why| faults.push(why + "; ")).ok()).next().ok_or_else(|| {
        let remedy = format!("install the Python package z3-solver=={RELEASE}, and set {VARIABLE} to its folder `z3`");
        format!("no usable Z3 was found; {}{remedy}", faults.concat())
    })
}

fn library_in(folder: PathBuf) -> PathBuf {
    folder.join("lib").join(libloading::library_filename("z3"))
}

/// Under the folder above the program's, as in the archive; and the wheel's `z3`, wherever pip puts that beside a script.
fn beside_the_program() -> Vec<PathBuf> {
    let program = env::current_exe().and_then(fs::canonicalize).unwrap_or_default();
    let Some(prefix) = program.ancestors().nth(2) else { return Vec::new() };
    let entries = fs::read_dir(prefix.join("lib")).into_iter().flatten().flatten();
    let mut pythons: Vec<PathBuf> =
        entries.filter(|it| it.file_name().as_encoded_bytes().starts_with(b"python")).map(|it| it.path()).collect();
    pythons.sort();
    let wheels = pythons.iter().flat_map(|python| ["site-packages/z3", "dist-packages/z3"].map(|it| python.join(it)));
    // Above a program in `/tmp/folder`, anyone may make a `lib`.
    let owner = |path: &Path| fs::symlink_metadata(path).ok().map(|it| it.uid());
    let trusted = [Some(0), Some(rustix::process::geteuid().as_raw()), owner(&program)];
    let is_trusted =
        |path: &PathBuf| path.ancestors().take_while(|it| *it != prefix).all(|it| trusted.contains(&owner(it)));
    [prefix.to_owned()].into_iter().chain(wheels).map(library_in).filter(is_trusted).collect()
}

/// The loader takes only a file. Once that is mapped it may go.
#[cfg(bundled_z3)]
fn open_bundled() -> Option<Result<Loaded, String>> {
    static LIBRARY: &[u8] = include_bytes!(env!("THERMITE_BUNDLED_Z3"));
    let written = tempfile::NamedTempFile::new().and_then(|file| fs::write(&file, LIBRARY).map(|()| file));
    let written = written.map_err(|error| format!("the bundled copy cannot be unpacked: {error}"));
    Some(written.and_then(|file| open(&file.into_temp_path())).map(|loaded| Loaded { path: None, ..loaded }))
}

#[cfg(not(bundled_z3))]
fn open_bundled() -> Option<Result<Loaded, String>> {
    None
}

fn open(path: &Path) -> Result<Loaded, String> {
    let unloadable =
        |error: libloading::Error| format!("{} does not load: {}", path.display(), error.source().unwrap_or(&error));
    // SAFETY: the user, or whoever installed this program, put it there as Z3, whose initialisers are harmless.
    let library = unsafe { Library::new(path) }.map_err(unloadable)?;
    let [major, minor, build] = api::version(&library).map_err(unloadable)?;
    let version = format!("z3 {major}.{minor}.{build}");
    if !RELEASE.starts_with(&format!("{major}.{minor}.")) {
        return Err(format!("{} is {version}", path.display()));
    }
    // SAFETY: the version has just been checked.
    Ok(Loaded { api: unsafe { Api::of(library) }.map_err(unloadable)?, version, path: Some(path.into()) })
}
