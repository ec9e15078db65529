pub fn reserve(_pages: u64) -> u64 {
    1 << 20
}
