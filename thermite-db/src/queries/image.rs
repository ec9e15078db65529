//! All inputs of a database as plain data, from which another can be made.

use std::{borrow::Borrow, collections::BTreeMap, sync::Mutex};

use rustc_hash::FxHashSet;
use salsa::Setter;
use thermite_ladder::ir::Name;

use super::{
    db::{Database, File, Inputs},
    lean::Aim,
};
use crate::{
    base::report::Finding,
    store::solver::Services,
    workspace::{
        foreign::Rust,
        package::{About, Contents, Dependencies},
        policy::Policy,
    },
};

/// A file's package, its path and its contents.
pub(crate) type Source = (Name, String, Contents);

/// Each field is that of [`Inputs`].
#[derive(Clone, PartialEq)]
pub(crate) struct Image {
    pub(crate) files: Vec<Source>,
    pub(crate) dependency_files: Vec<Source>,
    pub(crate) faults: Vec<Finding>,
    pub(crate) proving: thermite_ladder::Settings,
    pub(crate) battery: bool,
    pub(crate) explains: bool,
    pub(crate) aim: Aim,
    pub(crate) policy: Policy,
    pub(crate) about: About,
    pub(crate) rust: Rust,
    pub(crate) dependencies: Dependencies,
}

impl Image {
    pub(crate) fn of(db: &Database) -> Image {
        let inputs = Inputs::get(db);
        let source = |file: &File| (file.package(db).clone(), file.path(db).clone(), contents(db, *file));
        Image {
            files: inputs.files(db).iter().map(source).collect(),
            dependency_files: inputs.dependency_files(db).iter().map(source).collect(),
            faults: inputs.faults(db).clone(),
            proving: inputs.proving(db).clone(),
            battery: inputs.battery(db),
            explains: inputs.explains(db),
            aim: inputs.aim(db),
            policy: inputs.policy(db),
            about: inputs.about(db).clone(),
            rust: inputs.rust(db).clone(),
            dependencies: inputs.dependencies(db).clone(),
        }
    }

    /// A database that has computed nothing yet.
    pub(crate) fn open(self, services: Services) -> (Database, KnownFiles) {
        let (mut db, mut known) = (Database::new(services, self.proving.clone(), None), KnownFiles::default());
        self.write(&mut db, &mut known);
        (db, known)
    }

    /// Sets only what differs, so that salsa keeps all that rests on the rest.
    pub(crate) fn write(self, db: &mut Database, known: &mut KnownFiles) {
        let Image {
            files,
            dependency_files,
            faults,
            proving,
            battery,
            explains,
            aim,
            policy,
            about,
            rust,
            dependencies,
        } = self;
        let [files, dependency_files] =
            [files, dependency_files].map(|all| Vec::from_iter(all.into_iter().map(|it| known.store(db, it))));
        set_files(db, files);
        let inputs = Inputs::get(db);
        macro_rules! update {
            ($($field:ident $setter:ident),*) => {
                $(if differs(&$field, inputs.$field(db)) {
                    inputs.$setter(db).to($field.into());
                })*
            };
        }
        update!(
            dependency_files set_dependency_files, faults set_faults, proving set_proving, battery set_battery,
            explains set_explains, aim set_aim, policy set_policy, about set_about, rust set_rust,
            dependencies set_dependencies
        );
    }
}

/// An input gives a field by value or by reference.
fn differs<T: PartialEq>(new: &T, old: impl Borrow<T>) -> bool {
    new != old.borrow()
}

pub(crate) fn contents(db: &Database, file: File) -> Contents {
    file.fault(db).clone().map_or_else(|| Ok(file.text(db).clone()), |fault| Err(fault.into()))
}

/// Makes these the files of the package in hand.
pub(crate) fn set_files(db: &mut Database, files: Vec<File>) {
    let old = Inputs::get(db).files(db).clone();
    if files != old {
        let kept: FxHashSet<File> = files.iter().copied().collect();
        for removed in old.into_iter().filter(|file| !kept.contains(file)) {
            removed.set_text(db).to("".into());
        }
        Inputs::get(db).set_files(db).to(files);
    }
}

/// Salsa never frees an input, so a removed file is emptied and kept for its package and path.
#[derive(Default)]
pub(crate) struct KnownFiles(BTreeMap<(Name, String), File>);

impl KnownFiles {
    pub(crate) fn store(&mut self, db: &mut Database, (package, path, contents): Source) -> File {
        let (text, fault) = contents.map_or_else(|fault| ("".into(), Some(*fault)), |text| (text, None));
        let file = *self.0.entry((package, path)).or_insert_with_key(|(package, path)| {
            File::new(db, path.clone(), package.clone(), text.clone(), fault.clone(), Mutex::default())
        });
        if *file.text(db) != text {
            file.set_text(db).to(text);
        }
        if *file.fault(db) != fault {
            file.set_fault(db).to(fault);
        }
        file
    }
}

impl Database {
    /// A database of its own with the same package, on which changes can be tried.
    pub(crate) fn copy(&self, services: Services) -> Database {
        Image::of(self).open(services).0
    }
}
