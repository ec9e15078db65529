//! The grammar, as functions that drive a [`Parser`]. This module holds the pieces that every area uses.
//!
//! Every loop here ends at the end of input, which is also how the parser reads after an error.

mod atoms;
mod clauses;
mod control;
mod expressions;
mod habits;
mod items;
mod patterns;
mod statements;
mod types;
mod witnesses;

use rowan::TextRange;

pub(crate) use self::habits::is_modifier;
pub(crate) use self::items::item;
use crate::SyntaxKind::{self, *};
use crate::error::Complaint;
use crate::literal;
use crate::parser::{CompletedMarker, Parser};

/// One item and nothing else. Consumes every token.
pub(crate) fn lone_item(p: &mut Parser<'_>) {
    item(p);
    if !p.at(EOF) {
        expected(p, "the end of the item");
    }
    p.bump_remainder();
}

fn expected(p: &mut Parser<'_>, what: &str) {
    unexpected(p, what, None);
}

fn expected_with_help(p: &mut Parser<'_>, what: &str, help: &str) {
    unexpected(p, what, Some(help));
}

/// Fails at the current token. If that token is a known habit from another language, the error names it instead.
fn unexpected(p: &mut Parser<'_>, what: &str, help: Option<&str>) {
    let complaint = habits::of_current_token(p).unwrap_or_else(|| Complaint {
        message: format!("expected {what}, found {}", describe_current(p)),
        help: help.map(str::to_owned),
    });
    p.fail_at(p.range(), complaint);
}

fn describe_current(p: &Parser<'_>) -> String {
    match p.current() {
        EOF => "the end of the item".to_owned(),
        STRING => "a string".to_owned(),
        _ => format!("`{}`", p.nth_text(0)),
    }
}

fn quoted(kind: SyntaxKind) -> String {
    format!("`{}`", kind.spelling().unwrap_or_default())
}

fn expect(p: &mut Parser<'_>, kind: SyntaxKind) {
    if !p.eat(kind) {
        expected(p, &quoted(kind));
    }
}

/// Expects a contextual keyword, which the lexer gave as an identifier.
fn expect_word(p: &mut Parser<'_>, keyword: SyntaxKind) {
    if Some(p.nth_text(0)) == keyword.spelling() { p.bump_as(keyword) } else { expected(p, &quoted(keyword)) }
}

fn expect_semicolon(p: &mut Parser<'_>) {
    if p.eat(SEMICOLON) {
        return;
    }
    if p.nth_starts_line(0) && habits::of_current_token(p).is_none() {
        p.fail_at(p.previous_range(), Complaint::new("expected `;` after this", "end the statement with `;`"));
    } else {
        expected(p, "`;`");
    }
}

/// Consumes an opening bracket, and gives its range for [`close`].
fn open(p: &mut Parser<'_>, kind: SyntaxKind) -> TextRange {
    expect(p, kind);
    p.previous_range()
}

fn close(p: &mut Parser<'_>, opener: TextRange, kind: SyntaxKind) {
    if p.eat(kind) {
        return;
    }
    if is_past_any_list(p) {
        p.fail_at(opener, Complaint::new("this bracket is never closed", format!("add the missing {}", quoted(kind))));
    } else {
        expected(p, &quoted(kind));
    }
}

/// A `witness` block ends the function before it, whatever brackets are open.
fn is_past_item(p: &Parser<'_>) -> bool {
    p.at(EOF) || (p.at_word("witness") && p.nth(1) == L_BRACE && matches!(p.nth_text(2), "inhabit" | "falsify"))
}

fn is_past_any_list(p: &Parser<'_>) -> bool {
    is_past_item(p) || (matches!(p.current(), REQ_KW | ENS_KW | FX_KW) && p.nth_starts_line(0) && p.nth(1) != COLON)
}

/// `opening L(element) closing`.
fn list(p: &mut Parser<'_>, opening: SyntaxKind, closing: SyntaxKind, element: impl FnMut(&mut Parser<'_>)) {
    let opener = open(p, opening);
    elements(p, closing, element);
    close(p, opener, closing);
}

fn elements(p: &mut Parser<'_>, closing: SyntaxKind, mut element: impl FnMut(&mut Parser<'_>)) {
    while !p.at(closing) && !is_past_any_list(p) {
        element(p);
        separator(p, closing);
    }
}

/// Gives whether there was a comma.
fn separator(p: &mut Parser<'_>, closing: SyntaxKind) -> bool {
    let comma = p.eat(COMMA);
    if !comma && !p.at(closing) && !is_past_any_list(p) {
        expected(p, &format!("`,` or {}", quoted(closing)));
    }
    comma
}

/// `(x)` is a `parenthesised`; `()`, `(x,)` and `(x, y)` are a `tuple`.
fn parentheses_or_tuple(
    p: &mut Parser<'_>,
    parenthesised: SyntaxKind,
    tuple: SyntaxKind,
    element: fn(&mut Parser<'_>),
) -> CompletedMarker {
    let marker = p.start();
    let opener = open(p, L_PAREN);
    let mut kind = tuple;
    if !p.at(R_PAREN) {
        element(p);
        if !separator(p, R_PAREN) {
            kind = parenthesised;
        }
        elements(p, R_PAREN, element);
    }
    close(p, opener, R_PAREN);
    marker.complete(p, kind)
}

fn identifier(p: &mut Parser<'_>, node: SyntaxKind) {
    if p.at(IDENT) {
        p.node(node, Parser::bump);
    } else if p.current().is_reserved_word() {
        p.fail(format!("expected a name, found the reserved word `{}`", p.nth_text(0)), "choose another name");
    } else {
        expected(p, "a name");
    }
}

fn name(p: &mut Parser<'_>) {
    identifier(p, NAME);
}

fn name_ref(p: &mut Parser<'_>) {
    identifier(p, NAME_REF);
}

/// The name of a parameter or a loop counter, which may be `_`.
fn binder(p: &mut Parser<'_>) {
    if p.at(UNDERSCORE) {
        p.node(NAME, |p| p.bump_as(IDENT));
    } else {
        name(p);
    }
}

fn path(p: &mut Parser<'_>) {
    p.node(PATH, |p| {
        name_ref(p);
        while p.eat(COLON2) {
            if p.at(LT) {
                p.fail("Thermite has no `::<..>`", "give the type on a `let`: `let v: Vec<u8> = Vec::new();`");
            }
            name_ref(p);
        }
    });
}

/// Consumes the current token if `decode` accepts its text.
fn bump_valid<T>(p: &mut Parser<'_>, decode: fn(&str) -> Result<T, Complaint>) {
    match decode(p.nth_text(0)) {
        Ok(_) => p.bump(),
        Err(complaint) => p.fail_at(p.range(), complaint),
    }
}

fn literal(p: &mut Parser<'_>) -> CompletedMarker {
    p.node(LITERAL, |p| match p.current() {
        INT if p.nth(1) == DOT && p.nth(2) == INT && p.nth_is_joint(0) => p.fail_at(p.range(), literal::no_floats()),
        INT => bump_valid(p, literal::integer),
        CHAR => bump_valid(p, literal::character),
        STRING => bump_valid(p, literal::string),
        TRUE_KW | FALSE_KW => p.bump(),
        _ => expected(p, "a literal"),
    })
}

fn literal_of(p: &mut Parser<'_>, kind: SyntaxKind, what: &str) {
    if p.at(kind) {
        literal(p);
    } else {
        expected(p, what);
    }
}

/// Consumes one `&`, even the first half of a `&&`, and a `mut` after it.
fn reference_prefix(p: &mut Parser<'_>) {
    if p.at(AMP2) {
        p.bump_first_character(AMP, AMP);
    } else {
        p.bump();
        p.eat(MUT_KW);
    }
}
