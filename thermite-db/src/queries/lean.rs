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
            _ if cfg!(not(feature = "lean")) => Aim::Nothing,
            (Level::L4, ..) | (Level::L3, true, Some(Level::L4)) => Aim::Everything,
            (Level::L3, true, _) => Aim::Invited,
            _ => Aim::Nothing,
        }
    }
}

/// Or else what is needed to get one.
#[cfg(feature = "lean")]
pub(crate) fn version(db: &dyn Db) -> Result<&str, String> {
    let backend = &db.services().backend;
    let lean = backend.lean().ok_or_else(|| format!("Lean: {INSTALL}"))?;
    if lean.is_too_old() {
        return Err(format!("a newer Lean than the one on PATH: {INSTALL}"));
    }
    lean.version().ok_or_else(|| {
        backend.note_a_stop();
        format!("a Lean that works, since the one on PATH does not answer `lean --version`: {INSTALL}")
    })
}

/// A Lean that is there but broken costs only the level.
pub(crate) fn require(db: &dyn Db, settings: &Settings) -> Result<(), Error> {
    match settings.level {
        Level::L4 if cfg!(not(feature = "lean")) => Err(Error::Toolchain("level L4 needs the feature `lean`".into())),
        Level::L4 if stamp(db).is_none() => Err(Error::Toolchain(format!("level L4 needs Lean; {INSTALL}"))),
        _ => Ok(()),
    }
}

/// Tells the Lean on `PATH` from any other.
#[cfg(feature = "lean")]
pub(crate) fn stamp(db: &dyn Db) -> Option<String> {
    db.services().backend.lean().map(thermite_ladder::lean::Lean::stamp)
}

#[cfg(not(feature = "lean"))]
pub(crate) fn stamp(_: &dyn Db) -> Option<String> {
    None
}
