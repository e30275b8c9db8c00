//! Where the strings of a JSON text start and end, found 64 bytes at a time.
//!
//! All of this is inlined into the caller that chose the processor's vector instructions.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

/// The places of a text's quotes that no backslash escapes, in order.
pub struct Quotes<'a> {
    /// One bit a byte.
    blocks: &'a [u64],
    block: usize,
    /// Those of the current block that were not given yet.
    left: u64,
}

impl<'a> Quotes<'a> {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, text: &[u8], room: &'a mut Vec<u64>) -> Self {
        let (whole, rest) = text.as_chunks();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        if room.len() <= whole.len() {
            room.resize(whole.len() + 1, 0);
        }
        let mut opens_escaped = 0;
        for (block, bits) in whole.iter().zip(&mut *room) {
            *bits = unescaped_quotes(simd, block, &mut opens_escaped);
        }
        room[whole.len()] = unescaped_quotes(simd, &last, &mut opens_escaped);
        Self { blocks: &room[..=whole.len()], block: 0, left: room[0] }
    }

    /// The end of the next string.
    #[inline(always)]
    pub fn after_string(&mut self) -> Option<usize> {
        self.next_place()?;
        Some(self.next_place()? + 1)
    }

    #[inline(always)]
    fn next_place(&mut self) -> Option<usize> {
        while self.left == 0 {
            self.block += 1;
            self.left = *self.blocks.get(self.block)?;
        }
        let place = self.block * 64 + self.left.trailing_zeros() as usize;
        self.left &= self.left - 1;
        Some(place)
    }
}

/// `opens_escaped` is 1 if the block's first byte is escaped, and is set for the next block.
#[inline(always)]
fn unescaped_quotes<S: Simd>(simd: S, block: &[u8; 64], opens_escaped: &mut u64) -> u64 {
    const ODD_PLACES: u64 = 0xAAAA_AAAA_AAAA_AAAA;
    let bytes = u8x64::from_slice(simd, block);
    let backslashes = bytes.simd_eq(u8x64::splat(simd, b'\\')).to_bitmask();
    let runs = backslashes & !*opens_escaped;
    // The borrow passes through each run of backslashes. It leaves a bit on every other one from the first, and on the
    // byte after a run of odd length.
    let alternating = (runs << 1 | ODD_PLACES).wrapping_sub(runs) ^ ODD_PLACES;
    let escaped = alternating ^ (backslashes | *opens_escaped);
    *opens_escaped = (alternating & backslashes) >> 63;
    bytes.simd_eq(u8x64::splat(simd, b'"')).to_bitmask() & !escaped
}
