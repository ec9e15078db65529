//! The built-ins that Rust lacks, and that touch nothing outside the program.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    string::{String, ToString},
    vec::Vec,
};

const _: () = assert!(usize::BITS == 64, "this code was proved for a `usize` of 64 bits");

/// Thermite's `String`: bytes, which need not be UTF-8.
pub type Text = Vec<u8>;

/// Thermite's `Map`.
pub type Map<K, V> = BTreeMap<K, V>;

/// Thermite's `Set`.
pub type Set<T> = BTreeSet<T>;

#[cold]
pub fn panic(why: &[u8], site: &str) -> ! {
    panic!("panic in {site}: {}", String::from_utf8_lossy(why))
}

/// Gives a type to an expression that never ends.
pub fn typed<T>(value: T) -> T {
    value
}

/// Rust tries a guard again for each alternative that matches, and Thermite only for the first.
pub fn first_try(was_tried: &mut bool) -> bool {
    !core::mem::replace(was_tried, true)
}

#[inline]
pub fn mask(bit: u64) -> u64 {
    if bit < 64 { 1 << bit } else { 0 }
}

pub fn concat(front: &[u8], back: &[u8]) -> Text {
    [front, back].concat()
}

pub fn string_starts_with(text: &[u8], part: &[u8]) -> bool {
    text.starts_with(part)
}

pub fn string_ends_with(text: &[u8], part: &[u8]) -> bool {
    text.ends_with(part)
}

pub fn string_contains(text: &[u8], part: &[u8]) -> bool {
    string_find(text, part).is_some()
}

pub fn string_find(text: &[u8], part: &[u8]) -> Option<u64> {
    (0..=text.len()).find(|start| text[*start..].starts_with(part)).map(|start| start as u64)
}

pub fn string_trim(mut text: &[u8]) -> Text {
    while let [b' ' | b'\t' | b'\n' | b'\r', rest @ ..] | [rest @ .., b' ' | b'\t' | b'\n' | b'\r'] = text {
        text = rest;
    }
    text.to_vec()
}

pub fn string_split(text: &[u8], separator: u8) -> Vec<Text> {
    text.split(|byte| *byte == separator).map(<[u8]>::to_vec).collect()
}

pub fn text_of(bytes: &[u8]) -> Text {
    bytes.to_vec()
}

pub fn unsigned_to_string(number: u64) -> Text {
    number.to_string().into_bytes()
}

pub fn signed_to_string(number: i64) -> Text {
    number.to_string().into_bytes()
}

pub fn parse_u64(text: &[u8]) -> Option<u64> {
    let append = |so_far: u64, byte: &u8| so_far.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into());
    text.iter().try_fold(0, append).filter(|_| !text.is_empty())
}

/// The room is only a wish, so that a large one cannot stop a proved fn.
pub fn with_capacity<T>(count: usize) -> Vec<T> {
    const MAX_BYTES: usize = 1 << 26;
    Vec::with_capacity(count.min(MAX_BYTES / size_of::<T>().max(1)))
}
