//! The changes to files in a session, by editing tools and by shell lines. They make checks stale.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::detours::{self, Change, How};
use super::entry::Entry;
use super::moment::{Clock, Moment};
use super::writes::Write;
use super::{judge, witness};
use crate::evidence::outcome::CheckKind;
use crate::evidence::places::{self, Places};
use crate::evidence::products;
use crate::session::{self, EventKind, EventNumber, Exit, Session};
use crate::sorting;

pub struct Changes {
    pub places: Places,
    /// These two are in order.
    sources: Vec<Change>,
    markdown: Vec<Change>,
    by_shell: Vec<(EventNumber, String)>,
    /// What a shell line removed or had git restore, and none wrote again.
    pub discarded: HashMap<String, (EventNumber, How)>,
    undone: Vec<Range<Moment>>,
    /// The last change, if it put earlier ones in a stash.
    final_stash: Option<Moment>,
}

impl Changes {
    pub fn of(session: &Session, clock: &Clock, entries: &[Entry], places: Places) -> Self {
        let mut finder = Finder {
            session,
            places: &places,
            changes: Vec::new(),
            by_shell: Vec::new(),
            discarded: HashMap::new(),
            outputs: HashSet::new(),
            has_built: false,
        };
        let mut resolved = HashMap::<&str, String, foldhash::fast::RandomState>::default();
        for (number, event) in session.numbered() {
            if let EventKind::Edit { path, change, .. } = &event.kind {
                let how = match change {
                    session::Change::Created => How::Created,
                    session::Change::Modified => How::Written,
                    session::Change::Undone => How::Undone,
                    session::Change::Deleted => How::Removed,
                };
                let path = resolved.entry(path).or_insert_with(|| places.resolve(None, path));
                finder.add(clock.moment(session, number), path.clone(), how);
            }
        }
        entries.iter().filter(|entry| entry.command.exit != Exit::NeverRan).for_each(|entry| finder.add_line(entry));
        let Finder { mut changes, by_shell, discarded, .. } = finder;
        sorting::by_key(&mut changes, |change| change.moment);
        let undone = detours::find(&mut changes);
        let mut generated = HashMap::<String, bool, foldhash::fast::RandomState>::default();
        changes.retain(|change| match generated.get(&change.path) {
            Some(is_generated) => !is_generated,
            None => !*generated.entry(change.path.clone()).or_insert(places.is_generated(&change.path)),
        });
        let final_stash = match &changes[..] {
            [_, .., last] if last.how == How::Stashed => Some(last.moment),
            _ => None,
        };
        let markdown = changes.extract_if(.., |change| places::is_markdown(&change.path)).collect();
        Self { places, sources: changes, markdown, by_shell, discarded, undone, final_stash }
    }

    pub fn shell_edits(&self) -> Vec<(EventNumber, String)> {
        self.by_shell.clone()
    }

    /// The first change, Markdown aside, that bears on a check which ran at `moment` in `folder`.
    pub fn first_after(&self, moment: Moment, folder: &str) -> Option<Moment> {
        self.first_among(&self.sources, moment, folder)
    }

    pub fn markdown_after(&self, moment: Moment, folder: &str) -> bool {
        self.first_among(&self.markdown, moment, folder).is_some()
    }

    /// Whether the files at `moment` held only an experiment, or lacked work that came back later.
    pub fn were_undone_after(&self, moment: Moment) -> bool {
        let next = self.undone.partition_point(|span| span.end <= moment);
        self.undone.get(next).is_some_and(|span| span.contains(&moment))
    }

    /// Whether the session's work lay in a stash from before `moment` to its end.
    pub fn are_stashed_at(&self, moment: Moment) -> bool {
        self.final_stash.is_some_and(|stash| stash < moment)
    }

    fn first_among(&self, changes: &[Change], moment: Moment, folder: &str) -> Option<Moment> {
        let later = changes[changes.partition_point(|change| change.moment <= moment)..].iter();
        let mut lasting = later.filter(|change| change.detour_start.is_none_or(|start| start <= moment));
        lasting.find(|change| self.places.bears_on(&change.path, folder)).map(|change| change.moment)
    }
}

struct Finder<'a> {
    session: &'a Session,
    places: &'a Places,
    changes: Vec<Change>,
    by_shell: Vec<(EventNumber, String)>,
    discarded: HashMap<String, (EventNumber, How)>,
    /// The files that checks wrote so far: their logs, and what `-o` named.
    outputs: HashSet<String>,
    has_built: bool,
}

impl Finder<'_> {
    fn add(&mut self, moment: Moment, path: String, how: How) {
        let in_subagent = self.session.event(moment.event).is_some_and(|event| event.in_subagent);
        self.changes.push(Change { moment, path, how, in_subagent, detour_start: None });
    }

    fn add_line(&mut self, entry: &Entry) {
        let Entry { line, command, .. } = entry;
        self.has_built |= line.checks.iter().any(|(_, check)| check.kind == CheckKind::Build);
        let succeeded = judge::line_succeeded(command.exit);
        for (number, write) in &line.writes {
            let (step, moment) = (line.step(*number), entry.moment.at_step(*number));
            let folder = self.places.resolve(command.cwd.as_deref(), &step.working_folder());
            let resolve = |name: &str| self.places.resolve(Some(&folder), name);
            let fates = || line.script.flow.fates(*number, &witness::assumptions(&line.script), succeeded);
            let says = |phrases: &[&str]| {
                let output = command.output.load();
                phrases.iter().any(|phrase| output.contains(phrase))
            };
            let (name, how) = match write {
                Write::Product(name) => {
                    self.outputs.insert(resolve(name));
                    continue;
                }
                Write::Removal { path, is_recursive } => {
                    let whole = resolve(path);
                    let may_be_program = self.has_built && !is_recursive && products::may_be_program(&whole);
                    if may_be_program || self.outputs.contains(&whole) || products::is_build_folder(path) {
                        continue;
                    }
                    (path, How::Removed)
                }
                Write::File(name) => (name, How::Written),
                Write::Copy { from, to } => (to, How::CopiedFrom(resolve(from))),
                Write::Restore(name) => (name, How::Restored),
                // A fixer or a merge that fails has changed files all the same.
                _ if succeeded == Some(false) && !(fates().passed || fates().failed) => continue,
                Write::Unstash if succeeded == Some(false) && fates().skipped && !says(&["Dropped ", "CONFLICT"]) => {
                    continue;
                }
                _ if !write.idle_phrases().is_empty() && says(write.idle_phrases()) => continue,
                _ => {
                    let how = match write {
                        Write::Stash => How::Stashed,
                        Write::Unstash => How::Unstashed,
                        Write::Switch(to) => {
                            How::Switched { is_back: to == "-" || self.session.branch.as_ref() == Some(to) }
                        }
                        _ => How::Unnamed,
                    };
                    self.add(moment, folder, how);
                    continue;
                }
            };
            let (path, is_redirect) = (resolve(name), step.redirects.contains(name));
            if !(command.exit == Exit::Code(0) || fates().passed || is_redirect && fates().failed) {
                continue;
            }
            let is_named = !name.contains(['*', '?', '$', '{', '`']) && path != folder;
            let edit = (moment.event, path.clone());
            if is_named && !self.places.is_scratch(&path) && self.by_shell.last() != Some(&edit) {
                self.by_shell.push(edit);
            }
            match how {
                How::Removed | How::Restored => self.discarded.insert(path.clone(), (moment.event, how.clone())),
                _ => self.discarded.remove(&path),
            };
            self.add(moment, path, how);
        }
    }
}
