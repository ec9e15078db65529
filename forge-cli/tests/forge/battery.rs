//! The battery in `forge check`, `forge battery`, and the policy in `forge.toml`.

use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox::Sandbox;

const WEAK: &str = "fn grade(score: u32) -> u32
  req true
  ens result <= 100
  fx  pure
{
  let mut grade: u32 = 1;
  if score > 50 && score < 90 && score != 70 {
    grade = 3;
  }
  grade
}
";
const STRONG: &str = "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { x + 1 }\n";
const LOOSE: &str = "#[loose(reason = \"any grade will do\")]\n";
const SLAG: &str = "#[slag(reason = \"r\", owner = \"o\", review = \"v\")]\n";

fn package(policy: &str, source: &str) -> Sandbox {
    let manifest = format!("format = 1\npackage.name = \"p\"\n[policy]\n{policy}\n");
    Sandbox::new(&[("forge.toml", &manifest), ("src/main.th", source)])
}

#[test]
fn a_weak_contract_is_rejected_with_a_few_survivors_and_battery_shows_them_all() {
    let sandbox = package("", &format!("{WEAK}\n{STRONG}"));
    let (check, battery) = (sandbox.forge("check"), sandbox.forge("battery"));
    assert_eq!((check.code, battery.code), (1, 1));
    assert_snapshot!("weak_contract", check.stdout);
    assert_snapshot!("survivors", battery.stdout);

    let one = sandbox.forge("battery next --json");
    let report = one.json();
    assert_eq!((one.code, &report["schema"]), (0, &json!("thermite/battery/1")));
    let [item] = &report["items"].as_array().unwrap()[..] else { panic!("{report}") };
    let (killed, tried) = item["contract_quality"]["mutants_killed"].as_str().unwrap().split_once('/').unwrap();
    assert_eq!((killed, &item["contract_quality"]["survivors"]), (tried, &json!([])));
}

#[test]
fn each_survivors_diff_gives_a_program_that_meets_the_contract() {
    let report = package("", WEAK).forge("battery --json").json();
    let survivors = report["items"][0]["contract_quality"]["survivors"].as_array().unwrap();
    let mutant = |(number, survivor): (usize, &serde_json::Value)| {
        let diff = survivor["diff"].as_str().unwrap();
        let side = |mark| Vec::from_iter(diff.lines().filter_map(|line| line.strip_prefix(mark)));
        let (line, gone) = (survivor["line"].as_u64().unwrap() as usize, side('-').len());
        let start = line - usize::from(gone > 0);
        let mut lines: Vec<&str> = WEAK.lines().collect();
        assert!(lines.splice(start..start + gone, side('+')).eq(side('-')), "{diff}");
        lines.join("\n").replace("fn grade", &format!("fn grade{number}")) + "\n"
    };
    let run = package("", &survivors.iter().enumerate().map(mutant).collect::<String>()).forge("check --no-battery");
    assert_eq!(run.code, 0, "{}", run.stdout);
}

#[test]
fn without_the_battery_a_weak_contract_passes_and_the_report_says_why() {
    let sandbox = package("", WEAK);
    let run = sandbox.forge("check --no-battery --json");
    assert_eq!((run.code, &run.json()["battery"]), (0, &json!(false)));
    assert!(run.json()["items"][0].get("contract_quality").is_none());
    assert!(sandbox.forge("check --no-battery").stdout.contains("the vacuity battery did not run"));
    assert_eq!(sandbox.forge("check").code, 1, "the cache must tell the two apart");
}

#[test]
fn a_flag_wins_over_the_floor_in_the_file_and_moving_it_solves_nothing() {
    // It has one outcome, but a mutant that panics meets its contract too.
    let guarded = "fn same(x: u8) -> u8 req x < 9 ens result == x fx panic { if x > 8 { panic(\"large\"); } x }";
    let sandbox = package("mutation-floor = 0", guarded);
    assert_eq!(sandbox.forge("check").code, 0);
    let raised = sandbox.forge("check --mutation-floor 1 --json");
    assert_eq!((raised.code, &raised.json()["stats"]["solver_queries"]), (1, &json!(0)));
    for floor in ["1.5", "NaN", "high"] {
        assert_eq!(sandbox.forge(&format!("check --mutation-floor {floor}")).code, 2, "{floor}");
    }
}

#[test]
fn loose_waives_the_floor_and_nothing_else() {
    let run = package("", &format!("{LOOSE}{WEAK}")).forge("check --json");
    let item = &run.json()["items"][0];
    assert_eq!((run.code, &item["loose"]), (0, &json!(true)));
    assert_ne!(item["contract_quality"]["survivors"], json!([]));

    let trivial = format!("{LOOSE}{}", WEAK.replace("result <= 100", "result == result"));
    assert_eq!(package("", &trivial).forge("check --json").json()["items"][0]["findings"][0]["kind"], "trivial_ens");
}

#[test]
fn the_policy_caps_slag_and_loose_and_sets_the_least_level() {
    let source = format!("{LOOSE}{WEAK}{SLAG}{STRONG}");
    let breaches = |policy, flags| {
        let run = package(policy, &source).forge(&format!("check --json {flags}"));
        let findings = run.json()["findings"].as_array().unwrap().clone();
        assert_eq!(run.code, i32::from(!findings.is_empty()));
        Vec::from_iter(findings.iter().map(|finding| finding["message"].as_str().unwrap())).join("; ")
    };
    assert_eq!(breaches("max-slag = 1\nmax-loose = 1\nmin-level = \"L1\"", ""), "");
    assert_eq!(breaches("max-slag = 0", ""), "`max-slag` is 0, but `#[slag]` is on 1: `next`");
    assert_eq!(breaches("max-loose = 0", ""), "`max-loose` is 0, but `#[loose]` is on 1: `grade`");
    assert_eq!(breaches("min-level = \"L3\"", ""), "`next` is below the least level asked for, L3");
    assert_eq!(breaches("min-level = \"L3\"", "--min-level l1"), "");
    assert_eq!(breaches("min-level = 3", ""), "`min-level` must be one of \"L0\" to \"L4\"");
    assert_eq!(breaches("mutation-floor = 60", ""), "`mutation-floor` must be a number from 0 to 1");
}
