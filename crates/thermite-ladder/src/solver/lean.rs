//! Lean, in a process of its own for each batch of theorems.

use std::{
    io::{self, BufRead, Read, Write},
    path::PathBuf,
    process::Command,
    sync::OnceLock,
    time::{Duration, Instant},
};

use serde::Deserialize;

use super::process::{Pipes, Process};
use crate::kernel::{Ruling, Script, Theorem};

const MEGABYTES: u32 = 6_000;
const STACK_KILOBYTES: u32 = 256 << 10;
const MAX_LINE_BYTES: u64 = 16 << 20;
/// For Lean to start, perhaps from a cold disk, besides the time for the first theorem.
const START_PATIENCE: Duration = Duration::from_secs(10);
/// The wall clock allows several times what a heartbeat takes.
const PATIENCE_PER_HEARTBEAT: Duration = Duration::from_micros(400);
/// So many runs in a row that rule on nothing mean that Lean itself is broken.
const MAX_FRUITLESS_RUNS: usize = 2;

#[derive(Clone, Debug)]
pub struct Lean {
    program: PathBuf,
    version: OnceLock<Option<String>>,
}

#[derive(Deserialize)]
struct Message {
    severity: String,
    pos: Position,
    data: String,
}

#[derive(Deserialize)]
struct Position {
    line: usize,
}

impl Lean {
    /// The one on `PATH`. Nothing is started yet.
    pub fn find() -> Option<Lean> {
        // A relative entry of `PATH` would let the package being checked bring its own checker.
        let program = which::which_global("lean").ok().filter(|program| program.is_absolute())?;
        Some(Lean { program, version: OnceLock::new() })
    }

    /// Such as `Lean 4.33.0`; `None` if it does not answer as Lean does.
    pub fn version(&self) -> Option<&str> {
        let ask = || {
            let line = self.start(&["--version"], START_PATIENCE).ok()?.ask(Vec::new(), START_PATIENCE, &|| {})?;
            let number = String::from_utf8(line).ok()?.strip_prefix("Lean (version ")?.split([',', ')']).next()?.to_owned();
            number.chars().all(|c| c.is_ascii_graphic()).then(|| format!("Lean {number}"))
        };
        self.version.get_or_init(ask).as_deref()
    }

    /// Calls `checkpoint` now and then. If that unwinds, Lean is killed.
    ///
    /// A theorem that hangs or crashes Lean costs only its own ruling: the rest of the batch is run again.
    pub fn check(&self, theorems: &[Theorem], checkpoint: &dyn Fn()) -> Vec<Ruling> {
        let (mut rulings, mut fruitless) = (Vec::new(), 0);
        while rulings.len() < theorems.len() {
            let before = rulings.len();
            let Err(why) = self.run(&theorems[before..], &mut rulings, checkpoint) else { break };
            fruitless = if rulings.len() == before { fruitless + 1 } else { 0 };
            let lost = if fruitless == MAX_FRUITLESS_RUNS { theorems.len() } else { rulings.len() + 1 };
            rulings.resize(lost, Ruling::Stopped(why));
        }
        rulings
    }

    /// Adds a ruling for each theorem, as far as Lean gets.
    fn run(&self, theorems: &[Theorem], rulings: &mut Vec<Ruling>, checkpoint: &dyn Fn()) -> Result<(), String> {
        let script = Script::new(theorems.iter().map(|theorem| (theorem, Vec::new())));
        let patience = |theorem: &Theorem| {
            START_PATIENCE + PATIENCE_PER_HEARTBEAT.saturating_mul(theorem.effort.try_into().unwrap_or(u32::MAX))
        };
        let limits = [format!("--memory={MEGABYTES}"), format!("--tstack={STACK_KILOBYTES}")];
        let mut process = self
            .start(&["--json", "--stdin", "--threads=1", &limits[0], &limits[1]], theorems.iter().map(patience).sum())
            .map_err(|error| format!("Lean could not be started: {error}"))?;
        let mut request = script.text.into_bytes();
        for (theorem, lines) in theorems.iter().zip(script.lines) {
            let (mut failure, deadline) = (None, Instant::now() + patience(theorem));
            let ruling = loop {
                let left = deadline.checked_duration_since(Instant::now());
                let line = left.and_then(|left| process.ask(std::mem::take(&mut request), left, checkpoint));
                let line = line.ok_or("Lean did not answer in time")?;
                let message: Message = serde_json::from_slice(&line).map_err(|_| "Lean ended without an answer")?;
                let is_error = message.severity == "error";
                if message.pos.line > *lines.end() || (is_error && message.pos.line < *lines.start()) {
                    let reason = message.data.lines().next().unwrap_or_default();
                    return Err(format!("this Lean does not accept the toolchain's own text: {reason}"));
                } else if message.pos.line == *lines.end() {
                    break failure.unwrap_or_else(|| if is_error { Ruling::Unproved } else { theorem.audit(&message.data) });
                } else if is_error && message.data.contains("SAT solver timed out") {
                    failure = Some(Ruling::Stopped("Lean's SAT solver ran out of time".into()));
                } else if is_error {
                    failure.get_or_insert(Ruling::Unproved);
                }
            };
            rulings.push(ruling);
        }
        Ok(())
    }

    fn start(&self, args: &[&str], lifetime: Duration) -> io::Result<Process> {
        let mut command = Command::new(&self.program);
        // Neither the package's folder nor the environment may choose a toolchain or a library.
        command.args(args).current_dir("/").env_remove("LEAN_PATH").env_remove("LEAN_SYSROOT");
        Process::spawn_with_children(command, lifetime, next_line)
    }
}

/// Lean reads all its input before it writes anything.
fn next_line(pipes: &mut Pipes, script: &[u8]) -> io::Result<Vec<u8>> {
    let _ = pipes.input.take().map(|mut input| input.write_all(script));
    let mut line = Vec::new();
    pipes.output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    Ok(line)
}
