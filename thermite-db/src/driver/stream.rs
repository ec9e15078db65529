//! Verdicts for an editor, each as soon as it is known. A slow item holds up only the scopes of its callers.

use std::{
    fmt,
    sync::{
        Mutex, OnceLock,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use rustc_hash::FxHashSet;
use thermite_ladder::ir::Name;

use super::{
    assemble::ItemStart,
    ledger::Ledger,
    scope::{self, Reliance},
};
use crate::{
    base::{
        error::Error,
        position::Cursor,
        report::{Finding, ItemReport, Level},
        settings::Settings,
        workers::Pool,
    },
    certificate::is_invalid,
    queries::{
        db::{Database, Def, File, Inputs, file_named},
        items::{self, Place},
        lean, packages,
    },
    store::solver::lock,
};

const MAX_STRAYS: usize = 100;
/// How often scopes are looked for while the check goes on.
const BEAT: Duration = Duration::from_millis(200);

/// What to give verdicts on.
pub(crate) struct Wanted<'a> {
    /// These files come first, in this order.
    pub(crate) first: &'a [&'a str],
    /// Of the item in the first of them that comes before all others.
    pub(crate) offset: Option<usize>,
    /// Whether the package's other files follow, and the items of the first ones are given again with their scopes.
    pub(crate) whole: bool,
}

struct Source<'db> {
    file: File,
    top: Cursor<'db>,
    /// Counting the lines of every file at once would hold up the first verdict.
    starts: OnceLock<Vec<(Place, ItemStart<'db>)>>,
}

impl<'db> Source<'db> {
    fn new(db: &'db Database, file: File) -> Source<'db> {
        Source { file, top: Cursor::new(file.path(db), file.text(db)), starts: OnceLock::new() }
    }

    fn starts(&self, db: &Database) -> &[(Place, ItemStart<'db>)] {
        self.starts.get_or_init(|| ItemStart::all_from(db, self.file, self.top).collect())
    }

    fn faults(&self, db: &Database) -> Vec<Finding> {
        let strays = self.starts(db).iter().filter(|(place, _)| place.definition(db).is_none()).take(MAX_STRAYS);
        items::file_fault(db, self.file).into_iter().chain(strays.map(|(place, it)| it.stray(db, *place))).collect()
    }

    fn items(&self, db: &'db Database) -> impl Iterator<Item = Item<'_, 'db>> {
        items::defined_in(db, self.file).map(move |(place, name, _)| Item { name, place, source: self })
    }
}

#[derive(Clone, Copy)]
struct Item<'a, 'db> {
    name: &'db Name,
    place: Place,
    source: &'a Source<'db>,
}

impl Item<'_, '_> {
    fn verdict(&self, db: &Database, reliance: Option<&Reliance>) -> ItemReport {
        self.source.starts(db)[self.place.index].1.verdict(db, self.place, reliance).expect("it has a name")
    }
}

enum Task<'a, 'db> {
    /// Whatever its verdict.
    Any(Item<'a, 'db>),
    /// Those of the first files' items that have an error.
    Errors,
    UnlessInvalid(Item<'a, 'db>),
}

impl fmt::Display for Task<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Task::Any(item) | Task::UnlessInvalid(item) => f.write_str(item.name),
            Task::Errors => f.write_str("the file"),
        }
    }
}

pub(crate) fn check(
    db: &Database,
    settings: &Settings,
    Wanted { first, offset, whole }: Wanted,
    on_fault: &mut (dyn FnMut(Finding) + Send),
    on_verdict: &mut (dyn FnMut(ItemReport) + Send),
) -> Result<(), Error> {
    settings.validate()?;
    lean::require(db, settings)?;
    let named =
        |path: &&str| file_named(db, path).ok_or_else(|| Error::Invalid(format!("{path} is no file of the package")));
    let first = first.iter().map(named).collect::<Result<Vec<File>, _>>()?;
    if Inputs::get(db).about(db).is_broken {
        return Ok(());
    }
    let others = Inputs::get(db).files(db).iter().filter(|file| whole && !first.contains(file));
    let sources = Vec::from_iter(first.iter().chain(others).map(|&file| Source::new(db, file)));
    let (shown, unseen) = sources.split_at(first.len());
    shown.iter().flat_map(|source| source.faults(db)).for_each(on_fault);

    let focus = first.first().zip(offset).and_then(|(file, offset)| Place::at(db, *file, offset));
    let mut unscoped = Vec::from_iter(shown.iter().flat_map(|source| source.items(db)));
    let (focused, beside): (Vec<Item>, Vec<Item>) = unscoped.iter().partition(|item| Some(item.place) == focus);
    let mut tasks: Vec<Task> = focused.into_iter().map(Task::Any).collect();
    // A lone thread would keep the errors waiting for a proof.
    tasks.insert(if settings.threads() == 1 { 0 } else { tasks.len() }, Task::Errors);
    tasks.extend(beside.iter().copied().map(Task::UnlessInvalid));
    tasks.extend(unseen.iter().flat_map(|source| source.items(db)).map(Task::Any));

    let (on_verdict, decided) = (Mutex::new(on_verdict), Mutex::new(FxHashSet::<Name>::default()));
    let work = |db: &Database, task: &Task| {
        db.checkpoint();
        let is_invalid = |item: &&Item| is_invalid(db, Def::of(db, item.name));
        let give = |item: &Item| {
            let verdict = item.verdict(db, None);
            lock(&on_verdict)(verdict);
            lock(&decided).insert(item.name.clone());
        };
        match task {
            Task::Any(item) => give(item),
            Task::Errors => beside.iter().filter(is_invalid).for_each(give),
            Task::UnlessInvalid(item) => Some(item).filter(|item| !is_invalid(item)).into_iter().for_each(give),
        }
    };
    let (pool, shared) = (Pool::overtaking(settings.threads(), tasks.len())?, db.clone());
    let ((sender, ended), tasks) = (mpsc::channel(), &tasks);
    thread::scope(|threads| {
        threads.spawn(move || sender.send(pool.for_each(&shared, tasks, work)));
        loop {
            match ended.recv_timeout(BEAT) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Timeout) if whole => {
                    let decided = lock(&decided).clone();
                    scoped(db, &mut unscoped, &decided).into_iter().for_each(|it| lock(&on_verdict)(it));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Bug("the workers have gone".into())),
            }
        }
    })
}

/// Takes out the items whose callees are all decided, and gives their verdicts anew.
fn scoped(db: &Database, items: &mut Vec<Item>, decided: &FxHashSet<Name>) -> Vec<ItemReport> {
    let names = Vec::from_iter(items.iter().map(|item| item.name.clone()));
    // Those of a dependency are no tasks, so they are checked here.
    let is_known = |name: &Name| decided.contains(name) || !packages::is_own(name);
    let reliances = scope::reliances(db, &Ledger::default(), &names, is_known);
    let ready = items.extract_if(.., |item| reliances.contains_key(item.name));
    ready.map(|item| item.verdict(db, reliances.get(item.name))).filter(|verdict| verdict.level > Level::L0).collect()
}
