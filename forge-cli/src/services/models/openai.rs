//! Any server with OpenAI's chat completions, such as Ollama or llama.cpp.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::{Value, json};
use thermite_db::{
    repair::{Cancel, Reply, Request},
    review::Reviewer,
};

use super::{Limits, OPENAI_KEY as KEY, Provider, SKILL, http::Endpoint, tokens_in};

/// Some servers know the limit only by the first name, and some models take only the second.
const LIMIT_NAMES: [&str; 2] = ["max_tokens", "max_completion_tokens"];

pub(super) struct Compatible {
    endpoint: Endpoint,
    key: Option<String>,
    wants_the_newer_name: AtomicBool,
}

impl Compatible {
    pub(super) fn new(model: &str) -> Result<Compatible, String> {
        let endpoint = Endpoint::new(model, None)?;
        Ok(Compatible { key: endpoint.key(KEY)?, endpoint, wants_the_newer_name: false.into() })
    }
}

impl Provider for Compatible {
    fn name(&self) -> String {
        self.endpoint.name("openai")
    }

    fn kind(&self) -> Reviewer {
        Reviewer::Model
    }

    fn complete(&self, request: &Request, limits: Limits, cancel: &Cancel) -> Result<Reply, String> {
        let headers = Vec::from_iter(self.key.iter().map(|key| ("authorization", format!("Bearer {key}"))));
        let post = |limit: &str| {
            let messages =
                json!([{ "role": "system", "content": SKILL }, { "role": "user", "content": request.prompt }]);
            let body = json!({ "model": self.endpoint.model, "messages": messages, limit: limits.reply_tokens });
            self.endpoint.post("/chat/completions", &headers, &body, (limits.time, cancel))
        };
        let is_newer = self.wants_the_newer_name.load(Relaxed);
        let completion = match post(LIMIT_NAMES[usize::from(is_newer)]) {
            Err(why) if !is_newer && why.starts_with("HTTP 400") && why.contains(LIMIT_NAMES[1]) => {
                self.wants_the_newer_name.store(true, Relaxed);
                post(LIMIT_NAMES[1])
            }
            first => first,
        }?;
        require_read_whole(&completion, request)?;
        let choice = &completion["choices"][0];
        let truncated = choice["finish_reason"] == "length";
        let text = text_of(choice)?.or(truncated.then(String::new)).ok_or("the reply has no message")?;
        let mut reply = Reply::new(text, completion["usage"]["total_tokens"].as_u64().unwrap_or(0));
        reply.truncated = truncated;
        Ok(reply)
    }
}

fn text_of(choice: &Value) -> Result<Option<String>, String> {
    let (message, parts) = (&choice["message"], choice["message"]["content"].as_array());
    let mut refusals = parts.into_iter().flatten().chain([message]).filter_map(|it| it["refusal"].as_str());
    if let Some(why) = refusals.find(|why| !why.is_empty()) {
        return Err(format!("the model refused the request: {why}"));
    } else if choice["finish_reason"] == "content_filter" {
        return Err("the server's filter refused the request".into());
    }
    let joined = |parts: &Vec<Value>| {
        parts.iter().filter(|it| it["type"] == "text").filter_map(|it| it["text"].as_str()).collect()
    };
    Ok(message["content"].as_str().map(String::from).or(parts.map(joined)))
}

/// Ollama drops what does not fit its context, and only its count of the prompt's tokens shows that.
fn require_read_whole(completion: &Value, request: &Request) -> Result<(), String> {
    /// No context is smaller. A lower count is of what was not cached.
    const LEAST_CONTEXT: u64 = 1_000;
    // Code takes more tokens than this estimate, not fewer.
    let sent = tokens_in(SKILL) + tokens_in(&request.prompt);
    match completion["usage"]["prompt_tokens"].as_u64() {
        Some(read) if (LEAST_CONTEXT..sent * 9 / 10).contains(&read) => Err(format!(
            "the server read only {read} of at least {sent} tokens; raise its context to 16384 or more, for Ollama with OLLAMA_CONTEXT_LENGTH"
        )),
        _ => Ok(()),
    }
}
