//! `forge repair`, `solve` and `review`, with no model and with scripts and commands.

use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox::{self, Run, Sandbox};

pub const OPEN: &str = "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { ?0 }\n";

pub fn filled() -> String {
    OPEN.replace("?0", "x + 1")
}

fn case(name: &str) -> String {
    std::fs::read_to_string(sandbox::in_workspace("test-data/repair").join(name)).unwrap()
}

#[test]
fn with_no_model_every_case_is_brought_to_l3() {
    for path in sandbox::cases("repair") {
        let sandbox = Sandbox::new(&[("a.th", &std::fs::read_to_string(&path).unwrap())]);
        sandbox.ok("repair a.th --write --level l3");
        assert_eq!(sandbox.ok("check a.th --json --no-cache --level l3").json()["level"], "L3", "{}", path.display());
        sandbox.ok("fmt a.th --check");
    }
}

#[test]
#[ignore = "it is slow"]
fn with_no_model_each_kind_of_invariant_and_hint_is_found() {
    for path in sandbox::cases("inference") {
        let sandbox = Sandbox::new(&[("a.th", &std::fs::read_to_string(&path).unwrap())]);
        // The witness's goal fails only by the budget.
        let repaired = sandbox.ok("repair a.th --write --json --budget 2 --level l3").json();
        assert_eq!(repaired["passed"], true, "{}", path.display());
    }
}

#[test]
fn giving_up_names_what_no_invariant_could_give() {
    let source = "#[loose(reason = \"any part will do\")] fn half(n: u32) -> u32 req n > 0 ens result <= n fx pure { n / 2 }\n\
        fn count(n: u32) -> u32 req n > 0 ens result == n fx pure {\n\
          let mut total: u32 = 0; for i in 0..n inv true { total = total + 1; } \n\
          let part = half(total); assert part < total; total }\n";
    let report = Sandbox::new(&[("a.th", source)]).forge("repair a.th count --json").json();
    let reason = report["items"][0]["reason"].as_str().unwrap();
    assert!(reason.contains("what is left") && reason.contains("part < total"), "{reason}");
}

#[test]
fn the_change_is_only_shown_unless_it_is_to_be_written() {
    let source =
        format!("{}\n{}{OPEN}", case("count_up_to_limit.th"), OPEN.replace("next", "wrong").replace("?0", "x"));
    let sandbox = Sandbox::package("", &[("src/main.th", &source)]);
    assert_snapshot!(sandbox.forge("repair").all());
    assert_eq!(sandbox.read("src/main.th"), source);
    let written = sandbox.ok("repair count_up --write --json").json();
    assert_eq!([&written["repaired"], &written["written"], &written["passed"]], [true, true, false]);
    assert_eq!(sandbox.ok("check count_up --json").json()["level"], "L3");
}

#[test]
fn a_check_suggests_invariants_that_runs_bear_out() {
    let suggested = |name: &str| {
        let report = Sandbox::new(&[("a.th", &case(name))]).forge("check a.th --json").json();
        let findings = report["items"].as_array().unwrap().last().unwrap()["findings"].as_array().unwrap().clone();
        findings.iter().find(|finding| finding["kind"] == "ensures").unwrap()["suggested_move"].to_string()
    };
    assert!(suggested("total_payload.th").contains("`inv total == payload(&sizes[..i])`"));
    assert!(suggested("triangular_number.th").contains("`inv "));
}

#[test]
fn a_run_is_replayed_from_its_log_and_labelled_as_scripted() {
    let sandbox = Sandbox::new(&[("a.th", OPEN), ("reply", &filled())]);
    let command = "command:cat > asked.$FORGE_ROLE.$FORGE_ITEM.$FORGE_ATTEMPT; cat reply";
    let first = sandbox.forge_with(&["repair", "a.th", "--json", "--events", "log.jsonl", "--model", command]).json();
    assert_eq!([&first["repaired"], &first["scripted"]], [true, false]);
    assert!(
        sandbox.read("asked.prover.next.3").starts_with("# Thermite")
            && sandbox.read("asked.prover.next.1").contains("?0")
    );

    let replayed = sandbox.ok("repair a.th --json --model script:log.jsonl --events again.jsonl").json();
    assert_eq!((&replayed["changed"], &replayed["scripted"]), (&first["changed"], &json!(true)));
    assert!(sandbox.read("again.jsonl").lines().all(|line| line.contains("\"scripted\":true")));
    assert!(sandbox.ok("repair a.th --model script:log.jsonl").stdout.starts_with("This run is scripted"));
}

#[test]
fn a_command_that_fails_hangs_or_floods_costs_only_its_attempts() {
    let sandbox = Sandbox::new(&[("a.th", OPEN)]);
    for (command, why) in
        [("echo oh no >&2; exit 7", "status: 7: oh no"), ("sleep 100", "no reply came in 1 s"), ("yes", "more than")]
    {
        let run =
            sandbox.forge_with(&["repair", "a.th", "--model-timeout", "1", "--model", &format!("command:{command}")]);
        assert!(run.code == 1 && run.stdout.contains("exhausted `next`") && run.stdout.contains(why), "{}", run.all());
    }
}

#[test]
fn solve_writes_a_new_file_and_only_what_is_proved() {
    let script = |body: &str| {
        format!("{}\n{}\n", json!({ "role": "planner", "text": OPEN }), json!({ "text": OPEN.replace("?0", body) }))
    };
    let sandbox = Sandbox::package("", &[("right.jsonl", &script("x + 1")), ("wrong.jsonl", &script("x"))]);
    sandbox.write("src/main.th", "const ONE: u8 = 1;\n");
    let solve = |script: &str| sandbox.forge_with(&["solve", "the next byte", "--write", "--model", script]);
    assert!(solve("script:wrong.jsonl").code == 1 && !sandbox.path("src/next.th").exists());
    // The count of tokens follows the length of the skill file.
    let solved = solve("script:right.jsonl").all();
    assert_snapshot!(solved.rsplit_once(", ").unwrap().0);
    assert_eq!(sandbox.ok("check next --json").json()["level"], "L3");
}

#[test]
fn faulty_calls_say_what_to_do() {
    let sandbox = Sandbox::new(&[("a.th", OPEN), ("bad.jsonl", "{\"role\": \"prover\"}")]);
    let calls = [
        "repair a.th nxt",
        "repair a.th --model gpt",
        "repair a.th --model openai:llama",
        "repair a.th --model openai:llama@http://me:secret@127.0.0.1:1",
        "repair a.th --model anthropic:some-model@http://127.0.0.1:1",
        "repair a.th --model script:bad.jsonl",
        "repair a.th --critic script:bad.jsonl",
        "repair a.th --events a.th",
        "solve something",
        "review a.th --answer yes --by me",
        "review a.th next --answer yes --by me --expect 00000000",
        "review a.th --ask",
    ];
    assert_snapshot!(calls.map(|call| format!("{call}\n{}", sandbox.forge(call).all())).join("\n"));
}

#[test]
fn an_answer_is_kept_against_the_contract_goes_stale_with_it_and_changes_no_level() {
    let source = "spec fn after(x: int) -> int { x + 1 }\n// The next byte.\n".to_owned()
        + &filled().replace("== x + 1", "== after(x)");
    let sandbox = Sandbox::package("", &[("src/main.th", &source)]);
    let before = sandbox.ok("check --json").stable_json();
    sandbox.forge_with(&["review", "next", "--answer", "yes", "--by", "the author"]);
    let critic = "command:grep -q 'The next byte' && echo 'No. It <b>rules</b> out 255.'";
    assert_snapshot!(sandbox.forge_with(&["review", "--ask", "--critic", critic]).all());
    assert_eq!(sandbox.ok("check --json").stable_json(), before);
    assert_eq!(sandbox.read("forge.reviews.json"), std::fs::read_to_string(sandbox::in_workspace(SAMPLE)).unwrap());

    let is_stale = |from: &str, to: &str| {
        sandbox.write("src/main.th", source.replace(from, to));
        sandbox.forge("audit --json").json()["reviews"][0]["stale"].as_bool().unwrap()
    };
    assert!(!is_stale("pure { x + 1 }", "pure { 1 + x }") && !is_stale("req x", "// Why.\n  req x"));
    assert!(is_stale("x < 255", "x < 254") && is_stale("int { x + 1 }", "int { 1 + x }"));
    assert!(sandbox.ok("audit --html a.html").code == 0 && sandbox.read("a.html").contains("It &lt;b&gt;rules"));
    assert!(
        sandbox
            .ok("audit")
            .stdout
            .contains("next: stale, as the contract has changed since: yes, says the author (a person)")
    );

    sandbox.write("forge.reviews.json", "{\"format\": 2, \"answers\": []}");
    let Run { code, stderr, .. } = sandbox.forge("review next --answer no --by me");
    assert!(code == 2 && stderr.contains("update forge") && sandbox.ok("check").code == 0, "{stderr}");
}

const SAMPLE: &str = "test-data/formats/reviews-v1/forge.reviews.json";
