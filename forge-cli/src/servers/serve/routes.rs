//! The routes. All but `/health` are behind the token.

use std::sync::Arc;

use axum::{
    Json, Router,
    body::Bytes,
    extract::{
        DefaultBodyLimit, Path, Query, Request, State,
        rejection::{BytesRejection, QueryRejection},
    },
    http::{HeaderMap, Method, StatusCode, header},
    middleware::{self, Next},
    response::{Html, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};
use subtle::ConstantTimeEq;

use super::{
    Server, page,
    store::{Job, Store},
};
use crate::output::answer::{Answer, Failure, Fault};

const MAX_BODY_BYTES: usize = 16 << 20;
const MAX_QUEUED: u32 = 1_000;
const MAX_LISTED: u32 = 100;
const MAX_EVENTS: u32 = 500;
const MAX_EVENTS_ON_THE_PAGE: u32 = 5_000;
const COOKIE: &str = "forge_token=";

type Shared = State<Arc<Server>>;
type Handled<T = Json<Value>> = Result<T, Refusal>;

struct Refusal(StatusCode, Failure);

fn refusal(status: StatusCode, message: impl Into<String>) -> Refusal {
    Refusal(status, Failure::usage(message))
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Refusal {
        let is_ours = failure.fault() == Some(Fault::Toolchain);
        Refusal(if is_ours { StatusCode::INTERNAL_SERVER_ERROR } else { StatusCode::BAD_REQUEST }, failure)
    }
}

impl From<rusqlite::Error> for Refusal {
    fn from(error: rusqlite::Error) -> Refusal {
        Failure::toolchain(format!("the job database failed: {error}")).into()
    }
}

impl From<QueryRejection> for Refusal {
    fn from(rejection: QueryRejection) -> Refusal {
        refusal(StatusCode::BAD_REQUEST, rejection.body_text())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(self.1)).into_response()
    }
}

pub(super) fn all(server: Arc<Server>) -> Router {
    Router::new()
        .route("/", get(show))
        .route("/jobs", get(list).post(submit))
        .route("/jobs/{id}", get(poll))
        .route("/jobs/{id}/events", get(events))
        .route("/jobs/{id}/cancel", post(cancel))
        .route("/health", get(Json(json!({ "schema": "thermite/health/1", "ok": true }))))
        .fallback(async || refusal(StatusCode::NOT_FOUND, "there is no such route"))
        .method_not_allowed_fallback(async || {
            refusal(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method")
        })
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(server.clone(), guard))
        .with_state(server)
}

/// A browser cannot send the header, so the page alone also takes the token in its URL, once, and then in a cookie.
async fn guard(State(server): Shared, request: Request, next: Next) -> Response {
    let is_right = |token: &str| bool::from(token.as_bytes().ct_eq(server.token.as_bytes()));
    let (path, headers) = (request.uri().path(), request.headers());
    let is_page = path == "/" && request.method() == Method::GET;
    let parameters = request.uri().query().unwrap_or_default().split('&');
    let (in_url, others): (Vec<&str>, Vec<&str>) = parameters.partition(|it| it.starts_with("token="));
    if is_page && in_url.iter().any(|it| is_right(&it["token=".len()..])) {
        let cookie = format!("{COOKIE}{}; HttpOnly; SameSite=Strict; Path=/", server.token);
        return ([(header::SET_COOKIE, cookie)], Redirect::to(&format!("/?{}", others.join("&")))).into_response();
    }
    let bearer = values(headers, header::AUTHORIZATION).filter_map(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token);
    let cookies = values(headers, header::COOKIE).flat_map(|all| all.split("; ")).filter(|_| is_page);
    let has_token = bearer.chain(cookies.filter_map(|it| it.strip_prefix(COOKIE))).any(is_right);
    if has_token || path == "/health" {
        return ([(header::CACHE_CONTROL, "no-store")], next.run(request).await).into_response();
    }
    let why = "send the token as `Authorization: Bearer TOKEN`, or open the page as `/?token=TOKEN`";
    ([(header::WWW_AUTHENTICATE, "Bearer")], refusal(StatusCode::UNAUTHORIZED, why)).into_response()
}

fn values(headers: &HeaderMap, name: header::HeaderName) -> impl Iterator<Item = &str> {
    headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok())
}

/// Off the thread that serves, since the store waits for the disk.
async fn answer<T: Send + 'static>(work: impl FnOnce() -> Handled<T> + Send + 'static) -> Handled<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(Failure::panicked().into()))
}

fn find(store: &Store, id: &str) -> Handled<Job> {
    let job = id.parse().ok().map(|id| store.job(id)).transpose()?.flatten();
    job.ok_or_else(|| refusal(StatusCode::NOT_FOUND, "there is no such job"))
}

fn described(job: &Job) -> Json<Value> {
    let mut fields = json!(job);
    fields["schema"] = "thermite/job/1".into();
    Json(fields)
}

async fn submit(State(server): Shared, body: Result<Bytes, BytesRejection>) -> Handled<impl IntoResponse> {
    let body = body.map_err(|rejection| refusal(rejection.status(), rejection.body_text()))?;
    answer(move || {
        let submission =
            serde_json::from_slice(&body).map_err(|error| Failure::usage(format!("this is no job: {error}")))?;
        let (request, files) = server.admit(submission)?;
        let store = &server.state().store;
        if store.queued()? >= MAX_QUEUED {
            return Err(refusal(StatusCode::TOO_MANY_REQUESTS, format!("{MAX_QUEUED} jobs are waiting; try later")));
        }
        let id = store.submit(&json!(request), &json!(files), server.is_scripted())?;
        server.submitted.notify_one();
        Ok((StatusCode::ACCEPTED, described(&find(store, &id.to_string())?)))
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listing {
    before: Option<i64>,
}

async fn list(State(server): Shared, query: Result<Query<Listing>, QueryRejection>) -> Handled {
    let before = query?.before.unwrap_or(i64::MAX);
    let jobs = answer(move || Ok(server.state().store.list(before, MAX_LISTED)?)).await?;
    Ok(Json(json!({ "schema": "thermite/jobs/1", "jobs": jobs })))
}

async fn poll(State(server): Shared, Path(id): Path<String>) -> Handled {
    answer(move || Ok(described(&find(&server.state().store, &id)?))).await
}

async fn cancel(State(server): Shared, Path(id): Path<String>) -> Handled {
    answer(move || {
        let state = server.state();
        let job = find(&state.store, &id)?;
        state.store.request_cancel(job.id)?;
        state.running.iter().filter(|(running, _)| *running == job.id).for_each(|(_, cancel)| cancel.cancel());
        Ok(described(&find(&state.store, &id)?))
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cursor {
    after: Option<u32>,
    limit: Option<u32>,
}

async fn events(
    State(server): Shared,
    Path(id): Path<String>,
    query: Result<Query<Cursor>, QueryRejection>,
) -> Handled {
    let Query(Cursor { after, limit }) = query?;
    let (after, limit) = (after.unwrap_or(0).into(), limit.unwrap_or(MAX_EVENTS).clamp(1, MAX_EVENTS));
    answer(move || {
        // Under one lock, so that `finished` is never said with an event still to come.
        let store = &server.state().store;
        let job = find(store, &id)?;
        let mut events = store.events(job.id, after, limit + 1)?;
        let finished = job.is_finished() && events.len() <= limit as usize;
        events.truncate(limit as usize);
        let next = events.last().map_or(after, |(seq, _)| *seq);
        events.iter_mut().for_each(|(seq, event)| event["seq"] = (*seq).into());
        let events: Vec<Value> = events.into_iter().map(|(_, event)| event).collect();
        Ok(Json(json!({ "schema": "thermite/events/1", "events": events, "next": next, "finished": finished })))
    })
    .await
}

#[derive(Deserialize)]
struct Shown {
    job: Option<String>,
}

async fn show(State(server): Shared, query: Result<Query<Shown>, QueryRejection>) -> Handled<impl IntoResponse> {
    let Query(Shown { job }) = query?;
    answer(move || {
        let store = &server.state().store;
        let jobs = store.list(i64::MAX, MAX_LISTED)?;
        let shown = job.or_else(|| Some(jobs.first()?.id.to_string())).map(|id| find(store, &id)).transpose()?;
        let events = shown.as_ref().map(|job| store.events(job.id, 0, MAX_EVENTS_ON_THE_PAGE)).transpose()?;
        let policy = [(header::CONTENT_SECURITY_POLICY, page::POLICY), (header::REFERRER_POLICY, "no-referrer")];
        Ok((policy, Html(page::page(&jobs, shown.as_ref(), &events.unwrap_or_default()))))
    })
    .await
}
