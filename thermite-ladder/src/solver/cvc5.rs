//! cvc5, in a process of its own for each query.

use std::{
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::{self, Read, Write},
    path::PathBuf,
    process::Command,
};

use super::{
    Answer, Checkpoint, Outcome, Query, Solver,
    process::{Pipes, Process},
};

/// So many of our work units take about as long as one of cvc5's resource units.
const WORK_PER_RESOURCE: u64 = 20;
const HEAD_BYTES: u64 = 4_096;
const MAX_OUTPUT_BYTES: u64 = 4_096;

/// It answers whatever the strategy, and gives no model.
#[derive(Clone, Debug)]
pub struct Cvc5 {
    program: PathBuf,
    identity: String,
    megabytes: u32,
}

impl Cvc5 {
    /// The one on `PATH`, to be run with at most this much memory. Nothing is started yet.
    pub fn find(megabytes: u32) -> Option<Cvc5> {
        // A relative entry of `PATH` would let the package being checked bring its own solver.
        let program = which::which_global("cvc5").ok().filter(|program| program.is_absolute())?;
        // A program's head holds its build id. Its place and its time would differ between machines that share a store.
        let (length, mut head) = (fs::metadata(&program).ok()?.len(), Vec::new());
        fs::File::open(&program).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
        let identity = format!("cvc5 {length} {:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(head));
        Some(Cvc5 { program, identity, megabytes })
    }

    /// Changes when the program does. Asking for its version would cost every run a process.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// Such as `cvc5 1.0.3`.
    pub fn version(&self) -> String {
        let output =
            Command::new(&self.program).arg("--version").output().map(|output| output.stdout).unwrap_or_default();
        let output = String::from_utf8_lossy(&output);
        let number = output.split_whitespace().find(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        format!("cvc5 {}", number.unwrap_or("of an unknown version"))
    }

    fn run(&self, query: &Query, checkpoint: Checkpoint) -> Option<Vec<u8>> {
        let mut command = Command::new(&self.program);
        command.args(["--lang=smt2", "--nl-ext-tplanes"]);
        command.arg(format!("--seed={}", query.seed));
        command.arg(format!("--rlimit-per={}", query.budget.div_ceil(WORK_PER_RESOURCE).max(1)));
        let script = format!("(set-logic ALL)\n{}(check-sat)\n(get-info :reason-unknown)\n", query.text);
        let mut process = Process::spawn(command, u64::from(self.megabytes) << 20, exchange).ok()?;
        process.ask(script.into_bytes(), query.backstop(), checkpoint)
    }
}

impl Solver for Cvc5 {
    fn solve(&self, query: &Query) -> Answer {
        self.solve_watched(query, &|| {})
    }

    fn solve_watched(&self, query: &Query, checkpoint: Checkpoint) -> Answer {
        let output = self.run(query, checkpoint).unwrap_or_default();
        let outcome = outcome(&String::from_utf8_lossy(&output));
        let work = if outcome == Outcome::OutOfBudget { query.budget } else { 0 };
        Answer { work, ..Answer::bare(outcome) }
    }
}

fn exchange(pipes: &mut Pipes, script: &[u8]) -> io::Result<Vec<u8>> {
    // It stops reading at an error, which its output then tells of.
    let _ = pipes.input.take().map(|mut input| input.write_all(script));
    let mut output = Vec::new();
    pipes.output.by_ref().take(MAX_OUTPUT_BYTES).read_to_end(&mut output)?;
    Ok(output)
}

/// Only the first word is a verdict, so none that follows an error is believed.
fn outcome(output: &str) -> Outcome {
    let mentions = |word| output.to_ascii_lowercase().contains(word);
    match output.split_whitespace().next() {
        Some("unsat") => Outcome::Unsat,
        Some("sat") => Outcome::Sat,
        Some("unknown") if mentions("resourceout") => Outcome::OutOfBudget,
        Some("unknown") if mentions("incomplete") => Outcome::GaveUp,
        Some("(error") if !mentions("alloc") && !mentions("memory") => Outcome::Refused(output.trim().to_owned()),
        _ => Outcome::Stopped,
    }
}
