//! `forge fmt`.

use std::path::PathBuf;

use serde::Serialize;
use thermite_db::{Finding, Formatting, Location};

use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault},
        render::{self, Change, terminal::harmless},
    },
    services::files,
};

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

pub fn run(args: &Args, common: &Common) -> Result<Formatted, Failure> {
    let (host, package) = options::load(args.path.as_deref(), common, common.settings())?;
    let Formatting { rewrites, unparsed, findings, .. } = host.snapshot().format()?;
    let changed = if args.check { files::preview(&rewrites) } else { files::write(&package.root, &rewrites)? };
    Ok(Formatted { schema: "thermite/fmt/1", check: args.check, changed, unparsed, findings })
}

impl Answer for Formatted {
    fn text(&self) -> String {
        let changes = self.changed.iter().map(|change| change.text("formatted"));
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
