//! The parser's core: a cursor over tokens that records events, for the grammar to drive.
//!
//! There is no recovery inside an item. After the first error the cursor reads as the end of input, so every rule
//! returns and completes its node, and the tree keeps the shape of what came before.

mod marker;

use rowan::{TextRange, TextSize};

pub(crate) use self::marker::{CompletedMarker, Event};
use crate::SyntaxKind::{self, *};
use crate::error::{Complaint, ErrorKind, ErrorRegion, SyntaxError};
use crate::lexer::Token;

/// How deeply brackets, prefix operators, closures, types and patterns may nest.
pub const MAX_NESTING: usize = 256;

pub(crate) struct Parser<'t> {
    text: &'t str,
    tokens: Vec<Token>,
    /// For each opening bracket, the index of the bracket that closes it.
    closers: Vec<Option<usize>>,
    position: usize,
    previous: TextRange,
    events: Vec<Event>,
    error: Option<SyntaxError>,
    missing: Vec<(SyntaxKind, TextSize)>,
    stopped: bool,
    nesting: usize,
    body_start: Option<TextSize>,
    pub(crate) context: Context,
}

/// What the enclosing constructs allow.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    pub(crate) in_loop_block: bool,
    pub(crate) may_diverge: bool,
}

pub(crate) struct Output {
    pub(crate) events: Vec<Event>,
    pub(crate) error: Option<SyntaxError>,
    pub(crate) missing: Vec<(SyntaxKind, TextSize)>,
    pub(crate) body_start: Option<TextSize>,
}

impl<'t> Parser<'t> {
    pub(crate) fn new(text: &'t str, tokens: Vec<Token>) -> Self {
        Self {
            text,
            closers: match_brackets(&tokens),
            tokens,
            position: 0,
            previous: TextRange::default(),
            events: Vec::new(),
            error: None,
            missing: Vec::new(),
            stopped: false,
            nesting: 0,
            body_start: None,
            context: Context::default(),
        }
    }

    pub(crate) fn finish(self) -> Output {
        Output { events: self.events, error: self.error, missing: self.missing, body_start: self.body_start }
    }

    fn token(&self, n: usize) -> Option<&Token> {
        self.tokens.get(self.position + n).filter(|_| !self.stopped)
    }

    pub(crate) fn nth(&self, n: usize) -> SyntaxKind {
        self.token(n).map_or(EOF, |token| token.kind)
    }

    pub(crate) fn nth_text(&self, n: usize) -> &'t str {
        self.token(n).map_or("", |token| &self.text[token.range])
    }

    pub(crate) fn nth_starts_line(&self, n: usize) -> bool {
        self.token(n).is_some_and(|token| token.starts_line)
    }

    /// Whether nothing stands between the token `n` ahead and the next.
    pub(crate) fn nth_is_joint(&self, n: usize) -> bool {
        self.token(n).zip(self.token(n + 1)).is_some_and(|(a, b)| a.range.end() == b.range.start())
    }

    /// How far ahead the token after the bracket group that opens `n` ahead is.
    pub(crate) fn after_group(&self, n: usize) -> Option<usize> {
        Some((*self.closers.get(self.position + n)?)? + 1 - self.position)
    }

    pub(crate) fn current(&self) -> SyntaxKind {
        self.nth(0)
    }

    pub(crate) fn at(&self, kind: SyntaxKind) -> bool {
        self.current() == kind
    }

    pub(crate) fn at_word(&self, word: &str) -> bool {
        self.nth_text(0) == word
    }

    /// The range of the current token, or of the last one at the end of input.
    pub(crate) fn range(&self) -> TextRange {
        self.token(0).map_or(self.previous, |token| token.range)
    }

    pub(crate) fn previous_range(&self) -> TextRange {
        self.previous
    }

    pub(crate) fn tokens_consumed(&self) -> usize {
        self.position
    }

    pub(crate) fn bump(&mut self) {
        self.bump_as(self.current());
    }

    pub(crate) fn bump_as(&mut self, kind: SyntaxKind) {
        if let Some(&Token { range, .. }) = self.token(0) {
            self.push_token(kind, range);
            self.position += 1;
        }
    }

    /// Consumes only the first character of a token such as `>>` or `&&`, and leaves the rest as a `rest`.
    pub(crate) fn bump_first_character(&mut self, first: SyntaxKind, rest: SyntaxKind) {
        let Some(&Token { range, .. }) = self.token(0) else { return };
        let middle = range.start() + TextSize::new(1);
        self.push_token(first, TextRange::new(range.start(), middle));
        self.tokens[self.position] =
            Token { kind: rest, range: TextRange::new(middle, range.end()), starts_line: false };
    }

    fn push_token(&mut self, kind: SyntaxKind, range: TextRange) {
        self.events.push(Event::Token { kind, range });
        self.previous = range;
    }

    pub(crate) fn eat(&mut self, kind: SyntaxKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    /// Puts the tokens that no rule consumed into an `ERROR` node.
    pub(crate) fn bump_remainder(&mut self) {
        self.stopped = false;
        if !self.at(EOF) {
            let remainder = self.start();
            while !self.at(EOF) {
                self.bump();
            }
            remainder.complete(self, ERROR);
        }
    }

    /// Notes that the item's header is complete: errors from here on are in its body.
    pub(crate) fn enter_body(&mut self) {
        if !self.stopped {
            self.body_start.get_or_insert(self.range().start());
        }
    }

    pub(crate) fn has_error(&self) -> bool {
        self.error.is_some()
    }

    /// Records an error and parses on.
    pub(crate) fn report(&mut self, range: TextRange, complaint: Complaint) {
        self.record(ErrorKind::Syntax, range, complaint);
    }

    /// Records that the clause which starts with this token belongs here, and parses on.
    pub(crate) fn lack(&mut self, keyword: SyntaxKind, range: TextRange, complaint: Complaint) {
        if !self.stopped {
            let is_of_a_loop = matches!(keyword, SyntaxKind::INV_KW | SyntaxKind::DEC_KW) && self.body_start.is_some();
            self.missing.push((keyword, self.previous.end()));
            self.record(if is_of_a_loop { ErrorKind::BareLoop } else { ErrorKind::Syntax }, range, complaint);
        }
    }

    /// Records an error and stops.
    pub(crate) fn fail_at(&mut self, range: TextRange, complaint: Complaint) {
        self.report(range, complaint);
        self.stopped = true;
    }

    /// Records an error at the current token and stops.
    pub(crate) fn fail(&mut self, message: impl Into<String>, help: impl Into<String>) {
        self.fail_at(self.range(), Complaint::new(message, help));
    }

    fn record(&mut self, kind: ErrorKind, range: TextRange, Complaint { message, help }: Complaint) {
        let region = if self.body_start.is_some() { ErrorRegion::Body } else { ErrorRegion::Header };
        self.error.take_if(|first| first.kind == ErrorKind::BareLoop && kind != ErrorKind::BareLoop);
        self.error.get_or_insert(SyntaxError { range, message, help, kind, region });
    }

    /// Runs `rule` one level deeper. Every cycle in the grammar passes through here, which bounds the stack.
    pub(crate) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        if self.nesting > MAX_NESTING {
            self.fail_too_deep();
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    fn fail_too_deep(&mut self) {
        let message = format!("this is nested more than {MAX_NESTING} levels deep");
        let complaint = Complaint::new(message, "name the inner parts with `let`, or move them into a function");
        self.record(ErrorKind::Limit, self.range(), complaint);
        self.stopped = true;
    }

    pub(crate) fn with_loop_block<T>(&mut self, in_loop_block: bool, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context.in_loop_block, in_loop_block);
        let result = rule(self);
        self.context.in_loop_block = outer;
        result
    }
}

/// Lets lookahead step over a group in constant time.
fn match_brackets(tokens: &[Token]) -> Vec<Option<usize>> {
    let mut closers = vec![None; tokens.len()];
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            L_PAREN | L_BRACK | L_BRACE | POUND_BRACK => open.push(index),
            R_PAREN | R_BRACK | R_BRACE => {
                if let Some(opener) = open.pop() {
                    closers[opener] = Some(index);
                }
            }
            _ => {}
        }
    }
    closers
}
