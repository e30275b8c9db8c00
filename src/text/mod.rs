//! The one home of language: words, sentences, cues, and the small pieces of what we write.

pub mod prose;
pub mod tokens;
