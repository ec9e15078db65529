//! `forge.lock`: the seed, and the content of each dependency.

use serde::{Deserialize, Serialize};

use super::{
    About, Dependencies, LOCK, Loaded,
    document::{Checked, Document, Value},
};
use crate::{
    VERSION,
    base::{error::Error, files},
};

/// The second added `[packages]`. A lock that pins nothing is still written in the first.
const FORMAT: u32 = 2;

/// A dependency, as the lock now has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pinned {
    /// Its name.
    pub package: String,
    /// The SHA-256 of its content.
    pub digest: String,
    /// Whether the lock had it otherwise, or not at all.
    pub changed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pinning {
    /// Only if a dependency has no pin yet, and none has changed.
    New,
    All,
}

/// The versions are a record of what wrote the lock: no proof is ever shared between toolchains.
pub(super) fn read(document: Document, loaded: &mut Loaded) -> Checked<()> {
    let entries = document.parse()?;
    let top = document.top(&entries, FORMAT, &["format", "toolchain", "solver", "seed", "packages"])?;
    top.required("toolchain")?.string()?;
    top.required("solver")?.string()?;
    loaded.package.seed = top.required("seed")?.number()?;
    if let Some(pins) = top.get("packages") {
        let pin = |value: Value| Ok((value.key.into(), (value.string()?.into(), value.location())));
        loaded.pins = pins.table()?.values().map(pin).collect::<Checked<_>>()?;
    }
    Ok(())
}

pub(super) fn text(seed: u32, dependencies: &Dependencies, solver: &str) -> String {
    let pins: String = dependencies.all.iter().map(|(name, it)| format!("{name} = \"{}\"\n", it.digest)).collect();
    let (format, heading) = if pins.is_empty() { (1, "") } else { (FORMAT, "\n[packages]\n") };
    let solver = toml::Value::from(solver);
    format!("format = {format}\ntoolchain = \"{VERSION}\"\nsolver = {solver}\nseed = {seed}\n{heading}{pins}")
}

/// Gives the lock's new text, if it was written.
pub(crate) fn pin(
    about: &About,
    dependencies: &Dependencies,
    solver: &str,
    which: Pinning,
) -> Result<Option<String>, Error> {
    let unpinned = &dependencies.unpinned;
    if which == Pinning::New
        && (about.is_in_memory || unpinned.is_empty() || unpinned.values().any(|has_a_pin| *has_a_pin))
    {
        return Ok(None);
    }
    let text = text(about.package.seed, dependencies, solver);
    files::replace_file(&about.folder_to_write()?.join(LOCK), text.as_bytes()).map(|()| Some(text))
}
