//! What a command gives back: one value, printed as text or as JSON, and an exit code.

use std::{
    io::{self, Write},
    panic,
    process::ExitCode,
    sync::{Mutex, MutexGuard, PoisonError},
};

use clap::error::ErrorKind;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use thermite_db::{Error, Finding, FindingKind};

use super::render::{self, terminal};

/// Whose fault it is that a command did not succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    Program = 1,
    Usage = 2,
    Toolchain = 3,
}

pub trait Answer: Serialize {
    /// It may hold colours. Whatever came from the user must have been through [`terminal::harmless`].
    fn text(&self) -> String;
    fn fault(&self) -> Option<Fault>;

    /// With all that the text only counts.
    fn full_text(&self) -> String {
        self.text()
    }
}

impl Fault {
    /// Whose fault it is that a package with these findings does not pass.
    pub fn behind<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Fault {
        let is_ours = findings.into_iter().any(|finding| finding.kind == FindingKind::Toolchain);
        if is_ours { Fault::Toolchain } else { Fault::Program }
    }
}

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    FullText,
    Json,
}

impl Format {
    /// Of an answer that is not given as JSON.
    pub fn text(self, answer: &impl Answer) -> String {
        if let Format::FullText = self { answer.full_text() } else { answer.text() }
    }

    pub fn deliver(self, answer: &impl Answer) -> ExitCode {
        let fault = answer.fault();
        let written = match (self, fault) {
            (Format::Json, _) => {
                let json = serde_json::to_string_pretty(answer).expect("an answer serializes");
                write(io::stdout().lock(), &(terminal::harmless_json(json) + "\n"))
            }
            (_, None | Some(Fault::Program)) => write(anstream::stdout().lock(), &self.text(answer)),
            (_, Some(Fault::Usage | Fault::Toolchain)) => write(anstream::stderr().lock(), &self.text(answer)),
        };
        match written {
            // A reader that has seen enough changes no verdict.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                let _ = writeln!(io::stderr(), "error: cannot write the output: {error}");
                ExitCode::from(Fault::Usage as u8)
            }
            _ => ExitCode::from(fault.map_or(0, |fault| fault as u8)),
        }
    }
}

fn write(mut stream: impl Write, text: &str) -> io::Result<()> {
    stream.write_all(text.as_bytes())?;
    stream.flush()
}

/// Why a command has no answer of its own.
#[derive(Debug)]
pub struct Failure {
    fault: Fault,
    message: String,
    /// An object of further fields for the JSON, or null.
    details: Value,
}

/// The words and the place of the first panic that has not been reported.
fn first_panic() -> MutexGuard<'static, Option<(String, String)>> {
    static FIRST: Mutex<Option<(String, String)>> = Mutex::new(None);
    FIRST.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a panic's words for the one report that is printed, in place of the default hook's.
pub fn record_panics() {
    let default_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let place = info.location().map_or("an unknown place".into(), ToString::to_string);
        first_panic().get_or_insert_with(|| (info.payload_as_str().unwrap_or("a panic").into(), place));
        if std::env::var_os("RUST_BACKTRACE").is_some_and(|wanted| wanted != "0") {
            default_hook(info);
        }
    }));
}

impl Failure {
    pub fn usage(message: impl Into<String>) -> Failure {
        Failure { fault: Fault::Usage, message: message.into(), details: Value::Null }
    }

    pub fn toolchain(message: impl Into<String>) -> Failure {
        Failure { fault: Fault::Toolchain, message: message.into(), details: Value::Null }
    }

    pub fn panicked() -> Failure {
        let message = first_panic().as_ref().map(|(message, _)| message.clone());
        Error::Bug(message.unwrap_or_default()).into()
    }

    pub fn message(&self) -> &str {
        &self.message
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let usage = |details| Failure { details, ..Failure::usage(error.to_string()) };
        match &error {
            Error::UnknownItem { .. } | Error::Invalid(_) | Error::Io { .. } => usage(Value::Null),
            Error::UnknownAddress { nearest, .. } => usage(json!({ "nearest": nearest })),
            Error::Changed { item, hash, source } => usage(json!({ "item": item, "hash": hash, "source": source })),
            Error::Bug(_) if let Some((_, place)) = first_panic().take() => {
                Failure::toolchain(format!("{error} (at {place}); please report it"))
            }
            _ => Failure::toolchain(error.to_string()),
        }
    }
}

impl Serialize for Failure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut error = self.details.clone();
        (error["kind"], error["message"]) = (json!(self.fault), json!(self.message));
        json!({ "schema": "thermite/error/1", "error": error }).serialize(serializer)
    }
}

impl Answer for Failure {
    fn text(&self) -> String {
        render::error(&self.message)
    }

    fn fault(&self) -> Option<Fault> {
        Some(self.fault)
    }
}

/// What `--help` and `--version` give.
#[derive(Serialize)]
struct Help {
    schema: &'static str,
    text: String,
    #[serde(skip)]
    styled: String,
    #[serde(skip)]
    fault: Option<Fault>,
}

impl Answer for Help {
    fn text(&self) -> String {
        self.styled.clone()
    }

    fn fault(&self) -> Option<Fault> {
        self.fault
    }
}

/// Clap's own printing knows no JSON, and echoes arguments as they are.
pub fn deliver_usage(error: &clap::Error, format: Format) -> ExitCode {
    let text = error.render().to_string();
    let fault = match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => None,
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => Some(Fault::Usage),
        _ => return format.deliver(&Failure::usage(text.trim_start_matches("error: ").trim_end())),
    };
    format.deliver(&Help { schema: "thermite/help/1", text, styled: error.render().ansi().to_string(), fault })
}

#[test]
fn a_run_that_breaks_a_proof_is_the_toolchains_fault() {
    let finding = |kind| serde_json::from_value::<Finding>(json!({ "kind": kind, "message": "" })).unwrap();
    assert_eq!(Fault::behind(&["ensures", "toolchain"].map(finding)) as u8, 3);
    assert_eq!(Fault::behind(&["ensures", "degraded"].map(finding)) as u8, 1);
}
