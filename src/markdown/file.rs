//! One Markdown file, read and parsed, and the names under which it and its sections are printed.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::files::paths;
use crate::files::{self, Limit};
use crate::markdown::{self, Miss, Outline, Section};
use crate::redact::{self, Redactor};
use crate::settings::Context;
use crate::text::prose;

/// How many sections an error lists.
const CHOICES: usize = 12;
const LONGEST_ADDRESS: usize = 120;

pub struct MarkdownFile {
    pub path: PathBuf,
    /// The path as the person would type it.
    pub name: String,
    pub text: String,
    pub outline: Outline,
}

impl MarkdownFile {
    pub fn open(context: &Context, path: &Path) -> Result<Self> {
        let path = paths::normal(&context.absolute(path));
        Self::open_as(name(context, &path), path)
    }

    /// The file at an absolute `path`, under a name that is fit to print.
    pub fn open_as(name: String, path: PathBuf) -> Result<Self> {
        let text = files::read_text(&path, Limit::MARKDOWN)?;
        Self::of_text(name, path, text)
    }

    /// `text`, as if it were the file at `path`.
    pub fn of_text(name: String, path: PathBuf, text: String) -> Result<Self> {
        if text.contains('\0') {
            return Err(Error::new(format!("cannot read {name}: it is not text"))
                .hint("a document is UTF-8, or UTF-16 with a byte order mark"));
        }
        Ok(Self { outline: Outline::of(&text), path, name, text })
    }

    /// The file that `path` leads to through symbolic links, which is the one that an edit changes.
    pub fn open_to_edit(context: &Context, path: &Path) -> Result<Self> {
        Self::open(context, &paths::real(&context.absolute(path)))
    }

    /// As [`Self::open_to_edit`], but empty if the file does not exist.
    pub fn open_or_start(context: &Context, path: &Path) -> Result<Self> {
        let path = paths::real(&context.absolute(path));
        if path.exists() || path.is_symlink() {
            return Self::open(context, &path);
        }
        Ok(Self { name: name(context, &path), path, text: String::new(), outline: Outline::of("") })
    }

    /// The file that a relative link in this one leads to.
    pub fn resolve(&self, path: &str) -> PathBuf {
        paths::of_link(Path::new("/"), &self.path, path)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The section at `address`, or an error that offers others.
    pub fn section(&self, address: &str, redactor: &Redactor) -> Result<&Section> {
        self.outline.find(address).map_err(|miss| {
            let (cause, lead, sections) = match miss {
                Miss::Unknown(sections) => (format!("{} has no section `{address}`", self.name), "nearest", sections),
                Miss::Ambiguous(sections) => {
                    let fitting = prose::count(sections.len(), "section");
                    (format!("`{address}` fits {fitting} of {}", self.name), "choose", sections)
                }
            };
            let addresses = self.outline.short_addresses();
            let offer = |error: Error, section: &&Section| {
                let label = Label::of(section, &addresses, redactor);
                error.hint(format!("{lead}: #{}  ({})", label.address, prose::shorten(&label.title, 70)))
            };
            let error = sections.iter().take(CHOICES).fold(Error::new(cause), offer);
            error.hint(format!("`handoff docs outline {}` lists its sections", prose::shell_word(&self.name)))
        })
    }

    /// What `docs read` takes after the `#`, for each of `sections`. One that would be very long goes by line.
    pub fn addresses<'a>(&self, sections: impl Iterator<Item = &'a Section>, redactor: &Redactor) -> Vec<String> {
        let short = LazyCell::new(|| self.outline.short_addresses());
        let address = |section| match Label::of(section, &short, redactor).address {
            address if address.len() < LONGEST_ADDRESS => address,
            _ => section.line_address(),
        };
        sections.map(address).collect()
    }
}

/// A section's names, fit to print.
pub struct Label {
    pub title: String,
    pub address: String,
    /// Whether something in the title was hidden. Its anchor would show it again.
    pub redacted: bool,
}

impl Label {
    /// `addresses` are the outline's short addresses.
    pub fn of(section: &Section, addresses: &[String], redactor: &Redactor) -> Self {
        let title = redactor.clean(&section.title);
        let redacted = title != section.title;
        let address = if redacted { section.line_address() } else { addresses[section.index].clone() };
        Self { title, address, redacted }
    }
}

/// `FILE#ANCHOR` as its parts. A file whose own name holds a `#` wins.
pub fn split<'a>(context: &Context, address: &'a str) -> (&'a Path, Option<&'a str>) {
    let whole = Path::new(address);
    if context.absolute(whole).exists() {
        return (whole, None);
    }
    let (file, anchor) = markdown::split_address(address);
    (Path::new(file), anchor)
}

/// `path` as it is printed: from the current folder, if it is in the project.
pub fn name(context: &Context, path: &Path) -> String {
    let in_reach = path.starts_with(&context.env.cwd) || path.starts_with(&context.project.root);
    let name = if in_reach { paths::relative(&context.env.cwd, path) } else { path.display().to_string() };
    redact::printable(&name).replace('\n', " ")
}
