//! Hosts and snapshots: naming items, progress, cancellation and our own bugs.

use std::{sync::mpsc, thread};

use expect_test::expect;
use thermite_db::{Error, Host, Level, Report, Settings, testing::ObservedHost};
use thermite_ladder::solver::{Answer, Query, Solver};

use crate::fixture::{self, CHAIN, verdicts};

fn host(source: &str) -> Host {
    let mut host = Host::new(fixture::proofs_only()).unwrap();
    host.set_file("main.th", source);
    host
}

#[test]
fn naming_an_item_checks_it_and_what_it_depends_on() {
    let host = host(&format!("{CHAIN} const BROKEN: u8 = true;"));
    let mut steps = Vec::new();
    let report = host.snapshot().check_items(&["quadruple"], |step| steps.push((step.done, step.total))).unwrap();
    assert!(report.passed);
    assert_eq!(Vec::from_iter(report.items.iter().map(|item| &item.item)), ["double", "quadruple"]);
    assert_eq!(steps, [(1, 2), (2, 2)]);
}

#[test]
fn an_unknown_item_gets_the_nearest_name() {
    let error = |name| host(CHAIN).snapshot().check_items(&[name], |_| {}).unwrap_err().to_string();
    assert_eq!(error("doubel"), "there is no item `doubel`; did you mean `double`?");
    assert_eq!(error("builtin::pow10"), "there is no item `builtin::pow10`");
}

#[test]
fn a_removed_file_takes_its_items_along_and_can_come_back() {
    let mut host = host("const B: u8 = A;");
    let passes = |host: &Host| host.snapshot().check().unwrap().passed;
    host.set_file("a.th", "const A: u8 = 1;");
    assert!(passes(&host));
    host.remove_file("a.th");
    assert!(!passes(&host));
    host.set_file("a.th", "const A: u8 = 1;");
    assert!(passes(&host));
}

#[test]
fn an_item_below_the_least_level_fails_the_report() {
    let mut host = host("#[boundary(\"a::b\")] fn b() -> bool req true ens result fx pure;");
    assert!(host.snapshot().check().unwrap().passed);
    let mut settings = Settings::default();
    settings.min_level = Some(Level::L3);
    host.set_settings(settings);
    let report = host.snapshot().check().unwrap();
    assert!(!report.passed);
    expect![[r#"
        b certified L1 to_boundary(b)
        policy: `b` is below the least level asked for, L3
    "#]]
    .assert_eq(&verdicts(&report));
}

#[test]
fn a_change_cancels_a_snapshot_on_another_thread() {
    let mut host = host(CHAIN);
    let snapshot = host.snapshot();
    let (started, has_started) = mpsc::channel();
    let reader = thread::spawn(move || {
        loop {
            if let Err(error) = snapshot.check_items(&[], |_| _ = started.send(())) {
                return error;
            }
        }
    });
    has_started.recv().unwrap();
    host.set_file("main.th", "const A: u8 = 1;");
    assert!(matches!(reader.join().unwrap(), Error::Cancelled));
    assert!(host.snapshot().check().unwrap().passed);
}

struct Panicking;

impl Solver for Panicking {
    fn solve(&self, _: &Query) -> Answer {
        panic!("a planted fault")
    }
}

#[test]
fn a_panic_is_an_error_that_names_the_item_and_leaves_the_host_usable() {
    let mut observed = ObservedHost::new(Settings::default(), Panicking);
    observed.host.set_file("main.th", "fn next(x: u8) -> u8 req x < 9 ens result > x fx pure { x - x % 3 + 3 }");
    let Err(Error::Bug(message)) = observed.check() else { panic!("the panic should be reported") };
    assert_eq!(message, "while checking `next`: a planted fault");
    observed.host.set_file("main.th", "struct S { x: u8 }");
    assert!(observed.check().unwrap().report.passed);
}

#[test]
fn a_report_survives_its_json() {
    let report = fixture::check("} fn f(b: u8, a: u8) -> u8 req true ens result >= a fx pure { a + b }");
    let json = serde_json::to_string(&report).unwrap();
    assert_eq!(serde_json::from_str::<Report>(&json).unwrap(), report);
    assert!(json.contains(r#""values":{"b":"#), "the values keep the order of the parameters: {json}");
}

#[test]
fn the_deepest_item_needs_no_stack_of_the_callers() {
    let source = format!("fn f(x: bool) -> bool req true ens result == x fx pure {{ x{} }}", " && x".repeat(3_500));
    let small = thread::Builder::new().stack_size(128 << 10).spawn(move || {
        let mut host = host(&source);
        let first = host.snapshot().check().unwrap();
        host.set_file("main.th", source.replace("{ x", "{ true"));
        [first, host.snapshot().check().unwrap()].map(|report| report.items.len())
    });
    assert_eq!(small.unwrap().join().unwrap(), [1, 1]);
}
