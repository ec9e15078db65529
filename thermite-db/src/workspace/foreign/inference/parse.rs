//! Parses each file at most once, and only if its tree will fit the stack.

use std::{cell::OnceCell, collections::BTreeMap};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{Ident, ext::IdentExt};

use super::Sources;

const MAX_BRACKETS: usize = 500;

/// `!!!x` and `a + b + c` nest without brackets, by at most one level for each token. In a debug build, a level
/// of a type takes tens of kilobytes of stack to parse.
const MAX_HEIGHT: usize = 4_000;

pub(super) struct Files<'s>(BTreeMap<&'s str, (&'s str, OnceCell<Option<syn::File>>)>);

impl<'s> Files<'s> {
    pub fn new(sources: &'s Sources) -> Self {
        Self(sources.files.iter().map(|(path, text)| (path.as_str(), (&**text, OnceCell::new()))).collect())
    }

    pub fn get(&self, path: &str) -> Option<(&'s str, &syn::File)> {
        let (path, (text, tree)) = self.0.get_key_value(path)?;
        Some((path, tree.get_or_init(|| parse(text)).as_ref()?))
    }
}

pub(super) fn name(ident: &Ident) -> String {
    ident.unraw().to_string()
}

fn parse(text: &str) -> Option<syn::File> {
    let mut code = text.strip_prefix('\u{feff}').unwrap_or(text);
    if code.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('[')) {
        code = code.trim_start_matches(|letter| letter != '\n');
    }
    // Blanks stand in for a byte order mark and a shebang, so that spans are offsets into `text`.
    let tokens: TokenStream = (" ".repeat(text.len() - code.len()) + code).parse().ok()?;
    height(tokens.clone(), 0)?;
    syn::parse2(tokens).ok()
}

/// A bound on the height of the tree: the longest run of tokens that may nest, plus the height of its groups.
fn height(tokens: TokenStream, brackets: usize) -> Option<usize> {
    if brackets > MAX_BRACKETS {
        return None;
    }
    let (mut highest, mut run, mut inner) = (0, 0, 0);
    // Generic arguments and closure parameters nest across commas.
    let mut spans_commas = false;
    let mut previous = None;
    for token in tokens {
        if starts_afresh(previous.as_ref(), &token) || (is_punct(&token, ',') && !spans_commas) {
            (run, inner, spans_commas) = (0, 0, false);
        }
        let follows_literal = matches!(previous, Some(TokenTree::Literal(_)));
        spans_commas |= is_punct(&token, '|') || (is_punct(&token, '<') && !follows_literal);
        if let TokenTree::Group(group) = &token {
            inner = inner.max(height(group.stream(), brackets + 1)?);
        }
        run += 1;
        highest = highest.max(run + inner);
        previous = Some(token);
    }
    (highest <= MAX_HEIGHT).then_some(highest)
}

/// Whether a statement, an item or the body of an arm starts here.
fn starts_afresh(previous: Option<&TokenTree>, token: &TokenTree) -> bool {
    match previous {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => match token {
            TokenTree::Ident(word) => word != "else" && word != "as" && word != "in",
            _ => is_punct(token, '#'),
        },
        Some(previous) => is_punct(previous, ';') || (is_punct(previous, '=') && is_punct(token, '>')),
        None => false,
    }
}

fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}
