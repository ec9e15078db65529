//! `forge migrate`.

use std::path::PathBuf;

use serde::Serialize;
use thermite_db::{ChangedVerdict, Finding, ItemReport, Location, Migration, Note};

use crate::{
    answer::{Answer, Failure, Fault},
    args::{self, Common},
    files::{self, Change},
    render::{self, terminal::harmless},
};

#[derive(clap::Args)]
pub struct Args {
    /// A .th file or a package [default: the package around the current folder]
    path: Option<PathBuf>,
    /// Write nothing: show what would change
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
pub struct Migrated {
    schema: &'static str,
    dry_run: bool,
    /// Whether the changes may be written.
    safe: bool,
    changed: Vec<Change>,
    left: Vec<Note>,
    #[serde(skip_serializing_if = "Option::is_none")]
    older_manifest: Option<String>,
    changed_verdicts: Vec<ChangedVerdict>,
    findings: Vec<Finding>,
}

pub fn run(args: &Args, common: &Common) -> Result<Migrated, Failure> {
    let (host, package) = args::load(args.path.as_deref(), common, common.settings())?;
    let migration = host.snapshot().migrate()?;
    let safe = migration.is_safe();
    let Migration { rewrites, left, changed_verdicts, findings, .. } = migration;
    let changed =
        if safe && !args.dry_run { files::write(&package.root, &rewrites)? } else { files::preview(&rewrites) };
    let (schema, dry_run, older_manifest) = ("thermite/migrate/1", args.dry_run, package.older_manifest);
    Ok(Migrated { schema, dry_run, safe, changed, left, older_manifest, changed_verdicts, findings })
}

fn verdict(item: &ItemReport) -> String {
    item.scope.map_or(item.status.to_string(), |scope| format!("{} at {} ({scope})", item.status, item.level))
}

fn explain(ChangedVerdict { before, after, .. }: &ChangedVerdict) -> String {
    let reason = after.findings.first().map_or(String::new(), |finding| format!(": {}", finding.message));
    render::error(&format!("`{}` is {}, and would be {}{reason}", before.item, verdict(before), verdict(after)))
}

impl Migrated {
    fn summary(&self) -> String {
        let files = render::count(self.changed.len(), "file");
        match (self.safe, self.changed.is_empty(), self.dry_run) {
            (false, ..) if self.findings.is_empty() => "nothing was written, since a verdict would change\n".to_owned(),
            (false, ..) => "nothing was written, since not all of the package could be read\n".to_owned(),
            (true, true, _) => "nothing to rewrite\n".to_owned(),
            (true, false, true) => format!("`forge migrate` would change {files} and keep every verdict\n"),
            (true, false, false) => format!("changed {files} and kept every verdict\n"),
        }
    }
}

impl Answer for Migrated {
    fn text(&self) -> String {
        let changes = self.changed.iter().map(|change| change.text("migrated"));
        let left = self.left.iter().map(|Note { message, location: Location { file, line, column, .. }, .. }| {
            format!("left as it is at {}:{line}:{column}: {message}\n", harmless(file))
        });
        let manifest = self.older_manifest.iter().map(|name| {
            format!(
                "left as it is: {}; to replace it, move its files to src/ of a `forge new` package\n",
                harmless(name)
            )
        });
        let faults = self.findings.iter().map(render::finding).chain(self.changed_verdicts.iter().map(explain));
        changes.chain(left).chain(manifest).chain(faults).chain([self.summary()]).collect()
    }

    fn fault(&self) -> Option<Fault> {
        (!self.safe).then_some(Fault::Program)
    }
}
