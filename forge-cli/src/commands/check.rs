//! `forge check`.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use serde::Serialize;
use thermite_db::{Level, Report, Settings, Shard, Snapshot};

use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault, Format},
        render::{self, progress::narrated, sarif::Sarif},
    },
    services::git,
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
    /// Report only on the items that differ from a git revision [default: HEAD], and on all that depend on them
    #[arg(long, value_name = "REV", num_args = 0..=1, require_equals = true, default_missing_value = "HEAD")]
    #[arg(conflicts_with = "shard")]
    changes: Option<String>,
    /// Check what git's HEAD holds, whatever the working tree does
    #[arg(long)]
    committed: bool,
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
    /// A .th file or a package [default: the package around the current folder], then the items to work on
    /// [default: all]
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
    /// The solver's time for one obligation; an item gets about twice that in all. It is counted in work units, so verdicts do not depend on the machine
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
        options::split_path(&self.words).0
    }

    pub fn items(&self) -> Vec<String> {
        options::split_path(&self.words).1.iter().map(|item| item.to_string_lossy().into_owned()).collect()
    }

    pub fn check(&self, snapshot: &Snapshot) -> Result<Report, Failure> {
        let items = self.items();
        let items: Vec<&str> = items.iter().map(String::as_str).collect();
        Ok(narrated(snapshot.activity(), |tell| snapshot.check_items(&items, tell))?)
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above zero")
}

fn level(text: &str) -> Result<Level, &'static str> {
    Level::ALL.iter().copied().find(|level| level.name().eq_ignore_ascii_case(text)).ok_or("expected one of L0 to L4")
}

pub fn run(args: &Args, common: &Common, format: Format) -> Result<ExitCode, Failure> {
    let (path, settings) = (options::package_path(args.selection.path())?, args.checking.settings(common));
    let is_a_part = args.shard.map(|_| "--shard").or(args.changes.as_ref().map(|_| "--changes"));
    if let Some(flag) = is_a_part.filter(|_| !args.selection.items().is_empty()) {
        return Err(Failure::usage(format!("{flag} takes a part of the whole package; name no item with it")));
    }
    let committed = args.committed.then(|| git::load(&path, "HEAD", common, settings.clone())).transpose()?;
    let missing = || Failure::usage(format!("HEAD has no package or file at {}; commit it first", path.display()));
    let (snapshot, package) = match &committed {
        Some(version) => (version.host.snapshot(), version.package.clone().ok_or_else(missing)?),
        None => {
            options::load(Some(&path), common, settings.clone()).map(|(host, package)| (host.snapshot(), package))?
        }
    };
    let older =
        args.changes.as_deref().map(|revision| git::load_older(&path, revision, common, settings)).transpose()?;
    let report = match (args.shard, &older) {
        (Some(shard), _) => narrated(snapshot.activity(), |tell| snapshot.check_shard(shard, tell))?,
        (_, Some(older)) => narrated(snapshot.activity(), |tell| snapshot.check_changes(&older.host.snapshot(), tell))?,
        _ => args.selection.check(&snapshot)?,
    };
    if args.sarif {
        return Ok(Format::Json.deliver(&Sarif::new(&report, &package)));
    }
    let [commit, changes_since] = [&committed, &older].map(|version| version.as_ref().map(|it| it.commit.clone()));
    Ok(format.deliver(&Checked { report, commit, changes_since }))
}

/// A report that says so if it is not about all of the working tree.
#[derive(Serialize)]
struct Checked {
    #[serde(flatten)]
    report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes_since: Option<String>,
}

impl Checked {
    fn with_caveats(&self, report: String) -> String {
        let mut text = match self.changes_since.as_deref().map(render::commit) {
            Some(old) if self.report.passed && self.report.items.is_empty() => {
                format!("no item is affected by a change since {old}\n")
            }
            Some(old) => format!("{report}this covers only what the changes since {old} affect\n"),
            None => report,
        };
        text.extend(
            self.commit
                .iter()
                .map(|it| format!("this is about the commit {}, not the working tree\n", render::commit(it))),
        );
        text
    }
}

impl Answer for Checked {
    fn text(&self) -> String {
        self.with_caveats(self.report.text())
    }

    fn full_text(&self) -> String {
        self.with_caveats(self.report.full_text())
    }

    fn fault(&self) -> Option<Fault> {
        self.report.fault()
    }
}

impl Answer for Report {
    fn text(&self) -> String {
        render::brief(self)
    }

    fn full_text(&self) -> String {
        render::report(self)
    }

    fn fault(&self) -> Option<Fault> {
        (!self.passed).then(|| Fault::behind(self.all_findings()))
    }
}
