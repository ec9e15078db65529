//! The hashes that users keep. They are SHA-256, which any tool can confirm, and must never change their meaning.

use sha2::{Digest, Sha256};
use thermite_ladder::ir::Name;
use thermite_syntax::SyntaxNode;

use crate::{
    db::{Db, Def, is_prelude},
    graph,
    lower::DefKind,
    queries::{
        items::{kind_of, parse_of},
        parts,
    },
};

pub(crate) fn of_bytes(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Of an item's exact text, to tell whether it has changed. It is short, since agents pass it on.
pub(crate) fn of_source(text: &str) -> String {
    of_bytes(text.as_bytes())[..16].into()
}

/// Of an item with the types, consts and spec fns that it reaches. Comments and layout do not count.
pub(crate) fn of_meaning(db: &dyn Db, name: &Name) -> String {
    let reached = |name: &Name| {
        let is_declaration = |other: &Name| {
            !is_prelude(other) && !matches!(kind_of(db, Def::of(db, other)), Some(DefKind::Fn | DefKind::Lemma))
        };
        parts::dependencies(db, Def::of(db, name)).into_iter().filter(is_declaration).collect()
    };
    let mut names: Vec<Name> =
        graph::components([name.clone()], reached).into_iter().flat_map(|it| it.members).collect();
    names.sort_by_key(|other| (other != name, other.clone()));
    let texts = names.iter().filter_map(|name| parse_of(db, Def::of(db, name))).map(|parse| words(&parse.syntax()));
    of_bytes(texts.collect::<String>().as_bytes())
}

/// One token to a line, without the commas that the formatter adds and drops.
fn words(node: &SyntaxNode) -> String {
    let tokens = node.descendants_with_tokens().filter_map(|element| element.into_token());
    let tokens: Vec<_> = tokens.filter(|token| !token.kind().is_trivia()).collect();
    let text = |position: usize| tokens.get(position).map_or("", |token| token.text());
    let is_optional =
        |at: &usize| text(*at) == "," && (matches!(text(at + 1), ")" | "]" | "}") || text(at.wrapping_sub(1)) == "}");
    (0..tokens.len()).filter(|at| !is_optional(at)).flat_map(|at| [text(at), "\n"]).collect()
}
