//! `forge build`, `run` and `emit`: entries, run-time checks, libraries and kernels.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use insta::assert_snapshot;

use crate::sandbox::{Run, Sandbox};

const SLAG: &str = r#"#[slag(reason = "a test", owner = "tests", review = "none")]"#;
const NEXT: &str = "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { x + 1 }\n";

const UNPROVED: &str = r#"
struct Span { lo: u8, hi: u8 } inv lo <= hi

enum Case { Lie(u32), Overflow(u8), Index(usize), Call(u8), Forge(u8), Widen(Span), Past(usize), Exact(u64), Long(usize), Stop, Deep }

spec fn total(xs: &[u8]) -> int dec xs.len() { if xs.len() == 0 { 0 } else { xs[0] + total(&xs[1..]) } }

SLAG fn double(x: u32) -> u32 req x < 100 ens result == 2 * x fx pure { if x == 3 { 7 } else { 2 * x } }
SLAG fn add(x: u8) -> u8 req true ens result >= x fx pure { x + 200 }
SLAG fn pick(i: usize) -> u8 req true ens result > 0 fx pure { let row = [1, 2]; row[i] }
SLAG fn careless(x: u8) -> u8 req true ens result > x fx pure { next(x) }
SLAG fn forge(x: u8) -> Option<Span> req true ens result is Some fx pure { Some(Span { lo: x, hi: 5 }) }
SLAG fn reads(xs: &[u8], i: usize) -> u8 req true ens result == xs[i] fx pure { 4 }
SLAG fn cube(x: u64) -> bool req true ens result == (x * x * x / x / x == x) fx pure { true }
SLAG fn sum(xs: &[u8]) -> u64 req true ens result == total(xs) fx pure { 3 * xs.len() as u64 }
SLAG fn dive(n: u64) -> u64 req true ens result >= n fx diverge { let row = [n; 100_000]; dive(n + 1) ^ row[n as usize % 9] }

#[loose(reason = "it only dispatches")]
fn main(case: Case) -> u64 req true ens !(case is Stop) && result >= 0 fx alloc, panic, diverge {
  match case {
    Lie(x) => double(x % 100) as u64,
    Overflow(x) => add(x) as u64,
    Index(i) => pick(i) as u64,
    Call(x) => careless(x) as u64,
    Forge(x) => (forge(x) is Some) as u64,
    Widen(span) => (span.hi - span.lo) as u64,
    Past(i) => reads(&[4], i) as u64,
    Exact(x) => cube(x) as u64,
    Long(n) => {
      let mut xs = Vec::new();
      for i in 0..n inv true { xs.push(3); }
      sum(&xs)
    }
    Stop => panic("a \"quoted\" {reason}"),
    Deep => dive(0),
  }
}
"#;

#[test]
fn whatever_was_not_proved_is_checked_and_stops_with_101() {
    let sandbox = Sandbox::new(&[("checks.th", &(UNPROVED.replace("SLAG", SLAG) + NEXT))]);
    sandbox.ok("build checks.th --out checks");
    let cases = [
        "Lie(4)",
        "Lie(3)",
        "Overflow(55)",
        "Overflow(56)",
        "Index(1)",
        "Index(2)",
        "Call(254)",
        "Call(255)",
        "Forge(5)",
        "Forge(6)",
        "Widen(Span { hi: 9, lo: 2 })",
        "Widen(Span { lo: 9, hi: 2 })",
        "Past(0)",
        "Past(1)",
        "Exact(u64::MAX)",
        "Case::Long(1_000_000)",
        "Stop",
        "Deep",
    ];
    assert_snapshot!(cases.map(|case| format!("{case}: {}", sandbox.run("checks", &[case]).all())).concat());
}

#[test]
fn a_fn_that_is_left_at_a_lower_level_is_checked_too() {
    // False only past any bounds, and on no input that the checker tries.
    let source = "fn third(x: u64, y: u64, z: u64) -> u64 req x > 0 && y > 0 && z > 0
        ens result == x && x * x * x + y * y * y != z * z * z + 33 * x * y * z + 307_840_277_087_492 fx pure { x }";
    let sandbox = Sandbox::new(&[("hard.th", source)]);
    let built = sandbox.ok("build hard.th --out hard --budget 0.01 --json").json();
    assert_eq!(built["manifest"]["trusted"][0]["kind"], "unproved");
    assert_eq!(sandbox.run("hard", &["5", "6", "7"]).all(), "[0] 5\n");
    let broken = sandbox.run("hard", &["31337", "70001", "911"]);
    assert!(broken.code == 101 && broken.stderr.contains("third.ens#1"), "{}", broken.all());
}

#[test]
fn an_entry_takes_literals_and_refuses_what_is_none() {
    let source = r#"
        fn put(m: &mut Map<String, (i8, bool)>, key: String, row: &[u8; 2]) -> Result<u8, ()>
          req row[0] < row[1]
          ens result == Ok(row[1]) && final(m) == old(m).with(key, (-1, true))
          fx  alloc
        { m.insert(key, (-1, true)); Ok(row[1]) }"#;
    let sandbox = Sandbox::new(&[("put.th", source)]);
    sandbox.ok("build put.th");
    let map = r#"Map::new().with("z", (i8::MIN, false))"#;
    let calls: [&[&str]; 8] = [
        &[map, r#""a\"\xff é</script>""#, "&['a', 0xff,]"],
        &[map, r#""k""#, "[7; 2]"],
        &[map, "k", "[1, 2]"],
        &[map, r#""k""#, "[1, 256]"],
        &[map, r#""k""#, "[1]"],
        &[map, r#""k""#, "[1, 2] 3"],
        &["", r#""k""#, "[1, 2]"],
        &[map],
    ];
    assert_snapshot!(calls.map(|arguments| sandbox.run("target/bin/put", arguments).all()).concat());
}

#[test]
fn run_becomes_the_program_or_reports_it_as_json() {
    let sandbox = Sandbox::new(&[("next.th", NEXT)]);
    assert_eq!(sandbox.forge("run next.th -- 41").all(), "[0] 42\n");
    let run = sandbox.forge("run next.th --json -- 255");
    assert_eq!((run.code, &run.json()["exit_code"]), (101, &101.into()));
    assert!(run.json()["stderr"].as_str().unwrap().contains("next.req (next.th:1): `x < 255`"));
    assert!(!sandbox.path("target").exists());
}

#[test]
fn only_a_package_that_passes_is_built() {
    let wrong = "fn wrong(x: u8) -> u8 req true ens result == x + 1 fx pure { x }\n";
    let weak = "fn weak(x: u8) -> u8 req true ens result >= 0 fx pure { x }\n";
    for fault in [wrong, weak, "fn open(x: u8) -> u8 req true ens result == x fx pure { ?0 }\n"] {
        let sandbox = Sandbox::new(&[("a.th", &format!("{NEXT}{fault}"))]);
        for command in
            ["build a.th --entry next", "build a.th --lib", "run a.th --entry next -- 1", "emit a.th --to rust"]
        {
            let run = sandbox.forge(command);
            assert!(run.code == 1 && run.stdout.contains("not passed"), "{command}: {}", run.all());
        }
        assert!(!sandbox.path("target").exists());
    }
}

#[test]
fn a_faulty_call_says_what_to_do_and_loses_nothing() {
    let others = "const C: u8 = 1; #[opaque] struct Key { id: u8 } fn id(key: Key) -> u8 req true ens result == key.id fx pure { key.id }";
    let sandbox = Sandbox::new(&[("a.th", &format!("{NEXT}{others}")), ("notes/todo.txt", "mine")]);
    let calls = [
        "build a.th",
        "build a.th --entry nxt",
        "build a.th --entry C",
        "build a.th --entry id",
        "build a.th --entry next --out notes/todo.txt",
        "build a.th --lib --out notes",
        "build a.th --no-battery",
    ];
    let without_rust = Run::of(sandbox.command("build a.th --lib").env("PATH", "").env_remove("RUSTC"));
    assert_snapshot!(calls.map(|call| sandbox.forge(call).all()).concat() + &without_rust.all());
    sandbox.write("list.manifest.json", "mine");
    assert_eq!(sandbox.forge("build a.th --entry next --out list").code, 2);
    assert_eq!([sandbox.read("notes/todo.txt"), sandbox.read("list.manifest.json")], ["mine"; 2]);

    let build = || sandbox.forge("build a.th --entry next --out tool").code;
    assert_eq!([build(), build()], [0, 0]);
    fs::remove_file(sandbox.path("tool.manifest.json")).unwrap();
    assert_eq!(build(), 0);
    // The manifest beside it is of an earlier file.
    for other in ["\x7fELF of another program", "#!/bin/sh\n"] {
        sandbox.write("tool", other);
        assert_eq!((build(), &*sandbox.read("tool")), (2, other));
    }
}

#[test]
fn an_error_in_generated_code_is_the_toolchains_fault() {
    let spoiler = "#!/bin/sh\n[ -f src/thermite/program.rs ] && echo 'const SPOILT: u8 = true;' >> src/thermite/program.rs\nexec \"$@\"\n";
    let sandbox = Sandbox::new(&[("next.th", NEXT), ("spoil", spoiler)]);
    fs::set_permissions(sandbox.path("spoil"), fs::Permissions::from_mode(0o755)).unwrap();
    let run = Run::of(sandbox.command("build next.th --lib").env("RUSTC_WRAPPER", sandbox.path("spoil")));
    assert!(run.code == 3 && run.stderr.contains("a bug in the toolchain"), "{}", run.all());
}

const BANK: &str = r#"
struct Span { lo: u8, hi: u8 } inv lo <= hi
#[sealed("issue")] struct Ticket { seat: u8 } inv seat > 0
fn width(spans: &[Span]) -> u8 req spans.len() > 0 ens result == spans[0].hi - spans[0].lo fx pure { spans[0].hi - spans[0].lo }
fn issue(seat: u8) -> Ticket req seat > 0 ens result.seat == seat fx pure { Ticket { seat } }
SLAG fn add(x: u8) -> u8 req true ens result >= x fx pure { x + 200 }
"#;

const CALLER: &str = r#"
fn main() {
    std::panic::set_hook(Box::new(|panic| println!("{}", panic.payload_as_str().unwrap())));
    let spans = |lo| [demo::Span { lo: 1, hi: 4 }, demo::Span { lo, hi: 0 }];
    println!("{} {}", demo::width(&spans(0)), demo::issue(7).seat());
    let _ = std::panic::catch_unwind(|| demo::width(&spans(1)));
    let _ = std::panic::catch_unwind(|| demo::width(&[]));
    let _ = std::panic::catch_unwind(|| demo::add(56));
}
"#;

#[test]
fn a_library_checks_its_callers_in_every_profile_and_cannot_be_forged() {
    let cargo =
        "[package]\nname = \"caller\"\nedition = \"2024\"\n[dependencies]\ndemo = { path = \"../lib\" }\n[workspace]\n";
    let files =
        [("src/bank.th", &*BANK.replace("SLAG", SLAG)), ("caller/Cargo.toml", cargo), ("caller/src/main.rs", CALLER)];
    let sandbox = Sandbox::package("", &files);
    sandbox.ok("build --lib --out lib");
    let [debug, release] = ["run -q", "run -q --release"].map(|arguments| sandbox.cargo("caller", arguments).all());
    assert_eq!(debug, release);
    assert_snapshot!(debug);

    sandbox.write("caller/src/main.rs", "fn main() { let _ = demo::Ticket { seat: 1 }; }");
    assert!(sandbox.cargo("caller", "check -q").stderr.contains("private"));
    sandbox.write("caller/src/main.rs", "fn main() { let _: demo::Ticket = demo::issue(1).clone(); }");
    assert!(sandbox.cargo("caller", "check -q").stderr.contains("no method named `clone`"));
}

#[test]
fn a_library_is_replaced_without_what_it_no_longer_has() {
    let sandbox = Sandbox::package("", &[("src/a.th", NEXT), ("src/old.rs", "")]);
    sandbox.ok("build --lib --out lib");
    assert!(sandbox.path("lib/src/old.rs").exists());
    sandbox.write("lib/NOTES", "mine");
    fs::remove_file(sandbox.path("src/old.rs")).unwrap();
    sandbox.ok("build --lib --out lib");
    assert!(!sandbox.path("lib/src/old.rs").exists() && sandbox.path("lib/NOTES").exists());

    for file in ["lib/Cargo.toml", "lib/src/lib.rs", "lib/forge-manifest.json"] {
        let original = sandbox.read(file);
        sandbox.write(file, "mine");
        assert_eq!((sandbox.forge("build --lib --out lib").code, &*sandbox.read(file)), (2, "mine"));
        sandbox.write(file, original);
    }
}

/// Linking `std` into it would be an error, since that has a panic handler too.
const FREESTANDING: &str = r#"#![no_std]
struct Heap;
unsafe impl core::alloc::GlobalAlloc for Heap {
    unsafe fn alloc(&self, _: core::alloc::Layout) -> *mut u8 { core::ptr::null_mut() }
    unsafe fn dealloc(&self, _: *mut u8, _: core::alloc::Layout) {}
}
#[global_allocator] static HEAP: Heap = Heap;
#[panic_handler] fn stop(_: &core::panic::PanicInfo) -> ! { loop { core::hint::spin_loop() } }
#[unsafe(no_mangle)] pub extern "C" fn start() -> bool { demo::take(&mut demo::new_arena(1), 8).is_some() }
"#;

#[test]
fn a_kernel_crate_links_without_std_and_refuses_ambient_effects() {
    let cargo = "[package]\nname = \"os\"\nedition = \"2024\"\n[lib]\ncrate-type = [\"staticlib\"]\n\
        [dependencies]\ndemo = { path = \"../target/kernel/demo\" }\n[profile.dev]\npanic = \"abort\"\n[workspace]\n";
    let arena = include_str!("../../../test-data/language/opaque_bump_arena.th");
    let memory = include_str!("../../../test-data/shims/memory.rs");
    let files =
        [("src/arena.th", arena), ("src/memory.rs", memory), ("os/Cargo.toml", cargo), ("os/src/lib.rs", FREESTANDING)];
    let sandbox = Sandbox::package("", &files);
    sandbox.ok("build --target kernel");
    assert_eq!(sandbox.cargo("os", "build -q").all(), "[0] ");

    let ambient = "fn say() -> () req true ens true fx write(stdout), alloc { print(&\"hi\"); }\n\
        fn look() -> () req true ens true fx alloc { args(); }\n";
    sandbox.write("src/ambient.th", ambient);
    assert_snapshot!(sandbox.forge("build --target kernel").all());
}

#[test]
fn emitted_rust_compiles_alone_and_has_no_check_between_proved_fns() {
    let twice = "fn twice(x: u8) -> u8 req x < 254 ens result == x + 2 fx pure { next(next(x)) }\n";
    let sandbox = Sandbox::new(&[("a.th", &format!("{NEXT}{twice}"))]);
    let rust = sandbox.ok("emit a.th --to rust --entry twice").stdout;
    assert!(
        rust.contains("fn twice(x: u8) -> u8 {\n    next(next(x))\n}") && rust.contains("-> u8 {\n    x + 1\n}"),
        "{rust}"
    );
    sandbox.write("a.rs", rust);
    let compiled =
        Run::of(Command::new("rustc").args(["--edition=2024", "-Dwarnings", "a.rs"]).current_dir(sandbox.path("")));
    assert_eq!(compiled.all(), "[0] ");
    assert_eq!(sandbox.run("a", &["40"]).all(), "[0] 42\n");
}

#[test]
fn emitted_smt_gets_the_answers_that_it_notes() {
    let source = "fn half(x: u8) -> u8 req true ens 2 * result <= x && x <= 2 * result + 1 fx pure { x / 2 }\n\
        fn wrong(x: u64) -> u64 req x < 9_000_000 ens result != 7_654_321 * 3 fx pure { 3 * x }\n";
    let sandbox = Sandbox::new(&[("a.th", source)]);
    let script = sandbox.ok("emit a.th --to smt").stdout;
    let noted: Vec<_> =
        script.lines().filter_map(|line| line.strip_prefix("; ")?.split_once(", by")?.0.split_once(": ")).collect();
    assert!(noted.contains(&("half", "unsat")) && noted.contains(&("wrong", "sat")), "{noted:?}");
    sandbox.write("a.smt2", &script);
    let Ok(output) = Command::new("cvc5").arg(sandbox.path("a.smt2")).output() else {
        return crate::sandbox::skip("cvc5");
    };
    let answers = String::from_utf8(output.stdout).unwrap();
    assert_eq!(Vec::from_iter(answers.lines()), Vec::from_iter(noted.iter().map(|(_, answer)| *answer)));
}

/// LLVM 21 and 22 take `before` for the constant 0 in each of these, unless the fn's address is taken.
const SHIFTS: &str = r#"
#[loose(reason = "only the first element matters")]
fn shift(out: &mut Vec<u64>, before: u64, last: u64, n: u64) -> () req true
  ens final(out).len() == old(out).len() + n + 1
  ens final(out)[old(out).len()] == if n == 0 { before } else if n == 1 { last } else { 2 } fx alloc dec n
{ if n == 0 { out.push(before); } else { shift(out, last, n, n - 1); out.push(n); } }

#[loose(reason = "only the first element matters")]
fn listed(before: u64, last: u64, n: u64) -> Vec<u64> req true
  ens result.len() == n + 1 && result[0] == if n == 0 { before } else if n == 1 { last } else { 2 } fx alloc dec n
{ if n == 0 { let mut all = Vec::new(); all.push(before); all } else { let mut all = listed(last, n, n - 1); all.push(n); all } }

SLAG fn spelled(before: u64, last: u64, n: u64) -> String req n < 100 ens result.len() > 0 fx alloc dec n
{ if n == 0 { before.to_string() } else { spelled(last, n, n - 1).push_byte(33) } }
"#;

/// Its user's flags compile it, and link-time optimisation shows LLVM every call.
#[test]
fn a_librarys_recursion_is_compiled_as_it_was_proved() {
    let cargo = "[package]\nname = \"caller\"\nedition = \"2024\"\n[dependencies]\ndemo = { path = \"../lib\" }\n\
        [profile.release]\nlto = true\ncodegen-units = 1\n[workspace]\n";
    let caller = r#"fn main() {
        let (n, mut out) = (std::hint::black_box(5), Vec::new());
        demo::shift(&mut out, 0, 0, n);
        print!("{} {} {}", out[0], demo::listed(0, 0, n)[0], demo::spelled(0, 0, n).escape_ascii());
    }"#;
    let files =
        [("src/a.th", &*SHIFTS.replace("SLAG", SLAG)), ("caller/Cargo.toml", cargo), ("caller/src/main.rs", caller)];
    let sandbox = Sandbox::package("", &files);
    sandbox.ok("build --lib --out lib");
    assert_eq!(sandbox.cargo("caller", "run -q --release").all(), "[0] 2 2 2!!!!!");
}

#[test]
#[ignore = "it is slow"]
fn foreign_code_is_compiled_rightly_whatever_the_users_cargo_says_and_though_the_cache_is_unusable() {
    let shift = "fn shift(before: u64, last: u64, n: u64) -> Vec<u64> { if n == 0 { vec![before] } else { shift(last, n, n - 1) } }\n";
    let helper =
        format!("{shift}pub fn via(n: u64) -> u64 {{ shift(0, 0, n)[0] + u64::from(cfg!(debug_assertions)) }}");
    let shim = format!("{shift}pub fn via(n: u64) -> u64 {{ 10 * shift(0, 0, n)[0] + helper::via(n) }}");
    let files = [
        ("src/main.th", "#[boundary(\"host::via\")] fn via(n: u64) -> u64 req n >= 2 ens result < 100 fx alloc;"),
        ("src/host.rs", &shim),
        ("helper/Cargo.toml", "[package]\nname = \"helper\"\nedition = \"2024\"\n"),
        ("helper/src/lib.rs", &helper),
    ];
    let sandbox = Sandbox::package("[dependencies]\nhelper = { path = \"helper\" }\n", &files);
    let build =
        |out: &str| Run::of(sandbox.command("build --out").arg(out).env("CARGO_HOME", sandbox.path("home"))).all();
    let binary = |name: &str| fs::read(sandbox.path(name)).unwrap();
    assert!(build("plain").starts_with("[0]"));
    assert_eq!(sandbox.run("plain", &["5"]).all(), "[0] 22\n");

    // Cargo can write nothing in the cache, as on a full disk.
    for folder in fs::read_dir(sandbox.path("cache/build")).unwrap().map(|it| it.unwrap().path().join("target")) {
        if fs::remove_dir_all(&folder).is_ok() {
            fs::write(folder, "").unwrap();
        }
    }
    let configuration = "[build]\nrustc = \"false\"\nrustflags = [\"-Copt-level=1\"]\nrustc-workspace-wrapper = \"false\"\n\
        [profile.release]\nopt-level = 1\ndebug-assertions = true\nlto = true\npanic = \"unwind\"\n";
    sandbox.write("home/config.toml", configuration);
    assert!(build("configured").starts_with("[0]"));
    assert!(binary("plain") == binary("configured"));

    sandbox.write("home/config.toml", "[profile.release.package.helper]\ndebug-assertions = true\n");
    assert!(build("configured").starts_with("[0]"));
    assert_eq!(sandbox.run("configured", &["5"]).all(), "[0] 22\n");
    assert!(sandbox.read("configured.manifest.json").contains("\"profile.release.package\""));
    crate::audit::assert_fits_the_schema(&sandbox.read("configured.manifest.json"));
}
