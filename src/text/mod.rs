//! The one home of language: words, sentences, cues, and the small pieces of what we write.

mod byte_runs;
pub mod code_spans;
pub mod cues;
pub mod dates;
pub mod fences;
pub mod languages;
pub mod prose;
pub mod sentences;
pub mod slices;
pub mod tokens;
pub mod words;

pub use byte_runs::byte_runs;

/// Builds now the tables that the first text in the Latin alphabet would.
pub fn prepare() {
    for sentence in sentences::sentences("Read the lists. ") {
        drop((cues::Cues::of(sentence), words::stem_hashes(sentence)));
    }
}
