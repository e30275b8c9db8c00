//! Every wording in a session that could name its work.

use super::wording::{self, CHARACTERS, TELLING_WORDS};
use crate::document::Source;
use crate::evidence::repository::{Activity, Making};
use crate::session::{EventKind, EventNumber};
use crate::sorting;
use crate::timeline::{Clean, Message, Role, Timeline, plain_sentences, questions, topic};

/// Of each origin, only the latest few count.
const MOST_REQUESTS: usize = 10;
const MOST_COMMITS: usize = 10;
const MOST_OTHERS: usize = 5;
/// Plans and documents are looked for among this many of the latest events.
const SEARCHED_EVENTS: usize = 3_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Plan,
    Client,
    PullRequest,
    Commit,
    Request,
    /// The last commit, or how the last reply opens, after a prepared prompt that is the same for any task.
    Outcome,
    /// The name of a Markdown file that was written.
    Document,
}

pub struct Candidate<'t> {
    /// Redacted.
    pub text: String,
    pub origin: Origin,
    pub event: EventNumber,
    /// The request that it words.
    pub request: Option<&'t Message<'t>>,
    /// Whether another sentence of that request comes first.
    pub follows: bool,
}

impl Candidate<'_> {
    fn new(origin: Origin, event: EventNumber, text: String) -> Self {
        Self { text, origin, event, request: None, follows: false }
    }

    /// `switch` is where the session last went to another branch for more work.
    pub fn is_from_branch_before(&self, switch: Option<EventNumber>) -> bool {
        matches!(self.origin, Origin::Commit | Origin::PullRequest) && Some(self.event) < switch
    }

    /// A remark, a question, or a request that is vague or has to be shortened.
    pub fn is_weak(&self) -> bool {
        self.origin == Origin::Request
            && (wording::is_remark(&self.text)
                || self.text.ends_with(['?', '？'])
                || topic(&self.text).len() < TELLING_WORDS
                || self.text.chars().count() > CHARACTERS)
    }
}

impl Timeline<'_> {
    pub(super) fn candidates(&self, activity: &Activity, clean: Clean) -> Vec<Candidate<'_>> {
        // A client names a session after its first request.
        let start = self.messages.first().map_or(EventNumber::at(0), |first| first.event);
        let commits = activity
            .commits
            .iter()
            .rev()
            .filter(|it| it.making != Making::Replayed && !it.subject.starts_with("Merge "))
            .take(MOST_COMMITS);
        let pull_requests = activity.pull_requests.iter().rev().take(MOST_OTHERS);
        let named = (self.session.title.iter().map(|title| (Origin::Client, start, title)))
            .chain(pull_requests.filter_map(|it| Some((Origin::PullRequest, it.event, it.title.as_ref()?))))
            .chain(commits.map(|commit| (Origin::Commit, commit.event, &commit.subject)));
        let mut all: Vec<_> = named.map(|(origin, event, text)| Candidate::new(origin, event, clean(text))).collect();
        all.extend(self.naming_requests().into_iter().flat_map(|request| self.wordings(request, clean)));
        self.add_names_from_work(&mut all, clean);
        all.extend(self.is_prepared().then(|| self.outcome(activity, clean)).flatten());
        all.retain(|it| it.text.contains(char::is_alphabetic));
        all
    }

    /// The latest requests, and those that opened the session and its last two pieces of work.
    fn naming_requests(&self) -> Vec<&Message<'_>> {
        let openers = self.pieces().iter().rev().take(2).filter_map(|piece| self.message_at(piece.opener));
        let first = self.requests().next().or_else(|| self.messages.iter().find(|it| it.role == Role::Routine));
        let mut requests: Vec<_> = self.requests().rev().take(MOST_REQUESTS).chain(openers).chain(first).collect();
        sorting::by_key(&mut requests, |request| request.event);
        requests.dedup_by_key(|request| request.event);
        requests
    }

    fn outcome(&self, activity: &Activity, clean: Clean) -> Option<Candidate<'_>> {
        let closing = || {
            let (reply, text) = self.replies().next().filter(|(reply, _)| self.closes_turn(*reply))?;
            Some((reply, plain_sentences(&clean(&text.load())).into_iter().next()?.0))
        };
        let commit = activity.commits.last().map(|commit| (commit.event, clean(&commit.subject)));
        let (event, text) = commit.or_else(closing).filter(|(_, text)| topic(text).len() >= 2)?;
        Some(Candidate::new(Origin::Outcome, event, text))
    }

    /// Whether the work was opened by a prompt under a heading like "Context".
    fn is_prepared(&self) -> bool {
        let opener = self.current_piece().and_then(|piece| self.message_at(piece.opener));
        opener.is_some_and(|it| {
            it.source == Source::Paste && wording::heading(&it.text).is_some_and(|it| topic(&it).len() < 2)
        })
    }

    fn add_names_from_work(&self, candidates: &mut Vec<Candidate>, clean: Clean) {
        for (number, event) in self.work().rev().take(SEARCHED_EVENTS) {
            let has_room = |origin| candidates.iter().filter(|it| it.origin == origin).count() < MOST_OTHERS;
            let (origin, text) = match &event.kind {
                EventKind::Plan(text) if has_room(Origin::Plan) => {
                    (Origin::Plan, wording::heading(&clean(&text.load())))
                }
                // The client names a plan's file at random.
                EventKind::Edit { path, .. }
                    if self.session.plan_mode || self.session.plan_file.as_ref() == Some(path) =>
                {
                    continue;
                }
                EventKind::Edit { path, .. } if path.ends_with(".md") && has_room(Origin::Document) => {
                    let name = wording::spelled_out(&clean(path));
                    (Origin::Document, Some(name).filter(|it| it.split(' ').count() >= TELLING_WORDS))
                }
                _ => continue,
            };
            let text = text.filter(|text| candidates.iter().all(|it| it.text != *text));
            candidates.extend(text.map(|text| Candidate::new(origin, number, text)));
        }
    }

    fn wordings<'t>(&self, request: &'t Message<'t>, clean: Clean) -> Vec<Candidate<'t>> {
        // "Fix 2" is worded by the item that it picks, unless it says more itself.
        let picked = self.chosen_by(request, clean).filter(|_| request.text.len() <= CHARACTERS);
        let text = match picked.as_deref() {
            Some([option]) => questions::without_label(option).to_owned(),
            _ => clean(&request.text),
        };
        let (origin, texts) = match wording::heading(&text).filter(|_| request.source == Source::Plan) {
            Some(heading) => (Origin::Plan, vec![heading]),
            None => (Origin::Request, wording::of_request(request, &text)),
        };
        let (event, request) = (request.event, Some(request));
        texts
            .into_iter()
            .enumerate()
            .map(|(place, text)| Candidate { text, origin, event, request, follows: place > 0 })
            .collect()
    }
}
