//! A shell command, which reads the guide and the request on stdin and prints its reply.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    os::unix::process::CommandExt,
    process::Command,
    thread,
    time::Instant,
};

use thermite_db::{
    repair::{Cancel, Reply, Request},
    review::Reviewer,
};

use super::{Limits, MAX_REPLY_BYTES, POLL, Provider, SKILL};

pub(super) struct External(pub(super) String);

impl Provider for External {
    /// Only the program: its arguments may hold a secret.
    fn name(&self) -> String {
        format!("command:{}", self.0.split_whitespace().find(|word| !word.contains('=')).unwrap_or_default())
    }

    fn kind(&self) -> Reviewer {
        Reviewer::Command
    }

    fn complete(&self, request: &Request, limits: Limits, cancel: &Cancel) -> Result<Reply, String> {
        self.run(request, limits, cancel).map_err(|error| error.to_string())
    }
}

impl External {
    /// Its streams are files, so that neither side can block the other.
    fn run(&self, request: &Request, limits: Limits, cancel: &Cancel) -> io::Result<Reply> {
        let (mut input, output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        write!(input, "{SKILL}\n{}", request.prompt)?;
        input.rewind()?;
        let mut child = Command::new("/bin/sh")
            .args(["-c", &self.0])
            .envs([("FORGE_ROLE", request.role.name()), ("FORGE_ITEM", &request.item)])
            .env("FORGE_ATTEMPT", request.attempt.to_string())
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?)
            .process_group(0)
            .spawn()?;
        let start = Instant::now();
        let is_long = |file: &File| file.metadata().is_ok_and(|metadata| metadata.len() > MAX_REPLY_BYTES);
        let why = loop {
            match child.try_wait()? {
                _ if is_long(&output) || is_long(&errors) => {
                    break format!("it printed more than {MAX_REPLY_BYTES} bytes");
                }
                Some(status) if status.success() => return Ok(Reply::new(contents(output)?, 0)),
                Some(status) => return Err(io::Error::other(format!("it ended with {status}: {}", contents(errors)?))),
                None if cancel.is_cancelled() => break "it was cancelled".into(),
                None if start.elapsed() > limits.time => break super::too_slow(limits.time),
                None => thread::sleep(POLL),
            }
        };
        if child.try_wait()?.is_none() {
            // SAFETY: it only sends a signal. The child has not been waited for, so its group's id is still its own.
            unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
            child.wait()?;
        }
        Err(io::Error::other(why))
    }
}

fn contents(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_REPLY_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
