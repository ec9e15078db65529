//! Values from the text that `show` gives, which is also what a compiled entry prints.

use std::sync::Arc;

use super::variant_name;
use crate::ir::{Definitions, FieldStyle, Int, MapKind, Ty, Value};

const MAX_REPEATS: usize = 1 << 20;
const MAX_DEPTH: u32 = 2_000;

/// It may lie outside its type's range.
pub(crate) fn read(text: &str, ty: &Ty, definitions: &Definitions) -> Option<Value> {
    let mut reader = Reader { rest: text, definitions };
    reader.value(ty, 0).filter(|_| reader.rest.trim().is_empty())
}

struct Reader<'t> {
    rest: &'t str,
    definitions: &'t Definitions,
}

impl<'t> Reader<'t> {
    fn eat(&mut self, token: &str) -> Option<()> {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest)
    }

    /// A number, a name or a path.
    fn word(&mut self) -> &'t str {
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| !c.is_alphanumeric() && !"_:-".contains(c)).unwrap_or(rest.len());
        self.rest = &rest[end..];
        &rest[..end]
    }

    fn value(&mut self, ty: &Ty, depth: u32) -> Option<Value> {
        let depth = Some(depth + 1).filter(|depth| *depth < MAX_DEPTH)?;
        match ty {
            Ty::Bool => self.word().parse().ok().map(Value::Bool),
            Ty::Int(_) | Ty::Param(_) => self.word().parse::<Int>().ok().map(Value::Int),
            Ty::Ref(inner) => self.value(inner, depth),
            Ty::Box(inner) => self.eat("Box::new").and_then(|()| self.list(&[inner], depth))?.pop(),
            Ty::String => self.text(),
            Ty::Slice(element) | Ty::Array(element, _) | Ty::Vec(element) => self.sequence(element, depth),
            Ty::Map(element, _, MapKind::Set) => {
                let elements = self.sequence(element, depth)?;
                self.eat(".to_set()").map(|()| Value::set(elements.parts().iter().cloned()))
            }
            Ty::Map(key, value, MapKind::Map) => {
                let mut entries = self.eat("Map::new()").map(|()| std::collections::BTreeMap::new())?;
                while self.eat(".with").is_some() {
                    let [key, value] = self.list(&[key, value], depth)?.try_into().ok()?;
                    entries.insert(key, value);
                }
                Some(Value::Map(Arc::new(entries)))
            }
            Ty::Tuple(_) | Ty::Struct(..) | Ty::Enum(..) | Ty::Option(_) | Ty::Result(..) => self.data(ty, depth),
        }
    }

    fn list(&mut self, types: &[&Ty], depth: u32) -> Option<Vec<Value>> {
        self.eat("(")?;
        let values = types.iter().map(|ty| self.value(ty, depth).inspect(|_| _ = self.eat(","))).collect();
        self.eat(")").and(values)
    }

    fn data(&mut self, ty: &Ty, depth: u32) -> Option<Value> {
        let (name, variants) = (self.word(), self.definitions.variants(ty));
        let variant = (0..variants.len()).find(|&it| variant_name(ty, it as u32, self.definitions) == name)?;
        let declared = match ty {
            Ty::Struct(owner, _) | Ty::Enum(owner, _) => Some(&self.definitions.types[owner].variants[variant]),
            _ => None,
        };
        let fields = match declared.filter(|declared| declared.style == FieldStyle::Named) {
            Some(declared) => {
                self.eat("{")?;
                let named = |field: &crate::ir::Field| {
                    self.eat(&field.name).and_then(|()| self.eat(":"))?;
                    self.value(&field.ty, depth).inspect(|_| _ = self.eat(","))
                };
                let fields = declared.fields.iter().map(named).collect();
                self.eat("}").and(fields)?
            }
            None if variants[variant].is_empty() && !name.is_empty() => Vec::new(),
            None => self.list(&variants[variant].iter().collect::<Vec<_>>(), depth)?,
        };
        Some(Value::data(variant as u32, fields))
    }

    fn sequence(&mut self, element: &Ty, depth: u32) -> Option<Value> {
        let mut elements = self.eat("[").map(|()| Vec::new())?;
        while self.eat("]").is_none() {
            elements.push(self.value(element, depth)?);
            if elements.len() == 1 && self.eat(";").is_some() {
                elements = vec![elements.remove(0); self.word().parse().ok().filter(|count| *count <= MAX_REPEATS)?];
            }
            self.eat(",");
        }
        Some(Value::seq(elements))
    }

    fn text(&mut self) -> Option<Value> {
        self.eat("\"")?;
        let (mut bytes, mut rest) = (Vec::new(), self.rest.as_bytes());
        loop {
            let (byte, length) = match rest {
                [b'"', ..] => break,
                [b'\\', b'x', digits @ ..] => (u8::from_str_radix(str::from_utf8(digits.get(..2)?).ok()?, 16).ok()?, 4),
                [b'\\', escape, ..] => (b"\n\t\r\0\\\""[b"ntr0\\\"".iter().position(|it| it == escape)?], 2),
                _ => (*rest.first()?, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        self.rest = &self.rest[self.rest.len() - rest.len() + 1..];
        Some(Value::string(&bytes))
    }
}
