//! The package `std`, which comes with the toolchain, and so do its proofs.
//!
//! Each proof ships under the hash of its unit, as in the store, so one can only ever stand for the text that it was made
//! of; an item with no match is proved like any other. The test `std_passes_the_gate` proves all of `std` afresh,
//! with the battery, and fails unless it gets the proofs that ship.

use thermite_ladder::{
    Proof,
    ir::{Name, Unit, path::package_of},
};

use super::db::{Db, File, Inputs};

pub(crate) const PACKAGE: &str = "std";

macro_rules! files {
    ($($name:literal)*) => {
        &[$((concat!("<std>/", $name, ".th"), include_str!(concat!("../../std/src/", $name, ".th")))),*]
    };
}
/// Each path, with its text.
pub(super) const FILES: &[(&str, &str)] =
    files!("arithmetic" "bit_set" "deque" "hash_map" "heap" "io" "numerals" "search" "sequences" "sort" "utf8");

/// A line has an item, the hash of a unit, and as JSON either its `Proof` or whether that variant of it is proved.
const PROOFS: &str = include_str!("../../std/proofs.txt");

pub(crate) fn owns(item: &str) -> bool {
    package_of(item) == PACKAGE
}

/// Whether it is spared the checks that the toolchain's own tests have made.
pub(crate) fn is_taken_as_checked(db: &dyn Db, item: &str) -> bool {
    owns(item) && !db.services().proves_std
}

#[salsa::tracked(returns(copy))]
fn mentions_it(db: &dyn Db, file: File) -> bool {
    let text = file.text(db);
    text.contains(PACKAGE) && text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| word == PACKAGE)
}

/// By the text of the package in hand.
pub(super) fn may_be_named(db: &dyn Db) -> bool {
    Inputs::get(db).files(db).iter().any(|file| mentions_it(db, *file))
}

fn label(item: &Name, purpose: &str, unit: &Unit) -> String {
    let hash = blake3::hash(&postcard::to_stdvec(unit).expect("plain data serializes"));
    format!("{item} {purpose} {} ", &hash.to_hex()[..32])
}

fn find<T: serde::de::DeserializeOwned>(db: &dyn Db, item: &Name, purpose: &str, unit: &Unit) -> Option<T> {
    let label = is_taken_as_checked(db, item).then(|| label(item, purpose, unit))?;
    serde_json::from_str(PROOFS.lines().find_map(|line| line.strip_prefix(&label))?).ok()
}

pub(super) fn shipped(db: &dyn Db, item: &Name, unit: &Unit) -> Option<Proof> {
    find(db, item, "proof", unit)
}

pub(super) fn shipped_variant(db: &dyn Db, item: &Name, unit: &Unit) -> Option<bool> {
    find(db, item, "variant", unit)
}

/// The text that ships, for these items.
#[cfg(feature = "testing")]
pub(crate) fn record(db: &dyn Db, names: &[Name]) -> String {
    use super::{db::Def, items::kind_of, lengths, proof, unit::unit};
    use crate::semantics::lower::DefKind;

    let mut text = String::new();
    for name in names {
        let def = Def::of(db, name);
        let Some((unit, proof)) = unit(db, def).zip(proof::proof(db, def)) else { continue };
        text += &format!("{}{}\n", label(name, "proof", unit), serde_json::json!(proof));
        let takes_a_sequence = unit.subject.params().iter().any(|param| param.ty.element().is_some());
        if let Some(long) =
            lengths::of_any_length(db, def).filter(|_| takes_a_sequence && kind_of(db, def) == Some(DefKind::Lemma))
        {
            text += &format!("{}{}\n", label(name, "variant", &long), proof::proves(db, def, &long));
        }
    }
    text
}
