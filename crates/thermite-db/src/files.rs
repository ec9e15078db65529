//! Writing a file in one step.

use std::{
    fs::{self, Permissions},
    io::Write,
    os::unix::fs::PermissionsExt,
    path::Path,
};

use crate::Error;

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
