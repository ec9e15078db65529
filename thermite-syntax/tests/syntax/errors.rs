//! What the parser says about text that it refuses.

use expect_test::{Expect, expect};
use thermite_syntax::{ErrorKind, parse_file, parse_item};

use crate::in_body;

fn describe(label: &str, text: &str) -> String {
    let parse = parse_item(text);
    let [error] = parse.errors() else { panic!("no error in {text}") };
    assert_ne!(error.kind, ErrorKind::Limit);
    let help = error.help.as_ref().map(|help| format!("  help: {help}\n")).unwrap_or_default();
    format!("{}\n  at `{}`: {error}\n{help}", label.replace('\n', "\\n"), &text[error.range])
}

fn check_headers(items: &[&str], expect: Expect) {
    assert_eq!(items.iter().find(|item| parse_item(item).header_is_complete()), None);
    expect.assert_eq(&items.iter().map(|item| describe(item, item)).collect::<String>());
}

fn check_bodies(bodies: &[&str], expect: Expect) {
    assert_eq!(bodies.iter().find(|body| !parse_item(&in_body(body)).header_is_complete()), None);
    expect.assert_eq(&bodies.iter().map(|body| describe(body, &in_body(body))).collect::<String>());
}

#[test]
fn contracts() {
    check_headers(
        &[
            "fn f() req a ens b fx pure {}",
            "fn f() -> u8 { 1 }",
            "fn f() -> u8 req a fx pure {}",
            "fn f() -> u8 req a ens b {}",
            "fn f() -> u8 req a req b ens c fx pure {}",
            "fn f() -> u8 req (a\nens b fx pure {}",
            "fn f() -> u8 requires a ensures b {}",
            "fn f() -> u8 req a ensures b {}",
            "fn f() -> u8 req a, b ens c fx pure {}",
            "fn f() -> u8 req a ens a <==> b fx pure {}",
            "fn f() -> u8 req a ens@bv7 b fx pure {}",
            "fn f() -> u8 req a ens b fx io {}",
            "fn f() -> u8 req a ens b fx read {}",
            "fn f() -> u8 req a ens b fx pure decreases n {}",
            "spec fn f() -> u8 req a { 1 }",
        ],
        expect![[r#"
            fn f() req a ens b fx pure {}
              at `)`: this function has no return type
              help: write `-> Type` after the parameters, or `-> ()` if it returns nothing
            fn f() -> u8 { 1 }
              at `{`: the `req` clause is missing
              help: write `req true` before `ens` if any arguments will do
            fn f() -> u8 req a fx pure {}
              at `fx`: the `ens` clause is missing
              help: after `req`, say what is guaranteed, as in `ens result >= x`
            fn f() -> u8 req a ens b {}
              at `{`: the `fx` clause is missing
              help: after the last `ens`, write `fx pure` or list the effects, as in `fx alloc`
            fn f() -> u8 req a req b ens c fx pure {}
              at `req`: an item has one `req`
              help: join the conditions with `&&`
            fn f() -> u8 req (a\nens b fx pure {}
              at `(`: this bracket is never closed
              help: add the missing `)`
            fn f() -> u8 requires a ensures b {}
              at `requires`: Thermite has no `requires`
              help: write `req`
            fn f() -> u8 req a ensures b {}
              at `ensures`: Thermite has no `ensures`
              help: write `ens`
            fn f() -> u8 req a, b ens c fx pure {}
              at `,`: a clause holds one condition and takes no comma
              help: join conditions with `&&`
            fn f() -> u8 req a ens a <==> b fx pure {}
              at `<==>`: Thermite has no `<==>`
              help: write `(a) == (b)`
            fn f() -> u8 req a ens@bv7 b fx pure {}
              at `bv7`: expected `bv8`, `bv16`, `bv32` or `bv64`, found `bv7`
            fn f() -> u8 req a ens b fx io {}
              at `io`: expected an effect, found `io`
              help: a row is `pure`, `*`, or a list of `read(..)`, `write(..)`, `net(..)`, `platform(..)`, `alloc`, `time`, `rand`, `panic`, `diverge` and `term`
            fn f() -> u8 req a ens b fx read {}
              at `read`: `read` needs a target
              help: write `read(name)` or `read("..")`
            fn f() -> u8 req a ens b fx pure decreases n {}
              at `decreases`: Thermite has no `decreases`
              help: write `dec`
            spec fn f() -> u8 req a { 1 }
              at `req`: expected `{` to open the body, found `req`
              help: the only clause of a `spec fn` is one `dec`; state facts about it in a `lemma`
        "#]],
    );
}

#[test]
fn rust_items() {
    check_headers(
        &[
            "use a::b;",
            "impl S {",
            "trait T {",
            "mod m;",
            "pub(crate) fn f()",
            "fn f<'a>()",
            "fn f(&mut self)",
            "fn f(mut x: u8)",
            "fn f(x: &'a u8)",
            "fn f(x: impl T)",
            "fn f(x: [u8])",
            "fn f(req: u8)",
            "struct S(u8);",
            "struct S { pub a: u8 }",
        ],
        expect![[r#"
            use a::b;
              at `use`: Thermite has no `use`
              help: remove it: a package's files share one namespace, and another package's item is `package::item`
            impl S {
              at `impl`: Thermite has no `impl`
              help: write free functions that take the value as a parameter: `fn area(shape: &Shape) -> u64`
            trait T {
              at `trait`: Thermite has no `trait`
              help: write plain functions, and an enum to choose between types
            mod m;
              at `mod`: Thermite has no `mod`
              help: put the items in another file under `src/`: the files of a package share one namespace
            pub(crate) fn f()
              at `pub`: Thermite has no such `pub` before an item
              help: write a plain `pub`, once, to show an item to other packages; its own package sees it anyway
            fn f<'a>()
              at `'a`: Thermite has no lifetimes or loop labels
              help: write `&T` with no lifetime; leave an outer loop with `return` or a flag; close a character as in `'a'`
            fn f(&mut self)
              at `&`: Thermite has no methods, so no `self`
              help: write an ordinary parameter, such as `account: &Account`
            fn f(mut x: u8)
              at `mut`: a parameter cannot be `mut`
              help: start the body with `let mut y = x;`, or take `x: &mut T`
            fn f(x: &'a u8)
              at `'a`: Thermite has no lifetimes or loop labels
              help: write `&T` with no lifetime; leave an outer loop with `return` or a flag; close a character as in `'a'`
            fn f(x: impl T)
              at `impl`: Thermite has no `impl` types
              help: name a concrete type, or an enum of several
            fn f(x: [u8])
              at `[u8]`: a slice stands only behind `&`
              help: write `&[T]`, `[T; N]` or `Vec<T>`
            fn f(req: u8)
              at `req`: expected a name, found the reserved word `req`
              help: choose another name
            struct S(u8);
              at `(`: a struct has named fields in braces
              help: write `struct Name { field: Type }`
            struct S { pub a: u8 }
              at `pub`: a field takes no `pub`
              help: drop it: fields are visible unless the struct is `#[opaque]`
        "#]],
    );
}

#[test]
fn loops() {
    check_bodies(
        &[
            "while a {}",
            "while a inv b {}",
            "while a invariant b {}",
            "break;",
            "loop inv a dec b { while { continue; } inv a dec b {} }",
            "loop inv a dec b { break 1; }",
            "'outer: loop {}",
            "for x in xs inv a {}",
            "for i in 0..=9 inv a {}",
            "for i in 0..9 inv a dec b {}",
            "let x = loop {};",
        ],
        expect![[r#"
            while a {}
              at `{`: the `inv` clause is missing
              help: `forge repair` looks for a loop's `inv` and `dec`; or after its head, say what holds on every turn, as in `inv i <= n`
            while a inv b {}
              at `{`: the `dec` clause is missing
              help: `forge repair` looks for one; or after the last `inv`, give a measure that falls on every turn, as in `dec n - i`; or add `diverge` to `fx`
            while a invariant b {}
              at `invariant`: Thermite has no `invariant`
              help: write `inv`
            break;
              at `break`: `break` outside a loop's block
              help: use it only between a loop's braces, not in its condition or clauses; `return` leaves a function
            loop inv a dec b { while { continue; } inv a dec b {} }
              at `continue`: `continue` outside a loop's block
              help: use it only between a loop's braces, not in its condition or clauses; `return` leaves a function
            loop inv a dec b { break 1; }
              at `1`: `break` takes no value
              help: assign the value to a `let mut` variable first
            'outer: loop {}
              at `'outer`: Thermite has no lifetimes or loop labels
              help: write `&T` with no lifetime; leave an outer loop with `return` or a flag; close a character as in `'a'`
            for x in xs inv a {}
              at `xs`: a `for` loop runs only over a range
              help: write `for i in 0..xs.len()` and read `xs[i]`
            for i in 0..=9 inv a {}
              at `..=`: Thermite has no `..=`
              help: write `a..b + 1`
            for i in 0..9 inv a dec b {}
              at `dec`: a `for` loop takes no `dec`
              help: remove it: the range already ends the loop
            let x = loop {};
              at `loop`: a loop is a statement and has no value
              help: put it in a block, and assign to a `let mut` variable
        "#]],
    );
}

#[test]
fn a_row_that_may_diverge_needs_no_measure() {
    for row in ["diverge", "alloc, diverge", "*"] {
        assert_eq!(parse_item(&format!("fn f() -> () req a ens b fx {row} {{ loop inv c {{}} }}")).errors(), []);
    }
}

#[test]
fn rust_in_bodies() {
    check_bodies(
        &[
            "x <<= 1;",
            "assert!(a);",
            "let v = vec![1];",
            "f()?;",
            "Vec::<u8>::new()",
            "/* a */",
            "let x;",
            "let Some(x) = y else { return; };",
            "let Some(ref x) = y;",
            "match x { 1..=9 => 0 }",
            "match x { _ => y = 1 }",
            "unsafe { f() }",
            "use a;",
            "a < b == c",
            "x = 1",
            "let x = 1\nx",
            "if a { 1 } else { 2 } + 3",
            "x is Some(_)",
            "forall|i: int| a",
            "forall (i: usize) in s.items. a",
            "if a { b",
        ],
        expect![[r#"
            x <<= 1;
              at `<<=`: Thermite has no `<<=`
              help: write `x = x << y;`
            assert!(a);
              at `assert`: Thermite has no macros, so no `assert!`
              help: write `assert condition;`
            let v = vec![1];
              at `vec`: Thermite has no macros, so no `vec!`
              help: start from `Vec::new()` and `push`, or use an array
            f()?;
              at `?`: Thermite has no `?` operator
              help: use `match` and `return`; a hole has a number, as in `?0`
            Vec::<u8>::new()
              at `<`: Thermite has no `::<..>`
              help: give the type on a `let`: `let v: Vec<u8> = Vec::new();`
            /* a */
              at `/*`: Thermite has no `/* */` comments
              help: start each line of the comment with `//`
            let x;
              at `;`: a `let` needs a value
              help: write `let x = value;`, where the value may be an `if` or a `match`
            let Some(x) = y else { return; };
              at `else`: Thermite has no `let .. else`
              help: write `let x = match e { Some(x) => x, None => { return ..; } };`
            let Some(ref x) = y;
              at `ref`: Thermite has no `ref`
              help: match on a reference, as in `match &x`, and bind a plain name
            match x { 1..=9 => 0 }
              at `..=`: Thermite has no range patterns
              help: use a guard: `n if 1 <= n && n <= 9 =>`
            match x { _ => y = 1 }
              at `=`: an assignment is a statement, so this arm needs a block
              help: write `=> { x = 1; }`
            unsafe { f() }
              at `unsafe`: Thermite has no `unsafe`
              help: reach Rust code through a `#[boundary("crate::path")]` function
            use a;
              at `use`: Thermite has no `use`
              help: remove it: a package's files share one namespace, and another package's item is `package::item`
            a < b == c
              at `==`: comparisons do not chain
              help: write `a < b && b < c`, or put one comparison in parentheses
            x = 1
              at `1`: an assignment ends with `;`
              help: write `{ x = 1; }`
            let x = 1\nx
              at `1`: expected `;` after this
              help: end the statement with `;`
            if a { 1 } else { 2 } + 3
              at `+`: the statement ends before this `+`
              help: put the `if`, `match` or block before it in parentheses to use its value
            x is Some(_)
              at `(`: `is` takes a variant without its payload
              help: write `x is Some`, or use `match`
            forall|i: int| a
              at `forall`: `forall` needs a range or a sequence to run over
              help: write `forall_range(lo, hi, |i| P)` or `forall_in(xs, |x| P)`
            forall (i: usize) in s.items. a
              at `.`: a quantifier's domain is one name
              help: put anything longer in parentheses: `in (s.items). P`
            if a { b
              at `{`: this bracket is never closed
              help: add the missing `}`
        "#]],
    );
}

#[test]
fn literals_and_characters() {
    check_bodies(
        &["1_u8", "1.5", "1e9", "0b12", "0x", "'ab'", r#""\q""#, r#""\x1""#, "\"open\n", "“a”", "a ≤ b", "é"],
        expect![[r#"
            1_u8
              at `1_u8`: an integer literal takes no suffix
              help: write `1`, or `1 as u8` where the type is not inferred
            1.5
              at `1`: Thermite has no floating-point numbers
              help: scale to an integer, such as cents or thousandths
            1e9
              at `1e9`: Thermite has no floating-point numbers
              help: scale to an integer, such as cents or thousandths
            0b12
              at `0b12`: this is not a valid integer
              help: write it in decimal, `0x` hexadecimal or `0b` binary
            0x
              at `0x`: this is not a valid integer
              help: write it in decimal, `0x` hexadecimal or `0b` binary
            'ab'
              at `'ab'`: a character literal holds exactly one character
              help: write a string in double quotes
            "\q"
              at `"\q"`: unknown escape `\q`
              help: the escapes are \n \t \r \0 \\ \' \" and \xNN
            "\x1"
              at `"\x1"`: `\x` needs two hexadecimal digits
              help: write, for example, `\x1b`
            "open\n
              at `"open`: this string is never closed
              help: end it with `"` on the same line; write a break as `\n`
            “a”
              at `“`: a curly quote (U+201C) cannot stand in code
              help: write a straight `"`
            a ≤ b
              at `≤`: the non-ASCII character `≤` (U+2264) cannot stand in code
              help: write `<=`
            é
              at `é`: the non-ASCII character `é` (U+00E9) cannot stand in code
              help: only comments and literals may hold such characters
        "#]],
    );
}

#[test]
fn a_witness_block_ends_an_unclosed_function() {
    let parse = parse_item("fn f() -> u8 req a ens b fx pure { x\nwitness { inhabit(); }");
    assert_eq!(parse.errors()[0].message, "this bracket is never closed");
}

#[test]
fn invisible_characters_are_named() {
    let messages = ["a\u{a0}b", "a\u{200b}b"].map(|body| parse_item(&in_body(body)).errors()[0].to_string());
    let expected =
        ["a no-break space (U+00A0) cannot stand in code", "an invisible character (U+200B) cannot stand in code"];
    assert_eq!(messages, expected);
}

#[test]
fn an_error_in_the_body_leaves_the_contract_in_the_tree() {
    let parse = parse_item("fn f(a: u8) -> u8 req a ens b ens c fx pure { let x = 1; x += ");
    let item = parse.item().unwrap();
    assert!(parse.header_is_complete());
    assert_eq!((item.params().count(), item.ens_clauses().count(), item.body().unwrap().stmts().count()), (1, 2, 2));
}

#[test]
fn a_file_reports_the_first_error_of_each_item_at_its_place() {
    let text = "const A: u8 = 1u8 + 2u8;\nconst B: u8 = 1;\nconst C: u8 = 3u8;";
    let parse = parse_file(text);
    assert_eq!(parse.errors().iter().map(|error| &text[error.range]).collect::<Vec<_>>(), ["1u8", "3u8"]);
    assert_eq!(parse.tree().items().count(), 3);
}
