pub fn double(x: u32) -> u32 {
    2 * x
}
