//! Changes by address. Each works on the text of one item, and gives that in the one layout.
//!
//! New code is tried in a few spellings: as it is, with its keyword, in brackets. One is taken if the item then parses
//! and whole nodes of the wanted kind cover just the new text, so that none of it has joined its neighbours.

use rowan::{TextRange, TextSize};

use crate::SyntaxKind::{self, *};
use crate::address::{LoopPart, Part};
use crate::ast::{self, AstNode};
use crate::{ItemKind, Parse, SyntaxError, SyntaxNode, format, parse_item, split, tokens};

/// Why a change was not made. It completes "the code ..".
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal(pub String);

type EditResult = Result<String, Refusal>;

/// What new code must be.
#[derive(Clone, Copy)]
enum Wanted {
    Expression,
    Statements,
    One(&'static [SyntaxKind], &'static str),
}

impl Wanted {
    fn noun(self) -> &'static str {
        match self {
            Wanted::Expression => "one expression",
            Wanted::Statements => "statements",
            Wanted::One(_, noun) => noun,
        }
    }
}

const BLOCK_OF_CODE: Wanted = Wanted::One(&[BLOCK], "one block");

fn clause_of(kind: SyntaxKind) -> Option<(&'static str, Wanted)> {
    Some(match kind {
        REQ_CLAUSE => ("req", Wanted::One(&[REQ_CLAUSE], "one `req` clause")),
        ENS_CLAUSE => ("ens", Wanted::One(&[ENS_CLAUSE], "one `ens` clause")),
        SAME_CLAUSE => ("same", Wanted::One(&[SAME_CLAUSE], "one `same` clause")),
        INV_CLAUSE => ("inv", Wanted::One(&[INV_CLAUSE], "one `inv` clause")),
        DEC_CLAUSE => ("dec", Wanted::One(&[DEC_CLAUSE], "one `dec` clause")),
        FX_CLAUSE => ("fx", Wanted::One(&[FX_CLAUSE], "one effect row")),
        _ => return None,
    })
}

/// Whole items, in the one layout, with their names.
pub fn items(code: &str) -> Result<(String, Vec<smol_str::SmolStr>), Refusal> {
    let spans = split(code);
    if let Some(error) = spans.iter().find_map(|span| parse_item(&code[span.range]).fatal_error().cloned()) {
        return Err(unparsed("an item", &error));
    }
    if spans.is_empty() || spans.iter().any(|span| span.kind == ItemKind::Stray) {
        return Err(Refusal("holds no item".into()));
    }
    Ok((format(code).trim_end().into(), spans.into_iter().filter_map(|span| span.name).collect()))
}

/// `node` is a part of the item, as [`crate::Address::resolve`] gives it.
pub fn replace(node: &SyntaxNode, part: Part, code: &str) -> EditResult {
    let (code, range) = (closed(code), node.text_range());
    match (part, clause_of(node.kind())) {
        (_, Some((keyword, wanted))) => {
            let tag = node.children().find(|child| child.kind() == BV_TAG).filter(|_| !code.starts_with('@'));
            let head = format!("{keyword}{}", tag.map(|tag| tag.to_string()).unwrap_or_default());
            splice(node, range, &[(with_keyword(&code, keyword, &head), wanted)])
        }
        (Part::Hole(_), _) => fill(node, &code),
        (Part::Assert(_), _) => {
            let (statement, wanted) =
                (with_keyword(&code, "assert", "assert"), Wanted::One(&[ASSERT_STMT], "one `assert`"));
            splice(node, range, &[(format!("{statement};"), wanted), (statement, wanted)])
        }
        (Part::Loop(_, LoopPart::Whole), _) => {
            splice(node, range, &[(code, Wanted::One(&[LOOP_STMT, WHILE_STMT, FOR_STMT], "one loop"))])
        }
        _ => splice(node, range, &[(code.clone(), BLOCK_OF_CODE), (format!("{{{code}}}"), BLOCK_OF_CODE)]),
    }
}

/// For a suggestion: `node` is any expression.
pub fn replace_expression(node: &SyntaxNode, code: &str) -> EditResult {
    splice(node, node.text_range(), &[code.to_owned(), format!("({code})")].map(|it| (it, Wanted::Expression)))
}

fn fill(hole: &SyntaxNode, code: &str) -> EditResult {
    let braced = format!("{{{code}}}");
    match statement_of(hole) {
        // Statements come first, so that what they bind stays in scope after them.
        Some(statement) => {
            let spellings = [code.to_owned(), format!("{code};"), braced].map(|it| (it, Wanted::Statements));
            splice(hole, statement.text_range(), &spellings)
        }
        None => splice(
            hole,
            hole.text_range(),
            &[code.to_owned(), format!("({code})"), braced, format!("{{{code};}}")].map(|it| (it, Wanted::Expression)),
        ),
    }
}

/// The statement that a node is, or the last expression of a block.
pub fn statement_of(node: &SyntaxNode) -> Option<SyntaxNode> {
    let parent = node.parent()?;
    if parent.kind() == EXPR_STMT { Some(parent) } else { (parent.kind() == BLOCK).then(|| node.clone()) }
}

pub fn insert_after(node: &SyntaxNode, code: &str) -> EditResult {
    let code = closed(code);
    let clause = |kind| clause_of(kind).map(|(keyword, wanted)| (with_keyword(&code, keyword, keyword), wanted));
    let (node, spellings) = match node.kind() {
        LOOP_STMT | WHILE_STMT | FOR_STMT if starts_with(&code, "inv") || starts_with(&code, "dec") => {
            let is_inv = starts_with(&code, "inv");
            let next = node.children().find(|it| it.kind() == DEC_CLAUSE && is_inv).or_else(|| node.last_child());
            let place = TextRange::empty(next.map_or(node.text_range().end(), |it| it.text_range().start()));
            return splice(node, place, clause(if is_inv { INV_CLAUSE } else { DEC_CLAUSE }).as_slice());
        }
        REQ_CLAUSE if !starts_with(&code, "ens") => {
            return Err(Refusal(
                "is no `ens`, and there is only one `req`; replace that, joining the two with `&&`".into(),
            ));
        }
        REQ_CLAUSE | ENS_CLAUSE => (node.clone(), Vec::from_iter(clause(ENS_CLAUSE))),
        SAME_CLAUSE => (node.clone(), Vec::from_iter(clause(SAME_CLAUSE))),
        FX_CLAUSE => (node.clone(), Vec::from_iter(clause(DEC_CLAUSE))),
        INV_CLAUSE => {
            (node.clone(), Vec::from_iter(clause(if starts_with(&code, "dec") { DEC_CLAUSE } else { INV_CLAUSE })))
        }
        _ => {
            let statement = statement_of(node).ok_or_else(|| {
                Refusal(
                    "has no place there: only an item, a `req`, `ens`, `fx` or `inv`, or a statement can be followed"
                        .into(),
                )
            })?;
            (statement, [code.clone(), format!("{code};")].map(|it| (it, Wanted::Statements)).into())
        }
    };
    splice(
        &node,
        TextRange::empty(end_with_comment(&node)),
        &spellings.into_iter().map(|(code, wanted)| (format!("\n{code}"), wanted)).collect::<Vec<_>>(),
    )
}

/// An item's text with each clause that it must have and lacks. They say nothing, and an `ens` is a new hole.
pub fn with_missing_clauses(item: &Parse) -> String {
    let holes = item.syntax().descendants().filter_map(ast::HoleExpr::cast).filter_map(|hole| hole.number());
    let hole = format!(" ens ?{} ", holes.max().map_or(0, |last| last.saturating_add(1)));
    let (old, mut text, mut end) = (item.syntax().to_string(), String::new(), 0);
    for &(keyword, offset) in item.missing_clauses() {
        let clause = match keyword {
            THIN_ARROW => " -> () ",
            REQ_KW => " req true ",
            ENS_KW => &hole,
            FX_KW => " fx pure ",
            INV_KW => " inv true ",
            _ => " dec 0 ",
        };
        text.extend([&old[end..offset.into()], clause]);
        end = offset.into();
    }
    text + &old[end..]
}

/// A comment on the same line belongs to what stands before it.
fn end_with_comment(node: &SyntaxNode) -> TextSize {
    let rest = std::iter::successors(node.last_token().and_then(|it| it.next_token()), |it| it.next_token());
    let comment =
        rest.take_while(|it| it.kind().is_trivia() && !it.text().contains('\n')).find(|it| it.kind() == COMMENT);
    comment.map_or(node.text_range().end(), |comment| comment.text_range().end())
}

/// Gives a struct that has none its `inv`. `None` if the node is no such struct, or the code no `inv`.
pub fn add_invariant(item: &SyntaxNode, code: &str) -> Option<EditResult> {
    let (code, (_, wanted)) = (closed(code), clause_of(INV_CLAUSE)?);
    let fields = item
        .children()
        .last()
        .filter(|last| item.kind() == STRUCT && last.kind() == FIELD_LIST && starts_with(&code, "inv"))?;
    Some(splice(item, TextRange::empty(fields.text_range().end()), &[(code, wanted)]))
}

/// The refusal completes "it cannot be removed, since ..".
pub fn remove(node: &SyntaxNode) -> EditResult {
    let removed = clause_of(node.kind()).map(|_| node.clone()).or_else(|| statement_of(node));
    let removed = removed.ok_or_else(|| Refusal("something must stand there; replace it instead".into()))?;
    let (root, range) = (root_of(node), removed.text_range());
    // Left behind, a comment on its line would seem to be about what follows.
    let starts_its_line =
        removed.first_token().and_then(|it| it.prev_token()).is_some_and(|it| it.text().contains('\n'));
    let range = if starts_its_line { TextRange::new(range.start(), end_with_comment(&removed)) } else { range };
    let text = root.to_string();
    let text = [
        text[..range.start().into()].trim_end_matches([' ', '\t']),
        text[range.end().into()..].trim_start_matches([' ', '\t']),
    ];
    let separator = if text[0].ends_with('\n') { "" } else { " " };
    let text = [
        text[0],
        separator,
        if separator.is_empty() {
            text[1].trim_start_matches('\r').strip_prefix('\n').unwrap_or(text[1])
        } else {
            text[1]
        },
    ]
    .concat();
    let parse = parse_item(&text);
    if let Some(error) = parse.fatal_error() {
        return Err(Refusal(format!("the item would not parse: {}", error.message)));
    }
    let statements = |node: &SyntaxNode| node.descendants().filter(|it| statement_of(it).as_ref() == Some(it)).count();
    if statements(&parse.syntax()) + statements(&removed) != statements(&root) {
        return Err(Refusal("the statements around it would run together".into()));
    }
    Ok(format(&text).trim_end().into())
}

/// A comment at its end must not run on into what follows.
fn closed(code: &str) -> String {
    let code = code.trim_start_matches('\u{feff}').trim();
    let end = tokens(code).last().map_or(0, |(_, range)| range.end().into());
    if end < code.len() { format!("{code}\n") } else { code.into() }
}

fn starts_with(code: &str, keyword: &str) -> bool {
    tokens(code).next().is_some_and(|(_, range)| &code[range] == keyword)
}

fn with_keyword(code: &str, keyword: &str, head: &str) -> String {
    if starts_with(code, keyword) { code.into() } else { format!("{head} {code}") }
}

fn root_of(node: &SyntaxNode) -> SyntaxNode {
    node.ancestors().last().unwrap_or_else(|| node.clone())
}

fn unparsed(noun: &str, error: &SyntaxError) -> Refusal {
    let help = error.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
    Refusal(format!("does not parse as {noun}: {}{help}", error.message))
}

/// If no spelling will do, the refusal is that of the one which parses furthest.
fn splice(node: &SyntaxNode, range: TextRange, spellings: &[(String, Wanted)]) -> EditResult {
    let old = root_of(node).to_string();
    let mut refusals = Vec::new();
    for (code, wanted) in spellings {
        let text = [&old[..range.start().into()], " ", code, " ", &old[range.end().into()..]].concat();
        let start = range.start() + TextSize::of(' ');
        let covered = tokens(code).map(|(_, range)| range + start).reduce(TextRange::cover);
        let (Some(covered), parse) = (covered.filter(|_| code.trim() != ";"), parse_item(&text)) else {
            return Err(Refusal("is empty".into()));
        };
        let spills = Refusal(format!("is not {}: it would spill into what stands around it", wanted.noun()));
        refusals.push(match parse.fatal_error() {
            _ if !is_balanced(code) => {
                (TextSize::of(code.as_str()), Refusal(format!("is not {}: its brackets do not match", wanted.noun())))
            }
            _ if split(&text).iter().filter(|span| span.kind != ItemKind::Stray).count() > 1 => return Err(spills),
            Some(error) => (error.range.start().min(covered.end()), unparsed(wanted.noun(), error)),
            None if covers(&parse.syntax(), covered, *wanted) => return Ok(format(&text).trim_end().into()),
            None => (covered.end(), spills),
        });
    }
    let (first, furthest) = (refusals[0].0, refusals.iter().rev().max_by_key(|(reach, _)| *reach).cloned());
    // A bracket that was added moves every error on by one.
    Err(furthest.filter(|(reach, _)| *reach > first + TextSize::new(2)).unwrap_or(refusals.swap_remove(0)).1)
}

fn is_balanced(code: &str) -> bool {
    let step = |depth: usize, (_, range): (SyntaxKind, TextRange)| match &code[range] {
        "(" | "[" | "{" | "#[" => Some(depth + 1),
        ")" | "]" | "}" => depth.checked_sub(1),
        _ => Some(depth),
    };
    tokens(code).try_fold(0, step) == Some(0)
}

fn covers(root: &SyntaxNode, range: TextRange, wanted: Wanted) -> bool {
    let Some(innermost) = root.covering_element(range).ancestors().next() else { return false };
    let mut exact = innermost.ancestors().take_while(|node| node.text_range() == range);
    match wanted {
        Wanted::Expression => exact.any(|node| ast::Expr::can_cast(node.kind())),
        Wanted::One(kinds, _) => exact.any(|node| kinds.contains(&node.kind())),
        Wanted::Statements => {
            innermost.ancestors().find(|node| node.kind() == BLOCK && node.text_range() != range).is_some_and(|block| {
                let ranges = || block.children().map(|child| child.text_range());
                ranges().any(|it| it.start() == range.start()) && ranges().any(|it| it.end() == range.end())
            })
        }
    }
}
