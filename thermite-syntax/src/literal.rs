//! The values of literal tokens. The parser and the AST both decode through here, so they cannot disagree.

use crate::error::Complaint;

/// The value of an integer or character literal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum IntValue {
    Fits(u128),
    /// Above `u128::MAX`.
    TooLarge,
}

const ESCAPES: &str = r#"the escapes are \n \t \r \0 \\ \' \" and \xNN"#;

pub(crate) fn integer(text: &str) -> Result<IntValue, Complaint> {
    let (radix, body) = match text.split_at_checked(2) {
        Some(("0x", body)) => (16, body),
        Some(("0b", body)) => (2, body),
        _ => (10, text),
    };
    let (digits, suffix) = body.split_at(body.find(|c: char| c != '_' && !c.is_digit(radix)).unwrap_or(body.len()));
    let mut values = digits.chars().filter_map(|c| c.to_digit(radix)).peekable();
    if values.peek().is_none() || !suffix.is_empty() {
        return Err(bad_integer(text[..text.len() - suffix.len()].trim_end_matches('_'), suffix));
    }
    let value = values.try_fold(0u128, |value, digit| value.checked_mul(radix.into())?.checked_add(digit.into()));
    Ok(value.map_or(IntValue::TooLarge, IntValue::Fits))
}

fn bad_integer(number: &str, suffix: &str) -> Complaint {
    match suffix {
        "u8" | "u16" | "u32" | "u64" | "u128" | "usize" | "i8" | "i16" | "i32" | "i64" | "i128" | "isize" | "int"
        | "nat" => Complaint::new(
            "an integer literal takes no suffix",
            format!("write `{number}`, or `{number} as {suffix}` where the type is not inferred"),
        ),
        _ if suffix.starts_with(['e', 'E']) || matches!(suffix, "f32" | "f64") => no_floats(),
        _ => Complaint::new("this is not a valid integer", "write it in decimal, `0x` hexadecimal or `0b` binary"),
    }
}

pub(crate) fn no_floats() -> Complaint {
    Complaint::new("Thermite has no floating-point numbers", "scale to an integer, such as cents or thousandths")
}

/// The code point of a quoted character, or the byte of an escape.
pub(crate) fn character(text: &str) -> Result<u32, Complaint> {
    let mut chars = unquote(text).chars();
    let value = match chars.next() {
        Some('\\') => Some(escape(&mut chars)?.into()),
        other => other.map(u32::from),
    };
    value.filter(|_| chars.next().is_none()).ok_or_else(|| {
        Complaint::new("a character literal holds exactly one character", "write a string in double quotes")
    })
}

pub(crate) fn string(text: &str) -> Result<Vec<u8>, Complaint> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut chars = unquote(text).chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => bytes.push(escape(&mut chars)?),
            _ => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Ok(bytes)
}

pub(crate) fn hole(text: &str) -> Result<u32, Complaint> {
    text[1..].parse().map_err(|_| Complaint::new("this is not a valid hole", "number holes `?0`, `?1` and so on"))
}

pub(crate) fn tuple_index(text: &str) -> Result<u32, Complaint> {
    text.parse().map_err(|_| Complaint::new("this is not a valid tuple index", "write `.0`, `.1` and so on"))
}

fn unquote(text: &str) -> &str {
    &text[1..text.len() - 1]
}

/// Decodes what follows a backslash.
fn escape(chars: &mut std::str::Chars<'_>) -> Result<u8, Complaint> {
    match chars.next() {
        Some('n') => Ok(b'\n'),
        Some('t') => Ok(b'\t'),
        Some('r') => Ok(b'\r'),
        Some('0') => Ok(0),
        Some(c @ ('\\' | '\'' | '"')) => Ok(c as u8),
        Some('x') => {
            let mut digit = || chars.next()?.to_digit(16);
            let byte = digit().zip(digit()).map(|(high, low)| (high * 16 + low) as u8);
            byte.ok_or_else(|| Complaint::new(r"`\x` needs two hexadecimal digits", r"write, for example, `\x1b`"))
        }
        other => Err(Complaint::new(format!(r"unknown escape `\{}`", other.unwrap_or(' ').escape_debug()), ESCAPES)),
    }
}
