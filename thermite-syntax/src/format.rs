//! The formatter. `docs/formatting.md` describes the layout.
//!
//! `layout` and `expressions` say how each node is laid out, `comments` weaves the comments in, and `document`
//! chooses the line breaks. The result depends only on the tokens, the comments and the blank lines that are kept,
//! which is what makes it idempotent. Nothing here recurses, so the deepest tree costs no stack.

mod comments;
mod document;
mod expressions;
mod layout;

use rowan::{NodeOrToken, WalkEvent};

use self::comments::Gap;
use self::document::Op;
use crate::{ItemKind, SyntaxKind, SyntaxNode, lexer, parse_item, split};

/// Lays out a file. An item that does not parse is copied byte for byte.
pub fn format(text: &str) -> String {
    let mut ops = Vec::new();
    let mut previous = None;
    let mut end = 0;
    for span in split(text) {
        let is_const_run = previous == Some(ItemKind::Const) && span.kind == ItemKind::Const;
        push_gap(&text[end..span.range.start().into()], previous.is_some(), !is_const_run, &mut ops);
        let item = &text[span.range];
        ops.push(Op::Text(format_item(item).map_or_else(|| item.into(), Into::into)));
        previous = Some(span.kind);
        end = span.range.end().into();
    }
    push_gap(&text[end..], previous.is_some(), false, &mut ops);
    document::print(&ops, document::Ending::LineBreak)
}

/// What lies between two items, or at either end of the file.
fn push_gap(trivia: &str, follows_item: bool, needs_blank_line: bool, ops: &mut Vec<Op>) {
    let mut gap = Gap::new(follows_item);
    lexer::lex(trivia).for_each(|(kind, text)| gap.push(kind, text));
    gap.take_trailing_comment(ops);
    ops.push(if needs_blank_line || gap.starts_with_blank_line() { Op::BlankLine } else { Op::HardLine });
    gap.take_own_line_comments(true, ops);
}

fn format_item(text: &str) -> Option<String> {
    let parse = parse_item(text);
    if parse.fatal_error().is_some() {
        return None;
    }
    let root = parse.syntax();
    let formatted = document::print(&comments::weave(&root), document::Ending::LastToken);
    if formatted == text {
        return Some(formatted);
    }
    // Spacing decides the reading of a few oddities, such as `1 .0`. Leave those alone rather than change them.
    let reparse = parse_item(&formatted);
    (reparse.fatal_error().is_none() && shape(&root).eq(shape(&reparse.syntax()))).then_some(formatted)
}

/// The kind of each node and token in order, and `None` at the end of each node.
fn shape(root: &SyntaxNode) -> impl Iterator<Item = Option<SyntaxKind>> + use<> {
    root.preorder_with_tokens().filter_map(|event| match event {
        WalkEvent::Enter(NodeOrToken::Token(token)) => {
            (!token.kind().is_trivia() && !layout::is_trailing_comma(&token)).then(|| Some(token.kind()))
        }
        WalkEvent::Enter(NodeOrToken::Node(node)) => Some(Some(node.kind())),
        WalkEvent::Leave(element) => element.as_node().map(|_| None),
    })
}
