//! What a ref or a path names. `pickup`, `verify`, `launch` and `run` all ask here.

use std::path::{Path, PathBuf};

use crate::agents;
use crate::document::Ref;
use crate::error::{Error, Result};
use crate::files::{self, Limit};
use crate::markdown::FrontMatter;
use crate::markdown::file as markdown_file;
use crate::settings::{Context, Project};
use crate::store::{Entry, Store};
use crate::text::prose;

/// Only these are probed, so that a document may quote a transcript's records.
const TRANSCRIPT_EXTENSIONS: [&str; 4] = ["jsonl", "json", "zst", "db"];

pub enum Target {
    /// A handoff whose hash our records hold, named by its ref or by its file, and the checkout to judge it in.
    Ours(Box<(Store, Entry)>, PathBuf),
    /// Any other document.
    File {
        path: PathBuf,
        anchor: Option<String>,
    },
    RunFolder(PathBuf),
}

impl Target {
    /// `target` is a ref, `FILE[#ANCHOR]` or a folder.
    pub fn named(context: &Context, target: &str) -> Result<Self> {
        let (file, anchor) = markdown_file::split(context, target);
        let path = context.absolute(file);
        match Ref::parse(target).filter(|_| !path.exists()) {
            Some(reference) => Self::by_ref(context, &reference),
            None if path.is_dir() && anchor.is_none() => Ok(Self::RunFolder(path)),
            None if path.exists() || file.to_string_lossy().contains(['.', '/', '\\']) => {
                Self::file(context, path, anchor)
            }
            None => Err(Error::new(format!("no handoff or file is called `{target}`"))
                .hint("`handoff list` shows the handoffs; for a session, use `handoff pickup --session ID`")),
        }
    }

    fn by_ref(context: &Context, reference: &Ref) -> Result<Self> {
        let (store, entry) = match Store::resolve(context, reference.as_str()) {
            Ok(found) => found,
            Err(error) => return Self::file(context, unrecorded_file(context, reference).ok_or(error)?, None),
        };
        Ok(match entry.written.copy.as_ref().filter(|copy| entry.path.is_none() && copy.path.is_file()) {
            Some(copy) => Self::File { path: copy.path.clone(), anchor: None },
            None => {
                let checkout = checkout_for(context, &entry.written.root).into();
                Self::Ours(Box::new((store, entry)), checkout)
            }
        })
    }

    fn file(context: &Context, path: PathBuf, anchor: Option<&str>) -> Result<Self> {
        refuse_transcript(&path)?;
        let text = files::read_text(&path, Limit::HANDOFF)?;
        let ours = Store::recognising(context, &text).filter(|_| anchor.is_none());
        Ok(match ours.and_then(|found| Some((checkout_of_file(context, &path, &found.1)?, found))) {
            Some((checkout, found)) => Self::Ours(Box::new(found), checkout),
            None => Self::File { path, anchor: anchor.map(Into::into) },
        })
    }
}

/// A draft counts as ours and a file as a stranger's, so a file is never drafted unless it is named as a session.
fn refuse_transcript(path: &Path) -> Result<()> {
    let may_be_one = path.extension().is_some_and(|own| TRANSCRIPT_EXTENSIONS.iter().any(|known| own == *known));
    let Some(Ok(located)) = may_be_one.then(|| agents::session_in_file(path)) else { return Ok(()) };
    let shown = path.display().to_string();
    Err(Error::new(format!("{shown} is a transcript of {}, not a handoff", located.agent.title))
        .hint(format!("`handoff pickup --session {}` drafts its handoff", prose::shell_word(&shown))))
}

/// None for a copy in another repository, as in a clone: its words are ours, but the code that they would run is not.
fn checkout_of_file(context: &Context, file: &Path, entry: &Entry) -> Option<PathBuf> {
    let (real, written_in) = (dunce::canonicalize(file).ok()?, &entry.written.root);
    let holder = Project::around(real.parent()?);
    if holder.in_git && written_in.is_dir() && holder.main_root == Project::around(written_in).main_root {
        return Some(holder.root);
    }
    // A store may lie in a repository of its own.
    let mut saved = entry.path.iter().chain(entry.written.copy.as_ref().map(|copy| &copy.path));
    let is_as_saved = saved.any(|path| dunce::canonicalize(path).is_ok_and(|path| path == real));
    (!holder.in_git || is_as_saved).then(|| checkout_for(context, written_in).into())
}

/// A committed handoff that was written on another machine.
fn unrecorded_file(context: &Context, reference: &Ref) -> Option<PathBuf> {
    let has_ref =
        |text: String| FrontMatter::of(&text).is_some_and(|front| front.value("ref") == Some(reference.as_str()));
    let mut paths = Store::open(context).unrecorded_files(context).into_iter();
    paths.find(|path| files::read_text(path, Limit::MARKDOWN).is_ok_and(has_ref))
}

/// Where the work of a handoff goes on: in the caller's worktree, if that is of the same project.
pub fn checkout_for<'a>(context: &'a Context, written_in: &'a Path) -> &'a Path {
    let is_this_project = written_in.is_dir() && Project::around(written_in).main_root == context.project.main_root;
    if is_this_project { &context.project.root } else { written_in }
}
