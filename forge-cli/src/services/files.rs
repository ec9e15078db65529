//! Changes to the user's files: written, or shown as a diff.

use std::{path::Path, time::Duration};

use similar::TextDiff;
use thermite_db::Rewrite;

use crate::output::{
    answer::Failure,
    render::{self, Change, terminal::harmless},
};

/// After this long, a diff is finished coarsely.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

impl Change {
    pub fn diff(&self) -> &str {
        self.diff.as_deref().unwrap_or_default()
    }

    /// The diff, or else what was `done` to the file.
    pub fn text(&self, done: &str) -> String {
        self.diff.as_deref().map_or_else(|| format!("{done} {}\n", harmless(&self.file)), render::diff)
    }
}

pub fn preview(rewrites: &[Rewrite]) -> Vec<Change> {
    rewrites.iter().map(|rewrite| Change { file: rewrite.file.clone(), diff: Some(diff(rewrite)) }).collect()
}

pub fn diff(Rewrite { file, before, after, .. }: &Rewrite) -> String {
    TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(before, after).unified_diff().header(file, file).to_string()
}

pub fn write(root: &Path, rewrites: &[Rewrite]) -> Result<Vec<Change>, Failure> {
    let change = |rewrite: &Rewrite| rewrite.write(root).map(|()| Change { file: rewrite.file.clone(), diff: None });
    Ok(rewrites.iter().map(change).collect::<Result<_, _>>()?)
}
