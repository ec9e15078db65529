//! Running an agent's program: within a time, within a length of output, and by default away from files and the network.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    process::{Command, Output},
    thread,
    time::{Duration, Instant},
};

use thermite_db::{Cancel, ItemReport};

use super::POLL;
use crate::{commands::run::Ran, output::answer::Failure};

const MAX_OUTPUT_BYTES: u64 = 1 << 20;
/// The effects that reach nothing but the call's own arguments and answer.
const CONTAINED: [&str; 9] =
    ["pure", "alloc", "panic", "diverge", "time", "rand", "read(stdin)", "write(stdout)", "write(stderr)"];

/// An agent writes the row, so with any other it could read and write whatever the user can.
pub(super) fn require_contained(function: &ItemReport) -> Result<(), Failure> {
    let Some(effect) = function.effects.iter().find(|effect| !CONTAINED.contains(&effect.as_str())) else {
        return Ok(());
    };
    Err(Failure::usage(format!(
        "`{}` has `fx {effect}`, which this server does not run; pass data on stdin, or ask the user to start it as `forge mcp --allow-effects`",
        function.item
    )))
}

/// Its streams are files, so that neither side can block the other.
pub(super) fn run(mut command: Command, input: &str, time: Duration, cancel: &Cancel) -> io::Result<Ran> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let (mut child, start) =
        (command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?, Instant::now());
    let is_long = |file: &File| file.metadata().is_ok_and(|metadata| metadata.len() > MAX_OUTPUT_BYTES);
    let stopped = loop {
        match child.try_wait()? {
            _ if is_long(&stdout) || is_long(&stderr) => {
                break Some(format!("it wrote more than {MAX_OUTPUT_BYTES} bytes"));
            }
            Some(_) => break None,
            None if cancel.is_cancelled() => break Some("the call was cancelled".into()),
            None if start.elapsed() > time => {
                break Some(format!("it ran for more than {time:?}; `seconds` sets that"));
            }
            None => thread::sleep(POLL),
        }
    };
    child.kill()?;
    Ok(Ran::new(Output { status: child.wait()?, stdout: contents(stdout)?, stderr: contents(stderr)? }, stopped))
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}
