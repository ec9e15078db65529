//! `forge repair` and `forge solve`.

use std::{
    fs::File,
    io::Write,
    mem::ManuallyDrop,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use thermite_db::{
    Host, Package,
    repair::{Event, Orders, Outcome, Proposer, Repair, Task},
};

use super::check::{Effort, Selection};
use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault},
        render::{self, Change, Repairs, progress::Bar},
    },
    services::{
        files,
        models::{self, Panel},
    },
};

#[derive(clap::Args)]
#[command(override_usage = "forge repair [OPTIONS] [PATH] [ITEM]...")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    work: Work,
}

#[derive(clap::Args)]
pub struct SolveArgs {
    /// What is wanted, in words
    #[arg(value_name = "TEXT")]
    task: String,
    /// The package or the .th file that gets the new items. A file that is not there is made [default: the package
    /// around the current folder, else a new file named after the fn]
    #[arg(long, value_name = "PATH")]
    into: Option<PathBuf>,
    #[command(flatten)]
    work: Work,
}

#[derive(clap::Args)]
struct Work {
    /// Write the change. Without it, it is only shown
    #[arg(long)]
    write: bool,
    /// Write what happens to a file, as a line of JSON for each event. `--model script:FILE` replays one
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    models: models::Args,
}

/// An event as it is shown or kept outside the library.
#[derive(Serialize, Deserialize)]
pub struct Logged {
    pub schema: String,
    pub scripted: bool,
    #[serde(flatten)]
    pub event: Event,
}

impl Logged {
    pub fn line(event: &Event, panel: Option<&Panel>) -> String {
        let (schema, scripted) = ("thermite/event/1".into(), panel.is_some_and(Panel::is_scripted));
        serde_json::to_string(&Logged { schema, scripted, event: event.clone() }).expect("an event serializes")
    }
}

impl Repairs {
    pub fn new(repair: Repair) -> Repairs {
        let Repair {
            findings,
            items,
            rewrites,
            passed,
            cancelled,
            proposer,
            scripted,
            requests,
            tokens,
            drafted,
            undrafted,
            ..
        } = repair;
        let repaired = !cancelled
            && findings.is_empty()
            && undrafted.is_none()
            && items.iter().all(|item| item.outcome == Outcome::Proved);
        let (schema, changed, written) = ("thermite/repair/1".into(), files::preview(&rewrites), false);
        Repairs {
            schema,
            repaired,
            passed,
            cancelled,
            written,
            proposer,
            scripted,
            requests,
            tokens,
            drafted,
            undrafted,
            findings,
            items,
            changed,
        }
    }

    pub fn written_under(root: &Path, repair: Repair) -> Result<Repairs, Failure> {
        let outcome = files::write(root, &repair.rewrites);
        let repairs = Repairs { written: !repair.rewrites.is_empty(), ..Repairs::new(repair) };
        let diffs = || repairs.changed.iter().map(Change::diff).collect::<String>();
        // The proof may have been dear, so it is not lost with the write.
        outcome.map_err(|failure| Failure::usage(format!("{}\nThe change was:\n{}", failure.message(), diffs())))?;
        Ok(repairs)
    }
}

pub fn repair(args: &Args, common: &Common) -> Result<Repairs, Failure> {
    let (panel, mut orders) = (args.work.models.panel()?, args.work.models.orders());
    orders.items = args.selection.items();
    let (host, package) = options::load(args.selection.path(), common, args.work.effort.apply(common.settings()))?;
    args.work.run(&host, &package, &orders, panel.as_ref())
}

pub fn solve(args: &SolveArgs, common: &Common) -> Result<Repairs, Failure> {
    let missing = || Failure::usage("it takes a model to draft a contract; name one with --model, or in FORGE_MODEL");
    let (panel, mut orders) = (args.work.models.panel()?.ok_or_else(missing)?, args.work.models.orders());
    let (settings, mut task) = (args.work.effort.apply(common.settings()), Task::new(&args.task));
    let path = args.into.clone().or_else(|| options::package_path(None).ok());
    let (host, package) = match path {
        Some(path) if path.exists() => options::load(Some(&path), common, settings)?,
        new => {
            task.file = new.map(|path| path.to_string_lossy().into_owned());
            (ManuallyDrop::new(Host::isolated(settings, common.isolation()?)?), Package::default())
        }
    };
    orders.task = Some(task);
    args.work.run(&host, &package, &orders, Some(&panel))
}

impl Work {
    fn run(&self, host: &Host, package: &Package, orders: &Orders, panel: Option<&Panel>) -> Result<Repairs, Failure> {
        let unwritable = |path: &Path, error| Failure::usage(format!("cannot write {}: {error}", path.display()));
        if self.events.as_ref().is_some_and(|path| path.extension().is_none_or(|extension| extension != "jsonl")) {
            return Err(Failure::usage("--events replaces its file, so that must be named NAME.jsonl"));
        }
        // A pipe holds nothing to lose.
        if let Some(path) = self.events.as_ref().filter(|path| path.is_file()) {
            let is_log = |old: &[u8]| thermite_db::has_schema(old, "thermite/event");
            thermite_db::require_replaceable(path, "a log of events", "--events", is_log)?;
        }
        let create = |path| File::create(path).map_err(|error| unwritable(path, error));
        let (mut log, mut lost, bar) = (self.events.as_deref().map(create).transpose()?, None, Bar::new());
        let repair = host.snapshot().repair(orders, panel.map(|panel| panel as &dyn Proposer), |event| {
            bar.tell(event);
            let written = log.as_mut().map_or(Ok(()), |log| writeln!(log, "{}", Logged::line(event, panel)));
            lost = lost.take().or(written.err());
        })?;
        drop(bar);
        if let Some((path, error)) = self.events.as_ref().zip(lost) {
            anstream::eprint!("{}", render::error(unwritable(path, error).message()));
        }
        if self.write { Repairs::written_under(&package.root, repair) } else { Ok(Repairs::new(repair)) }
    }
}

impl Answer for Repairs {
    fn text(&self) -> String {
        render::repairs(self)
    }

    fn full_text(&self) -> String {
        render::all_repairs(self)
    }

    fn fault(&self) -> Option<Fault> {
        (!self.repaired || (self.items.is_empty() && !self.passed)).then_some(Fault::Program)
    }
}
