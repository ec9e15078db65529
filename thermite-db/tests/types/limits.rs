use thermite_db::{FindingKind, Report};

use crate::report;

fn is_over_the_limit(report: &Report, name: &str) -> bool {
    let findings = report.items.iter().filter(|item| item.item == name).flat_map(|item| &item.findings);
    findings.map(|finding| finding.kind).eq([FindingKind::Limit])
}

fn doubling(name: &str) -> String {
    (0..80).map(|i| format!("let {name}{} = ({name}{i}, {name}{i}); ", i + 1)).collect()
}

#[test]
fn an_inferred_type_that_keeps_doubling_is_refused() {
    let (a, b) = (doubling("a"), doubling("b"));
    let report = report(&format!(
        "fn built(a0: u8) -> () $ {{ {a} }}
        fn compared(a0: u8, b0: u8) -> bool $ {{ {a} {b} Some(a80) == Some(b80) }}
        spec fn joined(a0: u8, b0: i8) -> bool {{ {a} {b} a80 == b80 }}"
    ));
    for name in ["built", "compared", "joined"] {
        assert!(is_over_the_limit(&report, name), "{name}: {:?}", report.items);
    }
}

#[test]
fn a_struct_that_keeps_doubling_is_refused() {
    let structs: String = (0..80).map(|i| format!("struct S{} {{ a: S{i}, b: Box<S{i}> }}\n", i + 1)).collect();
    let report = report(&format!("struct S0 {{ a: u8 }} {structs}"));
    assert!(!is_over_the_limit(&report, "S16"));
    assert!(is_over_the_limit(&report, "S17"));
    assert!(is_over_the_limit(&report, "S80"));
}
