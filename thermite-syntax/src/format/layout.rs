//! How each node is laid out, one level at a time: a rule places the node's own tokens and names its children.

use rowan::{Direction, NodeOrToken};
use smol_str::SmolStr;

use super::document::Op::{self, *};
use super::expressions;
use crate::SyntaxKind::{self, *};
use crate::{SyntaxElement, SyntaxNode, SyntaxToken};

pub(super) enum Piece {
    Op(Op),
    /// The next token of the source. Rules print every token but trailing commas, in order.
    Token(SmolStr),
    Node(SyntaxNode),
    /// The first of a run of statements, arms or fields follows.
    FirstEntry,
    /// A line break before a later one, with a blank line if the source has one.
    NextEntry,
    /// The place for the comments that stand before a closing bracket.
    ClosingComments,
}

#[derive(Default)]
pub(super) struct Layout(Vec<Piece>);

pub(super) fn of_node(node: &SyntaxNode) -> Vec<Piece> {
    let mut out = Layout::default();
    let parts = parts(node);
    match node.kind() {
        FN | SPEC_FN | LEMMA | STRUCT | ENUM | CONST | LOOP_STMT | WHILE_STMT | FOR_STMT => {
            out.with_clauses(node, &parts);
        }
        // The extra space lines the row up with the text of `req` and `ens`.
        FX_CLAUSE => out.part(&parts[0]).ops([TwoSpaces]).inline(FX_CLAUSE, &parts[1..]),
        FIELD_LIST if parent_kind(node) == Some(VARIANT) => out.list(&parts),
        FIELD_LIST | VARIANT_LIST | MATCH_ARM_LIST => out.entries(&parts),
        WITNESS => out.witness(&parts),
        BLOCK => expressions::block(&mut out, node, &parts),
        IF_EXPR => expressions::if_expression(&mut out, node, &parts),
        BIN_EXPR => expressions::operator_chain(&mut out, node),
        METHOD_CALL_EXPR => expressions::method_chain(&mut out, node),
        QUANTIFIER_EXPR | CLOSURE_EXPR => expressions::hanging_body(&mut out, node, &parts),
        MATCH_ARM if parts.last().is_some_and(|body| body.kind() == BIN_EXPR) => {
            expressions::hanging_body(&mut out, node, &parts)
        }
        OR_PAT => expressions::alternatives(&mut out, &parts),
        TUPLE_EXPR | TUPLE_PAT if is_one_tuple(node) => out.inline(node.kind(), &parts),
        PARAM_LIST
        | ARG_LIST
        | ATTR_ARG_LIST
        | TUPLE_FIELD_LIST
        | TUPLE_EXPR
        | ARRAY_EXPR
        | TUPLE_PAT
        | SLICE_PAT
        | RECORD_EXPR_FIELD_LIST
        | RECORD_PAT_FIELD_LIST => out.list(&parts),
        TUPLE_VARIANT_PAT => out.part(&parts[0]).list(&parts[1..]),
        kind => out.inline(kind, &parts),
    }
    out.0
}

/// The children that the layout must print.
pub(super) fn parts(node: &SyntaxNode) -> Vec<SyntaxElement> {
    node.children_with_tokens()
        .filter(|part| !part.kind().is_trivia() && !part.as_token().is_some_and(is_trailing_comma))
        .collect()
}

pub(super) fn parent_kind(node: &SyntaxNode) -> Option<SyntaxKind> {
    node.parent().map(|parent| parent.kind())
}

/// Whether this is a comma that ends a list and means nothing, which the one in `(x,)` does not.
pub(super) fn is_trailing_comma(token: &SyntaxToken) -> bool {
    if token.kind() != COMMA {
        return false;
    }
    let next = token.siblings_with_tokens(Direction::Next).skip(1).find(|next| !next.kind().is_trivia());
    next.is_some_and(|next| matches!(next.kind(), R_PAREN | R_BRACK | R_BRACE | GT | PIPE))
        && !token.parent().is_some_and(|list| is_one_tuple(&list))
}

fn is_one_tuple(node: &SyntaxNode) -> bool {
    matches!(node.kind(), TUPLE_EXPR | TUPLE_PAT | TUPLE_TYPE) && node.children().take(2).count() == 1
}

/// The opening bracket, what is inside, and the closing bracket.
pub(super) fn bracketed(parts: &[SyntaxElement]) -> (&SyntaxElement, &[SyntaxElement], &SyntaxElement) {
    match parts {
        [opener, inside @ .., closer] => (opener, inside, closer),
        _ => unreachable!("only items without errors are laid out"),
    }
}

fn is_spaced(parent: SyntaxKind, left: SyntaxKind, right: SyntaxKind) -> bool {
    let is_tight =
        matches!(parent, PATH | ATTR | BV_TAG | EFFECT | TYPE_ARG_LIST | TYPE_PARAM_LIST | CLOSURE_PARAM_LIST)
            || matches!(
                parent,
                REF_TYPE | REF_EXPR | PREFIX_EXPR | FIELD_EXPR | METHOD_CALL_EXPR | INDEX_EXPR | SLICE_EXPR
            )
            || matches!(parent, RANGE | RECORD_BASE | REST_PAT | LITERAL_PAT);
    let clings_left = matches!(right, R_PAREN | R_BRACK | COMMA | SEMICOLON | COLON | DOT | BV_TAG)
        || matches!(right, PARAM_LIST | ARG_LIST | TYPE_ARG_LIST | TYPE_PARAM_LIST | TUPLE_FIELD_LIST);
    !clings_left && (matches!(left, COMMA | MUT_KW) || !(is_tight || matches!(left, L_PAREN | L_BRACK)))
}

impl Layout {
    pub(super) fn ops(&mut self, ops: impl IntoIterator<Item = Op>) -> &mut Self {
        self.0.extend(ops.into_iter().map(Piece::Op));
        self
    }

    pub(super) fn part(&mut self, part: &SyntaxElement) -> &mut Self {
        self.0.push(match part {
            NodeOrToken::Node(node) => Piece::Node(node.clone()),
            NodeOrToken::Token(token) => Piece::Token(token.text().into()),
        });
        self
    }

    /// Parts on one line, with the usual spaces.
    pub(super) fn inline(&mut self, parent: SyntaxKind, parts: &[SyntaxElement]) {
        for (index, part) in parts.iter().enumerate() {
            if index > 0 && is_spaced(parent, parts[index - 1].kind(), part.kind()) {
                self.ops([Space]);
            }
            self.part(part);
        }
    }

    /// Ends an indented run: the comments before the closing bracket, then `line`, then the bracket.
    pub(super) fn close(&mut self, line: Op, closer: &SyntaxElement) -> &mut Self {
        self.0.push(Piece::ClosingComments);
        self.ops([Dedent, line]).part(closer)
    }

    /// Statements, arms or fields, each on its own line. The first comes after `line`.
    pub(super) fn one_per_line(&mut self, line: Op, parts: &[SyntaxElement]) {
        for (index, part) in parts.iter().enumerate() {
            if index == 0 {
                self.0.extend([Piece::Op(line.clone()), Piece::FirstEntry]);
            } else if part.as_node().is_some() {
                self.0.push(Piece::NextEntry);
            }
            self.part(part);
        }
    }

    /// An item or a loop: a head, clauses on indented lines of their own, then the body.
    fn with_clauses(&mut self, node: &SyntaxNode, parts: &[SyntaxElement]) {
        let is_clause =
            |kind| matches!(kind, REQ_CLAUSE | ENS_CLAUSE | SAME_CLAUSE | FX_CLAUSE | INV_CLAUSE | DEC_CLAUSE);
        let is_alone = node.kind() == STRUCT && parts.iter().all(|part| part.kind() != SAME_CLAUSE);
        let has_own_line = |kind| is_clause(kind) && !is_alone;
        self.ops([Begin]);
        let mut previous = None;
        for part in parts {
            match (previous, part.kind()) {
                (None, _) => &mut *self,
                (_, kind) if has_own_line(kind) => self.ops([Indent, HardLine]),
                (_, WITNESS) => self.ops([BlankLine]),
                (Some(left), BLOCK) if is_clause(left) => self.ops([HardLine]),
                (Some(ATTR), _) => self.ops([HardLine]),
                (Some(left), right) => self.ops(is_spaced(node.kind(), left, right).then_some(Space)),
            };
            self.part(part).ops(has_own_line(part.kind()).then_some(Dedent));
            previous = Some(part.kind());
        }
        self.ops([End]);
    }

    /// A comma list that goes on one line if it fits.
    fn list(&mut self, parts: &[SyntaxElement]) {
        let (opener, inside, closer) = bracketed(parts);
        self.ops([Begin]).part(opener).ops([Indent]);
        let Some(last) = inside.last() else {
            self.close(SoftLine, closer).ops([End]);
            return;
        };
        let padding = if opener.kind() == L_BRACE { Line } else { SoftLine };
        let is_table = opener.kind() == L_BRACK && inside.iter().all(|part| matches!(part.kind(), LITERAL | COMMA));
        self.ops([padding.clone()]);
        for (index, element) in inside.chunks(2).enumerate() {
            let fills_lines = is_table && index > 0;
            self.ops(fills_lines.then_some(Begin)).ops((index > 0).then_some(Line));
            if let ([last], L_PAREN) = (element, opener.kind()) {
                self.ops([if last.kind() == CLOSURE_EXPR { HugNextLine } else { Hug }]);
            }
            element.iter().for_each(|part| _ = self.part(part));
            self.ops(fills_lines.then_some(End));
        }
        let must_be_last = opener.kind() == L_BRACE && matches!(last.kind(), RECORD_BASE | REST_PAT);
        self.ops((!must_be_last).then_some(TrailingComma)).close(padding, closer).ops([End]);
    }

    /// A comma list in braces that always has one element to a line.
    fn entries(&mut self, parts: &[SyntaxElement]) {
        let (opener, inside, closer) = bracketed(parts);
        self.ops([Begin]).part(opener).ops([Indent]).one_per_line(HardLine, inside);
        let ends_in_block = |entry: &SyntaxNode| entry.last_child().is_some_and(|last| last.kind() == BLOCK);
        let takes_comma = inside.last().and_then(SyntaxElement::as_node).is_some_and(|entry| !ends_in_block(entry));
        self.ops(takes_comma.then_some(TrailingComma)).close(SoftLine, closer).ops([End]);
    }

    fn witness(&mut self, parts: &[SyntaxElement]) {
        let (opener, entries, closer) = bracketed(&parts[1..]);
        self.part(&parts[0]).ops([Space, Begin]).part(opener).ops([Indent]);
        for entry in entries {
            self.ops([Line]).part(entry);
        }
        self.close(if entries.is_empty() { SoftLine } else { Line }, closer).ops([End]);
    }
}
