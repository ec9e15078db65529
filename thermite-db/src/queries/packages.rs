//! What follows from the package that an item is in: what it may name, and how it is checked.
//!
//! A package's key is the [`Def`] of its name, which is empty for the package in hand.

use std::collections::BTreeMap;

use thermite_ladder::ir::{
    Name,
    path::{package_of, qualified},
};

use super::{
    db::{Db, Def, File, Inputs, is_prelude},
    items::{self, Place},
    parts, standard,
};
use crate::{
    base::graph,
    semantics::lower::Lookup,
    workspace::{
        foreign::Rust,
        package::{About, Dependency},
        policy::Policy,
    },
};

/// Of the package that an item is in.
pub(crate) fn key_of<'db>(db: &'db dyn Db, item: &str) -> Def<'db> {
    Def::new(db, Name::new(package_of(item)))
}

pub(crate) fn is_own(item: &str) -> bool {
    package_of(item).is_empty()
}

fn dependency<'db>(db: &'db dyn Db, package: &str) -> Option<&'db Dependency> {
    // An item of the package in hand must not read them.
    (!package.is_empty()).then(|| Inputs::get(db).dependencies(db).all.get(package))?
}

/// The package behind each name under its `[dependencies]`, and `std`.
#[salsa::tracked]
pub(crate) fn uses<'db>(db: &'db dyn Db, package: Def<'db>) -> BTreeMap<Name, Name> {
    let mut uses = match package.name(db).as_str() {
        standard::PACKAGE => return BTreeMap::new(),
        "" => Inputs::get(db).dependencies(db).uses.clone(),
        name => dependency(db, name).map(|it| it.uses.clone()).unwrap_or_default(),
    };
    uses.insert(standard::PACKAGE.into(), standard::PACKAGE.into());
    uses
}

/// The core name for `name` or `dependency::name`, as written in a package.
pub(crate) fn core_name(db: &dyn Db, package: &str, written: &str) -> Option<Name> {
    let Some((key, name)) = written.split_once("::") else { return Some(qualified(package, written)) };
    Some(qualified(uses(db, Def::new(db, Name::new(package))).get(key)?, name))
}

#[salsa::tracked(returns(copy))]
fn file_marks(db: &dyn Db, file: File) -> bool {
    Place::all_in(db, file).any(|place| place.span(db).is_pub)
}

/// Whether any of its items is `pub`.
#[salsa::tracked(returns(copy))]
pub(crate) fn marks<'db>(db: &'db dyn Db, package: Def<'db>) -> bool {
    Inputs::get(db).every_file(db).any(|file| file.package(db) == package.name(db) && file_marks(db, file))
}

/// Whether other packages, and Rust, can see it.
#[salsa::tracked(returns(copy))]
pub(crate) fn is_public<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    items::places(db, def).any(|place| place.span(db).is_pub) || !marks(db, key_of(db, def.name(db)))
}

#[salsa::tracked]
fn proving_in<'db>(db: &'db dyn Db, package: Def<'db>) -> thermite_ladder::Settings {
    let own = Inputs::get(db).proving(db).clone();
    thermite_ladder::Settings {
        seed: dependency(db, package.name(db)).map_or(own.seed, |it| it.about.package.seed),
        ..own
    }
}

pub(crate) fn proving<'db>(db: &'db dyn Db, item: &str) -> &'db thermite_ladder::Settings {
    if is_own(item) { Inputs::get(db).proving(db) } else { proving_in(db, key_of(db, item)) }
}

#[salsa::tracked(returns(copy))]
fn policy_in<'db>(db: &'db dyn Db, package: Def<'db>) -> Policy {
    dependency(db, package.name(db)).map_or_else(|| Inputs::get(db).policy(db), |it| it.policy)
}

pub(crate) fn policy(db: &dyn Db, item: &str) -> Policy {
    if is_own(item) { Inputs::get(db).policy(db) } else { policy_in(db, key_of(db, item)) }
}

pub(crate) fn about<'db>(db: &'db dyn Db, package: &str) -> &'db About {
    dependency(db, package).map_or_else(|| Inputs::get(db).about(db), |it| &it.about)
}

pub(crate) fn rust<'db>(db: &'db dyn Db, package: &str) -> &'db Rust {
    dependency(db, package).map_or_else(|| Inputs::get(db).rust(db), |it| &it.rust)
}

pub(crate) fn is_defined(db: &dyn Db, name: &Name) -> bool {
    !is_prelude(name) && items::lookup(db, Def::of(db, name)) != Lookup::Missing
}

/// The items that this one names itself.
pub(crate) fn named(db: &dyn Db, name: &Name) -> Vec<Name> {
    parts::dependencies(db, Def::of(db, name)).into_iter().filter(|name| is_defined(db, name)).collect()
}

/// The items that count: the package's own, and those of its dependencies that they reach.
pub(crate) fn counted(db: &dyn Db) -> Vec<Name> {
    chosen(db, Vec::new(), |name| named(db, name))
}

/// The roots and all that they name, each after what it names; or with no roots, all that count.
pub(crate) fn chosen(db: &dyn Db, roots: Vec<Name>, named: impl Fn(&Name) -> Vec<Name>) -> Vec<Name> {
    let inputs = Inputs::get(db);
    let with_all_named = |roots| graph::components(roots, &named).into_iter().flat_map(|it| it.members).collect();
    if inputs.about(db).is_broken {
        Vec::new()
    } else if !roots.is_empty() {
        with_all_named(roots)
    } else if inputs.dependency_files(db).is_empty() && !standard::may_be_named(db) {
        items::package_names(db).to_vec()
    } else {
        with_all_named(items::package_names(db).to_vec())
    }
}
