use expect_test::expect;

use crate::{check, errors, report};

fn covers(caller: &str, callee: &str) -> bool {
    let source = format!(
        "fn callee() -> () req true ens true fx {callee} {{}}
         fn caller() -> () req true ens true fx {caller} {{ callee() }}"
    );
    errors(&report(&source).item("caller").unwrap().findings).count() == 0
}

#[test]
fn a_path_covers_what_lies_under_it() {
    for (outer, inner, is_covered) in [
        ("/a", "/a/b", true),
        ("/a/", "/a", true),
        ("/a", "/b/../a//./c", true),
        ("/", "/../etc", true),
        (".", "a/b", true),
        ("..", "../a", true),
        ("/a", "/ab", false),
        ("/a", "/a/../c", false),
        ("/a/b", "/a", false),
        ("/a", "a", false),
        (".", "/a", false),
        (".", "a/../../b", false),
        ("..", "../..", false),
    ] {
        assert_eq!(covers(&format!("read({outer:?})"), &format!("read({inner:?})")), is_covered, "{outer} {inner}");
    }
}

#[test]
fn anything_else_covers_only_itself() {
    for (caller, callee, is_covered) in [
        ("read(db)", "read(db)", true),
        ("*", "diverge, net(api)", true),
        ("*", "*", true),
        ("read(\"db\")", "read(db)", false),
        ("read(db)", "read(any)", false),
        ("read(any)", "read(db)", false),
        ("write(db)", "read(db)", false),
        ("net(\"example.com\")", "net(\"example.com/a\")", false),
        ("panic", "diverge", false),
        ("alloc, time, rand, panic, diverge, term", "*", false),
    ] {
        assert_eq!(covers(caller, callee), is_covered, "{caller} {callee}");
    }
}

#[test]
fn each_missing_effect_is_reported_once_with_the_row_to_write() {
    check(
        r#"
fn several() -> () req true ens true fx time { let a = "a"; let b = "b"; print(&a); return; random(); }
fn stream(path: &String) -> () req true ens true fx read(stdin), alloc { read_file(path); }
fn file(path: &String) -> () req true ens true fx read(config), alloc { read_file(path); }
fn clones(a: (u8, bool), b: &Option<String>) -> () req true ens true fx pure { a.clone(); b.clone(); }
fn lasts(a: &[u8; 2], b: &[String; 2]) -> () req true ens true fx pure { a.last(); b.last(); }
fn gets(a: &Map<u8, u8>, b: &Map<u8, Vec<u8>>) -> () req true ens b.get(1) == b.get(1) fx pure { a.get(1); b.get(1); }
"#,
        expect![[r#"
            several: effect at `"a"`: a string literal needs `alloc`, which `fx time` does not cover
              help: write `fx time, alloc, write(stdout), rand`; or, under an entry that takes streams, use its `Reader` or `Writer`, as in `out.write(..)`
            several: effect at `print(&a)`: `print` needs `write(stdout)`, which `fx time` does not cover
              help: write `fx time, alloc, write(stdout), rand`; or, under an entry that takes streams, use its `Reader` or `Writer`, as in `out.write(..)`
            several: effect at `random()`: `random` needs `rand`, which `fx time` does not cover
              help: write `fx time, alloc, write(stdout), rand`; or, under an entry that takes streams, use its `Reader` or `Writer`, as in `out.write(..)`
            stream: effect at `read_file(path)`: `read_file` needs a `read` of some path, which `fx read(stdin), alloc` does not cover
              help: write `fx read(stdin), alloc, read("<path>")`; `args` in place of the path grants the files on the command line
            clones: effect at `b.clone()`: `clone` needs `alloc`, which `fx pure` does not cover
              help: write `fx alloc`
            lasts: effect at `b.last()`: `last` needs `alloc`, which `fx pure` does not cover
              help: write `fx alloc`
            gets: effect at `b.get(1)`: `get` needs `alloc`, which `fx pure` does not cover
              help: write `fx alloc`
        "#]],
    );
}

#[test]
fn specs_and_panic_messages_allocate_nothing() {
    check(
        r#"
fn quiet(s: &String) -> () req true ens true fx panic {
  assert s != "a" || Box::new(1) == Box::new(1);
  for i in 0..3 inv s == "b" || true { if i > 5 { panic("why"); } }
}
"#,
        expect![""],
    );
}

#[test]
fn slag_is_checked_too() {
    check(
        r#"#[slag(reason = "r", owner = "o", review = "v")] fn f() -> u64 req true ens result > 0 fx pure { now_ms() }"#,
        expect![[r#"
            f: effect at `now_ms()`: `now_ms` needs `time`, which `fx pure` does not cover
              help: write `fx time`
        "#]],
    );
}
