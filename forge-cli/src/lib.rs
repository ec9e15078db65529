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

// What only a missing feature uses is left to the linker.
#![cfg_attr(not(all(feature = "models", feature = "serve")), allow(dead_code, unused_imports))]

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
    thermite_db::system::keep_freed_memory();
    output::answer::record_panics();
    let cli = match Cli::try_parse_from(options::with_code_shielded(env::args_os().collect())) {
        Ok(cli) => cli,
        Err(error) => {
            let wants_json = env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json");
            return output::answer::deliver_usage(&error, if wants_json { Format::Json } else { Format::Text });
        }
    };
    let format = cli.common.format();
    let run = || output::log::start().and_then(|()| cli.command.run(&cli.common, format));
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    outcome.unwrap_or_else(|_| Err(Failure::panicked())).unwrap_or_else(|failure| format.deliver(&failure))
}
