//! The layout of blocks, and of the expressions and patterns that can break across lines.

use super::document::Op::*;
use super::layout::{Layout, bracketed, parent_kind, parts};
use crate::SyntaxKind::*;
use crate::ast::{self, AstNode, Precedence};
use crate::{SyntaxElement, SyntaxNode};

/// A chain of fewer calls than this breaks inside its arguments instead of before its dots.
const LONG_METHOD_CHAIN: usize = 3;

pub(super) fn block(out: &mut Layout, node: &SyntaxNode, parts: &[SyntaxElement]) {
    let (opener, inside, closer) = bracketed(parts);
    let parent = parent_kind(node);
    let is_body = matches!(parent, Some(FN | SPEC_FN | LEMMA | LOOP_STMT | WHILE_STMT | FOR_STMT));
    let line = match inside.first() {
        _ if is_body => HardLine,
        None => SoftLine,
        Some(first) if ast::Stmt::can_cast(first.kind()) => HardLine,
        Some(_) => Line,
    };
    // The branches of an `if` break together, in its group.
    let has_own_group = parent != Some(IF_EXPR) || inside.is_empty();
    out.ops(has_own_group.then_some(Begin)).part(opener).ops([Indent]).one_per_line(line.clone(), inside);
    out.close(line, closer).ops(has_own_group.then_some(End));
}

pub(super) fn if_expression(out: &mut Layout, node: &SyntaxNode, parts: &[SyntaxElement]) {
    let starts_chain = parent_kind(node) != Some(IF_EXPR);
    out.ops(starts_chain.then_some(Begin));
    for part in parts {
        match part.kind() {
            IF_KW => out.part(part).ops([Space]),
            // After a broken condition, the `{` gets its own line to set the block apart.
            CONDITION if is_operator_chain(part) => out.ops([Begin]).part(part).ops([Line, End]),
            CONDITION => out.part(part).ops([Space]),
            ELSE_KW => out.ops([AlignedSpace]).part(part).ops([Space]),
            _ => out.part(part),
        };
    }
    out.ops(starts_chain.then_some(End));
}

fn is_operator_chain(condition: &SyntaxElement) -> bool {
    condition.as_node().and_then(SyntaxNode::last_child).is_some_and(|expr| expr.kind() == BIN_EXPR)
}

fn precedence(node: &SyntaxNode) -> Option<Precedence> {
    Some(ast::BinExpr::cast(node.clone())?.op()?.precedence())
}

/// Operators of one precedence break together, each at the start of a line.
pub(super) fn operator_chain(out: &mut Layout, node: &SyntaxNode) {
    let level = precedence(node);
    let mut chain = Vec::new();
    let mut pending = vec![SyntaxElement::from(node.clone())];
    while let Some(part) = pending.pop() {
        match part.as_node() {
            Some(link) if precedence(link) == level => pending.extend(parts(link).into_iter().rev()),
            _ => chain.push(part),
        }
    }
    let first = &chain[0];
    if first.kind() == BIN_EXPR {
        out.ops([Begin, Indent]).part(first);
    } else {
        out.ops([Begin]).part(first).ops([Indent]);
    }
    for (index, link) in chain[1..].chunks(2).enumerate() {
        // A line break after a hole can end its statement.
        let line = if index == 0 && first.kind() == HOLE_EXPR { Space } else { Line };
        let is_last = index + 1 == chain.len() / 2;
        out.ops([line]).part(&link[0]).ops([Space]).ops(is_last.then_some(Hug)).part(&link[1]);
    }
    out.ops([Dedent, End]);
}

pub(super) fn method_chain(out: &mut Layout, node: &SyntaxNode) {
    let mut calls = Vec::new();
    let mut receiver = SyntaxElement::from(node.clone());
    while let Some(call) = receiver.as_node().filter(|node| node.kind() == METHOD_CALL_EXPR) {
        let mut parts = parts(call);
        receiver = parts.remove(0);
        calls.push(parts);
    }
    let is_long = calls.len() >= LONG_METHOD_CHAIN;
    out.part(&receiver).ops(is_long.then_some([Begin, Indent]).into_iter().flatten());
    for call in calls.iter().rev() {
        out.ops(is_long.then_some(SoftLine)).inline(METHOD_CALL_EXPR, call);
    }
    out.ops(is_long.then_some([Dedent, End]).into_iter().flatten());
}

/// A head, then a body that moves to the next line if it does not fit.
pub(super) fn hanging_body(out: &mut Layout, node: &SyntaxNode, parts: &[SyntaxElement]) {
    let (head, body) = parts.split_at(parts.len() - 1);
    out.inline(node.kind(), head);
    out.ops([Begin, Indent, Line, Hug]).part(&body[0]).ops([Dedent, End]);
}

pub(super) fn alternatives(out: &mut Layout, parts: &[SyntaxElement]) {
    out.ops([Begin]).part(&parts[0]);
    for alternative in parts[1..].chunks(2) {
        out.ops([Line]).part(&alternative[0]).ops([Space]).part(&alternative[1]);
    }
    out.ops([End]);
}
