//! What people write because Rust, Verus or Dafny has it, and what to write instead.
//!
//! None of the words here is reserved, so each is refused only where it cannot be a name.

use super::expressions::Position;
use super::*;

/// Explains a token at which parsing has already failed, if it is a known habit.
pub(super) fn of_current_token(p: &Parser<'_>) -> Option<Complaint> {
    let text = p.nth_text(0);
    let (message, help) = match p.current() {
        COMPOUND_ASSIGN => {
            let operator = text.trim_end_matches('=');
            return Some(Complaint::new(format!("Thermite has no `{text}`"), format!("write `x = x {operator} y;`")));
        }
        UNKNOWN => return text.chars().next().map(of_character),
        IDENT => return of_clause_word(text),
        QUESTION => ("Thermite has no `?` operator", "use `match` and `return`; a hole has a number, as in `?0`"),
        DOT2EQ => ("Thermite has no `..=`", "write `a..b + 1`"),
        DOT2 => ("a range stands only in `for i in a..b` and in `xs[a..b]`", "use its two ends as separate values"),
        IFF => ("Thermite has no `<==>`", "write `(a) == (b)`"),
        SLASH_STAR => ("Thermite has no `/* */` comments", "start each line of the comment with `//`"),
        LIFETIME => (
            "Thermite has no lifetimes or loop labels",
            "write `&T` with no lifetime; leave an outer loop with `return` or a flag; close a character as in `'a'`",
        ),
        UNCLOSED_STRING => ("this string is never closed", "end it with `\"` on the same line; write a break as `\\n`"),
        AT if !p.nth_text(1).starts_with("bv") => ("Thermite has no `@` views", "use the value itself in the spec"),
        _ => return None,
    };
    Some(Complaint::new(message, help))
}

fn of_clause_word(word: &str) -> Option<Complaint> {
    let help = match word {
        "requires" | "recommends" => "write `req`",
        "ensures" => "write `ens`",
        "invariant" => "write `inv`",
        "decreases" => "write `dec`",
        "modifies" | "reads" => "remove it: a function changes only its `&mut` parameters and what `fx` lists",
        "where" => "write a bound as in `<T: Ord>`, and a condition in `req` or `inv`",
        _ => return None,
    };
    Some(Complaint::new(format!("Thermite has no `{word}`"), help))
}

fn of_character(c: char) -> Complaint {
    let code = format!("U+{:04X}", u32::from(c));
    let (name, help) = match c {
        '“' | '”' | '„' => ("a curly quote", "write a straight `\"`"),
        '‘' | '’' => ("a curly quote", "write a straight `'`"),
        '\u{a0}' | '\u{202f}' => ("a no-break space", "replace it with an ordinary space"),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => {
            ("an invisible character", "delete it")
        }
        '‐'..='―' | '−' => ("a typographic dash", "write `-`"),
        '\'' => return Complaint::new("this `'` starts no character", "write a character as `'a'` or `'\\n'`"),
        '#' => return Complaint::new("unexpected `#`", "a comment starts with `//`, and an attribute with `#[`"),
        '~' => return Complaint::new("Thermite has no `~`", "write `!` to flip the bits"),
        _ if c.is_whitespace() => ("an unusual space", "replace it with an ordinary space"),
        _ if c.is_control() => ("a control character", "delete it"),
        _ if c.is_ascii() => return Complaint { message: format!("unexpected `{c}`"), help: None },
        _ => {
            let help = ascii_spelling(c).map_or_else(
                || "only comments and literals may hold such characters".to_owned(),
                |spelling| format!("write `{spelling}`"),
            );
            return Complaint::new(format!("the non-ASCII character `{c}` ({code}) cannot stand in code"), help);
        }
    };
    Complaint::new(format!("{name} ({code}) cannot stand in code"), help)
}

fn ascii_spelling(c: char) -> Option<&'static str> {
    Some(match c {
        '≤' => "<=",
        '≥' => ">=",
        '≠' => "!=",
        '∧' => "&&",
        '∨' => "||",
        '¬' => "!",
        '×' => "*",
        '→' => "->",
        '⇒' | '⟹' => "==>",
        '∀' => "forall_in(xs, |x| ..)",
        '∃' => "exists_in(xs, |x| ..)",
        _ => return None,
    })
}

fn modifier_help(word: &str) -> Option<&'static str> {
    Some(match word {
        "pub" => "write a plain `pub`, once, to show an item to other packages; its own package sees it anyway",
        "unsafe" | "extern" => "drop it, and reach Rust code through a `#[boundary(\"crate::path\")]` function",
        "proof" => "write `lemma name(..)` in place of `proof fn name(..)`",
        "prop" => "write `spec fn` in place of `prop fn`",
        "async" | "const" | "exec" | "open" | "closed" | "ghost" => "drop it",
        _ => return None,
    })
}

/// Whether another language puts this word before an item's keyword.
pub(crate) fn is_modifier(word: &str) -> bool {
    modifier_help(word).is_some()
}

/// Reports modifiers but parses on, so that the item they spoil still has a kind and a name.
pub(super) fn skip_modifiers(p: &mut Parser<'_>) {
    while let Some(help) = modifier_help(p.nth_text(0)) {
        if (p.at_word("const") && p.nth(1) == IDENT && p.nth(2) != FN_KW) || p.nth_text(1) == "for" {
            return;
        }
        let word = if p.at_word("pub") { "such `pub`".into() } else { format!("`{}`", p.nth_text(0)) };
        p.report(p.range(), Complaint::new(format!("Thermite has no {word} before an item"), help));
        let len = match p.nth(1) {
            L_PAREN => p.after_group(1).unwrap_or(1),
            STRING => 2,
            _ => 1,
        };
        p.node(ERROR, |p| (0..len).for_each(|_| p.bump()));
    }
}

fn of_declaration_word(word: &str) -> Option<Complaint> {
    let help = match word {
        "use" | "import" => {
            "remove it: a package's files share one namespace, and another package's item is `package::item`"
        }
        "mod" | "module" => "put the items in another file under `src/`: the files of a package share one namespace",
        "impl" => "write free functions that take the value as a parameter: `fn area(shape: &Shape) -> u64`",
        "trait" => "write plain functions, and an enum to choose between types",
        "type" => "write the type out, or wrap it in a struct",
        "static" => "write `const`, and pass mutable state as a `&mut` parameter",
        "method" => "write `fn`",
        "function" | "predicate" => "write `spec fn`",
        _ => return None,
    };
    Some(Complaint::new(format!("Thermite has no `{word}`"), help))
}

pub(super) fn not_an_item(p: &mut Parser<'_>) {
    if let Some(complaint) = of_declaration_word(p.nth_text(0)) {
        return p.fail_at(p.range(), complaint);
    }
    match p.current() {
        _ if witnesses::at_witness(p) => witnesses::misplaced(p),
        IDENT if p.at_word("proof") => p.fail("Thermite has no `proof for`", "remove it, and `assert` in the body"),
        IDENT if p.nth(1) == BANG => refuse_macro(p),
        R_BRACE | R_PAREN | R_BRACK => {
            p.fail(format!("this `{}` closes nothing", p.nth_text(0)), "remove it, or add the bracket that it closes");
        }
        SEMICOLON => p.fail("this `;` ends nothing", "remove it"),
        LET_KW => p.fail("a `let` stands only in a block", "outside one, write `const NAME: Type = value;`"),
        _ => {
            let help = "an item starts with `fn`, `spec fn`, `lemma`, `struct`, `enum` or `const`";
            expected_with_help(p, "an item", help);
        }
    }
}

pub(super) fn refuse_in_parameter(p: &mut Parser<'_>) {
    let name = (0..2).take_while(|&n| matches!(p.nth(n), AMP | MUT_KW)).count();
    if p.nth_text(name) == "self" && p.nth(name + 1) != COLON {
        p.fail("Thermite has no methods, so no `self`", "write an ordinary parameter, such as `account: &Account`");
    } else if p.at(MUT_KW) {
        p.fail("a parameter cannot be `mut`", "start the body with `let mut y = x;`, or take `x: &mut T`");
    }
}

pub(super) fn refuse_in_statement(p: &mut Parser<'_>) {
    let word = p.nth_text(0);
    if !p.at(IDENT) || p.nth(1) != IDENT || p.nth_starts_line(1) {
        return;
    }
    match word {
        "assume" => p.fail("Thermite has no `assume`", "put the fact in `req`, or prove it with `assert`"),
        "var" => p.fail("Thermite has no `var`", "write `let mut`"),
        _ => {
            if let Some(complaint) = of_declaration_word(word) {
                p.fail_at(p.range(), complaint);
            }
        }
    }
}

pub(super) fn refuse_in_pattern(p: &mut Parser<'_>) {
    match p.current() {
        IDENT if p.at_word("ref") && matches!(p.nth(1), IDENT | MUT_KW) => {
            p.fail("Thermite has no `ref`", "match on a reference, as in `match &x`, and bind a plain name");
        }
        MUT_KW => p.fail("a pattern cannot hold `mut`", "write `let mut (a, b) = ..`, or rebind: `let mut a = a;`"),
        AMP | AMP2 => p.fail("Thermite has no `&` patterns", "bind a plain name, and read it with `*`"),
        STRING => p.fail("a string cannot be a pattern", "compare it with `==`"),
        DOT2 => p.fail("`..` stands only in a slice or a struct pattern", "write one `_` for each part"),
        _ => {}
    }
}

pub(super) fn refuse_in_expression(p: &mut Parser<'_>, position: Position) {
    if control::at_loop(p) {
        return p
            .fail("a loop is a statement and has no value", "put it in a block, and assign to a `let mut` variable");
    }
    if !p.at(IDENT) {
        return;
    }
    match (p.nth_text(0), p.nth(1)) {
        (_, BANG) if !p.nth_starts_line(1) => refuse_macro(p),
        ("unsafe", L_BRACE) if position == Position::Free => {
            p.fail("Thermite has no `unsafe`", "reach Rust code through a `#[boundary(\"crate::path\")]` function");
        }
        ("proof", L_BRACE) if position == Position::Free => {
            p.fail(
                "Thermite has no `proof` blocks in a body",
                "write the steps as statements, or in `assert P by { .. }`",
            );
        }
        ("b" | "r", STRING | CHAR) if p.nth_is_joint(0) => {
            p.fail("a literal takes no prefix", "drop it: a string is already bytes, and `'a'` is an integer");
        }
        (word @ ("forall" | "exists"), IDENT | PIPE) if matches!(p.nth(2), COLON | COLON2) || p.nth(3) == COLON => {
            let help = format!("write `{word}_range(lo, hi, |i| P)` or `{word}_in(xs, |x| P)`");
            p.fail(format!("`{word}` needs a range or a sequence to run over"), help);
        }
        _ => {}
    }
}

fn refuse_macro(p: &mut Parser<'_>) {
    let name = p.nth_text(0);
    let help = match name {
        "assert" | "debug_assert" => "write `assert condition;`",
        "assert_eq" | "debug_assert_eq" => "write `assert a == b;`",
        "assert_ne" | "debug_assert_ne" => "write `assert a != b;`",
        "vec" => "start from `Vec::new()` and `push`, or use an array",
        "print" | "println" => "write `print(&text)`, with `write(stdout)` in `fx`",
        "eprint" | "eprintln" => "write `eprint(&text)`, with `write(stderr)` in `fx`",
        "format" | "write" | "writeln" => "build the string with `concat` and `to_string`",
        "panic" | "unreachable" => "write `panic(\"why\")`, with `panic` in `fx`",
        "todo" | "unimplemented" => "leave a hole: `?0`",
        "matches" => "write `x is Variant`",
        _ => "write a function, and call it",
    };
    p.fail(format!("Thermite has no macros, so no `{name}!`"), help);
}
