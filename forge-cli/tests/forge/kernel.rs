//! L4, with the real Lean and with stand-ins that are missing, hang or crash.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use serde_json::{Value, json};

use crate::sandbox::{self, Run, Sandbox};

const NEGATE: &str = "fn negate(a: u16) -> u16 req true ens@bv16 result + a == 0 fx pure { !a.wrapping_sub(1) }\n";
const NEXT: &str = "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { x + 1 }\n";
const SQUARES: &str = "lemma squares(a: int, b: int) req true ens a * a + b * b >= 2 * a * b {}\n";
const VERSION: &str = r#"[ "$1" = --version ] && echo "Lean (version 4.33.0, a stand-in)" && exit"#;

fn levels(report: &Value) -> Vec<&str> {
    report["items"].as_array().unwrap().iter().map(|item| item["level"].as_str().unwrap()).collect()
}

/// Runs forge with nothing on `PATH` but a `lean` that is this shell script, if any.
fn with_stand_in(sandbox: &Sandbox, script: Option<&str>, arguments: &str) -> Run {
    if let Some(script) = script {
        sandbox.write("bin/lean", format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n"));
        fs::set_permissions(sandbox.path("bin/lean"), fs::Permissions::from_mode(0o755)).unwrap();
    }
    Run::of(sandbox.command(arguments).env("PATH", sandbox.path("bin")))
}

#[test]
fn a_plain_check_takes_only_tags_and_nested_quantifiers_to_lean() {
    if !sandbox::has_lean() {
        return;
    }
    let nested = "lemma same(a: &[u8]) req a.len() <= 1 ens forall (i: usize) in a. forall (j: usize) in a. i == j {}";
    let sandbox = Sandbox::new(&[("a.th", &[NEGATE, NEXT, nested].concat())]);
    let check = |flags: &str| sandbox.ok(&format!("check a.th --json {flags}")).json();
    assert_eq!(levels(&check("")), ["L4", "L3", "L4"]);
    assert_eq!(levels(&check("--level l3")), ["L3"; 3]);
    assert_eq!(levels(&check("--min-level l4")), ["L4"; 3]);

    sandbox.write(
        "a.th",
        [NEGATE, &NEXT.replace("next(x", "successor(y").replace("x + 1", "y + 1").replace("x <", "y <")].concat(),
    );
    let renamed = check("--level l4 --no-battery");
    assert_eq!((levels(&renamed), &renamed["stats"]["solver_queries"]), (vec!["L4"; 2], &json!(0)));
}

#[test]
fn each_obligation_has_its_route_and_its_trust_profile() {
    if !sandbox::has_lean() {
        return;
    }
    let rest = "lemma grows(n: int) req true ens n * n >= n {}
                spec fn total(n: nat) -> int dec n { if n == 0 { 0 } else { n + total(n - 1) } }
                fn one(x: u8) -> u8 req x == 0 ens result == total(1) fx pure { x + 1 }";
    let sandbox = Sandbox::new(&[("a.th", &[NEGATE, NEXT, SQUARES, rest].concat())]);
    let report = sandbox.ok("check a.th --json --level l4 --no-battery").json();
    assert_eq!(levels(&report), ["L4", "L4", "L4", "L3", "L4", "L3"]);
    let first = |item: usize| &report["items"][item]["kernel"]["obligations"][0];
    let profile = |item| json!([first(item)["route"], first(item)["trusts"]]);
    assert_eq!(profile(0), json!(["bit_vector", ["translation", "lean_kernel", "bv_decide"]]));
    assert_eq!(profile(1), json!(["trivial", ["translation"]]));
    assert_eq!(profile(2), json!(["relax", ["translation", "lean_kernel", "nlsat"]]));
    assert_eq!(profile(4), json!(["linear", ["translation", "lean_kernel"]]));
    assert!(first(3)["real_witness"]["n"].as_str().unwrap().contains('/'), "{}", first(3));
    assert_eq!(report["items"][3]["findings"], json!([]));
    assert_eq!(first(5)["why_not"], "it calls a recursive spec fn");
    insta::assert_snapshot!(sandbox.ok("check a.th --level l4 --no-battery").stdout);
}

#[test]
fn the_emitted_file_checks_with_lean_alone_and_holds_names_only_in_comments() {
    if !sandbox::has_lean() {
        return;
    }
    let words =
        "fn sorry(axiom: u8, theorem: &String) -> u8 req axiom < 9 && theorem == \"-/ sorry\\n\" ens result == axiom + 1
                 fx pure { axiom + 1 }\nlemma wrong(a: int) req true ens a > 0 {}";
    let sandbox = Sandbox::new(&[("a.th", &[NEGATE, SQUARES, words].concat())]);
    let text = sandbox.ok("emit a.th --to lean").stdout;
    assert!(
        text.contains("-- Left out: wrong, which is failed") && text.contains("-- sorry, overflow at line"),
        "{text}"
    );
    assert!(text.lines().filter(|line| line.contains("sorry")).all(|line| line.starts_with("-- ")), "{text}");
    sandbox.write("A.lean", &text);
    let lean = Run::of(Command::new("lean").arg(sandbox.path("A.lean")));
    assert_eq!((lean.code, lean.stdout.contains("sorryAx")), (0, false), "{}", lean.stdout);
    assert_eq!(lean.stdout.matches("depends on axioms").count(), text.matches("\ntheorem t_").count());
}

#[test]
fn a_recheck_replays_the_theorems() {
    if !sandbox::has_lean() {
        return;
    }
    let sandbox = Sandbox::package("", &[("src/main.th", &[NEGATE, NEXT].concat())]);
    sandbox.ok("build --lib --level l4 --out out");
    let manifest: Value = serde_json::from_str(&sandbox.read("out/forge-manifest.json")).unwrap();
    assert_eq!(
        (&manifest["level"], &manifest["items"][0]["kernel"]["obligations"][0]["route"]),
        (&json!("L4"), &json!("bit_vector"))
    );
    crate::audit::assert_fits_the_schema(&manifest.to_string());
    sandbox.ok("audit --recheck out/forge-manifest.json");

    sandbox.write("bin/lean", format!("#!/bin/sh\n{}\nexit 1\n", VERSION));
    fs::set_permissions(sandbox.path("bin/lean"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let run = Run::of(sandbox.command("audit --recheck out/forge-manifest.json").env("PATH", path));
    assert!(run.code == 1 && run.stdout.contains("`items.negate.level`"), "{}", run.all());
}

#[test]
fn without_lean_the_report_says_what_l4_needs_and_asking_for_it_is_exit_3() {
    let sandbox = Sandbox::new(&[("a.th", &[NEGATE, NEXT].concat())]);
    let plain = with_stand_in(&sandbox, None, "check a.th");
    assert!(plain.code == 0 && plain.stdout.contains("note: L4 needs Lean: install"), "{}", plain.all());
    for arguments in ["check a.th --level l4", "emit a.th --to lean"] {
        let run = with_stand_in(&sandbox, None, arguments);
        assert!(run.code == 3 && run.stderr.contains("-c conda-forge lean4"), "{}", run.all());
    }
}

#[test]
fn a_lean_that_crashes_hangs_or_babbles_costs_only_the_level_and_is_not_cached() {
    let ready = r#"echo '{"severity":"information","pos":{"line":1},"data":"The axioms of each theorem follow."}'"#;
    let scripts = [
        "exit 1".to_owned(),
        format!("{VERSION}\nkill -SEGV $$"),
        format!("{VERSION}\nexit 0"),
        format!("{VERSION}\nyes"),
        format!("{VERSION}\n{ready}\nexec sleep 1000"),
    ];
    let source =
        "lemma twice(a: u8) req true ens a + a >= a {}\nfn same(a: u8) -> u8 req true ens result == a fx pure { a }";
    let sandbox = Sandbox::new(&[("a.th", source)]);
    for script in scripts {
        let run = with_stand_in(&sandbox, Some(&script), "check a.th --level l4 --budget 1 --json");
        assert_eq!((run.code, levels(&run.json())), (0, vec!["L3"; 2]), "{script}");
        assert!(run.json()["items"][0]["kernel"]["needs"].is_string(), "{script}");
    }
    if sandbox::has_lean() {
        assert_eq!(levels(&sandbox.ok("check a.th --level l4 --budget 1 --json").json()), ["L4"; 2]);
    }
}

#[test]
fn signed_division_short_arrays_and_nested_witnesses_reach_l4() {
    if !sandbox::has_lean() {
        return;
    }
    let source = "lemma half(x: i32) req x >= 0 ens x / 2 <= x && (0 - x) / 2 == 0 - x / 2 && (0 - x) % -2 <= 0 {}
        lemma rest(a: i32, b: i32) req b > 0 ens a % b < b {}
        lemma mirror(r: &[[bool; 4]; 4], a: usize, b: usize)
          req a < 4 && b < 4 && r[a][b] && forall (i: usize) in r. forall (j: usize) in r. r[i][j] ==> r[j][i] ens r[b][a] {}
        lemma least(a: &[u8]) req a.len() > 0 && sorted(a) ens exists (i: usize) in a. forall (j: usize) in a. a[i] <= a[j] {}";
    assert_eq!(levels(&Sandbox::new(&[("a.th", source)]).ok("check a.th --level l4 --json").json()), ["L4"; 4]);
}

#[test]
fn an_old_lean_is_refused_and_a_report_follows_the_version_behind_elan() {
    let sandbox = Sandbox::new(&[("a.th", NEXT), ("bin/elan", ""), ("version", "4.28.0")]);
    let proxy = format!("echo \"Lean (version $(cat {}), a stand-in)\"", sandbox.path("version").display());
    let lean = with_stand_in(&sandbox, Some(&proxy), "doctor --json").json()["facilities"][5].clone();
    assert_eq!((&lean["usable"], &lean["detail"]), (&json!(false), &json!("Lean 4.28.0 is too old")));
    let kernel = || with_stand_in(&sandbox, None, "check a.th --level l4 --json").json()["items"][0]["kernel"].clone();
    assert!(kernel()["needs"].as_str().unwrap().starts_with("a newer Lean"));
    sandbox.write("version", "4.33.0");
    assert_eq!(kernel()["lean"], "Lean 4.33.0");
}
