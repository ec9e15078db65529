//! `forge diff`.

use std::path::PathBuf;

use serde::Serialize;
use thermite_db::{Package, Snapshot, diff::Diff};

use super::check::Effort;
use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault},
        render,
    },
    services::git,
};

#[derive(clap::Args)]
pub struct Args {
    /// The git revision to compare the working tree with, as it was where their histories part
    #[arg(value_name = "REV")]
    revision: String,
    /// A .th file or a package [default: the package around the current folder]
    path: Option<PathBuf>,
    /// Fail unless every contract is proved no weaker, and nothing else is worse
    #[arg(long)]
    deny_weakening: bool,
    /// Compare with REV itself, and not with its merge base with HEAD
    #[arg(long)]
    no_merge_base: bool,
    #[command(flatten)]
    effort: Effort,
}

#[derive(Serialize)]
pub struct Compared {
    schema: &'static str,
    /// Absent if the comparison is with an earlier state that a server has kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
    /// Whether the revision lacks the package.
    is_new: bool,
    #[serde(flatten)]
    diff: Diff,
    #[serde(skip)]
    denies_weakening: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<Compared, Failure> {
    let (path, settings) = (options::package_path(args.path.as_deref())?, args.effort.apply(common.settings()));
    let (host, package) = options::load(Some(&path), common, settings.clone())?;
    let base = if args.no_merge_base { git::Base::Itself } else { git::Base::MergeBase };
    let older = git::load_base(&path, &args.revision, base, common, settings)?;
    Ok(Compared { denies_weakening: args.deny_weakening, ..Compared::with_commit(&host.snapshot(), &package, older)? })
}

impl Compared {
    pub fn with_commit(newer: &Snapshot, package: &Package, older: git::Version) -> Result<Compared, Failure> {
        older.require_none_ignored(newer, package)?;
        let compared = Compared::with_the_start(newer, &older.host.snapshot())?;
        Ok(Compared { commit: Some(older.commit), is_new: older.package.is_none(), ..compared })
    }

    pub fn with_the_start(newer: &Snapshot, older: &Snapshot) -> Result<Compared, Failure> {
        let diff = newer.diff(older)?;
        Ok(Compared { schema: "thermite/diff/1", commit: None, is_new: false, diff, denies_weakening: false })
    }

    fn rendered(&self, render: fn(&Diff, &str) -> String) -> String {
        let note = if self.is_new { "the revision has no such package or file, so it counts as empty\n" } else { "" };
        render(&self.diff, self.commit.as_deref().map_or("the package as the server found it", render::commit)) + note
    }
}

impl Answer for Compared {
    fn text(&self) -> String {
        self.rendered(render::contrasts)
    }

    fn full_text(&self) -> String {
        self.rendered(render::all_contrasts)
    }

    fn fault(&self) -> Option<Fault> {
        (self.denies_weakening && self.diff.weakened).then_some(Fault::Program)
    }
}
