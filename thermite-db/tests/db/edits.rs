//! Moves by address: what they write, and what they refuse.

use expect_test::expect;
use thermite_db::{Change, Edit, Error, Host, Saving};

use crate::fixture::proofs_only;

const SOURCE: &str = "const   A: u8 = 1; // a
/// Counts.
fn f(n: u8) -> u8
  req n < 9
  ens result == n
  ens result < 9
  fx  pure
{
  let mut i = 0;
  while i < n
    inv i <= n
    dec n - i
  {
    assert i < n;
    i = 2 * ?0;
  }
  ?1
}

const   B: u8 = 2;
";

fn make(source: &str, address: &str, change: Change) -> Result<String, Error> {
    let mut host = Host::new(proofs_only()).unwrap();
    host.set_file("a.th", source);
    let outcome = host.edit(&Edit::new(address, change), Saving::InMemory).map(|edited| edited.rewrite.after);
    assert_eq!(*host.snapshot().files()[0].1, *outcome.as_deref().unwrap_or(source));
    outcome
}

/// The lines that go and come, or the refusal.
fn effect((address, change): (&str, Change)) -> String {
    let after = match make(SOURCE, address, change) {
        Ok(after) => after,
        Err(error) => return format!("{address}: {error}\n"),
    };
    let only_in = |sign: char, these: &str, those: &str| -> String {
        these
            .lines()
            .filter(|line| !those.lines().any(|it| it == *line))
            .map(|line| format!("  {sign}{line}\n"))
            .collect()
    };
    format!("{address}\n{}{}", only_in('-', SOURCE, &after), only_in('+', &after, SOURCE))
}

fn fill(code: &str) -> Change {
    Change::Fill(code.into())
}

fn replace(code: &str) -> Change {
    Change::Replace(code.into())
}

fn insert(code: &str) -> Change {
    Change::InsertAfter(code.into())
}

#[test]
fn each_move_touches_only_its_item() {
    let moves = [
        ("f.?0", fill("i+?2")),
        ("?1", fill("let j=i; j // done")),
        ("f.req", replace("n<8")),
        ("f.ens#2", replace("ens result<=8")),
        ("f.ens#2", Change::Remove),
        ("f.ens#1", insert("result!=9")),
        ("f.fx", replace("alloc")),
        ("f.loop#1.inv#1", insert("inv n<9")),
        ("f.loop#1.dec", replace("9-i")),
        ("f.assert#1", Change::Remove),
        ("f.loop#1", insert("assert i==n;")),
        ("A", replace("const C:u8=3;")),
        ("A", insert("struct S{a:u8} enum E{X}")),
        ("B", Change::Remove),
        ("a.th", insert("const Z:u8=0;")),
    ];
    expect![[r#"
        f.?0
          -    i = 2 * ?0;
          +    i = 2 * (i + ?2);
        ?1
          -  ?1
          +  let j = i;
          +  j // done
        f.req
          -  req n < 9
          +  req n < 8
        f.ens#2
          -  ens result < 9
          +  ens result <= 8
        f.ens#2
          -  ens result < 9
        f.ens#1
          +  ens result != 9
        f.fx
          -  fx  pure
          +  fx  alloc
        f.loop#1.inv#1
          +    inv n < 9
        f.loop#1.dec
          -    dec n - i
          +    dec 9 - i
        f.assert#1
          -    assert i < n;
        f.loop#1
          +  assert i == n;
        A
          -const   A: u8 = 1; // a
          +const C: u8 = 3; // a
        A
          +struct S {
          +  a: u8,
          +enum E {
          +  X,
        B
          -
          -const   B: u8 = 2;
        a.th
          +const Z: u8 = 0;
    "#]]
    .assert_eq(&moves.map(effect).concat());
}

#[test]
fn code_that_does_not_fit_is_refused() {
    let moves = [
        ("f.?0", fill("")),
        ("f.?0", fill("1; i = 2")),
        ("f.?0", fill("1) + (2")),
        ("f.?1", fill("i } fn g() -> u8 req true ens true fx pure { 1")),
        ("f.?1", fill("\"unclosed")),
        ("f.?1", fill("i /* unclosed")),
        ("f.?9", fill("i")),
        ("f.req", replace("ens true")),
        ("f.req", insert("n > 0")),
        ("f.req", Change::Remove),
        ("f.loop#1.inv#1", replace("true dec 0")),
        ("f.loop#2", Change::Remove),
        ("g.req", replace("true")),
        ("A", replace("1 + 1")),
        ("A", replace("const B: u8 = 1;")),
        ("A", replace("const C: u8 = 1; const D: u8 = 1;")),
        ("a.th", Change::Remove),
    ];
    expect![[r#"
        f.?0: the code for `f.?0` is empty
        f.?0
          -    i = 2 * ?0;
          +    i = 2 * {
          +      1;
          +      i = 2;
          +    };
        f.?0: the code for `f.?0` is not one expression: it would spill into what stands around it
        f.?1: the code for `f.?1` is not statements: it would spill into what stands around it
        f.?1: the code for `f.?1` does not parse as statements: this string is never closed; end it with `"` on the same line; write a break as `\n`
        f.?1: the code for `f.?1` does not parse as statements: Thermite has no `/* */` comments; start each line of the comment with `//`
        f.?9: there is no `f.?9`; the nearest are `f.?0`, `f.?1`
        f.req: the code for `f.req` does not parse as one `req` clause: expected an expression, found `ens`
        f.req: the code for `f.req` is no `ens`, and there is only one `req`; replace that, joining the two with `&&`
        f.req: `f.req` cannot be removed, since the item would not parse: the `req` clause is missing
        f.loop#1.inv#1: the code for `f.loop#1.inv#1` does not parse as one `inv` clause: there is only one measure; write several as a tuple: `dec (a, b)`
        f.loop#2: there is no `f.loop#2`; the nearest are `f.loop#1`, `f.ens#2`, `f.ens#1`, `f.body`, `f.loop#1.dec`, `f.req`
        g.req: there is no `g.req`; the nearest are `A`, `B`, `f.req`
        A: the code for `A` does not parse as an item: expected an item, found `1`; an item starts with `fn`, `spec fn`, `lemma`, `struct`, `enum` or `const`
        A: the code for `A` defines `B`, which is defined already
        A: the code for `A` is 2 items, not one; add the others with insert-after
        a.th: a.th: a file can only have items inserted after it, with no hash expected
    "#]].assert_eq(&moves.map(effect).concat());
}

#[test]
fn a_byte_order_mark_and_carriage_returns_are_kept() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for (address, change) in [("?1", fill("let j = i;\r\nj")), ("A", Change::Remove), ("B", insert("enum E { X, Y }"))]
    {
        assert_eq!(
            make(&windows(SOURCE), address, change.clone()).unwrap(),
            windows(&make(SOURCE, address, change).unwrap())
        );
    }
}

#[test]
fn an_item_that_does_not_parse_can_be_replaced_whole() {
    let broken = SOURCE.replace("let mut i", "let mut (");
    assert!(make(&broken, "f.req", replace("true")).is_err());
    assert!(
        make(&broken, "f", replace("const F: u8 = 0;")).unwrap().ends_with("const F: u8 = 0;\n\nconst   B: u8 = 2;\n")
    );
}

#[test]
fn smaller_moves() {
    let mut host = Host::new(proofs_only()).unwrap();
    host.set_file("a.th", SOURCE.replace('\n', "\r"));
    assert!(
        host.edit(&Edit::new("?0", fill("1")), Saving::InMemory).unwrap_err().to_string().contains("CR with no LF")
    );
    assert_eq!(
        make("struct S { a: u8 }", "S", insert("inv a>0")).unwrap(),
        thermite_syntax::format("struct S { a: u8 } inv a > 0").trim_end()
    );
    let commented = SOURCE.replace("ens result == n", "ens result == n // the same");
    assert!(!make(&commented, "f.ens#1", Change::Remove).unwrap().contains("the same"));
    let arm = SOURCE.replace("i = 2 * ?0;", "match i { _ => ?0 }");
    assert!(make(&arm, "f.?0", fill("i = 9")).unwrap().contains("i = 9;"));
}

#[test]
fn a_loop_may_be_filled_in_bare_and_get_its_clauses_later() {
    let open = "fn f(n: u8) -> u8 req true ens result == n fx pure { ?0 }";
    let bare = make(open, "?0", fill("let mut i: u8 = 0; while i<n {i = i + 1;} i")).unwrap();
    let finding = &crate::fixture::check(&bare).items[0].findings[0];
    assert!(
        bare.contains("  while i < n {\n") && finding.suggested_move.as_ref().unwrap().contains("`forge repair`"),
        "{bare}"
    );
    let measured = make(&bare, "f.loop#1", insert("dec n - i")).unwrap();
    assert!(crate::fixture::check(make(&measured, "f.loop#1", insert("inv i <= n")).unwrap()).passed);
    assert!(make(open, "?0", fill("while true {} let")).is_err());
}

#[test]
fn an_items_comment_goes_with_it() {
    assert!(!make(SOURCE, "f", Change::Remove).unwrap().contains("Counts"));
    assert!(make(&format!("// Licence.\n{SOURCE}"), "A", Change::Remove).unwrap().starts_with("// Licence.\n"));
    assert!(make(SOURCE, "f", replace("const F: u8 = 0;")).unwrap().contains("// a\n/// Counts.\nconst F"));
    assert!(make(SOURCE, "f", replace("// Zero.\nconst F: u8 = 0;")).unwrap().contains("// a\n// Zero.\nconst F"));
}

#[test]
fn a_move_says_what_it_does_to_the_contracts() {
    let source = "spec fn small(x: u8) -> bool { x < 9 }
        struct S { a: u8 } inv a < 9
        fn f(x: u8) -> u8 req small(x) ens result == x ens result < 99 fx pure { x }";
    let outcome = |(address, change)| {
        let mut host = Host::new(proofs_only()).unwrap();
        host.set_file("a.th", source);
        let diff = host.edit(&Edit::new(address, change), Saving::DryRun).unwrap().diff;
        let contracts = diff.contracts.iter().map(|it| {
            let lost = it.lost.as_ref().map(|lost| (&lost.clause, &lost.witness.values));
            format!(" {} {} {lost:?}", it.item, it.relation)
        });
        format!(
            "{address}:{}\n",
            String::from_iter(contracts.chain(diff.setbacks.iter().map(|it| format!(" {}", it.message))))
        )
    };
    let moves = [
        ("f.req", replace("x <= 1")),
        ("f.req", replace("x <= 20")),
        ("f.ens#1", Change::Remove),
        ("f.ens#2", Change::Remove),
        ("f.fx", replace("alloc")),
        ("f.body", replace("x + 0")),
        ("small.body", replace("x < 8")),
        ("S.inv", replace("a < 10")),
        ("f", Change::Remove),
        ("f", replace("fn g(x: u8) -> u8 req true ens result == x fx pure { x }")),
    ];
    expect![[r#"
        f.req: f weaker Some(("req", {"x": "2"}))
        f.req: f stronger None
        f.ens#1: f weaker Some(("ens", {"x": "0", "result": "1"}))
        f.ens#2: f equivalent None
        f.fx: its row has gained `alloc`
        f.body:
        small.body: f weaker Some(("req", {"x": "8"}))
        S.inv: its `inv` is not proved to say all that it did
        f: f removed None
        f: f removed None
    "#]]
    .assert_eq(&moves.map(outcome).concat());
}
