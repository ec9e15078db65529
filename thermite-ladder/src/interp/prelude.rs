//! The code of the prelude's pure fns. Those that touch the outside have none, and stand for their contracts.

use crate::ir::{Value, builtin::PRELUDE_PREFIX};

/// The result, and then the final value of each `&mut` argument.
pub(super) fn native(name: &str, args: &[Value]) -> Option<Vec<Value>> {
    let name = name.strip_prefix(PRELUDE_PREFIX)?;
    of_text(name, args)
        .map(|result| vec![result])
        .or_else(|| of_a_reader(name, args))
        .or_else(|| of_a_writer(name, args))
}

fn of_a_reader(name: &str, args: &[Value]) -> Option<Vec<Value>> {
    let method = name.strip_prefix("reader_")?;
    let [unread, chunk] = args[0].parts() else { return None };
    let unread = unread.parts();
    let at_most = |count: &Value| usize::try_from(count.as_int()).map_or(unread.len(), |it| it.min(unread.len()));
    let next = &unread[..if *chunk == Value::int(0) { unread.len() } else { at_most(chunk) }];
    let (result, taken) = match method {
        "read" => (Value::seq(next.to_vec()), next.len()),
        "peek" => (Value::seq(next.to_vec()), 0),
        "read_byte" => (Value::option(unread.first().cloned()), unread.len().min(1)),
        "skip" => (Value::unit(), at_most(&args[1])),
        _ => return None,
    };
    Some(vec![result, Value::data(0, vec![Value::seq(unread[taken..].to_vec()), chunk.clone()])])
}

fn of_a_writer(name: &str, args: &[Value]) -> Option<Vec<Value>> {
    let added = match name.strip_prefix("writer_")? {
        "write" => args[1].parts(),
        "write_byte" => &args[1..],
        "flush" => &[],
        _ => return None,
    };
    Some(vec![Value::unit(), Value::data(0, vec![Value::seq([args[0].parts()[0].parts(), added].concat())])])
}

fn of_text(name: &str, args: &[Value]) -> Option<Value> {
    let text = |position: usize| args[position].bytes();
    let find = || {
        let (text, wanted) = (text(0), text(1));
        (0..=text.len()).find(|&start| text[start..].starts_with(&wanted))
    };
    Some(match name {
        "string_starts_with" => Value::Bool(text(0).starts_with(&text(1))),
        "string_ends_with" => Value::Bool(text(0).ends_with(&text(1))),
        "string_contains" => Value::Bool(find().is_some()),
        "string_find" => Value::option(find().map(Value::int)),
        "string_trim" => Value::string(trim(&text(0))),
        "string_split" => Value::seq(text(0).split(|&byte| Value::int(byte) == args[1]).map(Value::string).collect()),
        "unsigned_to_string" | "signed_to_string" => Value::string(args[0].as_int().to_string().as_bytes()),
        "parse_u64" => Value::option(parse(&text(0)).map(Value::int)),
        "print" | "eprint" => Value::unit(),
        "text_of" => args[0].clone(),
        "std_hash" => Value::int(0),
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
