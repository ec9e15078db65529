//! The verdicts of one file, each as soon as it is known.

use std::{fmt, sync::Mutex};

use thermite_ladder::ir::Name;

use super::assemble::ItemStart;
use crate::{
    base::{
        error::Error,
        report::{Finding, ItemReport},
        settings::Settings,
        workers::Pool,
    },
    certificate::is_invalid,
    queries::{
        db::{Database, Def, file_named},
        items::{self, Place},
    },
    store::solver::lock,
};

const MAX_STRAYS: usize = 100;

#[derive(Clone, Copy)]
struct Item<'db> {
    name: &'db Name,
    place: Place,
    start: ItemStart<'db>,
}

enum Task<'db> {
    /// Whatever its verdict.
    First(Item<'db>),
    /// All the other items that have an error.
    Errors,
    UnlessInvalid(Item<'db>),
}

impl fmt::Display for Task<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Task::First(item) | Task::UnlessInvalid(item) => f.write_str(item.name),
            Task::Errors => f.write_str("the file"),
        }
    }
}

pub(crate) fn check_file(
    db: &Database,
    settings: &Settings,
    path: &str,
    first: Option<usize>,
    on_fault: &mut (dyn FnMut(Finding) + Send),
    on_verdict: &mut (dyn FnMut(ItemReport) + Send),
) -> Result<(), Error> {
    settings.validate()?;
    crate::queries::lean::require(db, settings)?;
    let file = file_named(db, path).ok_or_else(|| Error::Invalid(format!("{path} is no file of the package")))?;
    let (named, strays): (Vec<_>, Vec<_>) =
        ItemStart::all_in(db, file).partition(|(place, _)| place.definition(db).is_some());
    let strays = strays.into_iter().take(MAX_STRAYS).map(|(place, start)| start.stray(db, place));
    items::file_fault(db, file).into_iter().chain(strays).for_each(on_fault);

    let first = first.and_then(|offset| Place::at(db, file, offset));
    let named =
        named.into_iter().filter_map(|(place, start)| Some(Item { name: place.definition(db)?.0, place, start }));
    let (first, others): (Vec<_>, Vec<_>) = named.partition(|item| Some(item.place) == first);
    let mut tasks: Vec<Task> = first.into_iter().map(Task::First).collect();
    // A lone thread would keep the errors waiting for a proof.
    tasks.insert(if settings.threads() == 1 { 0 } else { tasks.len() }, Task::Errors);
    tasks.extend(others.iter().copied().map(Task::UnlessInvalid));

    let on_verdict = Mutex::new(on_verdict);
    Pool::new(settings.threads().min(tasks.len()))?.for_each(db, &tasks, |db, task| {
        let is_invalid = |item: &&Item| is_invalid(db, Def::of(db, item.name));
        let give = |item: &Item| item.start.verdict(db, item.place).into_iter().for_each(|it| lock(&on_verdict)(it));
        match task {
            Task::First(item) => give(item),
            Task::Errors => others.iter().filter(is_invalid).for_each(give),
            Task::UnlessInvalid(item) => Some(item).filter(|item| !is_invalid(item)).into_iter().for_each(give),
        }
    })
}
