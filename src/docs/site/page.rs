//! One file with its role, and what has been worked out about it.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use crate::docs::entry_block::{self, Part};
use crate::docs::role::{self, Place, Role};
use crate::markdown::file::MarkdownFile;
use crate::text::{prose, tokens};

pub struct Page {
    /// Its place in the site.
    pub index: usize,
    pub source: MarkdownFile,
    pub place: Place,
    pub role: Role,
    /// Whether front matter or settings gave the role.
    pub role_is_declared: bool,
    /// The other pages are read only for what they say about these.
    pub is_asked_for: bool,
    /// Whether it is vendored or generated, and so not the project's to mend.
    pub is_vendored: bool,
    /// Whether it, or each file that imports it, has an instruction file's name in the wrong case.
    pub depends_on_case: bool,
    /// The pages that it links to or names, each with where it does.
    pub mentions: Vec<(usize, Range<usize>)>,
    /// The page that says it supersedes this one.
    pub superseded_by: Option<usize>,
    parts: OnceCell<Vec<Part>>,
    anchors: OnceCell<HashSet<String>>,
    addresses: OnceCell<Vec<String>>,
    tokens: OnceCell<usize>,
}

impl Page {
    pub fn new(index: usize, source: MarkdownFile, place: Place, set_role: Option<Role>, is_asked_for: bool) -> Self {
        let declared = Role::declared_in(&source).or(set_role);
        Self {
            index,
            role: declared.unwrap_or_else(|| Role::infer(&place, &source)),
            role_is_declared: declared.is_some(),
            source,
            place,
            is_asked_for,
            is_vendored: false,
            depends_on_case: false,
            mentions: Vec::new(),
            superseded_by: None,
            parts: OnceCell::new(),
            anchors: OnceCell::new(),
            addresses: OnceCell::new(),
            tokens: OnceCell::new(),
        }
    }

    pub fn is_always_loaded(&self) -> bool {
        matches!(self.role, Role::Instructions | Role::MemoryIndex)
    }

    /// Which sessions load an always-loaded page, for a message that says "every …".
    pub fn sessions(&self) -> &'static str {
        if self.depends_on_case { "session on a file system that ignores case" } else { "session" }
    }

    /// Whether sessions go to it to learn what to read.
    pub fn is_signpost(&self) -> bool {
        self.is_always_loaded() || self.role == Role::Hub || self.is_kept_readme()
    }

    /// The README of an archive is kept up to date, though the files around it are not.
    fn is_kept_readme(&self) -> bool {
        self.place.is_readme() && !self.place.is_unmaintained() && self.place.date().is_none()
    }

    /// A few lines left at the old path of an archived file, to send its readers on.
    pub fn is_forwarding_stub(&self) -> bool {
        const MOST_LINES: usize = 30;
        self.lines() <= MOST_LINES && !self.place.is_retired() && role::says_it_is_over(&self.source)
    }

    pub fn folder(&self) -> &Path {
        self.source.folder()
    }

    pub fn lines(&self) -> usize {
        self.source.outline.line_count()
    }

    /// Its path, for a command line.
    pub fn argument(&self) -> String {
        prose::shell_word(&self.source.name)
    }

    pub fn parts(&self) -> &[Part] {
        self.parts.get_or_init(|| entry_block::parts(&self.source))
    }

    pub fn addresses(&self) -> &[String] {
        self.addresses.get_or_init(|| self.source.outline.short_addresses())
    }

    pub fn has_anchor(&self, anchor: &str) -> bool {
        let all = || {
            let outline = &self.source.outline;
            // Site generators let a heading set its anchor with `{#name}`.
            let set =
                outline.sections.iter().filter_map(|section| section.title.rsplit_once("{#")?.1.strip_suffix('}'));
            outline.anchors().map(|(anchor, _)| anchor).chain(set).map(str::to_lowercase).collect()
        };
        self.anchors.get_or_init(all).contains(&anchor.to_lowercase())
    }

    pub fn tokens(&self) -> usize {
        *self.tokens.get_or_init(|| tokens::estimate(&self.source.text))
    }

    pub fn tokens_in(&self, bytes: Range<usize>) -> usize {
        tokens::estimate(&self.source.text[bytes])
    }

    /// The share of its tokens that falls to the lines past the first `lines`.
    pub fn tokens_past(&self, lines: usize) -> usize {
        self.tokens() * self.lines().saturating_sub(lines) / self.lines().max(1)
    }
}
