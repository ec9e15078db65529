//! Packages that depend on others: what is seen, what is reused, and what is refused.

use std::fs;

use expect_test::expect;
use tempfile::TempDir;
use thermite_db::testing::{Observation, ObservedHost};
use thermite_ladder::solver::Z3;

use crate::{
    fixture::{describe, proofs_only, verdicts},
    packages::folder,
};

const BASE: &str = "
pub fn double(x: u32) -> u32 req x <= 1000 ens result == 2 * x fx pure { x + x - x % 3 + x % 3 }
pub fn unused(x: u32) -> u32 req x <= 1000 ens result == 3 * x fx pure { x }
fn hidden() -> u8 req true ens result == 1 fx pure { 1 }
#[opaque] pub spec fn code(x: int) -> int { x + 1 }
pub lemma code_grows(x: int) req true ens code(x) > x {}
";
const MIDDLE: &str =
    "fn quadruple(x: u32) -> u32 req x <= 100 ens result == 4 * x fx pure { base::double(base::double(x)) }";
const TOP: &str =
    "fn octuple(x: u32) -> u32 req x <= 10 ens result == 8 * x fx pure { base::double(middle::quadruple(x)) }";

fn manifest(name: &str, dependencies: &[&str]) -> String {
    let entries: String = dependencies.iter().map(|it| format!("{it} = {{ path = \"../{it}\" }}\n")).collect();
    format!("format = 1\n[package]\nname = \"{name}\"\n[dependencies]\n{entries}")
}

struct Diamond {
    folder: TempDir,
    observed: ObservedHost,
}

impl Diamond {
    fn new() -> Diamond {
        let folder = folder(&[
            ("base/forge.toml", &manifest("base", &[])),
            ("base/src/main.th", BASE),
            ("middle/forge.toml", &manifest("middle", &["base"])),
            ("middle/src/main.th", MIDDLE),
            ("top/forge.toml", &manifest("top", &["base", "middle"])),
            ("top/src/main.th", TOP),
        ]);
        Diamond { folder, observed: ObservedHost::new(proofs_only(), Z3::new().unwrap()) }
    }

    fn with(mut self, file: &str, text: &str) -> Diamond {
        self.write(file, text);
        self
    }

    fn write(&mut self, file: &str, text: &str) {
        fs::write(self.folder.path().join(file), text).unwrap();
    }

    fn check(&mut self) -> Observation {
        self.observed.host.load(self.folder.path().join("top")).unwrap();
        self.observed.check().unwrap()
    }

    fn faults(&mut self) -> String {
        let report = self.check().report;
        report.findings.iter().chain(report.items.iter().flat_map(|item| &item.findings)).map(describe).collect()
    }
}

#[test]
fn what_is_reached_is_proved_once_and_a_body_edit_proves_nothing_in_its_users() {
    let mut diamond = Diamond::new();
    let first = diamond.check();
    assert!(first.report.passed, "{}", verdicts(&first.report));
    assert_eq!(first.items_sent_to_the_solver, ["base::double", "middle::quadruple", "octuple"]);
    assert_eq!(first.executions_of("attempt"), 3);

    diamond.write("base/src/main.th", &BASE.replace("x % 3", "x % 7"));
    let second = diamond.check();
    assert!(second.report.passed);
    assert_eq!((second.executions_of("attempt"), second.items_sent_to_the_solver), (1, vec!["base::double".into()]));
}

#[test]
fn a_fault_in_a_dependency_fails_its_users() {
    let mut diamond = Diamond::new().with("base/src/main.th", &BASE.replace("x + x - ", "x + x + 1 - "));
    expect![[r#"
        base::double failed L0 ensures
        middle::quadruple certified L3 conditional(base::double)
        octuple certified L3 conditional(base::double)
    "#]]
    .assert_eq(&verdicts(&diamond.check().report));
}

#[test]
fn an_opaque_definition_is_known_only_through_its_lemmas() {
    let top = "lemma told(x: int) req true ens base::code(x) >= x { base::code_grows(x); }
               lemma guessed(x: int) req true ens base::code(x) == x + 1 {}
               lemma computed() req true ens base::code(1) == 2 {}";
    expect![[r#"
        src/main.th:2:51 ensures: cannot prove that `base::code(x) == x + 1` holds on return [nothing that is known here speaks of it; `base::code(x)` is opaque here, so only contracts and lemmas tell of it: call a lemma of its file, or add one there]
        src/main.th:3:46 ensures: cannot prove that `base::code(1) == 2` holds on return [nothing that is known here speaks of it; `base::code(1)` is opaque here, so only contracts and lemmas tell of it: call a lemma of its file, or add one there]
    "#]].assert_eq(&Diamond::new().with("top/src/main.th", top).faults());
}

#[test]
fn each_bad_name_gets_its_cause_and_its_fix() {
    let top = "fn a() -> u8 req true ens result == 1 fx pure { base::hidden() }
               fn b() -> u32 req true ens result == 2 fx pure { double(1) }
               fn c() -> u32 req true ens result == 2 fx pure { base::dobule(1) }
               fn d() -> u32 req true ens result == 2 fx pure { bsae::double(1) }
               spec fn secret() -> int { 1 }
               pub fn e() -> u8 req true ens result == secret() fx pure { 1 }";
    expect![[r#"
        src/main.th:1:49 name: `hidden` is private to the package `base` [use what `forge doc base` lists, or mark it `pub` there]
        src/main.th:2:65 name: cannot find the fn `double` [write `base::double`: another package's items are always qualified]
        src/main.th:3:65 name: cannot find the fn `base::dobule` [did you mean `base::double`?]
        src/main.th:4:65 name: cannot find `bsae::double` [did you mean `base`?]
        src/main.th:6:56 name: `e` is `pub`, so it cannot show the private `secret` [mark `secret` `pub` too, or hide it behind an `#[opaque] pub` spec fn or struct]
    "#]].assert_eq(&Diamond::new().with("top/src/main.th", top).faults());
}

#[test]
fn a_missing_cyclic_or_changed_dependency_gets_its_cause_and_its_fix() {
    let lock = "format = 2\ntoolchain = \"0\"\nsolver = \"0\"\nseed = 0\n[packages]\nbase = \"00\"\n";
    let faults = [
        ("top/forge.toml", manifest("top", &["absent"])),
        ("base/forge.toml", manifest("base", &["top"])),
        ("base/forge.toml", "format = ".into()),
        ("top/forge.lock", lock.into()),
    ];
    expect![[r#"
        forge.toml:5:10 package: there is no package or crate at `../absent` [`path` names a folder with a forge.toml or a Cargo.toml]
        ../base/forge.toml:5:7 package: packages depend on each other in a cycle: top -> base -> top [move what they share to a package that depends on none of them]
        ../base/forge.toml:1:10 package: forge.toml is not valid TOML: string values must be quoted, expected literal string
        forge.lock:6:8 package: the dependency `base` has changed since forge.lock pinned it [read the change, and accept it with `forge lock`; or restore the dependency]
    "#]].assert_eq(&faults.map(|(file, text)| Diamond::new().with(file, &text).faults()).concat());
}

#[test]
fn the_editor_follows_a_name_into_a_dependency() {
    let mut diamond = Diamond::new();
    diamond.check();
    let snapshot = diamond.observed.host.snapshot();
    let (editor, offset) = (|| snapshot.editor("src/main.th"), TOP.find("double").unwrap());
    let place = editor().definition(offset).unwrap().unwrap();
    assert_eq!((&*place.file, &BASE[place.range]), ("../base/src/main.th", "double"));
    let offered: Vec<String> = editor().completions(offset).unwrap().into_iter().map(|it| it.label).collect();
    assert!(offered.iter().any(|it| it == "unused") && offered.iter().all(|it| it != "hidden"), "{offered:?}");
    assert!(editor().rename(offset, "twice").is_err());
}
