//! Suggested moves as edits. A move is written for a reader, with its code in backticks; the words before each piece
//! of code say where it goes. Only what then parses is offered.

use thermite_syntax::{
    Address, AstNode,
    SyntaxKind::{self, *},
    SyntaxNode, TextRange, TextSize,
    address::{self, Part},
    ast, edit,
};

use super::{Fix, TextEdit, names::Item};
use crate::{
    base::report::{Finding, FindingKind},
    queries::{
        db::{Db, File},
        items::Place,
    },
};

pub(super) fn fixes(db: &dyn Db, file: File, finding: &Finding) -> Vec<Fix> {
    let Some(site) = Site::of(db, file, finding) else { return Vec::new() };
    let pieces: Vec<&str> = finding.suggested_move.as_deref().unwrap_or_default().split('`').collect();
    let fix = |at: usize| {
        let (title, text) = site.apply(finding.kind, pieces[at - 1], pieces[at], pieces.get(at + 1)?)?;
        let has_crlf = file.text(db).contains("\r\n");
        let (span, text) = (
            site.item.span(site.item.parse.syntax().text_range()),
            if has_crlf { text.replace('\n', "\r\n") } else { text },
        );
        Some(Fix { title, edit: TextEdit { span, text } })
    };
    (1..pieces.len()).step_by(2).filter_map(fix).collect()
}

struct Site<'db> {
    item: Item<'db>,
    range: TextRange,
    node: SyntaxNode,
}

impl<'db> Site<'db> {
    fn of(db: &'db dyn Db, file: File, finding: &Finding) -> Option<Site<'db>> {
        let range = finding.location.as_ref()?.range_in(file.text(db))?;
        let (start, end) = (TextSize::try_from(range.start).ok()?, TextSize::try_from(range.end).ok()?);
        let item = Item::at(db, Place::at(db, file, start.into())?);
        let (root, range) = (item.parse.syntax(), TextRange::new(start, end) - item.place.span(db).range.start());
        let node =
            root.text_range().contains_range(range).then(|| root.covering_element(range).ancestors().next())??;
        Some(Site { item, range, node })
    }

    fn part(&self, part: Part) -> Option<SyntaxNode> {
        let item = self.item.parse.item()?;
        Address { item: item.name()?.text(), part }.resolve(&item)
    }

    fn last(owner: &SyntaxNode, kind: SyntaxKind) -> Option<SyntaxNode> {
        owner.children().filter(|child| child.kind() == kind).last()
    }

    /// The loop around the finding, or else the last that stands before it. An `ens` comes after them all.
    fn the_loop(&self) -> Option<SyntaxNode> {
        let is_loop = |node: &SyntaxNode| ast::AnyLoop::can_cast(node.kind());
        let is_in_ens = self.node.ancestors().any(|it| it.kind() == ENS_CLAUSE);
        let earlier = self
            .item
            .parse
            .syntax()
            .descendants()
            .filter(is_loop)
            .filter(|it| is_in_ens || it.text_range().end() <= self.range.start());
        self.node.ancestors().find(is_loop).or_else(|| earlier.max_by_key(|it| it.text_range().end()))
    }

    /// The title, and the item's new text.
    fn apply(&self, kind: FindingKind, before: &str, code: &str, after: &str) -> Option<(String, String)> {
        let keyword = code.split(' ').next()?;
        let changed = match (before.split_whitespace().last()?, keyword) {
            ("add" | "and", "inv") => {
                let the_loop = self.the_loop()?;
                let text = edit::insert_after(&Site::last(&the_loop, INV_CLAUSE)?, code).ok()?;
                return Some((format!("Add `{code}` to {}", address::of_node(&the_loop)?), text));
            }
            ("add", "ens") => {
                let last = Site::last(self.item.parse.item()?.syntax(), ENS_CLAUSE)?;
                return Some((format!("Add `{code}`"), edit::insert_after(&last, code).ok()?));
            }
            ("add", _) if after.starts_with(" to req") => {
                return Some((format!("Add `{code}` to req"), self.require(code)?));
            }
            ("write", "fx") if !code.contains("\"<") => edit::replace(&self.part(Part::Fx)?, Part::Fx, code),
            ("write", "dec") => {
                edit::replace(&self.node.ancestors().find(|it| it.kind() == DEC_CLAUSE)?, Part::Dec, code)
            }
            // The overflow is in an operand of what is rewritten.
            ("write", _) if kind == FindingKind::Overflow => {
                let whole =
                    self.node.ancestors().find(|it| it.text_range() != self.range && it.kind() != PAREN_EXPR)?;
                edit::replace_expression(&whole, code)
            }
            ("mean", _) if kind == FindingKind::Name => {
                let name = self
                    .item
                    .parse
                    .syntax()
                    .token_at_offset(self.range.end())
                    .left_biased()
                    .filter(|it| it.kind() == IDENT)?;
                let mut text = self.item.parse.syntax().to_string();
                let is_qualified =
                    before.ends_with("::") || self.node.descendants().filter(|it| it.kind() == NAME_REF).count() > 1;
                let is_the_qualifier = is_qualified && strsim::osa_distance(name.text(), code) > code.len().div_ceil(3);
                let name = if is_the_qualifier { self.node.first_token()? } else { name };
                text.replace_range(std::ops::Range::<usize>::from(name.text_range()), code);
                Ok(text)
            }
            _ => return None,
        };
        Some((format!("Write `{code}`"), changed.ok()?))
    }

    fn require(&self, code: &str) -> Option<String> {
        let clause = self.part(Part::Req)?;
        let conjunct = |text: String| {
            if text.contains("||") || text.contains("==>") || text.contains("forall (") || text.contains("exists (") {
                format!("({text})")
            } else {
                text
            }
        };
        let old = clause.first_child()?.to_string();
        let both =
            if old == "true" { code.to_owned() } else { format!("{} && {}", conjunct(old), conjunct(code.into())) };
        edit::replace(&clause, Part::Req, &both).ok()
    }
}
