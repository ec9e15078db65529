//! The hashes that users keep. They are SHA-256, which any tool can confirm, and must never change their meaning.

use thermite_ladder::ir::{
    Name,
    path::{package_of, relative_to},
};
use thermite_syntax::{SyntaxKind, SyntaxNode};

use crate::{
    base::{graph, sha256::of_bytes},
    queries::{
        db::{Db, Def, is_prelude},
        items::{kind_of, parse_of},
        parts,
    },
    semantics::lower::DefKind,
};

/// Of an item's exact text, to tell whether it has changed. It is short, since agents pass it on.
pub(crate) fn of_source(text: &str) -> String {
    of_bytes(text.as_bytes())[..16].into()
}

/// Of an item with the types, consts and spec fns that it reaches. Comments and layout do not count.
pub(crate) fn of_meaning(db: &dyn Db, name: &Name) -> String {
    of_words(db, &[vec![name.clone()], reached_by(db, name)].concat(), |_| false)
}

/// Of its own tokens alone.
pub(crate) fn of_item(db: &dyn Db, name: &Name) -> String {
    of_words(db, std::slice::from_ref(name), |_| false)
}

/// The types, consts and spec fns that an item reaches, sorted.
pub(crate) fn reached_by(db: &dyn Db, name: &Name) -> Vec<Name> {
    declarations_from(db, parts::dependencies(db, Def::of(db, name)), name)
}

/// The same of a fn's contract: neither its body nor any measure counts.
pub(crate) fn of_contract(db: &dyn Db, name: &Name) -> String {
    let is_left_out = |node: &SyntaxNode| {
        let is_of_a_fn = node.parent().is_some_and(|item| item.kind() == SyntaxKind::FN);
        node.kind() == SyntaxKind::DEC_CLAUSE
            || (is_of_a_fn && matches!(node.kind(), SyntaxKind::BLOCK | SyntaxKind::WITNESS))
    };
    of_words(db, &[vec![name.clone()], reached_by_contract(db, name)].concat(), is_left_out)
}

/// The types, consts and spec fns that give a contract its meaning, sorted.
pub(crate) fn reached_by_contract(db: &dyn Db, name: &Name) -> Vec<Name> {
    declarations_from(db, parts::named_by_contract(db, Def::of(db, name)), name)
}

fn declarations_from(db: &dyn Db, named: Vec<Name>, but: &Name) -> Vec<Name> {
    let is_declaration = |name: &Name| {
        !is_prelude(name)
            && kind_of(db, Def::of(db, name)).is_some_and(|it| !matches!(it, DefKind::Fn | DefKind::Lemma))
    };
    let reached = |name: &Name| parts::dependencies(db, Def::of(db, name)).into_iter().filter(is_declaration).collect();
    let components = graph::components(named.into_iter().filter(is_declaration), reached);
    let mut names: Vec<Name> = components.into_iter().flat_map(|it| it.members).filter(|name| name != but).collect();
    // The order must not depend on which package is in hand.
    names.sort_by(|a, b| relative_to(package_of(but), a).cmp(relative_to(package_of(but), b)));
    names
}

fn of_words(db: &dyn Db, names: &[Name], is_left_out: impl Fn(&SyntaxNode) -> bool) -> String {
    let trees = names.iter().filter_map(|name| parse_of(db, Def::of(db, name)));
    of_bytes(trees.map(|parse| words(&parse.syntax(), &is_left_out)).collect::<String>().as_bytes())
}

/// One token to a line, without the commas that the formatter adds and drops.
fn words(node: &SyntaxNode, is_left_out: &dyn Fn(&SyntaxNode) -> bool) -> String {
    let left_out: Vec<_> = node.descendants().filter(is_left_out).map(|part| part.text_range()).collect();
    let tokens = node.descendants_with_tokens().filter_map(|element| element.into_token());
    let tokens = tokens.filter(|token| !left_out.iter().any(|part| part.contains_range(token.text_range())));
    let tokens: Vec<_> = tokens.filter(|token| !token.kind().is_trivia()).collect();
    let text = |position: usize| tokens.get(position).map_or("", |token| token.text());
    let is_optional =
        |at: &usize| text(*at) == "," && (matches!(text(at + 1), ")" | "]" | "}") || text(at.wrapping_sub(1)) == "}");
    (0..tokens.len()).filter(|at| !is_optional(at)).flat_map(|at| [text(at), "\n"]).collect()
}
