//! Names for the parts of an item, such as `f.ens#2` or `f.loop#1.inv#2`, that do not depend on layout.

use std::fmt;
use std::str::FromStr;

use rowan::{TextRange, TextSize};
use smol_str::SmolStr;

use crate::SyntaxKind::*;
use crate::ast::{self, AstNode};
use crate::{SyntaxNode, lexer};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub item: SmolStr,
    pub part: Part,
}

/// Counts start at 1. A hole has the number that is written on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Whole,
    Req,
    Ens(u32),
    Same(u32),
    Fx,
    Dec,
    Body,
    /// A struct's invariant.
    Inv,
    Loop(u32, LoopPart),
    Assert(u32),
    Hole(u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LoopPart {
    Whole,
    Inv(u32),
    Dec,
    Body,
}

impl Address {
    /// The node at this address, if `item` is the item that it names. A clause's node includes its keyword.
    pub fn resolve(&self, item: &ast::Item) -> Option<SyntaxNode> {
        all(item).into_iter().find_map(|(address, node)| (address == *self).then_some(node))
    }
}

/// Every address of an item with its node, in source order, outer before inner. An item with no name has none.
///
/// A hole's number may be written twice; its address is then listed twice, and resolves to the first.
pub fn all(item: &ast::Item) -> Vec<(Address, SyntaxNode)> {
    let Some(name) = item.name().map(|name| name.text()) else { return Vec::new() };
    let mut parts = vec![(Part::Whole, item.syntax().clone())];
    let (mut ens, mut same) = (0, 0);
    parts.extend(item.syntax().children().filter_map(|node| {
        let part = match node.kind() {
            REQ_CLAUSE => Part::Req,
            ENS_CLAUSE => Part::Ens(next(&mut ens)),
            SAME_CLAUSE => Part::Same(next(&mut same)),
            FX_CLAUSE => Part::Fx,
            DEC_CLAUSE => Part::Dec,
            INV_CLAUSE => Part::Inv,
            BLOCK if item.syntax().kind() != CONST => Part::Body,
            _ => return None,
        };
        Some((part, node))
    }));
    let (mut loops, mut asserts) = (0, 0);
    for node in item.syntax().descendants() {
        match node.kind() {
            LOOP_STMT | WHILE_STMT | FOR_STMT => push_loop(next(&mut loops), node, &mut parts),
            ASSERT_STMT => parts.push((Part::Assert(next(&mut asserts)), node)),
            HOLE_EXPR => {
                let number = ast::HoleExpr::cast(node.clone()).and_then(|hole| hole.number());
                parts.extend(number.map(|number| (Part::Hole(number), node)));
            }
            _ => {}
        }
    }
    parts.sort_by_key(|(_, node)| node.text_range().start());
    parts.into_iter().map(|(part, node)| (Address { item: name.clone(), part }, node)).collect()
}

fn push_loop(number: u32, node: SyntaxNode, parts: &mut Vec<(Part, SyntaxNode)>) {
    let mut invs = 0;
    for child in node.children() {
        let part = match child.kind() {
            INV_CLAUSE => LoopPart::Inv(next(&mut invs)),
            DEC_CLAUSE => LoopPart::Dec,
            BLOCK => LoopPart::Body,
            _ => continue,
        };
        parts.push((Part::Loop(number, part), child));
    }
    parts.push((Part::Loop(number, LoopPart::Whole), node));
}

fn next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter
}

/// The innermost address that holds all of `range`. This walks the item: for many look-ups, search [`all`].
pub fn of_range(item: &ast::Item, range: TextRange) -> Option<Address> {
    innermost(item, |candidate| candidate.contains_range(range))
}

/// The innermost address that holds the character at `offset`.
pub fn at_offset(item: &ast::Item, offset: TextSize) -> Option<Address> {
    innermost(item, |candidate| candidate.contains(offset))
}

/// The innermost address that holds `node`.
pub fn of_node(node: &SyntaxNode) -> Option<Address> {
    of_range(&node.ancestors().find_map(ast::Item::cast)?, node.text_range())
}

fn innermost(item: &ast::Item, holds: impl Fn(TextRange) -> bool) -> Option<Address> {
    all(item).into_iter().rfind(|(_, node)| holds(node.text_range())).map(|(address, _)| address)
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.item, self.part)
    }
}

/// What follows the item's name, so with a leading dot.
impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole => Ok(()),
            Self::Req => write!(f, ".req"),
            Self::Ens(n) => write!(f, ".ens#{n}"),
            Self::Same(n) => write!(f, ".same#{n}"),
            Self::Fx => write!(f, ".fx"),
            Self::Dec => write!(f, ".dec"),
            Self::Body => write!(f, ".body"),
            Self::Inv => write!(f, ".inv"),
            Self::Loop(n, LoopPart::Whole) => write!(f, ".loop#{n}"),
            Self::Loop(n, LoopPart::Inv(inv)) => write!(f, ".loop#{n}.inv#{inv}"),
            Self::Loop(n, LoopPart::Dec) => write!(f, ".loop#{n}.dec"),
            Self::Loop(n, LoopPart::Body) => write!(f, ".loop#{n}.body"),
            Self::Assert(n) => write!(f, ".assert#{n}"),
            Self::Hole(n) => write!(f, ".?{n}"),
        }
    }
}

/// Text that does not have the form of an address.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InvalidAddress(String);

impl fmt::Display for InvalidAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "`{}` is not an address; the forms are f, f.req, f.ens#1, f.fx, f.dec, f.body, f.loop#1, f.loop#1.inv#1, \
             f.loop#1.dec, f.loop#1.body, f.assert#1, f.?0 and S.inv",
            self.0
        )
    }
}

impl std::error::Error for InvalidAddress {}

impl FromStr for Address {
    type Err = InvalidAddress;

    fn from_str(text: &str) -> Result<Self, InvalidAddress> {
        let segments: Vec<&str> = text.split('.').collect();
        let item = segments[0];
        let part = parse_part(&segments[1..]).filter(|_| lexer::lex(item).eq([(IDENT, item)]));
        part.map(|part| Self { item: item.into(), part }).ok_or_else(|| InvalidAddress(text.to_owned()))
    }
}

fn parse_part(segments: &[&str]) -> Option<Part> {
    let in_loop = |segment, part| Some(Part::Loop(count(segment, "loop#")?, part));
    match *segments {
        [] => Some(Part::Whole),
        ["req"] => Some(Part::Req),
        ["fx"] => Some(Part::Fx),
        ["dec"] => Some(Part::Dec),
        ["body"] => Some(Part::Body),
        ["inv"] => Some(Part::Inv),
        [only] => count(only, "ens#")
            .map(Part::Ens)
            .or_else(|| count(only, "same#").map(Part::Same))
            .or_else(|| count(only, "assert#").map(Part::Assert))
            .or_else(|| number(only, "?").map(Part::Hole))
            .or_else(|| in_loop(only, LoopPart::Whole)),
        [first, "dec"] => in_loop(first, LoopPart::Dec),
        [first, "body"] => in_loop(first, LoopPart::Body),
        [first, second] => in_loop(first, LoopPart::Inv(count(second, "inv#")?)),
        _ => None,
    }
}

fn number(segment: &str, prefix: &str) -> Option<u32> {
    segment.strip_prefix(prefix).filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

fn count(segment: &str, prefix: &str) -> Option<u32> {
    number(segment, prefix).filter(|&count| count > 0)
}
