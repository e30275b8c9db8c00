//! Whether an entry of a tracker or a log is open or closed.

use super::{Outline, Section};
use crate::text::cues::{Cue, Cues};
use crate::text::languages::WordList;
use crate::text::words::names;

/// Open as a status, though as a heading or in a title they are only a topic.
static OPEN_STATUSES: WordList = WordList::named("open statuses");
static GROUP_NOUNS: WordList = WordList::named("group nouns");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Open,
    Closed,
}

impl State {
    /// What `section` says of itself, or else what the heading that it is filed under says.
    pub fn of(text: &str, outline: &Outline, section: &Section) -> Option<Self> {
        Self::of_own(text, outline, section).or_else(|| Self::of_group(outline, &outline.sections[section.parent?]))
    }

    /// What the status line or the title of `section` says.
    pub fn of_own(text: &str, outline: &Outline, section: &Section) -> Option<Self> {
        // A ticket may get its status in a later subsection, such as "Resolution".
        let in_last_update = || {
            let updates =
                outline.descendants(section).iter().filter(|update| section.id().is_some() && update.id().is_none());
            updates.rev().find_map(|update| Self::in_status_line(update.own.of(text)))
        };
        let body = &text[section.body_start..section.own.bytes.end];
        Self::in_status_line(body).or_else(|| Self::in_title(text, section)).or_else(in_last_update)
    }

    /// What a heading such as "Open issues" or "Done", at or above `group`, says of the entries under it.
    pub fn of_group(outline: &Outline, group: &Section) -> Option<Self> {
        outline.lineage(group).find_map(|section| {
            let title = section.title.to_lowercase().replace("to do", "todo").replace("to-do", "todo");
            let mut naming = words(&title).filter(|word| !GROUP_NOUNS.has(word));
            let first = naming.next().filter(|word| *word != "new")?;
            let state = Self::of_first_word(first)?;
            naming.all(|word| Self::of_first_word(word) == Some(state)).then_some(state)
        })
    }

    /// The value of the first `Status:` or `State:` line near the start of `text`.
    pub fn status(text: &str) -> Option<&str> {
        let labels = ["Status", "status", "STATUS", "State", "state", "STATE"];
        let lines = text.lines().take(20).filter(|line| line.contains("tat") || line.contains("TAT"));
        let mut splits = lines.flat_map(|line| labels.map(|label| line.split_once(label))).flatten();
        splits.find_map(|(lead, value)| {
            let value = value.trim_start_matches(['*', '_', ' ']).strip_prefix([':', '|'])?;
            (lead.ends_with('*') || !lead.contains(char::is_alphabetic)).then_some(value)
        })
    }

    pub fn in_status_line(text: &str) -> Option<Self> {
        Self::of_status(Self::status(text)?)
    }

    pub(super) fn of_status(value: &str) -> Option<Self> {
        // "Fixed in dev, still open in prod" and "Done? no" only start like a closed status.
        let is_taken_back = || {
            // Further along, a long status tells the entry's history.
            let opening: String = value.chars().take(100).collect();
            let after_first = value.trim_start_matches(|first: char| !first.is_alphabetic());
            after_first.trim_start_matches(char::is_alphabetic).trim_start_matches('*').starts_with('?')
                || Cues::of(&opening).has(Cue::Reservation)
        };
        let is_open = || words(value).next().is_some_and(|first| OPEN_STATUSES.has(first));
        let state = Self::of_first_word(value).or_else(|| is_open().then_some(Self::Open));
        state.map(|state| if is_taken_back() { Self::Open } else { state })
    }

    /// What the box says that opens `text`, after a list's marker if it has one.
    pub fn of_box(text: &str) -> Option<Self> {
        let text = text.trim_start_matches(|first: char| first.is_ascii_digit() || " \t-*+.)".contains(first));
        match text.get(..4)?.trim_end() {
            "[ ]" => Some(Self::Open),
            "[x]" | "[X]" => Some(Self::Closed),
            _ => None,
        }
    }

    fn of_first_word(text: &str) -> Option<Self> {
        let text = text.trim_start_matches(|first: char| !first.is_alphabetic());
        let cues = Cues::of(&text[..text.floor_char_boundary(48)]);
        cues.opens_with(Cue::ClosedStatus)
            .then_some(Self::Closed)
            .or(cues.opens_with(Cue::OpenStatus).then_some(Self::Open))
    }

    /// "Cache (done)", "Cache — CLOSED", "[DONE] Cache", "✅ Cache" and "~~Cache~~", but not "Fixed-size cache".
    fn in_title(text: &str, section: &Section) -> Option<Self> {
        let heading = text[section.own.bytes.start..section.body_start].trim_start_matches(['#', ' ']);
        let stands_alone = |remark: &&str| {
            let rest = remark.trim_start().trim_start_matches(char::is_alphabetic).trim_start();
            !rest.starts_with(|next: char| next.is_alphabetic() || next == '-')
                || rest.to_lowercase().starts_with("progress")
        };
        let remarks = section.title.split(['(', '[', '—', '–']).skip(1).chain(section.title.split(" - ").skip(1));
        // In "Show ✅ when synced" it is a word of the sentence.
        let is_a_mark = |(before, after): (&str, &str)| {
            !before.trim_end().ends_with(char::is_alphabetic)
                || !after.trim_start().starts_with(char::is_alphabetic)
                || Self::of_first_word(after) == Some(Self::Closed)
        };
        let is_ticked =
            heading.starts_with("~~") || heading.starts_with("[x]") || heading.split_once('✅').is_some_and(is_a_mark);
        remarks.filter(stands_alone).find_map(Self::of_first_word).or(is_ticked.then_some(Self::Closed))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    names(text).filter(|word| word.contains(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_that_is_taken_back_is_open() {
        for (status, state) in [
            ("**Closed** (the check failed OPEN)", State::Closed),
            ("Fixed in dev, still open in prod", State::Open),
            ("Done? no", State::Open),
            ("Implemented, needs testing", State::Open),
            ("🔴 Unresolved", State::Open),
            ("Needs review", State::Open),
            ("Erledigt", State::Closed),
            ("Zrobione częściowo", State::Open),
            ("Closed, then reopened", State::Open),
        ] {
            assert_eq!(State::in_status_line(&format!("**Status:** {status}")), Some(state), "{status}");
        }
    }

    #[test]
    fn a_heading_speaks_for_its_entries_only_if_it_names_a_state() {
        for (title, state) in [
            ("Open issues", Some(State::Open)),
            ("In progress", Some(State::Open)),
            ("Done", Some(State::Closed)),
            ("Open source", None),
        ] {
            let text = format!("## {title}\n### Cache\n");
            let outline = Outline::of(&text);
            assert_eq!(State::of(&text, &outline, &outline.sections[1]), state, "{title}");
        }
    }

    #[test]
    fn a_tick_closes_a_title_unless_it_is_a_word_of_it() {
        for (title, is_closed) in
            [("✅ Sync", true), ("B-2: ✅ Sync", true), ("Sync ✅", true), ("Show ✅ icon", false)]
        {
            let text = format!("## {title}\n");
            let outline = Outline::of(&text);
            assert_eq!(State::of(&text, &outline, &outline.sections[0]).is_some(), is_closed, "{title}");
        }
    }
}
