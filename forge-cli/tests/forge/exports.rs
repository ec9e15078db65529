//! `forge emit --to verus` and `--to kani`. Neither verifier is run: the text is compiled, and the harnesses sampled.

use std::{collections::BTreeMap, fs, process::Command};

use crate::sandbox::{self, Run, Sandbox};

const NEXT: &str = "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { x + 1 }\n";

/// The programs that export, each as a crate in a folder of its name. The rest must be refused by name.
fn export_cases(sandbox: &Sandbox, to: &str, stride: usize) -> Vec<String> {
    let all = ["language", "compiled", "machines", "components"].into_iter().flat_map(sandbox::cases);
    let (mut exported, mut refused) = (Vec::new(), 0);
    let is_valid = |text: String| !text.contains(" error") && !text.contains(" blocked");
    for case in all.filter(|case| is_valid(fs::read_to_string(case).unwrap())).step_by(stride) {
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
    sandbox.copy_from_workspace("forge-cli/tests/kani", ".");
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

/// What Verus gives rustc for each crate.
const ATTRIBUTES_OF_VERUS: &str = "#![feature(register_tool, stmt_expr_attributes, proc_macro_hygiene, rustc_attrs)]\
    #![feature(unboxed_closures, negative_impls, never_type, tuple_trait)]#![register_tool(verus, verifier, verusfmt)]\
    #![allow(internal_features, unused_features)]";

/// vstd names allocator traits of a later Rust than ours. No export uses them.
const FOR_OUR_RUST: [(&str, &str); 8] = [
    ("allocator_ext", "allocator_api"),
    ("use alloc::alloc::AllocatorClone;", ""),
    ("use alloc::alloc::AllocatorNightly;", ""),
    (", AllocatorClone}", "}"),
    ("::AllocatorClone", "::Allocator"),
    ("::AllocatorNightly", "::Allocator"),
    (": AllocatorClone", ": core::alloc::Allocator + Clone"),
    (": AllocatorNightly", ": Allocator"),
];

/// Compiles the vstd that an export depends on, with the signatures of its specs. Gives rustc's arguments for it.
fn vstd_with_ghost_code(sandbox: &Sandbox, export: &str) -> String {
    let vendored = sandbox.cargo(export, "vendor --quiet ../vendor");
    assert_eq!(vendored.code, 0, "{}", vendored.stderr);
    for file in ["vstd", "std_specs/alloc", "std_specs/btree", "std_specs/core", "std_specs/smart_ptrs"] {
        let (path, head) = (format!("vendor/vstd/{file}.rs"), if file == "vstd" { ATTRIBUTES_OF_VERUS } else { "" });
        let text = FOR_OUR_RUST.iter().fold(sandbox.read(&path), |text, (theirs, ours)| text.replace(theirs, ours));
        sandbox.write(&path, head.to_owned() + &text);
    }
    let mut cargo = Command::new("cargo");
    cargo.args("check --quiet --package vstd --target-dir ../built --config".split(' '));
    cargo.arg("patch.crates-io.vstd.path='../vendor/vstd'").current_dir(sandbox.path(export));
    let run = Run::of(cargo.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", "--cfg verus_keep_ghost -Awarnings"));
    assert_eq!(run.code, 0, "{}", run.stderr);
    let files = fs::read_dir(sandbox.path("built/debug/deps")).unwrap().map(|it| it.unwrap().file_name());
    let vstd = files.map(|name| name.into_string().unwrap()).find(|name| name.starts_with("libvstd-")).unwrap();
    format!("-L built/debug/deps --extern vstd=built/debug/deps/{vstd}")
}

#[test]
#[ignore = "it builds the library of Verus"]
fn the_verus_text_compiles_and_its_ghost_code_has_the_right_types() {
    let sandbox = Sandbox::new(&[("Cargo.toml", "[workspace]\n")]);
    let exports = export_cases(&sandbox, "verus", 1);
    let vstd = vstd_with_ghost_code(&sandbox, &exports[0]);
    let compile = |name: &str, head: &str, flags: &str| {
        sandbox.write("lib.rs", head.to_owned() + &sandbox.read(&format!("{name}/src/lib.rs")));
        let arguments =
            format!("lib.rs --edition 2024 --crate-type lib --emit metadata --error-format short {vstd} {flags}");
        let mut rustc = Command::new("rustc");
        Run::of(rustc.args(arguments.split(' ')).env("RUSTC_BOOTSTRAP", "1").current_dir(sandbox.path(""))).stderr
    };
    for name in &exports {
        assert_eq!(compile(name, "", "-Dwarnings"), "", "{name}");
        let text = sandbox.read(&format!("{name}/src/lib.rs"));
        assert!(!text.contains("[] as "), "Verus refuses that cast in {name}");
    }
    // These have most of the models and the specs between them.
    for name in ["of_directory_tree", "of_list_schemes", "of_stock_map", "of_insertion_sort"] {
        let name = exports.iter().find(|it| *it == name).expect(name);
        let errors =
            compile(name, ATTRIBUTES_OF_VERUS, "-Awarnings --cfg verus_keep_ghost --cfg verus_keep_ghost_body");
        // Verus checks no moves in ghost code, and needs no type for a generic lemma in a `broadcast group`.
        let is_spared = |line: &&str| {
            ["E0382", "E0505", "E0507", "E0508", "E0283", "aborting due"].iter().any(|it| line.contains(it))
        };
        assert_eq!(errors.lines().find(|line| !is_spared(line)), None, "{name}");
    }
}

#[test]
#[ignore = "it is slow"]
fn the_kani_crates_compile() {
    let sandbox = with_stand_in_for_kani();
    for name in export_cases(&sandbox, "kani", sandbox::stride()) {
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
fn an_export_keeps_to_what_its_verifier_can_read() {
    let source = "fn clear(xs: &mut [u8]) -> () req true ens true fx pure {}
                  fn both(v: &mut Vec<u8>) -> () req v.len() > 0 ens true fx pure { clear(&mut *v); clear(&mut v[1..]); }
                  fn same(a: &[u64], b: &[u64]) -> bool req true ens result == (a == b) fx pure { a == b }";
    let sandbox = Sandbox::new(&[("a.th", source)]);
    let verus = sandbox.ok("emit a.th --to verus").stdout;
    assert!(verus.contains("clear(&mut **v);") && verus.contains("clear(&mut (**v)[1..]);"), "{verus}");
    // Six elements of eight bytes.
    assert!(sandbox.ok("emit a.th --to kani").stdout.contains("#[kani::unwind(50)]\n    pub fn check_same"));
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
