//! `forge migrate`.

use serde_json::json;

use crate::sandbox::Sandbox;

const OLDER: &str = "prop fn small(x: u8) -> bool { x < 9 }\n";
const NEWER: &str = "spec fn small(x: u8) -> bool { x < 9 }\n";

#[test]
fn a_dry_run_shows_the_difference_and_a_second_run_changes_nothing() {
    let sandbox = Sandbox::new(&[("a.th", OLDER)]);
    let run = sandbox.forge("migrate a.th --dry-run");
    assert_eq!((run.code, sandbox.read("a.th").as_str()), (0, OLDER));
    assert!(run.stdout.contains(&format!("-{OLDER}+{NEWER}")), "{}", run.stdout);

    assert_eq!(sandbox.forge("migrate a.th").stdout, "migrated a.th\nchanged 1 file and kept every verdict\n");
    assert_eq!(sandbox.read("a.th"), NEWER);
    assert_eq!(sandbox.forge("migrate a.th").stdout, "nothing to rewrite\n");
}

#[test]
fn an_older_package_is_migrated_file_by_file_and_keeps_its_manifest() {
    let manifest = r#"{ "modules": [{ "path": "m/a.th" }, { "path": "m/b.th" }] }"#;
    let sandbox = Sandbox::new(&[("p.thpkg.json", manifest), ("m/a.th", OLDER), ("m/b.th", "const B: u8 = 1;\n")]);
    let answer = sandbox.forge("migrate p.thpkg.json --json").json();
    assert_eq!(answer["changed"], json!([{ "file": "m/a.th" }]));
    assert_eq!(answer["older_manifest"], "p.thpkg.json");
    assert_eq!([sandbox.read("m/a.th"), sandbox.read("p.thpkg.json")], [NEWER, manifest]);
}

#[test]
fn no_file_is_written_if_a_verdict_would_change() {
    let clash =
        "spec fn forall_range() -> bool { true }\nspec fn near(a: [u8; 2]) -> bool { a.array_same_except(a, 0) }\n";
    let manifest = "format = 1\npackage.name = \"p\"\n";
    let sandbox = Sandbox::new(&[("forge.toml", manifest), ("src/a.th", OLDER), ("src/b.th", clash)]);
    let run = sandbox.forge("migrate");
    assert_eq!(run.code, 1);
    assert!(run.stdout.contains("`near` is certified at L3 (end_to_end), and would be error"), "{}", run.stdout);
    assert_eq!([sandbox.read("src/a.th"), sandbox.read("src/b.th")], [OLDER, clash]);
}
