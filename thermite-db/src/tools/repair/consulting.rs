//! Putting requests to the proposer, within the caps.

use std::thread;

use rustc_hash::FxHashMap;

use super::{Proposer, Request, Role, Step, session::Repairer};

/// Fewer than this leave no room for a reply.
const MIN_TOKENS: u64 = 256;
const BYTES_PER_TOKEN: usize = 4;
/// One cut reply may be chance.
const MAX_CUT_ROUNDS: u32 = 2;

pub(super) struct Counsel<'a> {
    proposer: Option<&'a dyn Proposer>,
    pub(super) requests: u32,
    pub(super) tokens: u64,
    /// Of the item in hand and its lemmas.
    attempts: u32,
    /// The rounds in a row whose every reply was cut short.
    cut_rounds: u32,
    asked: FxHashMap<(Role, String), u32>,
    /// Why no more is asked about the item in hand.
    pub(super) closed: Option<String>,
}

impl<'a> Counsel<'a> {
    pub(super) fn new(proposer: Option<&'a dyn Proposer>) -> Counsel<'a> {
        let mut counsel = Counsel {
            proposer,
            requests: 0,
            tokens: 0,
            attempts: 0,
            cut_rounds: 0,
            asked: FxHashMap::default(),
            closed: None,
        };
        counsel.start_item();
        counsel
    }

    pub(super) fn start_item(&mut self) {
        (self.attempts, self.cut_rounds) = (0, 0);
        self.closed = self.proposer.is_none().then(|| "no model is configured".into());
    }
}

impl Repairer<'_> {
    /// Asks about each item at once, as far as the caps allow. A reply that is missing or cut short is `None`.
    pub(super) fn ask_all(&mut self, role: Role, questions: &[(&str, String)]) -> Vec<Option<String>> {
        self.checkpoint();
        let requests = self.requests(role, questions);
        let mut texts = vec![None; questions.len()];
        let Some(proposer) = self.counsel.proposer.filter(|_| !requests.is_empty()) else { return texts };
        for Request { item, attempt, .. } in &requests {
            self.log(item, Step::Asked { role, attempt: *attempt, by: proposer.name(role) });
        }
        let cancel = &self.orders.cancel;
        let replies: Vec<_> = thread::scope(|scope| {
            let asking: Vec<_> = requests.iter().map(|it| scope.spawn(move || proposer.ask(it, cancel))).collect();
            asking.into_iter().map(|it| it.join().unwrap_or_else(|_| Err("the proposer panicked".into()))).collect()
        });
        let silence = replies.iter().map(|reply| reply.clone().err()).collect::<Option<Vec<_>>>();
        let whole = || replies.iter().flatten().filter(|reply| !reply.truncated);
        self.counsel.cut_rounds =
            if silence.is_none() && whole().count() == 0 { self.counsel.cut_rounds + 1 } else { 0 };
        let who = proposer.name(role);
        self.counsel.closed = silence.map(|whys| format!("{who} gave no reply: {}", whys[0])).or_else(|| {
            let why = "thinking counts against the cap on a reply, so raise `--reply-tokens` or the model's context";
            (self.counsel.cut_rounds >= MAX_CUT_ROUNDS).then(|| format!("the replies of {who} are cut short; {why}"))
        });
        for ((Request { item, attempt, .. }, reply), text) in requests.into_iter().zip(replies).zip(&mut texts) {
            match reply {
                Ok(reply) => {
                    self.counsel.tokens = self.counsel.tokens.saturating_add(reply.tokens);
                    *text = (!reply.truncated).then(|| reply.text.clone());
                    self.log(&item, Step::Answered { role, attempt, reply });
                    if text.is_none() {
                        self.log(&item, Step::Refused { why: "the reply was cut short".into() });
                    }
                }
                Err(why) => self.log(&item, Step::Unanswered { role, attempt, why }),
            }
        }
        self.checkpoint();
        texts
    }

    pub(super) fn ask(&mut self, role: Role, item: &str, prompt: String) -> Option<String> {
        self.ask_all(role, &[(item, prompt)]).pop().flatten()
    }

    /// A critic that is silent costs its advice, and nothing else.
    pub(super) fn ask_critic(&mut self, item: &str, prompt: String) -> Option<String> {
        let (closed, is_last) = (self.counsel.closed.clone(), self.counsel.attempts + 1 >= self.orders.max_attempts);
        let reply = if is_last { None } else { self.ask(Role::Critic, item, prompt) };
        self.counsel.closed = closed;
        reply
    }

    fn requests(&mut self, role: Role, questions: &[(&str, String)]) -> Vec<Request> {
        let (counsel, orders) = (&mut self.counsel, self.orders);
        if counsel.closed.is_some() || questions.is_empty() {
            return Vec::new();
        }
        let left = orders.max_tokens.saturating_sub(counsel.tokens);
        let least = questions.iter().map(|(_, prompt)| (prompt.len() / BYTES_PER_TOKEN) as u64).max().unwrap_or(0);
        let [by_tokens, by_attempts] =
            [left / (least + MIN_TOKENS), orders.max_attempts.saturating_sub(counsel.attempts).into()];
        counsel.closed = match (by_attempts, by_tokens) {
            (0, _) => Some(format!("all {} attempts are spent", orders.max_attempts)),
            (_, 0) => Some(format!("the cap of {} tokens is reached", orders.max_tokens)),
            _ => None,
        };
        let count = by_tokens.min(by_attempts).min(questions.len() as u64);
        (counsel.attempts, counsel.requests) = (counsel.attempts + count as u32, counsel.requests + count as u32);
        let request = |(item, prompt): &(&str, String)| {
            let attempt = counsel.asked.entry((role, item.to_string())).or_default();
            *attempt += 1;
            Request { attempt: *attempt, ..Request::new(role, *item, prompt, left / count) }
        };
        questions.iter().take(count as usize).map(request).collect()
    }
}
