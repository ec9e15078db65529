//! Values as the Thermite expressions that build them.

use alloc::string::String;
use core::fmt::{self, Write};

use super::{shape::Shape, val::Val};

/// From this length on, a sequence of equal elements is written `[x; n]`.
const REPEAT_FROM: usize = 5;
const BRIEF_BYTES: usize = 200;

pub fn show(value: &Val<'_>, shape: Shape<'_>) -> String {
    shown_within(value, shape, usize::MAX)
}

/// For a message.
pub(super) fn show_briefly(value: &Val<'_>, shape: Shape<'_>) -> String {
    shown_within(value, shape, BRIEF_BYTES)
}

fn shown_within(value: &Val<'_>, shape: Shape<'_>, limit: usize) -> String {
    let mut page = Page { text: String::new(), limit };
    if page.value(value, shape).is_err() { page.text + "..." } else { page.text }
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

impl Page {
    fn value(&mut self, value: &Val<'_>, shape: Shape<'_>) -> fmt::Result {
        match (value, shape) {
            (Val::Unspecified(_), _) => self.write_str("unspecified"),
            (_, Shape::Boxed(inner)) => {
                self.write_str("Box::new(")?;
                self.value(value, *inner)?;
                self.write_str(")")
            }
            (Val::Bool(value), _) => write!(self, "{value}"),
            (Val::Int(value), _) => write!(self, "{value}"),
            (Val::Seq(..), Shape::Text) => self.quoted(value),
            (Val::Seq(..), _)
                if value.count() >= REPEAT_FROM && value.between(1, 0).equals(&value.between(0, 1)).is_true() =>
            {
                self.list("[", &value.between(value.count() - 1, 0), shape, &[], "; ")?;
                write!(self, "{}]", value.count())
            }
            (Val::Seq(..), _) => self.list("[", value, shape, &[], "]"),
            (Val::Map(table), _) => {
                self.write_str("Map::new()")?;
                let entry_shape = [shape.of_part(0, 0), shape.of_part(0, 1)];
                table.in_order().into_iter().try_for_each(|(key, value)| {
                    self.list(".with(", &Val::data(0, [key, value]), Shape::Tuple(&entry_shape), &[], ")")
                })
            }
            (Val::Data(variant, _), _) => self.data(value, *variant as usize, shape),
        }
    }

    fn data(&mut self, value: &Val<'_>, variant: usize, shape: Shape<'_>) -> fmt::Result {
        let (path, names) = match shape {
            Shape::Option(_) => (["None", "Some"][variant], None),
            Shape::Result(..) => (["Ok", "Err"][variant], None),
            Shape::Named(definition) => (definition.variants[variant].path, definition.variants[variant].names),
            _ => return self.list("(", value, shape, &[], if value.count() == 1 { ",)" } else { ")" }),
        };
        self.write_str(path)?;
        match names {
            Some([]) => self.write_str(" {}"),
            Some(names) => self.list(" { ", value, shape, names, " }"),
            None if value.count() == 0 => Ok(()),
            None => self.list("(", value, shape, &[], ")"),
        }
    }

    fn list(&mut self, open: &str, value: &Val<'_>, shape: Shape<'_>, names: &[&str], close: &str) -> fmt::Result {
        self.write_str(open)?;
        for (position, (part, shape)) in value.parts_with(shape).enumerate() {
            self.write_str(if position == 0 { "" } else { ", " })?;
            names.get(position).map_or(Ok(()), |name| write!(self, "{name}: "))?;
            self.value(&part, shape)?;
        }
        self.write_str(close)
    }

    fn quoted(&mut self, text: &Val<'_>) -> fmt::Result {
        self.write_char('"')?;
        for byte in text.parts() {
            match if let Val::Int(byte) = byte { byte.low_bits() as u8 } else { 0 } {
                byte @ (b'"' | b'\\') => write!(self, "\\{}", char::from(byte)),
                b'\n' => self.write_str("\\n"),
                b'\t' => self.write_str("\\t"),
                b'\r' => self.write_str("\\r"),
                0 => self.write_str("\\0"),
                byte @ b' '..=b'~' => self.write_char(byte.into()),
                byte => write!(self, "\\x{byte:02x}"),
            }?;
        }
        self.write_char('"')
    }
}
