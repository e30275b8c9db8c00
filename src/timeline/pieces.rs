//! Groups turns into pieces of work.
//!
//! An approved plan opens a new piece. So does a request that stands alone and is mostly about other things, if the work
//! before it was committed or it leads to edits itself, and no file is edited on both sides of it. A wrong split hides what
//! the work is for, while a missed one costs little, so doubt keeps a piece whole.

use std::collections::HashMap;
use std::ops::Range;

use super::subject::subject_stems;
use super::{Message, Timeline};
use crate::document::{RequestState, Source};
use crate::evidence::repository::GitStep;
use crate::session::{EventKind, EventNumber};
use crate::text::cues::{Cue, Cues};

/// Only this many of the latest requests can open a piece.
const MOST_REQUESTS: usize = 60;
/// With the work before it uncommitted, a request opens a piece only if it names this many things.
const TELLING_SUBJECT: usize = 4;
const LONGEST_CHORE: usize = 160;

pub struct Piece {
    pub events: Range<usize>,
    /// The request that says what it is for.
    pub opener: EventNumber,
}

impl Timeline<'_> {
    /// In order. There is none if the person asked for nothing.
    pub fn pieces(&self) -> &[Piece] {
        self.pieces.get_or_init(|| self.group_into_pieces())
    }

    pub fn current_piece(&self) -> Option<&Piece> {
        self.pieces().last()
    }

    fn group_into_pieces(&self) -> Vec<Piece> {
        let requests: Vec<_> = self.requests().filter(|it| it.event.index() < self.work_end).collect();
        let Some(first) = requests.first() else { return Vec::new() };
        let edited = self.edit_spans(first.event.index());
        let mut pieces = vec![Piece { events: first.event.index()..self.work_end, opener: first.event }];
        let mut subject = subject_stems(first.opening());
        let later = &requests[requests.len().saturating_sub(MOST_REQUESTS).max(1)..];
        for (place, request) in later.iter().enumerate() {
            let (start, own) = (request.event.index(), subject_stems(request.opening()));
            let end = later.get(place + 1).map_or(self.work_end, |next| next.event.index());
            let Some(piece) = pieces.last_mut() else { break };
            let edits_in = |events: Range<usize>| edited.iter().any(|span| events.contains(&span.start));
            let is_other_work = || {
                let goes_on = edited.iter().any(|span| span.start < start && start < span.end);
                let is_settled = || {
                    self.ends_committed(piece.events.start..start)
                        || own.len() >= TELLING_SUBJECT && edits_in(start..end)
                };
                !goes_on && own.intersection(&subject).count() * 2 < own.len() && is_settled() && !request.is_question()
            };
            // "Look at the ticket" or "pull main" was only the way in.
            let was_way_in = || {
                let is_chore = |it: &Message| it.text.len() < LONGEST_CHORE && Cues::of(&it.text).has(Cue::Syncing);
                subject.len() < 2
                    || self.message_at(piece.opener).is_some_and(|it| {
                        is_chore(it)
                            || self.state_of(it) == RequestState::Replaced
                                && (request.gives_a_task() || request.is_question())
                    })
            };
            if !edits_in(piece.events.start..start) && was_way_in() && request.stands_alone() {
                piece.opener = request.event;
            } else if request.source == Source::Plan
                || request.source == Source::Person && is_other_work() && request.stands_alone()
            {
                piece.events.end = start;
                pieces.push(Piece { events: start..self.work_end, opener: request.event });
                subject.clear();
            }
            subject.extend(own);
        }
        pieces
    }

    /// Whether the last change in `events` was a commit.
    fn ends_committed(&self, events: Range<usize>) -> bool {
        let last_change = self.session.events[events].iter().rev().find_map(|event| match &event.kind {
            EventKind::Edit { .. } => Some(false),
            EventKind::Command(command) if GitStep::Commit.is_in(&command.line) => Some(true),
            _ => None,
        });
        last_change == Some(true)
    }

    /// For each file, the events from its first edit to its last. Any work may add to a changelog, so that links none.
    fn edit_spans(&self, from: usize) -> Vec<Range<usize>> {
        let mut spans: HashMap<&str, Range<usize>, foldhash::fast::RandomState> = HashMap::default();
        for (index, event) in self.session.events[..self.work_end].iter().enumerate().skip(from) {
            if let EventKind::Edit { path, .. } = &event.kind
                && !path.contains("CHANGELOG")
                && !path.contains("README")
            {
                spans.entry(path).or_insert(index..index).end = index;
            }
        }
        spans.into_values().collect()
    }
}
