//! A few words that name the work, for a handoff and for every list of sessions.

use std::collections::{BTreeSet, HashMap};

use super::message::Message;
use super::pieces::Piece;
use super::subject::subject_stems;
use super::{Clean, Timeline, pastes, plain_sentences};
use crate::document::{RequestState, Source};
use crate::evidence::repository::Activity;
use crate::session::{EventKind, EventNumber};
use crate::text::cues::{Cue, Cues};
use crate::text::{prose, words};

const CHARACTERS: usize = 80;
const MOST_CANDIDATES: usize = 24;
/// The name of a branch or a document can be a title with this many words.
const NAME_WORDS: usize = 3;
/// How much less a remark is worth as a title than an order or a name.
const REMARK: f32 = 0.4;
const OPENING_REMARK: f32 = 0.65;
/// A branch or a document may be older than the work.
const NAME: f32 = 0.75;
/// How much of a text is redacted to show its start. No secret that begins there is longer.
const REACH: usize = 8 << 10;
/// A piece of work that is this many times smaller than another, and is done, is an afterthought, and does not name the session.
const AFTERTHOUGHT: usize = 4;

struct Candidate {
    text: String,
    /// From 0, for a text that only adds its words to the count, to 1. A request weighs by the work that followed it.
    weight: f32,
}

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
        let central = || self.central_wording(piece, activity, branch.as_deref(), &clean);
        let answer = || {
            let closing =
                self.replies().take(200).filter(|(number, _)| is_within(*number) && self.closes_turn(*number));
            heading(&clean(&closing.last()?.1.load()))
        };
        let candidates: [&dyn Fn() -> Option<String>; 5] = [&plan, &clients, &pull_request, &central, &answer];
        let named = candidates.iter().filter_map(|candidate| candidate()).find(|title| names_a_subject(title));
        let title = named.or_else(|| {
            let asked = asked.or_else(|| {
                Some(request_title(self.messages.iter().find(|it| it.role == super::Role::Routine)?, &clean))
            });
            let last_file = || self.edited_names(0).next().map(clean);
            match (self.session.title.as_deref().map(clean).or(asked), branch.clone().or_else(last_file)) {
                (Some(asked), Some(place)) => {
                    Some(format!("{} ({place})", prose::shorten(asked.trim_end_matches(['.', ':']), CHARACTERS / 2)))
                }
                (asked, place) => asked.or(place),
            }
        })?;
        Some(Self::shortened_title(&title)).filter(|title| !title.is_empty())
    }

    /// Of the requests, commits and names in `piece`, the one whose words recur most in it.
    fn central_wording(
        &self,
        piece: Option<&Piece>,
        activity: &Activity,
        branch: Option<&str>,
        clean: Clean,
    ) -> Option<String> {
        let events = piece.map_or(0..self.work_end, |piece| piece.events.clone());
        let is_within = |event: EventNumber| piece.is_none_or(|piece| piece.contains(event));
        let files: BTreeSet<_> = self.edited_names(events.start).take(10 * MOST_CANDIDATES).collect();
        let (documents, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|name| name.ends_with(".md"));
        let names = documents.into_iter().chain(branch).map(|name| spelled_out(&clean(name)));
        let mut candidates: Vec<_> = names
            .map(|text| Candidate { weight: NAME * f32::from(text.split(' ').count() >= NAME_WORDS), text })
            .collect();

        let mut end = events.end;
        let with_work = |request: &'_ Message| {
            std::mem::replace(&mut end, request.event.index()).saturating_sub(request.event.index())
        };
        let requests: Vec<_> = self.requests().rev().filter(|it| is_within(it.event)).collect();
        let work: Vec<_> = requests.iter().copied().map(with_work).collect();
        let most_work = work.iter().copied().fold(1, usize::max) as f32;
        for (back, (request, work)) in requests.into_iter().zip(work).enumerate() {
            let is_opener = piece.is_some_and(|piece| piece.opener == request.event);
            if back < MOST_CANDIDATES || is_opener {
                let text = request_title(request, clean);
                let is_fit = request.stands_alone() && !request.is_question() && request.source == Source::Person;
                let is_remark = is_remark(&text) || request.is_question();
                let weight = match is_opener {
                    true => {
                        if is_remark {
                            OPENING_REMARK
                        } else {
                            1.0
                        }
                    }
                    false => {
                        f32::from(is_fit) * (work as f32 / most_work).powf(0.25) * if is_remark { REMARK } else { 1.0 }
                    }
                };
                candidates.push(Candidate { weight, text });
            }
        }
        let commits = activity.commits.iter().rev().filter(|it| is_within(it.event));
        candidates.extend(commits.map(|commit| Candidate { text: clean(&commit.subject), weight: 1.0 }));

        let replies = self.replies().take(200).filter(|(number, _)| is_within(*number) && self.closes_turn(*number));
        let replies = replies.take(MOST_CANDIDATES / 3).map(|(_, text)| prose::shorten(&text.load(), 600));
        most_central(candidates, files.into_iter().map(String::from).chain(replies))
    }

    /// The names of the files that were edited from the event at `start` on, the latest first.
    fn edited_names(&self, start: usize) -> impl Iterator<Item = &str> {
        self.work_from(start).rev().filter_map(|(_, event)| match &event.kind {
            EventKind::Edit { path, .. } => path.rsplit(['/', '\\']).next(),
            _ => None,
        })
    }

    /// `text` as a title: its first sentence on one line, cut to a row of a list.
    pub fn shortened_title(text: &str) -> String {
        let first = crate::text::sentences::sentences(text).next().filter(|sentence| sentence.len() >= 24);
        prose::shorten(prose::one_line(first.unwrap_or(text)).trim_end_matches(['.', ':']), CHARACTERS)
    }
}

/// The candidate whose words recur most in all of them and in `others`. A later one wins a tie.
fn most_central(candidates: Vec<Candidate>, others: impl Iterator<Item = String>) -> Option<String> {
    let stems: Vec<_> = candidates.iter().map(|it| subject_stems(&prose::shorten(&it.text, CHARACTERS))).collect();
    let mut counts = HashMap::<String, f32>::new();
    for stem in stems.iter().cloned().chain(others.map(|text| subject_stems(&text))).flatten() {
        *counts.entry(stem).or_default() += 1.0;
    }
    let rated = candidates.into_iter().zip(&stems).filter(|(it, stems)| it.weight > 0.0 && stems.len() >= 2).map(
        |(it, stems)| {
            let recurrence =
                stems.iter().map(|stem| counts[stem].ln()).sum::<f32>() / (stems.len() as f32 + 2.0).sqrt();
            ((recurrence + 0.1) * it.weight * share_in_plain_words(&it.text).powi(2), it.text)
        },
    );
    rated.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, text)| text)
}

/// An order opens with its verb, and a remark with "I", "this" or "if".
fn is_remark(text: &str) -> bool {
    let first = text.split([' ', '\'', '’']).next().unwrap_or_default();
    let mut has_stem = false;
    words::each_stem(first, |_| has_stem = true);
    !has_stem && !Cues::of(first).has(Cue::TaskVerb)
}

/// "Pick up from the previous session" names no work.
fn names_a_subject(title: &str) -> bool {
    subject_stems(title).len() >= 2 && !subject_stems(&Cues::of(title).without(Cue::EarlierWork)).is_empty()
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
    words.skip_while(|word| !word.contains(char::is_alphabetic)).collect::<Vec<_>>().join(" ")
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
