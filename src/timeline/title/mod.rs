//! A few words that name the work, for a handoff and for every list of sessions.
//!
//! `candidates` gathers the wordings that the session offers, `wording` cuts them down, and `rating` ranks them.

mod candidates;
mod rating;
mod wording;

use self::candidates::Origin;
use self::wording::{CHARACTERS, TELLING_WORDS};
use super::subject::topic;
use super::{Clean, Timeline};
use crate::evidence::repository::Activity;
use crate::session::{EventKind, EventNumber};
use crate::text::prose;

const PLACE_CHARACTERS: usize = 48;
const LATEST_EDITS: usize = 24;
/// How much of a text is redacted to show its start. No secret that begins there is longer.
const REACH: usize = 8 << 10;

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
    /// The best-rated wording, and beside it what else tells the session apart: its branch, or else its file.
    pub fn title(&self, activity: &Activity, clean: Clean) -> Option<Title> {
        let clean = |text: &str| clean(&text[..text.floor_char_boundary(REACH)]);
        let branch = activity
            .reported_branch
            .as_ref()
            .or(activity.branch.as_ref().map(|(_, name)| name))
            .or(self.session.branch.as_ref());
        let branch = branch.filter(|it| !matches!(it.as_str(), "main" | "master" | "HEAD" | "develop" | "dev"));
        let branch = branch.map(|name| clean(name));
        let best = rating::best(self, self.candidates(activity, &clean), branch.as_deref().unwrap_or_default());
        let Some(best) = &best else {
            return branch.or_else(|| self.most_edited().map(clean)).map(Title::from);
        };
        let (title, own) = (Self::shortened_title(&best.text), topic(&prose::shorten(&best.text, CHARACTERS)));
        let adds_much = |text: &str| {
            let stems = topic(text);
            stems.difference(&own).count() * 2 >= stems.len().max(1)
        };
        let branch = branch.as_deref().and_then(|branch| branch.rsplit('/').next());
        // A branch may be older than a plan or a full order, and a pull request is the branch's own name for itself.
        let is_named = matches!(best.origin, Origin::Plan | Origin::PullRequest)
            || best.origin == Origin::Request && !best.is_weak() && own.len() > TELLING_WORDS;
        let branch = branch.filter(|name| !is_named && name.contains(['-', '_']) && adds_much(name));
        let file = || {
            let names_a_file = self.edited_names().any(|name| !topic(name).is_disjoint(&own) || title.contains(name));
            self.most_edited().filter(|_| own.len() < 2 || !names_a_file && best.is_weak()).map(clean)
        };
        let text = match branch.map(String::from).or_else(file) {
            Some(place) => format!("{title} ({})", prose::shorten(&place, PLACE_CHARACTERS)),
            None => title,
        };
        Some(Title { text, event: Some(best.event), is_request: best.origin == Origin::Request })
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
