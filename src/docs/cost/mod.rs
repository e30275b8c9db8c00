//! `docs cost`: how much must be read before work can start.
//!
//! `resume` works it out for a document, and `session` measures it in a transcript. Both count with the tokenizer.

mod file_reads;
mod resume;
mod session;
mod used_sections;

pub use resume::resume_cost;
pub use session::session_cost;

const BAR_WIDTH: usize = 24;

/// `tokens` and its bar, which is full at `most`. Anything above nothing shows.
fn measured(tokens: usize, most: usize) -> String {
    let eighths = (tokens * BAR_WIDTH * 8).div_ceil(most.max(tokens).max(1));
    let bar = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    format!("{:>9}  {bar:<BAR_WIDTH$}", crate::text::prose::grouped(tokens as u64))
}
