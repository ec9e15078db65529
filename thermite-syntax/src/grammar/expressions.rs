//! Operators: binary, prefix and postfix. A chain of them is read in a loop, so its length costs no stack.

use super::*;
use crate::ast::{BinaryOp, Precedence};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Free,
    /// Before a block, where `Path {` opens that block and not a struct literal.
    Head,
}

pub(super) fn expr(p: &mut Parser<'_>) {
    expr_in(p, Position::Free);
}

pub(super) fn head(p: &mut Parser<'_>) {
    expr_in(p, Position::Head);
}

pub(super) fn expr_in(p: &mut Parser<'_>, position: Position) {
    p.nested(|p| {
        let first = prefix(p, position);
        implications(p, first, position);
    });
}

/// An expression that, if it starts with a block, an `if` or a `match`, ends there unless `continues` says not.
/// Gives whether it ended so.
pub(super) fn block_like_or_whole(p: &mut Parser<'_>, continues: fn(&Parser<'_>) -> bool) -> (CompletedMarker, bool) {
    let first = if matches!(p.current(), L_BRACE | IF_KW | MATCH_KW) {
        let block_like = atoms::atom(p, Position::Free);
        if !continues(p) {
            return (block_like, true);
        }
        postfix(p, block_like)
    } else {
        prefix(p, Position::Free)
    };
    (implications(p, first, Position::Free), false)
}

/// The rest of a whole expression after its first operand. `==>` groups to the right.
fn implications(p: &mut Parser<'_>, first: CompletedMarker, position: Position) -> CompletedMarker {
    let mut last = binary(p, first, Precedence::Implication, position);
    let mut premises = Vec::new();
    while p.at(IMPLIES) {
        premises.push(last.precede(p));
        p.bump();
        let first = prefix(p, position);
        last = binary(p, first, Precedence::Implication, position);
    }
    premises.into_iter().rev().fold(last, |_, marker| marker.complete(p, BIN_EXPR))
}

/// Extends `lhs` with the operators that bind tighter than `floor`.
fn binary(p: &mut Parser<'_>, mut lhs: CompletedMarker, floor: Precedence, position: Position) -> CompletedMarker {
    let mut lhs_is_comparison = false;
    while let Some(precedence) = current_precedence(p).filter(|&precedence| precedence > floor) {
        if precedence == Precedence::Comparison && lhs_is_comparison {
            p.fail("comparisons do not chain", "write `a < b && b < c`, or put one comparison in parentheses");
            break;
        }
        lhs_is_comparison = precedence == Precedence::Comparison;
        let marker = lhs.precede(p);
        p.bump();
        let kind = right_side(p, precedence, position);
        lhs = marker.complete(p, kind);
    }
    lhs
}

fn current_precedence(p: &Parser<'_>) -> Option<Precedence> {
    match p.current() {
        AS_KW => Some(Precedence::Cast),
        IS_KW => Some(Precedence::Is),
        kind => BinaryOp::from_token(kind).map(BinaryOp::precedence),
    }
}

fn right_side(p: &mut Parser<'_>, precedence: Precedence, position: Position) -> SyntaxKind {
    match precedence {
        Precedence::Cast => {
            types::cast_target(p);
            CAST_EXPR
        }
        Precedence::Is => {
            path(p);
            if p.at(L_PAREN) {
                p.fail("`is` takes a variant without its payload", "write `x is Some`, or use `match`");
            }
            IS_EXPR
        }
        _ => {
            let first = prefix(p, position);
            binary(p, first, precedence, position);
            BIN_EXPR
        }
    }
}

fn prefix(p: &mut Parser<'_>, position: Position) -> CompletedMarker {
    let kind = match p.current() {
        AMP | AMP2 => REF_EXPR,
        STAR | BANG | MINUS => PREFIX_EXPR,
        _ => {
            let atom = atoms::atom(p, position);
            return postfix(p, atom);
        }
    };
    let marker = p.start();
    if kind == REF_EXPR {
        reference_prefix(p)
    } else {
        p.bump()
    }
    p.nested(|p| prefix(p, position));
    marker.complete(p, kind)
}

fn postfix(p: &mut Parser<'_>, mut operand: CompletedMarker) -> CompletedMarker {
    while matches!(p.current(), DOT | L_PAREN | L_BRACK) {
        let marker = operand.precede(p);
        let kind = match p.current() {
            DOT => member(p),
            L_BRACK => index_or_slice(p),
            _ => {
                arguments(p);
                CALL_EXPR
            }
        };
        operand = marker.complete(p, kind);
    }
    operand
}

fn member(p: &mut Parser<'_>) -> SyntaxKind {
    p.bump();
    if p.at(INT) {
        bump_valid(p, literal::tuple_index);
        return FIELD_EXPR;
    }
    name_ref(p);
    if p.at(COLON2) {
        p.fail("Thermite has no `::<..>`", "remove it: no method takes type arguments");
    }
    if !p.at(L_PAREN) {
        return FIELD_EXPR;
    }
    arguments(p);
    METHOD_CALL_EXPR
}

pub(super) fn arguments(p: &mut Parser<'_>) {
    p.node(ARG_LIST, |p| list(p, L_PAREN, R_PAREN, expr));
}

fn index_or_slice(p: &mut Parser<'_>) -> SyntaxKind {
    let opener = open(p, L_BRACK);
    let range = p.start();
    if !p.at(DOT2) {
        expr(p);
    }
    let is_slice = p.eat(DOT2);
    if is_slice {
        if !p.at(R_BRACK) {
            expr(p);
        }
        range.complete(p, RANGE);
    } else {
        range.abandon();
    }
    close(p, opener, R_BRACK);
    if is_slice { SLICE_EXPR } else { INDEX_EXPR }
}
