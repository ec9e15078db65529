//! The core form in the words of its source.

use std::ops::Range;

use thermite_ladder::ir::{BinaryOp, Clause, CompareOp, Expr, ExprKind, Name, NodeId, UnaryOp};
use thermite_syntax::{
    SyntaxNode, TextRange,
    address::{self, Address},
};

use crate::{
    db::{Db, Def},
    lower::SourceMap,
    queries::{certificate::address_of, items, parts},
};

/// Gives the text to put in an expression's place, if any.
pub(super) type Substitution<'s> = &'s dyn Fn(&Expr) -> Option<String>;

pub(super) struct Text<'db> {
    name: Name,
    source: &'db str,
    maps: Vec<&'db SourceMap>,
    addresses: Vec<(Address, SyntaxNode)>,
}

impl<'db> Text<'db> {
    /// Of an item that has lowered.
    pub(super) fn new(db: &'db dyn Db, name: &Name) -> Text<'db> {
        let def = Def::of(db, name);
        let text = items::text_of(db, def).expect("it is defined once");
        let addresses = items::parse(db, text).item().map(|item| address::all(&item)).unwrap_or_default();
        Text { name: name.clone(), source: text.text(db), maps: parts::source_maps(db, def), addresses }
    }

    /// A callee's body may have an error, so the first part that has the node is taken: a later one only extends it.
    fn range_of(&self, node: NodeId) -> TextRange {
        self.maps.iter().find_map(|map| map.ranges.get(node.0 as usize)).copied().unwrap_or_default()
    }

    pub(super) fn range(&self, expr: &Expr) -> TextRange {
        self.range_of(expr.id)
    }

    pub(super) fn address(&self, expr: &Expr) -> String {
        address_of(self.range(expr), &self.name, &self.addresses)
            .trim_start_matches(thermite_ladder::builtin::PRELUDE_PREFIX)
            .into()
    }

    pub(super) fn of_node(&self, node: NodeId) -> String {
        on_one_line(&self.source[self.range_of(node)])
    }

    pub(super) fn of(&self, expr: &Expr) -> String {
        self.of_node(expr.id)
    }

    pub(super) fn clause(&self, clause: &Clause, substitution: Substitution) -> String {
        let tag = clause.tag.map(|tag| format!("@bv{} ", tag.width.bits().unwrap_or(64))).unwrap_or_default();
        tag + &self.with(&clause.expr, substitution)
    }

    pub(super) fn with(&self, expr: &Expr, substitution: Substitution) -> String {
        let whole = Range::<usize>::from(self.range(expr));
        let (mut changes, mut pending) = (Vec::new(), vec![expr]);
        while let Some(part) = pending.pop() {
            match substitution(part) {
                Some(text) => changes.push((Range::<usize>::from(self.range(part)), text)),
                None => part.each_child(|child| pending.push(child)),
            }
        }
        changes.sort_by_key(|(range, _)| range.start);
        let (mut text, mut end) = (String::new(), whole.start);
        for (range, new) in changes.into_iter().filter(|(range, _)| range.end <= whole.end) {
            if let Some(kept) = self.source.get(end..range.start) {
                text.extend([kept, &new]);
                end = range.end;
            }
        }
        on_one_line(&(text + &self.source[end..whole.end]))
    }

    /// To stand as an operand of a comparison.
    pub(super) fn compared(&self, expr: &Expr, substitution: Substitution) -> String {
        let text = self.with(expr, substitution);
        let is_loose = matches!(
            expr.peeled().kind,
            ExprKind::Binary(BinaryOp::Compare(_) | BinaryOp::Logic(_), ..)
                | ExprKind::Is(..)
                | ExprKind::Quantifier(_)
        );
        if is_loose { format!("({text})") } else { text }
    }

    /// To stand before a `.`.
    pub(super) fn tight(&self, expr: &Expr, substitution: Substitution) -> String {
        use ExprKind::{Binary, Cast, If, Is, Match, Quantifier, Unary};
        let text = self.with(expr.peeled(), substitution);
        let text = text.trim_start_matches("&mut ").trim_start_matches(['&', '*']);
        let is_loose = matches!(
            expr.peeled().kind,
            Binary(..) | Unary(..) | Cast(..) | Is(..) | If(..) | Match(..) | Quantifier(_)
        );
        if is_loose || text.starts_with('-') { format!("({text})") } else { text.into() }
    }

    pub(super) fn denial(&self, expr: &Expr, substitution: Substitution) -> String {
        match &expr.kind {
            ExprKind::Unary(UnaryOp::Not, denied) => self.with(denied, substitution),
            ExprKind::Binary(BinaryOp::Compare(op), left, right) => {
                let opposite = match op {
                    CompareOp::Eq => "!=",
                    CompareOp::Ne => "==",
                    CompareOp::Lt => ">=",
                    CompareOp::Le => ">",
                    CompareOp::Gt => "<=",
                    CompareOp::Ge => "<",
                };
                format!("{} {opposite} {}", self.compared(left, substitution), self.compared(right, substitution))
            }
            _ => format!("!{}", self.tight(expr, substitution)),
        }
    }
}

/// Without comments.
fn on_one_line(text: &str) -> String {
    let (mut line, mut end) = (String::new(), 0);
    for (_, range) in thermite_syntax::tokens(text) {
        line.extend([if usize::from(range.start()) > end && end > 0 { " " } else { "" }, &text[range]]);
        end = range.end().into();
    }
    line
}

pub(super) fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    let (mut all, mut pending) = (Vec::new(), vec![expr]);
    while let Some(part) = pending.pop() {
        match &part.kind {
            ExprKind::Binary(BinaryOp::Logic(thermite_ladder::ir::LogicOp::And), left, right) => {
                pending.extend([&**right, left])
            }
            ExprKind::Bool(true) => {}
            _ => all.push(part),
        }
    }
    all
}
