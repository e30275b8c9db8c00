//! Writing a document: its record first, then its files, each read back.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use super::records::{CommittedCopy, Log, Record};
use super::{Choice, Entry, Event, Origin, Place, Source, Store, Written, hash, naming, shelves};
use crate::document::{Document, Kind, Ref};
use crate::error::{OrError, Result};
use crate::settings::Context;
use crate::{files, render};

/// A redacted document, and what the store keeps beside it.
pub struct Saving {
    pub document: Document,
    pub origin: Origin,
    pub source: Option<Source>,
    /// The checkout that its paths are relative to.
    pub root: PathBuf,
    /// The redacted notes in it, which a later draft of the same session merges again.
    pub notes: Option<String>,
}

pub struct Saved {
    pub reference: Ref,
    pub document: Document,
    /// The file that a person would open: the committed copy, if there is one.
    pub path: PathBuf,
    pub notices: Vec<String>,
}

impl Store {
    /// Writers take turns, so that each sees whom it supersedes and which file names are free.
    pub fn save(&mut self, context: &Context, saving: Saving) -> Result<Saved> {
        let (mut log, folder) = self.shelves.lock()?;
        let folder = folder.to_owned();
        let known = self.written_on_purpose(&saving.document).map(|entry| entry.reference().clone());
        self.reload();
        let saved = match self.written_on_purpose(&saving.document) {
            // This draft was made without those notes, and would hide them.
            Some(newer) if saving.origin == Origin::Automatic && Some(newer.reference()) != known.as_ref() => Saved {
                reference: newer.reference().clone(),
                document: self.load(newer)?,
                path: newer.existing_path()?.into(),
                notices: Vec::new(),
            },
            _ => self.write(context, saving, &mut log, &folder)?,
        };
        drop(log);
        self.reload();
        self.index_returns();
        self.summarise_waiting();
        self.drop_spent_drafts();
        Ok(saved)
    }

    /// The latest handoff that was written on purpose from the session of `document`.
    fn written_on_purpose<'a>(&'a self, document: &'a Document) -> Option<&'a Entry> {
        let mut own = self.written_from(document.meta.session.as_ref()?);
        own.find(|entry| entry.written.kind == Kind::Continue && !entry.is_automatic())
    }

    fn write(&self, context: &Context, saving: Saving, log: &mut Log, log_folder: &Path) -> Result<Saved> {
        let Saving { mut document, origin, source, root, notes } = saving;
        let reference = new_ref();
        document.meta.reference = Some(reference.clone());
        let Choice { place, warning, .. } = Choice::of(context);
        let on_purpose = origin == Origin::OnPurpose;
        let mut notices: Vec<_> = warning.into_iter().filter(|_| on_purpose).collect();
        let markdown = render::file(&document)?;
        let items = serde_json::to_string(&document.body).or_error(|| "cannot write the items".into())?;
        let file = match &place {
            Place::Chosen(folder) if on_purpose => Some(folder.join(shelves::document_name(&reference))),
            _ => None,
        };
        let copy = if on_purpose { committed_copy(context, &place, &root, &document)? } else { None };
        let written = Written {
            handoff: reference.clone(),
            kind: document.meta.kind,
            origin,
            title: document.title.clone(),
            focus: document.meta.focus.clone(),
            review: (document.meta.kind == Kind::Fork).then_some(document.meta.is_review),
            notes: document.meta.notes,
            time: document.meta.time,
            source,
            parent: document.meta.parent.clone(),
            root,
            folder_identity: crate::platform::folder_identity(&context.project.main_root),
            hash: hash(&markdown),
            items_hash: Some(hash(&items)),
            file: file.clone(),
            copy: copy.as_ref().map(|(path, text)| CommittedCopy { path: path.clone(), hash: hash(text) }),
            supersedes: self.displaced_by(&document, origin),
        };
        log.append(&[Record { time: self.env.now(), event: Event::Written(Box::new(written)) }])?;
        let folder = self.folder_for(log_folder, place == Place::Temp, &mut notices)?;
        let beside = [(shelves::notes_name(&reference), notes), (shelves::items_name(&reference), Some(items))];
        let beside = beside.map(|(name, content)| (folder.join(name), content));
        let mut path = file.unwrap_or_else(|| folder.join(shelves::document_name(&reference)));
        // The document comes last: it is what makes the handoff exist.
        let contents = beside.iter().filter_map(|(path, text)| Some((path, text.as_ref()?)));
        let created =
            contents.chain([(&path, &markdown)]).try_for_each(|(path, text)| files::create(path, text.as_bytes()));
        created.inspect_err(|_| beside.iter().for_each(|(path, _)| drop(fs::remove_file(path))))?;
        if let Some((copy, text)) = copy {
            match files::create(&copy, text.as_bytes()) {
                Ok(()) => path = copy,
                Err(error) => notices.push(format!("The handoff is saved privately, but its copy is not: {error}")),
            }
        }
        Ok(Saved { reference, document, path, notices })
    }

    /// Gives the folder that takes the document.
    fn folder_for(&self, recorded_in: &Path, to_temp: bool, notices: &mut Vec<String>) -> Result<PathBuf> {
        if recorded_in == self.shelves.pending && !to_temp {
            notices.push(format!(
                "The private store is not writable from here, so this waits in {}. The next call outside the sandbox moves it in.",
                recorded_in.display()
            ));
        }
        let folder: &Path = if to_temp { &self.shelves.temp } else { recorded_in };
        self.shelves.create(folder).or_error(|| format!("cannot write in {}", folder.display()))?;
        Ok(folder.to_owned())
    }

    /// A handoff supersedes those of its own session, and those of the session that it continues as
    /// they stood when picked up. Another terminal's are never touched.
    fn displaced_by(&self, document: &Document, origin: Origin) -> Vec<Ref> {
        if document.meta.kind != Kind::Continue {
            return self.rewritten_by(document);
        }
        let own = document.meta.session.iter().flat_map(|session| self.written_from(session));
        let parent = document
            .meta
            .parent
            .as_ref()
            .and_then(|parent| self.entry(parent))
            .filter(|parent| parent.written.kind == Kind::Continue);
        let before_parent = parent.into_iter().flat_map(|parent| {
            let same_session = parent.session().into_iter().flat_map(|session| self.written_from(session));
            same_session.skip_while(|entry| entry.reference() != parent.reference())
        });
        let displaced = own.chain(parent).chain(before_parent).filter(|entry| {
            entry.written.kind == Kind::Continue
                && entry.is_live()
                && (origin == Origin::OnPurpose || entry.is_automatic())
        });
        let mut references: Vec<_> = displaced.map(|entry| entry.reference().clone()).collect();
        references.sort();
        references.dedup();
        references
    }
}

fn committed_copy(
    context: &Context,
    place: &Place,
    root: &Path,
    document: &Document,
) -> Result<Option<(PathBuf, String)>> {
    let Place::Shared { folder, examples, only_with_notes } = place else {
        return Ok(None);
    };
    if document.meta.kind != Kind::Continue || *only_with_notes && !document.meta.notes {
        return Ok(None);
    }
    let project = context.project.main_root.file_name().unwrap_or_default().to_string_lossy();
    let today = jiff::tz::TimeZone::system().to_datetime(context.env.now()).date();
    let copy = super::sharing::for_sharing(context, root, document);
    let path = naming::free_path(folder, examples, &project, &copy.title, today);
    Ok(Some((path, render::file(&copy)?)))
}

fn new_ref() -> Ref {
    // The standard library seeds each `RandomState` from the operating system.
    let [entropy @ .., _, _] = RandomState::new().hash_one(0).to_le_bytes();
    Ref::from_entropy(entropy)
}
