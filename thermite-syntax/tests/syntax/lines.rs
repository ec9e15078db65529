//! Lines and columns.

use thermite_syntax::{LineCol, LineIndex, TextSize};

const TEXT: &str = "\u{feff}aé\tb\r\n\nc";

#[test]
fn columns_count_characters_but_not_a_bom() {
    let index = LineIndex::new(TEXT);
    for (c, line, column) in [('a', 1, 1), ('b', 1, 4), ('c', 3, 1)] {
        let offset = TextSize::new(TEXT.find(c).unwrap() as u32);
        assert_eq!(index.line_col(offset), LineCol { line, column });
        assert_eq!(index.offset(LineCol { line, column }), Some(offset));
    }
}

#[test]
fn any_offset_has_a_position() {
    let index = LineIndex::new(TEXT);
    let positions = [0, 5, 99].map(|offset| index.line_col(TextSize::new(offset))).map(|at| (at.line, at.column));
    assert_eq!(positions, [(1, 1), (1, 2), (3, 2)]);
}

#[test]
fn a_line_has_no_line_ending() {
    let index = LineIndex::new(TEXT);
    assert_eq!([0, 1, 2, 3, 4].map(|line| index.line_text(line)), [None, Some("aé\tb"), Some(""), Some("c"), None]);
}
