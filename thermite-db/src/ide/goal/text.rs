//! The core form in the words of its source.

use std::ops::Range;

use rustc_hash::FxHashMap;
use thermite_ladder::ir::{
    BinaryOp, Clause, CompareOp, Expr, ExprKind, Local, LocalId, Name, NodeId, Pat, PatKind, UnaryOp,
};
use thermite_syntax::{
    SyntaxNode, TextRange,
    address::{self, Address},
};

use crate::{
    certificate::address_of,
    queries::{
        db::{Db, Def},
        items, parts,
    },
    semantics::lower::SourceMap,
};

/// Gives the text to put in an expression's place, if any.
pub(super) type Substitution<'s> = &'s dyn Fn(&Expr) -> Option<String>;

pub(super) struct Text<'db> {
    name: Name,
    source: &'db str,
    maps: Vec<&'db SourceMap>,
    addresses: Vec<(Address, SyntaxNode)>,
    /// The spelling of each local that another of its name hides.
    hidden: FxHashMap<LocalId, String>,
}

impl<'db> Text<'db> {
    /// Of an item that has lowered.
    pub(super) fn new(db: &'db dyn Db, name: &Name) -> Text<'db> {
        let name = &Name::new(thermite_ladder::ir::generics::item_of(name));
        let def = Def::of(db, name);
        let text = items::text_of(db, def).expect("it is defined once");
        let addresses = items::parse(db, text).item().map(|item| address::all(&item)).unwrap_or_default();
        Text {
            name: name.clone(),
            source: text.text(db),
            maps: parts::source_maps(db, def),
            addresses,
            hidden: FxHashMap::default(),
        }
    }

    /// As seen from a place at which `bound` have come into scope, in that order.
    pub(super) fn seen_with(mut self, bound: &[LocalId], locals: &[Local]) -> Text<'db> {
        let mut later = FxHashMap::<&Name, usize>::default();
        for local in bound.iter().rev() {
            let name = &locals[local.index()].name;
            let depth = later.entry(name).or_default();
            self.hidden.extend(
                (*depth > 0).then(|| (*local, format!("{}{name}{}", "outer(".repeat(*depth), ")".repeat(*depth)))),
            );
            *depth += 1;
        }
        self
    }

    pub(super) fn hidden(&self, local: LocalId) -> Option<String> {
        self.hidden.get(&local).cloned()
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
            .trim_start_matches(thermite_ladder::ir::builtin::PRELUDE_PREFIX)
            .into()
    }

    pub(super) fn pattern(&self, pat: &Pat) -> String {
        let mut changes = Vec::new();
        pat.walk(&mut |part| {
            changes.extend(if let PatKind::Bind(local) = part.kind {
                self.hidden(local).map(|it| (part.id, it))
            } else {
                None
            })
        });
        self.changed(pat.id, changes)
    }

    pub(super) fn of(&self, expr: &Expr) -> String {
        self.with(expr, &|_| None)
    }

    pub(super) fn clause(&self, clause: &Clause, substitution: Substitution) -> String {
        let tag = clause.tag.map(|tag| format!("@bv{} ", tag.width.bits().unwrap_or(64))).unwrap_or_default();
        tag + &self.with(&clause.expr, substitution)
    }

    pub(super) fn with(&self, expr: &Expr, substitution: Substitution) -> String {
        let (mut changes, mut pending) = (Vec::new(), vec![expr]);
        while let Some(part) = pending.pop() {
            let hidden = || if let ExprKind::Local(local) = part.kind { self.hidden(local) } else { None };
            match substitution(part).or_else(hidden) {
                Some(text) => changes.push((part.id, text)),
                None => part.each_child(|child| pending.push(child)),
            }
        }
        self.changed(expr.id, changes)
    }

    fn changed(&self, node: NodeId, changes: Vec<(NodeId, String)>) -> String {
        let whole = Range::<usize>::from(self.range_of(node));
        let mut changes: Vec<_> =
            changes.into_iter().map(|(part, text)| (Range::<usize>::from(self.range_of(part)), text)).collect();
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
