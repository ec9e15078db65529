//! `forge`, the command line of the Thermite toolchain.
//!
//! Each module imports only from those above it.
//!
//! | module | its job |
//! |---|---|
//! | `output` | an answer or a failure, as text or JSON, and its exit code |
//! | `options` | the flags that every command takes, and the finding of the package that is meant |
//! | `services` | git, the clients of models, and files that are written or watched |
//! | `commands` | a module for each command, which asks `thermite-db` and gives back an answer |
//! | `servers` | the same answers for an editor, for an agent, and as jobs over HTTP |
//! | `cli` | the list of commands, and their dispatch |
//!
//! This crate never decides anything about a program: every verdict is `thermite-db`'s.

mod cli;
mod commands;
mod options;
mod output;
mod servers;
mod services;

use std::{
    env,
    panic::{self, AssertUnwindSafe},
    process::ExitCode,
};

use clap::{CommandFactory, Parser};

use crate::{
    cli::Cli,
    output::answer::{Failure, Format},
};

/// The commands and their flags, for generating documents.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Does what the process's arguments ask.
pub fn main() -> ExitCode {
    keep_freed_memory();
    output::answer::record_panics();
    let cli = match Cli::try_parse_from(options::with_code_shielded(env::args_os().collect())) {
        Ok(cli) => cli,
        Err(error) => {
            let wants_json = env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json");
            return output::answer::deliver_usage(&error, Format::new(wants_json));
        }
    };
    let format = Format::new(cli.common.json);
    let run = || output::log::start().and_then(|()| cli.command.run(&cli.common, format));
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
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
