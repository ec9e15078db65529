//! The names of tokens, which the grammar file cannot give.

/// Spelling and kind. The last row is Rust and Verus punctuation, lexed only to be refused by name.
#[rustfmt::skip]
pub(super) const PUNCTUATION: &[(&str, &str)] = &[
    ("(", "L_PAREN"), (")", "R_PAREN"), ("[", "L_BRACK"), ("]", "R_BRACK"), ("{", "L_BRACE"), ("}", "R_BRACE"),
    ("#[", "POUND_BRACK"), (",", "COMMA"), (";", "SEMICOLON"), (":", "COLON"), ("::", "COLON2"), (".", "DOT"),
    ("..", "DOT2"), ("->", "THIN_ARROW"), ("=>", "FAT_ARROW"), ("@", "AT"), ("_", "UNDERSCORE"), ("=", "EQ"),
    ("+", "PLUS"), ("-", "MINUS"), ("*", "STAR"), ("/", "SLASH"), ("%", "PERCENT"), ("!", "BANG"),
    ("&", "AMP"), ("|", "PIPE"), ("^", "CARET"), ("<<", "SHL"), (">>", "SHR"),
    ("==", "EQ2"), ("!=", "NEQ"), ("<", "LT"), ("<=", "LTEQ"), (">", "GT"), (">=", "GTEQ"),
    ("&&", "AMP2"), ("||", "PIPE2"), ("==>", "IMPLIES"),
    ("?", "QUESTION"), ("..=", "DOT2EQ"), ("<==>", "IFF"), ("/*", "SLASH_STAR"),
];

pub(super) const RESERVED_WORDS: &[&str] = &[
    "fn", "spec", "req", "ens", "fx", "inv", "dec", "pure", "let", "mut", "return", "break", "continue", "if", "else",
    "loop", "while", "match", "as", "struct", "enum", "is", "true", "false",
];

/// Lexed as identifiers; the parser gives them these kinds where they act as keywords.
pub(super) const CONTEXTUAL_WORDS: &[&str] = &[
    "assert", "by", "const", "exists", "falsify", "for", "forall", "in", "inhabit", "lemma", "nowrap", "pub", "same",
    "witness",
];

/// Tokens with no fixed spelling. The grammar writes `INT` as `'#int'`.
pub(super) const CLASSES: &[&str] = &[
    "IDENT",
    "INT",
    "CHAR",
    "STRING",
    "HOLE",
    "WHITESPACE",
    "COMMENT",
    "COMPOUND_ASSIGN",
    "LIFETIME",
    "UNCLOSED_STRING",
    "UNKNOWN",
    "EOF",
];

pub(super) fn keyword_kind(word: &str) -> String {
    format!("{}_KW", word.to_uppercase())
}

/// The kind of a token as the grammar spells it.
pub(super) fn kind_of(spelling: &str) -> Option<String> {
    if let Some((_, kind)) = PUNCTUATION.iter().find(|(text, _)| *text == spelling) {
        return Some((*kind).to_owned());
    }
    if RESERVED_WORDS.contains(&spelling) || CONTEXTUAL_WORDS.contains(&spelling) {
        return Some(keyword_kind(spelling));
    }
    let class = spelling.strip_prefix('#')?.to_uppercase();
    CLASSES.contains(&class.as_str()).then_some(class)
}
