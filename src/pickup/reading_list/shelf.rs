//! The Markdown files that a pickup opens: the one picked up, and those that it points at.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::error::Result;
use crate::evidence::drift::{Worktree, is_markdown};
use crate::files::paths;
use crate::markdown::file::MarkdownFile;
use crate::redact;
use crate::settings::{Context, Project};
use crate::sorting;

/// The file that `path` leads to through symbolic links, named from the current folder if it lies below that.
pub fn open(context: &Context, path: &Path) -> Result<Rc<MarkdownFile>> {
    let path = paths::real(path);
    let name = paths::shown(&context.env.cwd, &path);
    MarkdownFile::open_as(redact::printable(&name).replace('\n', " "), path).map(Rc::new)
}

/// Opens each file once, and none outside the project: a document is not trusted to choose what is read.
pub struct Shelf<'a> {
    context: &'a Context,
    pub home: Rc<MarkdownFile>,
    root: PathBuf,
    opened: HashMap<PathBuf, Option<Rc<MarkdownFile>>>,
    project_docs: Option<Vec<PathBuf>>,
}

impl<'a> Shelf<'a> {
    pub fn around(context: &'a Context, home: Rc<MarkdownFile>) -> Self {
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
        let absolute = || {
            dunce::canonicalize(Path::new(written))
                .ok()
                .filter(|_| Path::new(written).is_absolute())
                .filter(is_in_reach)
        };
        is_markdown(written)
            .then(|| paths.find_map(|path| dunce::canonicalize(&path).ok().filter(is_in_reach)).or_else(absolute))?
    }

    /// Also finds a bare file name anywhere in the project, if only one file has it.
    pub fn find(&mut self, written: &str) -> Option<Rc<MarkdownFile>> {
        let path = self.locate(written).or_else(|| {
            let docs = is_markdown(written).then(|| self.project_docs())?;
            let mut namesakes = docs.iter().filter(|path| path.ends_with(written));
            namesakes.next().filter(|_| namesakes.next().is_none()).cloned()
        })?;
        self.open(&path)
    }

    pub fn open(&mut self, path: &Path) -> Option<Rc<MarkdownFile>> {
        self.opened.entry(path.to_owned()).or_insert_with(|| open(self.context, path).ok()).clone()
    }

    /// Those nearest the top first, and archives last.
    pub fn project_docs(&mut self) -> &[PathBuf] {
        const MOST_ENTRIES: usize = 20_000;
        self.project_docs.get_or_insert_with(|| {
            let mut paths = Worktree::open(self.context, &self.root).map_or(Vec::new(), |tree| tree.walk(MOST_ENTRIES));
            paths.retain(|path| is_markdown(path) && !path.contains("node_modules/"));
            sorting::by_key(&mut paths, |path| (path.contains("archive"), path.matches('/').count()));
            paths.into_iter().map(|path| self.root.join(path)).collect()
        })
    }
}
