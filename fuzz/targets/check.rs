#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|bytes: &[u8]| thermite_fuzz::check(bytes));

// Nearly every change of a byte is a syntax error, so most changes put one token in the place of a like one.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let text = str::from_utf8(&data[..size]).ok().filter(|_| !seed.is_multiple_of(4));
    match text.and_then(|text| with_a_token_replaced(text, seed as usize / 4)).filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});

const ALIKE: [&str; 6] = [
    "+ - * / % & | ^ << >>",
    "== != < <= > >=",
    "&& || ==>",
    "u8 u16 u32 u64 usize i8 i16 i32 i64 int nat bool",
    "0 1 2 63 64 255 256 65536 4294967295 18446744073709551615 ?0",
    "true false ?1",
];

fn with_a_token_replaced(text: &str, seed: usize) -> Option<String> {
    let tokens: Vec<_> = thermite_syntax::tokens(text).collect();
    let ((kind, range), choice) = (tokens.get(seed % tokens.len().max(1))?, seed / tokens.len());
    let mut others: Vec<&str> =
        tokens.iter().filter(|(other, _)| other == kind).map(|(_, range)| &text[*range]).collect();
    if let Some(group) = ALIKE.iter().find(|group| group.split(' ').any(|word| word == &text[*range])) {
        others = group.split(' ').collect();
    }
    Some([&text[..range.start().into()], others[choice % others.len()], &text[range.end().into()..]].concat())
}
