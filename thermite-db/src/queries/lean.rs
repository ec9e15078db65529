//! Which items go to Lean, and their theorems as a file.

use serde::Serialize;

use super::db::Db;
use crate::{
    base::{error::Error, report::Level, settings::Settings},
    workspace::policy::Policy,
};

pub(crate) const INSTALL: &str = "install Lean 4.33 and put it on PATH, as with `micromamba install -c conda-forge lean4=4.33` or \
     `elan default leanprover/lean4:v4.33.0`";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) enum Aim {
    #[default]
    Nothing,
    /// The items with a `@bv` clause or nested quantifiers.
    Invited,
    Everything,
}

impl Aim {
    pub(crate) fn of(settings: &Settings, policy: Policy) -> Aim {
        match (settings.level, settings.lean, policy.min_level) {
            (Level::L4, ..) | (Level::L3, true, Some(Level::L4)) => Aim::Everything,
            (Level::L3, true, _) => Aim::Invited,
            _ => Aim::Nothing,
        }
    }
}

/// Or else what is needed to get one.
pub(crate) fn version(db: &dyn Db) -> Result<&str, String> {
    let backend = &db.services().backend;
    let lean = backend.lean().ok_or_else(|| format!("Lean: {INSTALL}"))?;
    lean.version().ok_or_else(|| {
        backend.note_a_stop();
        format!("a Lean that works, since the one on PATH does not answer `lean --version`: {INSTALL}")
    })
}

/// A Lean that is there but broken costs only the level.
pub(crate) fn require(db: &dyn Db, settings: &Settings) -> Result<(), Error> {
    let is_missing = settings.level == Level::L4 && db.services().backend.lean().is_none();
    if is_missing { Err(Error::Toolchain(format!("level L4 needs Lean; {INSTALL}"))) } else { Ok(()) }
}
