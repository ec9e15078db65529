//! `forge explore` and `forge compose`, on the example.

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, in_workspace};

const WIRES: &str = "src/fixed_wires.th";

fn example() -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy_from_workspace("examples/transfer", ".");
    sandbox
}

#[test]
fn the_planted_bug_is_found_though_every_fn_is_proved_and_the_fix_is_certified() {
    let sandbox = example();
    sandbox.ok("check --min-level l3");
    let calls = ["explore", "compose planted --diagram", "compose fixed", "compose", "compose sender", "explore fixd"];
    assert_snapshot!(calls.map(|call| format!("{call}\n{}", sandbox.forge(call).all())).join("\n"));
    assert!(!sandbox.path("src/planted_wires.th").exists());
    let cut = sandbox.forge("explore fixed --max-states 50 --out proofs");
    assert!(
        cut.code == 1 && cut.stdout.contains("not exhaustive") && cut.stdout.contains("50 states"),
        "{}",
        cut.all()
    );
    assert!(!sandbox.path("proofs").exists());
}

#[test]
fn the_wires_are_written_once_and_replace_other_text_only_by_force() {
    let sandbox = example();
    let wires = sandbox.read(WIRES);
    std::fs::remove_file(sandbox.path(WIRES)).unwrap();
    assert!(
        sandbox.ok("compose fixed --dry-run").stdout.contains("+fn fixed_to_sender_ack")
            && !sandbox.path(WIRES).exists()
    );
    assert_eq!(
        (&sandbox.ok("compose fixed --json").json()["written"], sandbox.read(WIRES)),
        (&true.into(), wires.clone())
    );
    sandbox.write(WIRES, "// Mine.\n");
    assert_eq!((sandbox.forge("compose fixed").code, sandbox.read(WIRES)), (2, "// Mine.\n".into()));
    assert_eq!(sandbox.forge("compose fixed --force --out ../elsewhere.th").code, 2);
    sandbox.ok("compose fixed --force");
    assert_eq!(sandbox.read(WIRES), wires);
}

#[test]
fn a_certificate_stands_until_something_drifts_and_the_sample_opens() {
    let (sandbox, recheck) = (example(), "explore --recheck proofs/fixed.certificate.json");
    sandbox.ok("explore fixed --out proofs");
    sandbox.ok(recheck);
    sandbox.write("src/sender.th", sandbox.read("src/sender.th").replace("u8 = 4", "u8 = 5"));
    assert_eq!(
        sandbox.forge(recheck).all(),
        "[1] the certificate of `fixed` is void:\n  `TOTAL` has changed, or is gone\n"
    );
    assert_eq!(sandbox.forge("explore --recheck forge.toml").code, 2);

    let sample = in_workspace("test-data/formats/machines-v1");
    let run = sandbox
        .command("explore --json")
        .arg(&sample)
        .arg("--recheck")
        .arg(sample.join("pair.certificate.json"))
        .output();
    let standing: serde_json::Value = serde_json::from_slice(&run.unwrap().stdout).unwrap();
    let is_the_toolchain = |drift: &serde_json::Value| drift.as_str().unwrap().starts_with("it is by forge");
    assert!(
        standing["name"] == "pair" && standing["drift"].as_array().unwrap().iter().all(is_the_toolchain),
        "{standing}"
    );
}
