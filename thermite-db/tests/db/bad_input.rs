//! Any bytes give a report.

use expect_test::expect;
use proptest::prelude::*;
use thermite_db::FindingKind;

use crate::fixture::{CHAIN, check, verdicts, without_costs};

#[test]
fn bytes_that_are_not_source_text_say_what_they_are() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let files = [
        b"// one\n// caf\xe9\n".to_vec(),
        b"const A: u8 = 1;\n  \0".to_vec(),
        utf16("\u{feff}const A: u8 = 1;", u16::to_le_bytes),
        utf16("const A: u8 = 1;", u16::to_be_bytes),
        b"const A: u8 = 1; // one\rconst B: u8 = 256;".to_vec(),
        b"".to_vec(),
        b"// only a comment".to_vec(),
        vec![b' '; (64 << 20) + 1],
        "fn ".repeat(100_001).into(),
    ];
    let reports = files.map(check);
    assert!(reports.iter().all(|report| !report.passed));
    expect![[r#"
        main.th:2:7 syntax: this file is not UTF-8: it holds the byte 0xe9 [save it as UTF-8]
        main.th:2:3 syntax: this file is not text: it holds a NUL byte [in a string, write `\0`]
        main.th:1:1 syntax: this file is UTF-16, not UTF-8 [save it as UTF-8]
        main.th:1:1 syntax: this file is UTF-16, not UTF-8 [save it as UTF-8]
        main.th:1:24 syntax: this line ends in a CR with no LF [save it with LF or CRLF line endings]
        package: there is no item to check [write a `fn`]
        package: there is no item to check [write a `fn`]
        main.th:1:1 limit: this file is larger than 64 MB [split it into several files]
        main.th:1:1 limit: this file has more than 100000 items [split it into several files]
    "#]]
    .assert_eq(&reports.iter().map(verdicts).collect::<String>());
}

#[test]
fn a_bom_crlf_and_tabs_change_no_position() {
    let source = "const A: u8 = b; // é\nfn f() -> u8\n req true\n ens true\n fx pure\n{\n \"é\"; nothing }";
    let positions = |source: &str| {
        let report = check(source);
        let locations = report.items.iter().flat_map(|item| &item.findings).flat_map(|finding| &finding.location);
        locations.map(|at| (at.line, at.column, at.end_column, at.source.replace('\t', " "))).collect::<Vec<_>>()
    };
    let plain = positions(source);
    assert_eq!(plain[0], (1, 15, 16, "const A: u8 = b; // é".into()));
    assert!(plain.iter().any(|&(line, column, ..)| (line, column) == (7, 7)), "{plain:?}");
    assert_eq!(plain, positions(&format!("\u{feff}{}\r\n", source.replace('\n', "\r\n").replace(' ', "\t"))));
}

#[test]
fn one_huge_line_of_broken_items_gives_a_bounded_report() {
    let report = check("fn ( é ".repeat(20_000) + "const A: u8 = missing;");
    assert_eq!(report.findings.len(), 101);
    assert_eq!(report.findings[100].message, "19900 more findings are left out");
    let at = report.items[0].findings[0].location.as_ref().unwrap();
    assert_eq!((at.line, at.column), (1, 7 * 20_000 + 15));
    assert!(at.source.len() <= 400);
    assert!(at.source.chars().skip((at.column - at.source_column) as usize).eq("missing;".chars()));
}

#[test]
fn nesting_past_the_limit_is_an_error_of_that_item_alone() {
    let report = check(format!("const DEEP: u8 = {}1{};\nconst FINE: u8 = 1;", "(".repeat(9_999), ")".repeat(9_999)));
    assert_eq!(report.items[0].findings[0].kind, FindingKind::Limit);
    assert!(report.items[1].findings.is_empty());
}

const WORDS: &[&str] = &[
    "fn", "spec", "lemma", "struct", "enum", "const", "req", "ens", "fx", "pure", "dec", "inv", "witness", "#[", "]",
    "(", ")", "{", "}", "[", ";", ":", ",", "->", "=", "+", "&", "?0", "x", "double", "u32", "true", "0", "\"", "//",
    "\n", "é",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn arbitrary_bytes_never_pass(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        let report = check(bytes);
        prop_assert!(!report.passed && !report.findings.is_empty());
    }

    #[test]
    fn a_mangled_program_explains_each_verdict(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(WORDS)), 1..4),
    ) {
        let mut words: Vec<&str> = CHAIN.split(' ').collect();
        for (index, word) in edits {
            *index.get_mut(&mut words) = word;
        }
        for item in without_costs(check(words.join(" "))).items {
            prop_assert_eq!(item.findings.is_empty(), item.status == thermite_db::Status::Certified);
        }
    }
}
