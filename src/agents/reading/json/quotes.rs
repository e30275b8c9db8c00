//! Where the strings of a JSON text start and end, found 64 bytes at a time.
//!
//! All of this is inlined into the caller that chose the processor's vector instructions.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

/// 64 bytes of a text, with a bit for each quote that no backslash escapes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Block {
    start: usize,
    quotes: u64,
}

/// The places of those quotes, in order.
#[derive(Clone)]
pub struct Quotes<'a> {
    /// Without the quotes that were given already.
    current: Block,
    /// Only those that hold a quote, so that a long string is passed in one step.
    later: std::slice::Iter<'a, Block>,
}

impl<'a> Quotes<'a> {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, text: &[u8], room: &'a mut Vec<Block>) -> Self {
        let (whole, rest) = text.as_chunks();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        if room.len() <= whole.len() {
            room.resize(whole.len() + 1, Block::default());
        }
        let (room, mut count, mut opens_escaped) = (&mut room[..], 0, 0);
        let mut keep = |number: usize, quotes: u64| {
            room[count] = Block { start: number * 64, quotes };
            count += usize::from(quotes != 0);
        };
        for (number, block) in whole.iter().enumerate() {
            keep(number, unescaped_quotes(simd, block, &mut opens_escaped));
        }
        keep(whole.len(), unescaped_quotes(simd, &last, &mut opens_escaped));
        Self { current: Block::default(), later: room[..count].iter() }
    }

    /// How many blocks are still to come.
    pub fn blocks(&self) -> usize {
        self.later.len()
    }

    /// The end of the next string.
    #[inline(always)]
    pub fn after_string(&mut self) -> Option<usize> {
        self.next_place()?;
        Some(self.next_place()? + 1)
    }

    #[inline(always)]
    fn next_place(&mut self) -> Option<usize> {
        if self.current.quotes == 0 {
            self.current = *self.later.next()?;
        }
        let Block { start, quotes } = self.current;
        self.current.quotes &= quotes.wrapping_sub(1);
        Some(start + quotes.trailing_zeros() as usize)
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
