//! The code of the prelude's pure fns. Those that touch the outside have none, and stand for their contracts.

use crate::ir::{Value, builtin::PRELUDE_PREFIX};

pub(super) fn native(name: &str, args: &[Value]) -> Option<Value> {
    let text = |position: usize| args[position].bytes();
    let find = || {
        let (text, wanted) = (text(0), text(1));
        (0..=text.len()).find(|&start| text[start..].starts_with(&wanted))
    };
    Some(match name.strip_prefix(PRELUDE_PREFIX)? {
        "string_starts_with" => Value::Bool(text(0).starts_with(&text(1))),
        "string_ends_with" => Value::Bool(text(0).ends_with(&text(1))),
        "string_contains" => Value::Bool(find().is_some()),
        "string_find" => Value::option(find().map(Value::int)),
        "string_trim" => Value::string(trim(&text(0))),
        "string_split" => Value::seq(text(0).split(|&byte| Value::int(byte) == args[1]).map(Value::string).collect()),
        "unsigned_to_string" | "signed_to_string" => Value::string(args[0].as_int().to_string().as_bytes()),
        "parse_u64" => Value::option(parse(&text(0)).map(Value::int)),
        "print" | "eprint" => Value::unit(),
        _ => return None,
    })
}

fn trim(text: &[u8]) -> &[u8] {
    let is_kept = |byte: &u8| !b" \t\n\r".contains(byte);
    let start = text.iter().position(is_kept).unwrap_or(text.len());
    &text[start..text.iter().rposition(is_kept).map_or(start, |last| last + 1)]
}

fn parse(text: &[u8]) -> Option<u64> {
    str::from_utf8(text).ok().filter(|_| text.iter().all(u8::is_ascii_digit))?.parse().ok()
}
