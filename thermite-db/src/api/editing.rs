//! Applies an edit to a host, and checks the package before and after it.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use thermite_ladder::ir::Name;
use thermite_syntax::{Address, address::Part};

use super::{host::Host, snapshot::Snapshot};
use crate::{
    base::{
        cancel::Cancel,
        error::Error,
        files::{self, LockedFile},
        report::{ItemKind, ItemReport, Level, Report, Scope, Status},
    },
    driver,
    ide::{
        edit::{
            Edit, Saving, Site,
            addressing::place_of,
            outside,
            rewriting::{append, rewrite},
            start_file,
        },
        formatting::Rewrite,
        goal::{self, Goal},
    },
    queries::db::{Handle, Inputs, file_named},
    tools::diff::{self, Diff},
    workspace::package::Tree,
};

/// What an edit did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edited {
    /// The file, before and after.
    pub rewrite: Rewrite,
    /// Of the item that was changed, or the first that was added; absent if it was removed.
    pub goal: Option<Goal>,
    /// The other items whose verdict has changed, in source order.
    pub changed: Vec<Shift>,
    /// Whether the whole package now passes.
    pub passed: bool,
    /// If it does not, the first other item that is neither certified nor blocked.
    pub next: Option<String>,
    /// What has become of the item's contract, or of those that it gives their meaning. It has only those that differ,
    /// and of the setbacks only those in the item's own text.
    pub diff: Diff,
    /// How many more contracts rest on the item. [`crate::Snapshot::diff`] compares them all.
    pub uncompared: usize,
}

/// An item whose status, level or scope an edit of another has changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shift {
    /// Its status before; absent if it is new.
    pub previous_status: Option<Status>,
    /// Its level before.
    pub previous_level: Option<Level>,
    /// Its scope before.
    pub previous_scope: Option<Scope>,
    /// Its verdict now.
    #[serde(flatten)]
    pub verdict: ItemReport,
}

pub(crate) fn apply(host: &mut Host, edit: &Edit, saving: Saving, cancel: Option<&Cancel>) -> Result<Edited, Error> {
    if matches!(saving, Saving::ToDisk | Saving::WithinPackage) {
        host.snapshot().ask(|db| Inputs::get(db).about(db).folder_to_write().map(drop))?;
    }
    let is_new = host.snapshot().ask(|db| start_file(db, edit, saving))?;
    if is_new {
        host.set_file(&edit.address, "");
    }
    let edited = apply_in_place(host, edit, saving, cancel);
    if is_new && saving == Saving::DryRun {
        host.remove_file(&edit.address);
    }
    edited
}

fn apply_in_place(host: &mut Host, edit: &Edit, saving: Saving, cancel: Option<&Cancel>) -> Result<Edited, Error> {
    let (site, locked) = host.snapshot().ask(|db| {
        let site = Site::of(db, edit)?;
        let file = match &site {
            Site::Part(address) => place_of(db, address, edit)?.file.path(db),
            Site::End => &edit.address,
        };
        let root = &Inputs::get(db).about(db).package.root;
        let locked = matches!(saving, Saving::ToDisk | Saving::WithinPackage)
            .then(|| LockedFile::open(&root.join(file)))
            .transpose()?;
        let is_outside = |file: &LockedFile| !root.as_os_str().is_empty() && !files::lies_within(file.path(), root);
        if saving == Saving::WithinPackage && locked.as_ref().is_some_and(is_outside) {
            return Err(outside(file));
        }
        Ok((site, locked.map(|locked| (locked, file.clone(), Tree::Disk.read_member(root, file)))))
    })?;
    if let Some((_, file, text)) = &locked {
        host.set_file(file, text.as_deref().map_err(|fault| Error::Invalid(format!("{file}: {}", fault.message)))?);
    }
    let (rewrite, subject) = host.snapshot().ask(|db| match &site {
        Site::Part(address) => rewrite(db, address, edit),
        Site::End => append(db, file_named(db, &edit.address).expect("no file was removed"), edit),
    })?;
    // The lock is not held while the solver runs.
    if let Some((locked, ..)) = locked.filter(|_| rewrite.after != rewrite.before) {
        locked.replace(&rewrite.after)?;
    }
    let snapshot = |host: &Host| cancel.into_iter().fold(host.snapshot(), Snapshot::until);
    let before = snapshot(host).check();
    let is_a_spec_fn =
        |report: &Report| subject.as_ref().and_then(|it| report.item(it)).is_some_and(|it| it.kind == ItemKind::SpecFn);
    let keeps_contracts = !before.as_ref().is_ok_and(is_a_spec_fn)
        && matches!(site, Site::Part(Address { part: Part::Body | Part::Loop(..) | Part::Assert(_), .. }));
    let old = (!keeps_contracts).then(|| snapshot(host).ask(|db| Ok(Handle::new(db.copy(db.services.clone())))));
    host.set_file(&rewrite.file, &rewrite.after);
    let edited = outcome(snapshot(host), before, old, subject, rewrite.clone());
    if saving == Saving::DryRun {
        host.set_file(&rewrite.file, &rewrite.before);
    }
    edited
}

fn outcome(
    snapshot: Snapshot,
    before: Result<Report, Error>,
    old: Option<Result<Handle, Error>>,
    subject: Option<Name>,
    rewrite: Rewrite,
) -> Result<Edited, Error> {
    let (before, old, settings) = (before?, old.transpose()?, snapshot.settings());
    snapshot.ask(move |db| {
        let after = driver::check(db, settings, &[], &mut |_| {})?;
        let goal = subject.as_ref().map(|name| goal::goal(db, name, &after));
        let compared = old.map(|old| diff::of_a_move((&old, &before), (db, &after), subject.as_ref()));
        let (diff, uncompared) = compared.unwrap_or_default();
        let is_due = |it: &&ItemReport| !matches!(it.status, Status::Certified | Status::Blocked);
        let next =
            after.items.iter().filter(is_due).map(|it| &it.item).find(|it| Some(it.as_str()) != subject.as_deref());
        let (passed, next) = (after.passed, next.cloned());
        Ok(Edited {
            rewrite,
            goal,
            passed,
            next,
            diff,
            uncompared,
            changed: shifts(&before, after, subject.as_deref()),
        })
    })
}

fn shifts(before: &Report, after: Report, subject: Option<&str>) -> Vec<Shift> {
    let before: FxHashMap<&str, &ItemReport> = before.items.iter().map(|item| (item.item.as_str(), item)).collect();
    let shift = |verdict: ItemReport| {
        let old = before.get(verdict.item.as_str());
        let is_same =
            old.is_some_and(|old| (old.status, old.level, old.scope) == (verdict.status, verdict.level, verdict.scope));
        let (previous_status, previous_level, previous_scope) =
            (old.map(|it| it.status), old.map(|it| it.level), old.and_then(|it| it.scope));
        (!is_same).then_some(Shift { previous_status, previous_level, previous_scope, verdict })
    };
    after.items.into_iter().filter(|item| Some(item.item.as_str()) != subject).filter_map(shift).collect()
}
