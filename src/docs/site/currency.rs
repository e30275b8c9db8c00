//! Which dated files are live work and which are history, by what they and the other pages say.

use std::collections::{HashMap, HashSet};

use super::{Page, Site, mentions};
use crate::docs::role::{self, Role};
use crate::markdown::State;
use crate::text::cues::{Cue, Cues};
use crate::text::languages::WordList;
use crate::text::words::of_letters;

/// A dated handoff that is so much older than the tree's newest one is history, wherever it lies.
const LIVE_DAYS: i32 = 30;

impl Site<'_> {
    /// A date in a name marks a record, unless the file's own status and a signpost agree that it is live.
    pub(super) fn revive_active_plans(&mut self) {
        let signposts = self.pages.iter().filter(|page| page.is_signpost());
        let listed: HashSet<_> = signposts.flat_map(|signpost| self.open_and_listed_by(signpost)).collect();
        for index in listed {
            let page = &mut self.pages[index];
            let is_dated_only =
                page.place.date().is_some() && !page.place.is_retired() && !page.place.is_unmaintained();
            if page.role == Role::Archive && is_dated_only && !page.role_is_declared && !page.place.is_handoff() {
                page.role = Role::Thread;
                self.find_mentions(index);
            }
        }
    }

    /// Of a series of handoffs only the last is a thread, and those that run in parallel with it.
    pub(super) fn retire_old_handoffs(&mut self) {
        let claims: Vec<_> = self.pages.iter().flat_map(|page| superseded(page).map(|old| (old, page.index))).collect();
        for (old, new) in claims {
            self.pages[old].superseded_by = Some(new);
        }
        let date = |page: &Page| page.place.date().filter(|_| page.role == Role::Thread && page.place.is_handoff());
        let mut newest_in = HashMap::new();
        for (page, date) in self.pages.iter().filter_map(|page| Some((page, date(page)?))) {
            newest_in.entry(page.folder().to_owned()).and_modify(|newest| *newest = date.max(*newest)).or_insert(date);
        }
        let newest = newest_in.values().max().copied();
        // Old handoffs often still say "in progress", so a signpost counts only if it knows of the newest one.
        let is_newest = |page: &Page| date(page).is_some_and(|date| date == newest_in[page.folder()]);
        let informed = self
            .pages
            .iter()
            .filter(|page| page.is_signpost() && page.mentions.iter().any(|(named, _)| is_newest(&self.pages[*named])));
        let parallel: HashSet<_> = informed.flat_map(|signpost| self.open_and_listed_by(signpost)).collect();
        for page in self.pages.iter_mut().filter(|page| page.role == Role::Thread && !page.role_is_declared) {
            let is_old = date(page).zip(newest).is_some_and(|(date, newest)| {
                date < newest_in[page.folder()] || (newest - date).get_days() > LIVE_DAYS
            });
            if (is_old && !parallel.contains(&page.index)) || page.superseded_by.is_some() {
                page.role = Role::Archive;
            }
        }
    }

    /// The pages with an open status that `signpost` calls current, or lists under a heading such as "Open handoffs".
    fn open_and_listed_by(&self, signpost: &Page) -> Vec<usize> {
        let source = &signpost.source;
        let is_under_open = |at: usize| {
            let title = source.outline.section_at(at).map_or(String::new(), |section| section.title.clone());
            let cues = Cues::of(&title);
            cues.has(Cue::Open) || cues.has(Cue::Current)
        };
        let is_open = |Page { source, .. }: &Page| {
            State::in_status_line(role::opening(source)) == Some(State::Open) && !role::says_it_is_over(source)
        };
        let listed = signpost
            .mentions
            .iter()
            .filter(|(_, at)| mentions::is_called_current(source, at) || is_under_open(at.start));
        listed.map(|(index, _)| *index).filter(|&index| is_open(&self.pages[index])).collect()
    }
}

/// The pages that the opening of `page` says it supersedes.
fn superseded(page: &Page) -> impl Iterator<Item = usize> {
    static VERBS: WordList = WordList::named("takes the place of");
    static IN_PART: WordList = WordList::named("in part");
    let opening = role::opening(&page.source);
    let follows_claim = move |at: usize| {
        let before = &opening[..at];
        let mut words = of_letters(before).rev();
        words.next().is_some_and(|verb| VERBS.has(verb)) && !words.next().is_some_and(|it| IN_PART.has(it))
    };
    page.mentions.iter().filter(move |(_, at)| at.end <= opening.len() && follows_claim(at.start)).map(|(old, _)| *old)
}
