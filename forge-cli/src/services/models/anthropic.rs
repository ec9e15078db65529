//! Anthropic's Messages API.

use serde_json::json;
use thermite_db::{
    repair::{Cancel, Reply, Request},
    review::Reviewer,
};

use super::{ANTHROPIC_KEY as KEY, Limits, Provider, SKILL, http::Endpoint};

const SERVER: &str = "https://api.anthropic.com";

pub(super) struct Anthropic {
    endpoint: Endpoint,
    key: String,
}

impl Anthropic {
    pub(super) fn new(model: &str) -> Result<Anthropic, String> {
        let endpoint = Endpoint::new(model, Some(SERVER))?;
        let key = endpoint.key(KEY)?.ok_or_else(|| format!("anthropic:MODEL needs a key in {KEY}"))?;
        Ok(Anthropic { endpoint, key })
    }
}

impl Provider for Anthropic {
    fn name(&self) -> String {
        self.endpoint.name("anthropic")
    }

    fn kind(&self) -> Reviewer {
        Reviewer::Model
    }

    fn complete(&self, request: &Request, limits: Limits, cancel: &Cancel) -> Result<Reply, String> {
        let body = json!({
            "model": self.endpoint.model,
            "max_tokens": limits.reply_tokens,
            "system": [{ "type": "text", "text": SKILL, "cache_control": { "type": "ephemeral" } }],
            "messages": [{ "role": "user", "content": request.prompt }],
        });
        let headers = [("x-api-key", self.key.clone()), ("anthropic-version", "2023-06-01".into())];
        let message = self.endpoint.post("/v1/messages", &headers, &body, (limits.time, cancel))?;
        if message["stop_reason"] == "refusal" {
            return Err("the model refused the request".into());
        }
        let blocks = message["content"].as_array().ok_or("the reply has no `content`")?;
        let text: String =
            blocks.iter().filter(|it| it["type"] == "text").filter_map(|it| it["text"].as_str()).collect();
        let counts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
        let tokens = counts.iter().filter_map(|count| message["usage"][count].as_u64()).fold(0, u64::saturating_add);
        let mut reply = Reply::new(text, tokens);
        reply.truncated =
            matches!(message["stop_reason"].as_str(), Some("max_tokens" | "model_context_window_exceeded"));
        Ok(reply)
    }
}
