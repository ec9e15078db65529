//! `forge review`.

use thermite_db::{
    repair::{Cancel, Proposer, Request, Role},
    review::{Agreement, Opinion, Review, Reviewed, Reviewer},
};

use super::check::{Effort, Selection};
use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault},
        render,
    },
    services::models::{self, Panel},
};

const MAX_NOTE_CHARACTERS: usize = 2_000;
const SHORTEST_HASH: usize = 8;

#[derive(clap::Args)]
#[command(override_usage = "forge review [OPTIONS] [PATH] [ITEM]...")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Record your answer, for the named fns, to "is this what was meant?": yes, no or unsure
    #[arg(long, value_name = "ANSWER", value_parser = agreement, requires = "by", conflicts_with = "ask")]
    answer: Option<Agreement>,
    /// Who gives that answer
    #[arg(long, value_name = "NAME", requires = "answer")]
    by: Option<String>,
    /// Why
    #[arg(long, value_name = "TEXT", requires = "answer")]
    note: Option<String>,
    /// Record nothing unless the contract's hash still starts with this
    #[arg(long, value_name = "HASH", requires = "answer")]
    expect: Option<String>,
    /// Have the critic answer, and record that. It is asked about the named fns, else those that it has not answered for
    #[arg(long)]
    ask: bool,
    /// What was meant, for the critic
    #[arg(long, value_name = "TEXT", requires = "ask")]
    intent: Option<String>,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    models: models::Args,
}

fn agreement(word: &str) -> Result<Agreement, &'static str> {
    Agreement::ALL.iter().copied().find(|answer| answer.name() == word).ok_or("expected yes, no or unsure")
}

pub fn run(args: &Args, common: &Common) -> Result<Review, Failure> {
    let missing = || Failure::usage("--ask needs someone to ask; name one with --critic or --model");
    let critic = args.ask.then(|| args.models.critic()?.ok_or_else(missing)).transpose()?;
    let (host, _) = options::load(args.selection.path(), common, args.effort.apply(common.settings()))?;
    let (snapshot, names) = (host.snapshot(), args.selection.items());
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let review = snapshot.review(&names)?;
    if let Some(critic) = &critic {
        let mut tokens_left = args.models.orders().max_tokens;
        let is_own = |it: &Opinion| !it.stale && it.by == critic.name(Role::Critic);
        for item in review.items.iter().filter(|item| !names.is_empty() || !item.answers.iter().any(is_own)) {
            snapshot.record_opinions(&[ask(critic, item, args, &mut tokens_left)?])?;
        }
    } else if let Some((answer, by)) = args.answer.zip(args.by.as_deref()) {
        if names.is_empty() || by.trim().is_empty() {
            return Err(Failure::usage("an answer needs the fns that it is for, and a name after --by"));
        }
        review.items.iter().try_for_each(|item| require_hash(item, args.expect.as_deref()))?;
        let opinion =
            |item: &Reviewed| item.opinion(answer, Reviewer::Person, by.trim(), args.note.as_deref().unwrap_or(""));
        snapshot.record_opinions(&review.items.iter().map(opinion).collect::<Vec<_>>())?;
    } else {
        return Ok(review);
    }
    Ok(snapshot.review(&names)?)
}

fn require_hash(item: &Reviewed, expected: Option<&str>) -> Result<(), Failure> {
    match expected {
        Some(start) if start.len() < SHORTEST_HASH => Err(Failure::usage("--expect takes 8 digits of a hash or more")),
        Some(start) if !item.hash.starts_with(&start.to_ascii_lowercase()) => {
            Err(Failure::usage(format!("the contract of `{}` has changed: read it again", item.item)))
        }
        _ => Ok(()),
    }
}

fn ask(critic: &Panel, item: &Reviewed, args: &Args, tokens_left: &mut u64) -> Result<Opinion, Failure> {
    let (by, question) = (critic.name(Role::Critic), item.question(args.intent.as_deref().unwrap_or("")));
    let unanswered = |why: &str| Failure::usage(format!("{by} gave no answer for `{}`: {why}", item.item));
    let request = Request::new(Role::Critic, &item.item, question, *tokens_left);
    let reply = critic.ask(&request, &Cancel::default()).map_err(|why| unanswered(&why))?;
    *tokens_left = tokens_left.saturating_sub(reply.tokens);
    let (answer, note) = Agreement::of_reply(&reply.text)
        .filter(|_| !reply.truncated)
        .ok_or_else(|| unanswered("its reply was cut short, or does not start with YES, NO or UNSURE"))?;
    Ok(item.opinion(
        answer,
        critic.kind(Role::Critic),
        &by,
        &note.chars().take(MAX_NOTE_CHARACTERS).collect::<String>(),
    ))
}

impl Answer for Review {
    fn text(&self) -> String {
        render::review(self)
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
