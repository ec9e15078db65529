//! The package's items and those of its dependencies, for an agent that cannot open a file.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use thermite_db::{Doc, Error, ItemKind, Snapshot, ide::Symbol};

use super::pages;
use crate::{
    commands::doc::Documentation,
    output::{
        answer::{Answer, Failure, Fault},
        render::terminal::harmless,
    },
};

#[derive(Serialize)]
pub(super) struct Listing {
    schema: &'static str,
    items: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    item: String,
    kind: ItemKind,
    file: String,
    signature: String,
    comment: String,
    /// Only of an item that is read.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

impl Listing {
    fn new(symbols: impl Iterator<Item = (Symbol, Option<String>)>) -> Listing {
        let listed = |(Symbol { name, kind, signature, comment, span, .. }, source)| Listed {
            item: name,
            kind,
            file: span.file,
            signature,
            comment,
            source,
        };
        Listing { schema: "thermite/items/1", items: symbols.map(listed).collect() }
    }

    pub(super) fn matching(snapshot: &Snapshot, words: &str) -> Result<Listing, Failure> {
        let symbols = snapshot.symbols()?;
        if symbols.is_empty() {
            snapshot.require_readable()?;
        }
        let is_wanted = |it: &Symbol| holds(&[&it.signature, &it.comment, &it.span.file], words);
        Ok(Listing::new(symbols.into_iter().filter(is_wanted).map(|symbol| (symbol, None))))
    }

    /// A file's path stands for its items.
    pub(super) fn read(snapshot: &Snapshot, names: &[String]) -> Result<Listing, Failure> {
        let (symbols, texts) = (snapshot.symbols()?, HashMap::<_, _>::from_iter(snapshot.files()));
        let mut found = Vec::new();
        for name in names {
            let before = found.len();
            found.extend(symbols.iter().filter(|it| it.name == *name || it.span.file == *name));
            if found.len() == before && !texts.contains_key(name) {
                snapshot.require_readable()?;
                // It fails at once for a name that is not defined, and gives the nearest.
                let refusal =
                    Some(name).filter(|it| !it.contains("::")).and_then(|it| snapshot.check_items(&[it], |_| {}).err());
                let unknown = refusal.unwrap_or(Error::UnknownItem { name: name.clone(), suggestion: None });
                return Err(Failure::usage(format!(
                    "{unknown}\n`items` lists this package's, and `doc` shows a dependency's"
                )));
            }
        }
        let with_source = |it: &Symbol| (it.clone(), Some(texts[&it.span.file][it.span.range.clone()].into()));
        Ok(Listing::new(found.into_iter().map(with_source)))
    }
}

fn holds(texts: &[&str], words: &str) -> bool {
    let text = texts.join(" ").to_lowercase();
    words.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

/// Its kind and signature, and the first line of its comment.
fn summary(kind: ItemKind, signature: &str, comment: &str) -> String {
    let line = format!("{} {signature}  {}", kind.name().replace('_', " "), comment.lines().next().unwrap_or_default());
    harmless(line.trim_end()) + "\n"
}

impl Answer for Listing {
    fn text(&self) -> String {
        let mut text = String::new();
        for file in self.items.chunk_by(|a, b| a.file == b.file) {
            text += &format!("{}:\n", harmless(&file[0].file));
            for Listed { kind, signature, comment, source, .. } in file {
                match source {
                    Some(source) => {
                        text.extend(comment.lines().chain(source.lines()).chain([""]).map(|line| harmless(line) + "\n"))
                    }
                    None => text += &summary(*kind, signature, comment),
                }
            }
        }
        if text.is_empty() { "no item\n".into() } else { text }
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}

/// Public contracts. Too many for a page are given by name.
#[derive(Serialize)]
pub(super) struct Contracts {
    #[serde(flatten)]
    whole: Documentation,
    #[serde(skip)]
    index: Option<String>,
}

impl Contracts {
    pub(super) fn matching(mut doc: Doc, words: &str) -> Contracts {
        doc.items.retain(|it| holds(&[&it.item, &it.comment], words));
        doc.comment.retain(|_| words.is_empty());
        let names = Vec::from_iter(BTreeSet::from_iter(doc.items.iter().map(|it| it.item.as_str()))).join(" ");
        let index = format!(
            "{}\n\nAsk for an `item`, or for those `matching` some words, to see contracts.\n",
            harmless(&names)
        );
        let (is_several, whole) = (doc.items.len() > 1, Documentation::new(doc));
        Contracts { index: (is_several && words.is_empty() && !pages::fits(&whole.text())).then_some(index), whole }
    }
}

impl Answer for Contracts {
    fn text(&self) -> String {
        self.index.clone().unwrap_or_else(|| self.full_text())
    }

    fn full_text(&self) -> String {
        Some(self.whole.text()).filter(|text| !text.is_empty()).unwrap_or("no item\n".into())
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
