//! Random texts.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use thermite_syntax::{NodeOrToken, SyntaxKind, SyntaxToken, parse_file, parse_item, split};

use crate::samples::SAMPLES;

pub const EVERY_FORM: &str = include_str!("every_form.th");

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "fn", "spec", "prop", "struct", "enum", "const", "lemma", "witness", "inhabit", "proof", "for", "pub", "open",
    "extern", "use", "req", "ens", "fx", "pure", "inv", "dec", "let", "if", "else", "match", "while", "loop", "in",
    "assert", "forall", "is", "as", "break", "return", "mut", "x", "S", "1", "?0", "#[", "(", ")", "[", "]", "{", "}",
    ";", ":", "::", ",", ".", "..", "=", "=>", "==>", "->", "<", ">>", "&&", "|", "-", "!", "@", "\"", "'", "\\", "//",
    "é", "\u{feff}", " ", " ", " ", " ", "\n", "\n", "\r\n", " fn f() -> () req a ens b fx pure {", "pub(crate) ",
    "\nstruct S { a: u8 } inv ", "\nconst C: u8 = 1;", "\nenum E { A }\n", "\n#[a]\n", " lemma l(", " spec fn ",
];

/// Pieces of programs in no order.
pub fn soup(max_fragments: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(FRAGMENTS), 0..max_fragments).prop_map(|fragments| fragments.concat())
}

static SAMPLE_ITEMS: LazyLock<Vec<&str>> =
    LazyLock::new(|| SAMPLES.iter().flat_map(|sample| valid_items(&sample.text)).collect());

fn valid_items(text: &str) -> impl Iterator<Item = &str> {
    split(text).into_iter().map(|span| &text[span.range]).filter(|item| parse_item(item).errors().is_empty())
}

/// Text that parses.
pub fn valid_text() -> impl Strategy<Value = &'static str> {
    prop_oneof![1 => Just(EVERY_FORM), 3 => select(&SAMPLE_ITEMS[..])]
}

/// `text` with a short stretch replaced by soup.
pub fn edited(text: String) -> impl Strategy<Value = String> {
    (0..=text.len(), 0..12usize, soup(4)).prop_map(move |(start, len, replacement)| {
        let (start, end) = (text.floor_char_boundary(start), text.floor_char_boundary(start + len));
        format!("{}{replacement}{}", &text[..start], &text[end..])
    })
}

/// Text that is either far from a program or very near one.
pub fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![soup(60), valid_text().prop_flat_map(|text| edited(text.to_owned()))]
}

pub fn tokens(text: &str) -> Vec<SyntaxToken> {
    let tokens = parse_file(text).syntax().descendants_with_tokens().filter_map(NodeOrToken::into_token);
    tokens.filter(|token| token.kind() != SyntaxKind::WHITESPACE).collect()
}
