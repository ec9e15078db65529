pub fn hex(word: u32) -> String {
    format!("{word:08x}")
}
