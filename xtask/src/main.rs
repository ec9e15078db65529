//! Chores of the Thermite workspace, run as `cargo xtask TASK`.

mod bench;
mod codegen;
mod generated;
mod skill;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

const USAGE: &str = "usage: cargo xtask TASK

  bench     time cold checks and compiled code: bench [FORGE [ONE_FUNCTION.th]], or bench --compiled [FORGE]
  codegen   regenerate the syntax kinds and the typed AST from thermite.ungram
  skill     regenerate THERMITE.skill.md and docs/language.md from xtask/templates";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let outcome = match args[..] {
        ["bench", "--compiled", ref given @ ..] if given.len() <= 1 => bench::run_compiled(given.first().copied()),
        ["bench", ref given @ ..] if given.len() <= 2 => bench::run(given.first().copied(), given.get(1).copied()),
        ["codegen"] => codegen::run(),
        ["skill"] => skill::run(),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn workspace_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}
