//! `forge check`.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use thermite_db::{Level, Package, Report, Settings, Shard};

use crate::{
    answer::{Answer, Failure, Fault, Format},
    args::{self, Common},
    render::{self, progress::Bar, sarif::Sarif},
};

#[derive(clap::Args)]
#[command(override_usage = "forge check [OPTIONS] [PATH] [ITEM]...")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    checking: Checking,
    /// Check only part I of N of the items. Copied together, the parts' caches answer a whole check
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print the findings as SARIF 2.1, for code scanning
    #[arg(long)]
    sarif: bool,
}

/// How to check.
#[derive(clap::Args)]
pub struct Checking {
    #[command(flatten)]
    effort: Effort,
    /// Fail if an item is below this level, from L0 to L4 [default: forge.toml's min-level]
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    min_level: Option<Level>,
    /// Proofs only, with no test that contracts say something. The report says so
    #[arg(long)]
    no_battery: bool,
}

impl Checking {
    pub fn settings(&self, common: &Common) -> Settings {
        let mut settings = self.effort.apply(common.settings());
        settings.min_level = self.min_level;
        settings.battery = !self.no_battery;
        settings
    }
}

/// What to check.
#[derive(clap::Args)]
pub struct Selection {
    /// A .th file or a package [default: the package around the current folder], then the items to check, with what
    /// they depend on [default: all]
    #[arg(value_name = "PATH|ITEM")]
    words: Vec<PathBuf>,
}

/// How hard to check.
#[derive(clap::Args)]
pub struct Effort {
    /// The rung to aim for: l2 only checks each fn within bounds, l3 proves, and l4 has Lean check the proofs too
    /// [default: l3, and l4 for @bv clauses and nested quantifiers if Lean is installed]
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    level: Option<Level>,
    /// The solver's time for one obligation. It is counted in work units, so verdicts do not depend on the machine
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    budget: Duration,
    /// The share of a body's mutants that its contract must catch [default: forge.toml's mutation-floor, else 0.6]
    #[arg(long, value_name = "SHARE")]
    mutation_floor: Option<f64>,
}

impl Effort {
    pub fn apply(&self, mut settings: Settings) -> Settings {
        (settings.level, settings.lean) = (self.level.unwrap_or(Level::L3), self.level.is_none());
        settings.budget = self.budget;
        settings.mutation_floor = self.mutation_floor;
        settings
    }
}

impl Selection {
    pub fn path(&self) -> Option<&Path> {
        args::split_path(&self.words).0
    }

    pub fn items(&self) -> Vec<String> {
        args::split_path(&self.words).1.iter().map(|item| item.to_string_lossy().into_owned()).collect()
    }

    pub fn check(
        &self,
        common: &Common,
        settings: Settings,
        shard: Option<Shard>,
    ) -> Result<(Report, Package), Failure> {
        let items = self.items();
        let items: Vec<&str> = items.iter().map(String::as_str).collect();
        if shard.is_some() && !items.is_empty() {
            return Err(Failure::usage("--shard takes a part of the whole package; name no item with it"));
        }
        let (host, package) = args::load(self.path(), common, settings)?;
        let (snapshot, bar) = (host.snapshot(), Bar::new());
        let report = match shard {
            Some(shard) => snapshot.check_shard(shard, |progress| bar.show(progress))?,
            None => snapshot.check_items(&items, |progress| bar.show(progress))?,
        };
        Ok((report, package))
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above zero")
}

fn level(text: &str) -> Result<Level, &'static str> {
    Level::ALL.iter().copied().find(|level| level.name().eq_ignore_ascii_case(text)).ok_or("expected one of L0 to L4")
}

pub fn run(args: &Args, common: &Common, format: Format) -> Result<ExitCode, Failure> {
    let (report, package) = args.selection.check(common, args.checking.settings(common), args.shard)?;
    Ok(if args.sarif { Format::Json.deliver(&Sarif::new(&report, &package)) } else { format.deliver(&report) })
}

impl Answer for Report {
    fn text(&self) -> String {
        render::report(self)
    }

    fn fault(&self) -> Option<Fault> {
        (!self.passed).then_some(Fault::Program)
    }
}
