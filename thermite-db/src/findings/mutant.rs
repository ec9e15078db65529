//! A mutant of the core form, as a change to the item's text.

use rowan::{TextRange, TextSize};
use thermite_ladder::Edit;
use thermite_syntax::{AstNode, Parse, SyntaxNode, ast};

use crate::{base::report::Difference, semantics::lower::SourceMap};

/// How many bytes of a long line are kept on each side of a change.
const CONTEXT_BYTES: usize = 100;
/// Flipping one of these changes how tightly it binds.
const REGROUPING: [&str; 5] = ["&&", "||", "&", "|", "^"];

/// A survivor whose range is still relative to its item.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Mutant {
    pub(crate) range: TextRange,
    pub(crate) diff: String,
    pub(crate) difference: Option<Difference>,
}

pub(crate) struct MutantPrinter<'a> {
    parse: &'a Parse,
    source_map: &'a SourceMap,
    text: String,
}

impl<'a> MutantPrinter<'a> {
    pub(crate) fn new(parse: &'a Parse, source_map: &'a SourceMap) -> MutantPrinter<'a> {
        MutantPrinter { parse, source_map, text: parse.syntax().to_string() }
    }

    pub(crate) fn mutant(&self, survivor: &thermite_ladder::Survivor) -> Mutant {
        let (range, replacement) = self.change(self.source_map.range(survivor.site), &survivor.edit);
        let difference = Some(survivor.difference.clone()).map(|it| Difference {
            input: it.input.into_iter().collect(),
            original: it.original.into_iter().collect(),
            mutant: it.mutant.into_iter().collect(),
        });
        Mutant { range, diff: self.diff(range, &replacement), difference }
    }

    fn change(&self, site: TextRange, edit: &Edit) -> (TextRange, String) {
        match edit {
            Edit::Replace(text) => (site, text.clone()),
            Edit::Negate => (site, format!("!({})", &self.text[site])),
            Edit::Delete => self.deletion(site),
            Edit::ReturnAtOnce(value) => self.early_return(site, value),
            Edit::Operator { left, right, from, to } => {
                let operands = self.source_map.range(*left).cover(self.source_map.range(*right));
                self.flip(site.cover(operands), to).unwrap_or_else(|| (site, self.text[site].replacen(from, to, 1)))
            }
        }
    }

    fn deletion(&self, site: TextRange) -> (TextRange, String) {
        let after = &self.text[site.end().into()..];
        match after.trim_start().strip_prefix(';') {
            Some(rest) => (TextRange::new(site.start(), TextSize::of(&self.text) - TextSize::of(rest)), String::new()),
            None if self.text[..site.start().into()].trim_end().ends_with("=>") => (site, "{}".into()),
            None => (site, String::new()),
        }
    }

    fn early_return(&self, site: TextRange, value: &str) -> (TextRange, String) {
        let brace = self.parse.item().and_then(|item| item.body()?.l_brace_token());
        let brace = brace.map_or(TextRange::empty(site.start()), |brace| brace.text_range());
        let after = &self.text[brace.end().into()..];
        let space = &after[..after.len() - after.trim_start().len()];
        let gap = space.rfind('\n').map_or(" ", |line| &space[line..]);
        (brace, format!("{}{gap}{};", &self.text[brace], format!("return {value}").trim_end()))
    }

    /// Adds the parentheses that keep the tree as it was.
    fn flip(&self, site: TextRange, to: &str) -> Option<(TextRange, String)> {
        let binary =
            self.parse.syntax().covering_element(site).into_node()?.descendants().find_map(ast::BinExpr::cast)?;
        let regroups = |node: &SyntaxNode| {
            let operator = ast::BinExpr::cast(node.clone()).and_then(|other| other.op_token());
            REGROUPING.contains(&to) && operator.is_some_and(|operator| REGROUPING.contains(&operator.text()))
        };
        let wrapped = |text: String, is_needed| if is_needed { format!("({text})") } else { text };
        let (left, operator, right) = (binary.lhs()?, binary.op_token()?.text_range(), binary.rhs()?);
        let before = &self.text[TextRange::new(left.syntax().text_range().end(), operator.start())];
        let after = &self.text[TextRange::new(operator.end(), right.syntax().text_range().start())];
        let [left, right] = [left, right].map(|it| wrapped(it.syntax().to_string(), regroups(it.syntax())));
        let is_an_operand = binary.syntax().parent().is_some_and(|parent| regroups(&parent));
        Some((binary.syntax().text_range(), wrapped(format!("{left}{before}{to}{after}{right}"), is_an_operand)))
    }

    fn diff(&self, range: TextRange, replacement: &str) -> String {
        let (before, after) = (&self.text[..range.start().into()], &self.text[range.end().into()..]);
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..];
        let after = &after[..after.floor_char_boundary(CONTEXT_BYTES)];
        let (before, after) = (before.rsplit('\n').next().unwrap_or(""), after.lines().next().unwrap_or(""));
        let [old, new] = [&self.text[range], replacement].map(|middle| [before, middle, after].concat());
        let [mut old, mut new] =
            [&old, &new].map(|text| Vec::from_iter(text.lines().filter(|it| !it.trim().is_empty())));
        while !old.is_empty() && old.last() == new.last() {
            old.pop();
            new.pop();
        }
        let same = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let marked =
            |mark, lines: &[&str]| lines[same..].iter().map(|line| format!("{mark}{line}\n")).collect::<String>();
        marked('-', &old) + &marked('+', &new)
    }
}
