//! The kinds of record that this client is known to write, read or not.

use std::path::Path;

use crate::agents::reading::kinds;
use crate::error::Result;

const KNOWN: &str = "user gemini info warning error";

pub fn unknown_in(path: &Path) -> Result<Vec<String>> {
    kinds::unknown_in(path, |record| record.get("type").text(), KNOWN)
}
