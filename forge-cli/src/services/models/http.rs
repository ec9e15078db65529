//! One JSON request to a model's server, tried again while that says it is busy.

use std::{
    net::IpAddr,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use thermite_db::repair::Cancel;
use ureq::{Agent, http::Uri};

use super::{MAX_REPLY_BYTES, POLL};

const TRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(super) struct Endpoint {
    pub(super) model: String,
    base: String,
    uri: Uri,
}

struct Response {
    status: u16,
    retry_after: Option<Duration>,
    body: String,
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
            let Response { status, retry_after, body } = self.send(path, headers, body, time, cancel)?;
            tries += 1;
            match status {
                200..300 => {
                    return serde_json::from_str(&body).map_err(|error| format!("the reply is not JSON: {error}"));
                }
                429 | 500.. if tries < TRIES => {
                    let pause = retry_after.unwrap_or(FIRST_PAUSE * (1 << (tries - 1)));
                    let end = Instant::now() + pause.min(LONGEST_PAUSE);
                    while Instant::now() < end && !cancel.is_cancelled() {
                        thread::sleep(POLL);
                    }
                }
                _ => {
                    let parsed: Value = serde_json::from_str(&body).unwrap_or_default();
                    let said = parsed["error"]["message"].as_str().or(parsed["error"].as_str()).unwrap_or(&body);
                    let times = if tries > 1 { format!(", after {tries} tries") } else { String::new() };
                    return Err(format!("HTTP {status}{times}: {said}"));
                }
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
    ) -> Result<Response, String> {
        #[expect(deprecated, reason = "the other provider adds post-quantum key exchange, and minutes to each build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect would carry the key to a server that nobody named.
        let config = Agent::config_builder().timeout_global(Some(time)).http_status_as_error(false).max_redirects(0);
        let agent: Agent = if self.is_loopback() { config.proxy(None) } else { config }.build().into();
        let request = agent.post(format!("{}{path}", self.base)).content_type("application/json");
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let (body, (sender, receiver)) = (body.to_string(), mpsc::channel());
        let exchange = move || {
            let mut response = request.send(body)?;
            let seconds = response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
            let body = response.body_mut().with_config().limit(MAX_REPLY_BYTES).lossy_utf8(true).read_to_string()?;
            Ok(Response { status: response.status().as_u16(), retry_after: seconds.map(Duration::from_secs), body })
        };
        if !cancel.is_cancelled() {
            thread::spawn(move || sender.send(exchange()));
        }
        while !cancel.is_cancelled() {
            match receiver.recv_timeout(POLL) {
                Ok(Ok(response)) => return Ok(response),
                Ok(Err(ureq::Error::Timeout(_))) => return Err(super::too_slow(time)),
                Ok(Err::<_, ureq::Error>(error)) => {
                    return Err(format!("the request to {} failed: {error}", self.base));
                }
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
            }
        }
        Err("the request was abandoned".into())
    }
}
