//! A whole tree of docs, read once: each page's role, and what the pages say about each other.

mod currency;
mod history;
pub mod mentions;
mod page;
mod ticket;
mod vendored;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use history::History;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
pub use page::Page;
use ticket::Ticket;

use crate::agents;
use crate::agents::project_files::MEMORY_INDEX;
use crate::docs::entry_block::EntryBlock;
use crate::docs::role::{Place, Role};
use crate::docs::tree::{self, Walk};
use crate::document::Heading;
use crate::error::{Error, OrError, Result};
use crate::files::paths;
use crate::markdown::file::{Label, MarkdownFile};
use crate::markdown::{Section, Span};
use crate::redact::Redactor;
use crate::settings::{Context, DocsSettings};
use crate::text::prose;

pub struct Site<'a> {
    pub context: &'a Context,
    pub root: PathBuf,
    pub settings: DocsSettings,
    pub redactor: Redactor,
    pub pages: Vec<Page>,
    pub unreadable: Vec<Error>,
    /// Whether the tree holds more than Markdown.
    pub has_other_files: bool,
    by_path: HashMap<PathBuf, usize>,
    by_file_name: HashMap<OsString, Vec<usize>>,
    by_id: OnceCell<HashMap<String, Vec<Ticket>>>,
    history: OnceCell<Option<History>>,
    reached: OnceCell<Vec<bool>>,
}

impl<'a> Site<'a> {
    pub fn load(context: &'a Context, paths: &[PathBuf]) -> Result<Self> {
        let real = |path: &PathBuf| {
            dunce::canonicalize(context.absolute(path)).or_error(|| format!("cannot read {}", path.display()))
        };
        let asked: Vec<_> = paths.iter().map(real).collect::<Result<_>>()?;
        let root = asked.first().map_or(context.project.root.clone(), |path| tree::root_around(context, path));
        let settings = context.in_folder(&root)?.settings;
        let Walk { mut markdown, has_other_files, errors } = Walk::of(&root);
        // What is asked for by name is read even where an ignore file hides it.
        for path in asked.iter().filter(|path| **path != root) {
            markdown.extend(if path.is_dir() { Walk::of(path).markdown } else { vec![path.clone()] });
        }
        markdown.sort();
        markdown.dedup();
        let mut site = Self {
            context,
            redactor: Redactor::new(&settings)?,
            settings: settings.docs,
            root,
            pages: Vec::new(),
            unreadable: errors,
            has_other_files,
            by_path: HashMap::new(),
            by_file_name: HashMap::new(),
            by_id: OnceCell::new(),
            history: OnceCell::new(),
            reached: OnceCell::new(),
        };
        site.read(&markdown, &asked)?;
        (0..site.pages.len()).for_each(|index| site.find_mentions(index));
        site.mark_vendored(&asked);
        site.follow_imports();
        site.revive_active_plans();
        site.retire_old_handoffs();
        Ok(site)
    }

    pub fn page_at(&self, path: &Path) -> Option<&Page> {
        self.by_path.get(path).map(|&index| &self.pages[index])
    }

    /// The page with this file name, if there is just one.
    pub fn only_page_named(&self, name: &OsStr) -> Option<&Page> {
        self.by_file_name.get(name).filter(|pages| pages.len() == 1).map(|pages| &self.pages[pages[0]])
    }

    pub fn entry_block(&self, page: &Page) -> Option<EntryBlock> {
        EntryBlock::at_top(&page.source, page.parts(), self.settings.entry_lines)
    }

    /// What says where the work stands: a full entry block, or else all of the file. A short file's needs a next step.
    pub fn state(&self, page: &Page) -> Span {
        let MarkdownFile { text, outline, .. } = &page.source;
        let is_full = |block: &EntryBlock| {
            block.parts.len() > 2
                && (block.parts.contains(&Heading::NextAction) || page.lines() > self.settings.entry_lines)
        };
        let bytes = self.entry_block(page).filter(is_full).map_or(0..text.len(), |block| block.span.bytes);
        // The blank lines at its end came with the section after it.
        outline.span(bytes.start..bytes.start + text[bytes].trim_end().len())
    }

    pub fn history(&self) -> Option<&History> {
        self.history.get_or_init(|| History::of(self)).as_ref()
    }

    /// Whether links, paths and folders' names lead to `page` from a hub, a README or an always-loaded file.
    pub fn is_reached(&self, page: &Page) -> bool {
        self.reached.get_or_init(|| self.reach())[page.index]
    }

    /// The name that clients look for, if an always-loaded page has it in another case.
    pub fn name_in_right_case(&self, page: &Page) -> Option<&'static str> {
        let path = page.source.path.strip_prefix(&self.root).ok()?;
        match page.role {
            Role::Instructions => agents::project_files::name_in_right_case(path),
            Role::MemoryIndex if !page.role_is_declared && !path.ends_with(MEMORY_INDEX) => Some(MEMORY_INDEX),
            _ => None,
        }
    }

    /// Words from a page, for a message.
    pub fn quote(&self, words: &str) -> String {
        format!("\"{}\"", prose::shorten(&prose::one_line(&self.redactor.clean(words)), 60))
    }

    /// `FILE#ANCHOR`, for a command line.
    pub fn address(&self, page: &Page, section: &Section) -> String {
        let label = Label::of(section, page.addresses(), &self.redactor);
        prose::shell_word(&format!("{}#{}", page.source.name, label.address))
    }

    fn read(&mut self, files: &[PathBuf], asked: &[PathBuf]) -> Result<()> {
        let ignored = self.patterns(&self.settings.ignore)?;
        let role_setting = |(name, pattern): &(String, String)| {
            let unknown = || Error::new(format!("`docs.roles` names `{name}`, which is no role"));
            let role =
                Role::named(name).ok_or_else(|| unknown().hint(format!("the roles are {}", Role::all_names())))?;
            Ok((role, self.patterns(std::slice::from_ref(pattern))?))
        };
        let set_roles: Vec<_> = self.settings.roles.iter().rev().map(role_setting).collect::<Result<_>>()?;
        for path in files {
            let in_root = path.strip_prefix(&self.root).unwrap_or(Path::new(path.file_name().unwrap_or_default()));
            let fits = |patterns: &Gitignore| patterns.matched_path_or_any_parents(in_root, false).is_ignore();
            let is_asked_for =
                (asked.is_empty() || asked.iter().any(|asked| path.starts_with(asked))) && !fits(&ignored);
            match MarkdownFile::open(self.context, path) {
                Ok(source) => {
                    let index = self.pages.len();
                    let set_role = set_roles.iter().find(|(_, patterns)| fits(patterns)).map(|(role, _)| *role);
                    self.pages.push(Page::new(index, source, Place::of(in_root), set_role, is_asked_for));
                    self.by_path.insert(path.clone(), index);
                    self.by_file_name.entry(path.file_name().unwrap_or_default().into()).or_default().push(index);
                }
                Err(error) if asked.contains(path) => return Err(error),
                Err(error) => self.unreadable.extend(is_asked_for.then_some(error)),
            }
        }
        if !files.iter().any(|file| asked.is_empty() || asked.iter().any(|asked| file.starts_with(asked))) {
            let place = asked.first().unwrap_or(&self.root).display();
            return Err(
                Error::new(format!("no Markdown files to lint in {place}")).hint("name a file, or another folder")
            );
        }
        Ok(())
    }

    fn patterns(&self, patterns: &[String]) -> Result<Gitignore> {
        let mut builder = GitignoreBuilder::new("");
        for pattern in patterns {
            builder.add_line(None, pattern).or_error(|| format!("cannot use the pattern `{pattern}` in [docs]"))?;
        }
        builder.build().or_error(|| "cannot use the patterns in [docs]".into())
    }

    fn find_mentions(&mut self, index: usize) {
        let page = &self.pages[index];
        let leads_on = || page.place.is_handoff() || page.is_signpost() || page.is_forwarding_stub();
        if page.role == Role::Archive && !leads_on() {
            return;
        }
        let MarkdownFile { text, outline, .. } = &page.source;
        let linked = outline.links.iter().filter_map(|link| {
            Some((
                self.page_at(&paths::of_link(&self.root, &page.source.path, &link.local()?.path))?,
                link.bytes.clone(),
            ))
        });
        let named = mentions::markdown_paths(text).filter_map(|bytes| {
            let path = Path::new(&text[bytes.clone()]);
            let from = |folder: &Path| self.page_at(&paths::normal(&folder.join(path)));
            let by_name = || self.only_page_named(path.file_name()?).filter(|other| other.source.path.ends_with(path));
            Some((from(page.folder()).or_else(|| from(&self.root)).or_else(by_name)?, bytes))
        });
        let all = linked.chain(named).map(|(other, bytes)| (other.index, bytes));
        self.pages[index].mentions = all.filter(|(other, _)| *other != index).collect();
    }

    /// What an instruction file imports with `@path` is always loaded too.
    fn follow_imports(&mut self) {
        for index in 0..self.pages.len() {
            self.pages[index].depends_on_case = self.name_in_right_case(&self.pages[index]).is_some();
        }
        let instructions = self.pages.iter().filter(|page| page.role == Role::Instructions);
        let mut imported: Vec<_> = instructions
            .flat_map(|page| {
                let imports = agents::import_names(&page.source.text, &page.source.outline);
                let starts: HashSet<_> = imports.into_iter().map(|(sign, _)| sign + 1).collect();
                let mentions = page.mentions.iter().filter(move |(_, at)| starts.contains(&at.start));
                mentions.map(|(index, _)| (page.depends_on_case, *index))
            })
            .collect();
        // An import that always works decides.
        imported.sort();
        for (depends_on_case, index) in imported {
            let page = &mut self.pages[index];
            if !page.role_is_declared && matches!(page.role, Role::Reference | Role::Hub) {
                (page.role, page.depends_on_case) = (Role::Instructions, depends_on_case);
            }
            page.depends_on_case &= depends_on_case;
        }
    }

    fn reach(&self) -> Vec<bool> {
        let mut by_folder = HashMap::<&Path, Vec<usize>>::new();
        self.pages.iter().for_each(|page| by_folder.entry(page.folder()).or_default().push(page.index));
        by_folder.remove(self.root.as_path());
        let mut reached = vec![false; self.pages.len()];
        let mut waiting: Vec<_> = self.pages.iter().filter(|page| page.is_signpost()).map(|page| page.index).collect();
        while let Some(index) = waiting.pop() {
            let page = &self.pages[index];
            if std::mem::replace(&mut reached[index], true) || !(page.is_signpost() || page.role == Role::Thread) {
                continue;
            }
            waiting.extend(page.mentions.iter().map(|(other, _)| other));
            let linked = page.source.outline.links.iter().filter_map(|link| Some(link.local()?.path));
            let in_prose = mentions::paths_in(&page.source.text).filter(|path| path.contains('/'));
            for path in linked.chain(mentions::code_paths(&page.source).chain(in_prose).map(str::to_owned)) {
                let path = path.split(['*', '<', '{']).next().unwrap_or_default();
                for folder in [page.folder(), &self.root].map(|from| paths::normal(&from.join(path))) {
                    waiting.extend(by_folder.remove(folder.as_path()).unwrap_or_default());
                }
            }
        }
        reached
    }
}
