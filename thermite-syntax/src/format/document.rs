//! A Wadler-style document and its printer: a group goes on one line if it fits, and otherwise breaks all its lines.
//!
//! The document is a flat list with brackets, not a tree, so it is measured and printed in linear time without
//! recursion.

use smol_str::SmolStr;

const WIDTH: usize = 120;
const INDENT: usize = 2;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Op {
    Text(SmolStr),
    Space,
    TwoSpaces,
    /// A space. If a comment ends the line here, the next line is not indented as a continuation.
    AlignedSpace,
    /// A space, or a line break in a broken group.
    Line,
    /// Nothing, or a line break in a broken group.
    SoftLine,
    /// Always a line break, so it breaks the groups around it. Breaks in a row merge into one.
    HardLine,
    BlankLine,
    /// A comma in a broken group.
    TrailingComma,
    /// Stays at the end of the line that holds the text before it.
    TrailingComment(SmolStr),
    OwnLineComment(SmolStr),
    Begin,
    End,
    /// Has an effect only in a broken group.
    Indent,
    Dedent,
    /// A hard line after this does not break the group, which need fit only up to there: `a && match x {`.
    Hug,
    /// The group need fit only up to the next place where a line can end: `forall_in(xs, |x|`.
    HugNextLine,
}

impl Op {
    fn flat_width(&self) -> usize {
        match self {
            Self::Text(text) => text.chars().count(),
            Self::Space | Self::AlignedSpace | Self::Line => 1,
            Self::TwoSpaces => 2,
            _ => 0,
        }
    }

    fn is_hard_line(&self) -> bool {
        matches!(self, Self::HardLine | Self::BlankLine)
    }

    fn ends_line(&self) -> bool {
        self.is_hard_line() || matches!(self, Self::TrailingComment(_) | Self::OwnLineComment(_))
    }

    fn is_content(&self) -> bool {
        self.is_hard_line() || matches!(self, Self::Text(_) | Self::Line | Self::SoftLine)
    }
}

/// What is known of the document from each op onwards.
#[derive(Clone, Copy)]
struct Ahead {
    flat_width: usize,
    /// The width up to the first place where a line can end.
    unbreakable_width: usize,
    next_content: usize,
    next_line_end: usize,
}

fn look_ahead(ops: &[Op]) -> Vec<Ahead> {
    let end = Ahead { flat_width: 0, unbreakable_width: 0, next_content: ops.len(), next_line_end: ops.len() };
    let mut table = vec![end; ops.len() + 1];
    for (index, op) in ops.iter().enumerate().rev() {
        let next = table[index + 1];
        let width = op.flat_width();
        table[index] = Ahead {
            flat_width: next.flat_width + width,
            unbreakable_width: match op {
                _ if op.ends_line() => 0,
                Op::Line | Op::SoftLine => 0,
                Op::TrailingComma => next.unbreakable_width + 1,
                _ => next.unbreakable_width + width,
            },
            next_content: if op.is_content() { index } else { next.next_content },
            next_line_end: if op.ends_line() { index } else { next.next_line_end },
        };
    }
    table
}

/// At the index of each `Begin`, the room that its group needs to stay flat, or `None` if it must break.
fn room_needed(ops: &[Op]) -> Vec<Option<usize>> {
    let ahead = look_ahead(ops);
    let mut room = vec![None; ops.len()];
    let mut open: Vec<(usize, Option<usize>)> = Vec::new();
    let mut last_content = 0;
    for (index, op) in ops.iter().enumerate() {
        match op {
            Op::Begin => open.push((index, None)),
            Op::Hug | Op::HugNextLine => open.last_mut().expect("a hug is in a group").1 = Some(index),
            Op::End => {
                let (begin, hug) = open.pop().expect("groups are balanced");
                let width_to = |end: usize| ahead[begin].flat_width - ahead[end].flat_width;
                // A comment before the group's first text or after its last is not inside it.
                let line_end = ahead[ahead[begin].next_content].next_line_end;
                let width_to_break_after = |end: usize| width_to(end) + ahead[end].unbreakable_width;
                room[begin] = match hug.filter(|&hug| hug < line_end) {
                    Some(hug) if ops[hug] == Op::HugNextLine => Some(width_to_break_after(hug)),
                    _ if line_end > last_content => Some(width_to_break_after(index)),
                    Some(_) if ops[line_end].is_hard_line() => Some(width_to(line_end)),
                    _ => None,
                };
            }
            _ if op.is_content() => last_content = index,
            _ => {}
        }
    }
    room
}

pub(super) enum Ending {
    LastToken,
    LineBreak,
}

pub(super) fn print(ops: &[Op], ending: Ending) -> String {
    let mut printer = Printer::default();
    for (op, room) in ops.iter().zip(room_needed(ops)) {
        printer.run(op, room);
    }
    printer.flush_comment();
    if matches!(ending, Ending::LineBreak) && !printer.out.is_empty() {
        printer.out.push('\n');
    }
    printer.out
}

/// Whitespace that is owed before the next text. It is written late, so that no line ends in a space.
#[derive(Default, Clone, Copy)]
enum Owed {
    #[default]
    Nothing,
    Spaces(usize),
    AlignedSpace,
    Break {
        blank: bool,
        indent: usize,
    },
}

#[derive(Default)]
struct Printer<'d> {
    out: String,
    column: usize,
    indent: usize,
    owed: Owed,
    /// Held back so that a trailing comma can go before it.
    comment: Option<&'d str>,
    /// For each open group, whether it is broken.
    groups: Vec<bool>,
}

impl<'d> Printer<'d> {
    fn run(&mut self, op: &'d Op, room: Option<usize>) {
        let broken = self.groups.last().copied().unwrap_or(true);
        match op {
            Op::Text(text) => self.write(text),
            Op::Line | Op::SoftLine if broken => self.owe_break(false),
            Op::Space => self.owe_space(Owed::Spaces(1)),
            Op::TwoSpaces => self.owe_space(Owed::Spaces(2)),
            Op::AlignedSpace | Op::Line => self.owe_space(Owed::AlignedSpace),
            Op::HardLine => self.owe_break(false),
            Op::BlankLine => self.owe_break(true),
            Op::TrailingComma if broken => {
                self.out.push(',');
                self.column += 1;
            }
            Op::TrailingComment(text) => self.comment = Some(text),
            Op::OwnLineComment(text) => {
                let indent = self.force_break();
                self.write(text);
                self.owed = Owed::Break { blank: false, indent };
            }
            Op::Begin => {
                let column = self.next_column();
                self.groups.push(room.is_none_or(|room| column + room > WIDTH));
            }
            Op::End => _ = self.groups.pop(),
            Op::Indent if broken => self.indent += INDENT,
            Op::Dedent if broken => self.indent -= INDENT,
            Op::SoftLine | Op::TrailingComma | Op::Indent | Op::Dedent | Op::Hug | Op::HugNextLine => {}
        }
    }

    fn owe_space(&mut self, space: Owed) {
        if !matches!(self.owed, Owed::Break { .. }) {
            self.owed = space;
        }
    }

    fn owe_break(&mut self, blank: bool) {
        let blank = blank || matches!(self.owed, Owed::Break { blank: true, .. });
        self.owed = Owed::Break { blank, indent: self.indent };
    }

    /// The indentation of the next line, should this one end here.
    fn break_indent(&self) -> usize {
        match self.owed {
            Owed::Break { indent, .. } => indent,
            Owed::AlignedSpace => self.indent,
            Owed::Nothing | Owed::Spaces(_) => self.indent + INDENT,
        }
    }

    /// Ends the line for a comment's sake, and gives the indentation of the next.
    fn force_break(&mut self) -> usize {
        let indent = self.break_indent();
        self.owed = Owed::Break { blank: matches!(self.owed, Owed::Break { blank: true, .. }), indent };
        indent
    }

    fn next_column(&self) -> usize {
        match self.owed {
            Owed::Nothing if self.comment.is_none() => self.column,
            Owed::Spaces(count) if self.comment.is_none() => self.column + count,
            Owed::AlignedSpace if self.comment.is_none() => self.column + 1,
            _ => self.break_indent(),
        }
    }

    fn flush_comment(&mut self) {
        if let Some(comment) = self.comment.take() {
            self.out.extend([" ", comment]);
            self.force_break();
        }
    }

    fn write(&mut self, text: &str) {
        self.flush_comment();
        self.column = self.next_column() + text.chars().count();
        match std::mem::take(&mut self.owed) {
            Owed::Spaces(count) => self.out.extend(std::iter::repeat_n(' ', count)),
            Owed::AlignedSpace => self.out.push(' '),
            Owed::Break { blank, indent } if !self.out.is_empty() => {
                self.out.push_str(if blank { "\n\n" } else { "\n" });
                self.out.extend(std::iter::repeat_n(' ', indent));
            }
            Owed::Nothing | Owed::Break { .. } => {}
        }
        self.out.push_str(text);
    }
}
