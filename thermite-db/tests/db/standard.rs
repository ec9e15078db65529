//! The package `std`.

use expect_test::expect_file;
use thermite_db::{Level, Settings, testing::ObservedHost};
use thermite_ladder::solver::Z3;

use crate::fixture::proofs_only;

/// `UPDATE_EXPECT=1` records the proofs that ship.
#[test]
fn std_passes_the_gate() {
    let (report, proofs) = thermite_db::testing::check_std(Settings::default()).unwrap();
    let findings = report.all_findings().map(|it| format!("{:?} {:?}: {}\n", it.kind, it.address, it.message));
    assert!(report.passed, "{}", findings.collect::<String>());
    assert!(report.items.len() > 100 && report.items.iter().all(|item| item.level >= Level::L3));
    expect_file!["../../std/proofs.txt"].assert_eq(&proofs);
}

#[test]
fn using_std_sends_none_of_it_to_the_solver() {
    let mut observed = ObservedHost::new(proofs_only(), Z3::new().unwrap());
    let source = "fn f(xs: &mut [u32], n: u64) -> String req true ens sorted(final(xs)) && result == std::decimal(n) \
        fx alloc { std::sort(xs); std::to_decimal(n) }";
    observed.host.set_file("main.th", source);
    let seen = observed.check().unwrap();
    assert!(seen.report.passed, "{:#?}", seen.report);
    let asked = &seen.items_sent_to_the_solver;
    assert!(asked.contains(&"f".into()) && !asked.iter().any(|it| it.starts_with("std::")), "{asked:?}");
}

#[test]
fn a_package_that_calls_itself_std_cannot_name_the_hash() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("src")).unwrap();
    std::fs::write(folder.path().join("forge.toml"), "format = 1\n[package]\nname = \"std\"\n").unwrap();
    std::fs::write(folder.path().join("src/lib.th"), "spec fn f(x: u8) -> usize { std_hash_of(&x) }").unwrap();
    let mut host = thermite_db::Host::new(proofs_only()).unwrap();
    host.load(folder.path()).unwrap();
    let report = host.snapshot().check().unwrap();
    assert!(!report.passed && report.all_findings().any(|it| it.message.contains("std_hash_of")));
}
