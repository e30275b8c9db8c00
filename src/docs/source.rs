//! One Markdown file, read and parsed.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::files::{self, Limit};
use crate::markdown::{self, Miss, Outline, Section};
use crate::redact::Redactor;
use crate::settings::Context;
use crate::{paths, prose};

/// How many sections an error lists.
const CHOICES: usize = 12;

pub struct Source {
    pub path: PathBuf,
    /// The path as the person would type it.
    pub name: String,
    pub text: String,
    pub outline: Outline,
}

impl Source {
    pub fn open(context: &Context, path: &Path) -> Result<Self> {
        let path = paths::normal(&context.absolute(path));
        let text = files::read_text(&path, Limit::MARKDOWN)?;
        let name = super::tree::name(context, &path);
        if text.contains('\0') {
            return Err(Error::new(format!("cannot read {name}: it is not text")));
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
        Ok(Self { name: super::tree::name(context, &path), path, text: String::new(), outline: Outline::of("") })
    }

    /// The file that a relative link in this one leads to.
    pub fn resolve(&self, path: &str) -> PathBuf {
        super::tree::resolve(Path::new("/"), &self.path, path)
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
        let address =
            if redacted { format!("L{}", section.own.lines.start()) } else { addresses[section.index].clone() };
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
