//! What a CI fleet and a new machine use: shards, the cache, SARIF, `doctor` and completions.

use std::{collections::BTreeSet, process::Command};

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

/// A chain of callers, one of which is wrong.
fn chain() -> String {
    let link = |n: usize| {
        let (call, step) = (if n == 0 { "x".into() } else { format!("f{}(x)", n - 1) }, 1 + usize::from(n == 5));
        format!("fn f{n}(x: u8) -> u8 req x < 99 ens result == x + {} + zero(x) fx pure {{ {call} + {step} }}\n", n + 1)
    };
    (0..12).map(link).collect::<String>()
        + "spec fn zero(n: nat) -> int dec n { if n == 0 { 0 } else { zero((n - 1) as nat) } }\n"
}

fn names(report: &Value) -> Vec<String> {
    report["items"].as_array().unwrap().iter().map(|item| item["item"].as_str().unwrap().into()).collect()
}

#[test]
fn shards_split_the_items_stably_and_their_caches_merge_by_copying() {
    let sandbox = Sandbox::new(&[("a.th", &chain()), ("more.th", &format!("const C: u8 = 1;\n{}", chain()))]);
    let mut all = Vec::new();
    for number in 1..=3 {
        let run = sandbox.forge(&format!("check a.th --json --shard {number}/3 --cache-dir cache{number}"));
        let (report, mut own) = (run.json(), names(&run.json()));
        assert_eq!(
            (run.code, &report["shard"]),
            (i32::from(own.contains(&"f5".into())), &json!(format!("{number}/3")))
        );
        assert!(!own.is_empty() && report["items"][0].get("scope").is_none());
        let mut later =
            names(&sandbox.forge(&format!("check more.th --json --shard {number}/3 --cache-dir cache{number}")).json());
        later.retain(|name| name != "C");
        assert_eq!(later, own);
        all.append(&mut own);
        let mut copy = Command::new("cp");
        assert_eq!(
            Run::of(copy.arg("-r").arg(sandbox.path(&format!("cache{number}/."))).arg(sandbox.path("merged"))).code,
            0
        );
    }
    assert_eq!((all.len(), BTreeSet::from_iter(all).len()), (13, 13));
    let merged = sandbox.forge("check a.th --json --cache-dir merged");
    assert_eq!(merged.json()["stats"]["solver_queries"], 0);
    assert_eq!(merged.stable_json(), sandbox.forge("check a.th --json --no-cache").stable_json());

    assert!(sandbox.ok("check a.th --shard 1/4000000").stdout.starts_with("shard 1/4000000 passed"));
    assert_eq!(
        ["0/3", "4/3", "1/0", "x", "1/2 f1"].map(|it| sandbox.forge(&format!("check a.th --shard {it}")).code),
        [2; 5]
    );
}

#[test]
fn cleaning_takes_only_what_forge_put_there() {
    let theirs = ["cache/notes.txt", "cache/store/ab/mine.txt", "cache/build/0123456789abcdef/mine.txt"];
    let sandbox = Sandbox::new(&theirs.map(|name| (name, "mine")));
    sandbox.write("a.th", "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { x + 1 }");
    sandbox.ok("build a.th --lib");
    let before = sandbox.ok("cache --json --cache-size 64").json();
    let [stored, built] = ["entry_bytes", "build_bytes"].map(|field| before[field].as_u64().unwrap());
    assert!(stored > 0 && built > 0 && before["cap_bytes"] == 64 << 20);
    let after = sandbox.ok("cache clean --json").json();
    assert_eq!([&after["entries"], &after["build_bytes"], &after["freed_bytes"]], [0, 0, stored + built]);
    assert_eq!(Run::of(sandbox.command("cache --json").env("FORGE_CACHE_SIZE", "")).json()["cap_bytes"], 2u64 << 30);
    assert_eq!(theirs.map(|name| sandbox.read(name)), ["mine"; 3]);
    assert_eq!(["cache --no-cache", "cache --cache-size 1", "cache all"].map(|call| sandbox.forge(call).code), [2; 3]);
}

#[test]
fn sarif_places_each_finding_from_the_current_folder() {
    let source = "// é\nfn first(xs: &[u8]) -> u8 req true ens result == xs[0] fx pure { xs[0] }\n";
    let sandbox = Sandbox::new(&[
        ("my app/src/main.th", source),
        ("my app/forge.toml", "format = 1\n[package]\nname = \"app\"\n"),
    ]);
    let run = sandbox.forge_with(&["check", "my app", "--sarif", "--min-level", "l3"]);
    assert_eq!(run.code, 1);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn doctor_tells_what_is_missing_and_needs_only_z3() {
    let sandbox = Sandbox::new(&[]);
    let usable = |run: Run| {
        assert_eq!(run.code, 0);
        let facilities = run.json()["facilities"].as_array().unwrap().clone();
        assert!(facilities.iter().all(|it| it["usable"] == it["remedy"].is_null()));
        ["z3", "rustc"].map(|name| facilities.iter().any(|it| it["name"] == name && it["usable"] == true))
    };
    assert_eq!(usable(sandbox.forge("doctor --json")), [true, true]);
    assert_eq!(usable(Run::of(sandbox.command("doctor --json").env("PATH", "/nowhere"))), [true, false]);
}

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write("forge.bash", sandbox.ok("completions bash").stdout);
    let complete = |words: &str| {
        let script = format!(
            "source \"$0\"; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _forge forge \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[*]}}\""
        );
        Run::of(Command::new("bash").args(["-c", &script]).arg(sandbox.path("forge.bash"))).stdout
    };
    assert_eq!(
        ["forge s", "forge check --sh", "forge fill --dr"].map(complete),
        ["solve serve skill\n", "--shard\n", "--dry-run\n"]
    );
}
