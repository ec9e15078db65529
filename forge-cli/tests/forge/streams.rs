//! Programs that take streams, and what Rust sees of a library.

use std::{fs::File, process::Stdio};

use crate::sandbox::{Run, Sandbox};

const CAT: &str = "\
fn main(input: &mut Reader, out: &mut Writer) -> u8
  req true
  ens result == 3 && written(final(out)) == written(old(out)).concat(unread(old(input)))
  fx  pure
{
  loop
    inv written(out).concat(unread(input)) == written(old(out)).concat(unread(old(input)))
    dec unread(input).len()
  {
    let chunk = input.read();
    if chunk.len() == 0 {
      return 3;
    }
    out.write(chunk);
  }
}
";

#[test]
fn an_entry_gets_the_standard_streams_and_stops_loudly_when_one_fails() {
    let sandbox = Sandbox::package("", &[("src/main.th", CAT), ("text", "some text")]);
    sandbox.ok("build --out cat");
    let cat = |input: &str, out: Stdio| {
        Run::of(sandbox.program("cat").stdin(File::open(sandbox.path(input)).unwrap()).stdout(out))
    };
    assert_eq!(cat("text", Stdio::piped()).all(), "[3] some text");

    let (gone, pipe) = std::io::pipe().unwrap();
    drop(gone);
    let failures = [
        (cat("text", File::create("/dev/full").unwrap().into()), "cannot write to stdout: No space left"),
        (cat("text", pipe.into()), "cannot write to stdout: Broken pipe"),
        (cat("src", Stdio::piped()), "cannot read stdin: Is a directory"),
    ];
    for (run, message) in failures {
        assert!(run.code == 101 && run.stderr.contains(message), "{}", run.all());
    }
    assert_eq!(sandbox.run("cat", &["surplus"]).code, 2);
}

#[test]
fn the_audit_says_first_whether_the_output_is_specified() {
    let first_line = |source: &str| {
        let audit = Sandbox::package("", &[("src/main.th", source)]).ok("audit");
        audit.stdout.lines().next().unwrap().to_owned()
    };
    let printing = "fn main() -> () req true ens true fx write(stdout), alloc { print(&\"a\"); }";
    insta::assert_snapshot!([first_line(CAT), first_line(printing)].join("\n"));
}

#[test]
fn a_program_that_is_right_for_one_chunking_only_is_refused_with_a_stream() {
    let once = "fn main(input: &mut Reader, out: &mut Writer) -> () req true \
        ens written(final(out)) == written(old(out)).concat(unread(old(input))) fx pure { let all = input.read(); out.write(all); }";
    let report = Sandbox::new(&[("once.th", once)]).forge("check once.th --json").json();
    let witness = &report["items"][0]["findings"][0]["witness"];
    assert!(
        witness["origin"] == "input" && witness["values"]["input"].as_str().unwrap().contains("chunk"),
        "{report:#}"
    );
}

#[test]
fn the_gate_refuses_a_contract_that_leaves_the_output_open() {
    let weak = CAT.replace(" && written(final(out)) == written(old(out)).concat(unread(old(input)))", "");
    let run = Sandbox::new(&[("weak.th", &weak)]).forge("check weak.th");
    assert!(run.code == 1 && run.stdout.contains("weak_contract"), "{}", run.all());
}

#[test]
fn forge_test_finds_the_stream_on_which_slag_is_wrong() {
    let slag = "#[slag(reason = \"a test\", owner = \"us\", review = \"required\")]\n\
        fn copy(input: &mut Reader, out: &mut Writer) -> () req true \
        ens written(final(out)) == written(old(out)).concat(unread(old(input))) fx pure { let all = input.read(); out.write(all); }";
    let run = Sandbox::package("", &[("src/lib.th", slag)]).forge("test");
    assert!(run.code == 1 && run.stdout.contains("unread: ") && !run.stdout.contains("{ .. }"), "{}", run.all());
}

#[test]
fn an_export_refuses_a_stream_where_it_is_used() {
    let run = Sandbox::package("", &[("src/main.th", CAT)]).forge("emit --to verus").all();
    assert!(run.contains("a stream") && run.contains("src/main.th") && !run.contains("<prelude>"), "{run}");
}

#[test]
fn the_outcome_of_a_close_cannot_be_dropped() {
    let source = "fn f(out: Writer) -> () req true ens true fx write(\"a\"), alloc { out.close(); }";
    let run = Sandbox::new(&[("close.th", source)]).forge("check close.th");
    assert!(run.code != 0 && run.stdout.contains("whether bytes were lost"), "{}", run.all());
}

#[test]
fn a_bug_beside_a_generic_callee_is_shown_with_an_input() {
    let source = "fn main(input: &mut Reader, out: &mut Writer) -> () req true \
        ens written(final(out)) == written(old(out)).concat(std::first_line(unread(old(input)))) fx alloc \
        { if let Some(line) = std::next_line(input) { out.write(&line); out.write_byte(10); } }";
    let run = Sandbox::new(&[("line.th", source)]).forge("check line.th");
    assert!(run.stdout.contains("witness: input"), "{}", run.all());
}

#[test]
fn a_lent_stream_cannot_be_replaced() {
    let source = "fn f(out: &mut Writer, other: Writer) -> () req true ens written(final(out)) == written(other) fx pure { *out = other; }";
    let run = Sandbox::new(&[("replace.th", source)]).forge("check replace.th");
    assert!(run.code != 0 && run.stdout.contains("cannot be replaced"), "{}", run.all());
}

#[test]
fn an_inv_is_checked_at_exports_if_a_failing_stream_can_leave_it_broken() {
    let source = "#[opaque] pub struct Pair { a: u8, b: u8 } inv a == b\n\
        pub fn set(p: &mut Pair, v: u8, out: &mut Writer) -> () req true ens final(p).a == v && written(final(out)) == written(old(out)) \
        fx pure { p.a = v; FLUSH p.b = v; }\n\
        pub fn first(p: &Pair) -> u8 req true ens result == p.a fx pure { p.b }";
    let is_checked = |source: &str| {
        let rust = Sandbox::package("", &[("src/lib.th", source)]).ok("emit --to rust --lib").stdout;
        rust.contains("Pair.inv")
    };
    assert!(is_checked(&source.replace("FLUSH", "out.flush();")));
    let without = source
        .replace("FLUSH", "")
        .replace(", out: &mut Writer", "")
        .replace(" && written(final(out)) == written(old(out))", "");
    assert!(!is_checked(&without));
}

const APPEND: &str = r#"
#[loose(reason = "a file may fail")]
fn main(args: &[String], input: &mut Reader, err: &mut Writer) -> u8
  req true
  ens result <= 1
  fx  write(args), alloc
{
  let path = if args.len() == 0 { "unnamed" } else { args[0].clone() };
  let outcome = match append_file(&path) {
    Ok(file) => {
      let mut file = file;
      std::copy(input, &mut file);
      match file.sync() {
        Ok(_) => file.close(),
        Err(why) => Err(why),
      }
    }
    Err(why) => Err(why),
  };
  match outcome {
    Ok(_) => 0,
    Err(why) => {
      err.write(&why);
      1
    }
  }
}
"#;

#[test]
fn a_files_errors_are_values_and_a_row_grants_the_files_on_the_command_line() {
    let sandbox = Sandbox::package("", &[("src/main.th", APPEND), ("text", "more"), ("log", "some ")]);
    sandbox.ok("build --out append");
    let append = |arguments: &[&str]| {
        Run::of(sandbox.program("append").args(arguments).stdin(File::open(sandbox.path("text")).unwrap())).all()
    };
    assert_eq!([append(&["log"]), append(&["new"])], ["[0] ", "[0] "]);
    assert_eq!([sandbox.read("log"), sandbox.read("new")], ["some more", "more"]);
    assert!(append(&["/dev/full"]).starts_with("[1] No space left"));
    assert!(append(&["missing/log"]).starts_with("[1] No such file"));
    assert!(append(&[]).starts_with("[1] ") && !sandbox.path("unnamed").exists());
}

#[test]
fn a_row_grants_the_strings_in_an_entrys_literals() {
    let source = r#"
#[loose(reason = "a file may fail")]
fn main(mark: u8, paths: (bool, String), marks: &Set<u8>) -> (bool, bool, usize)
  req true
  ens result.2 == marks.len()
  fx  write(args), alloc
{
  (write_file(&paths.1, &"text") is Ok, write_file(&"other", &"text") is Ok, marks.len())
}"#;
    let sandbox = Sandbox::package("", &[("src/main.th", source)]);
    sandbox.ok("build --out save");
    let run =
        Run::of(sandbox.program("save").args([r#"'"'"#, r#"(true, "a\x20b")"#, "Set::new().with(1).with(2).with(1)"]));
    assert_eq!(run.all(), "[0] (true, false, 2)\n");
    assert_eq!(sandbox.read("a b"), "text");
}

#[test]
fn rust_sees_the_comments_the_errors_and_only_what_is_public() {
    let library = "\
// Why a number has no half.
pub enum Fault { Odd }

// Half of an even number.
pub fn half(n: u32) -> Result<u32, Fault> req true ens result == if n % 2 == 0 { Ok(n / 2) } else { Err(Fault::Odd) } fx pure {
  if is_even(n) { Ok(n / 2) } else { Err(Fault::Odd) }
}

fn is_even(n: u32) -> bool req true ens result == (n % 2 == 0) fx pure { n % 2 == 0 }

#[opaque]
pub struct Ascending { items: Vec<u32> } inv sorted(items)

pub spec fn items(list: &Ascending) -> &[u32] { &list.items[..] }

pub fn new() -> Ascending req true ens items(result).len() == 0 fx alloc { Ascending { items: Vec::new() } }

pub fn size(list: &Ascending) -> usize req true ens result == items(list).len() fx pure { list.items.len() }
";
    let user = "fn main() -> Result<(), Box<dyn std::error::Error>> {\n\
        println!(\"{} {} {}\", demo::half(4)?, demo::half(3).unwrap_err(), demo::size(&demo::new()));\n Ok(())\n}";
    let manifest =
        "[package]\nname = \"user\"\nedition = \"2024\"\n[dependencies]\ndemo = { path = \"../lib\" }\n[workspace]\n";
    let files = [("src/lib.th", library), ("user/src/main.rs", user), ("user/Cargo.toml", manifest)];
    let sandbox = Sandbox::package("", &files);
    sandbox.ok("build --lib --out lib");
    assert_eq!(sandbox.cargo("user", "run -q").all(), "[0] 2 Fault::Odd 0\n");
    let rust = sandbox.ok("emit --to rust --lib").stdout;
    assert!(rust.contains("Half of an even number.") && rust.contains("Why a number has no half."), "{rust}");
    assert!(!rust.contains("Ascending.inv"), "{rust}");

    sandbox.write("user/src/main.rs", "fn main() { demo::is_even(1); }");
    assert!(sandbox.cargo("user", "check -q").stderr.contains("is_even"));
}
