//! What a spent budget does to an item's level, and what it never does.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// True, and beyond any solver for all inputs.
const CUBES: &str = "
fn is_a_sum(x: u16, y: u16, z: u16) -> bool
  req x > 0 && y > 0
  ens !result
  fx  pure
{
  let (a, b, c) = (x as u64, y as u64, z as u64);
  a * a * a + b * b * b == c * c * c
}
";
const NO_SUM: &str = "x * x * x + y * y * y != z * z * z";
const SMALL_BUDGET: &str = "--budget 0.05";

fn check(source: &str, flags: &str) -> Value {
    Sandbox::new(&[("a.th", source)]).forge(&format!("check a.th --json --no-battery {flags}")).json()
}

fn verdict(item: &Value) -> String {
    let kinds = item["findings"].as_array().unwrap().iter().map(|finding| &finding["kind"]);
    let mut words: Vec<_> =
        [&item["status"], &item["level"]].into_iter().chain(kinds).flat_map(Value::as_str).collect();
    words.dedup();
    words.join(" ")
}

fn first_verdict(source: &str, flags: &str) -> String {
    verdict(&check(source, flags)["items"][0])
}

/// False of every slice longer than `most`.
fn counting(most: u32) -> String {
    format!(
        "fn count(xs: &[u8]) -> usize req true ens result == xs.len() fx pure {{
           let mut n: usize = 0;
           for i in 0..xs.len() inv n == i {{ if i < {most} {{ n = n + 1; }} }}
           n
         }}"
    )
}

#[test]
fn a_spent_budget_lowers_a_fn_to_l2_and_its_callers_lean_on_it() {
    let caller = "fn caller() -> bool req true ens !result fx pure { is_a_sum(3, 4, 5) }";
    let report = check(&format!("{CUBES}{caller}"), SMALL_BUDGET);
    let [item, caller] = [&report["items"][0], &report["items"][1]];
    assert_eq!(verdict(item), "degraded L2 degraded");
    assert_eq!([&report["passed"], &item["lowered_assurance"]], [false, true]);
    assert!(item["bounds"]["magnitude"].is_u64(), "{item}");
    assert_eq!(item["findings"][0]["profile"]["obligation"], "ensures");
    assert_eq!([&caller["level"], &caller["scope"], &report["level"]], ["L3", "to_boundary", "L2"]);
    assert_eq!(caller["via"], json!(["is_a_sum"]));
}

#[test]
fn bounds_that_hold_no_input_leave_l1() {
    let source = CUBES.replace("x > 0 && y > 0", "x > 30000 && y > 30000");
    let report = check(&source, SMALL_BUDGET);
    let item = &report["items"][0];
    assert_eq!(verdict(item), "degraded L1 degraded");
    assert_eq!((&item["lowered_assurance"], item.get("bounds")), (&json!(true), None));
}

#[test]
fn a_degraded_fn_passes_only_at_a_level_that_was_accepted_and_never_reads_as_proved() {
    let sandbox = Sandbox::new(&[("a.th", CUBES)]);
    let check = |flags: &str| sandbox.forge(&format!("check a.th --no-battery {SMALL_BUDGET} {flags}"));
    assert_eq!(["", "--min-level l3", "--min-level l2", "--min-level l1"].map(|it| check(it).code), [1, 1, 0, 0]);
    assert!(check("").stdout.contains("degraded") && !check("").stdout.contains("certified"), "{}", check("").stdout);
    let text = check("--min-level l2").stdout;
    assert!(text.contains("is_a_sum  not proved (checked for lengths up to"), "{text}");
    assert!(text.lines().last().unwrap().starts_with("passed, level L2 (some contracts are checked only"), "{text}");
}

#[test]
fn a_degraded_fn_is_built_and_checked_at_run_time() {
    let source = format!("#[loose(reason = \"it is always false\")]{CUBES}");
    let sandbox = Sandbox::new(&[("a.th", &source)]);
    let built = sandbox.ok(&format!("build a.th --out a --json {SMALL_BUDGET}")).json();
    assert_eq!([&built["passed"], &built["report"]["passed"]], [true, false]);
    assert_eq!(built["manifest"]["items"][0]["lowered_assurance"], true);
    crate::audit::assert_fits_the_schema(&sandbox.read("a.manifest.json"));
    assert_eq!(sandbox.run("a", &["3", "4", "5"]).all(), "[0] false\n");
    assert_eq!(sandbox.forge(&format!("audit a.th {SMALL_BUDGET}")).code, 1);
}

#[test]
fn a_fn_that_is_false_only_at_the_edge_of_its_req_does_not_degrade() {
    let source = "fn product(a: u64, b: u64, most: u64) -> u64
          req a <= most && b <= most && most <= 4294967296 ens result == a * b fx pure { a.wrapping_mul(b) }";
    let item = &check(source, "--budget 0.0000001")["items"][0];
    assert_eq!([&item["status"], &item["findings"][0]["witness"]["values"]["b"]], ["failed", "4294967296"]);
}

#[test]
fn l2_when_asked_for_is_no_degradation() {
    let item = &check(&counting(1_000), "--level l2")["items"][0];
    assert_eq!(verdict(item), "certified L2");
    assert_eq!((&item["lowered_assurance"], &item["bounds"]["length"]), (&json!(false), &json!(8)));
}

#[test]
fn a_false_fn_is_never_above_l2_and_not_at_l2_if_false_within_the_bounds() {
    assert!(first_verdict(&counting(1_000), "").starts_with("failed L0"));
    let item = &check(&counting(5), "--level l2")["items"][0];
    assert_eq!(verdict(item), "failed L0 ensures");
    assert_eq!(item["findings"][0]["witness"]["origin"], "input");
}

#[test]
fn a_witness_fails_a_fn_whatever_the_budget_and_the_level() {
    let squares = CUBES.replace("a * a * a + b * b * b == c * c * c", "a * a + b * b >= c * c");
    for flags in ["--budget 0.0000001", SMALL_BUDGET, "--level l2", "--level l2 --budget 0.0000001"] {
        let item = &check(&squares, flags)["items"][0];
        let findings = item["findings"].as_array().unwrap();
        assert_eq!(item["status"], "failed", "{flags}");
        assert!(findings.iter().any(|finding| finding["witness"]["origin"] == "input"), "{flags}");
    }
}

#[test]
fn a_profile_names_the_hottest_combinator_by_its_address() {
    let source = "
        fn none(xs: &[u16], i: usize, j: usize, z: u16) -> bool
          req i < xs.len() && j < xs.len() && forall_in(xs, |x| x > 0)
          ens result == (xs[i] * xs[i] * xs[i] + xs[j] * xs[j] * xs[j] != z * z * z)
          fx  pure
        { true }";
    let item = &check(source, SMALL_BUDGET)["items"][0];
    let hottest = &item["findings"][0]["profile"]["hottest"];
    assert_eq!([&hottest["what"], &hottest["address"]], ["forall_in", "none.req"], "{item}");
}

#[test]
fn lemmas_laws_and_termination_fail_for_want_of_budget_and_never_degrade() {
    let params = "x: nat, y: nat, z: nat";
    let lemma = format!("lemma cubes({params}) req x > 0 && y > 0 ens {NO_SUM} {{}}");
    let spec_fn = format!(
        "spec fn spin({params}) -> int dec z {{ if x == 0 || y == 0 || {NO_SUM} {{ 0 }} else {{ spin(x, y, z) }} }}"
    );
    let law = "#[law(commutative)] fn pell(x: u32, y: u32) -> bool req true ens result || !result fx pure {
                 let (a, b) = (x as u64, y as u64);
                 b > 0 && b < 1000000 && a < 1000000 && a * a * a == 2 * b * b * b + 9 * a * b * b
               }";
    for source in [&lemma, &spec_fn, law] {
        for level in ["l3", "l2"] {
            let item = &check(source, &format!("--budget 0.01 --level {level}"))["items"][0];
            assert_eq!(verdict(item), "failed L0 budget", "{level}: {source}");
            assert!(item["findings"][0]["profile"]["work"].is_u64(), "{item}");
        }
    }
}
