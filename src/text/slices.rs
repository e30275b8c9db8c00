//! Where a piece that was split off a text stands in it.

use std::ops::Range;

/// The bytes of `text` that `piece`, a slice of it, covers.
pub fn place_in(text: &str, piece: &str) -> Range<usize> {
    debug_assert!(text.as_bytes().as_ptr_range().start <= piece.as_ptr() && piece.len() <= text.len());
    let start = piece.as_ptr().addr() - text.as_ptr().addr();
    start..start + piece.len()
}

/// Whether `piece` begins inside `stretch`. Both are slices of one text.
pub fn starts_in(stretch: &str, piece: &str) -> bool {
    stretch.as_bytes().as_ptr_range().contains(&piece.as_ptr())
}
