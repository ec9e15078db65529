//! The flags that every command takes, and the finding of the package that is meant.

use std::{
    env,
    ffi::OsString,
    mem::ManuallyDrop,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use clap::Args;
use thermite_db::{Host, Isolation, Package, Settings};

use crate::output::answer::{Failure, Format};

#[derive(Args, Clone)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// Print one JSON document on stdout, also on failure
    #[arg(long, global = true)]
    pub json: bool,
    /// List every item and finding, and after a move the whole goal
    #[arg(long, short, global = true)]
    verbose: bool,
    /// How many items to check at once [default: one for each core]
    #[arg(long, short, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    no_cache: bool,
    /// Where to keep proofs between runs [default: $FORGE_CACHE_DIR, else the user's cache folder]
    #[arg(long, global = true, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// How large the cached proofs may grow [default: $FORGE_CACHE_SIZE, else 2048]
    #[arg(long, global = true, value_name = "MB", env = "FORGE_CACHE_SIZE", hide_env = true)]
    #[arg(value_parser = cache_bytes)]
    cache_size: Option<u64>,
    /// The memory that each solver process may take
    #[arg(long, global = true, value_name = "MB", default_value_t = Isolation::MEGABYTES)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    solver_memory: u32,
}

/// A variable that CI does not define is often set, and empty.
fn cache_bytes(megabytes: &str) -> Result<u64, &'static str> {
    let given = megabytes.parse::<u32>().ok().filter(|megabytes| *megabytes >= 16).map(|it| u64::from(it) << 20);
    let default = megabytes.is_empty().then(|| Settings::default().cache_bytes);
    given.or(default).ok_or("this flag, and FORGE_CACHE_SIZE, take a number of megabytes from 16 up")
}

impl Common {
    pub fn format(&self) -> Format {
        match (self.json, self.verbose) {
            (true, _) => Format::Json,
            (false, true) => Format::FullText,
            (false, false) => Format::Text,
        }
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.jobs = self.jobs;
        settings.cache_bytes = self.cache_size.unwrap_or(settings.cache_bytes);
        if !self.no_cache {
            let from_environment = || env::var_os("FORGE_CACHE_DIR").filter(|dir| !dir.is_empty()).map(PathBuf::from);
            settings.cache_dir =
                self.cache_dir.clone().or_else(from_environment).or_else(thermite_db::default_cache_dir);
        }
        settings
    }

    pub fn isolation(&self) -> Result<Isolation, Failure> {
        let mut isolation = Isolation::of_this_program(&[SOLVER_WORKER])?;
        isolation.megabytes = self.solver_memory;
        Ok(isolation)
    }
}

/// `path`, or else the package around the current folder.
pub fn package_path(path: Option<&Path>) -> Result<PathBuf, Failure> {
    path.map(Path::to_path_buf).or_else(current_package).ok_or_else(|| {
        Failure::usage("there is no forge.toml here or above; name a .th file or a package, or run `forge new NAME`")
    })
}

/// Loads `path`, or else the package around the current folder. The host is never freed: exiting is quicker.
pub fn load(
    path: Option<&Path>,
    common: &Common,
    settings: Settings,
) -> Result<(ManuallyDrop<Host>, Package), Failure> {
    let path = package_path(path)?;
    let mut host = Host::isolated(settings, common.isolation()?)?;
    let package = host.load(path)?;
    Ok((ManuallyDrop::new(host), package))
}

/// Code such as `-x`, right after a hole, would be taken for a flag. A space before it changes nothing else.
pub fn with_code_shielded(mut words: Vec<OsString>) -> Vec<OsString> {
    let is_hole = |word: &str| word.rsplit_once('?').is_some_and(|(_, number)| number.parse::<u32>().is_ok());
    let is_code = |word: &str| match word.strip_prefix('-') {
        Some(rest) => {
            !rest.is_empty() && !rest.starts_with('-') && rest.trim_end_matches(|c: char| c.is_ascii_digit()) != "j"
        }
        None => false,
    };
    let first = words.iter().position(|word| word == "fill").unwrap_or(words.len());
    for at in first + 2..words.len() {
        if let Some(code) =
            words[at].to_str().filter(|word| is_code(word) && words[at - 1].to_str().is_some_and(is_hole))
        {
            words[at] = format!(" {code}").into();
        }
    }
    words
}

/// Splits `[PATH] [WORD..]`. Outside a package the first word can only be a path.
pub fn split_path(words: &[PathBuf]) -> (Option<&Path>, &[PathBuf]) {
    match words {
        [first, rest @ ..] if thermite_db::is_package_path(first) || current_package().is_none() => (Some(first), rest),
        _ => (None, words),
    }
}

fn current_package() -> Option<PathBuf> {
    thermite_db::enclosing_package(&env::current_dir().ok()?)
}

/// The hidden command under which `forge` runs itself as a solver process.
pub const SOLVER_WORKER: &str = "solver-worker";
