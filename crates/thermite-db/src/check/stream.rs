//! The verdicts of one file, each as soon as it is known.

use std::{fmt, sync::Mutex};

use super::assemble::ItemStart;
use crate::{
    Error, Finding, ItemReport, Settings,
    db::{Database, Def, file_named},
    queries::{
        certificate::is_invalid,
        items::{self, Place},
    },
    solver::lock,
    workers::Pool,
};

const MAX_STRAYS: usize = 100;

struct Task<'db> {
    name: &'db str,
    place: Place,
    start: ItemStart<'db>,
}

impl fmt::Display for Task<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

pub(crate) fn check_file(
    db: &Database,
    settings: &Settings,
    path: &str,
    first: Option<usize>,
    on_verdict: &mut (dyn FnMut(ItemReport) + Send),
) -> Result<Vec<Finding>, Error> {
    settings.validate()?;
    let file = file_named(db, path).ok_or_else(|| Error::Invalid(format!("{path} is no file of the package")))?;
    let (mut findings, mut tasks) = (Vec::from_iter(items::file_fault(db, file)), Vec::new());
    for (place, start) in ItemStart::all_in(db, file) {
        match place.definition(db) {
            Some((name, _)) if is_invalid(db, Def::of(db, name)) => {
                start.verdict(db, place).into_iter().for_each(&mut *on_verdict)
            }
            Some((name, _)) => tasks.push(Task { name, place, start }),
            None if findings.len() < MAX_STRAYS => findings.push(start.stray(db, place)),
            None => {}
        }
    }
    let first = first.and_then(|offset| Place::at(db, file, offset));
    tasks.sort_by_key(|task| Some(task.place) != first);
    let on_verdict = Mutex::new(on_verdict);
    Pool::new(settings.threads().min(tasks.len()))?.for_each(db, &tasks, |db, task| {
        task.start.verdict(db, task.place).into_iter().for_each(|verdict| lock(&on_verdict)(verdict));
    })?;
    Ok(findings)
}
