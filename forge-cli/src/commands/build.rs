//! `forge build`.

use std::{mem::ManuallyDrop, path::PathBuf};

use serde::Serialize;
use thermite_db::{Build, Host, Level, Manifest, Package, Report, Settings, Target};

use super::check::Effort;
use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault},
        render::{self, terminal::harmless},
    },
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub source: PackageArgs,
    #[command(flatten)]
    kind: Kind,
    /// The binary's file, or the crate's folder [default: target/bin/NAME, target/lib/NAME or target/kernel/NAME]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// From a build.rs: write the library to $OUT_DIR/NAME.rs as a module, and tell cargo what to watch
    #[arg(long, conflicts_with_all = ["entry", "lib", "target", "out"])]
    pub build_script: bool,
}

/// A whole package, and how hard to check it.
#[derive(clap::Args)]
pub struct PackageArgs {
    /// A .th file or a package [default: the package around the current folder]
    path: Option<PathBuf>,
    #[command(flatten)]
    effort: Effort,
}

impl PackageArgs {
    pub fn load(&self, common: &Common) -> Result<(ManuallyDrop<Host>, Package), Failure> {
        options::load(self.path.as_deref(), common, self.settings(common))
    }

    pub fn settings(&self, common: &Common) -> Settings {
        self.effort.apply(common.settings())
    }
}

/// What to build.
#[derive(clap::Args)]
pub struct Kind {
    /// The fn that a binary runs [default: main, or the only fn]
    #[arg(long, value_name = "FN", conflicts_with_all = ["lib", "target"])]
    entry: Option<String>,
    /// A Rust crate that exports the public fns
    #[arg(long)]
    lib: bool,
    /// A no_std crate, with no effect that needs an operating system
    #[arg(long, value_name = "kernel", value_parser = ["kernel"], hide_possible_values = true)]
    target: Option<String>,
}

impl Kind {
    pub fn target(&self) -> Target {
        match (&self.target, self.lib) {
            (Some(_), _) => Target::Kernel,
            (None, true) => Target::Library,
            (None, false) => Target::Binary { entry: self.entry.clone() },
        }
    }
}

#[derive(Serialize)]
pub struct Built {
    schema: &'static str,
    passed: bool,
    #[serde(flatten)]
    written: Option<Written>,
    report: Report,
}

#[derive(Serialize)]
struct Written {
    artifact: String,
    manifest_file: String,
    manifest: Manifest,
}

impl Built {
    pub fn refused(report: Report) -> Built {
        Built { schema: "thermite/build/1", passed: false, written: None, report }
    }

    /// `place` is given the artifact's default path.
    pub fn write(build: Build, place: impl FnOnce(PathBuf) -> Result<PathBuf, Failure>) -> Result<Built, Failure> {
        let Some(artifact) = build.artifact else { return Ok(Built::refused(build.report)) };
        let out = place(artifact.default_path())?;
        let manifest_file = artifact.write(&out)?.display().to_string();
        let written =
            Written { artifact: out.display().to_string(), manifest_file, manifest: artifact.manifest().clone() };
        Ok(Built { passed: true, written: Some(written), ..Built::refused(build.report) })
    }
}

pub fn run(args: &Args, common: &Common) -> Result<Built, Failure> {
    let (host, package) = args.source.load(common)?;
    let build = host.snapshot().build(&args.kind.target())?;
    Built::write(build, |default| Ok(args.out.clone().unwrap_or_else(|| package.root.join(default))))
}

impl Answer for Built {
    fn text(&self) -> String {
        let Some(Written { artifact, manifest_file, manifest }) = &self.written else {
            return render::refusal(&self.report) + "nothing was built\n";
        };
        let statement = &manifest.statement;
        let unproved = statement.items.iter().filter(|item| item.level < Level::L3).count();
        let checked = if unproved == 0 {
            String::new()
        } else {
            format!("; {} checked at run time, not proved", render::count(unproved, "fn"))
        };
        let advice = self
            .report
            .items
            .iter()
            .flat_map(|item| &item.findings)
            .filter(|it| it.kind != thermite_db::FindingKind::StrongerContract);
        let advice: String = advice.map(render::finding).collect();
        let (artifact, manifest_file) = (harmless(artifact), harmless(manifest_file));
        format!(
            "{advice}built {artifact} (level {}, {}{checked})\nwrote {manifest_file}\n",
            statement.level, statement.scope
        )
    }

    fn fault(&self) -> Option<Fault> {
        (!self.passed).then(|| Fault::behind(self.report.all_findings()))
    }
}
