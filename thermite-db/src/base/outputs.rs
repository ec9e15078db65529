//! A path that the user names for an output may hold something else. Only what forge wrote is ever replaced.

use std::{fs, io, path::Path};

use super::error::Error;

/// Fails unless `path` is free, is an empty file, or is a file that `is_ours` takes for an earlier output. `what`
/// describes one, as in "a page that forge wrote", and `flag` is the option that names the path.
pub fn require_replaceable(
    path: &Path,
    what: &str,
    flag: &str,
    is_ours: impl FnOnce(&[u8]) -> bool,
) -> Result<(), Error> {
    let is_replaceable = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => true,
        Err(error) => return Err(Error::io(path)(error)),
        // Reading a FIFO would block.
        Ok(_) if !path.is_file() => false,
        Ok(_) => {
            let contents = fs::read(path).map_err(Error::io(path))?;
            contents.is_empty() || is_ours(&contents)
        }
    };
    if is_replaceable { Ok(()) } else { Err(in_the_way(path, what, flag)) }
}

/// Whether `json` starts with an object whose `schema` is some version of `format`, such as `thermite/manifest`.
pub fn has_schema(json: &[u8], format: &str) -> bool {
    let first = serde_json::Deserializer::from_slice(json).into_iter::<serde_json::Value>().next().and_then(Result::ok);
    first.is_some_and(|it| it["schema"].as_str().and_then(|it| it.rsplit_once('/')).is_some_and(|(it, _)| it == format))
}

/// Fails unless `folder` is free, is empty, or holds `marker`, a file that forge writes first.
pub(crate) fn require_own_folder(folder: &Path, marker: &str, what: &str) -> Result<(), Error> {
    let is_in_use = folder.is_file() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some());
    if is_in_use && !folder.join(marker).exists() { Err(in_the_way(folder, what, "--out")) } else { Ok(()) }
}

fn in_the_way(path: &Path, what: &str, flag: &str) -> Error {
    Error::Invalid(format!("{} exists, and is not {what}; remove it, or choose another {flag}", path.display()))
}
