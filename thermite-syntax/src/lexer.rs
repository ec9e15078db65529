//! Text to tokens. The lexer never fails: what it does not know becomes a token that the parser refuses.
//!
//! Only whitespace crosses a line break, so lexing can restart at any line; `resplit` relies on that.

use rowan::{TextRange, TextSize};

use crate::SyntaxKind::{self, *};

pub(crate) const BOM: char = '\u{feff}';

/// A token that is not trivia.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Token {
    pub(crate) kind: SyntaxKind,
    pub(crate) range: TextRange,
    pub(crate) starts_line: bool,
}

/// Every token of `text`, trivia included.
pub(crate) fn lex(text: &str) -> impl Iterator<Item = (SyntaxKind, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (kind, len) = first_token(rest)?;
        let (token, after) = rest.split_at(len);
        rest = after;
        Some((kind, token))
    })
}

pub(crate) fn significant_tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut offset = TextSize::new(0);
    let mut starts_line = true;
    for (kind, token) in lex(text) {
        let range = TextRange::at(offset, TextSize::of(token));
        offset = range.end();
        if kind.is_trivia() {
            starts_line |= token.contains('\n');
        } else {
            tokens.push(Token { kind, range, starts_line });
            starts_line = false;
        }
    }
    tokens
}

fn first_token(text: &str) -> Option<(SyntaxKind, usize)> {
    let bytes = text.as_bytes();
    Some(match bytes {
        [] => return None,
        [b' ' | b'\t' | b'\r' | b'\n', ..] | [0xef, 0xbb, 0xbf, ..] => {
            (WHITESPACE, text.len() - text.trim_start_matches([' ', '\t', '\r', '\n', BOM]).len())
        }
        [b'/', b'/', ..] => (COMMENT, line_len(text)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => match &text[..word_len(bytes)] {
            "_" => (UNDERSCORE, 1),
            word => (SyntaxKind::from_reserved_word(word).unwrap_or(IDENT), word.len()),
        },
        // Never takes a `.`, so `t.0.1` and `0..n` need no special case.
        [b'0'..=b'9', ..] => (INT, word_len(bytes)),
        [b'?', b'0'..=b'9', ..] => (HOLE, 1 + word_len(&bytes[1..])),
        [b'"', ..] => string(text),
        [b'\'', ..] => char_or_lifetime(text),
        _ => punctuation(bytes).unwrap_or_else(|| (UNKNOWN, text.chars().next().map_or(1, char::len_utf8))),
    })
}

fn word_len(bytes: &[u8]) -> usize {
    bytes.iter().position(|b| !b.is_ascii_alphanumeric() && *b != b'_').unwrap_or(bytes.len())
}

fn line_len(text: &str) -> usize {
    text[..text.find('\n').unwrap_or(text.len())].trim_end_matches('\r').len()
}

fn string(text: &str) -> (SyntaxKind, usize) {
    let mut escaped = false;
    for (index, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\n' => break,
            b'"' if !escaped => return (STRING, index + 1),
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    (UNCLOSED_STRING, line_len(text))
}

/// Takes `'ab'` and `'\q'` as characters too, for the parser to say what is wrong with them.
fn char_or_lifetime(text: &str) -> (SyntaxKind, usize) {
    let rest = &text[1..];
    let bytes = rest.as_bytes();
    let word = word_len(bytes);
    let content = match bytes {
        [b'\\', b'\'' | b'"' | b'\\', ..] => 2,
        [b'\\', ..] => 1 + word_len(&bytes[1..]),
        [b'\'' | b'\n', ..] => 0,
        _ => word.max(rest.chars().next().map_or(0, char::len_utf8)),
    };
    match bytes.get(content) {
        Some(b'\'') => (CHAR, content + 2),
        _ if word > 0 => (LIFETIME, word + 1),
        _ => (UNKNOWN, 1),
    }
}

fn punctuation(bytes: &[u8]) -> Option<(SyntaxKind, usize)> {
    Some(match bytes {
        [b'<', b'=', b'=', b'>', ..] => (IFF, 4),
        [b'=', b'=', b'>', ..] => (IMPLIES, 3),
        [b'.', b'.', b'=', ..] => (DOT2EQ, 3),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (COMPOUND_ASSIGN, 3),
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => (COMPOUND_ASSIGN, 2),
        [b'#', b'[', ..] => (POUND_BRACK, 2),
        [b':', b':', ..] => (COLON2, 2),
        [b'.', b'.', ..] => (DOT2, 2),
        [b'-', b'>', ..] => (THIN_ARROW, 2),
        [b'=', b'>', ..] => (FAT_ARROW, 2),
        [b'<', b'<', ..] => (SHL, 2),
        [b'>', b'>', ..] => (SHR, 2),
        [b'=', b'=', ..] => (EQ2, 2),
        [b'!', b'=', ..] => (NEQ, 2),
        [b'<', b'=', ..] => (LTEQ, 2),
        [b'>', b'=', ..] => (GTEQ, 2),
        [b'&', b'&', ..] => (AMP2, 2),
        [b'|', b'|', ..] => (PIPE2, 2),
        [b'/', b'*', ..] => (SLASH_STAR, 2),
        _ => (single_character(*bytes.first()?)?, 1),
    })
}

fn single_character(byte: u8) -> Option<SyntaxKind> {
    Some(match byte {
        b'(' => L_PAREN,
        b')' => R_PAREN,
        b'[' => L_BRACK,
        b']' => R_BRACK,
        b'{' => L_BRACE,
        b'}' => R_BRACE,
        b',' => COMMA,
        b';' => SEMICOLON,
        b':' => COLON,
        b'.' => DOT,
        b'@' => AT,
        b'=' => EQ,
        b'+' => PLUS,
        b'-' => MINUS,
        b'*' => STAR,
        b'/' => SLASH,
        b'%' => PERCENT,
        b'!' => BANG,
        b'&' => AMP,
        b'|' => PIPE,
        b'^' => CARET,
        b'<' => LT,
        b'>' => GT,
        b'?' => QUESTION,
        _ => return None,
    })
}

/// Each token that is neither space nor a comment, with its place. A contextual keyword is an `IDENT`.
pub fn tokens(text: &str) -> impl Iterator<Item = (SyntaxKind, TextRange)> {
    significant_tokens(text).into_iter().map(|token| (token.kind, token.range))
}
