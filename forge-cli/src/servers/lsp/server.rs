//! The open documents, and the dispatch of each message.

use std::{
    collections::HashMap,
    mem,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::{Arc, Mutex, mpsc::Sender},
    thread,
    time::Duration,
};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, TextDocumentItem, Uri,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use thermite_db::{Cancel, Host, Isolation, Settings};
use walkdir::{DirEntry, WalkDir};

use super::{
    Event,
    capabilities::{self, Abilities},
    requests::{self, Context, Refusal},
    run::{Commons, lock},
    text,
    transport::Client,
    workspace::{Document, Workspace},
};
use crate::{output::answer::Failure, services::watcher};

const MANIFEST: &str = "forge.toml";
/// An editor may be opened on a whole home folder. A package past these is loaded when one of its files is opened.
const MAX_PACKAGES: usize = 200;
const MAX_ENTRIES: usize = 200_000;

/// What a workspace is of.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Home {
    Package(PathBuf),
    Lone(String),
}

#[derive(Clone, Copy)]
enum Phase {
    Waiting,
    Serving(Abilities),
    ShutDown,
}

pub(super) struct Server {
    client: Client,
    commons: Commons,
    settings: Settings,
    isolation: Isolation,
    events: Sender<Event>,
    phase: Phase,
    workspaces: HashMap<Home, Workspace>,
    /// Each open document by its URI, with its name in its workspace.
    documents: HashMap<String, (Home, String)>,
    is_touched: bool,
    /// The editor's own folders. Every package under them is loaded.
    folders: Vec<PathBuf>,
    /// Of the requests that are being answered.
    cancels: Arc<Mutex<HashMap<RequestId, Cancel>>>,
}

impl Server {
    /// It fails if no check could run with these settings.
    pub(super) fn new(
        client: Client,
        settings: Settings,
        isolation: Isolation,
        events: Sender<Event>,
    ) -> Result<Server, Failure> {
        Host::new(settings.clone())?.snapshot().check()?;
        let (workspaces, documents, folders, cancels, packages, turn) = Default::default();
        Ok(Server {
            commons: Commons { client: client.clone(), packages, turn },
            folders,
            cancels,
            client,
            settings,
            isolation,
            events,
            phase: Phase::Waiting,
            workspaces,
            documents,
            is_touched: false,
        })
    }

    pub(super) fn patience(&self) -> Duration {
        watcher::patience(self.workspaces.values().map(|workspace| workspace.reading).sum())
    }

    /// Gives the exit code, once the server is to end.
    pub(super) fn handle(&mut self, event: Event) -> Option<ExitCode> {
        let code = ExitCode::from(u8::from(!matches!(self.phase, Phase::ShutDown)));
        match event {
            Event::Closed => return Some(code),
            Event::Message(Message::Notification(notification)) if notification.method == "exit" => return Some(code),
            Event::Message(Message::Notification(notification)) => {
                let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.take_note(notification)));
                if let Err(failure) = outcome.unwrap_or_else(|_| Err(Failure::panicked())) {
                    self.client.show_error(failure.message().into());
                }
            }
            Event::Message(Message::Request(request)) => self.dispatch(request),
            Event::Message(Message::Response(_)) => {}
            Event::Touched => self.is_touched = true,
        }
        None
    }

    /// Starts a check of whatever has changed.
    pub(super) fn settle(&mut self) {
        let Phase::Serving(abilities) = self.phase else { return };
        if mem::take(&mut self.is_touched) {
            self.workspaces.values_mut().for_each(Workspace::reload);
        }
        self.workspaces.values_mut().for_each(|workspace| _ = workspace.run(abilities));
    }

    fn take_note(&mut self, Notification { method, params }: Notification) -> Result<(), Failure> {
        fn read<T: DeserializeOwned>(method: &str, params: Value) -> Result<T, Failure> {
            serde_json::from_value(params).map_err(|error| Failure::usage(format!("{method} is malformed: {error}")))
        }
        match method.as_str() {
            _ if !matches!(self.phase, Phase::Serving(_)) => {}
            "textDocument/didOpen" => self.open(read::<DidOpenTextDocumentParams>(&method, params)?.text_document)?,
            "textDocument/didClose" => {
                self.close(&read::<DidCloseTextDocumentParams>(&method, params)?.text_document.uri)
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document, content_changes } = read(&method, params)?;
                if let Some((workspace, file)) = self.find(text_document.uri.as_str()) {
                    workspace.change(file, text_document.version, content_changes);
                }
            }
            "textDocument/didSave" => self.is_touched = true,
            "initialized" | "workspace/didChangeWatchedFiles" => self.survey()?,
            "workspace/didChangeWorkspaceFolders" => {
                let [added, removed] = ["added", "removed"].map(|it| folders_in(&params["event"][it]));
                self.folders.retain(|folder| !removed.contains(folder));
                self.folders.extend(added);
                self.survey()?;
            }
            "$/cancelRequest" => {
                let id: RequestId = read(&method, params["id"].clone())?;
                lock(&self.cancels).get(&id).into_iter().for_each(Cancel::cancel);
            }
            _ => {}
        }
        Ok(())
    }

    /// Loads each package under the editor's folders, and lets go of those that nothing keeps.
    fn survey(&mut self) -> Result<(), Failure> {
        self.is_touched = true;
        for folder in self.folders.iter().flat_map(|folder| packages_under(folder)).take(MAX_PACKAGES) {
            if !self.workspaces.contains_key(&Home::Package(folder.clone())) {
                let workspace = Workspace::package(self.host()?, &folder, self.commons.clone(), self.events.clone());
                self.workspaces.extend(workspace.map(|workspace| (Home::Package(folder), workspace)));
            }
        }
        self.retire_the_unwanted();
        Ok(())
    }

    fn retire_the_unwanted(&mut self) {
        let is_wanted = |home: &Home| match home {
            Home::Package(it) => it.join(MANIFEST).exists() && self.folders.iter().any(|folder| it.starts_with(folder)),
            Home::Lone(_) => false,
        };
        self.workspaces.extract_if(|home, it| !it.has_documents() && !is_wanted(home)).for_each(|(_, it)| it.retire());
    }

    fn find(&mut self, uri: &str) -> Option<(&mut Workspace, &str)> {
        let (home, file) = self.documents.get(uri)?;
        Some((self.workspaces.get_mut(home)?, file))
    }

    fn host(&self) -> Result<Host, Failure> {
        Ok(Host::isolated(self.settings.clone(), self.isolation.clone())?)
    }

    fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) -> Result<(), Failure> {
        self.close(&uri);
        let path = text::path_of(&uri);
        let place = match path.as_deref().map(|path| self.place_in_package(path)).transpose()?.flatten() {
            Some(place) => place,
            None => {
                let home = Home::Lone(uri.to_string());
                self.workspaces.insert(home.clone(), Workspace::lone(self.host()?, self.commons.clone()));
                (home, path.map_or_else(|| uri.to_string(), |path| path.to_string_lossy().into_owned()))
            }
        };
        self.documents.insert(uri.to_string(), place);
        if let Some((workspace, file)) = self.find(uri.as_str()) {
            workspace.open(file, Document { uri, version, lines: text::Lines::new(text.into()).into() });
        }
        self.retire_the_unwanted();
        Ok(())
    }

    /// A file belongs to the package around it if that reads it, or would once it is saved.
    fn place_in_package(&mut self, path: &Path) -> Result<Option<(Home, String)>, Failure> {
        let Some(folder) = path.parent().and_then(thermite_db::enclosing_package) else { return Ok(None) };
        let Some(file) = path.strip_prefix(&folder).ok().and_then(Path::to_str) else { return Ok(None) };
        let home = Home::Package(folder.clone());
        let would_be_read = file.starts_with("src/") && file.ends_with(".th") && !file.contains("/.");
        let is_member = |workspace: &Workspace| would_be_read || workspace.has_file(file);
        if !self.workspaces.contains_key(&home) {
            let workspace = Workspace::package(self.host()?, &folder, self.commons.clone(), self.events.clone())?;
            self.workspaces.insert(home.clone(), workspace);
        }
        Ok(self.workspaces.get(&home).is_some_and(is_member).then(|| (home, file.into())))
    }

    fn close(&mut self, uri: &Uri) {
        let Some((home, file)) = self.documents.remove(uri.as_str()) else { return };
        self.workspaces.get_mut(&home).into_iter().for_each(|workspace| workspace.close(&file));
        self.retire_the_unwanted();
    }

    fn dispatch(&mut self, Request { id, method, params }: Request) {
        let refuse = |code, message: &str| Err(Refusal(code, message.into()));
        let outcome = match (self.phase, method.as_str()) {
            (Phase::Waiting, "initialize") => {
                self.phase = Phase::Serving(Abilities::of(&params));
                let root = || json!([{ "uri": params["rootUri"] }]);
                self.folders =
                    folders_in(&Some(params["workspaceFolders"].clone()).filter(Value::is_array).unwrap_or_else(root));
                Ok(json!(capabilities::offer()))
            }
            (Phase::Waiting, _) => refuse(ErrorCode::ServerNotInitialized, "send `initialize` first"),
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server has shut down"),
            (_, "initialize") => refuse(ErrorCode::InvalidRequest, "the server is initialized already"),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.workspaces.drain().for_each(|(_, workspace)| workspace.retire());
                Ok(Value::Null)
            }
            // An editor asks once for a word, so the next key must not cancel the answer. It waits for no proof.
            (Phase::Serving(abilities), "textDocument/completion") => {
                let contexts = self.contexts(requests::subject(&params), abilities, &Cancel::default());
                guarded(|| requests::answer(&method, params, contexts))
            }
            (Phase::Serving(abilities), _) => {
                let (cancel, cancels, own_id) = (Cancel::default(), self.cancels.clone(), id.clone());
                let contexts = self.contexts(requests::subject(&params), abilities, &cancel);
                lock(&cancels).insert(id.clone(), cancel.clone());
                return answer_on_a_thread(&self.client, id, move || {
                    let answer = requests::answer(&method, params, contexts);
                    lock(&cancels).remove(&own_id);
                    let cancelled = || Refusal(ErrorCode::RequestCanceled, "the request was cancelled".into());
                    answer.map_err(|refusal| if cancel.is_cancelled() { cancelled() } else { refusal })
                });
            }
        };
        respond(&self.client, id, outcome);
    }

    /// That of one document, or else one for each workspace.
    fn contexts(&mut self, uri: Option<&str>, abilities: Abilities, cancel: &Cancel) -> Vec<Context> {
        let context = |(workspace, file): (&mut Workspace, &str)| Context {
            run: workspace.run(abilities),
            snapshot: workspace.snapshot().until(cancel),
            cancel: cancel.clone(),
            file: file.into(),
        };
        match uri {
            Some(uri) if !self.documents.contains_key(uri) => {
                self.find(&text::mended(uri)).map(context).into_iter().collect()
            }
            Some(uri) => self.find(uri).map(context).into_iter().collect(),
            None => self.workspaces.values_mut().map(|workspace| context((workspace, ""))).collect(),
        }
    }
}

/// Of a list of workspace folders.
fn folders_in(list: &Value) -> Vec<PathBuf> {
    let path = |folder: &Value| {
        let uri = folder["uri"].as_str()?;
        text::path_of(&uri.parse().or_else(|_| text::mended(uri).parse()).ok()?)
    };
    list.as_array().into_iter().flatten().filter_map(path).collect()
}

fn packages_under(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || ["target", "node_modules"].contains(&&*name))
    };
    let entries = WalkDir::new(folder).into_iter().filter_entry(is_searched).flatten().take(MAX_ENTRIES);
    entries.filter(|entry| entry.file_name() == MANIFEST).filter_map(|entry| Some(entry.path().parent()?.into()))
}

fn answer_on_a_thread(
    client: &Client,
    id: RequestId,
    answer: impl FnOnce() -> Result<Value, Refusal> + Send + 'static,
) {
    let client = client.clone();
    thread::spawn(move || respond(&client, id, guarded(answer)));
}

fn guarded(answer: impl FnOnce() -> Result<Value, Refusal>) -> Result<Value, Refusal> {
    let bug = |_| Err(Refusal(ErrorCode::InternalError, Failure::panicked().message().into()));
    panic::catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(bug)
}

fn respond(client: &Client, id: RequestId, outcome: Result<Value, Refusal>) {
    client.send(match outcome {
        Ok(value) => Response::new_ok(id, value),
        Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
    });
}

#[cfg(test)]
mod tests {
    use std::io::{self, BufReader};

    use super::*;

    #[test]
    fn a_request_that_panics_gets_an_error() {
        let (reader, writer) = io::pipe().unwrap();
        answer_on_a_thread(&Client::new(writer), 7.into(), || panic!("on purpose"));
        let Some(Message::Response(response)) = Message::read(&mut BufReader::new(reader)).unwrap() else { panic!() };
        assert_eq!(
            (response.id, response.response_result.unwrap_err().code),
            (7.into(), ErrorCode::InternalError as i32)
        );
    }
}
