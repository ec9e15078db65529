//! Keeps a program's text from steering the terminal that shows it.

/// Control characters, and the invisible ones that reorder or break a line.
fn steers(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One character stands for each, so columns still hold. Tabs are kept.
pub fn harmless(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let stand_in = |c: char| match c {
        '\t' => c,
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ if steers(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(stand_in).collect()
}

/// Escapes the characters that JSON allows raw in a string. The value stays the same.
pub fn harmless_json(json: String) -> String {
    let is_raw = |c: char| c != '\n' && steers(c);
    if !json.contains(is_raw) {
        return json;
    }
    json.chars().fold(String::new(), |mut escaped, c| {
        if is_raw(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
        escaped
    })
}
