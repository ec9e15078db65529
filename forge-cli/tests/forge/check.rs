//! `forge check` and `forge new`: output, exit codes, flags and the cache.

use std::{
    io::{self, BufRead, BufReader},
    process::{Command, Stdio},
    thread,
};

use insta::assert_snapshot;

use crate::sandbox::{Run, Sandbox};

/// Its proof needs the solver.
const GOOD: &str =
    "fn next(x: u32) -> u32\n  req x < 1000000\n  ens result == x + 1\n  fx  pure\n{\n  x - x % 3 + x % 3 + 1\n}\n";

const EVERY_STATUS: &str = r#"#[boundary("clock::ticks")]
fn ticks() -> u8
  req true
  ens result < 60
  fx  time;

#[loose(reason = "the clock decides")]
fn later() -> u8
  req true
  ens 1 <= result && result <= 60
  fx  time
{
  ticks() + 1
}

fn next(x: u8) -> u8
  req true
  ens result > x
  fx  pure
{
  x + 1
}

fn vague(x: u8) -> u8
  req true
  ens true
  fx  pure
{
  x
}

fn unfinished(x: u8) -> u8
  req true
  ens result == x
  fx  pure
{
  ?0
}

const LIMIT: u8 = 1;
const LIMIT: u8 = 2;
const TWICE: u8 = 2 * LIMIT;
"#;

#[test]
fn text_and_json_show_every_status() {
    let sandbox = Sandbox::new(&[("a.th", EVERY_STATUS)]);
    let text = sandbox.forge("check a.th");
    assert_eq!((text.code, text.stderr.as_str()), (1, ""));
    assert_snapshot!("every_status_as_text", text.stdout);
    let json = sandbox.forge("check a.th --json");
    assert_eq!((json.code, &json.json()["battery"]), (1, &true.into()));
    assert_snapshot!("every_status_as_json", json.stable_json());
}

#[test]
fn a_new_package_checks_from_anywhere_inside_it() {
    let sandbox = Sandbox::new(&[]);
    assert_snapshot!("new", sandbox.forge("new demo").stdout);
    assert_snapshot!("passed", sandbox.forge("check demo").stdout);
    assert_eq!(sandbox.forge("fmt demo --check").code, 0);
    assert_eq!(sandbox.forge("new demo").code, 2);

    sandbox.write("demo/src/broken.th", "const A: u8 = true;");
    let inside = |arguments| Run::of(sandbox.command(arguments).current_dir(sandbox.path("demo/src"))).code;
    assert_eq!(["check", "check middle", "check .. middle", "check A", "check nothing"].map(inside), [1, 0, 0, 1, 2]);
}

#[test]
fn a_faulty_call_exits_2_with_one_document() {
    let sandbox = Sandbox::new(&[("a.th", GOOD), ("notes.txt", "")]);
    let calls = [
        "check",
        "check gone.th",
        "check notes.txt",
        "check .",
        "check a.th nxet",
        "check a.th --budget 0",
        "check a.th --min-level L9",
        "check a.th --jobs 0",
        "chek",
    ];
    let messages = calls.map(|call| {
        let (text, json) = (sandbox.forge(call), sandbox.forge(&format!("{call} --json")));
        assert_eq!((text.code, text.stdout.as_str(), json.code, json.stderr.as_str()), (2, "", 2, ""), "{call}");
        assert_eq!(json.json()["error"]["kind"], "usage");
        format!("{call}: {}", text.stderr.lines().next().unwrap())
    });
    assert_snapshot!("faulty_calls", messages.join("\n"));
}

#[test]
fn a_toolchain_that_cannot_work_exits_3_with_one_document() {
    let sandbox = Sandbox::new(&[("a.th", GOOD)]);
    let with_no_room_for_a_stack = "ulimit -v 400000 && exec \"$0\" check \"$1\" --json --no-cache";
    let mut shell = Command::new("sh");
    let run =
        Run::of(shell.args(["-c", with_no_room_for_a_stack, env!("CARGO_BIN_EXE_forge")]).arg(sandbox.path("a.th")));
    assert_eq!((run.code, &run.json()["error"]["kind"]), (3, &"toolchain".into()));
}

#[test]
fn a_broken_manifest_is_shown_like_any_finding() {
    let run = Sandbox::new(&[("forge.toml", "format = 1\n\n[package]\nnmae = \"p\"\n")]).forge("check");
    assert_eq!(run.code, 1);
    assert_snapshot!("broken_manifest", run.stdout);
}

#[test]
fn the_least_level_and_the_budget_are_honoured() {
    let sandbox = Sandbox::new(&[("a.th", GOOD)]);
    let flags = ["--min-level l3", "--min-level L4 --level l3", "--budget 0.0000001", "--budget 1e12"];
    assert_eq!(flags.map(|flag| sandbox.forge(&format!("check a.th {flag}")).code), [0, 1, 1, 0]);
    let starved = sandbox.forge("check a.th --budget 0.0000001 --json").json();
    assert_eq!(starved["items"][0]["findings"][0]["kind"], "degraded");
}

#[test]
fn the_cache_is_where_the_flags_say() {
    let sandbox = Sandbox::new(&[("a.th", GOOD)]);
    let solves = |flags| sandbox.forge(&format!("check a.th --json {flags}")).json()["stats"]["solver_queries"] != 0;
    assert!(solves("--no-cache") && !sandbox.path("cache").exists());
    assert_eq!(
        ["", "", "--no-cache", "--cache-dir other", "--cache-dir other"].map(solves),
        [true, false, true, true, false]
    );
    assert!(solves("--cache-dir a.th/under-a-file"));
}

#[test]
fn a_slow_check_tells_its_verdicts_and_keeps_them_when_it_is_killed() {
    let endless = "lemma cubes(a: nat, b: nat, c: nat) req a > 0 && b > 0 ens a * a * a + b * b * b != c * c * c { assert true; }";
    let sandbox = Sandbox::new(&[("a.th", &format!("{GOOD}{endless}"))]);
    let flags = "--no-battery --level l3 --budget 100";
    let mut check = sandbox.command(&format!("check a.th -j2 {flags}"));
    let mut child = check.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut lines, mut awaited) =
        (BufReader::new(child.stderr.take().unwrap()).lines(), vec!["certified L3 next", "still checking cubes"]);
    while !awaited.is_empty() {
        let line = lines.next().unwrap_or_else(|| panic!("it never said {awaited:?}")).unwrap();
        awaited.retain(|news| !line.ends_with(news));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(sandbox.ok(&format!("check a.th next --json {flags}")).json()["stats"]["solver_queries"], 0);
}

#[test]
fn processes_that_share_a_cache_agree() {
    let sandbox = Sandbox::new(&[("a.th", EVERY_STATUS)]);
    let expected = sandbox.forge("check a.th --json --no-cache --jobs 1").stable_json();
    thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert_eq!(sandbox.forge("check a.th --json --jobs 4").stable_json(), expected));
        }
    });
    assert_eq!(sandbox.forge("check a.th --json").json()["stats"]["solver_queries"], 0);
}

#[test]
fn colour_is_for_those_who_want_it() {
    let sandbox = Sandbox::new(&[("a.th", EVERY_STATUS)]);
    let has_colour = |variables: &[&str]| {
        Run::of(sandbox.command("check a.th").envs(variables.iter().map(|name| (name, "1")))).stdout.contains('\x1b')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(has_colour), [false, true, false]);
}

#[test]
fn control_characters_in_a_program_or_an_argument_are_never_printed() {
    let noise = "\x1b]0;title\x07\u{9b}2J\x7f\u{202e}";
    let name = format!("{noise}.th");
    let sandbox = Sandbox::new(&[(&name, &format!("const A: u8   = b; // {noise}\r\nconst B: u8 = {noise};"))]);
    for call in [format!("check {name}"), format!("check {name} {noise}"), format!("fmt {name} --check"), noise.into()]
    {
        for format in ["", "--json"] {
            // Without colour, escape sequences would be stripped anyway.
            let run = Run::of(sandbox.command(&format!("{call} {format}")).env("CLICOLOR_FORCE", "1"));
            let printed = (run.stdout + &run.stderr).replace("\x1b[", "");
            assert!(
                run.code > 0 && !printed.contains(['\x1b', '\x07', '\u{9b}', '\x7f', '\u{202e}', '\r']),
                "{printed:?}"
            );
        }
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let sandbox = Sandbox::new(&[("a.th", GOOD)]);
    for call in ["check a.th", "check a.th --json", "--help"] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let run = Run::of(sandbox.command(call).stdout(Stdio::from(writer)));
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{call}");
    }
}

#[test]
fn a_flood_of_errors_on_one_line_is_cut_short() {
    let source: String = (0..3_000).map(|n| format!("fn f{n} ")).collect();
    let [short, run] = ["check a.th", "check a.th --verbose"].map(|it| Sandbox::new(&[("a.th", &source)]).forge(it));
    assert!(run.code == 1 && short.stdout.len() < 5_000);
    assert!(run.stdout.contains("2800 more findings") && run.stdout.contains("2000 more items"));
    assert!(run.stdout.lines().all(|line| line.len() < 500));
}

#[test]
fn any_text_can_be_shown() {
    let pieces =
        ["fn ", "const A: u8 =", "\t", "\r\n", "\n", "é", "漢", "\u{301}", "\u{feff}", "\u{200b}", "\"", "{", " "];
    let mut rng = fastrand::Rng::with_seed(1);
    let sandbox = Sandbox::new(&[("forge.toml", "format = 1\npackage.name = \"p\"\n")]);
    for round in 0..10 {
        for file in 0..10 {
            let mut piece =
                || rng.choice(pieces).unwrap().repeat(*rng.choice(&[1, 1, 1, 90]).unwrap()).replace("fn fn ", "");
            sandbox.write(&format!("src/{file}.th"), (0..12).map(|_| piece()).collect::<String>());
        }
        let run = sandbox.forge("check");
        assert_eq!((run.code, run.stderr.as_str()), (1, ""), "round {round}");
    }
}

#[test]
fn forge_log_shows_spans_on_stderr_and_leaves_the_answer_alone() {
    let sandbox =
        Sandbox::new(&[("a.th", "lemma order(a: u8, b: u8) req a < b ens a + 1 <= b && a * b < 65536 && b > 0 {}")]);
    let with = |level| Run::of(sandbox.command("check a.th --no-cache").env("FORGE_LOG", level));
    let [quiet, info, debug, wrong] = ["", "info", "debug", "loud"].map(with);
    assert_eq!((quiet.stderr.as_str(), &quiet.stdout), ("", &debug.stdout));
    assert!(
        info.stderr.contains(r#"query{name="proof" item=order}"#) && !info.stderr.contains("solver{"),
        "{}",
        info.stderr
    );
    assert!(debug.stderr.contains("solver{item=order") && debug.stderr.contains("outcome=Unsat"), "{}", debug.stderr);
    assert!(wrong.code == 2 && wrong.stderr.contains("set it to `info`"), "{}", wrong.all());
}
