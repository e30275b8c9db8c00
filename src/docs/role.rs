//! What a file is for, which decides what may be asked of it.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::entries;
use super::entry_block::PARTS;
use super::tree;
use crate::agents::project_files;
use crate::document::Heading;
use crate::foreign;
use crate::markdown::file::MarkdownFile;
use crate::markdown::{FrontMatter, State};
use crate::text::dates::date_in;
use crate::text::languages::WordList;
use crate::text::words::{normalised, of_letters};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Loaded into every session.
    Instructions,
    MemoryIndex,
    /// Says what to read next.
    Hub,
    /// A piece of work in progress.
    Thread,
    /// Grows by entries: a journal or a tracker.
    Log,
    Reference,
    /// Not kept up to date: a record, a template, a fixture or generated text.
    Archive,
}

const NAMES: [(Role, &str); 7] = [
    (Role::Instructions, "instructions"),
    (Role::MemoryIndex, "memory-index"),
    (Role::Hub, "hub"),
    (Role::Thread, "thread"),
    (Role::Log, "log"),
    (Role::Reference, "reference"),
    (Role::Archive, "archive"),
];

const ARCHIVE_WORDS: &str = "archive archives archived old attic deprecated obsolete superseded completed done closed legacy \
    backup backups history";
const UNMAINTAINED_WORDS: &str =
    "template templates fixture fixtures testdata snapshots generated examples example samples";
const CHANGELOGS: &str = "changelog changes news releases releasenotes";
/// Folders of prompts, which describe threads and logs without being one.
const PROMPT_FOLDERS: &str = "skills commands agents prompts workflows";
const HANDOFF_WORDS: &str = "handoff handoffs handover handovers";
const STATE_WORDS: &str =
    "handoff handover status state progress todo todos next wip resume continue checkpoint activecontext";
const STATE_QUALIFIERS: &str =
    "project session current work agent ai dev latest steps step here active context notes md";
const THREAD_FOLDERS: &str = "threads thread active wip workstreams in-progress";
const CANON_FOLDERS: &str = "design designs adr adrs decisions rfc rfcs architecture";
const LOG_WORDS: &str = "log logs journal diary worklog devlog ledger history sessions";
static MANUAL_TITLES: WordList = WordList::named("titles in a manual");
const MANUAL_FOLDERS: &str = "tools reference api cli guide guides tutorials components";
const MANIFESTS: &str = "package.json Cargo.toml pyproject.toml setup.py go.mod pom.xml composer.json";
const HUB_NAMES: &str = "index _index map toc summary contents hub";

impl Role {
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace([' ', '_'], "-");
        NAMES.into_iter().find(|(_, known)| *known == name).map(|(role, _)| role)
    }

    pub fn all_names() -> String {
        NAMES.map(|(_, name)| name).join(", ")
    }

    pub fn declared_in(source: &MarkdownFile) -> Option<Self> {
        Self::named(FrontMatter::of(&source.text)?.value("role")?)
    }

    /// The role whose name is a slip of the pen away from `name`. Other tools have a `role` key too.
    pub fn misspelt_as(name: &str) -> Option<Self> {
        let is_near = |known: &str| strsim::osa_distance(&name.to_lowercase(), known) <= 1 + known.len() / 8;
        NAMES
            .into_iter()
            .find(|(_, known)| is_near(known))
            .map(|(role, _)| role)
            .filter(|_| Self::named(name).is_none())
    }

    /// The role that a file's place in its project, its name and its content suggest.
    pub fn infer(place: &Place, source: &MarkdownFile) -> Self {
        if place.is_retired() || place.is_unmaintained() {
            Self::Archive
        } else if place.is_instructions() {
            if is_conditional(source) { Self::Reference } else { Self::Instructions }
        } else if place.file.eq_ignore_ascii_case(project_files::MEMORY_INDEX)
            && (place.in_folder("memory") || links_densely(source, 3, 30))
        {
            Self::MemoryIndex
        } else if says_it_is_over(source) || is_generated(source) {
            Self::Archive
        } else if place.in_folder(PROMPT_FOLDERS) || place.file == "skill.md" {
            Self::Reference
        } else if is_hub(place, source) {
            Self::Hub
        } else if place.date().is_some() {
            place.role_when_dated()
        } else if place.file == "readme.md" {
            Self::Reference
        } else {
            Self::by_content(place, source)
        }
    }

    fn by_content(place: &Place, source: &MarkdownFile) -> Self {
        let top_sections = source.outline.sections.iter().filter(|section| section.level <= 2);
        let meanings: BTreeSet<_> = top_sections.filter_map(|section| Heading::by_meaning(&section.title)).collect();
        let has_next = meanings.contains(&Heading::NextAction);
        let tracks_work = meanings.contains(&Heading::Completed) || meanings.contains(&Heading::Unresolved);
        let entries = entries::entries(source);
        let dated = entries.iter().filter(|entry| entry.date.is_some());
        let dated_bytes: usize = dated.clone().map(|entry| entry.bytes.len()).sum();
        let is_journal = dated.count() >= 5 && 3 * dated_bytes > 2 * source.text.len();
        let is_tracker =
            entries.iter().filter(|entry| entry.state.is_some()).count() >= entries.len().div_ceil(2).max(4);
        let is_named_log = place.words.last().is_some_and(|word| is_one_of(word, LOG_WORDS)) && entries.len() >= 2;
        // Old decisions still bind, so their list is no log to rotate.
        let holds_decisions = place.has_word("decisions decision adr adrs");
        let has_goal_and_diary = meanings.contains(&Heading::Goal) && is_journal;
        // A page about "handoffs" is not one.
        let is_one_handoff = place.has_word("handoff handover") || place.in_folder(HANDOFF_WORDS);
        let has_block =
            PARTS.iter().filter(|(part, _)| meanings.contains(part)).count() >= 4 && !place.in_folder(CANON_FOLDERS);
        let of_state = [Heading::SessionState, Heading::NextAction, Heading::Completed, Heading::Unresolved];
        let is_status_report =
            place.in_status_folder() && of_state.iter().filter(|part| meanings.contains(part)).count() >= 2;
        // The manual of a `todos` tool or of a `status` command is no state file.
        let is_manual = || {
            place.in_folder(MANUAL_FOLDERS)
                || source.outline.sections.iter().any(|section| MANUAL_TITLES.has(&section.title))
        };
        if (has_next && (tracks_work || has_goal_and_diary || is_one_handoff))
            || has_block
            || place.in_folder(THREAD_FOLDERS)
        {
            Self::Thread
        } else if (is_journal || is_tracker || is_named_log) && !holds_decisions {
            Self::Log
        } else if ((place.is_state_file() || is_status_report) && !is_manual())
            || (place.in_folder(HANDOFF_WORDS) && tracks_work)
        {
            Self::Thread
        } else {
            Self::Reference
        }
    }
}

/// A file's path in its project, in lower case and in words.
pub struct Place {
    folders: Vec<String>,
    file: String,
    /// The words of the file's name, without its numbers and its extension.
    words: Vec<String>,
}

impl Place {
    pub fn of(path_in_project: &Path) -> Self {
        let mut folders: Vec<_> = path_in_project.iter().map(|step| step.to_string_lossy().to_lowercase()).collect();
        let file = folders.pop().unwrap_or_default();
        let stem = file.rsplit_once('.').map_or(file.as_str(), |(stem, _)| stem);
        Self { words: of_letters(stem).map(str::to_owned).collect(), folders, file }
    }

    /// Whether it speaks for the whole project, as `STATUS.md` and `NEXT_SESSION.md` do, and `http-status.md` does not.
    pub fn is_state_file(&self) -> bool {
        let fits = |word: &String| is_one_of(word, STATE_WORDS) || is_one_of(word, STATE_QUALIFIERS);
        (self.has_word(STATE_WORDS) || self.words == ["active", "context"]) && self.words.iter().all(fits)
    }

    pub fn in_status_folder(&self) -> bool {
        self.folders.last().is_some_and(|folder| is_one_of(folder.trim_matches(['.', '_']), "status progress"))
    }

    pub fn is_handoff(&self) -> bool {
        self.has_word(HANDOFF_WORDS) || self.in_folder(HANDOFF_WORDS)
    }

    pub fn date(&self) -> Option<jiff::civil::Date> {
        date_in(&self.file).or_else(|| self.folders.iter().rev().find_map(|folder| date_in(folder)))
    }

    pub fn is_retired(&self) -> bool {
        self.in_folder(ARCHIVE_WORDS) || self.has_word("archive archived")
    }

    pub fn is_readme(&self) -> bool {
        self.file == "readme.md"
    }

    /// A date in a name marks a record of that day, except where it only says when something began.
    fn role_when_dated(&self) -> Role {
        if self.is_handoff() || self.in_folder(THREAD_FOLDERS) {
            Role::Thread
        } else if self.in_folder(CANON_FOLDERS) {
            Role::Reference
        } else {
            Role::Archive
        }
    }

    pub fn is_unmaintained(&self) -> bool {
        let is_changelog = is_one_of(&self.words.concat(), CHANGELOGS)
            || self.has_word("changelog")
            || self.in_folder("changelog changelogs release-notes");
        let is_test_input = self.in_folder("test tests") && !self.is_readme() && !self.is_instructions();
        self.in_folder(UNMAINTAINED_WORDS)
            || self.has_word("template example sample generated")
            || is_changelog
            || is_test_input
    }

    pub fn is_instructions(&self) -> bool {
        let in_rules = self.folders.windows(2).any(|pair| project_files::is_rules_folder(&pair[0], &pair[1]));
        // Elsewhere `agents.md` is a page about agents.
        (project_files::is_instruction_file(&self.file) && !self.in_folder("docs doc")) || in_rules
    }

    fn in_folder(&self, names: &str) -> bool {
        self.folders.iter().any(|folder| is_one_of(folder.trim_matches(['.', '_']), names))
    }

    fn has_word(&self, words: &str) -> bool {
        self.words.iter().any(|word| is_one_of(word, words))
    }
}

fn is_one_of(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// The first lines, where a banner or a status would stand.
pub fn opening(source: &MarkdownFile) -> &str {
    let lines = source.outline.preamble.lines.start() + 12;
    let end: usize = source.text.split_inclusive('\n').take(lines).map(str::len).sum();
    let first_part = source.outline.sections.iter().find(|section| section.index > 0 || section.level > 1);
    &source.text[..first_part.map_or(end, |section| end.min(section.own.bytes.start))]
}

/// Whether it opens with "Archived", "Superseded by …" or a closed status.
pub fn says_it_is_over(source: &MarkdownFile) -> bool {
    let is_banner = |line: &str| foreign::retires(line) || normalised(line).starts_with("moved to");
    let opening = opening(source);
    let mut paragraph_starts = [""].into_iter().chain(opening.lines()).zip(opening.lines());
    paragraph_starts
        .any(|(above, line)| (!above.contains(char::is_alphabetic) || above.starts_with('#')) && is_banner(line))
        || State::in_status_line(opening) == Some(State::Closed)
}

pub fn is_generated(source: &MarkdownFile) -> bool {
    let opening = opening(source).to_lowercase();
    static MARKS: WordList = WordList::named("generated file");
    MARKS.phrases().any(|mark| opening.contains(mark))
}

/// A rule that is loaded only for some paths.
fn is_conditional(source: &MarkdownFile) -> bool {
    FrontMatter::of(&source.text)
        .is_some_and(|front_matter| front_matter.yaml.lines().any(project_files::limits_a_rule))
}

fn is_hub(place: &Place, source: &MarkdownFile) -> bool {
    match () {
        () if is_one_of(&place.words.concat(), HUB_NAMES) || place.has_word("index") => links_densely(source, 3, 5),
        () if place.is_readme() && presents_a_product(source) => false,
        () if place.is_readme() => links_densely(source, 3, 15) || links_densely(source, 8, 5),
        () => links_densely(source, 8, 50),
    }
}

/// A package's README is for its users, whatever it links to.
fn presents_a_product(source: &MarkdownFile) -> bool {
    let is_for_users = |title: &str| is_one_of(&title.to_lowercase(), "install installation usage license licence");
    source.outline.sections.iter().any(|section| is_for_users(&section.title))
        || MANIFESTS.split(' ').any(|name| source.folder().join(name).exists())
}

/// Whether it links to so many `files` of Markdown, on at least this `percent` of its lines of text.
fn links_densely(source: &MarkdownFile, files: usize, percent: usize) -> bool {
    let targets = source.outline.links.iter().filter_map(|link| Some((link.local()?.path, link.bytes.start)));
    let to_docs = targets.filter(|(path, _)| tree::is_markdown(Path::new(path)));
    let (paths, lines): (BTreeSet<_>, BTreeSet<_>) =
        to_docs.map(|(path, at)| (path, source.outline.line_at(at))).unzip();
    paths.len() >= files
        && 100 * lines.len() >= percent * source.text.lines().filter(|line| !line.trim().is_empty()).count()
}
