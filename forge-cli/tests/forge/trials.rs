//! `forge test` and `forge hunt`, on compiled code.

use std::process::Command;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

const SLAG: &str = "#[slag(reason = \"fast\", owner = \"a team\", review = \"none\")]";

fn item<'r>(run: &'r Value, name: &str) -> &'r Value {
    run["items"].as_array().unwrap().iter().find(|item| item["item"] == name).unwrap()
}

/// As a user would paste it.
fn replay(sandbox: &Sandbox, command: &Value) -> Run {
    let script = format!("forge() {{ \"$FORGE\" \"$@\" --json --cache-dir cache; }}; {}", command.as_str().unwrap());
    Run::of(
        Command::new("sh")
            .args(["-c", &script])
            .env("FORGE", env!("CARGO_BIN_EXE_forge"))
            .current_dir(sandbox.path("")),
    )
}

#[test]
#[ignore = "it is slow"]
fn bugs_in_slag_bodies_and_rust_shims_are_found_shrunk_and_replayed() {
    let source = format!(
        "{SLAG} fn largest(xs: &[i32]) -> i32 req xs.len() > 0 ens forall_in(xs, |x| x <= result) fx pure {{
           if xs.len() > 2 {{ xs[1].max(xs[0]) }} else {{ xs[0].max(xs[xs.len() - 1]) }}
         }}
         {SLAG} fn narrow(a: u64, b: u64) -> u64 req a % 1000003 == 77 && b == a + 5 && a < 1000000000000 ens result == 5 fx pure {{
           if a > 5000000 {{ 4 }} else {{ b - a }}
         }}
         {SLAG} #[law(commutative)] fn first(a: u8, b: u8) -> u8 req true ens result == a || result == b fx pure {{ a }}
         {SLAG} fn spins(n: u8) -> u8 req n < 2 ens result == n fx pure {{ let mut i = n; while i == 1 inv true dec i {{ i = 1; }} i }}
         #[boundary(\"host::below\")] fn below(x: i64) -> i64 req x < 0 ens result == x fx pure;
         #[boundary(\"host::count\")] fn count(text: &String) -> u64 req true ens result == text.len() fx pure;
         #[boundary(\"host::ticket\")] fn ticket(x: bool) -> u32 req true ens result > 0 fx pure;
         #[boundary(\"host::unwraps\")] fn unwraps(x: u32) -> u32 req true ens result <= x fx pure;
         {SLAG} fn admits(name: &String) -> bool req true ens result fx alloc {{ let admin = \"admin\"; !name.starts_with(&admin) }}
         {SLAG} fn is_short(xs: &[u8]) -> bool req true ens result == (xs.len() <= 33) fx pure {{ xs.len() < 33 }}
         {SLAG} fn stops(x: bool) -> bool req true ens result == x fx panic {{ panic(\"no\") }}
         struct Spare {{ n: u8 }}
         fn fine(x: u32) -> u32 req x < 100000 ens result == x + 1 fx pure {{ x + 1 }}"
    );
    let shim = "pub fn below(x: i64) -> i64 { x.max(-1000) }
        pub fn count(text: &Vec<u8>) -> u64 { text.iter().filter(|byte| **byte < 128).count() as u64 }
        static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(1);
        pub fn ticket(_: bool) -> u32 { NEXT.fetch_add(1, std::sync::atomic::Ordering::SeqCst) }
        pub fn spare() -> crate::Spare { crate::Spare { n: 1 } }
        pub fn unwraps(x: u32) -> u32 { u8::try_from(x).unwrap().into() }";
    let sandbox = Sandbox::package("", &[("src/main.th", &source), ("src/host.rs", shim)]);
    let run = sandbox.forge("test --timeout 2 --json");
    let found = run.json();
    assert_eq!(
        (run.code, &item(&found, "fine")["outcome"], &item(&found, "fine")["cases"]),
        (1, &json!("passed"), &json!(64))
    );
    let shrunk = [
        ("largest", "contract", json!({ "xs": "[0, 0, 1]" })),
        ("admits", "contract", json!({ "name": "\"admin\"" })),
        ("is_short", "contract", json!({ "xs": "[0; 33]" })),
        ("first", "law", json!({ "x": "1", "y": "0" })),
        ("spins", "timeout", json!({ "n": "1" })),
        ("below", "contract", json!({ "x": "-1001" })),
        ("count", "contract", json!({ "text": "\"\\x80\"" })),
        ("ticket", "nondeterminism", json!({ "x": "false" })),
        ("unwraps", "panic", json!({ "x": "256" })),
    ];
    for (name, kind, inputs) in shrunk {
        let failure = &item(&found, name)["failure"];
        assert_eq!((&failure["kind"], &failure["inputs"]), (&json!(kind), &inputs), "{name}: {found:#}");
    }
    assert_eq!(item(&found, "narrow")["failure"]["kind"], "contract");
    assert_eq!(item(&found, "stops")["outcome"], "not_run");
    for name in ["count", "below", "first"] {
        let again = replay(&sandbox, &item(&found, name)["replay"]).json();
        assert_eq!(item(&again, name)["failure"]["message"], item(&found, name)["failure"]["message"]);
    }
    assert_eq!(item(&sandbox.ok("check largest --json").json(), "largest")["level"], "L1");
}

#[test]
#[ignore = "it is slow"]
fn what_cannot_run_is_reported_and_an_effect_runs_only_when_named() {
    let source = "#[opaque] struct Key { id: u8 }
        fn id(key: Key) -> u8 req true ens result == key.id fx pure { key.id }
        fn save(n: u8) -> bool req n == 1 ens result == true fx write(\".\"), alloc { let _ = write_file(\"saved\", \"x\"); true }
        fn open(x: u8) -> u8 req true ens result == x fx pure { ?0 }
        fn not(x: bool) -> bool req true ens result != x fx pure { !x }";
    let sandbox = Sandbox::package("", &[("src/main.th", source)]);
    let calls = ["test", "test id", "test Key", "test not --input 3", "test --input true", "test --cases 0"];
    assert_snapshot!(calls.map(|call| format!("{call}\n{}", sandbox.forge(call).all())).join("\n"));
    assert!(!sandbox.path("saved").exists());
    sandbox.ok("test save");
    assert_eq!(sandbox.read("saved"), "x");
}

#[test]
fn a_hunt_plans_by_assurance_and_finds_what_a_check_passes() {
    let source = format!(
        "fn proved(x: u8) -> u8 req x < 9 ens result == x + 1 fx pure {{ x + 1 }}
         {SLAG} fn lies(x: u32) -> u32 req true ens result == x fx pure {{ if x % 97 == 41 {{ 0 }} else {{ x }} }}
         {SLAG} fn honest(x: bool) -> bool req true ens result == x fx pure {{ x }}"
    );
    let sandbox = Sandbox::package("", &[("src/main.th", &source)]);
    sandbox.ok("check");
    assert_snapshot!(["hunt --dry-run", "hunt --time 600"].map(|call| sandbox.forge(call).all()).join("\n"));
}
