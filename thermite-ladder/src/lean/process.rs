//! Lean, in a process of its own for each batch of theorems.

use std::{
    io::{self, BufRead, Read, Write},
    path::PathBuf,
    process::Command,
    sync::{Mutex, OnceLock, PoisonError},
    time::{Duration, Instant},
};

use serde::Deserialize;

use super::{Route, Ruling, Script, Theorem};
use crate::solver::{
    Checkpoint,
    process::{Pipes, Process},
};

const MEGABYTES: u32 = 6_000;
const STACK_KILOBYTES: u32 = 256 << 10;
const MAX_LINE_BYTES: u64 = 16 << 20;
const PATIENCE: Duration = Duration::from_secs(10);
/// For Lean to read its library, perhaps from a cold disk.
const START_PATIENCE: Duration = Duration::from_secs(30);
/// A Lean that fails to start is not tried again for so long, or each item would wait for it in turn.
const REST: Duration = Duration::from_secs(120);
/// The wall clock allows several times what a heartbeat takes.
const PATIENCE_PER_HEARTBEAT: Duration = Duration::from_micros(1_300);
/// So many runs in a row that rule on nothing mean that Lean itself is broken.
const MAX_FRUITLESS_RUNS: usize = 2;

#[derive(Debug)]
pub struct Lean {
    program: PathBuf,
    version: OnceLock<Option<String>>,
    last_failed_start: Mutex<Option<(Instant, String)>>,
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
        Some(Lean { program, version: OnceLock::new(), last_failed_start: Mutex::default() })
    }

    /// Changes when the program does. It costs a process only behind elan, whose proxy stays as it is.
    pub fn stamp(&self) -> String {
        let is_proxy = |program: PathBuf| program.with_file_name("elan").exists() || program.ends_with("elan-init");
        let version = self.program.canonicalize().is_ok_and(is_proxy).then(|| self.version());
        format!("{:?} {:?} {version:?}", self.program, self.program.metadata().and_then(|file| file.modified()).ok())
    }

    /// Before 4.29, `bv_decide` rests on other axioms than those that a ruling allows.
    pub fn is_too_old(&self) -> bool {
        let numbers = |version: &str| Vec::from_iter(version.split([' ', '.']).filter_map(|it| it.parse::<u32>().ok()));
        self.version().is_some_and(|version| numbers(version) < vec![4, 29])
    }

    /// Whether it accepts the toolchain's own definitions and lemmas.
    pub fn try_out(&self) -> Result<(), String> {
        let theorems =
            [Route::BitVector, Route::Relax].map(|route| Theorem { uses_definitions: true, ..Theorem::probe(route) });
        self.run(&theorems, &mut Vec::new(), &|| {})
    }

    /// Such as `Lean 4.33.0`; `None` if it does not answer as Lean does.
    pub fn version(&self) -> Option<&str> {
        let ask = || {
            let line = self.start(&["--version"], PATIENCE).ok()?.ask(Vec::new(), PATIENCE, &|| {})?;
            let number =
                String::from_utf8(line).ok()?.strip_prefix("Lean (version ")?.split([',', ')']).next()?.to_owned();
            number.chars().all(|c| c.is_ascii_graphic()).then(|| format!("Lean {number}"))
        };
        self.version.get_or_init(ask).as_deref()
    }

    /// Calls `checkpoint` now and then. If that unwinds, Lean is killed.
    ///
    /// A theorem that hangs or crashes Lean costs only its own ruling: the rest of the batch is run again.
    pub fn check(&self, theorems: &[Theorem], checkpoint: Checkpoint) -> Vec<Ruling> {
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
    fn run(&self, theorems: &[Theorem], rulings: &mut Vec<Ruling>, checkpoint: Checkpoint) -> Result<(), String> {
        let script = Script::new(theorems.iter().map(|theorem| (theorem, Vec::new())));
        let patience = |theorem: &Theorem| {
            PATIENCE + PATIENCE_PER_HEARTBEAT.saturating_mul(theorem.effort.try_into().unwrap_or(u32::MAX))
        };
        let last_failure = || self.last_failed_start.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, why)) = last_failure().clone().filter(|(when, _)| when.elapsed() < REST) {
            return Err(why);
        }
        let started = self.begin(script.text, START_PATIENCE + theorems.iter().map(patience).sum(), checkpoint);
        let mut process = started.inspect_err(|why| *last_failure() = Some((Instant::now(), why.clone())))?;
        for (theorem, lines) in theorems.iter().zip(script.lines) {
            let (mut failure, deadline) = (None, Instant::now() + patience(theorem));
            rulings.push(loop {
                let message = hear(&mut process, Vec::new(), deadline, checkpoint)?;
                let is_error = message.severity == "error";
                if !lines.contains(&message.pos.line) {
                    return Err("Lean's answers are out of order".into());
                } else if message.pos.line == *lines.end() {
                    break failure
                        .unwrap_or_else(|| if is_error { Ruling::Unproved } else { theorem.audit(&message.data) });
                } else if is_error && message.data.contains("SAT solver timed out") {
                    failure = Some(Ruling::Stopped("Lean's SAT solver ran out of time".into()));
                } else if is_error {
                    failure.get_or_insert(Ruling::Unproved);
                }
            });
        }
        Ok(())
    }

    /// Hands over a script, and waits until all that stands before its theorems is checked.
    fn begin(&self, script: String, lifetime: Duration, checkpoint: Checkpoint) -> Result<Process, String> {
        let limits = [format!("--memory={MEGABYTES}"), format!("--tstack={STACK_KILOBYTES}")];
        // With one thread it prints nothing until it has checked all.
        let started = self.start(&["--json", "--stdin", "--threads=2", &limits[0], &limits[1]], lifetime);
        let mut process = started.map_err(|error| format!("Lean could not be started: {error}"))?;
        let (mut request, deadline) = (script.into_bytes(), Instant::now() + START_PATIENCE);
        loop {
            let Message { severity, data, .. } =
                hear(&mut process, std::mem::take(&mut request), deadline, checkpoint)?;
            if severity == "error" {
                let reason = data.lines().next().unwrap_or_default();
                return Err(format!("this Lean refuses the toolchain's own definitions: {reason}"));
            } else if data.trim() == Script::READY {
                return Ok(process);
            }
        }
    }

    fn start(&self, args: &[&str], lifetime: Duration) -> io::Result<Process> {
        let mut command = Command::new(&self.program);
        // Neither the package's folder nor the environment may choose a toolchain or a library.
        command.args(args).current_dir("/").env_remove("LEAN_PATH").env_remove("LEAN_SYSROOT");
        Process::spawn_with_children(command, lifetime, next_line)
    }
}

fn hear(process: &mut Process, request: Vec<u8>, deadline: Instant, checkpoint: Checkpoint) -> Result<Message, String> {
    let left = deadline.checked_duration_since(Instant::now());
    let line = left.and_then(|left| process.ask(request, left, checkpoint)).ok_or("Lean did not answer in time")?;
    serde_json::from_slice(&line).map_err(|_| "Lean ended without an answer".into())
}

/// Lean reads all its input before it writes anything.
fn next_line(pipes: &mut Pipes, script: &[u8]) -> io::Result<Vec<u8>> {
    let _ = pipes.input.take().map(|mut input| input.write_all(script));
    let mut line = Vec::new();
    pipes.output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    Ok(line)
}
