//! Applies an edit to a host, and checks the package before and after it.

use rustc_hash::FxHashMap;

use super::host::Host;
use crate::{
    base::{
        error::Error,
        files::{self, LockedFile},
        report::{ItemReport, Report},
    },
    driver,
    ide::{
        edit::{
            Edit, Edited, Saving, Shift, Site,
            addressing::place_of,
            outside,
            rewriting::{append, rewrite},
            start_file,
        },
        goal,
    },
    queries::db::Inputs,
    workspace::package,
};

pub(crate) fn apply(host: &mut Host, edit: &Edit, saving: Saving) -> Result<Edited, Error> {
    let is_new = host.snapshot().ask(|db| start_file(db, edit, saving))?;
    if is_new {
        host.set_file(&edit.address, "");
    }
    let edited = apply_in_place(host, edit, saving);
    if is_new && saving == Saving::DryRun {
        host.remove_file(&edit.address);
    }
    edited
}

fn apply_in_place(host: &mut Host, edit: &Edit, saving: Saving) -> Result<Edited, Error> {
    let (site, locked) = host.snapshot().ask(|db| {
        let site = Site::of(db, edit)?;
        let file = match &site {
            Site::Part(address) => place_of(db, address, edit)?.file.path(db),
            Site::EndOf(file) => file.path(db),
        };
        let root = &Inputs::get(db).about(db).package.root;
        let locked = matches!(saving, Saving::ToDisk | Saving::WithinPackage)
            .then(|| LockedFile::open(&root.join(file)))
            .transpose()?;
        let is_outside = |file: &LockedFile| !root.as_os_str().is_empty() && !files::lies_within(file.path(), root);
        if saving == Saving::WithinPackage && locked.as_ref().is_some_and(is_outside) {
            return Err(outside(file));
        }
        Ok((site, locked.map(|locked| (locked, file.clone(), package::read_member(root, file)))))
    })?;
    if let Some((_, file, text)) = &locked {
        host.set_file(file, text.as_deref().map_err(|fault| Error::Invalid(format!("{file}: {}", fault.message)))?);
    }
    let (rewrite, subject) = host.snapshot().ask(|db| match &site {
        Site::Part(address) => rewrite(db, address, edit),
        Site::EndOf(file) => append(db, *file, edit),
    })?;
    // The lock is not held while the solver runs.
    if let Some((locked, ..)) = locked.filter(|_| rewrite.after != rewrite.before) {
        locked.replace(&rewrite.after)?;
    }
    let before = host.snapshot().check();
    host.set_file(&rewrite.file, &rewrite.after);
    let snapshot = host.snapshot();
    let settings = snapshot.settings();
    let after = snapshot.ask(|db| {
        let report = driver::check(db, settings, &[], &mut |_| {})?;
        Ok((subject.as_ref().map(|name| goal::goal(db, name, &report)), report))
    });
    drop(snapshot);
    if saving == Saving::DryRun {
        host.set_file(&rewrite.file, &rewrite.before);
    }
    let (before, (goal, after)) = (before?, after?);
    Ok(Edited { rewrite, goal, passed: after.passed, changed: shifts(&before, after, subject.as_deref()) })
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
