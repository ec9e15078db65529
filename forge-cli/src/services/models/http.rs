//! One JSON request to a model's server, tried again while what went wrong may pass.

use std::{
    io,
    net::IpAddr,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use thermite_db::repair::Cancel;
use ureq::{
    Agent, Body,
    http::{Response, Uri},
    tls::{RootCerts, TlsConfig},
};

use super::{MAX_REPLY_BYTES, POLL};

const TRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(super) struct Endpoint {
    pub(super) model: String,
    base: String,
    uri: Uri,
}

/// Why one try gave no document.
struct Setback {
    what: String,
    said: String,
    may_pass: bool,
    retry_after: Option<Duration>,
}

impl From<String> for Setback {
    fn from(what: String) -> Setback {
        Setback { what, said: String::new(), may_pass: false, retry_after: None }
    }
}

/// A gateway that has sent its status before it hears from the model reports an error under 200.
fn read(mut response: Response<Body>) -> Result<Result<Value, Setback>, ureq::Error> {
    let body = response.body_mut().with_config().limit(MAX_REPLY_BYTES).lossy_utf8(true).read_to_string()?;
    let (status, parsed) = (response.status().as_u16(), serde_json::from_str::<Value>(&body));
    let error = parsed.as_ref().map_or(Value::Null, |it| it["error"].clone());
    if response.status().is_success() && error.is_null() {
        return Ok(parsed.map_err(|error| format!("the reply is not JSON: {error}").into()));
    }
    let header = |name| response.headers().get(name)?.to_str().ok();
    Ok(Err(Setback {
        what: format!("HTTP {status}"),
        said: format!(": {}", error["message"].as_str().or(error.as_str()).unwrap_or(&body)),
        may_pass: header("x-should-retry")
            .and_then(|it| it.parse().ok())
            .unwrap_or(matches!(status, 408 | 409 | 429 | 500..)),
        retry_after: header("retry-after").and_then(|it| it.parse().ok()).map(Duration::from_secs),
    }))
}

impl Endpoint {
    /// From `MODEL@URL`, or from `MODEL` if there is a default.
    pub(super) fn new(text: &str, default: Option<&str>) -> Result<Endpoint, String> {
        let split = text.find("@http").map(|at| (&text[..at], &text[at + 1..]));
        let (model, base) = split
            .or(default.map(|url| (text, url)).filter(|_| !text.contains('@')))
            .ok_or("write the model's server after it, as in openai:MODEL@http://127.0.0.1:11434/v1")?;
        let is_plain =
            |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https")) && !base.contains(['@', '?', '#']);
        let uri = base.parse().ok().filter(is_plain).filter(|_| !model.is_empty());
        let uri =
            uri.ok_or("write MODEL@URL, with no user, query or fragment in the URL; a key goes in the environment")?;
        Ok(Endpoint { model: model.into(), base: base.trim_end_matches('/').into(), uri })
    }

    pub(super) fn name(&self, provider: &str) -> String {
        format!("{provider}:{}@{}", self.model, self.base)
    }

    fn is_loopback(&self) -> bool {
        let host = self.uri.host().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    /// The key in a variable, if it can be sent here unread by others.
    pub(super) fn key(&self, variable: &str) -> Result<Option<String>, String> {
        match super::key(variable) {
            Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => Err(format!("{variable} holds no key")),
            Some(_) if self.uri.scheme_str() != Some("https") && !self.is_loopback() => {
                Err(format!("{variable} would cross the network unencrypted; use https, or unset it"))
            }
            key => Ok(key),
        }
    }

    pub(super) fn post(
        &self,
        path: &str,
        headers: &[(&'static str, String)],
        body: &Value,
        (time, cancel): (Duration, &Cancel),
    ) -> Result<Value, String> {
        let mut tries = 0;
        loop {
            tries += 1;
            match self.send(path, headers, body, time, cancel) {
                Ok(document) => return Ok(document),
                Err(Setback { may_pass: true, retry_after, .. }) if tries < TRIES => {
                    let pause = retry_after.unwrap_or(FIRST_PAUSE * (1 << (tries - 1)));
                    let end = Instant::now() + pause.min(LONGEST_PAUSE);
                    while Instant::now() < end && !cancel.is_cancelled() {
                        thread::sleep(POLL);
                    }
                }
                Err(Setback { what, said, .. }) if tries > 1 => {
                    return Err(format!("{what}, after {tries} tries{said}"));
                }
                Err(Setback { what, said, .. }) => return Err(what + &said),
            }
        }
    }

    /// On a thread of its own, which a cancellation leaves to run out.
    fn send(
        &self,
        path: &str,
        headers: &[(&'static str, String)],
        body: &Value,
        time: Duration,
        cancel: &Cancel,
    ) -> Result<Value, Setback> {
        #[expect(deprecated, reason = "the other provider adds post-quantum key exchange, and minutes to each build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect would carry the key to a server that nobody named.
        let config = Agent::config_builder().timeout_global(Some(time)).http_status_as_error(false).max_redirects(0);
        let config = config.tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        let agent: Agent = if self.is_loopback() { config.proxy(None) } else { config }.build().into();
        let request = agent.post(format!("{}{path}", self.base)).content_type("application/json");
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let (body, (sender, receiver)) = (body.to_string(), mpsc::channel());
        if !cancel.is_cancelled() {
            thread::spawn(move || sender.send(request.send(body).and_then(read)));
        }
        while !cancel.is_cancelled() {
            match receiver.recv_timeout(POLL) {
                Ok(Ok(outcome)) => return outcome,
                Ok(Err(ureq::Error::Timeout(_))) => return Err(super::too_slow(time).into()),
                Ok(Err(error)) => {
                    use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
                    let may_pass = matches!(&error, ureq::Error::Io(it) if matches!(it.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof));
                    let what = format!("the request to {} failed", self.base);
                    return Err(Setback { what, said: format!(": {error}"), may_pass, retry_after: None });
                }
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
            }
        }
        Err("the request was abandoned".to_owned().into())
    }
}
