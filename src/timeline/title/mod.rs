//! A few words that name the work, for a handoff and for every list of sessions.
//!
//! `candidates` gathers the wordings that the session offers, `wording` cuts them down, and `rating` ranks them.
//! `phrase` finds what the best one may leave out.

mod candidates;
mod phrase;
mod rating;
mod wording;

use self::candidates::{Candidate, Origin};
use self::wording::{CHARACTERS, TELLING_WORDS};
use super::subject::topic;
use super::{Clean, Timeline};
use crate::evidence::repository::Activity;
use crate::redact;
use crate::session::{EventKind, EventNumber};
use crate::text::cues::{Cue, Cues};
use crate::text::prose;

const PLACE_CHARACTERS: usize = 48;
const HALF_CHARACTERS: usize = 64;
const FEW_REQUESTS: usize = 4;
/// In log-odds.
const CLOSE: f32 = 1.2;
const LATEST_EDITS: usize = 24;

#[derive(Clone)]
pub struct Title {
    pub text: String,
    /// Where the session worded it so.
    pub event: Option<EventNumber>,
    /// Whether it is in the words of the request there.
    pub is_request: bool,
}

impl From<String> for Title {
    fn from(text: String) -> Self {
        Self { text, event: None, is_request: false }
    }
}

impl Timeline<'_> {
    /// The best-rated wording, and in brackets what else tells the session apart.
    pub fn title(&self, activity: &Activity, clean: Clean) -> Option<Title> {
        let clean = |text: &str| clean(redact::with_margin(text, 0));
        let reported = activity.reported_branch.as_ref().max(activity.branch.as_ref());
        let branch = reported.map(|(_, name)| name).or(self.session.branch.as_ref());
        let branch = branch.filter(|it| !matches!(it.as_str(), "main" | "master" | "HEAD" | "develop" | "dev"));
        let branch = branch.map(|name| clean(name));
        let switch = activity.branch.as_ref().map(|(event, _)| *event);
        let switch = switch.filter(|event| branch.is_some() && self.has_edited_after(*event));
        let candidates = self.candidates(activity, &clean);
        let ranked = rating::ranked(self, candidates, branch.as_deref().unwrap_or_default(), switch);
        let Some((best, _)) = ranked.first() else {
            return branch.or_else(|| self.most_edited().map(clean)).map(Title::from);
        };
        // A branch that the session found may be older than a full order, unless that order is about "this branch".
        let is_full_order = best.origin == Origin::Request
            && !best.is_weak()
            && topic(&best.text).len() > TELLING_WORDS
            && !Cues::of(&best.text).has(Cue::VersionControl);
        let branch = branch.as_deref().filter(|_| switch.is_some() || !is_full_order);
        let title = match self.second_topic(&ranked, switch) {
            Some(second) => {
                [best, second].map(|it| prose::shorten(&Self::shortened_title(&it.text), HALF_CHARACTERS)).join(" / ")
            }
            None => Self::shortened_title(&best.text),
        };
        let beside = self.beside(&title, best, branch, &clean);
        let text = if beside.is_empty() { title } else { format!("{title} ({})", beside.join(", ")) };
        Some(Title { text, event: Some(best.event), is_request: best.origin == Origin::Request })
    }

    /// In a session of many requests, a wording of other work on this branch that is rated nearly as well as the best.
    fn second_topic<'c, 't>(
        &self,
        ranked: &'c [(Candidate<'t>, f32)],
        switch: Option<EventNumber>,
    ) -> Option<&'c Candidate<'t>> {
        let (best, worth) = ranked.first().filter(|_| self.requests().nth(FEW_REQUESTS).is_some())?;
        let own = topic(&best.text);
        let is_other_work = |it: &&Candidate| {
            let stems = topic(&prose::shorten(&it.text, HALF_CHARACTERS));
            !it.is_from_branch_before(switch)
                && it.event != best.event
                && stems.len() >= TELLING_WORDS
                && stems.intersection(&own).count() < 2
        };
        ranked.iter().take_while(|(_, other)| worth - other < CLOSE).map(|(it, _)| it).find(is_other_work)
    }

    /// A phrase that recurs and the branch, as far as they add to the title. Without those, a weak title gets its file.
    fn beside(&self, title: &str, best: &Candidate, branch: Option<&str>, clean: Clean) -> Vec<String> {
        let own = topic(title);
        let adds_much = |text: &str| {
            let stems = topic(text);
            stems.difference(&own).count() * 2 >= stems.len().max(1)
        };
        let mut beside = Vec::new();
        // These two were written as names for the whole work.
        if !matches!(best.origin, Origin::Plan | Origin::PullRequest) {
            let branch = branch.and_then(|branch| branch.rsplit('/').next());
            let branch = branch.filter(|name| name.contains(['-', '_']) && adds_much(name));
            let is_new =
                |phrase: &String| adds_much(phrase) && !topic(phrase).is_subset(&topic(branch.unwrap_or_default()));
            beside.extend(self.recurring_phrase(clean).filter(is_new).into_iter().chain(branch.map(String::from)));
        }
        let names_a_file =
            || self.edited_names().any(|name| !topic(name).is_disjoint(&own) || best.text.contains(name));
        if beside.is_empty() && (own.len() < 2 || best.is_weak() && !names_a_file() && title.len() <= CHARACTERS) {
            beside.extend(self.most_edited().map(clean));
        }
        beside.iter().map(|it| prose::shorten(it, PLACE_CHARACTERS)).collect()
    }

    fn most_edited(&self) -> Option<&str> {
        let names: Vec<_> = self.edited_names().collect();
        names.iter().copied().max_by_key(|name| names.iter().filter(|other| *other == name).count())
    }

    /// The names of the files in the latest edits.
    fn edited_names(&self) -> impl Iterator<Item = &str> {
        let names = self.work().rev().filter_map(|(_, event)| match &event.kind {
            EventKind::Edit { path, .. } => path.rsplit(['/', '\\']).next(),
            _ => None,
        });
        names.take(LATEST_EDITS)
    }

    /// `text` as a title: its first sentence on one line, cut to a row of a list.
    pub fn shortened_title(text: &str) -> String {
        let first = crate::text::sentences::sentences(text).next().filter(|sentence| sentence.len() >= 24);
        prose::shorten(prose::one_line(first.unwrap_or(text)).trim_end_matches(['.', ':', ',']), CHARACTERS)
    }
}
