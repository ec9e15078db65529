//! The commands. Each module holds one's arguments, its answer and how that answer reads as text.

mod audit;
mod battery;
mod build;
mod check;
mod emit;
mod fmt;
mod migrate;
mod new;
mod run;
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
    /// Compile a certified package to a sandboxed binary or a Rust crate, with its manifest
    Build(build::Args),
    /// Build a binary and run it
    Run(run::Args),
    /// Print what is proved and what is trusted, or recheck a build
    Audit(audit::Args),
    /// Print the package as Rust, or its proofs as SMT-LIB
    Emit(emit::Args),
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
            Command::Build(args) => format.deliver(&build::run(args, common)?),
            Command::Run(args) => run::run(args, common, format)?,
            Command::Audit(args) => audit::run(args, common, format)?,
            Command::Emit(args) => format.deliver(&emit::run(args, common)?),
            Command::Fmt(args) => format.deliver(&fmt::run(args, common)?),
            Command::Migrate(args) => format.deliver(&migrate::run(args, common)?),
            Command::New(args) => format.deliver(&new::run(args)?),
            Command::Skill => format.deliver(&skill::run()),
            Command::SolverWorker => thermite_db::serve_solver().map(|()| ExitCode::SUCCESS)?,
        })
    }
}
