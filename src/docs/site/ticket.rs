//! The entries that go by an id, across the whole tree.

use std::collections::HashMap;

use super::{Page, Site};
use crate::docs::role::Role;
use crate::foreign::mention;
use crate::markdown::State;
use crate::markdown::file::MarkdownFile;

pub struct Ticket {
    /// The page that it is on.
    pub home: usize,
    pub line: usize,
    pub state: Option<State>,
    is_row: bool,
}

impl Site<'_> {
    /// The entries that `page` may mean by `id`: in the files that it names if there are any, and in archives only
    /// as a last resort. A heading wins over a row, which may only report on it, as those of `page` itself do.
    pub fn tickets(&self, page: &Page, id: &str) -> Vec<&Ticket> {
        let by_id = self.by_id.get_or_init(|| {
            let mut by_id = HashMap::<_, Vec<_>>::new();
            for (id, ticket) in self.pages.iter().flat_map(tickets_on) {
                by_id.entry(id.to_owned()).or_default().push(ticket);
            }
            by_id
        });
        let is_near = |home: usize| home == page.index || page.mentions.iter().any(|(named, _)| *named == home);
        let distance =
            |ticket: &Ticket| (self.pages[ticket.home].role == Role::Archive, ticket.is_row, !is_near(ticket.home));
        let may_be_meant = |ticket: &&Ticket| {
            (!mention::is_local_id(id) || is_near(ticket.home)) && !(ticket.is_row && ticket.home == page.index)
        };
        let tickets = by_id.get(id).into_iter().flatten().filter(may_be_meant);
        let least = tickets.clone().map(distance).min();
        tickets.filter(|ticket| Some(distance(ticket)) == least).collect()
    }
}

/// Of rows, only those with a state count, and not in a handoff, which ticks off one session's part of the work.
fn tickets_on(page: &Page) -> impl Iterator<Item = (&str, Ticket)> {
    let MarkdownFile { text, outline, .. } = &page.source;
    let ticket = |at, state, is_row| Ticket { home: page.index, line: outline.line_at(at), state, is_row };
    let headed = outline.sections.iter().filter_map(move |section| {
        Some((section.id()?, ticket(section.own.bytes.start, State::of(text, outline, section), false)))
    });
    let rows = if page.place.is_handoff() { &[] } else { &outline.rows[..] };
    headed.chain(
        rows.iter().filter_map(move |row| Some((row.id(text)?, ticket(row.bytes.start, Some(row.state(text)?), true)))),
    )
}
