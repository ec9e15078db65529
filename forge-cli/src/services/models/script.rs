//! Replies that were written beforehand, or that an earlier run's log holds.

use std::fs;

use serde::Deserialize;
use serde_json::Value;
use thermite_db::{
    repair::{Cancel, Reply, Request, Role},
    review::Reviewer,
};

use super::{Limits, Provider};

pub(super) struct Script {
    file: String,
    lines: Vec<Line>,
}

/// It answers the requests that agree with all the fields that it has.
#[derive(Deserialize)]
struct Line {
    role: Option<Role>,
    item: Option<String>,
    attempt: Option<u32>,
    text: String,
    #[serde(default)]
    truncated: bool,
}

impl Script {
    pub(super) fn read(file: &str) -> Result<Script, String> {
        let text = fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?;
        let mut lines = Vec::new();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let fault = |error| format!("{file}:{number} is no JSON object with a `text`: {error}");
            let fields: Value = serde_json::from_str(line).map_err(fault)?;
            if fields.get("kind").is_none_or(|kind| kind == "answered") {
                lines.push(serde_json::from_value(fields).map_err(fault)?);
            }
        }
        Ok(Script { file: file.into(), lines })
    }
}

impl Provider for Script {
    fn name(&self) -> String {
        format!("script:{}", self.file)
    }

    fn kind(&self) -> Reviewer {
        Reviewer::Script
    }

    fn complete(&self, request: &Request, _: Limits, _: &Cancel) -> Result<Reply, String> {
        let answers = |line: &&Line| {
            line.role.is_none_or(|role| role == request.role)
                && line.item.as_ref().is_none_or(|item| *item == request.item)
                && line.attempt.is_none_or(|attempt| attempt == request.attempt)
        };
        let line = self.lines.iter().find(answers).ok_or("the script has no line for this request")?;
        let mut reply = Reply::new(&line.text, 0);
        reply.truncated = line.truncated;
        Ok(reply)
    }
}
