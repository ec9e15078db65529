//! The one layout, over all the files of a package.

use std::{fs, path::Path};

use serde::{Deserialize, Serialize};

use crate::{
    base::{
        error::Error,
        files::{self, LockedFile},
        position::Cursor,
        report::{Finding, Location},
    },
    queries::{
        db::{Db, File, Inputs},
        items::{self, Place},
    },
};

const MAX_UNPARSED_IN_A_FILE: usize = 100;

/// What formatting would do to a package.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Formatting {
    /// The files whose layout would change, in order.
    pub rewrites: Vec<Rewrite>,
    /// The syntax error of each item that is left as it is, up to a hundred in a file.
    pub unparsed: Vec<Location>,
    /// Why a file, or the whole package, could not be formatted.
    pub findings: Vec<Finding>,
}

/// New text for a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rewrite {
    /// The file, relative to [`crate::workspace::package::Package::root`].
    pub file: String,
    /// Its text now.
    pub before: String,
    /// What it should be.
    pub after: String,
}

impl Rewrite {
    /// Replaces the file under `root` in one step, unless another writer has changed it meanwhile. A symbolic link
    /// stays one, and the file keeps its permissions. A file that had no text is made, if it is not there.
    pub fn write(&self, root: &Path) -> Result<(), Error> {
        if self.before.is_empty() {
            files::create_if_missing(&root.join(&self.file))?;
        }
        let file = LockedFile::open(&root.join(&self.file))?;
        match fs::read(file.path()).map_err(Error::io(&self.file))? {
            current if current == self.before.as_bytes() || current == self.after.as_bytes() => {
                file.replace(&self.after)
            }
            _ if self.before.is_empty() => {
                Err(Error::Invalid(format!("cannot make {}: it is there already", self.file)))
            }
            _ => Err(Error::Invalid(format!("cannot write {}: it has changed since it was read", self.file))),
        }
    }
}

pub(crate) fn format(db: &dyn Db) -> Formatting {
    let inputs = Inputs::get(db);
    let mut formatting = Formatting { findings: inputs.faults(db).clone(), ..Formatting::default() };
    for &file in inputs.files(db) {
        if let Some(fault) = items::file_fault(db, file) {
            formatting.findings.push(fault);
            continue;
        }
        formatting.unparsed.extend(syntax_errors(db, file).take(MAX_UNPARSED_IN_A_FILE));
        let before: &str = file.text(db);
        let after = thermite_syntax::format(before);
        if after != before {
            formatting.rewrites.push(Rewrite { file: file.path(db).clone(), before: before.into(), after });
        }
    }
    formatting
}

fn syntax_errors(db: &dyn Db, file: File) -> impl Iterator<Item = Location> {
    let cursor = Cursor::new(file.path(db), file.text(db));
    Place::all_in(db, file).filter_map(move |place| {
        let error = items::parse(db, place.text(db)).fatal_error()?;
        Some(cursor.locate((error.range + place.span(db).range.start()).into()))
    })
}
