//! The package that a server is confined to, and what the tools do to it.

use std::{
    env, fs,
    mem::ManuallyDrop,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Serialize;
use thermite_db::{
    Cancel, Edit, Host, Package, Report, Saving, Settings, Snapshot, Target, repair::Orders, trials::Trials,
};

use super::{listing::Contracts, pages::Pages, running};
use crate::{
    commands::{
        Built, GoalState,
        diff::Compared,
        new::Created,
        run::{self, Ran},
    },
    options::Common,
    output::{
        answer::{Answer, Failure, Fault},
        render::{Repairs, TestRun},
    },
    services::git,
};

pub(super) struct Session {
    pub(super) host: ManuallyDrop<Host>,
    /// The package as the server found it. Nothing of it is checked until a `diff` asks.
    start: ManuallyDrop<Host>,
    package: Package,
    path: PathBuf,
    common: Common,
    settings: Settings,
    allows_effects: bool,
    /// Of the call in hand.
    pub(super) cancel: Cancel,
    pub(super) pages: Pages,
}

/// A run, or why there was none.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Attempt {
    Ran(Ran),
    Refused(Box<Built>),
}

impl Session {
    pub(super) fn open(
        path: Option<&Path>,
        common: &Common,
        settings: Settings,
        allows_effects: bool,
    ) -> Result<Session, Failure> {
        let around = || thermite_db::enclosing_package(&env::current_dir().ok()?);
        let path = path.map(Path::to_path_buf).or_else(around).unwrap_or(".".into());
        let new_host = || Ok::<_, Failure>(ManuallyDrop::new(Host::isolated(settings.clone(), common.isolation()?)?));
        let (host, start, (package, cancel, pages)) = (new_host()?, new_host()?, Default::default());
        let mut session =
            Session { host, start, package, path, common: common.clone(), settings, allows_effects, cancel, pages };
        if !session.is_vacant() {
            session.start.load(&session.path)?;
        }
        Ok(session)
    }

    fn is_vacant(&self) -> bool {
        self.path.is_dir() && thermite_db::enclosing_package(&self.path).as_ref() != Some(&self.path)
    }

    /// Each call reads the package again, since the agent and others may write its files too.
    pub(super) fn snapshot(&mut self) -> Result<Snapshot, Failure> {
        if self.is_vacant() {
            return Err(Failure::usage("the server's folder has no forge.toml; call `new` to start a package there"));
        }
        self.package = self.host.load(&self.path)?;
        Ok(self.host.snapshot().until(&self.cancel))
    }

    pub(super) fn create(&mut self, name: &str) -> Result<Created, Failure> {
        if !self.is_vacant() {
            return Err(Failure::usage("the server has a package already; `items` lists what is in it"));
        }
        let next = "`insert_after` with the address `src/main.th` adds items".into();
        Ok(Created::new(&self.path, &thermite_db::start_package(&self.path, name)?, next))
    }

    pub(super) fn contracts(
        &mut self,
        package: Option<&str>,
        item: Option<&str>,
        words: &str,
    ) -> Result<Contracts, Failure> {
        let snapshot = if self.is_vacant() { self.host.snapshot() } else { self.snapshot()? };
        Ok(Contracts::matching(snapshot.doc(package, item)?, words))
    }

    pub(super) fn check(&mut self, items: &[String]) -> Result<Report, Failure> {
        Ok(self.snapshot()?.check_items(&Vec::from_iter(items.iter().map(String::as_str)), |_| {})?)
    }

    pub(super) fn make(&mut self, edit: &Edit, is_dry: bool) -> Result<GoalState, Failure> {
        self.snapshot()?;
        let saving = if is_dry { Saving::DryRun } else { Saving::WithinPackage };
        Ok(GoalState::after(edit, saving, self.host.edit_until(edit, saving, &self.cancel)?))
    }

    pub(super) fn repair(&mut self, items: Vec<String>, is_dry: bool) -> Result<Repairs, Failure> {
        let mut orders = Orders::default();
        orders.items = items;
        let repair = self.snapshot()?.repair(&orders, None, |_| {})?;
        if is_dry {
            return Ok(Repairs::new(repair));
        }
        // A lone file is the one that the server was started on.
        for rewrite in repair.rewrites.iter().filter(|_| !self.package.root.as_os_str().is_empty()) {
            self.require_inside(Path::new(&rewrite.file), "repair")?;
        }
        Repairs::written_under(&self.package.root, repair)
    }

    pub(super) fn build(&mut self, target: &Target) -> Result<Built, Failure> {
        Built::write(self.snapshot()?.build(target)?, |default| {
            self.require_inside(&default, "build").map(|()| self.package.root.join(default))
        })
    }

    pub(super) fn run(
        &mut self,
        entry: Option<String>,
        arguments: &[String],
        input: &str,
        time: Duration,
    ) -> Result<Attempt, Failure> {
        let build = self.snapshot()?.build(&Target::Binary { entry })?;
        let Some((binary, artifact)) = build.artifact.as_ref().and_then(|it| Some((it.binary()?, it))) else {
            return Ok(Attempt::Refused(Built::refused(build.report).into()));
        };
        let Target::Binary { entry: Some(entry) } = &artifact.manifest().statement.target else {
            unreachable!("the manifest of a binary names its entry")
        };
        self.require_allowed(&build.report, std::slice::from_ref(entry))?;
        let (_program, mut command) = run::command(binary, &self.package, &self.common)?;
        command.args(arguments).current_dir(Path::new(".").join(&self.package.root));
        if arguments.iter().any(|argument| argument.contains('\0')) {
            return Err(Failure::usage("an argument cannot hold a NUL; pass it on stdin"));
        }
        Ok(Attempt::Ran(running::run(command, input, time, &self.cancel).map_err(run::unusable)?))
    }

    pub(super) fn test(&mut self, trials: &Trials) -> Result<TestRun, Failure> {
        // A fn that is not named runs only if it has no effect on the world. Both must see the same text.
        let snapshot = self.snapshot()?;
        let report = snapshot.check_items(&Vec::from_iter(trials.items.iter().map(String::as_str)), |_| {})?;
        self.require_allowed(&report, &trials.items)?;
        let mut run = TestRun::new(snapshot.test(trials)?, None, trials.timeout);
        // That is a shell's command.
        run.items.iter_mut().for_each(|item| item.replay = None);
        Ok(run)
    }

    pub(super) fn diff(&mut self, revision: Option<&str>) -> Result<Compared, Failure> {
        let snapshot = self.snapshot()?;
        let Some(revision) = revision else {
            return Compared::with_the_start(&snapshot, &self.start.snapshot());
        };
        let older = git::load_base(&self.path, revision, git::Base::MergeBase, &self.common, self.settings.clone())?;
        Compared::with_commit(&snapshot, &self.package, older)
    }

    fn require_allowed(&self, report: &Report, functions: &[String]) -> Result<(), Failure> {
        let mut functions = functions.iter().filter(|_| !self.allows_effects).filter_map(|name| report.item(name));
        functions.try_for_each(running::require_contained)
    }

    fn require_inside(&self, path: &Path, command: &str) -> Result<(), Failure> {
        let root = PathBuf::from(".").join(&self.package.root);
        let nearest = root.join(path).ancestors().find_map(|path| fs::canonicalize(path).ok());
        match nearest.zip(fs::canonicalize(&root).ok()) {
            Some((nearest, root)) if nearest.starts_with(&root) => Ok(()),
            _ => Err(Failure::usage(format!(
                "a link puts {} outside the package; use `forge {command}`",
                path.display()
            ))),
        }
    }
}

impl Answer for Attempt {
    fn text(&self) -> String {
        match self {
            Attempt::Ran(ran) => ran.text(),
            Attempt::Refused(built) => built.text(),
        }
    }

    fn fault(&self) -> Option<Fault> {
        if let Attempt::Refused(built) = self { built.fault() } else { None }
    }
}
