//! The proposers that `forge` can be given: models over HTTP, a command, or a script. There is none by default, and
//! nothing in a package can name one.

#[cfg(feature = "models")]
mod anthropic;
mod command;
#[cfg(feature = "models")]
mod http;
#[cfg(feature = "models")]
mod openai;
mod script;

use std::{
    env,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

use thermite_db::{
    repair::{Cancel, Orders, Proposer, Reply, Request, Role},
    review::Reviewer,
};

use crate::output::answer::Failure;

const ANTHROPIC_KEY: &str = "ANTHROPIC_API_KEY";
const OPENAI_KEY: &str = "OPENAI_API_KEY";
const KEYS: [&str; 2] = [ANTHROPIC_KEY, OPENAI_KEY];
const MAX_REPLY_BYTES: u64 = 4 << 20;
const BYTES_PER_TOKEN: usize = 4;
const MIN_REPLY_TOKENS: u64 = 64;
/// A model that thinks needs a high cap, and many others refuse one.
const REPLY_CAPS: [u64; 3] = [8_192, 32_768, 64_000];
/// How often a wait looks for a cancellation.
const POLL: Duration = Duration::from_millis(20);

#[derive(clap::Args)]
#[command(next_help_heading = "Options of the model")]
#[group(id = "models")]
pub struct Args {
    /// Who is asked: anthropic:MODEL, openai:MODEL@URL, command:SHELL_COMMAND or script:FILE [default: $FORGE_MODEL,
    /// else nobody]
    #[arg(long, value_name = "WHO", env = "FORGE_MODEL", hide_env = true)]
    model: Option<String>,
    /// Who triages failed attempts and reviews contracts [default: --model]
    #[arg(long, value_name = "WHO")]
    critic: Option<String>,
    /// Who plans lemmas and drafts contracts [default: --model]
    #[arg(long, value_name = "WHO")]
    planner: Option<String>,
    /// How long one reply may take
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    model_timeout: u32,
    /// The most tokens of one reply, thinking included [default: 8192, raised to 32768 and 64000 if a reply is cut short]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(MIN_REPLY_TOKENS..))]
    reply_tokens: Option<u64>,
    /// The most tokens of all requests and replies together
    #[arg(long, value_name = "N", default_value_t = Orders::default().max_tokens)]
    max_tokens: u64,
    /// The most requests for one item
    #[arg(long, value_name = "N", default_value_t = Orders::default().max_attempts)]
    max_attempts: u32,
    /// How many first attempts are asked for at once
    #[arg(long, value_name = "N", default_value_t = Orders::default().parallel, value_parser = clap::value_parser!(u32).range(1..=16))]
    parallel: u32,
}

/// What one request may take.
#[derive(Clone, Copy)]
struct Limits {
    time: Duration,
    reply_tokens: u64,
}

trait Provider: Send + Sync {
    /// It holds no secret.
    fn name(&self) -> String;
    fn kind(&self) -> Reviewer;
    /// A count of 0 tokens means that the provider gave none.
    fn complete(&self, request: &Request, limits: Limits, cancel: &Cancel) -> Result<Reply, String>;
}

/// A provider for each role.
pub struct Panel {
    prover: Box<dyn Provider>,
    critic: Option<Box<dyn Provider>>,
    planner: Option<Box<dyn Provider>>,
    time: Duration,
    reply_caps: Vec<u64>,
    /// How many of those have cut a reply short.
    outgrown: AtomicUsize,
}

impl Args {
    pub fn orders(&self) -> Orders {
        let mut orders = Orders::default();
        (orders.max_tokens, orders.max_attempts, orders.parallel) = (self.max_tokens, self.max_attempts, self.parallel);
        orders
    }

    pub fn panel(&self) -> Result<Option<Panel>, Failure> {
        let [prover, critic, planner] =
            [&self.model, &self.critic, &self.planner].map(|who| who.as_deref().filter(|it| !it.is_empty()));
        match prover {
            None if critic.or(planner).is_some() => Err(Failure::usage("--critic and --planner need a --model too")),
            prover => prover.map(|prover| self.seat(prover, critic, planner)).transpose(),
        }
    }

    /// For a review, where a critic is all that it takes.
    pub fn critic(&self) -> Result<Option<Panel>, Failure> {
        let who = self.critic.as_deref().or(self.model.as_deref()).filter(|who| !who.is_empty());
        who.map(|who| self.seat(who, None, None)).transpose()
    }

    fn seat(&self, prover: &str, critic: Option<&str>, planner: Option<&str>) -> Result<Panel, Failure> {
        let time = Duration::from_secs(self.model_timeout.into());
        let (reply_caps, outgrown) = (self.reply_tokens.map_or(REPLY_CAPS.into(), |cap| vec![cap]), 0.into());
        let [critic, planner] = [critic, planner].map(|who| who.map(provider).transpose());
        Ok(Panel { prover: provider(prover)?, critic: critic?, planner: planner?, time, reply_caps, outgrown })
    }
}

fn provider(who: &str) -> Result<Box<dyn Provider>, Failure> {
    let provider: Result<Box<dyn Provider>, String> =
        match who.split_once(':').filter(|(_, rest)| !rest.trim().is_empty()) {
            #[cfg(feature = "models")]
            Some(("anthropic", model)) => anthropic::Anthropic::new(model).map(|it| Box::new(it) as _),
            #[cfg(feature = "models")]
            Some(("openai", model)) => openai::Compatible::new(model).map(|it| Box::new(it) as _),
            #[cfg(not(feature = "models"))]
            Some(("anthropic" | "openai", _)) => {
                Err("this forge was built without the feature `models`; use command:SHELL_COMMAND".into())
            }
            Some(("command", line)) => Ok(Box::new(command::External(line.into()))),
            Some(("script", file)) => script::Script::read(file).map(|it| Box::new(it) as _),
            _ => Err("a model is anthropic:MODEL, openai:MODEL@URL, command:SHELL_COMMAND or script:FILE".into()),
        };
    provider.map_err(|why| Failure::usage(without_keys(&why)))
}

impl Panel {
    fn provider(&self, role: Role) -> &dyn Provider {
        let own = match role {
            Role::Critic => self.critic.as_deref(),
            Role::Planner => self.planner.as_deref(),
            _ => None,
        };
        own.unwrap_or(&*self.prover)
    }

    pub fn kind(&self, role: Role) -> Reviewer {
        self.provider(role).kind()
    }
}

impl Proposer for Panel {
    fn name(&self, role: Role) -> String {
        without_keys(&self.provider(role).name())
    }

    fn is_scripted(&self) -> bool {
        Role::ALL.iter().any(|role| self.kind(*role) == Reviewer::Script)
    }

    fn ask(&self, request: &Request, cancel: &Cancel) -> Result<Reply, String> {
        let sent = tokens_in(SKILL) + tokens_in(&request.prompt);
        let room = |spent: u64| request.max_tokens.saturating_sub(sent.saturating_add(spent));
        if room(0) < MIN_REPLY_TOKENS {
            return Err("the cap on tokens leaves no room for a reply; raise --max-tokens".into());
        }
        let (mut step, mut spent) = (self.outgrown.load(Relaxed), 0u64);
        loop {
            let limits = Limits { time: self.time, reply_tokens: self.reply_caps[step].min(room(spent)) };
            let reply = self.provider(request.role).complete(request, limits, cancel);
            let mut reply = reply.map_err(|why| shortened(&without_keys(&why)))?;
            reply.text = without_keys(&reply.text);
            spent = spent.saturating_add(if reply.tokens == 0 { sent + tokens_in(&reply.text) } else { reply.tokens });
            step += 1;
            if !reply.truncated || step == self.reply_caps.len() || room(spent) <= limits.reply_tokens {
                reply.tokens = spent;
                return Ok(reply);
            }
            self.outgrown.fetch_max(step, Relaxed);
        }
    }
}

/// An estimate.
fn tokens_in(text: &str) -> u64 {
    text.len().div_ceil(BYTES_PER_TOKEN) as u64
}

fn key(variable: &str) -> Option<String> {
    env::var(variable).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty())
}

/// A server may echo a key. One as short as a word is a placeholder, as local servers take, and may be part of a proof.
fn without_keys(text: &str) -> String {
    const SHORTEST_SECRET: usize = 8;
    let keys = KEYS.into_iter().filter_map(key).filter(|key| key.len() >= SHORTEST_SECRET);
    keys.fold(text.to_owned(), |text, key| text.replace(&key, "[key]"))
}

fn shortened(why: &str) -> String {
    why.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(400).collect()
}

fn too_slow(time: Duration) -> String {
    format!("no reply came in {} s; --model-timeout sets that", time.as_secs())
}

pub const SKILL: &str = include_str!("../../THERMITE.skill.md");
