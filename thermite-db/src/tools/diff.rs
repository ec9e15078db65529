//! What a change did to the contracts, and to all else that a reader takes on trust.

mod affected;
mod contracts;
mod machines;
mod moves;
mod setbacks;

use serde::{Deserialize, Serialize};
use thermite_ladder::ir::Name;

pub(crate) use self::{affected::check_changes, moves::of_a_move};
use crate::{
    base::{
        error::Error,
        report::{Witness, spelled},
        settings::Settings,
    },
    driver::{self, digest},
    queries::{
        db::{Database, Def, Inputs},
        parts,
    },
};

/// The answer of [`crate::Snapshot::diff`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diff {
    /// Whether any contract `weakens`, or there is a setback.
    pub weakened: bool,
    /// Each fn, lemma and declared property: those of the new version in order, then those that are gone.
    pub contracts: Vec<Contrast>,
    /// What else is worse.
    pub setbacks: Vec<Setback>,
}

/// One contract, old against new.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contrast {
    /// Its item.
    pub item: String,
    /// How the new stands to the old.
    pub relation: Relation,
    /// Whether it is not proved to give all that the old one did.
    pub weakens: bool,
    /// Whether its clauses and all that they reach are as they were, so that no solver was needed.
    pub identical: bool,
    /// The spec fns, types and consts under it whose text has changed.
    pub through: Vec<String>,
    /// Why it is undecided.
    pub reason: Option<String>,
    /// Something that the old contract gave, and the new does not.
    pub lost: Option<Distinction>,
    /// Something that the new gives, and the old did not.
    pub gained: Option<Distinction>,
}

spelled! {
    /// How a new contract stands to the old. It gives all that the old did if its `req` takes all that the old one took,
    /// and on those inputs its `ens` implies the old one.
    Relation {
        /// Each gives all that the other does.
        Equivalent = "equivalent",
        /// It gives all that the old did, and more.
        Stronger = "stronger",
        /// The old gave all that it does, and more.
        Weaker = "weaker",
        /// Each gives something that the other does not.
        Incomparable = "incomparable",
        /// The solver showed none of those.
        Undecided = "undecided",
        /// There was none.
        Added = "added",
        /// There is none.
        Removed = "removed",
    }
}

/// Values that tell two contracts apart, on which the interpreter ran both.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Distinction {
    /// `req` if one contract takes these arguments and the other refuses them; `ens` if one allows this outcome and the
    /// other rules it out.
    pub clause: String,
    /// The arguments, and for an `ens` the outcome.
    pub witness: Witness,
}

/// Something besides a contract that is worse than it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setback {
    /// The item, the machine or the key of the policy.
    pub item: String,
    /// What sort of setback it is.
    pub kind: SetbackKind,
    /// In a sentence.
    pub message: String,
}

spelled! {
    /// What sort of thing is worse.
    SetbackKind {
        /// A fn is newly slag.
        Slag = "slag",
        /// A fn is newly loose, or a `same` may leave more freedom.
        Loose = "loose",
        /// A fn is newly a boundary, or calls other Rust.
        Boundary = "boundary",
        /// An item newly leans on one that is not proved.
        Scope = "scope",
        /// A struct has a weaker `inv`, or is no longer sealed or opaque; or an item is no longer public.
        Guard = "guard",
        /// A row is wider, or a resource.
        Effects = "effects",
        /// A level is lower, a new item is below L3, or there is a new error outside any item.
        Level = "level",
        /// A law is no longer declared.
        Law = "law",
        /// A machine or a system is gone, has lost a property or a check, has another step or start, or takes more for granted.
        Machine = "machine",
        /// The policy in `forge.toml` asks less.
        Policy = "policy",
    }
}

pub(crate) fn diff(old: &Database, new: &Database, settings: &Settings) -> Result<Diff, Error> {
    Inputs::get(new).require_readable(new)?;
    Inputs::get(old).require_readable(old).map_err(|error| Error::Invalid(format!("in the old version, {error}")))?;
    let (before, after) =
        (driver::check(old, settings, &[], &mut |_| {})?, driver::check(new, settings, &[], &mut |_| {})?);
    let contracts = contracts::contrasts((old, &before), (new, &after), settings.threads())?;
    let setbacks = setbacks::all((old, &before), (new, &after));
    Ok(Diff::new(contracts, setbacks))
}

impl Diff {
    fn new(contracts: Vec<Contrast>, setbacks: Vec<Setback>) -> Diff {
        Diff { weakened: !setbacks.is_empty() || contracts.iter().any(|it| it.weakens), contracts, setbacks }
    }
}

/// Whether an item is as it was. Its tokens do not tell: a const that stands in a pattern or in an array's length
/// leaves only its value in the core form, and is no dependency.
fn is_unchanged(old: &Database, new: &Database, name: &Name) -> bool {
    let [before, after] = [old, new].map(|db| {
        let def = Def::of(db, name);
        let of_a_fn = (parts::contract(db, def), parts::implementation(db, def));
        let of_a_type = (parts::type_def(db, def), parts::invariant(db, def));
        (digest::of_item(db, name), of_a_fn, of_a_type, parts::spec_fn(db, def), parts::constant(db, def))
    });
    before == after
}

/// One version of a package, and its report.
type Side<'a> = (&'a Database, &'a crate::base::report::Report);
