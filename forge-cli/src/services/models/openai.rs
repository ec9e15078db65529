//! Any server with OpenAI's chat completions, such as Ollama or llama.cpp.

use serde_json::json;
use thermite_db::{
    repair::{Cancel, Reply, Request},
    review::Reviewer,
};

use super::{Limits, Provider, SKILL, http::Endpoint};

pub(super) const KEY: &str = "OPENAI_API_KEY";
/// Some servers know the limit only by the first name, and some models take only the second.
const LIMIT_NAMES: [&str; 2] = ["max_tokens", "max_completion_tokens"];

pub(super) struct Compatible {
    endpoint: Endpoint,
    key: Option<String>,
}

impl Compatible {
    pub(super) fn new(model: &str) -> Result<Compatible, String> {
        let endpoint = Endpoint::new(model, None)?;
        Ok(Compatible { key: endpoint.key(KEY)?, endpoint })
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
        let completion = match post(LIMIT_NAMES[0]) {
            Err(why) if why.starts_with("HTTP 400") && why.contains(LIMIT_NAMES[1]) => post(LIMIT_NAMES[1]),
            first => first,
        }?;
        let choice = &completion["choices"][0];
        let truncated = choice["finish_reason"] == "length";
        let text =
            choice["message"]["content"].as_str().or(truncated.then_some("")).ok_or("the reply has no message")?;
        let mut reply = Reply::new(text, completion["usage"]["total_tokens"].as_u64().unwrap_or(0));
        reply.truncated = truncated;
        Ok(reply)
    }
}
