//! One run of the test binary, in a process that is capped in time, memory and output.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    os::unix::process::{CommandExt, ExitStatusExt},
    path::Path,
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempPath;
use thermite_ladder::{
    analyses::trials::{Ran, Runner},
    system,
};

use crate::base::error::Error;

/// The program's stack counts, which is 1 GB.
const MAX_BYTES: u64 = 3 << 30;
const MAX_OUTPUT_BYTES: u64 = 16 << 20;
const NO_SANDBOX: i32 = 3;
const STOPPED: i32 = 101;

pub(super) struct Binary(TempPath);

impl Binary {
    /// In the cache if it can be, since the folder for temporary files may forbid programs.
    pub(super) fn new(bytes: &[u8], cache: Option<&Path>) -> Result<Binary, Error> {
        let write = |folder: &Path| system::write_program(bytes, folder).map(Binary);
        let in_cache = cache.and_then(|folder| write(folder).ok());
        in_cache.map_or_else(|| write(&std::env::temp_dir()), Ok).map_err(unusable)
    }
}

fn unusable(why: impl std::fmt::Display) -> Error {
    Error::Toolchain(format!("cannot run the tests: {why}"))
}

pub(super) struct Run<'a> {
    pub(super) binary: &'a Binary,
    pub(super) entry: &'a str,
    pub(super) timeout: Duration,
    pub(super) checkpoint: &'a dyn Fn(),
    /// What went wrong that is no fault of the program's. Nothing is run after it, and no result counts.
    pub(super) fault: Option<Error>,
}

/// Also when a cancellation unwinds.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Runner for Run<'_> {
    fn run(&mut self, args: &[String]) -> Ran {
        (self.checkpoint)();
        let ran = if self.fault.is_some() { Ok(Ran::Returned(Vec::new())) } else { self.try_run(args) };
        ran.map_err(|error| self.fault = Some(unusable(error))).unwrap_or(Ran::Returned(Vec::new()))
    }
}

impl Run<'_> {
    fn try_run(&self, args: &[String]) -> io::Result<Ran> {
        let [mut input, output, errors] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        input.write_all(args.iter().map(|arg| format!("{arg}\0")).collect::<String>().as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(&self.binary.0);
        command.arg(self.entry).stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
        let (mut child, start) = (spawn(&mut command)?, Instant::now());
        let is_long = |file: &File| file.metadata().is_ok_and(|metadata| metadata.len() > MAX_OUTPUT_BYTES);
        let status = loop {
            match child.0.try_wait()? {
                _ if start.elapsed() > self.timeout || is_long(&output) || is_long(&errors) => {
                    return Ok(Ran::TimedOut);
                }
                Some(status) => break status,
                None => {
                    thread::sleep((start.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(20)))
                }
            }
            (self.checkpoint)();
        };
        let errors = contents(errors)?;
        let words: Vec<&str> = errors.lines().filter(|line| !line.starts_with("warning: this system has no")).collect();
        // What the fn printed itself comes before how it ended.
        let end = words.iter().rposition(|line| line.contains("contract violated: ") || line.starts_with("panic "));
        let words = words[end.unwrap_or(0)..].join("\n");
        let words = words.find("contract violated: ").map_or(&*words, |start| &words[start..]);
        Ok(match (status.code(), status.signal()) {
            (Some(0), _) => Ran::Returned(contents(output)?.split('\0').map(String::from).collect()),
            (Some(NO_SANDBOX), _) if words.starts_with("error: ") => return Err(io::Error::other(words)),
            _ if words.ends_with("the program ran out of memory") => Ran::OutOfMemory,
            (Some(STOPPED), _) => Ran::Stopped(words.into()),
            (_, Some(libc::SIGSYS)) => Ran::LeftItsRow,
            _ => Ran::Stopped(format!("it ended with {status}\n{words}")),
        })
    }
}

fn spawn(command: &mut Command) -> io::Result<Running> {
    // SAFETY: it makes only system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(|| system::confine_child(MAX_BYTES)) };
    // A process that another thread was starting may for a moment hold the binary open for writing.
    for _ in 0..100 {
        match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => thread::sleep(Duration::from_millis(10)),
            other => return other.map(Running),
        }
    }
    command.spawn().map(Running)
}

fn contents(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
