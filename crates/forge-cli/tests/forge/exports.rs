//! `forge emit --to verus` and `--to kani`. Neither verifier is run: the text is compiled, and the harnesses sampled.

use std::{collections::BTreeMap, fs, process::Command};

use crate::sandbox::{self, Run, Sandbox};

const NEXT: &str = "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { x + 1 }\n";

/// The programs that export, each as a crate in a folder of its name. The rest must be refused by name.
fn export_cases(sandbox: &Sandbox, to: &str) -> Vec<String> {
    let all = ["language", "compiled", "machines", "components"].into_iter().flat_map(sandbox::cases);
    let (mut exported, mut refused) = (Vec::new(), 0);
    let is_valid = |text: String| !text.contains(" error") && !text.contains(" blocked");
    for case in all.filter(|case| is_valid(fs::read_to_string(case).unwrap())) {
        let name = format!("of_{}", case.file_stem().unwrap().to_str().unwrap());
        sandbox.write(&format!("{name}.th"), fs::read(&case).unwrap());
        let run = sandbox.forge(&format!("emit {name}.th --to {to} --out {name}"));
        if run.code == 0 {
            exported.push(name);
        } else {
            assert!(run.code == 1 && run.stdout.contains("has no faithful translation"), "{name}: {}", run.all());
            refused += 1;
        }
    }
    assert!(exported.len() > 5 * refused, "{} exported, {refused} refused", exported.len());
    exported
}

#[track_caller]
fn rustc(sandbox: &Sandbox, arguments: &str) {
    let mut command = Command::new("rustc");
    command.args("--edition 2024 -Dwarnings -L . --cfg kani".split(' ')).args(arguments.split(' '));
    let run = Run::of(command.current_dir(sandbox.path("")));
    assert_eq!(run.code, 0, "rustc {arguments}:\n{}", run.stderr);
}

fn with_stand_in_for_kani() -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy_from_workspace("crates/forge-cli/tests/kani", ".");
    rustc(&sandbox, "--crate-type proc-macro attributes.rs");
    rustc(&sandbox, "--crate-type lib --extern attributes kani.rs");
    sandbox
}

/// What became of each fn's harness: `passed`, `skipped`, or `failed` and why.
fn sample_harnesses(sandbox: &Sandbox, source: &str) -> BTreeMap<String, String> {
    sandbox.write("sampled.th", source);
    let text = sandbox.ok("emit sampled.th --to kani").stdout;
    let names = text.split("pub fn check_").skip(1).map(|rest| rest.split('(').next().unwrap());
    let calls: String = names.map(|name| format!("kani::run({name:?}, harnesses::check_{name});")).collect();
    sandbox.write("sampled.rs", format!("{text}\nfn main() {{ {calls} }}\n"));
    rustc(sandbox, "--extern kani sampled.rs");
    let printed = sandbox.run("sampled", &[]).stdout;
    printed.lines().map(|line| line.split_once(' ').unwrap()).map(|(name, rest)| (name.into(), rest.into())).collect()
}

#[test]
fn the_verus_text_compiles_with_its_ghost_code_erased() {
    let sandbox = Sandbox::new(&[]);
    let members = export_cases(&sandbox, "verus");
    sandbox.write("Cargo.toml", format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n"));
    let run = sandbox.cargo("", "check --workspace --keep-going --quiet");
    assert_eq!(run.code, 0, "{}", run.stderr);
}

#[test]
fn the_kani_crates_compile() {
    let sandbox = with_stand_in_for_kani();
    for name in export_cases(&sandbox, "kani") {
        rustc(&sandbox, &format!("--crate-type lib --emit metadata --extern kani {name}/src/lib.rs"));
    }
}

#[test]
fn a_harness_passes_where_forge_proved_the_fn_and_fails_on_a_planted_bug() {
    let sandbox = with_stand_in_for_kani();
    for case in ["language/insertion_sort", "language/stock_map", "language/binary_search_tree", "core/lower_bound"] {
        let source = fs::read_to_string(sandbox::in_workspace(&format!("test-data/{case}.th"))).unwrap();
        let verdicts = sample_harnesses(&sandbox, &source);
        let report = sandbox.forge("check sampled.th --json --no-battery").json();
        let proved = report["items"].as_array().unwrap().iter().filter(|item| item["status"] == "certified");
        let of_proved: Vec<_> = proved.filter_map(|item| verdicts.get(item["item"].as_str().unwrap())).collect();
        assert!(of_proved.iter().any(|verdict| *verdict == "passed"), "{case}: {verdicts:?}");
        assert!(of_proved.iter().all(|verdict| !verdict.starts_with("failed")), "{case}: {verdicts:?}");
    }
    let bugs = "struct Even { n: u8 } inv n % 2 == 0
                fn odd(e: &mut Even) -> () req e.n < 9 ens true fx pure { e.n = e.n + 1; }
                fn last(v: &[u8]) -> u8 req v.len() > 0 ens result == v[v.len() - 1] fx pure { v[0] }
                fn beyond(v: &[u8]) -> () req true ens v[v.len()] == 0 fx pure {}";
    let verdicts = sample_harnesses(&sandbox, &[NEXT, bugs].concat());
    assert_eq!(verdicts["next"], "passed");
    assert_eq!(verdicts["odd"], "failed odd: the struct invariants in `e`");
    assert!(verdicts["last"].contains("result == v[v.len() - 1]"), "{verdicts:?}");
    assert_eq!(verdicts["beyond"], "failed a clause reads an unspecified value");
}

#[test]
fn a_construct_with_no_faithful_translation_is_refused_by_name() {
    let source = "fn head(v: &[u8]) -> u8 req true ens true fx pure { match v { [first, ..] => *first, [] => 0 } }
                  fn small(x: u8) -> () req true ens x < 1000000000000000000000000000000000000000 fx pure {}";
    let sandbox = Sandbox::new(&[("a.th", source)]);
    for (to, why) in [("verus", "`head` has a slice pattern"), ("kani", "`small` has an integer literal outside")] {
        let run = sandbox.forge(&format!("emit a.th --to {to} --out out"));
        assert!(run.code == 1 && run.stdout.contains(why) && !sandbox.path("out").exists(), "{}", run.all());
    }
}

#[test]
fn an_export_replaces_only_an_export() {
    let sandbox = Sandbox::new(&[("a.th", NEXT), ("mine/Cargo.toml", "[package]\n")]);
    sandbox.ok("emit a.th --to kani --out out");
    sandbox.ok("emit a.th --to verus --out out");
    assert!(sandbox.read("out/src/lib.rs").contains("verus!"));
    let run = sandbox.forge("emit a.th --to verus --out mine");
    assert_eq!((run.code, sandbox.read("mine/Cargo.toml").as_str()), (2, "[package]\n"), "{}", run.all());
}
