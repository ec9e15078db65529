//! Whoever is asked for proofs: a model, a command or a script.

use serde::{Deserialize, Serialize};

use super::Cancel;
use crate::base::report::spelled;

/// Answers requests in words and code. It may be asked several at once, and nothing that it says is believed.
pub trait Proposer: Sync {
    /// Who answers for a role, for the record.
    fn name(&self, role: Role) -> String;

    /// Whether any of its replies were written beforehand, which is then said wherever the run shows.
    fn is_scripted(&self) -> bool;

    /// The request takes the guide to the language as known: a model should be given it too. The error says why
    /// there is no reply.
    fn ask(&self, request: &Request, cancel: &Cancel) -> Result<Reply, String>;
}

spelled! {
    /// What a request is for.
    Role {
        /// Writes annotations and lemmas, and fills holes.
        Prover = "prover",
        /// Says why an attempt failed and what to do next, or whether a contract is what was meant.
        Critic = "critic",
        /// Splits a proof into lemmas, or drafts a contract.
        Planner = "planner",
    }
}

/// One question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// What it is for.
    pub role: Role,
    /// The item or the lemma in question; empty for a draft.
    pub item: String,
    /// Counts the requests in this role about this item, from 1.
    pub attempt: u32,
    /// All that the answer needs, but for the guide to the language.
    pub prompt: String,
    /// The most that this request and its reply may take together.
    pub max_tokens: u64,
}

impl Request {
    /// The first in its role about an item.
    pub fn new(role: Role, item: impl Into<String>, prompt: impl Into<String>, max_tokens: u64) -> Request {
        Request { role, item: item.into(), attempt: 1, prompt: prompt.into(), max_tokens }
    }
}

/// One answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// Code is taken from its last fenced block, or from all of it if it has none.
    pub text: String,
    /// Of the request and the reply together.
    pub tokens: u64,
    /// Whether it was cut short, in which case none of it is used.
    pub truncated: bool,
}

impl Reply {
    /// A whole one.
    pub fn new(text: impl Into<String>, tokens: u64) -> Reply {
        Reply { text: text.into(), tokens, truncated: false }
    }
}
