//! Bytes to text, or to a finding that says why they are none.

use std::{
    fs,
    io::{self, Read},
    path::Path,
    sync::Arc,
};

use crate::base::{
    position::Cursor,
    report::{Finding, FindingKind},
};

const MAX_FILE_BYTES: usize = 64 << 20;

pub(crate) type Contents = Result<Arc<str>, Box<Finding>>;

/// A fault of a file as a whole.
pub(crate) fn file_fault(kind: FindingKind, name: &str, message: impl Into<String>) -> Finding {
    Finding::new(kind, message).at(Cursor::new(name, "").locate(0..0))
}

pub(super) fn unreadable(name: &str, why: impl std::fmt::Display) -> Finding {
    file_fault(FindingKind::Package, name, format!("cannot read `{name}`: {why}"))
}

pub(super) fn read(path: &Path, name: &str) -> io::Result<Contents> {
    // Opening a FIFO would block, and a device may never end.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES as u64 {
        return Ok(Err(too_large(name).into()));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    fs::File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(decode(name, &bytes))
}

pub(crate) fn decode(name: &str, bytes: &[u8]) -> Contents {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(too_large(name).into());
    }
    if is_utf16(bytes) {
        let fault = file_fault(FindingKind::Syntax, name, "this file is UTF-16, not UTF-8");
        return Err(fault.suggesting("save it as UTF-8").into());
    }
    let up_to_a_fault = |_| bytes.utf8_chunks().next().map_or(("", &[][..]), |chunk| (chunk.valid(), chunk.invalid()));
    let (text, invalid) = str::from_utf8(bytes).map_or_else(up_to_a_fault, |text| (text, &[]));
    let (offset, message, suggestion) = match (text.find('\0'), invalid) {
        (None, []) => match lone_carriage_return(text) {
            Some(offset) => {
                (offset, "this line ends in a CR with no LF".into(), "save it with LF or CRLF line endings")
            }
            None => return Ok(text.into()),
        },
        (Some(offset), _) => (offset, "this file is not text: it holds a NUL byte".into(), "in a string, write `\\0`"),
        (None, [byte, ..]) => {
            (text.len(), format!("this file is not UTF-8: it holds the byte {byte:#04x}"), "save it as UTF-8")
        }
    };
    let location = Cursor::new(name, &text[..offset]).locate(offset..offset);
    Err(Finding::new(FindingKind::Syntax, message).at(location).suggesting(suggestion).into())
}

/// An editor shows one as a line break, but a comment would run on past it and hide the code that follows.
fn lone_carriage_return(text: &str) -> Option<usize> {
    let mut offsets = text.match_indices('\r').map(|(offset, _)| offset);
    offsets.find(|offset| !matches!(text.as_bytes().get(offset + 1), None | Some(b'\r' | b'\n')))
}

/// By its byte order mark, or else by ASCII characters that alternate with NULs.
fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..])
}

fn too_large(name: &str) -> Finding {
    file_fault(FindingKind::Limit, name, format!("this file is larger than {} MB", MAX_FILE_BYTES >> 20))
        .suggesting("split it into several files")
}
