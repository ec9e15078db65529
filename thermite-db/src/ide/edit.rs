//! The moves of the goal loop: a change by address, made under a lock.

pub(crate) mod addressing;
pub(crate) mod rewriting;

use serde::{Deserialize, Serialize};
use thermite_syntax::Address;

pub(crate) use self::addressing::find_item;
use self::{addressing::resolve, rewriting::new_items};
use crate::{
    base::{error::Error, files},
    queries::db::{Db, Inputs, file_named},
    workspace::package,
};

/// One move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edit {
    /// Such as `sum`, `sum.ens#1` or `sum.?0`. A hole whose number only one item has may be named `?0`, and a file's path names its end.
    pub address: String,
    /// What to do there.
    pub change: Change,
    /// If present, the edit is refused unless the item still has this [`crate::Goal::hash`].
    pub expect: Option<String>,
}

impl Edit {
    /// With no hash expected.
    pub fn new(address: impl Into<String>, change: Change) -> Edit {
        Edit { address: address.into(), change, expect: None }
    }
}

/// What an edit does. New code may hold new holes, and a clause may leave out its keyword.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// Puts an expression, or statements, in the place of a hole.
    Fill(String),
    /// Puts code of the same kind in the place of what is addressed.
    Replace(String),
    /// Adds items after an item, a clause after a clause, or statements after a statement.
    InsertAfter(String),
    /// Takes out an item, a clause or a statement.
    Remove,
}

/// What becomes of an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Saving {
    /// The host keeps it, and no file is touched.
    InMemory,
    /// It is made to the file as that now is on disk, under a lock, so that other processes' edits are kept.
    ToDisk,
    /// The same, but a file that a link puts outside the package's folder is refused.
    WithinPackage,
    /// It is tried, and undone.
    DryRun,
}

/// Where an edit is made.
pub(crate) enum Site {
    Part(Address),
    /// Of the file that the address names.
    End,
}

impl Site {
    pub(crate) fn of(db: &dyn Db, edit: &Edit) -> Result<Site, Error> {
        match file_named(db, &edit.address) {
            Some(_) => Ok(Site::End),
            None => resolve(db, edit).map(Site::Part),
        }
    }
}

/// Whether the move adds items to a file that is not there yet. If it is to be saved, that file is then made, empty.
pub(crate) fn start_file(db: &dyn Db, edit: &Edit, saving: Saving) -> Result<bool, Error> {
    let (package, path) = (&Inputs::get(db).about(db).package, &edit.address);
    let Change::InsertAfter(code) = &edit.change else { return Ok(false) };
    if !path.ends_with(".th") || file_named(db, path).is_some() {
        return Ok(false);
    }
    let is_package = !package.root.as_os_str().is_empty() && Inputs::get(db).faults(db).is_empty();
    if !is_package || !package::is_source_name(path) || edit.expect.is_some() {
        return Err(Error::Invalid(format!(
            "there is no file {path}; a package gets a new one as `src/NAME.th`, with no hash expected"
        )));
    }
    new_items(db, code, path, None)?;
    let file = package.root.join(path);
    if saving == Saving::WithinPackage && !files::lies_within(&file, &package.root) {
        return Err(outside(path));
    }
    if matches!(saving, Saving::ToDisk | Saving::WithinPackage) {
        files::create_if_missing(&file)?;
    }
    Ok(true)
}

pub(crate) fn outside(file: &str) -> Error {
    Error::Invalid(format!("a link puts {file} outside the package, which is not edited from here"))
}
