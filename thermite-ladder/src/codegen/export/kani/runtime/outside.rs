//! The built-ins that reach outside the program. Each gives whatever its contract allows.

use super::{Text, any, skip};

pub struct Row {
    pub owner: &'static str,
    pub allowed: Option<&'static [&'static str]>,
}

/// `fx panic` allows it, and a fn that does not return promises nothing.
pub fn panic(why: &[u8], site: &str) -> ! {
    skip()
}

pub fn print(text: &[u8]) {}

pub fn eprint(text: &[u8]) {}

pub fn read_line() -> Option<Text> {
    let line: Option<Text> = any();
    kani::assume(line.as_ref().is_none_or(|line| !line.contains(&b'\n')));
    line
}

pub fn read_file(path: &[u8], row: &Row) -> Result<Text, Text> {
    any()
}

pub fn write_file(path: &[u8], text: &[u8], row: &Row) -> Result<(), Text> {
    any()
}

pub fn tcp_exchange(host: &[u8], port: u16, text: &[u8], row: &Row) -> Result<Text, Text> {
    any()
}

pub fn args() -> Vec<Text> {
    any()
}

pub fn now_ms() -> u64 {
    any()
}

pub fn random() -> u64 {
    any()
}
