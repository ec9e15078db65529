//! Cuts a file into items, so that a syntax error ends with its item and an edit re-parses only one.
//!
//! Where an item starts is decided by tokens alone, whatever brackets are open. An item runs to the next start,
//! unless it is complete before then: what is left over becomes a nameless span.

use std::sync::Arc;

use rowan::{TextRange, TextSize};
use smol_str::SmolStr;

use crate::SyntaxKind::{self, *};
use crate::ast::BinaryOp;
use crate::grammar;
use crate::lexer::{self, Token};
use crate::parser::Parser;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ItemKind {
    Fn,
    SpecFn,
    Lemma,
    Struct,
    Enum,
    Const,
    /// Text that is no item. It never has a name, and never parses.
    Stray,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ItemSpan {
    /// From the first token to the last, attributes and `witness` blocks included.
    pub range: TextRange,
    pub kind: ItemKind,
    pub name: Option<SmolStr>,
    pub is_pub: bool,
    /// Each word before a `(`, with the qualifier that it may have, sorted, but for its own name where that is declared. It calls no other item.
    pub calls: Arc<[SmolStr]>,
}

impl ItemSpan {
    fn moved_to(&self, start: TextSize) -> Self {
        Self { range: TextRange::at(start, self.range.len()), ..self.clone() }
    }
}

/// The items of a file, in order. Only whitespace and comments lie outside them.
pub fn split(text: &str) -> Vec<ItemSpan> {
    let file = File { text, tokens: lexer::significant_tokens(text) };
    let starts = file.item_starts();
    let mut spans = Vec::with_capacity(starts.len());
    spans.extend(file.stray(0, starts.first().map_or(file.tokens.len(), |start| start.first_token)));
    for (index, start) in starts.iter().enumerate() {
        let next = starts.get(index + 1).map_or(file.tokens.len(), |next| next.first_token);
        let end = start.first_token + file.item_len(&file.tokens[start.first_token..next]);
        let (range, calls) = (file.range(start.first_token, end), file.calls(start.name_token + 1, end));
        let keyword = start.name_token.saturating_sub(if start.kind == ItemKind::SpecFn { 2 } else { 1 });
        let is_pub = keyword > start.first_token && file.text(keyword - 1) == "pub";
        spans.push(ItemSpan { range, kind: start.kind, name: start.name.clone(), is_pub, calls });
        spans.extend(file.stray(end, next));
    }
    spans
}

/// Equal to `split(new_text)` when `old_spans` is `split(old_text)`, but lexes only the items around the change.
pub fn resplit(old_text: &str, old_spans: &[ItemSpan], new_text: &str) -> Vec<ItemSpan> {
    let changed = changed_lines(old_text, new_text);
    let is_item = |span: &ItemSpan| span.kind != ItemKind::Stray;

    // An item that lies wholly before the change still starts where it did, though it may now end elsewhere.
    let before = &old_spans[..old_spans.partition_point(|span| span.range.end() < changed.start())];
    let (kept, restart) =
        before.iter().rposition(is_item).map_or((0, TextSize::new(0)), |index| (index, before[index].range.start()));
    let split_up_to = |end: TextSize| -> Vec<ItemSpan> {
        let window = split(&new_text[TextRange::new(restart, end)]);
        window.iter().map(|span| span.moved_to(span.range.start() + restart)).collect()
    };

    // Once an item after the change is found to start where it did, all that follows it is as it was. The first
    // may have gained attributes or modifiers from the change; the second cannot have.
    let moved = |span: &ItemSpan| span.moved_to(TextSize::of(new_text) - (TextSize::of(old_text) - span.range.start()));
    let after = old_spans.partition_point(|span| span.range.start() <= changed.end());
    let mut spans = old_spans[..kept].to_vec();
    for index in (after..old_spans.len()).filter(|&index| is_item(&old_spans[index])) {
        let anchor = moved(&old_spans[index]);
        let mut window = split_up_to(anchor.range.end());
        if window.pop() == Some(anchor) {
            spans.extend(window);
            spans.extend(old_spans[index..].iter().map(moved));
            return spans;
        }
    }
    spans.extend(split_up_to(TextSize::of(new_text)));
    spans
}

/// The whole lines of `old` outside which the two texts are the same.
fn changed_lines(old: &str, new: &str) -> TextRange {
    const BLOCK: usize = 256;
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let equal = |(a, b): &(&[u8], &[u8])| a == b;
    // Whole blocks first, as slices compare much faster than bytes.
    let mut prefix = BLOCK * old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(equal).count();
    prefix += old[prefix..].chunks(1).zip(new[prefix..].chunks(1)).take_while(equal).count();
    let (old_rest, new_rest) = (&old[prefix..], &new[prefix..]);
    let mut suffix = BLOCK * old_rest.rchunks_exact(BLOCK).zip(new_rest.rchunks_exact(BLOCK)).take_while(equal).count();
    suffix += old_rest.rchunks(1).skip(suffix).zip(new_rest.rchunks(1).skip(suffix)).take_while(equal).count();

    let start = old[..prefix].iter().rposition(|&byte| byte == b'\n').map_or(0, |index| index + 1);
    let end = (old.len() - suffix..old.len()).find(|&index| old[index] == b'\n').unwrap_or(old.len());
    TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32))
}

struct File<'t> {
    text: &'t str,
    tokens: Vec<Token>,
}

struct ItemStart {
    first_token: usize,
    name_token: usize,
    kind: ItemKind,
    name: Option<SmolStr>,
}

impl File<'_> {
    fn kind(&self, index: usize) -> SyntaxKind {
        self.tokens.get(index).map_or(EOF, |token| token.kind)
    }

    fn text(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &self.text[token.range])
    }

    fn range(&self, first: usize, end: usize) -> TextRange {
        self.tokens[first].range.cover(self.tokens[end - 1].range)
    }

    fn stray(&self, first: usize, end: usize) -> Option<ItemSpan> {
        (first < end).then(|| ItemSpan {
            range: self.range(first, end),
            kind: ItemKind::Stray,
            name: None,
            is_pub: false,
            calls: Arc::default(),
        })
    }

    fn calls(&self, first: usize, end: usize) -> Arc<[SmolStr]> {
        // `(f)(x)` is a call too.
        let next_after = |word: usize| (word + 1..end).map(|index| self.kind(index)).find(|kind| *kind != R_PAREN);
        let called = (first..end).filter(|index| self.kind(*index) == IDENT && next_after(*index) == Some(L_PAREN));
        let path = |word: usize| match word.checked_sub(2).filter(|_| self.kind(word - 1) == COLON2) {
            Some(qualifier) => smol_str::format_smolstr!("{}::{}", self.text(qualifier), self.text(word)),
            None => self.text(word).into(),
        };
        let mut words: Vec<SmolStr> = called.map(path).collect();
        words.sort_unstable();
        words.dedup();
        words.into()
    }

    /// A `witness` block is part of the item before it, so it needs no start of its own.
    fn item_starts(&self) -> Vec<ItemStart> {
        let mut starts = Vec::new();
        let mut first_attribute = None;
        let mut floor = 0;
        let mut index = 0;
        while index < self.tokens.len() {
            if self.kind(index) == POUND_BRACK {
                first_attribute.get_or_insert(index);
            } else if let Some((kind, name)) = self.item_keyword(index) {
                let first_token = first_attribute.take().unwrap_or_else(|| self.first_modifier(index, floor));
                let has_name = self.kind(name) == IDENT;
                starts.push(ItemStart {
                    first_token,
                    name_token: name,
                    kind,
                    name: has_name.then(|| self.text(name).into()),
                });
                index = name - 1;
                floor = name + usize::from(has_name);
            }
            index += 1;
        }
        starts.extend(first_attribute.map(|first_token| ItemStart {
            first_token,
            name_token: first_token,
            kind: ItemKind::Stray,
            name: None,
        }));
        starts
    }

    /// The kind of the item whose keyword is at `index`, and the index at which its name belongs.
    fn item_keyword(&self, index: usize) -> Option<(ItemKind, usize)> {
        let named_then = |kind| self.kind(index + 1) == IDENT && self.kind(index + 2) == kind;
        match self.tokens[index].kind {
            FN_KW => Some((ItemKind::Fn, index + 1)),
            STRUCT_KW => Some((ItemKind::Struct, index + 1)),
            ENUM_KW => Some((ItemKind::Enum, index + 1)),
            SPEC_KW if self.kind(index + 1) == FN_KW => Some((ItemKind::SpecFn, index + 2)),
            IDENT => match self.text(index) {
                "const" if named_then(COLON) => Some((ItemKind::Const, index + 1)),
                "lemma" if named_then(L_PAREN) || named_then(LT) => Some((ItemKind::Lemma, index + 1)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Steps back over `pub`, and over other languages' modifiers, which are errors of the item that they modify.
    fn first_modifier(&self, keyword: usize, floor: usize) -> usize {
        let mut first = keyword;
        loop {
            let word = match self.tokens[floor.min(first)..first] {
                [.., _, Token { kind: L_PAREN, .. }, _, Token { kind: R_PAREN, .. }]
                    if self.text(first - 4) == "pub" =>
                {
                    first - 4
                }
                [.., _, Token { kind: STRING, .. }] if self.text(first - 2) == "extern" => first - 2,
                [.., _] => first - 1,
                [] => return first,
            };
            if !grammar::is_modifier(self.text(word)) || self.is_operand(word) {
                return first;
            }
            first = word;
        }
    }

    /// Whether the word at `index` ends the item before, as a field named `open` may end a struct's `inv`.
    fn is_operand(&self, index: usize) -> bool {
        let previous = index.checked_sub(1).map_or(EOF, |previous| self.kind(previous));
        let wanted =
            BinaryOp::from_token(previous).is_some() || matches!(previous, INV_KW | BANG | DOT | COLON2 | IS_KW);
        let leads_its_line = self.tokens[index].starts_line && !self.tokens[index + 1].starts_line;
        wanted && !leads_its_line
    }

    /// How many of `tokens`, which run from one item's start to the next, are the item's own.
    fn item_len(&self, tokens: &[Token]) -> usize {
        if !may_end_early(tokens) {
            return tokens.len();
        }
        // Only the grammar can tell the `}` of a `match` in a clause from the `}` of the body.
        let mut parser = Parser::new(self.text, tokens.to_vec());
        grammar::item(&mut parser);
        if parser.has_error() { tokens.len() } else { parser.tokens_consumed() }
    }
}

/// A complete item holds a `}` or a `;` outside all brackets, so most items can only end at their last token.
fn may_end_early(tokens: &[Token]) -> bool {
    let mut depth = 0isize;
    tokens[..tokens.len() - 1].iter().any(|token| {
        match token.kind {
            L_BRACE => depth += 1,
            R_BRACE => depth -= 1,
            _ => {}
        }
        depth == 0 && matches!(token.kind, R_BRACE | SEMICOLON)
    })
}
