//! `forge fmt`.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox::{self, Sandbox};

const UNTIDY: &str = "const  A:u8=1;\n";
const TIDY: &str = "const A: u8 = 1;\n";

#[test]
fn check_shows_the_difference_and_writes_nothing() {
    let sandbox = Sandbox::new(&[("a.th", UNTIDY)]);
    let run = sandbox.forge("fmt a.th --check");
    assert_eq!((run.code, sandbox.read("a.th").as_str()), (1, UNTIDY));
    assert_snapshot!("difference", run.stdout);
}

#[test]
fn a_file_keeps_its_permissions_and_a_link_stays_one() {
    let sandbox = Sandbox::new(&[("real/a.th", UNTIDY)]);
    fs::set_permissions(sandbox.path("real/a.th"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real/a.th", sandbox.path("link.th")).unwrap();

    assert_eq!(sandbox.forge("fmt link.th --json").json()["changed"], json!([{ "file": "link.th" }]));
    assert_eq!(sandbox.read("real/a.th"), TIDY);
    assert!(sandbox.path("link.th").is_symlink());
    assert_eq!(fs::metadata(sandbox.path("real/a.th")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(sandbox.path("real")).unwrap().count(), 1);
    assert_eq!(sandbox.forge("fmt link.th --check").code, 0);
}

#[test]
fn what_cannot_be_parsed_or_read_is_named_and_left_alone() {
    let manifest = "format = 1\npackage.name = \"p\"\n";
    let sandbox = Sandbox::new(&[("forge.toml", manifest), ("src/a.th", &format!("{UNTIDY}\nfn  broken(\n"))]);
    let run = sandbox.forge("fmt");
    assert_eq!((run.code, sandbox.read("src/a.th")), (0, format!("{TIDY}\nfn  broken(\n")));
    assert_snapshot!("left_alone", run.stdout);

    sandbox.write("src/latin.th", b"// caf\xe9");
    assert_eq!(sandbox.forge("fmt").code, 1);
    assert_eq!(fs::read(sandbox.path("src/latin.th")).unwrap(), b"// caf\xe9");
}

/// The budget is small since the hardest cases would use any up, and a verdict must be kept under every budget.
fn verdicts(sandbox: &Sandbox) -> Vec<Value> {
    let report = sandbox.forge("check case.th --json --no-battery --budget 0.05").json();
    let verdict = |item: &Value| {
        let findings = item["findings"].as_array().unwrap().iter();
        let findings: Vec<_> = findings.map(|it| json!([it["kind"], it["address"], it["witness"]])).collect();
        json!([item["item"], item["status"], item["level"], item["scope"], findings])
    };
    report["items"].as_array().unwrap_or_else(|| panic!("{report}")).iter().map(verdict).collect()
}

#[test]
fn formatting_keeps_every_verdict() {
    let mut changed = 0;
    for case in ["core", "language", "battery", "kernel", "stretch"]
        .into_iter()
        .flat_map(sandbox::cases)
        .step_by(sandbox::stride())
    {
        let source = fs::read_to_string(&case).unwrap();
        let sandbox = Sandbox::new(&[("case.th", &source)]);
        assert_eq!(sandbox.forge("fmt case.th").code, 0, "{}", case.display());
        if sandbox.read("case.th") != source {
            changed += 1;
            let formatted = verdicts(&sandbox);
            sandbox.write("case.th", &source);
            assert_eq!(formatted, verdicts(&sandbox), "{}", case.display());
        }
    }
    assert!(changed > 0, "no case puts the formatter to the test");
}
