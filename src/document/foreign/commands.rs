//! The commands that a document offers for verifying.
//!
//! Only sections about verifying or testing count. "Commands" and "How to run" also list servers, deployments and resets.

use super::cue::{Cue, Cues, clauses};
use super::page::{Line, Page};
use super::standing::{self, Standing};
use crate::document::Heading;

pub fn for_verifying(page: &Page, standings: &[Standing]) -> Vec<String> {
    let mut is_verifying: Vec<bool> = Vec::new();
    let mut commands = Vec::new();
    for (section, &standing) in page.outline.sections.iter().zip(standings) {
        let name = Cues::of(clauses(&section.title).next().unwrap_or_default());
        let is_own = name.has(Cue::Verifying)
            && match Heading::by_meaning(&section.title) {
                Some(heading) => heading == Heading::Verify,
                None => name.words.split(' ').count() <= 5 && !standing::is_title(page.outline, section),
            };
        is_verifying.push(is_own || section.parent.is_some_and(|parent| is_verifying[parent]));
        if is_verifying[section.index] && standing == Standing::Current {
            let lines = &page.lines[page.numbers(section.body_start..section.own.bytes.end)];
            for run in lines.chunk_by(|a, b| a.is_code == b.is_code) {
                match run[0].is_code {
                    true => commands.extend(in_fences(run)),
                    false => commands.extend(run.iter().filter_map(in_item)),
                }
            }
        }
    }
    let mut seen = std::collections::HashSet::new();
    commands.retain(|command| seen.insert(command.clone()));
    commands
}

/// A code span of several words that opens an item. One word is more often a file.
fn in_item(line: &Line) -> Option<String> {
    let item = line.item()?;
    let item = ["[ ]", "[x]"].iter().find_map(|mark| item.strip_prefix(mark)).unwrap_or(item);
    let (span, _) = item.trim_start().strip_prefix('`')?.split_once('`')?;
    let is_command = span.contains(' ') || span.starts_with("./") || ["pytest", "make", "tox"].contains(&span);
    is_command.then(|| span.to_owned())
}

fn in_fences(lines: &[Line]) -> Vec<String> {
    let mut commands = Vec::new();
    let mut lines = lines.iter().map(|line| line.text.trim());
    let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
    while let Some(opening) = lines.find(|line| is_fence(line)) {
        let block: Vec<_> = lines.by_ref().take_while(|line| !is_fence(line)).collect();
        if matches!(opening.trim_start_matches(['`', '~']).trim(), "" | "sh" | "bash" | "zsh" | "shell" | "console") {
            commands.extend(in_block(&block));
        }
    }
    commands
}

fn in_block(block: &[&str]) -> Vec<String> {
    let joined = block.join("\n").replace("\\\n", "");
    // Beside prompts, the other lines are output.
    let has_prompts = joined.lines().any(|line| line.starts_with("$ "));
    let lines = joined.lines().filter_map(|line| if has_prompts { line.strip_prefix("$ ") } else { Some(line) });
    let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let opens_with =
        |words: &[&str]| lines.iter().any(|line| words.contains(&line.split(' ').next().unwrap_or_default()));
    // Such lines need each other, so they stay one script that stops at its first failure.
    if lines.len() > 1 && (opens_with(&["cd", "export", "source", ".", "for", "while", "if"]) || joined.contains("<<"))
    {
        return vec![format!("set -e\n{}", lines.join("\n"))];
    }
    let uncommented = |line: &str| match line.split_once(" #") {
        Some((command, _)) if !command.contains(['"', '\'']) => command.trim_end().to_owned(),
        _ => line.to_owned(),
    };
    lines.into_iter().map(uncommented).collect()
}
