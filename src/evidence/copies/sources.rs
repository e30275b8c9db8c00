//! The texts of a project that notes may have been copied from.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use aho_corasick::AhoCorasick;

use crate::evidence::drift::{Worktree, is_markdown};
use crate::files::{self, Limit};
use crate::git::{CommitId, Git};
use crate::markdown::{Outline, Section};
use crate::platform;
use crate::settings::Context;
use crate::sorting;
use crate::text::words::joined_by;

const MOST_FILES: usize = 20_000;
const MOST_BYTES: usize = 64 << 20;
const MOST_PHRASES: usize = 5_000;
const MOST_SOURCES: usize = 24;

pub(super) struct Source {
    pub origin: Origin,
    pub text: String,
}

pub(super) enum Origin {
    File(String),
    /// Its message, and its patch when the notes hold one.
    Commit(CommitId),
    /// The recent commits, one a line.
    Log,
}

impl Source {
    pub fn pointer(&self, passage: Range<usize>) -> String {
        let line = |offset: usize| self.text[..offset].matches('\n').count() + 1;
        let (first, last) = (line(passage.start), line(passage.end));
        match &self.origin {
            Origin::File(path) if is_markdown(path) => {
                let outline = Outline::of(&self.text);
                let holds = |section: &&Section| {
                    section.whole.bytes.start <= passage.start && passage.end <= section.whole.bytes.end
                };
                let section = outline.sections.iter().rfind(holds);
                section.map_or_else(|| path.clone(), |section| format!("{path}#{}", outline.anchor(section)))
            }
            Origin::File(path) if first == last => format!("{path}:{first}"),
            Origin::File(path) => format!("{path}:{first}-{last}"),
            Origin::Commit(id) => format!("commit {}", id.short()),
            Origin::Log => {
                let hash = self.text.lines().nth(first - 1).and_then(|line| line.split(' ').next());
                format!("git log --oneline -{} {}", last + 1 - first, hash.unwrap_or("HEAD"))
            }
        }
    }
}

pub(super) fn is_document(path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default();
    is_markdown(path) || ["mdx", "txt", "rst", "adoc", "org"].iter().any(|document| extension == *document)
}

/// The files and commits that share the most phrases with `notes`. Notes without code are held only
/// against documents and the files that they name, which spares reading the whole project.
pub(super) fn sharing_phrases(context: &Context, tree: &Worktree, notes: &str, has_code: bool) -> Vec<Source> {
    let Ok(phrases) = AhoCorasick::new(phrases(notes)) else { return Vec::new() };
    let scored = |source: Source| {
        let shared: BTreeSet<_> = phrases.find_iter(&source.text).map(|found| found.pattern()).collect();
        (shared.len() >= 2).then_some((shared.len(), source))
    };
    let git = Git::open(&context.env, &tree.root);
    let files = || {
        let mut paths = git.as_ref().and_then(Git::files).unwrap_or_else(|| tree.walk(MOST_FILES));
        let mentioned: BTreeSet<_> = joined_by(notes, "._-").collect();
        let is_likely =
            |path: &str| is_document(path) || path.rsplit('/').next().is_some_and(|name| mentioned.contains(name));
        paths.retain(|path| has_code || is_likely(path));
        sorting::by_key(&mut paths, |path| !is_likely(path));
        let mut room = MOST_BYTES;
        let read = |path: String| {
            let text = files::read_text(&tree.resolve(&path)?, Limit::NOTES).ok()?;
            Some(Source { origin: Origin::File(path), text })
        };
        let fits = |source: &Source| room.checked_sub(source.text.len()).map(|left| room = left).is_some();
        let files = paths.into_iter().take(MOST_FILES).filter_map(read).take_while(fits);
        files.filter_map(scored).collect::<Vec<_>>()
    };
    let commits = || git.as_ref().map(|git| recent_commits(git, notes.contains("@@ -")));
    let (mut sources, commits) = platform::side_by_side(files, commits);
    sources.retain(|(_, source)| !matches!(&source.origin, Origin::File(path) if tree.is_left_out(path)));
    sources.extend(commits.into_iter().flatten().filter_map(scored));
    sorting::by_key(&mut sources, |(shared, _)| std::cmp::Reverse(*shared));
    sources.into_iter().take(MOST_SOURCES).map(|(_, source)| source).collect()
}

/// Short pieces from all over each line, so that most survive other line breaks.
fn phrases(notes: &str) -> BTreeSet<&[u8]> {
    let lines = notes.lines().map(|line| line.trim_start_matches(|mark: char| !mark.is_alphabetic()).trim_end());
    let pieces = lines.flat_map(|line| line.as_bytes().chunks(24)).filter(|piece| piece.len() >= 12);
    pieces.take(MOST_PHRASES).collect()
}

fn recent_commits(git: &Git, with_patches: bool) -> Vec<Source> {
    let options: &[&str] = if with_patches { &["--max-count=20", "--patch"] } else { &["--max-count=100"] };
    let log = git.output(&[&["log", "--format=%x00%H %B"], options, &["HEAD", "--"]].concat()).unwrap_or_default();
    let commits = log.split('\0').filter_map(|entry| {
        let (id, text) = entry.split_once(' ')?;
        Some((CommitId::parse(id)?, text))
    });
    let subjects =
        commits.clone().map(|(id, text)| format!("{} {}\n", id.short(), text.lines().next().unwrap_or_default()));
    let log = Source { origin: Origin::Log, text: subjects.collect() };
    commits.map(|(id, text)| Source { origin: Origin::Commit(id), text: text.into() }).chain([log]).collect()
}
