//! The spec layer for a reviewer, and the answers to "is this what was meant?". No answer ever changes a level.

use std::{fs, io, path::Path};

use serde::{Deserialize, Serialize};
use thermite_ladder::ir::Name;

use crate::{
    base::{
        error::Error,
        files,
        report::{ContractQuality, ItemKind, ItemReport, Level, Scope, Status, spelled},
        settings::Settings,
    },
    driver::{self, digest},
    ide::goal::Declaration,
    queries::{
        db::{Database, Db, Def, Inputs},
        items::{self, Place, declaration},
    },
};

const FORMAT: u32 = 1;

/// The answer of [`crate::Snapshot::review`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Review {
    /// Always `thermite/review/1`.
    pub schema: String,
    /// The fns, in source order.
    pub items: Vec<Reviewed>,
}

/// A fn's contract, with all that it takes to read it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reviewed {
    /// Its name.
    pub item: String,
    /// Its verdict.
    pub status: Status,
    /// How sure that is.
    pub level: Level,
    /// What its certificate leans on. A fn at `L0` has none.
    pub scope: Option<Scope>,
    /// The comment above it, which nothing checks.
    pub comment: String,
    /// Its text without the body.
    pub declaration: String,
    /// The types, consts and spec fns that the contract reaches.
    pub definitions: Vec<Declaration>,
    /// The battery's scores.
    pub contract_quality: Option<ContractQuality>,
    /// The SHA-256 of the tokens of the declaration and the definitions, without measures.
    pub hash: String,
    /// What has been said of it.
    pub answers: Vec<Opinion>,
}

/// One answer to "is this what was meant?".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Opinion {
    /// The fn.
    pub item: String,
    /// Its [`Reviewed::hash`] when the answer was given.
    pub hash: String,
    /// The answer.
    pub answer: Agreement,
    /// Who or what gave it, as they say: nothing verifies it.
    pub by: String,
    /// What sort of reviewer that is.
    pub source: Reviewer,
    /// Why.
    pub note: String,
    /// Whether the contract has changed since, or is gone.
    #[serde(default)]
    pub stale: bool,
}

spelled! {
    /// Whether a contract is what was meant.
    Agreement {
        /// It is.
        Yes = "yes",
        /// It is not.
        No = "no",
        /// The reviewer cannot tell.
        Unsure = "unsure",
    }
}

spelled! {
    /// What sort of reviewer gave an answer.
    Reviewer {
        /// Someone at the command line.
        Person = "person",
        /// An external command.
        Command = "command",
        /// A model.
        Model = "model",
        /// Replies that were written beforehand.
        Script = "script",
    }
}

impl Reviewed {
    /// An answer about the contract as it now is.
    pub fn opinion(&self, answer: Agreement, source: Reviewer, by: &str, note: &str) -> Opinion {
        let (item, hash) = (self.item.clone(), self.hash.clone());
        Opinion { item, hash, answer, by: by.into(), source, note: note.into(), stale: false }
    }

    /// The question for a critic. `intent` says what was meant, beside the name and the comment.
    pub fn question(&self, intent: &str) -> String {
        let definitions: String = self.definitions.iter().map(|it| format!("{}\n\n", it.source)).collect();
        let intent = if intent.is_empty() { "Only its name and its comment say." } else { intent };
        let killed = self.contract_quality.as_ref().and_then(|quality| quality.mutants_killed.as_ref());
        let score = killed.map_or(String::new(), |it| format!("It catches {it} of the changes tried on its body.\n"));
        format!(
            "# The contract\n```thermite\n{definitions}{}{}\n```\n{score}\n# What was meant\n{intent}\n\n# Your task\nIs \
             this contract what was meant? Look for an outcome that it allows and should not, and for an input that \
             its `req` rules out and should not. Start your reply with one word, YES, NO or UNSURE, and then give your \
             reason in a sentence or two.\n",
            self.comment, self.declaration
        )
    }
}

impl Agreement {
    /// The answer that a reply starts with, and the rest of it.
    pub fn of_reply(reply: &str) -> Option<(Agreement, &str)> {
        let reply = reply.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (word, rest) = reply.split_at(reply.find(|c: char| !c.is_alphanumeric()).unwrap_or(reply.len()));
        let answer = Agreement::ALL.iter().find(|answer| answer.name().eq_ignore_ascii_case(word))?;
        Some((*answer, rest.trim_start_matches([' ', '*', '.', ',', ':', '-', '\n']).trim()))
    }
}

pub(crate) fn review(db: &Database, settings: &Settings, names: &[&str]) -> Result<Review, Error> {
    let (report, opinions) = (driver::check(db, settings, names, &mut |_| {})?, opinions(db)?);
    Inputs::get(db).require_readable(db)?;
    if let Some(other) = names.iter().find(|name| report.item(name).is_some_and(|it| it.kind != ItemKind::Fn)) {
        return Err(Error::Invalid(format!("`{other}` is no fn; it is reviewed with each fn whose contract uses it")));
    }
    let reviewed = |item: ItemReport| {
        let name = Name::new(&item.item);
        let definition = |name: Name| Declaration { source: declaration(db, &name), item: name.into() };
        Reviewed {
            comment: comment_above(db, &name),
            declaration: declaration(db, &name),
            definitions: digest::reached_by_contract(db, &name).into_iter().map(definition).collect(),
            hash: digest::of_contract(db, &name),
            answers: opinions.iter().filter(|opinion| opinion.item == item.item).cloned().collect(),
            item: item.item,
            status: item.status,
            level: item.level,
            scope: item.scope,
            contract_quality: item.contract_quality,
        }
    };
    let is_wanted = |item: &ItemReport| {
        item.kind == ItemKind::Fn
            && if names.is_empty() {
                crate::queries::packages::is_own(&item.item)
            } else {
                names.contains(&&*item.item)
            }
    };
    Ok(Review {
        schema: "thermite/review/1".into(),
        items: report.items.into_iter().filter(is_wanted).map(reviewed).collect(),
    })
}

fn comment_above(db: &dyn Db, name: &Name) -> String {
    let before = |place: Place| &place.file.text(db)[..place.span(db).range.start().into()];
    let lines = items::places(db, Def::of(db, name)).next().map_or("", before).trim_end_matches([' ', '\t']).lines();
    let comment: Vec<&str> = lines.rev().map(str::trim).take_while(|line| line.starts_with("//")).collect();
    comment.iter().rev().map(|line| format!("{line}\n")).collect()
}

/// The file of answers.
#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    answers: Vec<serde_json::Value>,
}

/// All that are kept, each with whether it is stale.
pub(crate) fn opinions(db: &dyn Db) -> Result<Vec<Opinion>, Error> {
    let mut opinions = Inputs::get(db).about(db).reviews_file.as_deref().map_or(Ok(Vec::new()), read)?;
    opinions.iter_mut().for_each(|it| it.stale = it.hash != digest::of_contract(db, &Name::new(&it.item)));
    Ok(opinions)
}

fn read(path: &Path) -> Result<Vec<Opinion>, Error> {
    let text = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        _ => fs::read_to_string(path),
    };
    let text = text.map_err(Error::io(path))?;
    let invalid = |why: String| Error::Invalid(format!("{} {why}", path.display()));
    let damaged = |error: serde_json::Error| invalid(format!("is no file of reviews ({error}); mend it, or remove it"));
    if text.is_empty() {
        return Ok(Vec::new());
    }
    match serde_json::from_str(&text).map_err(damaged)? {
        Stored { format: FORMAT, answers } => {
            answers.into_iter().map(|it| serde_json::from_value(it).map_err(damaged)).collect()
        }
        Stored { format, .. } => {
            Err(invalid(format!("has format {format}, and this forge reads {FORMAT}; update forge")))
        }
    }
}

/// Each takes the place of what the same reviewer said of the same fn.
pub(crate) fn record(db: &dyn Db, new: &[Opinion]) -> Result<(), Error> {
    let path = Inputs::get(db).about(db).reviews_file.as_deref();
    let path =
        path.ok_or_else(|| Error::Invalid("answers are kept only for a package that was loaded from disk".into()))?;
    files::create_if_missing(path)?;
    let file = files::LockedFile::open(path)?;
    let mut all = read(path)?;
    let key = |opinion: &Opinion| (opinion.item.clone(), opinion.source, opinion.by.clone());
    all.retain(|old| new.iter().all(|new| key(new) != key(old)));
    all.extend(new.iter().cloned());
    all.sort_by_key(key);
    let stored = |opinion: &Opinion| {
        let mut fields = serde_json::to_value(opinion).expect("an opinion serializes");
        fields.as_object_mut().map(|fields| fields.remove("stale"));
        fields
    };
    let text = serde_json::to_string_pretty(&Stored { format: FORMAT, answers: all.iter().map(stored).collect() });
    file.replace(&(text.expect("opinions serialize") + "\n"))
}
