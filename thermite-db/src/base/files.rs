//! Writing a file in one step.

use std::{
    fs::{self, File, Permissions},
    io::Write,
    os::unix::fs::{MetadataExt, PermissionsExt, fchown},
    path::{Path, PathBuf},
};

use super::error::Error;

/// Creates or replaces a file, and the folders above it, so that a reader never sees a part of it.
pub fn replace_file(path: &Path, contents: &[u8]) -> Result<(), Error> {
    replace(path, contents, 0o666)
}

/// A file that has these contents already keeps its time, so that cargo does not compile it again.
pub(crate) fn replace(path: &Path, contents: &[u8], mode: u32) -> Result<(), Error> {
    let write = || {
        match fs::metadata(path) {
            Ok(old) if !old.is_file() => return Err(std::io::Error::other("it is not a regular file")),
            Ok(old) if old.permissions().mode() & 0o100 == mode & 0o100 && fs::read(path)? == contents => return Ok(()),
            _ => {}
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
        draft.write_all(contents)?;
        draft.persist(&path)?;
        Ok(())
    };
    write().map_err(Error::io(path))
}

/// An empty file, and the folders above it.
pub(crate) fn create_if_missing(path: &Path) -> Result<(), Error> {
    let created = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| File::create_new(path));
    created.map(drop).or_else(|error| if path.is_file() { Ok(()) } else { Err(error) }).map_err(Error::io(path))
}

/// With links followed. The path need not exist.
pub(crate) fn lies_within(path: &Path, folder: &Path) -> bool {
    let nearest = path.ancestors().find_map(|path| fs::canonicalize(path).ok());
    nearest.zip(fs::canonicalize(folder).ok()).is_some_and(|(nearest, folder)| nearest.starts_with(folder))
}

/// A source file that no other process of the toolchain writes meanwhile.
///
/// The lock is on its folder, since the file itself is replaced. The kernel lets go of it when the process ends.
pub(crate) struct LockedFile {
    path: PathBuf,
    folder: File,
}

impl LockedFile {
    pub(crate) fn open(path: &Path) -> Result<LockedFile, Error> {
        let open = || {
            let path = fs::canonicalize(path)?;
            let folder = File::open(path.parent().unwrap_or(&path))?;
            folder.lock().map(|()| LockedFile { path, folder })
        };
        open().map_err(Error::io(path))
    }

    /// With links followed.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Once it returns, the text outlasts a crash.
    pub(crate) fn replace(&self, text: &str) -> Result<(), Error> {
        // One name will do under the lock, and a draft that a killed process has left is taken over.
        let draft_path = self.path.with_file_name(".forge-draft");
        let write = || {
            let old = fs::metadata(&self.path)?;
            let _ = fs::remove_file(&draft_path);
            let mut draft = File::create_new(&draft_path)?;
            // Only a privileged user may give a file away, and anyone else may still edit it.
            let _ = fchown(&draft, Some(old.uid()), Some(old.gid()));
            draft.set_permissions(old.permissions())?;
            draft.write_all(text.as_bytes())?;
            draft.sync_all()?;
            fs::rename(&draft_path, &self.path)?;
            self.folder.sync_all()
        };
        write().inspect_err(|_| _ = fs::remove_file(&draft_path)).map_err(Error::io(&self.path))
    }
}
