//! One item's text with its older spellings replaced, and every other byte as it was.

use rowan::{NodeOrToken, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};
use thermite_syntax::{AstNode, SyntaxElement, SyntaxKind, SyntaxNode, SyntaxToken, ast};

use super::piece::{COMPARED, CONJUNCT, Grip, Piece};
use crate::lower::{self, OlderSpelling};

/// What it takes names and types to know about an item.
#[derive(Default)]
pub(super) struct Meanings {
    pub(super) calls: FxHashMap<TextRange, OlderSpelling>,
    /// The method calls of its body whose two arguments differ in type.
    pub(super) mixed_types: FxHashSet<TextRange>,
}

/// Why an older spelling stays.
pub(super) type Reason = &'static str;

pub(super) struct Rewriter<'a> {
    pub(super) meanings: &'a Meanings,
    left: Vec<(TextRange, String)>,
    /// The text of each call that was rewritten. A rewrite may ask for an operand more than once.
    rewritten: FxHashMap<TextRange, Option<(String, Grip)>>,
}

impl Rewriter<'_> {
    /// Also gives the older spellings that stay, and why. The item has no syntax error.
    pub(super) fn rewrite(root: &SyntaxNode, meanings: &Meanings) -> (String, Vec<(TextRange, String)>) {
        let mut rewriter = Rewriter { meanings, left: Vec::new(), rewritten: FxHashMap::default() };
        let text = rewriter.node(root);
        rewriter.left.sort_by_key(|(range, _)| (range.start(), range.end()));
        rewriter.left.dedup();
        (text, rewriter.left)
    }

    fn leave(&mut self, node: &SyntaxNode, reason: Reason) {
        self.left.push((node.text_range(), reason.to_owned()));
    }

    pub(super) fn node(&mut self, node: &SyntaxNode) -> String {
        if let Some(call) = self.older_call(node) {
            return call.fitted(Grip::needed_at(node));
        }
        let replacement = match node.kind() {
            SyntaxKind::PROOF_BLOCK => Some("{}".to_owned()),
            SyntaxKind::CONDITION => self.while_let(node),
            SyntaxKind::REQ_CLAUSE => self.req(node),
            SyntaxKind::FX_CLAUSE => self.ens_before(node).map(|ens| ens + &node.to_string()),
            SyntaxKind::REFINEMENT => {
                self.leave(node, refinement_obstacle(node).unwrap_or_default());
                None
            }
            _ => None,
        };
        replacement.unwrap_or_else(|| self.children(node))
    }

    fn children(&mut self, node: &SyntaxNode) -> String {
        node.children_with_tokens().filter(|child| !is_dropped(child)).map(|child| self.element(&child)).collect()
    }

    pub(super) fn element(&mut self, element: &SyntaxElement) -> String {
        match element {
            NodeOrToken::Node(node) => self.node(node),
            NodeOrToken::Token(token) if token.kind() == SyntaxKind::PROP_KW => "spec".to_owned(),
            NodeOrToken::Token(token) => token.text().to_owned(),
        }
    }

    /// An expression, for a place that needs it to hold as tightly as `needed`.
    pub(super) fn operand(&mut self, expr: &ast::Expr, needed: Grip) -> String {
        let call = self.older_call(expr.syntax());
        call.unwrap_or_else(|| Piece { text: self.children(expr.syntax()), grip: Grip::of(expr) }).fitted(needed)
    }

    fn older_call(&mut self, node: &SyntaxNode) -> Option<Piece> {
        let is_call = matches!(node.kind(), SyntaxKind::METHOD_CALL_EXPR | SyntaxKind::CALL_EXPR);
        let range = node.text_range();
        let spelling = *self.meanings.calls.get(&range).filter(|_| is_call)?;
        if !self.rewritten.contains_key(&range) {
            let piece = self.call(node, spelling).and_then(|piece| keep_comments(node, &piece.text).map(|()| piece));
            let piece = piece.map_err(|reason| self.leave(node, reason)).ok();
            self.rewritten.insert(range, piece.map(|piece| (piece.text, piece.grip)));
        }
        self.rewritten[&range].clone().map(|(text, grip)| Piece { text, grip })
    }

    fn while_let(&mut self, node: &SyntaxNode) -> Option<String> {
        let condition = ast::Condition::cast(node.clone())?;
        let pat = condition.pat().filter(|_| node.parent().is_some_and(|it| it.kind() == SyntaxKind::WHILE_STMT))?;
        let Some(variant) = lower::tested_variant(&pat) else {
            self.leave(node, "`is` cannot look into a payload; use `loop` and a `match` that breaks");
            return None;
        };
        let test = format!("{} is {}", self.operand(&condition.expr()?, COMPARED), variant.syntax());
        keep_comments(node, &test).map_err(|reason| self.leave(node, reason)).ok().map(|()| test)
    }

    /// A `req` with the refinements of the parameters as further conjuncts.
    fn req(&mut self, node: &SyntaxNode) -> Option<String> {
        let item = ast::Item::cast(node.parent()?)?;
        let mut conjuncts: Vec<ast::Expr> = item.params().filter_map(|param| moved(param.refinement()?)).collect();
        let written = item.req()?.expr().filter(|_| !conjuncts.is_empty())?;
        let keyword = &node.to_string()[..(written.syntax().text_range().start() - node.text_range().start()).into()];
        if written.syntax().text() != "true" {
            conjuncts.insert(0, written);
        }
        let conjuncts: Vec<String> = conjuncts.iter().map(|conjunct| self.operand(conjunct, CONJUNCT)).collect();
        Some(format!("{keyword}{}", conjuncts.join(" && ")))
    }

    /// The refinement of the result as the last `ens`, laid out like the `fx` that it goes before.
    fn ens_before(&mut self, fx: &SyntaxNode) -> Option<String> {
        let promise = moved(ast::Item::cast(fx.parent()?)?.ret_type()?.refinement()?)?;
        let gap = fx.first_token()?.prev_token().filter(|token| token.kind() == SyntaxKind::WHITESPACE);
        let gap = gap.as_ref().map_or(" ", last_line);
        Some(format!("ens {}{gap}", self.operand(&promise, Grip::Operator(ast::Precedence::Implication))))
    }
}

/// The whitespace from its last line break on.
fn last_line(whitespace: &SyntaxToken) -> &str {
    let text = whitespace.text();
    let Some(end) = text.rfind('\n') else { return text };
    &text[end - usize::from(text[..end].ends_with('\r'))..]
}

fn comments(node: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    node.descendants_with_tokens().filter_map(NodeOrToken::into_token).filter(|it| it.kind() == SyntaxKind::COMMENT)
}

const LOSES_A_COMMENT: Reason = "rewriting this would lose a comment";

fn keep_comments(node: &SyntaxNode, replacement: &str) -> Result<(), Reason> {
    if comments(node).all(|comment| replacement.contains(comment.text())) { Ok(()) } else { Err(LOSES_A_COMMENT) }
}

fn refinement_obstacle(refinement: &SyntaxNode) -> Option<Reason> {
    let holder = refinement.parent().and_then(|it| it.ancestors().find(|it| it.kind() != SyntaxKind::PARAM));
    let owner = holder.and_then(|it| it.parent()).map(|it| it.kind());
    if !matches!(owner, Some(SyntaxKind::FN | SyntaxKind::LEMMA)) {
        return Some("there is no contract for this refinement to move to");
    }
    comments(refinement).any(|comment| comment.parent().as_ref() == Some(refinement)).then_some(LOSES_A_COMMENT)
}

/// The condition of a refinement that moves to the contract.
fn moved(refinement: ast::Refinement) -> Option<ast::Expr> {
    refinement.expr().filter(|_| refinement_obstacle(refinement.syntax()).is_none())
}

/// A `proof for` or a refinement that moves, or the space before one.
fn is_dropped(element: &SyntaxElement) -> bool {
    match element {
        NodeOrToken::Node(node) => {
            node.kind() == SyntaxKind::PROOF_FOR || ast::Refinement::cast(node.clone()).and_then(moved).is_some()
        }
        NodeOrToken::Token(token) => {
            token.kind() == SyntaxKind::WHITESPACE
                && token.next_sibling_or_token().is_some_and(|next| is_dropped(&next))
                && token.prev_token().is_none_or(|previous| previous.kind() != SyntaxKind::COMMENT)
        }
    }
}
