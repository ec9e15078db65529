//! Runs cargo on a project, in a folder that is kept between builds if there is a cache.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use serde::Deserialize;
use walkdir::WalkDir;

use super::project::{BINARY, Project};
use crate::{Crate, Error, Settings, cache, digest, files};

const OUTPUT: &str = "target";
const LOCK: &str = "Cargo.lock";
/// rustc recurses on an expression as deeply as the checker does.
const RUSTC_STACK: &str = "536870912";

pub(super) struct Compiled {
    /// Absent for a library, which is only checked.
    pub(super) binary: Option<Vec<u8>>,
    pub(super) rustc: String,
    pub(super) lock: String,
    pub(super) crates: Vec<Crate>,
}

/// What cargo said when it failed.
pub(super) struct Failure {
    /// One JSON message to a line.
    pub(super) messages: String,
    pub(super) log: String,
}

pub(super) fn compile(project: &Project, settings: &Settings) -> Result<Result<Compiled, Failure>, Error> {
    let identity = digest::of_bytes(format!("{:?}", project.identity).as_bytes());
    let kept = settings.cache_dir.as_deref().and_then(|folder| cache::claim_build(folder, &identity).ok());
    let temporary;
    let folder = match &kept {
        Some((folder, _)) => folder.as_path(),
        None => {
            temporary = tempfile::tempdir()
                .map_err(|error| Error::Toolchain(format!("cannot make a folder to build in: {error}")))?;
            temporary.path()
        }
    };
    let unusable =
        |error: &dyn std::fmt::Display| Error::Toolchain(format!("cannot build in {}: {error}", folder.display()));
    let folder = fs::canonicalize(folder).map_err(|error| unusable(&error))?;
    lay_out(project, &folder).map_err(|error| unusable(&error))?;
    let (rustc, host) = rustc_version(&folder)?;
    let output = run(cargo(project, &folder, &host).arg(format!("--jobs={}", settings.threads())))?;
    if !output.status.success() {
        let [messages, log] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).replace(&format!("{}/", folder.display()), ""));
        return Ok(Err(Failure { messages, log }));
    }
    let binary = project.is_binary.then(|| fs::read(folder.join(OUTPUT).join(&host).join("release").join(BINARY)));
    let binary = binary.transpose().map_err(|error| unusable(&error))?;
    let lock = fs::read_to_string(folder.join(LOCK)).map_err(|error| unusable(&error))?;
    Ok(Ok(Compiled { binary, rustc: format!("{rustc} for {host}"), crates: published(&lock), lock }))
}

/// Makes the folder hold the project's files and no others, but for cargo's output.
fn lay_out(project: &Project, folder: &Path) -> Result<(), Error> {
    let mut wanted = project.files.clone();
    wanted.entry("Cargo.toml".into()).and_modify(|it| *it = [it, Project::build_settings().as_bytes()].concat().into());
    wanted.extend(project.lock.iter().map(|lock| (LOCK.into(), lock.as_bytes().into())));
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| entry.path() != folder.join(OUTPUT)).flatten();
    for entry in entries.filter(|entry| !entry.file_type().is_dir()) {
        if !entry.path().strip_prefix(folder).ok().and_then(Path::to_str).is_some_and(|path| wanted.contains_key(path))
        {
            fs::remove_file(entry.path()).map_err(Error::io(entry.path()))?;
        }
    }
    wanted.iter().try_for_each(|(path, contents)| files::replace_file(&folder.join(path), contents))
}

fn run(command: &mut Command) -> Result<Output, Error> {
    command.stdin(Stdio::null()).output().map_err(|error| {
        let tool = command.get_program().display();
        Error::Toolchain(format!(
            "cannot run {tool}: {error}; building needs Rust {} or later on PATH",
            env!("CARGO_PKG_RUST_VERSION")
        ))
    })
}

/// Its first line, and the platform that it runs on.
fn rustc_version(folder: &Path) -> Result<(String, String), Error> {
    let output = run(Command::new(env::var_os("RUSTC").unwrap_or("rustc".into())).arg("-vV").current_dir(folder))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let found = text.lines().next().zip(text.lines().find_map(|line| line.strip_prefix("host: ")));
    let unknown = || {
        Error::Toolchain(format!("rustc does not give its version: {}", String::from_utf8_lossy(&output.stderr).trim()))
    };
    found.map(|(version, host)| (version.into(), host.into())).ok_or_else(unknown)
}

/// The user's own flags and profiles are set aside, and no path of this machine reaches the output.
fn cargo(project: &Project, folder: &Path, host: &str) -> Command {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let mut flags = OsString::from("-Cstrip=symbols");
    for (path, stand_in) in home.as_deref().map(|home| (home, "=/cargo")).into_iter().chain([(folder, "=.")]) {
        flags.extend(["\x1f--remap-path-prefix=".as_ref(), path.as_os_str(), stand_in.as_ref()]);
    }
    let mut command = Command::new("cargo");
    command.arg(if project.is_binary { "build" } else { "check" });
    command.args(["--release", "--message-format=json", "--color=never", "--target-dir", OUTPUT, "--target", host]);
    let profiles =
        env::vars_os().map(|(name, _)| name).filter(|name| name.as_encoded_bytes().starts_with(b"CARGO_PROFILE_"));
    profiles.for_each(|name| _ = command.env_remove(name));
    command.env("CARGO_ENCODED_RUSTFLAGS", flags).env("CARGO_INCREMENTAL", "0").env("RUST_MIN_STACK", RUSTC_STACK);
    command.env_remove("RUSTC_WORKSPACE_WRAPPER").current_dir(folder);
    command
}

fn published(lock: &str) -> Vec<Crate> {
    #[derive(Deserialize)]
    struct Lock {
        package: Vec<Crate>,
    }
    let all = toml::from_str::<Lock>(lock).map(|lock| lock.package).unwrap_or_default();
    all.into_iter().filter(|it| it.checksum.is_some()).collect()
}
