//! The changes to files in a session, by editing tools and by shell lines. They make checks stale.

use super::writes::Write;
use super::{Entry, judge, witness};
use crate::evidence::places::{self, Places};
use crate::session::{EventKind, EventNumber, Exit, Session, recorded_path};

/// A step of an event: in `cargo test && cargo fmt`, the change comes after the check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub event: EventNumber,
    pub step: usize,
}

struct Change {
    moment: Moment,
    /// The file, or the folder in which a command changed files that it does not name.
    path: String,
    in_project: bool,
}

/// Each list is in order.
#[derive(Default)]
pub struct Changes {
    sources: Vec<Change>,
    markdown: Vec<Change>,
    by_shell: Vec<(EventNumber, String)>,
}

impl Changes {
    pub fn of(session: &Session, entries: &[Entry], places: &Places) -> Self {
        let (mut changes, mut entries) = (Self::default(), entries.iter().peekable());
        for (event, happened) in session.numbered() {
            if let EventKind::Edit { path, .. } = &happened.kind {
                changes.add(Moment { event, step: 0 }, places.resolve(None, path), places);
            } else if let Some(entry) = entries.next_if(|entry| entry.event == event).filter(|entry| entry.started()) {
                changes.add_writes(entry, places);
            }
        }
        changes
    }

    fn add_writes(&mut self, entry: &Entry, places: &Places) {
        let Entry { line, command, event, .. } = entry;
        for (number, write) in &line.writes {
            let (step, moment) = (line.step(*number), Moment { event: *event, step: *number });
            let folder = places.resolve(command.cwd.as_deref(), &step.folder);
            let succeeded = judge::line_succeeded(command.exit);
            let fates = || line.script.flow.fates(*number, &witness::assumptions(&line.script), succeeded);
            match write {
                Write::File(name) => {
                    let (path, is_redirect) = (places.resolve(Some(&folder), name), step.redirects.contains(name));
                    let is_output = (is_redirect || step.program() == "tee") && line.logs_check(*number);
                    let happened = || command.exit == Exit::Code(0) || fates().passed || is_redirect && fates().failed;
                    if places.is_scratch(&path) || path.ends_with(".log") || is_output || !happened() {
                        continue;
                    }
                    let edit = (*event, path.clone());
                    if !name.contains(['*', '?', '$', '{', '`'])
                        && path != folder
                        && self.by_shell.last() != Some(&edit)
                    {
                        self.by_shell.push(edit);
                    }
                    self.add(moment, path, places);
                }
                Write::UnnamedUnless(idle) if idle.iter().any(|phrase| command.output.load().contains(phrase)) => {}
                // A fixer or a merge that fails has changed files all the same.
                _ if succeeded == Some(false) && !(fates().passed || fates().failed) => {}
                Write::Unnamed | Write::UnnamedUnless(_) => self.add(moment, folder, places),
            }
        }
    }

    fn add(&mut self, moment: Moment, path: String, places: &Places) {
        if !places.is_scratch(&path) {
            let list = if places::is_markdown(&path) { &mut self.markdown } else { &mut self.sources };
            list.push(Change { moment, in_project: places.is_in_project(&path), path });
        }
    }

    pub fn shell_edits(&self) -> Vec<(EventNumber, String)> {
        self.by_shell.clone()
    }

    /// The first change, Markdown aside, that bears on a check which ran at `moment` in `folder`.
    pub fn first_after(&self, moment: Moment, folder: &str) -> Option<Moment> {
        first_after(&self.sources, moment, folder)
    }

    pub fn markdown_after(&self, moment: Moment, folder: &str) -> bool {
        first_after(&self.markdown, moment, folder).is_some()
    }
}

fn first_after(changes: &[Change], moment: Moment, folder: &str) -> Option<Moment> {
    let later = &changes[changes.partition_point(|change| change.moment <= moment)..];
    later
        .iter()
        .find(|change| change.in_project || recorded_path::within(folder, &change.path).is_some())
        .map(|change| change.moment)
}
