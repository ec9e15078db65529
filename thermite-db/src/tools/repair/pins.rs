//! What a proposal may not change: all but invariants, measures, asserts, `spec let`s, lemmas' proofs and holes.
//!
//! An item's pin is its syntax tree without those, and with what each called name resolves to. A new item can change
//! the meaning of another only by taking a name that it calls, and that shows in its pin.

use std::collections::BTreeMap;

use thermite_ladder::ir::Name;
use thermite_syntax::{
    AstNode, ItemKind, NodeOrToken,
    SyntaxKind::{self, *},
    SyntaxNode, ast,
};

use super::bench::{Bench, Patch, Texts};
use crate::{
    queries::{
        db::{Db, Def},
        items::{self, is_builtin},
    },
    semantics::lower::{DefKind, Lookup},
};

const MAX_CODE_BYTES: usize = 200_000;
const MAX_NEW_ITEMS: usize = 24;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Pin {
    Word(String),
    Callee(Name, Option<DefKind>),
    Node(SyntaxKind, Vec<Pin>),
    /// In the body of a fn. Any other hole is a word: filling it would be writing the contract.
    Hole,
}

/// The items in a reply's code, in the one layout. The refusal completes "the proposal ..".
pub(super) fn items_in(reply: &str) -> Result<Vec<(Name, ItemKind, String)>, String> {
    let code = last_block(reply);
    if code.len() > MAX_CODE_BYTES || code.contains('\0') {
        return Err(format!("is not text of at most {MAX_CODE_BYTES} bytes"));
    }
    let (code, _) = thermite_syntax::edit::items(code).map_err(|refusal| refusal.0)?;
    let spans = thermite_syntax::split(&code);
    let items: Vec<_> =
        spans.iter().filter_map(|it| Some((it.name.clone()?, it.kind, code[it.range].into()))).collect();
    match items.iter().enumerate().find(|(at, item)| items[..*at].iter().any(|other| other.0 == item.0)) {
        Some((_, (name, ..))) => Err(format!("defines `{name}` twice")),
        None => Ok(items),
    }
}

fn last_block(reply: &str) -> &str {
    let mut fences = Vec::new();
    let mut offset = 0;
    for line in reply.split_inclusive('\n') {
        fences.extend(line.trim_start().starts_with("```").then_some((offset, offset + line.len())));
        offset += line.len();
    }
    fences.chunks_exact(2).next_back().map_or(reply, |pair| &reply[pair[0].1..pair[1].0])
}

/// The patch that a reply proposes for `subject` in the package `base`, or why it is refused. Nothing is proved here.
pub(super) fn admit(bench: &mut Bench, base: &Texts, subject: &Name, reply: &str) -> Result<Patch, String> {
    let items = items_in(reply)?;
    bench.restore(base);
    let new: Vec<Name> = items.iter().map(|(name, ..)| name.clone()).filter(|name| !bench.has(name)).collect();
    if new.len() > MAX_NEW_ITEMS {
        return Err(format!("adds more than {MAX_NEW_ITEMS} items"));
    }
    for (name, kind, code) in &items {
        let is_new = new.contains(name);
        if is_new && !matches!(kind, ItemKind::Lemma | ItemKind::SpecFn) {
            return Err(format!("adds `{name}`, which is neither a lemma nor a spec fn"));
        }
        let old = items::parse_of(&bench.db, Def::of(&bench.db, name)).and_then(|parse| parse.item());
        require_plain(&bench.db, name, code, old.as_ref())?;
        if (is_new || name == subject) && thermite_syntax::tokens(code).any(|(kind, _)| kind == HOLE) {
            return Err(format!("has a hole in `{name}`"));
        }
    }
    let mut patch: Patch = items.into_iter().map(|(name, _, code)| (name, code)).collect();
    let before = of_package(&bench.db);
    bench.lay(base, subject, &patch);
    require_kept(&bench.db, &before)?;
    if let Some(lost) = new.iter().find(|name| !bench.has(name)) {
        return Err(format!("would put `{lost}` inside text that does not parse"));
    }
    // Other items that it repeats stay as they are.
    patch.retain(|name, _| name == subject || new.contains(name));
    if patch.is_empty() { Err(format!("holds nothing for `{subject}`")) } else { Ok(patch) }
}

/// It takes no built-in's name, and has no attribute that its `old` form had not.
pub(super) fn require_plain(db: &dyn Db, name: &Name, code: &str, old: Option<&ast::Item>) -> Result<(), String> {
    if old.is_none() && is_builtin(db, name) {
        return Err(format!("shadows the built-in `{name}`"));
    }
    let attributes = |item: &ast::Item| item.attrs().filter_map(|attribute| attribute.name()).collect::<Vec<_>>();
    let had = old.map(attributes).unwrap_or_default();
    let has = thermite_syntax::parse_item(code).item().as_ref().map(attributes).unwrap_or_default();
    let added = has.iter().find(|attribute| !had.contains(attribute) && *attribute != "law");
    added.map_or(Ok(()), |attribute| Err(format!("adds `#[{attribute}]` to `{name}`")))
}

pub(super) fn require_kept(db: &dyn Db, before: &BTreeMap<Name, Pin>) -> Result<(), String> {
    let after = of_package(db);
    before.iter().try_for_each(|(name, old)| match after.get(name) {
        Some(new) if fits(old, new) => Ok(()),
        Some(new) => Err(format!("changes {} of `{name}`, which is pinned", what_differs(old, new))),
        None => Err(format!("would run into `{name}`, or take its place")),
    })
}

pub(super) fn of_package(db: &dyn Db) -> BTreeMap<Name, Pin> {
    let of_item = |name: &Name| {
        let item = items::parse_of(db, Def::of(db, name))?.item()?;
        let is_proof = |node: &SyntaxNode| matches!(item, ast::Item::Lemma(_)) && node.kind() == BLOCK;
        let part = |child| match child {
            NodeOrToken::Node(node) if is_proof(&node) => None,
            NodeOrToken::Node(node) => pin(db, &node, matches!(item, ast::Item::Fn(_)) && node.kind() == BLOCK),
            NodeOrToken::Token(token) => word(&token),
        };
        let parts = item.syntax().children_with_tokens().filter_map(part).collect();
        Some((name.clone(), Pin::Node(item.syntax().kind(), parts)))
    };
    items::package_names(db).iter().filter_map(of_item).collect()
}

/// Whether an item has a hole whose filling would write its contract or its definition.
pub(super) fn has_pinned_hole(code: &str) -> bool {
    let parse = thermite_syntax::parse_item(code);
    let body =
        parse.item().filter(|item| matches!(item.kind(), ItemKind::Fn | ItemKind::Lemma)).and_then(|item| item.body());
    let is_free =
        |node: SyntaxNode| node.kind() == DEC_CLAUSE || body.as_ref().is_some_and(|body| *body.syntax() == node);
    parse.syntax().descendants().any(|node| node.kind() == HOLE_EXPR && !node.ancestors().any(is_free))
}

/// The tree says all that a comma or a semicolon does, but for what a type error shows.
fn word(token: &thermite_syntax::SyntaxToken) -> Option<Pin> {
    (!token.kind().is_trivia() && !matches!(token.kind(), COMMA | SEMICOLON)).then(|| Pin::Word(token.text().into()))
}

fn pin(db: &dyn Db, node: &SyntaxNode, is_code: bool) -> Option<Pin> {
    let callee = ast::CallExpr::cast(node.clone()).and_then(|call| {
        let name = call.callee()?.syntax().descendants().find_map(ast::NameRef::cast)?.text();
        let kind = if let Lookup::Found(kind) = items::lookup(db, Def::of(db, &name)) { Some(kind) } else { None };
        Some(Pin::Callee(name, kind))
    });
    let is_a_statement = thermite_syntax::edit::statement_of(node).is_some();
    match node.kind() {
        DEC_CLAUSE => None,
        INV_CLAUSE | ASSERT_STMT | SPEC_LET_STMT if is_code => None,
        CALL_EXPR if is_code && is_a_statement && matches!(callee, Some(Pin::Callee(_, Some(DefKind::Lemma)))) => None,
        HOLE_EXPR if is_code => Some(Pin::Hole),
        EXPR_STMT => pin(db, &node.first_child()?, is_code),
        kind => {
            let part = |child| match child {
                NodeOrToken::Node(child) => pin(db, &child, is_code),
                NodeOrToken::Token(token) => word(&token),
            };
            Some(Pin::Node(kind, callee.into_iter().chain(node.children_with_tokens().filter_map(part)).collect()))
        }
    }
}

fn fits(old: &Pin, new: &Pin) -> bool {
    match (old, new) {
        (Pin::Hole, _) => true,
        (Pin::Node(BLOCK, old), Pin::Node(BLOCK, new)) => statements_fit(old, new),
        (Pin::Node(kind, old), Pin::Node(other, new)) => {
            kind == other && old.len() == new.len() && old.iter().zip(new).all(|(old, new)| fits(old, new))
        }
        _ => old == new,
    }
}

/// A hole that is a statement may become any number of them, if they hide no name from the code after it.
fn statements_fit(old: &[Pin], new: &[Pin]) -> bool {
    // `reached[n]`: the old statements so far fit the first `n` new ones.
    let mut reached = vec![false; new.len() + 1];
    reached[0] = true;
    for (position, statement) in old.iter().enumerate() {
        let mut next = vec![false; new.len() + 1];
        for end in 0..=new.len() {
            next[end] = match (statement, end.checked_sub(1)) {
                (Pin::Hole, last) => {
                    reached[end] || last.is_some_and(|it| next[it] && !hides(&new[it], &old[position..]))
                }
                (_, last) => last.is_some_and(|last| reached[last] && fits(statement, &new[last])),
            };
        }
        reached = next;
    }
    reached[new.len()]
}

fn hides(statement: &Pin, later: &[Pin]) -> bool {
    let Pin::Node(LET_STMT, parts) = statement else { return false };
    let pattern = parts.iter().find(|part| matches!(part, Pin::Node(..)));
    let mut bound = pattern.into_iter().flat_map(|pattern| words_under(pattern, &[NAME, NAME_REF]));
    bound.any(|name| later.iter().any(|code| words_under(code, &[NAME_REF]).contains(&name)))
}

fn words_under<'p>(pin: &'p Pin, kinds: &[SyntaxKind]) -> Vec<&'p Pin> {
    match pin {
        Pin::Node(kind, words) if kinds.contains(kind) => words.iter().collect(),
        Pin::Node(_, parts) => parts.iter().flat_map(|part| words_under(part, kinds)).collect(),
        Pin::Word(_) | Pin::Callee(..) | Pin::Hole => Vec::new(),
    }
}

fn what_differs(old: &Pin, new: &Pin) -> &'static str {
    let (Pin::Node(item, old), Pin::Node(_, new)) = (old, new) else { return "the text" };
    let first = old.iter().zip(new).find(|(old, new)| !fits(old, new));
    let is_any = |kinds: &[SyntaxKind]| {
        first
            .iter()
            .flat_map(|(old, new)| [old, new])
            .any(|it| matches!(it, Pin::Node(kind, _) if kinds.contains(kind)))
    };
    match item {
        FN | LEMMA if is_any(&[ATTR]) => "the attributes",
        FN | LEMMA if is_any(&[REQ_CLAUSE, ENS_CLAUSE, SAME_CLAUSE, FX_CLAUSE]) => "the contract",
        FN if is_any(&[BLOCK]) => "the code",
        FN | LEMMA if is_any(&[PARAM_LIST, RET_TYPE]) => "the signature",
        _ => "the definition",
    }
}
