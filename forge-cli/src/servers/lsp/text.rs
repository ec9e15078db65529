//! The protocol's positions, which count UTF-16 units, and its URIs.

use std::{
    collections::HashMap,
    ffi::OsString,
    ops,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use lsp_types::{Position, Range, Uri};
use percent_encoding::{AsciiSet, percent_decode_str, percent_encode};
use serde_json::Value;
use thermite_db::{Location, ide::Span};

use crate::output::render::ESCAPED_IN_A_PATH;

/// `None` for a document that is no file.
pub(super) fn path_of(uri: &Uri) -> Option<PathBuf> {
    let is_file = uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file"));
    is_file.then(|| OsString::from_vec(percent_decode_str(uri.path().as_str()).collect()).into())
}

/// Escapes what some editors leave raw in a file's URI, such as brackets, in a message's `uri` fields.
pub(super) fn mend_uris(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            if let Some(Value::String(uri)) =
                fields.get_mut("uri").filter(|it| it.as_str().is_some_and(|it| it.parse::<Uri>().is_err()))
            {
                *uri = mended(uri);
            }
            fields.values_mut().for_each(mend_uris);
        }
        Value::Array(elements) => elements.iter_mut().for_each(mend_uris),
        _ => {}
    }
}

pub(super) fn mended(uri: &str) -> String {
    const ILLEGAL: &AsciiSet = &ESCAPED_IN_A_PATH.remove(b':').remove(b'%');
    percent_encode(uri.as_bytes(), ILLEGAL).to_string()
}

pub(super) fn uri_of(path: &Path) -> Uri {
    let path = std::path::absolute(path).unwrap_or_else(|_| Path::new("/").join(path));
    format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED_IN_A_PATH))
        .parse()
        .expect("all else is escaped")
}

/// A text with the starts of its lines.
pub(super) struct Lines {
    text: Arc<str>,
    starts: Vec<usize>,
}

/// The starts that follow a line break in `range`. A lone carriage return is one too.
fn starts_after(text: &str, range: ops::Range<usize>) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\r', b'\n', &bytes[range.clone()]).map(move |at| range.start + at + 1);
    ends.filter(|end| bytes[end - 1] == b'\n' || bytes.get(*end) != Some(&b'\n'))
}

impl Lines {
    pub(super) fn new(text: Arc<str>) -> Lines {
        Lines { starts: [0].into_iter().chain(starts_after(&text, 0..text.len())).collect(), text }
    }

    /// It looks for line breaks only in the new text, and in the byte before.
    pub(super) fn replaced(&self, range: ops::Range<usize>, new: &str) -> Lines {
        let text: Arc<str> = [&self.text[..range.start], new, &self.text[range.end..]].concat().into();
        let before = &self.starts[..self.starts.partition_point(|start| *start < range.start).max(1)];
        let within = starts_after(&text, range.start.saturating_sub(1)..range.start + new.len());
        let after = self.starts[self.starts.partition_point(|start| *start <= range.end)..].iter();
        let after = after.map(|start| start - range.len() + new.len());
        Lines { starts: before.iter().copied().chain(within).chain(after).collect(), text }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        Position::new(line as u32, self.text[self.starts[line]..offset].encode_utf16().count() as u32)
    }

    pub(super) fn range(&self, range: &ops::Range<usize>) -> Range {
        Range::new(self.position(range.start), self.position(range.end))
    }

    /// A position past the end of its line, or of the text, means that end.
    pub(super) fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let mut units = 0;
        let is_reached = |c: char| {
            units += c.len_utf16();
            matches!(c, '\r' | '\n') || units > position.character as usize
        };
        self.text[start..].find(is_reached).map_or(self.text.len(), |length| start + length)
    }

    pub(super) fn offsets(&self, range: Range) -> ops::Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    /// The end of the line that a report gives this number.
    pub(super) fn end_of(&self, line: u32) -> Position {
        self.position(self.offset(Position::new(line.saturating_sub(1), u32::MAX)))
    }

    /// A report does not count a lone carriage return as a line break, so its lines are not these.
    pub(super) fn locate(&self, location: &Location) -> Range {
        self.range(&location.range_in(&self.text).unwrap_or(self.text.len()..self.text.len()))
    }
}

/// The files of one state of a package.
pub(super) struct Files {
    pub(super) root: PathBuf,
    pub(super) texts: HashMap<String, (Arc<str>, OnceLock<Arc<Lines>>)>,
    /// Those that the editor has open, with its own URI and its version.
    pub(super) open: HashMap<String, (Uri, i32)>,
}

impl Files {
    pub(super) fn lines(&self, file: &str) -> Option<&Lines> {
        self.texts.get(file).map(|(text, lines)| &**lines.get_or_init(|| Lines::new(text.clone()).into()))
    }

    pub(super) fn uri(&self, file: &str) -> Uri {
        // An editor would take a path with `..` for another document than the one that it has open.
        let plain = |path: PathBuf| file.starts_with("..").then(|| path.canonicalize().ok()).flatten().unwrap_or(path);
        self.open.get(file).map_or_else(|| uri_of(&plain(self.root.join(file))), |(uri, _)| uri.clone())
    }

    /// A finding may also lie in `forge.toml` or in Rust, of which only the line is at hand.
    pub(super) fn range(&self, location: &Location) -> Range {
        let position = |line: u32, column: u32| Position::new(line.saturating_sub(1), column.saturating_sub(1));
        let roughly =
            || Range::new(position(location.line, location.column), position(location.end_line, location.end_column));
        self.lines(&location.file).map_or_else(roughly, |lines| lines.locate(location))
    }

    pub(super) fn place(&self, span: &Span) -> Option<lsp_types::Location> {
        Some(lsp_types::Location::new(self.uri(&span.file), self.lines(&span.file)?.range(&span.range)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_and_every_kind_of_line_break() {
        let lines = Lines::new("é😀x\r\ny\rz\n".into());
        for (offset, line, character) in [(2, 0, 1), (6, 0, 3), (7, 0, 4), (9, 1, 0), (11, 2, 0), (13, 3, 0)] {
            assert_eq!(lines.position(offset), Position::new(line, character));
            assert_eq!(lines.offset(Position::new(line, character)), offset);
        }
        let outside = [(0, 2), (0, 99), (99, 0)].map(|(line, character)| lines.offset(Position::new(line, character)));
        assert_eq!(outside, [2, 7, 13]);
    }

    #[test]
    fn every_replacement_gives_the_lines_of_its_text() {
        let lines = Lines::new("a\r\n\rb\n\n".into());
        let ranges = (0..=7).flat_map(|end| (0..=end).map(move |start| start..end));
        for (range, new) in ranges.flat_map(|range| ["", "\n", "\r", "x\ny", "\n\r"].map(|new| (range.clone(), new))) {
            let replaced = lines.replaced(range.clone(), new);
            assert_eq!(replaced.starts, Lines::new(replaced.text.clone()).starts, "{range:?} {new:?}");
        }
    }

    #[test]
    fn any_path_survives_as_a_uri() {
        let path = Path::new("/a b/100%/é#?.th");
        assert_eq!(path_of(&uri_of(path)).as_deref(), Some(path));
        assert_eq!(path_of(&"untitled:Untitled-1".parse().unwrap()), None);
    }
}
