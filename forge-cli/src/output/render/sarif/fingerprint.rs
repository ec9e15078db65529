//! `primaryLocationLineHash`, by which code scanning knows a result again after its line has moved.
//!
//! It is the only fingerprint that GitHub reads, and `upload-sarif` warns of one that differs from its own. So this is
//! that hash: a polynomial over the first UTF-16 units from the start of the line, less spaces and tabs.

use std::collections::HashMap;

const UNITS: usize = 100;
const BASE: u64 = 37;
const END_OF_FILE: u16 = u16::MAX;

/// One for each line. Equal hashes are told apart by a count.
pub fn of_lines(text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units: Vec<u16> = text.encode_utf16().chain([END_OF_FILE]).collect();
    let mut counts = HashMap::<u64, u32>::new();
    let of_line = |start: usize| {
        let padded = units[start..].iter().chain(std::iter::repeat(&0)).take(UNITS);
        let hash = padded.fold(0u64, |hash, &unit| hash.wrapping_mul(BASE).wrapping_add(unit.into()));
        format!("{hash:x}:{}", counts.entry(hash).and_modify(|count| *count += 1).or_insert(1))
    };
    (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n')).map(of_line).collect()
}

#[test]
fn it_is_the_hash_that_upload_sarif_computes() {
    assert_eq!(of_lines(""), ["c129715d7a2bc9a3:1"]);
    assert_eq!(
        of_lines(" a\r\nb\n  \t\tc\n d"),
        ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"]
    );
    let repeated = of_lines(&"same\n".repeat(30));
    assert_eq!(repeated[1], repeated[0].replace(":1", ":2"));
}
