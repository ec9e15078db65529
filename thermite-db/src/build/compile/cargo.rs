//! Runs cargo on a project, in a folder that is kept between builds if there is a cache.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs, io,
    os::unix::process::CommandExt,
    path::Path,
    process::{Command, Output, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process_group};
use serde::Deserialize;
use walkdir::WalkDir;

use super::{
    configuration, diagnostics,
    project::{BINARY, Project},
    rustc::Rustc,
};
use crate::{
    base::{error::Error, files, settings::Settings, sha256},
    build::audit::Crate,
    store::{cache, solver::Services},
};

const OUTPUT: &str = "target";
const LOCK: &str = "Cargo.lock";
/// rustc recurses on an expression as deeply as the checker does.
const RUSTC_STACK: &str = "536870912";

pub(super) struct Compiled {
    /// Absent for a library, which is only checked.
    pub(super) binary: Option<Vec<u8>>,
    pub(super) rustc: String,
    pub(super) configuration: BTreeMap<String, String>,
    pub(super) lock: String,
    pub(super) crates: Vec<Crate>,
}

/// What cargo said when it failed.
pub(super) struct Failure {
    /// One JSON message to a line.
    pub(super) messages: String,
    pub(super) log: String,
}

#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) settings: &'a Settings,
    pub(super) services: &'a Services,
}

pub(super) fn compile(project: &Project, job: Job) -> Result<Result<Compiled, Failure>, Error> {
    let identity = sha256::of_bytes(format!("{:?}", project.identity).as_bytes());
    let Some((kept, _lock)) = job.settings.cache_dir.as_deref().and_then(|it| cache::claim_build(it, &identity).ok())
    else {
        return compile_afresh(project, job);
    };
    match compile_in(&kept, project, job) {
        Ok(Ok(compiled)) => return Ok(Ok(compiled)),
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        Ok(Err(failure)) if diagnostics::points_at_code(&failure) => return Ok(Err(failure)),
        // The cache may be full or damaged. Cargo, rustc and the linker each fail on that in ways of their own.
        Ok(Err(_)) | Err(_) => {}
    }
    let outcome = compile_afresh(project, job);
    if let Ok(Ok(_)) = outcome {
        let _ = fs::remove_dir_all(kept);
    }
    outcome
}

fn compile_afresh(project: &Project, job: Job) -> Result<Result<Compiled, Failure>, Error> {
    let folder =
        tempfile::tempdir().map_err(|error| Error::Toolchain(format!("cannot make a folder to build in: {error}")))?;
    compile_in(folder.path(), project, job)
}

fn compile_in(folder: &Path, project: &Project, job: Job) -> Result<Result<Compiled, Failure>, Error> {
    let unusable =
        |error: &dyn std::fmt::Display| Error::Toolchain(format!("cannot build in {}: {error}", folder.display()));
    let folder = fs::canonicalize(folder).map_err(|error| unusable(&error))?;
    lay_out(project, &folder).map_err(|error| unusable(&error))?;
    let rustc = Rustc::find(&folder)?;
    let output =
        run_until(cargo(project, &folder, &rustc).arg(format!("--jobs={}", job.settings.threads())), job.services)?;
    if !output.status.success() {
        let [messages, log] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).replace(&format!("{}/", folder.display()), ""));
        return Ok(Err(Failure { messages, log }));
    }
    let Rustc { version, host, .. } = rustc;
    let binary = project.is_binary.then(|| fs::read(folder.join(OUTPUT).join(&host).join("release").join(BINARY)));
    let binary = binary.transpose().map_err(|error| unusable(&error))?;
    let lock = fs::read_to_string(folder.join(LOCK)).map_err(|error| unusable(&error))?;
    let configuration = if project.is_binary { configuration::remaining(&folder, &host) } else { BTreeMap::new() };
    Ok(Ok(Compiled { binary, rustc: format!("{version} for {host}"), configuration, crates: published(&lock), lock }))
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

pub(super) fn run(command: &mut Command) -> Result<Output, Error> {
    command.stdin(Stdio::null()).output().map_err(|error| cannot_run(command, &error))
}

/// A group of its own lets rustc be killed with cargo. It also keeps Ctrl-C away, so only work that can be stopped gets one.
fn run_until(command: &mut Command, services: &Services) -> Result<Output, Error> {
    const POLL: Duration = Duration::from_millis(10);
    if services.stop.is_none() {
        return run(command);
    }
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn();
    let child = spawned.map_err(|error| cannot_run(command, &error))?;
    let (group, (sender, ended)) = (Pid::from_child(&child), mpsc::channel());
    thread::spawn(move || sender.send(child.wait_with_output()));
    while !services.is_over() {
        if let Ok(output) = ended.recv_timeout(POLL) {
            return output.map_err(|error| cannot_run(command, &error));
        }
    }
    let _ = (kill_process_group(group, Signal::KILL), ended.recv());
    Err(Error::Cancelled)
}

fn cannot_run(command: &Command, error: &io::Error) -> Error {
    let (tool, version) = (command.get_program().display(), env!("CARGO_PKG_RUST_VERSION"));
    Error::Toolchain(format!("cannot run {tool}: {error}; building needs Rust {version} or later on PATH"))
}

/// The user's own flags and profiles are set aside, and no path of this machine reaches the output.
fn cargo(project: &Project, folder: &Path, rustc: &Rustc) -> Command {
    let mut flags = OsString::from([&configuration::FLAGS, rustc.workaround()].concat().join("\x1f"));
    let home = configuration::cargo_home();
    for (path, stand_in) in home.as_deref().map(|home| (home, "=/cargo")).into_iter().chain([(folder, "=.")]) {
        flags.extend(["\x1f--remap-path-prefix=".as_ref(), path.as_os_str(), stand_in.as_ref()]);
    }
    let mut command = Command::new("cargo");
    command.arg(if project.is_binary { "build" } else { "check" });
    command.args([
        "--release",
        "--message-format=json",
        "--color=never",
        "--target-dir",
        OUTPUT,
        "--target",
        &rustc.host,
    ]);
    command.args(configuration::overrides().map(|setting| format!("--config={setting}")));
    // Each of these wins over the configuration files, if only it is set.
    command.env("CARGO_ENCODED_RUSTFLAGS", flags).env("RUSTC", &rustc.program).env("RUSTC_WORKSPACE_WRAPPER", "");
    command.env("CARGO_INCREMENTAL", "0").env("RUST_MIN_STACK", RUSTC_STACK).current_dir(folder);
    command
}

pub(crate) fn published(lock: &str) -> Vec<Crate> {
    #[derive(Deserialize)]
    struct Lock {
        package: Vec<Crate>,
    }
    let all = toml::from_str::<Lock>(lock).map(|lock| lock.package).unwrap_or_default();
    all.into_iter().filter(|it| it.checksum.is_some()).collect()
}
