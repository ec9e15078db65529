#![allow(dead_code, reason = "each program uses only some")]

pub fn double(x: u32) -> u32 {
    2 * x
}

pub fn unreachable(x: u32) -> u32 {
    x + 1
}

pub fn anything(x: u32) -> u32 {
    x + 1
}
