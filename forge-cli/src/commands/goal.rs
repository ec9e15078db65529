//! `forge goal`, and the moves `fill`, `edit`, `insert-after` and `remove`.

use std::{
    ffi::OsString,
    io::{self, Read},
    path::Path,
};

use serde::Serialize;
use thermite_db::{Change, Edit, Edited, Goal, Saving, Shift, Snapshot, diff::Diff};

use super::check::Checking;
use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault},
        render::{self, terminal::harmless},
    },
    services::files,
};

/// More than any source file may hold.
const MAX_CODE_BYTES: u64 = 128 << 20;

#[derive(clap::Args)]
#[command(override_usage = "forge goal [OPTIONS] [PATH] ITEM")]
pub struct GoalArgs {
    /// A .th file or a package [default: the package around the current folder], then the item
    #[arg(value_name = "PATH|ITEM", required = true, num_args = 1..=2)]
    words: Vec<OsString>,
    #[command(flatten)]
    checking: Checking,
}

#[derive(clap::Args)]
#[command(override_usage = "forge fill [OPTIONS] [PATH] HOLE CODE")]
pub struct FillArgs {
    /// A .th file or a package [default: the package around the current folder], a hole such as sum.?0, and the code.
    /// `-` reads the code from stdin
    #[arg(value_name = "PATH|HOLE|CODE", required = true, num_args = 2..=3)]
    words: Vec<OsString>,
    #[command(flatten)]
    options: MoveOptions,
}

#[derive(clap::Args)]
#[command(override_usage = "forge edit [OPTIONS] [PATH] ADDRESS --replace CODE")]
pub struct ReplaceArgs {
    #[command(flatten)]
    place: Place,
    /// Code of the same kind as what is addressed; `-` reads it from stdin
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    replace: String,
}

#[derive(clap::Args)]
#[command(override_usage = "forge insert-after [OPTIONS] [PATH] ADDRESS --item CODE")]
pub struct InsertArgs {
    #[command(flatten)]
    place: Place,
    /// Items, a clause or statements; `-` reads them from stdin
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    item: String,
}

#[derive(clap::Args)]
#[command(override_usage = "forge remove [OPTIONS] [PATH] ADDRESS")]
pub struct RemoveArgs {
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
struct Place {
    /// A .th file or a package [default: the package around the current folder], then an address such as sum or sum.ens#1
    #[arg(value_name = "PATH|ADDRESS", required = true, num_args = 1..=2)]
    words: Vec<OsString>,
    #[command(flatten)]
    options: MoveOptions,
}

#[derive(clap::Args)]
struct MoveOptions {
    /// Answer as if the move were made, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Refuse the move unless the item still has this hash, which its goal gives
    #[arg(long, value_name = "HASH")]
    expect: Option<String>,
    #[command(flatten)]
    checking: Checking,
}

/// The goal of an item, and what the move that led to it did.
#[derive(Serialize)]
pub struct GoalState {
    schema: &'static str,
    #[serde(flatten)]
    goal: Option<Goal>,
    #[serde(flatten)]
    outcome: Option<MoveReport>,
}

#[derive(Serialize)]
struct MoveReport {
    edit: Made,
    changed: Vec<Shift>,
    passed: bool,
    next: Option<String>,
    #[serde(flatten)]
    diff: Diff,
    uncompared: usize,
}

#[derive(Serialize)]
struct Made {
    address: String,
    file: String,
    diff: String,
    written: bool,
}

impl GoalState {
    const SCHEMA: &str = "thermite/goal/1";

    pub fn of(snapshot: &Snapshot, item: &str) -> Result<GoalState, Failure> {
        Ok(GoalState { schema: Self::SCHEMA, goal: Some(snapshot.goal(item)?), outcome: None })
    }

    pub fn after(edit: &Edit, saving: Saving, edited: Edited) -> GoalState {
        let Edited { rewrite, goal, changed, passed, next, diff, uncompared, .. } = edited;
        let (address, written) = (edit.address.clone(), saving != Saving::DryRun);
        let edit = Made { address, diff: files::diff(&rewrite), file: rewrite.file, written };
        GoalState {
            schema: Self::SCHEMA,
            goal,
            outcome: Some(MoveReport { edit, changed, passed, next, diff, uncompared }),
        }
    }
}

/// An address looks like a path, so only their number tells whether the words start with one.
fn split<const N: usize>(words: &[OsString]) -> Result<(Option<&Path>, [&str; N]), Failure> {
    let too_many = || Failure::usage("there are too many arguments; put code in quotes");
    let (path, rest) = words.split_last_chunk::<N>().filter(|(path, _)| path.len() <= 1).ok_or_else(too_many)?;
    let texts = rest.iter().map(|word| word.to_str()).collect::<Option<Vec<_>>>().and_then(|it| it.try_into().ok());
    Ok((path.first().map(Path::new), texts.ok_or_else(|| Failure::usage("an argument is not UTF-8"))?))
}

fn code(argument: &str) -> Result<String, Failure> {
    if argument != "-" {
        return Ok(argument.into());
    }
    let mut code = String::new();
    match io::stdin().take(MAX_CODE_BYTES).read_to_string(&mut code) {
        Ok(length) if (length as u64) < MAX_CODE_BYTES => Ok(code),
        Ok(_) => Err(Failure::usage("the code on stdin is larger than a source file may be")),
        Err(error) => Err(Failure::usage(format!("cannot read the code from stdin: {error}"))),
    }
}

pub fn goal(args: &GoalArgs, common: &Common) -> Result<GoalState, Failure> {
    let (path, [item]) = split(&args.words)?;
    if path.is_none() && (item.ends_with(".th") || item.contains('/')) {
        return Err(Failure::usage(format!("name an item too, as in `forge goal {item} NAME`")));
    }
    GoalState::of(&options::load(path, common, args.checking.settings(common))?.0.snapshot(), item)
}

pub fn fill(args: &FillArgs, common: &Common) -> Result<GoalState, Failure> {
    let (path, [hole, text]) = split(&args.words)?;
    args.options.make(path, Edit::new(hole, Change::Fill(code(text)?)), common)
}

pub fn replace(args: &ReplaceArgs, common: &Common) -> Result<GoalState, Failure> {
    args.place.make(Change::Replace(code(&args.replace)?), common)
}

pub fn insert_after(args: &InsertArgs, common: &Common) -> Result<GoalState, Failure> {
    args.place.make(Change::InsertAfter(code(&args.item)?), common)
}

pub fn remove(args: &RemoveArgs, common: &Common) -> Result<GoalState, Failure> {
    args.place.make(Change::Remove, common)
}

impl Place {
    fn make(&self, change: Change, common: &Common) -> Result<GoalState, Failure> {
        let (path, [address]) = split(&self.words)?;
        self.options.make(path, Edit::new(address, change), common)
    }
}

impl MoveOptions {
    fn make(&self, path: Option<&Path>, mut edit: Edit, common: &Common) -> Result<GoalState, Failure> {
        let (mut host, _) = options::load(path, common, self.checking.settings(common))?;
        edit.expect = self.expect.clone();
        let saving = if self.dry_run { Saving::DryRun } else { Saving::ToDisk };
        Ok(GoalState::after(&edit, saving, host.edit(&edit, saving)?))
    }
}

impl MoveReport {
    fn done(&self) -> String {
        let file = harmless(&self.edit.file);
        match (self.edit.written, self.edit.diff.is_empty()) {
            (_, true) => format!("{file} is as it was\n"),
            (true, _) => format!("wrote {file}\n"),
            (false, _) => format!("dry run: {file} was not written\n"),
        }
    }

    fn standing(&self) -> String {
        match (self.passed, &self.next) {
            (true, _) => "the package passes\n".into(),
            (false, None) => "the package does not pass yet\n".into(),
            (false, Some(next)) => format!("the package does not pass yet; `{}` needs work\n", harmless(next)),
        }
    }
}

impl Answer for GoalState {
    fn text(&self) -> String {
        let Some(made) = &self.outcome else { return self.full_text() };
        let step = self.goal.as_ref().map(render::next_step).unwrap_or_default();
        let contracts = render::changes(&made.diff, made.uncompared);
        [made.done(), contracts, step, render::changed_verdicts(&made.changed), made.standing()].concat()
    }

    fn full_text(&self) -> String {
        let goal = self.goal.as_ref().map(render::goal).unwrap_or_default();
        let Some(made) = &self.outcome else { return goal };
        let (done, contracts) =
            (render::diff(&made.edit.diff) + &made.done(), render::changes(&made.diff, made.uncompared));
        let parts = [done, contracts, goal, render::shifts(&made.changed), made.standing()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
