//! Offsets to lines and columns, by moving forward through a text.
//!
//! An index of lines would count a column from its line's start each time, which is quadratic on one huge line.

use std::ops::Range;

use super::report::Location;

/// How many bytes of a long line are kept on each side of a position.
const CONTEXT_BYTES: usize = 200;

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub(crate) path: &'a str,
    text: &'a str,
    offset: usize,
    pub(crate) line: u32,
    column: u32,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(path: &'a str, text: &'a str) -> Cursor<'a> {
        Cursor { path, text, offset: text.len() - without_bom(text).len(), line: 1, column: 1 }
    }

    /// An offset behind the cursor leaves it where it is.
    pub(crate) fn moved_to(self, offset: usize) -> Cursor<'a> {
        let offset = self.text.floor_char_boundary(offset).max(self.offset);
        let passed = &self.text[self.offset..offset];
        match passed.rsplit_once('\n') {
            None => Cursor { offset, column: self.column + width(passed), ..self },
            Some((lines, last)) => {
                let line = self.line + 1 + memchr::memchr_iter(b'\n', lines.as_bytes()).count() as u32;
                Cursor { offset, line, column: 1 + width(last), ..self }
            }
        }
    }

    pub(crate) fn locate(self, range: Range<usize>) -> Location {
        let start = self.moved_to(range.start);
        let end = start.moved_to(range.end);
        let (before, after) = self.text.split_at(start.offset);
        let before = without_bom(before);
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..];
        let before = before.rsplit_once('\n').map_or(before, |(_, last)| last);
        let after = &after[..after.floor_char_boundary(CONTEXT_BYTES)];
        let after = after.split_once('\n').map_or(after, |(first, _)| first);
        Location {
            file: self.path.into(),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            source: [before, after].concat().trim_end_matches('\r').into(),
            source_column: start.column - width(before),
        }
    }
}

impl Location {
    /// Its bytes in the text of its file. A column past the end of its line means that end.
    pub fn range_in(&self, text: &str) -> Option<Range<usize>> {
        let offset = |line: u32, column: u32| {
            let rest = match line.checked_sub(2) {
                None => without_bom(text),
                Some(skipped) => &text[memchr::memchr_iter(b'\n', text.as_bytes()).nth(skipped as usize)? + 1..],
            };
            let before = rest.lines().next().unwrap_or_default().chars().take(column.checked_sub(1)? as usize);
            Some(text.len() - rest.len() + before.map(char::len_utf8).sum::<usize>())
        };
        let start = offset(self.line, self.column)?;
        Some(start..offset(self.end_line, self.end_column)?.max(start))
    }
}

fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn width(text: &str) -> u32 {
    text.chars().count() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "\u{feff}aé\tb\r\n\nc";

    #[test]
    fn columns_count_characters_but_not_a_bom() {
        for (c, line, column, source) in [('a', 1, 1, "aé\tb"), ('b', 1, 4, "aé\tb"), ('c', 3, 1, "c")] {
            let offset = TEXT.find(c).unwrap();
            let location = Cursor::new("", TEXT).locate(offset..TEXT.len());
            assert_eq!((location.line, location.column, &*location.source), (line, column, source));
            assert_eq!(location.range_in(TEXT), Some(offset..TEXT.len()));
        }
    }

    #[test]
    fn any_offset_has_a_position() {
        let locations = [0, 5, 99].map(|offset| Cursor::new("", TEXT).locate(offset..offset));
        assert_eq!(locations.map(|at| (at.line, at.column)), [(1, 1), (1, 2), (3, 2)]);
    }
}
