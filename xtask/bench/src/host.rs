pub fn next(x: u64) -> u64 {
    x + 1
}
