//! `forge`, the command line of the Thermite toolchain.
//!
//! | module | its job |
//! |---|---|
//! | `args` | the flags that every command takes, and the finding of the package that is meant |
//! | `commands` | a module for each command, which asks `thermite-db` and gives back an answer |
//! | `answer` | an answer or a failure, as text or JSON, and its exit code |
//! | `lsp`, `mcp` | the same answers for an editor, and for an agent |
//! | `models`, `serve` | the proposers of a repair; repairs as jobs, over HTTP |
//! | `files`, `watcher` | changes to files, written or shown as a diff; noticing those of others |
//! | `git` | a package as a revision has it |
//! | `render` | findings and reports as text; progress; what is safe to show on a terminal |
//!
//! This crate never decides anything about a program: every verdict is `thermite-db`'s.

mod answer;
mod args;
mod commands;
mod files;
mod git;
mod lsp;
mod mcp;
mod models;
mod render;
mod serve;
mod watcher;

use std::{
    env,
    panic::{self, AssertUnwindSafe},
    process::ExitCode,
};

use clap::{CommandFactory, Parser};

use crate::{
    answer::{Failure, Format},
    args::Cli,
};

/// The commands and their flags, for generating documents.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Does what the process's arguments ask.
pub fn main() -> ExitCode {
    keep_freed_memory();
    answer::record_panics();
    let cli = match Cli::try_parse_from(args::with_code_shielded(env::args_os().collect())) {
        Ok(cli) => cli,
        Err(error) => {
            let wants_json = env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json");
            return answer::deliver_usage(&error, Format::new(wants_json));
        }
    };
    let format = Format::new(cli.common.json);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| cli.command.run(&cli.common, format)));
    outcome.unwrap_or_else(|_| Err(Failure::panicked())).unwrap_or_else(|failure| format.deliver(&failure))
}

/// Each query has a Z3 context of its own, of some 17 MB. Handed back to the kernel, that is faulted in again each time.
fn keep_freed_memory() {
    #[cfg(target_env = "gnu")]
    for (threshold, bytes) in [(libc::M_MMAP_THRESHOLD, 32 << 20), (libc::M_TRIM_THRESHOLD, 64 << 20)] {
        // SAFETY: it only sets a number, and no other thread runs yet.
        unsafe { libc::mallopt(threshold, bytes) };
    }
}
