//! Changing the user's files, so that a crash or a second writer loses nothing.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use tempfile::NamedTempFile;

/// Replaces the text of a file in one step, unless it no longer holds `before`. A symbolic link stays one, and the
/// file keeps its permissions.
pub fn replace(path: &Path, before: &str, after: &str) -> io::Result<()> {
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
