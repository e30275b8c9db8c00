//! A few words that name the work, for a handoff and for every list of sessions.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::message::{Message, Role};
use super::subject::{subject_stems, topic};
use super::{Clean, Timeline, pastes, plain_sentences};
use crate::document::{RequestState, Source};
use crate::evidence::repository::Activity;
use crate::session::{EventKind, EventNumber};
use crate::text::cues::{Cue, Cues};
use crate::text::{prose, words};

const CHARACTERS: usize = 80;
const PLACE_CHARACTERS: usize = 48;
const MANY_REQUESTS: usize = 5;
const MOST_CANDIDATES: usize = 24;
/// A name is a title with this many words, and a text with this many on its topic needs no place beside it.
const TELLING_WORDS: usize = 3;
/// A request may come to its point in any of its first sentences.
const MOST_SENTENCES: usize = 3;
/// How much less a remark is worth as a title than an order or a name.
const REMARK: f32 = 0.4;
const OPENING_REMARK: f32 = 0.65;
/// The same for the name of a branch, a document or the session, which may be about other work.
const SECOND_BEST: f32 = 0.7;
const CUT_SHORT: f32 = 0.8;
/// How much of a text is redacted to show its start. No secret that begins there is longer.
const REACH: usize = 8 << 10;
/// A piece of work that is this many times smaller than another names the session only while it is open, and tells what it is about.
const AFTERTHOUGHT: usize = 4;

struct Candidate {
    text: String,
    /// From 0, for a text that only adds its words to the count, to 1. A request weighs by the work that followed it.
    weight: f32,
}

impl Timeline<'_> {
    /// The first that names a topic, of: a plan's heading, the client's title, the pull request, and the wording
    /// that recurs most in the work. Unless it is a plan's, the branch or a file stands beside it
    /// where that adds something.
    pub fn title(&self, activity: &Activity, clean: Clean) -> Option<String> {
        let clean = |text: &str| clean(&text[..text.floor_char_boundary(REACH)]);
        let place = self.naming_piece();
        let piece = place.map(|place| &self.pieces()[place]);
        let events = piece.map_or(0..self.work_end, |piece| piece.events.clone());
        let is_within = |event: EventNumber| events.contains(&event.index());
        let opener = piece.and_then(|piece| self.message_at(piece.opener));

        let plan = || {
            let approved = opener.filter(|opener| opener.source == Source::Plan).map(|opener| opener.text.clone());
            let mut work = self.work_from(events.start).rev().filter(|(number, _)| is_within(*number));
            let proposed = || {
                work.find_map(
                    |(_, event)| if let EventKind::Plan(text) = &event.kind { Some(text.load()) } else { None },
                )
            };
            heading(&clean(&approved.or_else(proposed)?))
        };
        // A client names a session after its first request.
        let clients = || self.session.title.as_deref().filter(|_| place.is_none_or(|place| place == 0)).map(clean);
        let pull_request =
            || activity.pull_requests.iter().rfind(|it| is_within(it.event))?.title.as_deref().map(clean);
        // A prepared prompt under a heading like "Context" is the same for any task, and so is a title made from it.
        let outcome = || {
            opener
                .filter(|it| it.source == Source::Paste && heading(&it.text).is_some_and(|it| topic(&it).len() < 2))?;
            let closing = || self.replies().next().filter(|(reply, _)| self.closes_turn(*reply));
            let commit = activity.commits.last().map(|commit| clean(&commit.subject));
            commit.or_else(|| Some(plain_sentences(&clean(&closing()?.1.load())).into_iter().next()?.0))
        };
        let names_topic = |title: &String| topic(title).len() >= 2;
        if let Some(title) = plan().filter(names_topic) {
            return Some(Self::shortened_title(&title));
        }
        let given: [&dyn Fn() -> Option<String>; 3] = [&outcome, &clients, &pull_request];
        let given = given.iter().filter_map(|title| title()).find(names_topic);
        let is_given = given.is_some();
        let title = given
            .or_else(|| self.central_wording(events.clone(), opener, activity, &clean))
            .or_else(|| self.central_wording(0..events.start, self.requests().next(), activity, &clean))
            .or_else(|| {
                let first = opener.or(self.messages.iter().find(|it| it.role == Role::Routine));
                self.session.title.as_deref().map(clean).or_else(|| Some(wording(first?, &clean)))
            });
        let branch = activity.branch.as_ref().map(|(_, name)| name).or(self.session.branch.as_ref());
        let branch = branch.filter(|it| !matches!(it.as_str(), "main" | "master" | "HEAD" | "develop" | "dev"));
        let Some(title) = title.filter(|title| !title.is_empty()).map(|title| Self::shortened_title(&title)) else {
            return branch.map(String::as_str).or_else(|| self.most_edited(events.start)).map(clean);
        };
        let own = topic(&title);
        let is_plain_order = own.len() >= TELLING_WORDS && !is_remark(&title) && !title.ends_with(['?', '？']);
        let is_foreign = |name: &str| topic(name).is_disjoint(&own);
        // One wording tells only a part of what many requests asked for.
        let is_partial = self
            .requests()
            .rev()
            .skip_while(|it| !is_within(it.event))
            .nth(MANY_REQUESTS)
            .is_some_and(|it| is_within(it.event));
        let is_weak = !is_given && (!is_plain_order || is_partial) || title.ends_with('…');
        let branch = branch.and_then(|branch| branch.rsplit('/').next()).filter(|it| it.contains(['-', '_']));
        let file = || {
            let names_a_file = self.edited_names(events.start).take(MOST_CANDIDATES).any(|name| !is_foreign(name));
            self.most_edited(events.start).filter(|_| own.len() < 2 || !names_a_file && is_weak)
        };
        let place = branch.filter(|branch| is_weak || own.len() <= TELLING_WORDS && is_foreign(branch)).or_else(file);
        Some(match place.map(|place| prose::shorten(&clean(place), PLACE_CHARACTERS)) {
            Some(place) => format!("{} ({place})", prose::shorten(&title, CHARACTERS - 10)),
            None => title,
        })
    }

    /// Which of the pieces gives the title: the last that is no afterthought.
    fn naming_piece(&self) -> Option<usize> {
        let is_telling =
            |it: &Message| topic(it.opening()).len() >= TELLING_WORDS && self.state_of(it) == RequestState::Open;
        let largest = self.pieces().iter().map(|piece| piece.events.len()).max().unwrap_or(0);
        self.pieces().iter().rposition(|piece| {
            piece.events.len() * AFTERTHOUGHT >= largest || self.message_at(piece.opener).is_some_and(is_telling)
        })
    }

    pub fn is_named_after_earlier_work(&self) -> bool {
        self.naming_piece().is_some_and(|place| place + 1 < self.pieces().len())
    }

    /// Of the requests, commits and names in `events`, the one whose words recur most there.
    fn central_wording(
        &self,
        events: Range<usize>,
        opener: Option<&Message>,
        activity: &Activity,
        clean: Clean,
    ) -> Option<String> {
        let is_within = |event: EventNumber| events.contains(&event.index());
        let files: BTreeSet<_> = self.edited_names(events.start).take(10 * MOST_CANDIDATES).collect();
        let (documents, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|name| name.ends_with(".md"));
        // A branch that the session did not switch to may be older than the work.
        let branch = activity.branch.iter().filter(|(event, _)| is_within(*event)).map(|(_, name)| name.as_str());
        let names = documents.into_iter().chain(branch).map(|name| spelled_out(&clean(name)));
        let mut candidates: Vec<_> = names
            .map(|text| Candidate { weight: SECOND_BEST * f32::from(text.split(' ').count() >= TELLING_WORDS), text })
            .chain(self.session.title.iter().map(|title| Candidate { text: clean(title), weight: SECOND_BEST }))
            .collect();

        let mut end = events.end;
        let requests = self.requests().rev().filter(|it| is_within(it.event));
        let requests: Vec<_> =
            requests.map(|it| (it, std::mem::replace(&mut end, it.event.index()) - it.event.index())).collect();
        let most_work = requests.iter().map(|(_, work)| *work).fold(1, usize::max) as f32;
        for (back, (request, work)) in requests.into_iter().enumerate() {
            let is_opener = opener.is_some_and(|opener| opener.event == request.event);
            if back >= MOST_CANDIDATES && !is_opener {
                continue;
            }
            let is_fit =
                is_opener || request.stands_alone() && !request.is_question() && request.source == Source::Person;
            let weight = f32::from(is_fit) * (work as f32 / most_work).powf(if is_opener { 0.1 } else { 0.25 });
            let text = wording(request, clean);
            let form = match is_remark(&text) || request.is_question() {
                true if is_opener => OPENING_REMARK,
                true => REMARK,
                false => 1.0,
            };
            let length = if text.chars().count() > CHARACTERS { CUT_SHORT } else { 1.0 };
            candidates.push(Candidate { weight: weight * form * length, text });
        }
        // One commit of many tells of a part.
        let commits: Vec<_> = activity.commits.iter().filter(|it| is_within(it.event)).collect();
        let weight = (commits.len() as f32).powf(-0.15);
        candidates.extend(commits.iter().rev().map(|commit| Candidate { text: clean(&commit.subject), weight }));

        let replies = self.replies().take(200).filter(|(number, _)| is_within(*number));
        let replies = replies.take(MOST_CANDIDATES).map(|(_, text)| prose::shorten(&text.load(), 400));
        most_central(candidates, files.into_iter().map(String::from).chain(replies))
    }

    fn most_edited(&self, start: usize) -> Option<&str> {
        let names: Vec<_> = self.edited_names(start).take(MOST_CANDIDATES).collect();
        names.iter().copied().max_by_key(|name| names.iter().filter(|other| *other == name).count())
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
    let stems: Vec<_> = candidates.iter().map(|it| topic(&prose::shorten(&it.text, CHARACTERS))).collect();
    let mut counts = HashMap::<String, f32>::new();
    for stem in stems.iter().cloned().chain(others.map(|text| topic(&text))).flatten() {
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

/// The first sentence that names a topic and forbids nothing, without "ok, can you please" and with addresses cut to their ends.
fn wording(request: &Message, clean: Clean) -> String {
    let text = clean(&request.text);
    let arguments = pastes::without_command_name(&text);
    let text = match text.trim_start_matches('/') {
        // A command's text is the same for any work.
        named if request.source == Source::Template && !request.is_request() => named.lines().next().unwrap_or(named),
        _ if !arguments.contains("://") && topic(arguments).len() >= TELLING_WORDS => arguments,
        named => named,
    };
    let typed = pastes::typed(text);
    let told = if typed.is_empty() { pastes::telling_lines(text) } else { typed };
    let sentences =
        plain_sentences(&if text.len() <= CHARACTERS { prose::one_line(&told.join(" ")) } else { told.join("\n") });
    let tells = |(sentence, _): &&(String, bool)| {
        let is_order = !is_remark(sentence) && !sentence.ends_with(':');
        (if is_order { subject_stems(sentence) } else { topic(sentence) }).len() >= 2
            && share_in_plain_words(sentence) > 0.3
            && !super::binding::may_hold_a_rule(sentence)
    };
    // A prepared prompt opens with headings and particulars.
    let searched = if pastes::is_document(text) { 4 * MOST_SENTENCES } else { MOST_SENTENCES };
    let sentence = sentences.iter().take(searched).find(tells).or(sentences.first()).map_or(text, |(it, _)| it);
    let sentence = without_aside(sentence);
    let is_label = |word: &&str| !word.contains(char::is_alphabetic) || word.len() == 2 && word.ends_with(')');
    let words: Vec<_> = sentence.split_whitespace().skip_while(is_label).map(path_end).collect();
    let is_preamble = |count: &usize| {
        Cues::of(&words[..*count].join(" ")).without_any(&[Cue::Filler, Cue::Preamble, Cue::PoliteRequest]).is_empty()
    };
    words[(1..words.len().min(10)).rfind(is_preamble).unwrap_or(0)..].join(" ")
}

/// A sentence that is too long for a title loses what stands in brackets before it loses its end.
fn without_aside(sentence: &str) -> String {
    let parts = sentence.split_once(" (").and_then(|(before, rest)| Some((before, rest.split_once(')')?.1)));
    let parts = parts.filter(|_| sentence.chars().count() > CHARACTERS);
    parts.map_or_else(|| sentence.into(), |(before, after)| format!("{before}{after}"))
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
