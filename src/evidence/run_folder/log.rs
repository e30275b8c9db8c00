//! The end of a run's output: plain text, or a client's JSON lines.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use super::claim::{self, Claim};
use crate::agents::{self, Agent, RunEnding};
use crate::error::{OrError, Result};
use crate::redact;

/// One record of a client can hold a whole file.
const END_BYTES: u64 = 4 << 20;
/// Of plain text, no more than this is shown or searched.
const PLAIN_BYTES: usize = 32 << 10;

/// As vendors word it. "rate limit" alone could be the run's own subject.
const LIMIT_PHRASES: [&str; 13] = [
    "usage limit",
    "you've hit your",
    "limit reached",
    "rate limit exceeded",
    "rate limit error",
    "quota exceeded",
    "exceeded your current quota",
    "exhausted your",
    "insufficient quota",
    "resource exhausted",
    "credit balance is too low",
    "out of credits",
    "429 too many requests",
];

pub struct Log {
    /// The client whose format it is in.
    pub agent: Option<&'static Agent>,
    /// The agent's last message, where the format tells it apart.
    pub final_message: Option<String>,
    /// The last lines that are no client's records.
    pub plain_end: String,
    pub claim: Option<Claim>,
    pub ending: RunEnding,
    pub denied_calls: usize,
    pub session_id: Option<String>,
}

impl Log {
    pub(super) fn read(path: &Path, task: &str, exit_code: Option<i32>) -> Result<Self> {
        let end = path.is_file().then(|| read_end(path)).transpose();
        Ok(Self::of(&end.or_error(|| format!("cannot read {}", path.display()))?.unwrap_or_default(), task, exit_code))
    }

    fn of(end: &str, task: &str, exit_code: Option<i32>) -> Self {
        let (agent, launcher) = agents::author_of_log(end).unzip();
        let output = launcher.map(|launcher| launcher.read_run(end)).unwrap_or_default();
        let is_plain = |line: &&str| agent.is_none() || !line.trim_start().starts_with(['{', '}', '[', ']', '"']);
        let plain = end.lines().filter(is_plain).collect::<Vec<_>>().join("\n");
        let plain_end = redact::printable(whole_end(&plain, PLAIN_BYTES)).trim().to_owned();
        let said = output.final_message.as_deref().and_then(|message| claim::last(message, ""));
        let claim = said.or_else(|| claim::last(&plain_end, task));
        let ending = match output.ending {
            RunEnding::Unfinished if claim.is_some() => RunEnding::Finished,
            RunEnding::Unfinished => match limit_line(&plain_end, task, exit_code) {
                Some(line) => RunEnding::UsageLimit { message: line.into() },
                None if agent.is_some() => RunEnding::Unfinished,
                None => RunEnding::Finished,
            },
            ending => ending,
        };
        let agents::RunOutput { final_message, denied_calls, session_id, .. } = output;
        Self { agent, final_message, plain_end, claim, ending, denied_calls, session_id }
    }
}

fn read_end(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(3).read_to_end(&mut bytes)?;
    let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
    // Even, for UTF-16.
    let start = file.metadata()?.len().saturating_sub(END_BYTES) & !1;
    file.seek(SeekFrom::Start(start))?;
    bytes.clear();
    file.take(END_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(encoding.decode_with_bom_removal(&bytes).0.into_owned())
}

/// At most the last `bytes`, from the start of a line or else a word: half a secret would match no rule.
fn whole_end(text: &str, bytes: usize) -> &str {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..];
    match end.len() == text.len() {
        true => end,
        false => end.split_once('\n').or_else(|| end.split_once(' ')).map_or("", |(_, whole)| whole),
    }
}

/// After a clean exit, only a short last line can be the client's notice and not the agent's own words.
fn limit_line<'a>(log: &'a str, task: &str, exit_code: Option<i32>) -> Option<&'a str> {
    let (lines, longest) = if exit_code == Some(0) { (1, 160) } else { (8, usize::MAX) };
    log.lines().rev().map(str::trim).filter(|line| !line.is_empty()).take(lines).find(|line| {
        let words = line.to_lowercase().replace(['_', '-'], " ").replace('’', "'");
        LIMIT_PHRASES.iter().any(|phrase| words.contains(phrase))
            && !["context", "test", "recursion"].iter().any(|other| words.contains(other))
            && line.len() <= longest
            && !task.contains(line)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_told_from_work_on_limits() {
        let is_limit = |log: &str, code| {
            let log = Log::of(log, "Show \"Usage limit reached\" at 100.", Some(code));
            matches!(log.ending, RunEnding::UsageLimit { .. })
        };
        assert!(is_limit("Editing\nYou’ve hit your limit · resets 3pm\n", 1));
        assert!(is_limit("Claude AI usage limit reached|1760000000", 0));
        assert!(!is_limit("Added the usage limit banner.\nRESULT: ok", 0));
        assert!(!is_limit("FAILED test_usage_limit", 1));
        assert!(!is_limit("Show \"Usage limit reached\" at 100.\nKilled", 137));
        assert!(!is_limit("Context limit reached", 1));
    }
}
