//! One package in the editor's folders, or one that it has a document of, or one lone file.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, mpsc::Sender},
    time::{Duration, Instant},
};

use lsp_types::{TextDocumentContentChangeEvent, Uri};
use thermite_db::{Error, Host, Snapshot};

use super::{
    Event,
    capabilities::Abilities,
    run::{Commons, Focus, Run, Shown, lock},
    text::{Files, Lines},
};
use crate::services::watcher::Watcher;

pub(super) struct Document {
    pub(super) uri: Uri,
    pub(super) version: i32,
    pub(super) lines: Arc<Lines>,
}

pub(super) struct Workspace {
    host: Host,
    /// `None` for a lone document, which is all there is to it.
    folder: Option<PathBuf>,
    _watcher: Option<Watcher>,
    pub(super) reading: Duration,
    /// By their names in the package.
    documents: BTreeMap<String, Document>,
    commons: Commons,
    shown: Arc<Mutex<Shown>>,
    /// `None` from a change until the next check starts.
    run: Option<Arc<Run>>,
    /// Freeing the verdicts of a large package takes as long as a proof, so the next check does it when it has time.
    superseded: Option<Arc<Run>>,
    focus: Option<Focus>,
}

impl Workspace {
    pub(super) fn lone(host: Host, commons: Commons) -> Workspace {
        let (reading, documents, shown) = Default::default();
        Workspace {
            host,
            folder: None,
            _watcher: None,
            reading,
            documents,
            commons,
            shown,
            run: None,
            superseded: None,
            focus: None,
        }
    }

    pub(super) fn package(
        mut host: Host,
        folder: &Path,
        commons: Commons,
        events: Sender<Event>,
    ) -> Result<Workspace, Error> {
        let watcher = Watcher::start(folder, &host.load(folder)?, move || _ = events.send(Event::Touched));
        lock(&commons.packages).insert(folder.into());
        Ok(Workspace { folder: Some(folder.into()), _watcher: Some(watcher), ..Workspace::lone(host, commons) })
    }

    pub(super) fn has_file(&self, file: &str) -> bool {
        self.host.snapshot().files().iter().any(|(name, _)| name == file)
    }

    pub(super) fn open(&mut self, file: &str, document: Document) {
        self.stop_checking();
        if self.folder.is_none() {
            self.host.set_file(file, document.lines.text());
        }
        self.documents.insert(file.into(), document);
        self.reload();
        self.focus = Some((file.into(), None));
    }

    pub(super) fn change(&mut self, file: &str, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        self.stop_checking();
        let Some(document) = self.documents.get_mut(file) else { return };
        for TextDocumentContentChangeEvent { range, text, .. } in changes {
            let old = document.lines.text();
            let first_difference = || old.bytes().zip(text.bytes()).take_while(|(old, new)| old == new).count();
            let range = range.map(|range| document.lines.offsets(range));
            self.focus = Some((file.into(), Some(range.as_ref().map_or_else(first_difference, |range| range.start))));
            document.lines = document.lines.replaced(range.unwrap_or(0..old.len()), &text).into();
        }
        document.version = version;
        self.host.set_file(file, document.lines.text());
    }

    pub(super) fn has_documents(&self) -> bool {
        !self.documents.is_empty()
    }

    pub(super) fn close(&mut self, file: &str) {
        self.stop_checking();
        self.documents.remove(file);
        self.focus = None;
        self.reload();
    }

    /// Ends its work, and takes back its diagnostics.
    pub(super) fn retire(mut self) {
        self.stop_checking();
        self.host.cancel();
        lock(&self.shown).withdraw(&self.commons.client);
        lock(&self.commons.packages).retain(|folder| Some(folder) != self.folder.as_ref());
    }

    /// Reads from disk all that the editor has not open. If the package has gone, only that is left.
    pub(super) fn reload(&mut self) {
        let Some(folder) = &self.folder else { return };
        let (began, revision) = (Instant::now(), self.host.revision());
        let unsaved: Vec<(&str, &str)> =
            self.documents.iter().map(|(file, it)| (file.as_str(), it.lines.text())).collect();
        if self.host.load_with(folder, &unsaved).is_err() {
            let closed =
                self.host.snapshot().files().into_iter().filter(|(file, _)| !self.documents.contains_key(file));
            closed.collect::<Vec<_>>().iter().for_each(|(file, _)| self.host.remove_file(file));
        }
        self.reading = began.elapsed();
        if self.host.revision() != revision {
            self.stop_checking();
        }
    }

    fn stop_checking(&mut self) {
        self.superseded = self.run.take().inspect(|run| run.supersede()).or(self.superseded.take());
    }

    /// The check of the present state, which starts now if it has not yet.
    pub(super) fn run(&mut self, abilities: Abilities) -> Arc<Run> {
        let start = || {
            let snapshot = self.host.snapshot();
            let with_lines = |(file, text): (String, Arc<str>)| {
                let known = self.documents.get(&file).map(|document| document.lines.clone());
                (file, (text, known.map_or_else(OnceLock::new, OnceLock::from)))
            };
            let files = Files {
                root: self.folder.clone().unwrap_or_default(),
                texts: snapshot.files().into_iter().chain(snapshot.dependency_files()).map(with_lines).collect(),
                open: self.documents.iter().map(|(file, it)| (file.clone(), (it.uri.clone(), it.version))).collect(),
            };
            Run::start(
                snapshot,
                files,
                self.focus.clone(),
                self.superseded.take(),
                (self.commons.clone(), abilities, self.shown.clone()),
            )
        };
        self.run.get_or_insert_with(start).clone()
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        self.host.snapshot()
    }
}
