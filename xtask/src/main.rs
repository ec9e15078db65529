//! Chores of the Thermite workspace, run as `cargo xtask TASK`.

mod bench;
mod codegen;
mod dist;
mod generated;
mod layers;
mod skill;

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const USAGE: &str = "usage: cargo xtask TASK

  bench     measure the ratios of docs/performance.md: bench [--forge FORGE] [--against OLDER] [SECTION..]
  codegen   regenerate the syntax kinds and the typed AST from thermite.ungram
  dist      write a wheel of forge, and an archive of forge and Z3, to target/dist
  layers    check the imports of each layer, and print the size of the trusted ones
  skill     regenerate THERMITE.skill.md and docs/language.md from xtask/templates";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let outcome = match args[..] {
        ["bench", ref rest @ ..] => bench::run(rest),
        ["codegen"] => codegen::run(),
        ["dist"] => dist::run(),
        ["layers"] => layers::run(),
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

fn target_folder() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or_else(|| workspace_root().join("target"), PathBuf::from)
}

/// Builds `forge`, with these flags, and gives its path.
fn build_release(flags: &[&str]) -> Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--release", "--locked"]).args(flags).current_dir(workspace_root());
    if cargo.status()?.success() {
        Ok(target_folder().join("release/forge"))
    } else {
        Err("the release build failed".into())
    }
}
