//! Messages in and out. lsp-server's own reader ends at the first malformed one, so frames are read here.

use std::{
    io::{BufRead, Read, Write},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicI32, Ordering},
    },
};

use lsp_server::{ErrorCode, Message, Notification, Request};
use lsp_types::{
    MessageType, NumberOrString, ProgressParams, ProgressParamsValue, ShowMessageParams, WorkDoneProgress,
    WorkDoneProgressBegin, WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport,
    notification::{Progress, ShowMessage},
    request::WorkDoneProgressCreate,
};
use serde::Serialize;
use serde_json::{Value, json};

const MAX_HEADER_BYTES: u64 = 1 << 20;
const MAX_BODY_BYTES: u64 = 1 << 30;

/// The way to the editor, for any thread.
#[derive(Clone)]
pub(super) struct Client(Arc<Mutex<dyn Write + Send>>);

impl Client {
    pub(super) fn new(output: impl Write + Send + 'static) -> Client {
        Client(Arc::new(Mutex::new(output)))
    }

    /// If the editor has gone, the reader ends the server.
    fn write(&self, message: &impl Serialize) {
        #[derive(Serialize)]
        struct Versioned<'a, T> {
            jsonrpc: &'static str,
            #[serde(flatten)]
            message: &'a T,
        }
        let body = serde_json::to_string(&Versioned { jsonrpc: "2.0", message }).expect("a message serializes");
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let mut output = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let _ = output.write_all(frame.as_bytes()).and_then(|()| output.flush());
    }

    pub(super) fn send(&self, message: impl Into<Message>) {
        self.write(&message.into());
    }

    pub(super) fn notify<N: lsp_types::notification::Notification>(&self, params: N::Params) {
        self.send(Notification::new(N::METHOD.into(), params));
    }

    /// Its answer is not waited for.
    pub(super) fn request<R: lsp_types::request::Request>(&self, params: R::Params) {
        static NEXT: AtomicI32 = AtomicI32::new(1);
        self.send(Request::new(NEXT.fetch_add(1, Ordering::Relaxed).into(), R::METHOD.into(), params));
    }

    pub(super) fn show(&self, typ: MessageType, message: String) {
        self.notify::<ShowMessage>(ShowMessageParams { typ, message });
    }

    pub(super) fn show_error(&self, message: String) {
        self.show(MessageType::ERROR, message);
    }

    /// Shows that some work is going on, until what it gives is dropped.
    pub(super) fn begin(&self, title: String) -> Working {
        static NEXT: AtomicI32 = AtomicI32::new(0);
        let token = NumberOrString::String(format!("forge/{}", NEXT.fetch_add(1, Ordering::Relaxed)));
        self.request::<WorkDoneProgressCreate>(WorkDoneProgressCreateParams { token: token.clone() });
        let working = Working { client: self.clone(), token };
        working.send(WorkDoneProgress::Begin(WorkDoneProgressBegin { title, ..Default::default() }));
        working
    }

    fn refuse(&self, id: &Value, code: ErrorCode, message: String) {
        self.write(&json!({ "id": id, "error": { "code": code as i32, "message": message } }));
    }
}

pub(super) struct Working {
    client: Client,
    token: NumberOrString,
}

impl Working {
    pub(super) fn report(&self, done: usize) {
        let message = Some(format!("{done} done"));
        self.send(WorkDoneProgress::Report(WorkDoneProgressReport { message, ..Default::default() }));
    }

    fn send(&self, progress: WorkDoneProgress) {
        let value = ProgressParamsValue::WorkDone(progress);
        self.client.notify::<Progress>(ProgressParams { token: self.token.clone(), value });
    }
}

impl Drop for Working {
    fn drop(&mut self) {
        self.send(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
    }
}

/// Reads to the end of the input. What is no message gets an error, and is passed over.
pub(super) fn read_all(mut input: impl BufRead, client: &Client, mut deliver: impl FnMut(Message)) {
    while let Some(body) = read_frame(&mut input) {
        let mut value: Value = match serde_json::from_slice(&body) {
            Ok(value) => value,
            Err(error) => {
                client.refuse(&Value::Null, ErrorCode::ParseError, format!("this message is not JSON: {error}"));
                continue;
            }
        };
        super::text::mend_uris(&mut value);
        let (id, is_call) = (value["id"].clone(), value.get("method").is_some());
        let is_answer = !is_call && (value.get("result").is_some() || value.get("error").is_some());
        match serde_json::from_value(value) {
            _ if is_answer => {}
            Ok(request @ Message::Request(_)) => deliver(request),
            Ok(notification @ Message::Notification(_)) if id.is_null() => deliver(notification),
            _ => client.refuse(&id, ErrorCode::InvalidRequest, "this is neither a request nor a notification".into()),
        }
    }
}

/// The length is looked for anywhere in a line, which finds the next frame after one that had none.
fn read_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse().ok().filter(|bytes| *bytes <= MAX_BODY_BYTES),
            (None, Some(length)) if line.is_empty() => {
                let mut body = Vec::new();
                return input
                    .take(length)
                    .read_to_end(&mut body)
                    .ok()
                    .filter(|read| *read as u64 == length)
                    .map(|_| body);
            }
            (None, _) => {}
        }
    }
}
