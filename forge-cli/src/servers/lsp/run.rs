//! One check of one state of a package: its verdicts as they come, and their publication.
//!
//! A run publishes only under the lock on what is [`Shown`], and only until it is superseded, which takes that lock too.
//! So nothing about an older text can follow a change.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, TryLockError},
    thread,
    time::{Duration, Instant},
};

use lsp_server::Notification;
use lsp_types::{
    Diagnostic, PublishDiagnosticsParams, Uri,
    notification::PublishDiagnostics,
    request::{CodeLensRefresh, InlayHintRefreshRequest},
};
use serde_json::json;
use thermite_db::{Error, Finding, ItemReport, Report, Snapshot};

use super::{
    capabilities::Abilities,
    convert, proofs,
    text::{self, Files},
    transport::Client,
};
use crate::output::answer::Failure;

/// Verdicts are published in batches, this often.
const BEAT: Duration = Duration::from_millis(25);
/// A shorter check shows no progress, and its lenses are asked for once.
const NOTICEABLE: Duration = Duration::from_millis(250);
/// The first finding in a larger file does not wait for the next beat. A smaller one is done before that.
const LARGE_FILE_BYTES: usize = 16 << 10;
const MAX_DIAGNOSTICS_IN_A_FILE: usize = 1_000;

/// What all the workspaces of a server share.
#[derive(Clone)]
pub(super) struct Commons {
    pub(super) client: Client,
    /// The folders of the packages that are loaded. Each speaks for its own files.
    pub(super) packages: Arc<Mutex<HashSet<PathBuf>>>,
    /// Packages with no open document are checked one at a time.
    pub(super) turn: Arc<Mutex<()>>,
}

/// What the editor has been told, for each file.
#[derive(Default)]
pub(super) struct Shown {
    files: HashMap<String, Told>,
    last_failure: Option<String>,
}

struct Told {
    params: PublishDiagnosticsParams,
    /// The item of each diagnostic, or else nothing.
    owners: Vec<String>,
    text: Option<Arc<str>>,
}

impl Shown {
    pub(super) fn withdraw(&mut self, client: &Client) {
        self.files.drain().for_each(|(_, told)| withdraw(client, told.params.uri));
    }
}

fn withdraw(client: &Client, uri: Uri) {
    client.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri, Vec::new(), None));
}

#[derive(Default)]
pub(super) struct Results {
    /// Of each file that the check has come to.
    files: HashMap<String, FileResults>,
    news: usize,
    decided: usize,
    /// Whether every file has all its verdicts.
    is_complete: bool,
    pub(super) has_ended: bool,
    pub(super) is_superseded: bool,
}

#[derive(Default)]
struct FileResults {
    verdicts: HashMap<String, ItemReport>,
    /// Each after the name of its item, if it has one.
    findings: Vec<(String, Finding)>,
}

impl Results {
    pub(super) fn verdict(&self, file: &str, item: &str) -> Option<&ItemReport> {
        self.files.get(file)?.verdicts.get(item)
    }

    pub(super) fn findings(&self, file: &str) -> impl Iterator<Item = &Finding> {
        self.owned_findings(file).iter().map(|(_, finding)| finding)
    }

    fn owned_findings(&self, file: &str) -> &[(String, Finding)] {
        self.files.get(file).map_or(&[], |results| &results.findings)
    }

    fn add_finding(&mut self, item: &str, finding: Finding, otherwise_in: &str) {
        let file = finding.location.as_ref().map_or(otherwise_in, |location| &location.file);
        self.files.entry(file.into()).or_default().findings.push((item.into(), finding));
        self.news += 1;
    }

    /// A verdict that has a scope may follow the same without one.
    fn add(&mut self, verdict: ItemReport) {
        if verdict.scope.is_none() || self.verdict(&verdict.file, &verdict.item).is_none() {
            verdict.findings.iter().for_each(|it| self.add_finding(&verdict.item, it.clone(), &verdict.file));
            self.decided += 1;
        }
        self.files.entry(verdict.file.clone()).or_default().verdicts.insert(verdict.item.clone(), verdict);
        self.news += 1;
    }
}

/// The file of the last change, and its offset.
pub(super) type Focus = (String, Option<usize>);

pub(super) struct Run {
    pub(super) files: Files,
    pub(super) abilities: Abilities,
    pub(super) commons: Commons,
    shown: Arc<Mutex<Shown>>,
    results: Mutex<Results>,
    changed: Condvar,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Run {
    pub(super) fn start(
        snapshot: Snapshot,
        files: Files,
        focus: Option<Focus>,
        predecessor: Option<Arc<Run>>,
        (commons, abilities, shown): (Commons, Abilities, Arc<Mutex<Shown>>),
    ) -> Arc<Run> {
        let (results, changed) = Default::default();
        let run = Arc::new(Run { files, abilities, commons, shown, results, changed });
        let (checker, publisher) = (run.clone(), run.clone());
        thread::spawn(move || checker.check(snapshot, focus, predecessor));
        thread::spawn(move || publisher.publish_until_the_end());
        run
    }

    pub(super) fn supersede(&self) {
        let _shown = lock(&self.shown);
        self.update(|results| (results.is_superseded, results.has_ended) = (true, true));
    }

    /// Waits until the results will do, or the run has ended, or `patience` is over.
    pub(super) fn results_when(
        &self,
        patience: Duration,
        will_do: impl Fn(&Results) -> bool,
    ) -> MutexGuard<'_, Results> {
        let waited = self.changed.wait_timeout_while(lock(&self.results), patience, |it| !it.has_ended && !will_do(it));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    fn update(&self, change: impl FnOnce(&mut Results)) {
        change(&mut lock(&self.results));
        self.changed.notify_all();
    }

    fn check(&self, snapshot: Snapshot, focus: Option<Focus>, predecessor: Option<Arc<Run>>) {
        let outcome = panic::catch_unwind(AssertUnwindSafe(move || {
            let _turn = self.files.open.is_empty().then(|| self.wait_for_a_turn(&snapshot)).transpose()?;
            self.stream(&snapshot, focus)?;
            drop(predecessor);
            snapshot.check()
        }));
        let failure = match outcome {
            Ok(Ok(report)) => return self.finish(report),
            Ok(Err(Error::Cancelled)) => return self.supersede(),
            Ok(Err(error)) => Failure::from(error),
            Err(_) => Failure::panicked(),
        };
        let message = format!("forge could not finish its check: {}", failure.message());
        if lock(&self.shown).last_failure.replace(message.clone()).as_ref() != Some(&message) {
            self.commons.client.show_error(message);
        }
        self.update(|results| results.has_ended = true);
    }

    fn wait_for_a_turn(&self, snapshot: &Snapshot) -> Result<MutexGuard<'_, ()>, Error> {
        loop {
            // Any question fails once a change waits.
            snapshot.editor("").symbols()?;
            match self.commons.turn.try_lock() {
                Ok(turn) => return Ok(turn),
                Err(TryLockError::Poisoned(turn)) => return Ok(turn.into_inner()),
                Err(TryLockError::WouldBlock) => thread::sleep(BEAT),
            }
        }
    }

    fn stream(&self, snapshot: &Snapshot, focus: Option<Focus>) -> Result<(), Error> {
        let (focused, offset) = focus.filter(|(file, _)| self.files.texts.contains_key(file)).unzip();
        let mut open = Vec::from_iter(
            self.files.open.keys().filter(|file| self.files.texts.contains_key(*file)).map(String::as_str),
        );
        open.sort_by_key(|file| (Some(*file) != focused.as_deref(), *file));
        let first = open.first().and_then(|file| self.files.lines(file));
        let mut is_urgent = first.is_some_and(|lines| lines.text().len() > LARGE_FILE_BYTES);
        let on_verdict = |verdict: ItemReport| {
            let has_findings = !verdict.findings.is_empty();
            self.update(|results| results.add(verdict));
            if has_findings && std::mem::take(&mut is_urgent) {
                self.publish();
            }
        };
        let on_fault = |fault| self.update(|results| results.add_finding("", fault, ""));
        snapshot.check_starting_with(&open, offset.flatten(), on_fault, on_verdict)
    }

    fn finish(&self, report: Report) {
        let mut whole = Results { is_complete: true, has_ended: true, ..Results::default() };
        let first_open = self.files.open.keys().min().map_or("forge.toml", String::as_str);
        report.items.into_iter().for_each(|verdict| whole.add(verdict));
        report.findings.into_iter().for_each(|finding| whole.add_finding("", finding, first_open));
        self.update(|results| {
            if !results.is_superseded {
                std::mem::swap(results, &mut whole);
            }
        });
    }

    fn publish_until_the_end(&self) {
        let (mut working, mut announced, mut published) = (None, (Instant::now(), 0), None);
        loop {
            let (has_ended, news, decided) = {
                let results = self.results_when(BEAT, |_| false);
                (results.has_ended, results.news, results.decided)
            };
            if has_ended || published.replace(news) != Some(news) {
                self.publish();
            }
            if has_ended {
                break;
            }
            if announced.0.elapsed() >= NOTICEABLE {
                if self.abilities.progress && (decided > 0 || !self.files.open.is_empty()) {
                    working.get_or_insert_with(|| self.commons.client.begin("Proving".into())).report(decided);
                }
                if announced.1 != news {
                    self.ask_to_refresh(false);
                }
                announced = (Instant::now(), news);
            }
        }
        drop(working);
        if !lock(&self.results).is_superseded {
            self.ask_to_refresh(true);
        }
    }

    fn ask_to_refresh(&self, has_ended: bool) {
        let (client, is_seen) = (&self.commons.client, !self.files.open.is_empty());
        if is_seen && self.abilities.lens_refresh {
            client.request::<CodeLensRefresh>(());
        }
        if is_seen && self.abilities.hint_refresh {
            client.request::<InlayHintRefreshRequest>(());
        }
        if is_seen && self.abilities.proofs {
            client.send(Notification::new(proofs::CHANGED.into(), json!({ "finished": has_ended })));
        }
    }

    /// Sends the diagnostics of each file for which they, or its version, have changed.
    fn publish(&self) {
        let (mut shown, results) = (lock(&self.shown), lock(&self.results));
        if results.is_superseded {
            return;
        }
        let with_findings = results.files.iter().filter(|(_, it)| !it.findings.is_empty()).map(|(file, _)| file);
        let files: BTreeSet<String> =
            with_findings.chain(shown.files.keys()).chain(self.files.open.keys()).cloned().collect();
        for file in files.into_iter().filter(|file| !self.is_anothers(file)) {
            let (told, text) = (shown.files.remove(&file), self.files.texts.get(&file).map(|(text, _)| text.clone()));
            let fresh = results.owned_findings(&file).iter().take(MAX_DIAGNOSTICS_IN_A_FILE);
            let fresh = fresh.map(|(item, finding)| (item.clone(), convert::diagnostic(finding, &self.files)));
            // In a text that is the same, an item's old findings stand until its new verdict is in.
            let earlier = told.iter().filter(|told| !results.is_complete && told.text == text);
            let earlier = earlier.flat_map(|told| told.owners.iter().zip(&told.params.diagnostics));
            let is_due = |item: &str| {
                if item.is_empty() {
                    !results.files.contains_key(&file)
                } else {
                    results.verdict(&file, item).is_none()
                }
            };
            let earlier =
                earlier.filter(|(item, _)| is_due(item)).map(|(item, it)| (item.clone(), convert::outdated(it)));
            let mut all: Vec<(String, Diagnostic)> = fresh.chain(earlier).collect();
            all.sort_by_key(|(_, diagnostic)| diagnostic.range.start);
            let ((owners, diagnostics), version) = (all.into_iter().unzip(), self.files.open.get(&file).map(|it| it.1));
            let params = PublishDiagnosticsParams::new(self.files.uri(&file), diagnostics, version);
            if told.as_ref().is_none_or(|told| told.params != params) {
                self.commons.client.notify::<PublishDiagnostics>(params.clone());
            }
            if version.is_some() || !params.diagnostics.is_empty() {
                shown.files.insert(file, Told { params, owners, text });
            }
        }
    }

    /// Whether it is a file of a dependency that is loaded itself.
    fn is_anothers(&self, file: &str) -> bool {
        let package = || thermite_db::enclosing_package(text::path_of(&self.files.uri(file))?.parent()?);
        let is_loaded = |folder: PathBuf| folder != self.files.root && lock(&self.commons.packages).contains(&folder);
        !self.files.open.contains_key(file) && package().is_some_and(is_loaded)
    }
}
