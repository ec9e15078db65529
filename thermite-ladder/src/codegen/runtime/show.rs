//! Values as text: as the Thermite expressions that build them, or as Rust's `Debug` would derive it.
//!
//! Nothing here recurses on a value.

use alloc::{borrow::Cow, format, string::String, vec::Vec};
use core::fmt::{self, Write};

use super::{shape::Shape, val::Val};

/// From this length on, a sequence of equal elements is written `[x; n]`.
const REPEAT_FROM: usize = 5;
const BRIEF_BYTES: usize = 200;

/// With the fields of opaque structs, so only for code that may read them.
pub fn show(value: &Val<'_>, shape: Shape<'_>) -> String {
    shown_within(value, shape, Notation::Revealing, usize::MAX)
}

/// With `Name { .. }` for an opaque struct.
pub fn show_outside(value: &Val<'_>, shape: Shape<'_>) -> String {
    shown_within(value, shape, Notation::Hiding, usize::MAX)
}

/// For a message.
pub(super) fn show_briefly(value: &Val<'_>, shape: Shape<'_>) -> String {
    shown_within(value, shape, Notation::Hiding, BRIEF_BYTES)
}

pub fn debug(value: &Val<'_>, shape: Shape<'_>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let notation = if out.alternate() { Notation::PrettyDebug } else { Notation::Debug };
    Writer { out, notation, closers: Vec::new() }.value(value.clone(), shape)
}

fn shown_within(value: &Val<'_>, shape: Shape<'_>, notation: Notation, limit: usize) -> String {
    let mut page = Page { text: String::new(), limit };
    let written = Writer { out: &mut page, notation, closers: Vec::new() }.value(value.clone(), shape);
    if written.is_err() { page.text + "..." } else { page.text }
}

/// Fails once it is full.
struct Page {
    text: String,
    limit: usize,
}

impl Write for Page {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        (self.text.len() < self.limit).then(|| self.text.push_str(more)).ok_or(fmt::Error)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Revealing,
    Hiding,
    Debug,
    PrettyDebug,
}

/// The parts of a value that are still to be written.
struct List<'a, 's> {
    parts: Val<'a>,
    shape: Shape<'s>,
    names: &'static [&'static str],
    next: usize,
    /// How many brackets are open between its parts.
    depth: usize,
}

struct Writer<'o> {
    out: &'o mut dyn Write,
    notation: Notation,
    /// What ends each bracket that is open.
    closers: Vec<Cow<'static, str>>,
}

impl Writer<'_> {
    fn is_debug(&self) -> bool {
        matches!(self.notation, Notation::Debug | Notation::PrettyDebug)
    }

    fn value(&mut self, value: Val<'_>, shape: Shape<'_>) -> fmt::Result {
        let mut lists = Vec::from_iter(self.start(value, shape)?);
        while let Some(list) = lists.pop() {
            self.close_down_to(list.depth)?;
            self.introduce_next(&list)?;
            let variant = if let Val::Data(variant, _) = list.parts { variant } else { 0 };
            let (part, shape) = (list.parts.part(list.next), list.shape.of_part(variant, list.next));
            if list.next + 1 < list.parts.count() {
                lists.push(List { next: list.next + 1, ..list });
            }
            lists.extend(self.start(part, shape)?);
        }
        self.close_down_to(0)
    }

    /// Writes a value up to its first part.
    fn start<'a, 's>(&mut self, value: Val<'a>, mut shape: Shape<'s>) -> Result<Option<List<'a, 's>>, fmt::Error> {
        while let Shape::Boxed(inner) = shape {
            if !self.is_debug() && value.is_specified() {
                self.out.write_str("Box::new(")?;
                self.closers.push(")".into());
            }
            shape = *inner;
        }
        let (is_debug, count) = (self.is_debug(), value.count());
        let (mut parts, mut names) = (value.listed(), &[][..]);
        let (open, close): (_, Cow<str>) = match (&value, shape) {
            (Val::Unspecified(_), _) => ("unspecified", "".into()),
            (Val::Bool(value), _) => return write!(self.out, "{value}").map(|()| None),
            (Val::Int(value), _) => return write!(self.out, "{value}").map(|()| None),
            (Val::Seq(..), Shape::Text) if !is_debug => return self.quoted(&value).map(|()| None),
            (Val::Seq(..), _)
                if !is_debug && count >= REPEAT_FROM && value.between(1, 0).equals(&value.between(0, 1)).is_true() =>
            {
                parts = value.between(count - 1, 0);
                ("[", format!("; {count}]").into())
            }
            (Val::Seq(..), _) => ("[", "]".into()),
            (Val::Map(_), Shape::Set(element)) => {
                (parts, shape) = (Val::seq(value.parts().step_by(2)), Shape::Seq(element));
                if is_debug { ("{", "}".into()) } else { ("[", "].to_set()".into()) }
            }
            (Val::Map(_), _) if is_debug => ("{", "}".into()),
            (Val::Map(_), _) => (if count == 0 { "Map::new(" } else { "Map::new().with(" }, ")".into()),
            (Val::Data(..), Shape::Named(definition))
                if definition.is_opaque && self.notation != Notation::Revealing =>
            {
                return write!(self.out, "{} {{ .. }}", definition.variants[0].path).map(|()| None);
            }
            (Val::Data(variant, _), _) => {
                let (path, declared) = constructor(shape, *variant as usize);
                self.out.write_str(if is_debug { path.rsplit(':').next().unwrap_or(path) } else { path })?;
                names = declared.unwrap_or_default();
                match (declared, count) {
                    (Some(_), 0) if !is_debug => (" {", "}".into()),
                    (_, 0) if !path.is_empty() => return Ok(None),
                    (Some(_), _) => (" { ", " }".into()),
                    (None, 1) if path.is_empty() => ("(", ",)".into()),
                    (None, _) => ("(", ")".into()),
                }
            }
        };
        if count == 0 {
            return write!(self.out, "{open}{close}").map(|()| None);
        }
        self.out.write_str(if self.notation == Notation::PrettyDebug { open.trim_end() } else { open })?;
        self.closers.push(close);
        Ok(Some(List { parts, shape, names, next: 0, depth: self.closers.len() }))
    }

    fn introduce_next(&mut self, list: &List<'_, '_>) -> fmt::Result {
        let is_map = matches!(list.shape, Shape::Map(..));
        match list.next {
            next if is_map && next % 2 == 1 => self.out.write_str(if self.is_debug() { ": " } else { ", " }),
            next if self.notation == Notation::PrettyDebug => self.break_line(if next == 0 { "" } else { "," }),
            0 => Ok(()),
            _ => self.out.write_str(if is_map && !self.is_debug() { ").with(" } else { ", " }),
        }?;
        list.names.get(list.next).map_or(Ok(()), |name| write!(self.out, "{name}: "))
    }

    fn close_down_to(&mut self, depth: usize) -> fmt::Result {
        while self.closers.len() > depth
            && let Some(close) = self.closers.pop()
        {
            if self.notation == Notation::PrettyDebug {
                self.break_line(",")?;
                self.out.write_str(close.trim_start_matches([',', ' ']))?;
            } else {
                self.out.write_str(&close)?;
            }
        }
        Ok(())
    }

    fn break_line(&mut self, end: &str) -> fmt::Result {
        writeln!(self.out, "{end}")?;
        self.closers.iter().try_for_each(|_| self.out.write_str("    "))
    }

    fn quoted(&mut self, text: &Val<'_>) -> fmt::Result {
        self.out.write_char('"')?;
        for byte in text.parts() {
            match if let Val::Int(byte) = byte { byte.low_bits() as u8 } else { 0 } {
                byte @ (b'"' | b'\\') => write!(self.out, "\\{}", char::from(byte)),
                b'\n' => self.out.write_str("\\n"),
                b'\t' => self.out.write_str("\\t"),
                b'\r' => self.out.write_str("\\r"),
                0 => self.out.write_str("\\0"),
                byte @ b' '..=b'~' => self.out.write_char(byte.into()),
                byte => write!(self.out, "\\x{byte:02x}"),
            }?;
        }
        self.out.write_char('"')
    }
}

/// A variant's path, which a tuple lacks, and the names of its fields if they stand in braces.
fn constructor(shape: Shape<'_>, variant: usize) -> (&'static str, Option<&'static [&'static str]>) {
    match shape {
        Shape::Option(_) => (["None", "Some"][variant], None),
        Shape::Result(..) => (["Ok", "Err"][variant], None),
        Shape::Named(definition) => (definition.variants[variant].path, definition.variants[variant].names),
        _ => ("", None),
    }
}
