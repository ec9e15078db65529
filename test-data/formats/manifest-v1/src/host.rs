pub fn double(x: u32) -> u32 {
    helper::double(x)
}
