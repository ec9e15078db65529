//! Offsets to lines and columns, and back.

use std::sync::Arc;

use rowan::{TextRange, TextSize};

use crate::lexer::BOM;

/// A position as people count it: from 1, with columns in characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineCol {
    pub line: u32,
    pub column: u32,
}

/// The lines of a text. A leading BOM belongs to no line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LineIndex {
    text: Arc<str>,
    starts: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        let first = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
        let starts = [first].into_iter().chain(text.match_indices('\n').map(|(index, _)| index + 1)).collect();
        Self { text, starts }
    }

    /// The empty line after a final line break counts.
    pub fn line_count(&self) -> u32 {
        self.starts.len() as u32
    }

    /// An offset inside a character, or past the end, is moved back to the nearest position.
    pub fn line_col(&self, offset: TextSize) -> LineCol {
        let offset = self.text.floor_char_boundary(offset.into()).max(self.starts[0]);
        let line = self.starts.partition_point(|&start| start <= offset);
        let column = self.text[self.starts[line - 1]..offset].chars().count() + 1;
        LineCol { line: line as u32, column: column as u32 }
    }

    /// A column past the end of its line means that end.
    pub fn offset(&self, position: LineCol) -> Option<TextSize> {
        let range = self.line_range(position.line)?;
        let before = self.text[range].chars().take(position.column.checked_sub(1)? as usize);
        Some(range.start() + before.map(TextSize::of).sum::<TextSize>())
    }

    /// Without the line's CR or LF.
    pub fn line_range(&self, line: u32) -> Option<TextRange> {
        let start = *self.starts.get(line.checked_sub(1)? as usize)?;
        let end = self.starts.get(line as usize).copied().unwrap_or(self.text.len());
        let content = self.text[start..end].trim_end_matches(['\r', '\n']);
        Some(TextRange::at(TextSize::new(start as u32), TextSize::of(content)))
    }

    /// Without the line's CR or LF.
    pub fn line_text(&self, line: u32) -> Option<&str> {
        Some(&self.text[self.line_range(line)?])
    }
}
