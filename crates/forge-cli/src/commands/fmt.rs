//! `forge fmt`.

use std::{path::PathBuf, time::Duration};

use serde::Serialize;
use similar::TextDiff;
use thermite_db::{Finding, Formatting, Location, Rewrite};

use crate::{
    answer::{Answer, Failure, Fault},
    args::{self, Common},
    files,
    render::{self, terminal::harmless},
};

/// After this long, a diff is finished coarsely.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    /// A .th file or a package [default: the package around the current folder]
    path: Option<PathBuf>,
    /// Write nothing: show what would change, and fail if anything would
    #[arg(long)]
    check: bool,
}

#[derive(Serialize)]
pub struct Formatted {
    schema: &'static str,
    check: bool,
    changed: Vec<Change>,
    unparsed: Vec<Location>,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Change {
    file: String,
    /// With `--check` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

pub fn run(args: &Args, common: &Common) -> Result<Formatted, Failure> {
    let (host, package) = args::load(args.path.as_deref(), common.settings())?;
    let Formatting { rewrites, unparsed, findings, .. } = host.snapshot().format()?;
    if !args.check {
        for Rewrite { file, before, after, .. } in &rewrites {
            files::replace(&package.root.join(file), before, after)
                .map_err(|error| Failure::usage(format!("cannot write {file}: {error}")))?;
        }
    }
    let change = |rewrite: &Rewrite| Change { file: rewrite.file.clone(), diff: args.check.then(|| diff(rewrite)) };
    let changed = rewrites.iter().map(change).collect();
    Ok(Formatted { schema: "thermite/fmt/1", check: args.check, changed, unparsed, findings })
}

fn diff(Rewrite { file, before, after, .. }: &Rewrite) -> String {
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(before, after);
    diff.unified_diff().header(file, file).to_string()
}

impl Answer for Formatted {
    fn text(&self) -> String {
        let changes = self.changed.iter().map(|change| match &change.diff {
            Some(diff) => render::diff(diff),
            None => format!("formatted {}\n", harmless(&change.file)),
        });
        let unparsed = self.unparsed.iter().map(|Location { file, line, column, .. }| {
            format!("left as it is: the item with a syntax error at {}:{line}:{column}\n", harmless(file))
        });
        let verdict = (self.check && !self.changed.is_empty())
            .then(|| format!("`forge fmt` would change {}\n", render::count(self.changed.len(), "file")));
        self.findings.iter().map(render::finding).chain(changes).chain(unparsed).chain(verdict).collect()
    }

    fn fault(&self) -> Option<Fault> {
        (!self.findings.is_empty() || (self.check && !self.changed.is_empty())).then_some(Fault::Program)
    }
}
