//! The commands and their dispatch.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[cfg(feature = "serve")]
use crate::servers::serve;
use crate::{
    commands::{
        audit, battery, build, build_script, cache, check, completions, compose, diff, doc, doctor, emit, explore, fmt,
        goal, hunt, lock, new, repair, review, run, skill, test, watch,
    },
    options::{Common, SOLVER_WORKER},
    output::answer::{Failure, Format},
    servers::{lsp, mcp},
};

#[derive(Subcommand)]
pub enum Command {
    /// Prove each item against its contract
    Check(check::Args),
    /// Show what is given and wanted at an item's holes, and the state of each obligation
    Goal(goal::GoalArgs),
    /// Put code in a hole, and show the new goal
    Fill(goal::FillArgs),
    /// Replace what an address names, and show the new goal
    Edit(goal::ReplaceArgs),
    /// Add items, a clause or statements after an address, and show the new goal
    InsertAfter(goal::InsertArgs),
    /// Take out an item, a clause or a statement, and show the new goal
    Remove(goal::RemoveArgs),
    /// Show each change to a body that its contract does not catch
    Battery(battery::Args),
    /// Find the invariants, measures and lemmas that items lack, and show them as a diff
    Repair(repair::Args),
    /// Have a model draft a contract for a task, and then code that is proved against it
    Solve(repair::SolveArgs),
    /// Show the contracts alone, and keep the answers to "is this what was meant?"
    Review(review::Args),
    /// Run compiled fns on generated inputs, to check their contracts, laws and determinism
    Test(test::Args),
    /// Prove or search the state machines of forge.toml, and show the shortest violating trace
    Explore(explore::Args),
    /// Check and search a system of machines, and write its wires as fns
    Compose(compose::Args),
    /// Spend a time budget looking for faults where assurance is lowest
    Hunt(hunt::Args),
    /// Show which contracts are stronger or weaker than at a git revision
    Diff(diff::Args),
    /// Compile a certified package to a sandboxed binary or a Rust crate, with its manifest
    Build(build::Args),
    /// Build a binary and run it
    Run(run::Args),
    /// Print what is proved and what is trusted, or recheck a build
    Audit(audit::Args),
    /// Print the package as Rust, for Verus or Kani, or its proofs as SMT-LIB or Lean
    Emit(emit::Args),
    /// Print the public contracts of this package, a dependency, `std` or `builtin`, with no bodies
    Doc(doc::Args),
    /// Pin each dependency in forge.lock as it now is
    Lock(lock::Args),
    /// Give the source files the one layout
    Fmt(fmt::Args),
    /// Make a package that checks
    New(new::Args),
    /// Check again whenever a file changes
    Watch(watch::Args),
    /// Serve an editor, by the Language Server Protocol on stdio
    Lsp(lsp::Args),
    /// Serve an agent, by the Model Context Protocol on stdio
    Mcp(mcp::Args),
    /// Run repairs as background jobs, over HTTP
    #[cfg(feature = "serve")]
    Serve(serve::Args),
    /// Print the guide to the language, written for an agent
    Skill(skill::Args),
    /// Show which tools were found, and how to get the rest
    Doctor,
    /// Show the cache's size, or empty it
    Cache(cache::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    #[command(name = SOLVER_WORKER, hide = true)]
    SolverWorker,
}

impl Command {
    pub fn run(&self, common: &Common, format: Format) -> Result<ExitCode, Failure> {
        Ok(match self {
            Command::Check(args) => check::run(args, common, format)?,
            Command::Goal(args) => format.deliver(&goal::goal(args, common)?),
            Command::Fill(args) => format.deliver(&goal::fill(args, common)?),
            Command::Edit(args) => format.deliver(&goal::replace(args, common)?),
            Command::InsertAfter(args) => format.deliver(&goal::insert_after(args, common)?),
            Command::Remove(args) => format.deliver(&goal::remove(args, common)?),
            Command::Watch(args) => watch::run(args, common, format)?,
            Command::Lsp(args) => lsp::run(args, common)?,
            Command::Mcp(args) => mcp::run(args, common)?,
            Command::Battery(args) => format.deliver(&battery::run(args, common)?),
            Command::Repair(args) => format.deliver(&repair::repair(args, common)?),
            Command::Solve(args) => format.deliver(&repair::solve(args, common)?),
            Command::Review(args) => format.deliver(&review::run(args, common)?),
            #[cfg(feature = "serve")]
            Command::Serve(args) => serve::run(args, common, format)?,
            Command::Test(args) => format.deliver(&test::run(args, common)?),
            Command::Explore(args) => explore::run(args, common, format)?,
            Command::Compose(args) => format.deliver(&compose::run(args, common)?),
            Command::Hunt(args) => format.deliver(&hunt::run(args, common)?),
            Command::Diff(args) => format.deliver(&diff::run(args, common)?),
            Command::Build(args) if args.build_script => format.deliver(&build_script::run(&args.source, common)?),
            Command::Build(args) => format.deliver(&build::run(args, common)?),
            Command::Run(args) => run::run(args, common, format)?,
            Command::Audit(args) => audit::run(args, common, format)?,
            Command::Emit(args) => format.deliver(&emit::run(args, common)?),
            Command::Doc(args) => format.deliver(&doc::run(args, common)?),
            Command::Lock(args) => format.deliver(&lock::run(args, common)?),
            Command::Fmt(args) => format.deliver(&fmt::run(args, common)?),
            Command::New(args) => format.deliver(&new::run(args)?),
            Command::Skill(args) => format.deliver(&skill::run(args)?),
            Command::Doctor => format.deliver(&doctor::run(common)),
            Command::Cache(args) => format.deliver(&cache::run(args, common)?),
            Command::Completions(args) => {
                format.deliver(&completions::run(args, &<Cli as clap::CommandFactory>::command()))
            }
            Command::SolverWorker => thermite_db::serve_solver().map(|()| ExitCode::SUCCESS)?,
        })
    }
}

/// Proves Thermite programs against their contracts
#[derive(Parser)]
#[command(name = "forge", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}
