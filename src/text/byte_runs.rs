//! Finds stretches of like bytes 64 at a time. A loop over single bytes would mispredict both ends of every word.

use std::ops::Range;

/// Each longest stretch of bytes that pass `test`.
#[inline]
pub fn byte_runs(text: &str, test: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let (mut block_end, mut edges, mut ended_inside) = (0, 0_u64, 0);
    let mut next_edge = move || {
        while edges == 0 {
            let rest = text.as_bytes().get(block_end..)?;
            let in_text = !u64::MAX.unbounded_shl(rest.len().min(64) as u32);
            let passing = bits(padded(rest).map(|byte| u8::from(test(byte)))) & in_text;
            edges = passing ^ (passing << 1 | ended_inside);
            (block_end, ended_inside) = (block_end + 64, passing >> 63);
        }
        let edge = block_end - 64 + edges.trailing_zeros() as usize;
        edges &= edges - 1;
        Some(edge)
    };
    std::iter::from_fn(move || Some(next_edge()?..next_edge()?))
}

#[inline]
fn padded(rest: &[u8]) -> [u8; 64] {
    rest.first_chunk().copied().unwrap_or_else(|| {
        let mut block = [0; 64];
        block[..rest.len()].copy_from_slice(rest);
        block
    })
}

/// One bit for each of `flags`, the first lowest.
#[inline]
fn bits(flags: [u8; 64]) -> u64 {
    // The product has the lowest bit of each of eight bytes in its top byte.
    let gathered = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gathered(eight))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_found_wherever_a_block_ends() {
        for (gap, length) in (0..70).flat_map(|gap| [1, 63, 64, 65, 128].map(|length| (gap, length))) {
            for ending in ["", " é x"] {
                let text = format!("{}{}{ending}", " ".repeat(gap), "a".repeat(length));
                let found: Vec<_> = byte_runs(&text, |byte| byte != b' ').map(|run| &text[run]).collect();
                assert_eq!(found, text.split_whitespace().collect::<Vec<_>>());
            }
        }
    }
}
