//! Changing the user's files, so that a crash or a second writer loses nothing.

use std::{
    fs,
    io::{self, Write},
    path::Path,
    time::Duration,
};

use serde::Serialize;
use similar::TextDiff;
use tempfile::NamedTempFile;
use thermite_db::Rewrite;

use crate::{
    answer::Failure,
    render::{self, terminal::harmless},
};

/// After this long, a diff is finished coarsely.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Serialize)]
pub struct Change {
    file: String,
    /// Only of a change that was not written.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

impl Change {
    /// The diff, or else what was `done` to the file.
    pub fn text(&self, done: &str) -> String {
        self.diff.as_deref().map_or_else(|| format!("{done} {}\n", harmless(&self.file)), render::diff)
    }
}

pub fn preview(rewrites: &[Rewrite]) -> Vec<Change> {
    let change = |Rewrite { file, before, after, .. }: &Rewrite| {
        let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(before, after);
        Change { file: file.clone(), diff: Some(diff.unified_diff().header(file, file).to_string()) }
    };
    rewrites.iter().map(change).collect()
}

pub fn write(root: &Path, rewrites: &[Rewrite]) -> Result<Vec<Change>, Failure> {
    let change = |Rewrite { file, before, after, .. }: &Rewrite| match replace(&root.join(file), before, after) {
        Ok(()) => Ok(Change { file: file.clone(), diff: None }),
        Err(error) => Err(Failure::usage(format!("cannot write {file}: {error}"))),
    };
    rewrites.iter().map(change).collect()
}

/// Replaces the text of a file in one step, unless it no longer holds `before`. A symbolic link stays one, and the
/// file keeps its permissions.
fn replace(path: &Path, before: &str, after: &str) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    let metadata = fs::metadata(&target)?;
    let mut replacement = NamedTempFile::new_in(target.parent().expect("a file is in a folder"))?;
    replacement.write_all(after.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only a privileged user may give a file away, and anyone else may still format it.
        let _ = fchown(replacement.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    replacement.as_file().set_permissions(metadata.permissions())?;
    replacement.as_file().sync_all()?;

    let current = fs::read(&target)?;
    if current != before.as_bytes() && current != after.as_bytes() {
        return Err(io::Error::other("it has changed since it was read"));
    }
    replacement.persist(target)?;
    Ok(())
}
