//! One check of one state of a package: its verdicts as they come, and their publication.
//!
//! A run publishes only under the lock on what is [`Shown`], and only until it is superseded, which takes that lock too.
//! So nothing about an older text can follow a change.

use std::{
    collections::{BTreeSet, HashMap},
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU32, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use lsp_types::{
    Diagnostic, NumberOrString, ProgressParams, ProgressParamsValue, PublishDiagnosticsParams, Uri, WorkDoneProgress,
    WorkDoneProgressBegin, WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport,
    notification::{Progress, PublishDiagnostics},
    request::{CodeLensRefresh, InlayHintRefreshRequest, WorkDoneProgressCreate},
};
use thermite_db::{Error, Finding, ItemReport, Report, Snapshot};

use super::{capabilities::Abilities, convert, text::Files, transport::Client};
use crate::output::answer::Failure;

/// Verdicts are published in batches, this often.
const BEAT: Duration = Duration::from_millis(25);
/// A shorter check shows no progress, and its lenses are asked for once.
const NOTICEABLE: Duration = Duration::from_millis(250);
/// The first finding in a larger file does not wait for the next beat. A smaller one is done before that.
const LARGE_FILE_BYTES: usize = 16 << 10;
const MAX_DIAGNOSTICS_IN_A_FILE: usize = 1_000;

/// What the editor has been told, for each file.
#[derive(Default)]
pub(super) struct Shown {
    files: HashMap<String, Told>,
    last_failure: Option<String>,
}

struct Told {
    params: PublishDiagnosticsParams,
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
    progress: Option<(usize, usize)>,
    /// Whether every file has all its verdicts.
    is_complete: bool,
    pub(super) has_ended: bool,
    pub(super) is_superseded: bool,
}

#[derive(Default)]
struct FileResults {
    verdicts: HashMap<String, ItemReport>,
    findings: Vec<Finding>,
}

impl Results {
    pub(super) fn verdict(&self, file: &str, item: &str) -> Option<&ItemReport> {
        self.files.get(file)?.verdicts.get(item)
    }

    pub(super) fn findings(&self, file: &str) -> &[Finding] {
        self.files.get(file).map_or(&[], |results| &results.findings)
    }

    fn add_finding(&mut self, finding: Finding, otherwise_in: &str) {
        let file = finding.location.as_ref().map_or(otherwise_in, |location| &location.file);
        self.files.entry(file.into()).or_default().findings.push(finding);
        self.news += 1;
    }

    fn add(&mut self, verdict: ItemReport) {
        verdict.findings.iter().for_each(|finding| self.add_finding(finding.clone(), &verdict.file));
        self.files.entry(verdict.file.clone()).or_default().verdicts.insert(verdict.item.clone(), verdict);
        self.news += 1;
    }
}

/// The file of the last change, and its offset.
pub(super) type Focus = (String, Option<usize>);

pub(super) struct Run {
    pub(super) files: Files,
    pub(super) abilities: Abilities,
    client: Client,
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
        (client, abilities, shown): (Client, Abilities, Arc<Mutex<Shown>>),
    ) -> Arc<Run> {
        let run = Arc::new(Run { files, abilities, client, shown, results: Mutex::default(), changed: Condvar::new() });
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
            self.check_open_files(&snapshot, focus)?;
            drop(predecessor);
            snapshot.check_items(&[], |progress| lock(&self.results).progress = Some((progress.done, progress.total)))
        }));
        let failure = match outcome {
            Ok(Ok(report)) => return self.finish(report),
            Ok(Err(Error::Cancelled)) => return self.supersede(),
            Ok(Err(error)) => Failure::from(error),
            Err(_) => Failure::panicked(),
        };
        let message = format!("forge could not finish its check: {}", failure.message());
        if lock(&self.shown).last_failure.replace(message.clone()).as_ref() != Some(&message) {
            self.client.show_error(message);
        }
        self.update(|results| results.has_ended = true);
    }

    fn check_open_files(&self, snapshot: &Snapshot, focus: Option<Focus>) -> Result<(), Error> {
        let others = self.files.open.keys().filter(|file| focus.as_ref().is_none_or(|(first, _)| first != *file));
        let open = focus.iter().cloned().chain(others.map(|file| (file.clone(), None)));
        for (file, offset) in open.filter(|(file, _)| self.files.texts.contains_key(file)) {
            let mut is_urgent = self.files.lines(&file).is_some_and(|lines| lines.text().len() > LARGE_FILE_BYTES);
            let on_verdict = |verdict: ItemReport| {
                let has_findings = !verdict.findings.is_empty();
                self.update(|results| results.add(verdict));
                if has_findings && std::mem::take(&mut is_urgent) {
                    self.publish();
                }
            };
            snapshot.check_file(
                &file,
                offset,
                |fault| self.update(|results| results.add_finding(fault, &file)),
                on_verdict,
            )?;
            self.update(|results| _ = results.files.entry(file).or_default());
            self.publish();
        }
        Ok(())
    }

    fn finish(&self, report: Report) {
        let mut whole = Results { is_complete: true, has_ended: true, ..Results::default() };
        let first_open = self.files.open.keys().min().map_or("", String::as_str);
        report.items.into_iter().for_each(|verdict| whole.add(verdict));
        report.findings.into_iter().for_each(|finding| whole.add_finding(finding, first_open));
        self.update(|results| {
            if !results.is_superseded {
                std::mem::swap(results, &mut whole);
            }
        });
    }

    fn publish_until_the_end(&self) {
        static TOKENS: AtomicU32 = AtomicU32::new(0);
        let (mut token, mut announced, mut published) = (None, (Instant::now(), 0), None);
        loop {
            let (has_ended, news, progress) = {
                let results = self.results_when(BEAT, |_| false);
                (results.has_ended, results.news, results.progress)
            };
            if has_ended || published.replace(news) != Some(news) {
                self.publish();
            }
            if has_ended {
                break;
            }
            if announced.0.elapsed() >= NOTICEABLE {
                if self.abilities.progress {
                    let token =
                        token.get_or_insert_with(|| self.begin_progress(TOKENS.fetch_add(1, Ordering::Relaxed)));
                    self.report_progress(token, progress);
                }
                if announced.1 != news {
                    self.ask_to_refresh();
                }
                announced = (Instant::now(), news);
            }
        }
        token.inspect(|token| self.send_progress(token, WorkDoneProgress::End(WorkDoneProgressEnd::default())));
        if !lock(&self.results).is_superseded {
            self.ask_to_refresh();
        }
    }

    fn ask_to_refresh(&self) {
        if self.abilities.lens_refresh {
            self.client.request::<CodeLensRefresh>(());
        }
        if self.abilities.hint_refresh {
            self.client.request::<InlayHintRefreshRequest>(());
        }
    }

    fn begin_progress(&self, number: u32) -> NumberOrString {
        let token = NumberOrString::String(format!("forge/{number}"));
        self.client.request::<WorkDoneProgressCreate>(WorkDoneProgressCreateParams { token: token.clone() });
        let begin = WorkDoneProgressBegin { title: "Proving".into(), percentage: Some(0), ..Default::default() };
        self.send_progress(&token, WorkDoneProgress::Begin(begin));
        token
    }

    fn report_progress(&self, token: &NumberOrString, progress: Option<(usize, usize)>) {
        let Some((done, total)) = progress else { return };
        let (message, percentage) = (Some(format!("{done}/{total}")), Some((100 * done / total) as u32));
        self.send_progress(
            token,
            WorkDoneProgress::Report(WorkDoneProgressReport { message, percentage, cancellable: None }),
        );
    }

    fn send_progress(&self, token: &NumberOrString, progress: WorkDoneProgress) {
        self.client.notify::<Progress>(ProgressParams {
            token: token.clone(),
            value: ProgressParamsValue::WorkDone(progress),
        });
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
        for file in files {
            let (told, text) = (shown.files.remove(&file), self.files.texts.get(&file).map(|(text, _)| text.clone()));
            let diagnostics: Vec<Diagnostic> = match &told {
                Some(told) if !results.is_complete && !results.files.contains_key(&file) && told.text == text => {
                    told.params.diagnostics.iter().map(convert::outdated).collect()
                }
                _ => self.diagnostics(results.findings(&file)),
            };
            let version = self.files.open.get(&file).map(|(_, version)| *version);
            let params = PublishDiagnosticsParams::new(self.files.uri(&file), diagnostics, version);
            if told.as_ref().is_none_or(|told| told.params != params) {
                self.client.notify::<PublishDiagnostics>(params.clone());
            }
            if version.is_some() || !params.diagnostics.is_empty() {
                shown.files.insert(file, Told { params, text });
            }
        }
    }

    fn diagnostics(&self, findings: &[Finding]) -> Vec<Diagnostic> {
        let shown = findings.iter().take(MAX_DIAGNOSTICS_IN_A_FILE);
        let mut diagnostics: Vec<_> = shown.map(|finding| convert::diagnostic(finding, &self.files)).collect();
        diagnostics.sort_by_key(|diagnostic| diagnostic.range.start);
        diagnostics
    }
}
