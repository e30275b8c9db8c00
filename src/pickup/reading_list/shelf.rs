//! The Markdown files that a pickup opens: the one picked up, and those that it points at.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::error::{Error, Result};
use crate::evidence::drift::{Worktree, is_markdown};
use crate::files::{self, Limit};
use crate::markdown::{Miss, Outline, Section};
use crate::prose;
use crate::redact::{self, Redactor};
use crate::settings::{Context, Project};

pub struct Doc {
    /// With its links resolved.
    pub path: PathBuf,
    /// The path as it is typed from the current folder.
    pub name: String,
    pub text: String,
    pub outline: Outline,
}

impl Doc {
    pub fn open(context: &Context, path: &Path) -> Result<Self> {
        let text = files::read_text(path, Limit::MARKDOWN)?;
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let name = path.strip_prefix(&context.env.cwd).unwrap_or(&path).to_string_lossy();
        let name = redact::printable(&name).replace('\n', " ");
        if text.contains('\0') {
            return Err(Error::new(format!("cannot pick up {name}: it is not text"))
                .hint("a handoff is UTF-8, or UTF-16 with a byte order mark"));
        }
        Ok(Self { outline: Outline::of(&text), path, name, text })
    }

    pub fn section(&self, anchor: &str, redactor: &Redactor) -> Result<&Section> {
        self.outline.find(anchor).map_err(|miss| {
            let (fault, sections) = match miss {
                Miss::Unknown(sections) => ("has no section", sections),
                Miss::Ambiguous(sections) => ("has several sections that fit", sections),
            };
            let error = Error::new(format!("{} {fault} {}", self.name, prose::code(anchor)));
            let choices = self.addresses(sections.into_iter().take(5), redactor);
            let error = choices.iter().fold(error, |error, choice| error.hint(format!("try #{choice}")));
            error.hint(format!("`handoff docs outline {}` lists its sections", prose::shell_word(&self.name)))
        })
    }

    /// What `docs read` takes after the `#`. The anchor of a redacted title would show it again, so that goes by line.
    pub fn addresses<'a>(&self, sections: impl Iterator<Item = &'a Section>, redactor: &Redactor) -> Vec<String> {
        let mut short = None;
        let address = |section: &Section| {
            match redactor.clean(&section.title) == section.title {
                true => Some(short.get_or_insert_with(|| self.outline.short_addresses())[section.index].clone()),
                false => None,
            }
            .filter(|address: &String| (1..120).contains(&address.len()))
            .unwrap_or_else(|| format!("L{}", section.own.lines.start()))
        };
        sections.map(address).collect()
    }
}

/// Opens each file once, and none outside the project: a document is not trusted to choose what is read.
pub struct Shelf<'a> {
    context: &'a Context,
    pub home: Rc<Doc>,
    root: PathBuf,
    opened: HashMap<PathBuf, Option<Rc<Doc>>>,
    project_docs: Option<Vec<PathBuf>>,
}

impl<'a> Shelf<'a> {
    pub fn around(context: &'a Context, home: Rc<Doc>) -> Self {
        let own = Project::around(home.path.parent().unwrap_or(&home.path));
        let root = if own.in_git { own.root } else { context.project.root.clone() };
        let opened = HashMap::from([(home.path.clone(), Some(home.clone()))]);
        Self { context, home, root, opened, project_docs: None }
    }

    /// The Markdown file that the home document means by `written`: from its folder, or from one above it.
    pub fn locate(&self, written: &str) -> Option<PathBuf> {
        let folders = self.home.path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root));
        let mut paths = folders.chain([&*self.root]).map(|folder| folder.join(written.trim_start_matches('/')));
        let is_in_reach = |path: &PathBuf| path.starts_with(&self.root) && path.is_file();
        let absolute =
            || Path::new(written).canonicalize().ok().filter(|_| written.starts_with('/')).filter(is_in_reach);
        is_markdown(written)
            .then(|| paths.find_map(|path| path.canonicalize().ok().filter(is_in_reach)).or_else(absolute))?
    }

    /// Also finds a bare file name anywhere in the project, if only one file has it.
    pub fn find(&mut self, written: &str) -> Option<Rc<Doc>> {
        let path = self.locate(written).or_else(|| {
            let docs = is_markdown(written).then(|| self.project_docs())?;
            let mut namesakes = docs.iter().filter(|path| path.ends_with(written));
            namesakes.next().filter(|_| namesakes.next().is_none()).cloned()
        })?;
        self.open(&path)
    }

    pub fn open(&mut self, path: &Path) -> Option<Rc<Doc>> {
        self.opened.entry(path.to_owned()).or_insert_with(|| Doc::open(self.context, path).ok().map(Rc::new)).clone()
    }

    /// Those nearest the top first, and archives last.
    pub fn project_docs(&mut self) -> &[PathBuf] {
        const MOST_ENTRIES: usize = 20_000;
        self.project_docs.get_or_insert_with(|| {
            let mut paths = Worktree::open(self.context, &self.root).map_or(Vec::new(), |tree| tree.walk(MOST_ENTRIES));
            paths.retain(|path| is_markdown(path) && !path.contains("node_modules/"));
            paths.sort_by_key(|path| (path.contains("archive"), path.matches('/').count()));
            paths.into_iter().map(|path| self.root.join(path)).collect()
        })
    }
}
