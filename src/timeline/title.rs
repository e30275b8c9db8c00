//! A few words that name the work, for a handoff and for every list of sessions.

use std::collections::{BTreeSet, HashMap};

use super::message::Message;
use super::pieces::Piece;
use super::repository::Activity;
use super::subject::subject_stems;
use super::{Clean, Timeline, pastes, plain_sentences};
use crate::document::{RequestState, Source};
use crate::session::{EventKind, EventNumber};
use crate::text::cues::{Cue, Cues};
use crate::text::prose;

const CHARACTERS: usize = 80;
const MOST_CANDIDATES: usize = 24;
/// The name of a branch or a document can be a title with this many words.
const NAME_WORDS: usize = 3;
/// How much of a text is redacted to show its start. No secret that begins there is longer.
const REACH: usize = 8 << 10;
/// A piece of work that is this many times smaller than another, and is done, is an afterthought, and does not name the session.
const AFTERTHOUGHT: usize = 4;

impl Timeline<'_> {
    /// The first that names a subject, of: a plan's heading, the client's title, the pull request, and the
    /// request, commit, branch or written document whose words recur most in the work.
    pub fn title(&self, activity: &Activity, clean: Clean) -> Option<String> {
        let clean = |text: &str| clean(&text[..text.floor_char_boundary(REACH)]);
        let pieces = self.pieces();
        let is_open =
            |piece: &Piece| self.message_at(piece.opener).is_some_and(|it| self.state_of(it) == RequestState::Open);
        let largest = pieces.iter().map(|piece| piece.events.len()).max().unwrap_or(0);
        let place = pieces.iter().rposition(|piece| piece.events.len() * AFTERTHOUGHT >= largest || is_open(piece));
        let piece = place.map(|place| &pieces[place]);
        let is_within = |event: EventNumber| piece.is_none_or(|piece| piece.contains(event));
        let opener = piece.and_then(|piece| self.message_at(piece.opener));
        let asked = opener.map(|opener| request_title(opener, &clean));

        let plan = || {
            let approved = opener.filter(|opener| opener.source == Source::Plan).map(|opener| opener.text.clone());
            let mut events = self.work().rev().filter(|(number, _)| is_within(*number));
            let proposed = || {
                events.find_map(
                    |(_, event)| if let EventKind::Plan(text) = &event.kind { Some(text.load()) } else { None },
                )
            };
            heading(&clean(&approved.or_else(proposed)?))
        };
        // A client names a session after its first request.
        let clients = || self.session.title.as_deref().filter(|_| place.is_none_or(|place| place == 0)).map(clean);
        let pull_request =
            || activity.pull_requests.iter().rfind(|it| is_within(it.event))?.title.as_deref().map(clean);
        let branch = activity.branch.as_ref().map(|(_, name)| name).or(self.session.branch.as_ref());
        let branch =
            branch.filter(|it| !matches!(it.as_str(), "main" | "master" | "HEAD" | "develop")).map(|it| clean(it));
        let central = || {
            let requests = self.requests().rev().filter(|it| is_within(it.event)).take(MOST_CANDIDATES);
            let requests = requests.map(|it| {
                (request_title(it, &clean), it.stands_alone() && !it.is_question() && it.source == Source::Person)
            });
            let commits =
                activity.commits.iter().rev().filter(|it| is_within(it.event)).map(|it| (clean(&it.subject), true));
            let files = self.work().rev().take_while(|(number, _)| {
                is_within(*number) || piece.is_some_and(|it| number.index() >= it.events.end)
            });
            let files = files.filter_map(|(_, event)| {
                if let EventKind::Edit { path, .. } = &event.kind { path.rsplit(['/', '\\']).next() } else { None }
            });
            let files: BTreeSet<_> = files.take(10 * MOST_CANDIDATES).collect();
            let replies = self
                .replies()
                .take(200)
                .filter(|(number, _)| is_within(*number) && self.closes_turn(*number))
                .take(MOST_CANDIDATES / 3);
            let replies = replies.map(|(_, text)| prose::shorten(&text.load(), 600));
            let (documents, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|name| name.ends_with(".md"));
            let names = documents.into_iter().map(clean).chain(branch.clone()).map(|name| spelled_out(&name));
            let names =
                names.map(|name| (name.split(' ').count() >= NAME_WORDS, name)).map(|(is_long, it)| (it, is_long));
            let candidates = names.chain(requests).chain(commits).chain(asked.clone().map(|it| (it, true)));
            most_central(candidates.collect(), files.into_iter().map(String::from).chain(replies))
        };
        let answer = || {
            let closing =
                self.replies().take(200).filter(|(number, _)| is_within(*number) && self.closes_turn(*number));
            heading(&clean(&closing.last()?.1.load()))
        };
        let candidates: [&dyn Fn() -> Option<String>; 5] = [&plan, &clients, &pull_request, &central, &answer];
        let named = candidates.iter().filter_map(|candidate| candidate()).find(|title| subject_stems(title).len() >= 2);
        let title = named.or_else(|| {
            let asked = asked.or_else(|| {
                Some(request_title(self.messages.iter().find(|it| it.role == super::Role::Routine)?, &clean))
            });
            match (self.session.title.as_deref().map(clean).or(asked), branch.clone()) {
                (Some(asked), Some(branch)) => Some(format!("{} ({branch})", prose::shorten(&asked, CHARACTERS / 2))),
                (asked, branch) => asked.or(branch),
            }
        })?;
        Some(Self::shortened_title(&title)).filter(|title| !title.is_empty())
    }

    /// `text` as a title: its first sentence on one line, cut to a row of a list.
    pub fn shortened_title(text: &str) -> String {
        let first = crate::text::sentences::sentences(text).next().filter(|sentence| sentence.len() >= 24);
        prose::shorten(prose::one_line(first.unwrap_or(text)).trim_end_matches(['.', ':']), CHARACTERS)
    }
}

/// Of the `texts` that may be a title, the one whose words recur most in all of them and in `others`. A later one wins a tie.
fn most_central(texts: Vec<(String, bool)>, others: impl Iterator<Item = String>) -> Option<String> {
    let stems: Vec<_> = texts.iter().map(|(text, _)| subject_stems(&prose::shorten(text, CHARACTERS))).collect();
    let mut counts = HashMap::<String, f32>::new();
    for stem in stems.iter().cloned().chain(others.map(|text| subject_stems(&text))).flatten() {
        *counts.entry(stem).or_default() += 1.0;
    }
    let centrality = |text: &str, stems: &BTreeSet<String>| {
        let recurrence = stems.iter().map(|stem| counts[stem].ln()).sum::<f32>() / (stems.len() as f32 + 2.0).sqrt();
        recurrence * share_in_plain_words(text).powi(2)
    };
    let candidates =
        texts.into_iter().zip(&stems).filter(|((_, may_be_title), stems)| *may_be_title && stems.len() >= 2);
    let rated = candidates.map(|((text, _), stems)| (centrality(&text, stems), text));
    rated.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, text)| text)
}

/// A command line is full of the work's words, and still reads badly as its title.
fn share_in_plain_words(text: &str) -> f32 {
    let is_plain = |word: &&str| !word.starts_with('-') && !word.contains(['/', '=', '<', '|', '[', '{']);
    let bytes = |words: &mut dyn Iterator<Item = &str>| words.map(str::len).sum::<usize>().max(1) as f32;
    bytes(&mut text.split_whitespace().filter(is_plain)) / bytes(&mut text.split_whitespace())
}

/// "round totals once" for `fix/2026-01-round-totals-once.md`.
fn spelled_out(name: &str) -> String {
    let words = name.trim_end_matches(".md").rsplit('/').next().unwrap_or(name).split(['-', '_']);
    words.filter(|word| word.contains(char::is_alphabetic)).collect::<Vec<_>>().join(" ")
}

/// The first sentence that names a subject, without "ok, can you please" and with addresses cut to their ends.
fn request_title(request: &Message, clean: Clean) -> String {
    let text = clean(&request.text);
    let typed = pastes::typed(text.trim_start_matches('/'));
    let told = if request.source == Source::Template {
        typed.iter().flat_map(|it| it.lines()).take(1).collect()
    } else if typed.is_empty() {
        pastes::telling_lines(&text)
    } else {
        typed
    };
    let sentences =
        plain_sentences(&if text.len() <= CHARACTERS { prose::one_line(&told.join(" ")) } else { told.join("\n") });
    let telling = sentences.iter().take(3).find(|(sentence, _)| subject_stems(sentence).len() >= 2);
    let sentence = telling.or(sentences.first()).map_or(text.as_str(), |(sentence, _)| sentence);
    let words = sentence.split_whitespace().skip_while(|word| !word.contains(char::is_alphabetic));
    let words: Vec<_> = words.map(path_end).collect();
    let is_preamble = |count: &usize| {
        Cues::of(&words[..*count].join(" ")).without_any(&[Cue::Filler, Cue::Preamble, Cue::PoliteRequest]).is_empty()
    };
    let preamble = (1..words.len().min(10)).rfind(is_preamble).unwrap_or(0);
    words[preamble..].join(" ")
}

/// `pull/53` for a link to it, and `cart/total.py` for a long path.
fn path_end(word: &str) -> &str {
    let start = word.trim_end_matches('/').rmatch_indices('/').nth(if word.contains("://") { 2 } else { 1 });
    start.filter(|_| word.len() > 28).map_or(word, |(slash, _)| &word[slash + 1..])
}

/// The first heading near the top of `markdown`, without a label such as "Plan:".
fn heading(markdown: &str) -> Option<String> {
    let heading = markdown
        .lines()
        .take(8)
        .find_map(|line| line.trim_start_matches('#').strip_prefix(' ').filter(|_| line.starts_with('#')))?;
    let labelled = heading.split_once(':').filter(|(label, _)| Cues::of(label).is_only(Cue::Plan));
    Some(labelled.map_or(heading, |(_, title)| title).trim().to_owned())
}
