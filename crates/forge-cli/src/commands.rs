//! The commands. Each module holds one's arguments, its answer and how that answer reads as text.

mod battery;
mod check;
mod fmt;
mod migrate;
mod new;
mod skill;

use std::process::ExitCode;

use clap::Subcommand;

use crate::{
    answer::{Failure, Format},
    args::Common,
};

/// The hidden command under which `forge` runs itself as a solver process.
pub const SOLVER_WORKER: &str = "solver-worker";

#[derive(Subcommand)]
pub enum Command {
    /// Prove each item against its contract
    Check(check::Args),
    /// Show each change to a body that its contract does not catch
    Battery(battery::Args),
    /// Give the source files the one layout
    Fmt(fmt::Args),
    /// Rewrite older spellings, unless a verdict would change
    Migrate(migrate::Args),
    /// Make a package that checks
    New(new::Args),
    /// Print the guide to the language, written for an agent
    Skill,
    #[command(name = SOLVER_WORKER, hide = true)]
    SolverWorker,
}

impl Command {
    pub fn run(&self, common: &Common, format: Format) -> Result<ExitCode, Failure> {
        Ok(match self {
            Command::Check(args) => format.deliver(&check::run(args, common)?),
            Command::Battery(args) => format.deliver(&battery::run(args, common)?),
            Command::Fmt(args) => format.deliver(&fmt::run(args, common)?),
            Command::Migrate(args) => format.deliver(&migrate::run(args, common)?),
            Command::New(args) => format.deliver(&new::run(args)?),
            Command::Skill => format.deliver(&skill::run()),
            Command::SolverWorker => thermite_db::serve_solver().map(|()| ExitCode::SUCCESS)?,
        })
    }
}
