//! The goal loop, through the binary.

use std::{
    fs,
    io::Write,
    process::Stdio,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const CONTRACT: &str = "#[loose(reason = \"any index of the needle\")]
fn binary_search(haystack: &[u32], needle: u32) -> Option<usize>
  req sorted(haystack)
  ens match result { Some(i) => i < haystack.len() && haystack[i] == needle, None => forall_in(haystack, |x| x != needle) }
  same result is Some
  fx pure { ?0 }";

const SKELETON: &str = "let mut lo: usize = 0; let mut hi: usize = haystack.len();
loop inv lo <= hi && hi <= haystack.len() inv forall_below(haystack, lo, |x| x < needle)
     inv forall_from(haystack, hi, |x| x > needle) dec hi - lo {
  ?1
  let mid = lo + (hi - lo) / 2;
  ?2
}";

const STEP: &str =
    "if haystack[mid] == needle { return Some(mid); } if haystack[mid] < needle { lo = mid + 1; } else { hi = mid; }";

fn answer(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let run = sandbox.forge_with(&[&["--json"], arguments].concat());
    assert_eq!(run.code, 0, "{}", run.all());
    run.json()
}

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}

#[test]
fn binary_search_is_written_by_dialogue() {
    let sandbox = Sandbox::package("", &[("src/main.th", "")]);
    let goal = answer(&sandbox, &["insert-after", "src/main.th", "--item", CONTRACT]);
    assert_eq!((&goal["status"], column(&goal["holes"], "address")), (&json!("open"), json!(["binary_search.?0"])));
    assert_eq!(column(&goal["holes"][0]["given"], "text"), json!(["sorted(haystack)"]));
    assert!(goal["holes"][0]["want"][0]["text"].as_str().unwrap().starts_with("match result"));

    let goal = answer(&sandbox, &["fill", "binary_search.?0", SKELETON]);
    assert_eq!(column(&goal["holes"], "address"), json!(["binary_search.?1", "binary_search.?2"]));
    let guard = sandbox.forge_with(&["fill", "?1", "if lo == hi { return None; }"]);
    assert_snapshot!(guard.all());

    let goal = answer(&sandbox, &["fill", "?2", &STEP.replace("mid + 1", "mid + 2")]);
    let witness = &goal["findings"][0]["witness"];
    assert_eq!((&goal["status"], &witness["origin"]), (&json!("failed"), &json!("input")));
    assert!(
        witness["values"]["haystack"].is_string()
            && column(&goal["obligations"], "state").to_string().contains("failed")
    );

    let body = format!("if lo == hi {{ return None; }} let mid = lo + (hi - lo) / 2; {STEP}");
    let goal = answer(&sandbox, &["edit", "binary_search.loop#1.body", "--replace", &body]);
    assert_eq!((&goal["status"], &goal["level"], &goal["passed"]), (&json!("certified"), &json!("L3"), &json!(true)));
    assert!(goal["contract_quality"]["mutants_killed"].is_string());
    sandbox.ok("check");
    sandbox.ok("fmt --check");
}

const PAIR: &str = "// Kept   as it is.\nfn   next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { x + 1 }\n\n\n\
    fn   twice(x: u8) -> u8 req x < 9 ens result == x + 2 fx pure { next(next(x)) }   // and this\n";

#[test]
fn a_move_shows_the_other_verdicts_that_it_changes_and_a_dry_run_writes_nothing() {
    let sandbox = Sandbox::new(&[("a.th", PAIR)]);
    assert_snapshot!(sandbox.forge_with(&["edit", "a.th", "next.req", "--replace", "x < 5", "--dry-run"]).all());
    assert_eq!(sandbox.read("a.th"), PAIR);

    let mut command = sandbox.command("edit a.th next.body --replace - --json");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"x // no more\n").unwrap();
    let goal: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!([&goal["changed"][0]["previous_scope"], &goal["changed"][0]["scope"]], ["end_to_end", "conditional"]);
    assert!(sandbox.read("a.th").ends_with(&PAIR[PAIR.find("\n\n\n").unwrap()..]));

    let gone = answer(&sandbox, &["remove", "a.th", "next"]);
    assert_eq!((gone.get("item"), column(&gone["changed"], "status")), (None, json!(["error"])));
}

#[test]
fn a_refused_move_says_why_and_changes_nothing() {
    let sandbox = Sandbox::new(&[("a.th", PAIR)]);
    let calls: [&[&str]; 9] = [
        &["goal", "a.th"],
        &["goal", "a.th", "nxet"],
        &["edit", "a.th", "next.ens#2", "--replace", "true"],
        &["fill", "a.th", "next.body", "x"],
        &["edit", "a.th", "next.req", "--replace", "true ens false"],
        &["edit", "a.th", "next.body", "--replace", "x } fn other() -> u8 req true ens true fx pure { 1"],
        &["insert-after", "a.th", "next", "--item", "const twice: u8 = 1;"],
        &["remove", "a.th", "next.fx"],
        &["remove", "a.th", "twice", "--expect", "0123"],
    ];
    assert_snapshot!(calls.map(|call| sandbox.forge_with(call).all()).concat());
    assert_eq!(sandbox.read("a.th"), PAIR);

    let hash = answer(&sandbox, &["goal", "a.th", "next"])["hash"].as_str().unwrap().to_owned();
    answer(&sandbox, &["edit", "a.th", "twice.req", "--replace", "x < 8"]);
    let now = answer(&sandbox, &["edit", "a.th", "next.req", "--replace", "x < 99", "--expect", &hash]);
    let refusal = sandbox.forge(&format!("remove a.th next --json --expect {hash}")).json();
    assert_eq!([&refusal["error"]["hash"], &refusal["error"]["source"]], [&now["hash"], &now["source"]]);
}

/// Each edit adds an item, so that one which is lost stays lost.
#[test]
fn no_acknowledged_edit_is_lost_and_the_file_is_never_torn() {
    const WRITERS: usize = 8;
    let edits = 48 / crate::sandbox::stride();
    let anchors: String = (0..WRITERS).map(|writer| format!("const W{writer}: u8 = 0;\n\n")).collect();
    let sandbox = Sandbox::new(&[("a.th", &format!("// first\n{anchors}// last\n"))]);
    let write = |writer: usize| {
        let mut random = fastrand::Rng::with_seed(writer as u64);
        // Kills are spread over the time that the last whole edit took.
        let mut lifetime = Duration::ZERO;
        let edit = |number: &usize| {
            let (item, began) = (format!("const W{writer}_{number}: u8 = {number};"), std::time::Instant::now());
            let mut command = sandbox.command(&format!("insert-after a.th W{writer} --no-cache --jobs 1 --item"));
            let mut child = command.arg(&item).stdout(Stdio::null()).spawn().unwrap();
            let is_doomed = number % 4 == 3;
            if is_doomed {
                thread::sleep(lifetime.mul_f64(random.f64().powi(3)));
                child.kill().unwrap();
            }
            let is_acknowledged = child.wait().unwrap().success();
            assert!(is_acknowledged || is_doomed);
            lifetime = if is_doomed { lifetime } else { began.elapsed() };
            is_acknowledged
        };
        (0..edits).filter(edit).map(|number| format!("const W{writer}_{number}: u8 = {number};\n")).collect::<Vec<_>>()
    };
    let is_over = AtomicBool::new(false);
    let acknowledged: Vec<String> = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                let text = sandbox.read("a.th");
                assert!(text.starts_with("// first\n") && text.ends_with("// last\n"), "torn:\n{text}");
                thread::sleep(Duration::from_micros(200));
            }
        });
        let writers: Vec<_> = (0..WRITERS).map(|writer| scope.spawn(move || write(writer))).collect();
        let outcomes: Vec<_> = writers.into_iter().map(|writer| writer.join()).collect();
        is_over.store(true, Ordering::Relaxed);
        outcomes.into_iter().flat_map(Result::unwrap).collect()
    });
    let text = sandbox.read("a.th");
    println!("{} acknowledged, {} landed", acknowledged.len(), text.matches("const W").count() - WRITERS);
    assert!(acknowledged.len() < WRITERS * edits && acknowledged.iter().all(|item| text.matches(item).count() == 1));
    sandbox.ok("check a.th");
    sandbox.ok("remove a.th W0");
    assert!(!fs::exists(sandbox.path(".forge-draft")).unwrap());
}

#[test]
fn a_new_file_is_started_and_code_may_start_with_a_minus() {
    let sandbox = Sandbox::package("", &[("src/main.th", "")]);
    let item = "fn minus(x: i8) -> i8 req x > 0 ens result + x == 0 fx pure { ?0 }";
    for (file, code) in [("src/more/a.th", "fn ("), ("src/../a.th", item), ("a.th", item)] {
        assert_eq!(sandbox.forge_with(&["insert-after", file, "--item", code]).code, 2);
    }
    answer(&sandbox, &["insert-after", "src/more/a.th", "--item", item, "--dry-run"]);
    assert!(!sandbox.path("src/more").exists() && !sandbox.path("a.th").exists());
    answer(&sandbox, &["insert-after", "src/more/a.th", "--item", item]);
    assert_eq!(answer(&sandbox, &["fill", "?0", "-x", "-j1"])["passed"], true);
    assert!(sandbox.read("src/more/a.th").ends_with("{\n  -x\n}\n"));
}
