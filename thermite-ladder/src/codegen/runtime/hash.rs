//! The hash behind `std`'s hash map. Each word is mixed in by a folded multiplication.

use core::hash::{Hash, Hasher};

/// Its address differs from run to run, so keys cannot be chosen beforehand to collide.
static SEED: u8 = 0;
/// The golden ratio's fraction, which is odd.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline]
fn folded(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

struct Folding(u64);

impl Hasher for Folding {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|word| self.write_u64(u64::from_le_bytes(*word)));
        if !rest.is_empty() {
            self.write_u64(rest.iter().fold(1, |word, byte| word << 8 | u64::from(*byte)));
        }
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = folded(self.0 ^ word, MULTIPLIER);
    }

    #[inline]
    fn finish(&self) -> u64 {
        folded(self.0, MULTIPLIER.rotate_left(32) | 1)
    }
}

#[inline]
pub fn std_hash<T: Hash>(value: &T) -> usize {
    let mut hasher = Folding(folded(&raw const SEED as u64, MULTIPLIER));
    value.hash(&mut hasher);
    hasher.finish() as usize
}
