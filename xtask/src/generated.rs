//! Files that are checked in, but made by a task.

use std::fs;
use std::path::PathBuf;

use crate::Result;

pub(crate) struct GeneratedFile {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
}

impl GeneratedFile {
    pub(crate) fn is_fresh(&self) -> bool {
        fs::read_to_string(&self.path).is_ok_and(|on_disk| on_disk.replace("\r\n", "\n") == self.text)
    }
}

pub(crate) fn write_stale(files: &[GeneratedFile]) -> Result<()> {
    for file in files.iter().filter(|file| !file.is_fresh()) {
        fs::write(&file.path, &file.text)?;
        println!("wrote {}", file.path.display());
    }
    Ok(())
}
