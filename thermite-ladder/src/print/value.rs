//! Values as the Thermite expressions that build them.

use std::fmt::Write;

use crate::ir::{Definitions, FieldStyle, MapKind, Ty, Value};

/// From this length on, a sequence of equal elements is written `[x; n]`.
const REPEAT_FROM: usize = 5;

pub(crate) fn show(value: &Value, ty: &Ty, definitions: &Definitions) -> String {
    match (value, ty) {
        (_, Ty::Ref(inner)) => show(value, inner, definitions),
        (_, Ty::Box(inner)) => format!("Box::new({})", show(value, inner, definitions)),
        (Value::Bool(value), _) => value.to_string(),
        (Value::Int(value), _) => value.to_string(),
        (Value::Seq(_), Ty::String) => quoted(&value.bytes()),
        (Value::Seq(elements), _) => {
            let element = |value| show(value, ty.element().unwrap_or(ty), definitions);
            if elements.len() >= REPEAT_FROM && elements.iter().all(|each| *each == elements[0]) {
                return format!("[{}; {}]", element(&elements[0]), elements.len());
            }
            format!("[{}]", elements.iter().map(element).collect::<Vec<_>>().join(", "))
        }
        (Value::Map(entries), Ty::Map(element, _, MapKind::Set)) => {
            format!(
                "[{}].to_set()",
                entries.keys().map(|it| show(it, element, definitions)).collect::<Vec<_>>().join(", ")
            )
        }
        (Value::Map(entries), _) => entries.iter().fold("Map::new()".to_owned(), |map, (key, value)| {
            let types = ty.arguments();
            format!("{map}.with({}, {})", show(key, types[0], definitions), show(value, types[1], definitions))
        }),
        (Value::Data(variant, fields), _) => {
            let types = &definitions.variants(ty)[*variant as usize];
            let fields = fields.iter().zip(types).map(|(field, ty)| show(field, ty, definitions));
            construct(ty, *variant, (0..).zip(fields).collect(), None, definitions)
        }
    }
}

pub(super) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => text.extend(['\\', byte.into()]),
            b'\n' => text.push_str("\\n"),
            b'\t' => text.push_str("\\t"),
            b'\r' => text.push_str("\\r"),
            0 => text.push_str("\\0"),
            b' '..=b'~' => text.push(byte.into()),
            _ => write!(text, "\\x{byte:02x}").expect("a String takes any text"),
        }
    }
    text + "\""
}

pub(crate) fn variant_name(ty: &Ty, variant: u32, definitions: &Definitions) -> String {
    match ty.peeled() {
        Ty::Option(_) => ["None", "Some"][variant as usize].to_owned(),
        Ty::Result(..) => ["Ok", "Err"][variant as usize].to_owned(),
        Ty::Enum(name, _) => format!("{name}::{}", definitions.types[name].variants[variant as usize].name),
        Ty::Struct(name, _) => name.trim_start_matches(crate::ir::builtin::PRELUDE_PREFIX).to_string(),
        _ => String::new(),
    }
}

pub(super) fn construct(
    ty: &Ty,
    variant: u32,
    fields: Vec<(u32, String)>,
    base: Option<String>,
    definitions: &Definitions,
) -> String {
    let name = variant_name(ty, variant, definitions);
    if let Ty::Struct(owner, _) | Ty::Enum(owner, _) = ty.peeled()
        && let declared = &definitions.types[owner].variants[variant as usize]
        && declared.style == FieldStyle::Named
    {
        let fields =
            fields.iter().map(|(position, text)| format!("{}: {text}", declared.fields[*position as usize].name));
        let fields: Vec<String> = fields.chain(base.map(|base| format!("..{base}"))).collect();
        return if fields.is_empty() { format!("{name} {{}}") } else { format!("{name} {{ {} }}", fields.join(", ")) };
    }
    let fields: Vec<String> = fields.into_iter().map(|(_, text)| text).collect();
    match fields.as_slice() {
        [] if !name.is_empty() => name,
        [only] if name.is_empty() => format!("({only},)"),
        _ => format!("{name}({})", fields.join(", ")),
    }
}
