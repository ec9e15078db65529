//! What a job may ask for, and running the jobs one after another.

use std::{
    collections::BTreeMap,
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    sync::{PoisonError, mpsc},
    thread,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use thermite_db::{
    Host, Settings,
    repair::{Cancel, Proposer, Task},
};

use super::{Server, store::Job};
use crate::{
    commands::Logged,
    output::{answer::Failure, render::Repairs},
    services::models::Panel,
};

const LEAST_BUDGET: f64 = 0.01;
/// How long the worker waits after the store has failed it.
const PAUSE: Duration = Duration::from_secs(1);

type Files = BTreeMap<String, String>;

/// The body of `POST /jobs`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Submission {
    files: Option<Files>,
    #[serde(default)]
    items: Vec<String>,
    task: Option<String>,
    budget_seconds: Option<f64>,
    max_attempts: Option<u64>,
    max_tokens: Option<u64>,
    parallel: Option<u64>,
}

/// A submission as it is kept and shown, with its budgets clamped.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    /// Whose manifest and Rust go with the files, unless those were sent.
    package: Option<PathBuf>,
    pub(super) items: Vec<String>,
    pub(super) task: Option<String>,
    budget_seconds: f64,
    max_attempts: u32,
    max_tokens: u64,
    parallel: u32,
}

impl Server {
    pub(super) fn is_scripted(&self) -> bool {
        self.panel.as_ref().is_some_and(Panel::is_scripted)
    }

    /// A job is about the files as they are now.
    pub(super) fn admit(&self, submission: Submission) -> Result<(Request, Files), Failure> {
        let Submission { files, items, task, budget_seconds, max_attempts, max_tokens, parallel } = submission;
        if task.is_some() && (self.panel.is_none() || !items.is_empty()) {
            return Err(Failure::usage("a `task` takes a server with a --model, and no `items`"));
        }
        let package = self.package.clone().filter(|_| files.is_none());
        let files = match (files, &package) {
            (Some(files), _) if files.keys().all(|name| name.ends_with(".th")) && !files.is_empty() => files,
            (Some(_), _) => return Err(Failure::usage("`files` must map one or more names that end in .th to texts")),
            (None, Some(path)) => {
                let mut host = Host::new(Settings::default())?;
                host.load(path)?;
                let files = host.snapshot().files();
                files.into_iter().map(|(name, text)| (name, text.to_string())).collect()
            }
            (None, None) if task.is_some() => Files::new(),
            (None, None) => return Err(Failure::usage("this server has no package of its own; send `files`")),
        };
        let narrow = |asked: Option<u64>| asked.and_then(|asked| asked.try_into().ok()).unwrap_or(u32::MAX);
        let (budget_seconds, max_tokens) = (budget_seconds.unwrap_or(f64::MAX), max_tokens.unwrap_or(u64::MAX));
        let (max_attempts, parallel) = (narrow(max_attempts), narrow(parallel));
        Ok((self.clamped(Request { package, items, task, budget_seconds, max_attempts, max_tokens, parallel }), files))
    }

    fn clamped(&self, request: Request) -> Request {
        Request {
            budget_seconds: request.budget_seconds.max(LEAST_BUDGET).min(self.settings.budget.as_secs_f64()),
            max_attempts: request.max_attempts.min(self.orders.max_attempts),
            max_tokens: request.max_tokens.min(self.orders.max_tokens),
            parallel: request.parallel.clamp(1, self.orders.parallel),
            ..request
        }
    }

    fn next(&self) -> (Job, Value, Cancel) {
        let mut state = self.state();
        loop {
            match state.store.take(self.is_scripted()) {
                Ok(Some((job, files))) => {
                    let cancel = Cancel::default();
                    state.running = Some((job.id, cancel.clone()));
                    return (job, files, cancel);
                }
                Ok(None) => state = self.submitted.wait(state).unwrap_or_else(PoisonError::into_inner),
                Err(error) => {
                    complain(&error);
                    state = self.submitted.wait_timeout(state, PAUSE).unwrap_or_else(PoisonError::into_inner).0;
                }
            }
        }
    }

    fn run(&self, job: &Job, files: Value, cancel: &Cancel) -> Result<Repairs, Failure> {
        let damaged = |error| Failure::usage(format!("the job is damaged: {error}"));
        // This server may allow less than the one that took the job.
        let request = self.clamped(serde_json::from_value(job.request.clone()).map_err(damaged)?);
        let files: Files = serde_json::from_value(files).map_err(damaged)?;
        let (mut settings, mut orders) = (self.settings.clone(), self.orders.clone());
        settings.budget = Duration::try_from_secs_f64(request.budget_seconds).unwrap_or(settings.budget);
        (orders.items, orders.task, orders.cancel) = (request.items, request.task.map(Task::new), cancel.clone());
        (orders.max_attempts, orders.max_tokens, orders.parallel) =
            (request.max_attempts, request.max_tokens, request.parallel);
        let mut host = Host::isolated(settings, self.isolation.clone())?;
        request.package.iter().try_for_each(|path| host.load(path).map(drop))?;
        let present = host.snapshot().files();
        present.iter().filter(|(name, _)| !files.contains_key(name)).for_each(|(name, _)| host.remove_file(name));
        let is_new =
            |(name, text): &(&String, &String)| !present.iter().any(|(old, had)| old == *name && **had == ***text);
        files.iter().filter(is_new).for_each(|(name, text)| host.set_file(name, text));
        let mut lost = None;
        let mut keep = |event: String| {
            if let Err(error) = self.state().store.append(job.id, &event) {
                lost = Some(Failure::toolchain(format!("an event could not be kept: {error}")));
                cancel.cancel();
            }
        };
        if job.starts > 1 {
            keep(
                json!({ "schema": "thermite/event/1", "scripted": job.scripted, "item": "", "kind": "restarted" })
                    .to_string(),
            );
        }
        let proposer = self.panel.as_ref().map(|panel| panel as &dyn Proposer);
        let repair =
            host.snapshot().repair(&orders, proposer, |event| keep(Logged::line(event, self.panel.as_ref())))?;
        lost.map_or_else(|| Ok(Repairs::new(repair)), Err)
    }
}

pub(super) fn work(server: &Server) {
    loop {
        let (job, files, cancel) = server.next();
        let (ended, timer) = mpsc::channel::<()>();
        let (timeout, overdue) = (server.job_timeout, cancel.clone());
        thread::spawn(move || {
            (timer.recv_timeout(timeout) == Err(mpsc::RecvTimeoutError::Timeout)).then(|| overdue.cancel())
        });
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| server.run(&job, files, &cancel)));
        drop(ended);
        let outcome = outcome.unwrap_or_else(|_| Err(Failure::panicked()));
        while let Err(error) = finish(server, job.id, &outcome) {
            complain(&error);
            thread::sleep(PAUSE);
        }
    }
}

fn finish(server: &Server, id: i64, outcome: &Result<Repairs, Failure>) -> rusqlite::Result<()> {
    let mut state = server.state();
    state.running = None;
    let is_asked = state.store.job(id)?.is_some_and(|job| job.cancel_requested);
    match outcome {
        Ok(repairs) if repairs.cancelled => {
            let why = (!is_asked).then_some("it ran longer than the server's --job-timeout");
            state.store.finish(id, "cancelled", Some(json!(repairs)), why)
        }
        Ok(repairs) => state.store.finish(id, "done", Some(json!(repairs)), None),
        Err(failure) => state.store.finish(id, "failed", None, Some(failure.message())),
    }
}

fn complain(error: &rusqlite::Error) {
    anstream::eprint!("{}", crate::output::render::error(&format!("the job database failed: {error}")));
}
