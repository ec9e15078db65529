//! Turns an item's layout into a document, putting each comment back between the same two tokens.
//!
//! The layout rules never see a comment, so none of them can lose one.

use std::collections::VecDeque;

use rowan::NodeOrToken;
use smol_str::SmolStr;

use super::document::Op;
use super::layout::{self, Piece};
use crate::SyntaxKind::{self, *};
use crate::SyntaxNode;

/// The comments and blank lines between two tokens.
pub(super) struct Gap {
    trailing_comment: Option<SmolStr>,
    /// Each with whether a blank line comes before it.
    own_line_comments: Vec<(bool, SmolStr)>,
    ends_with_blank_line: bool,
    on_a_tokens_line: bool,
}

impl Gap {
    pub(super) fn new(follows_token: bool) -> Self {
        Self {
            trailing_comment: None,
            own_line_comments: Vec::new(),
            ends_with_blank_line: false,
            on_a_tokens_line: follows_token,
        }
    }

    pub(super) fn push(&mut self, trivia: SyntaxKind, text: &str) {
        if trivia == WHITESPACE {
            let line_breaks = text.matches('\n').count();
            self.on_a_tokens_line &= line_breaks == 0;
            self.ends_with_blank_line |= line_breaks > 1;
        } else if self.on_a_tokens_line {
            self.trailing_comment = Some(text.trim_end().into());
        } else {
            self.own_line_comments.push((std::mem::take(&mut self.ends_with_blank_line), text.trim_end().into()));
        }
    }

    pub(super) fn starts_with_blank_line(&self) -> bool {
        self.own_line_comments.first().map_or(self.ends_with_blank_line, |(blank_before, _)| *blank_before)
    }

    pub(super) fn take_trailing_comment(&mut self, ops: &mut Vec<Op>) {
        ops.extend(self.trailing_comment.take().map(Op::TrailingComment));
    }

    /// Keeps the blank lines between the comments, and if asked the one after the last.
    pub(super) fn take_own_line_comments(&mut self, keep_blank_line_after: bool, ops: &mut Vec<Op>) {
        let blank_after = keep_blank_line_after && self.ends_with_blank_line && !self.own_line_comments.is_empty();
        for (index, (blank_before, text)) in self.own_line_comments.drain(..).enumerate() {
            if blank_before && index > 0 {
                ops.push(Op::BlankLine);
            }
            ops.push(Op::OwnLineComment(text));
        }
        if blank_after {
            ops.push(Op::BlankLine);
        }
    }
}

/// The gap after each token that the layout prints. A trailing comma counts as none.
fn gaps(root: &SyntaxNode) -> VecDeque<Gap> {
    let mut gaps = VecDeque::from([Gap::new(false)]);
    for token in root.descendants_with_tokens().filter_map(NodeOrToken::into_token) {
        if layout::is_trailing_comma(&token) {
            continue;
        }
        match gaps.back_mut() {
            Some(gap) if token.kind().is_trivia() => gap.push(token.kind(), token.text()),
            _ => gaps.push_back(Gap::new(true)),
        }
    }
    gaps
}

pub(super) fn weave(root: &SyntaxNode) -> Vec<Op> {
    let mut gaps = gaps(root);
    let mut next_gap = || gaps.pop_front().expect("the layout prints each token once");
    let mut gap = next_gap();
    let mut ops = Vec::new();
    let mut starts_paragraph = false;
    let mut pending = vec![Piece::Node(root.clone())];
    while let Some(piece) = pending.pop() {
        match piece {
            Piece::Op(op) => ops.push(op),
            Piece::Node(node) => pending.extend(layout::of_node(&node).into_iter().rev()),
            Piece::Token(text) => {
                gap.take_own_line_comments(std::mem::take(&mut starts_paragraph), &mut ops);
                ops.push(Op::Text(text));
                gap = next_gap();
                gap.take_trailing_comment(&mut ops);
            }
            Piece::FirstEntry => starts_paragraph = true,
            Piece::NextEntry => {
                starts_paragraph = true;
                ops.push(if gap.starts_with_blank_line() { Op::BlankLine } else { Op::HardLine });
            }
            Piece::ClosingComments if gap.own_line_comments.is_empty() => {}
            Piece::ClosingComments => {
                let follows_opener = matches!(ops.last(), Some(Op::Indent));
                ops.push(if gap.starts_with_blank_line() && !follows_opener { Op::BlankLine } else { Op::HardLine });
                gap.take_own_line_comments(false, &mut ops);
            }
        }
    }
    ops
}
