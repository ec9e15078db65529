//! The entry points of parsing, and the building of a tree from the parser's events.

use rowan::{GreenNode, GreenToken, NodeOrToken, TextRange, TextSize};

use crate::ast::{self, AstNode};
use crate::error::{ErrorKind, ErrorRegion, SyntaxError};
use crate::parser::{Event, Output, Parser};
use crate::{SyntaxKind, SyntaxNode, grammar, lexer, split};

/// No tree has more nodes than this on a path from its root, which bounds every recursive pass over it.
pub const MAX_TREE_DEPTH: usize = 4000;

type GreenElement = NodeOrToken<GreenNode, GreenToken>;

/// A tree whose root is a `SOURCE_FILE` that holds all of the text, and the first error of each item in it.
#[derive(Debug, Clone)]
pub struct Parse {
    green: GreenNode,
    errors: Vec<SyntaxError>,
    missing: Vec<(SyntaxKind, TextSize)>,
}

impl Parse {
    pub fn green(&self) -> &GreenNode {
        &self.green
    }

    pub fn syntax(&self) -> SyntaxNode {
        SyntaxNode::new_root(self.green.clone())
    }

    pub fn tree(&self) -> ast::SourceFile {
        ast::SourceFile::cast(self.syntax()).expect("the root is always a source file")
    }

    /// The first item. There is none in stray text, or when an error comes before the item's keyword.
    pub fn item(&self) -> Option<ast::Item> {
        self.tree().items().next()
    }

    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }

    /// The first error that leaves the tree incomplete. An edit and the formatter pass over the others.
    pub fn fatal_error(&self) -> Option<&SyntaxError> {
        self.errors.iter().find(|error| error.kind != ErrorKind::BareLoop)
    }

    /// The first token of each clause or return type that must be there and is not, with the offset at which it belongs.
    pub fn missing_clauses(&self) -> &[(SyntaxKind, TextSize)] {
        &self.missing
    }

    /// Whether the signature and the contract are complete, so that callers can use them whatever the body holds.
    pub fn header_is_complete(&self) -> bool {
        self.errors.iter().all(|error| error.region == ErrorRegion::Body)
    }
}

/// Rowan's own comparison recurses, with frames too large for the deepest trees on a small stack.
impl PartialEq for Parse {
    fn eq(&self, other: &Self) -> bool {
        let mut pending = vec![(&*self.green, &*other.green)];
        while let Some((left, right)) = pending.pop() {
            if left.kind() != right.kind() || left.children().len() != right.children().len() {
                return false;
            }
            for pair in left.children().zip(right.children()) {
                match pair {
                    (NodeOrToken::Node(left), NodeOrToken::Node(right)) => pending.push((left, right)),
                    (NodeOrToken::Token(left), NodeOrToken::Token(right)) if left == right => {}
                    _ => return false,
                }
            }
        }
        self.errors == other.errors
    }
}

impl Eq for Parse {}

/// Parses the text of one span of [`split`]. Ranges are relative to `text`, and there is at most one error.
pub fn parse_item(text: &str) -> Parse {
    let mut children = Vec::new();
    let (error, missing) = push_item(text, &mut children);
    Parse { green: GreenNode::new(SyntaxKind::SOURCE_FILE.into(), children), errors: Vec::from_iter(error), missing }
}

/// Parses each item of a file as [`parse_item`] would, into one tree.
pub fn parse_file(text: &str) -> Parse {
    let mut children = Vec::new();
    let (mut errors, mut missing) = (Vec::new(), Vec::new());
    let mut end = 0;
    for span in split(text) {
        push_trivia(&text[end..span.range.start().into()], &mut children);
        let (error, lacking) = push_item(&text[span.range], &mut children);
        missing.extend(lacking.into_iter().map(|(keyword, offset)| (keyword, offset + span.range.start())));
        errors.extend(error.map(|error| SyntaxError { range: error.range + span.range.start(), ..error }));
        end = span.range.end().into();
    }
    push_trivia(&text[end..], &mut children);
    Parse { green: GreenNode::new(SyntaxKind::SOURCE_FILE.into(), children), errors, missing }
}

fn push_trivia(text: &str, children: &mut Vec<GreenElement>) {
    children.extend(lexer::lex(text).map(|(kind, text)| GreenToken::new(kind.into(), text).into()));
}

fn push_item(text: &str, children: &mut Vec<GreenElement>) -> (Option<SyntaxError>, Vec<(SyntaxKind, TextSize)>) {
    let mut parser = Parser::new(text, lexer::significant_tokens(text));
    grammar::lone_item(&mut parser);
    let Output { events, error, missing, body_start } = parser.finish();
    let mut builder = TreeBuilder::new(text, children);
    builder.replay(events);
    let too_deep = builder.first_too_deep.map(|range| too_deep(range, body_start));
    let rank = |it: &SyntaxError| (it.region == ErrorRegion::Body, it.kind == ErrorKind::BareLoop, it.range.start());
    ([error, too_deep].into_iter().flatten().min_by_key(rank), missing)
}

fn too_deep(range: TextRange, body_start: Option<TextSize>) -> SyntaxError {
    let in_body = body_start.is_some_and(|start| start <= range.start());
    SyntaxError {
        range,
        message: format!("this chain makes the item more than {MAX_TREE_DEPTH} levels deep"),
        help: Some("name parts of it with `let`, or move them into functions".to_owned()),
        kind: ErrorKind::Limit,
        region: if in_body { ErrorRegion::Body } else { ErrorRegion::Header },
    }
}

/// Stands in for rowan's builder, whose cache hashes whole subtrees recursively.
///
/// Trivia goes to the innermost node that holds the tokens on both sides, so a node starts and ends with a token.
struct TreeBuilder<'a> {
    text: &'a str,
    offset: TextSize,
    children: &'a mut Vec<GreenElement>,
    /// Each open node, with the index of its first child once it has one.
    open: Vec<(SyntaxKind, Option<usize>)>,
    /// Open nodes past the depth limit. They are left out, and their tokens go to the deepest node that fits.
    omitted: usize,
    first_too_deep: Option<TextRange>,
}

impl<'a> TreeBuilder<'a> {
    fn new(text: &'a str, children: &'a mut Vec<GreenElement>) -> Self {
        Self { text, offset: TextSize::new(0), children, open: Vec::new(), omitted: 0, first_too_deep: None }
    }

    fn replay(&mut self, mut events: Vec<Event>) {
        let mut kinds = Vec::new();
        for index in 0..events.len() {
            match events[index] {
                Event::Start { .. } => {
                    let mut next = Some(index);
                    while let Some(Event::Start { kind, parent }) =
                        next.map(|index| std::mem::replace(&mut events[index], Event::Placeholder))
                    {
                        kinds.push(kind);
                        next = parent;
                    }
                    kinds.drain(..).rev().for_each(|kind| self.start(kind));
                }
                Event::Finish => self.finish(),
                Event::Token { kind, range } => self.token(kind, range),
                Event::Placeholder => {}
            }
        }
        push_trivia(&self.text[self.offset.into()..], self.children);
    }

    fn start(&mut self, kind: SyntaxKind) {
        // The root is the one node that is not in `open`.
        if self.open.len() + 1 < MAX_TREE_DEPTH {
            self.open.push((kind, None));
        } else {
            self.omitted += 1;
        }
    }

    fn finish(&mut self) {
        if self.omitted > 0 {
            self.omitted -= 1;
        } else if let Some((kind, Some(first_child))) = self.open.pop() {
            // A node that an error left without a token is dropped.
            let node = GreenNode::new(kind.into(), self.children.drain(first_child..));
            self.children.push(node.into());
        }
    }

    fn token(&mut self, kind: SyntaxKind, range: TextRange) {
        push_trivia(&self.text[TextRange::new(self.offset, range.start())], self.children);
        for (_, first_child) in self.open.iter_mut().rev().take_while(|(_, first_child)| first_child.is_none()) {
            *first_child = Some(self.children.len());
        }
        if self.omitted > 0 {
            self.first_too_deep.get_or_insert(range);
        }
        self.children.push(GreenToken::new(kind.into(), &self.text[range]).into());
        self.offset = range.end();
    }
}
