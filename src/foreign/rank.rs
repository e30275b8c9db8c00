//! How plainly a title or a label announces the next step.

use super::meaning::{first_half, unnumbered};
use super::page::Line;
use crate::document::Heading;
use crate::text::cues::{Cue, Cues};
use crate::text::languages::WordList;
use crate::text::sentences::clauses;

/// How plainly a place says "this is next". Earlier variants win.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// A section titled "Next steps".
    Section,
    /// A line that opens with "Next:".
    Label,
    /// "Start here", or "Next milestone".
    StartingPoint,
    /// "Remaining work".
    Remaining,
    /// A "Next:" within a line, or a table's column.
    Aside,
    /// "How to resume", which is often only a list of what to read.
    Resuming,
    UnderWay,
    /// The document's own title, a plan, or an unticked box anywhere.
    Implied,
}

pub fn rank_of_title(title: &str) -> Option<Rank> {
    let meaning = Heading::by_meaning(title);
    let is_about_work = matches!(meaning, None | Some(Heading::NextAction | Heading::Unresolved | Heading::Goal));
    let mut ranks = clauses(title).take(4).enumerate().filter_map(|(index, clause)| match rank_of_name(clause)? {
        // "Parser (next)" may be the place; "Parser (pending)" is one status among many.
        rank if index > 0 && rank <= Rank::Label => {
            Some(rank.max(if is_about_work { Rank::Label } else { Rank::Aside }))
        }
        rank if index > 0 => {
            let is_phrase =
                rank == Rank::StartingPoint || (clause.trim().contains(' ') && Heading::by_meaning(clause).is_some());
            is_phrase.then_some(rank.max(Rank::Aside))
        }
        rank if rank <= Rank::StartingPoint => Some(rank),
        rank => is_about_work.then_some(rank),
    });
    let rank = if meaning == Some(Heading::NextAction) { Rank::Section } else { ranks.by_ref().min()? };
    let is_marked_done = title.contains("~~") || clauses(title).any(|clause| Cues::of(clause).is_only(Cue::Done));
    match rank {
        _ if is_marked_done || rules_out(title) => None,
        // It mostly says what to read, and repeats the step from elsewhere.
        _ if meaning != Some(Heading::NextAction)
            && Cues::of(title).has(Cue::Prompt)
            && !Cues::of(title).has(Cue::Next) =>
        {
            Some(rank.max(Rank::Resuming))
        }
        _ if !is_for_some_day(title) => Some(rank),
        Rank::Section | Rank::Label => Some(Rank::Aside),
        _ => None,
    }
}

/// Whether what stands under `title` is not to be done: "What not to do next", "Out of scope", "Previous next steps".
pub fn rules_out(title: &str) -> bool {
    let title = unnumbered(title).replace('*', "").to_lowercase();
    let mut clauses = clauses(&title);
    let name = Cues::of(first_half(clauses.next().unwrap_or_default()));
    let is_past = name.has(Cue::Next) && (name.opens_with(Cue::Past) || name.ends_with(Cue::Past));
    // Only a bare remark counts: "Next: archive the logs" is a step.
    let dismisses = |remark: Cues| remark.is_only(Cue::RuledOut) || remark.is_only(Cue::Past);
    name.has(Cue::RuledOut) || is_past || clauses.map(Cues::of).any(dismisses)
}

/// "Ideas for later", or "Left (v2+)".
fn is_for_some_day(name: &str) -> bool {
    let is_later_version = |word: &str| {
        let number = word.strip_prefix('v').and_then(|rest| rest.strip_suffix('+'));
        number.is_some_and(|number| number.starts_with(|first: char| first.is_ascii_digit()))
    };
    Cues::of(name).has(Cue::SomeDay) || name.split([' ', '(', ')']).any(is_later_version)
}

/// The rank of a title or a label without its remarks.
pub fn rank_of_name(name: &str) -> Option<Rank> {
    let cues = Cues::of(unnumbered(name));
    let is_a_name = cues.word_count() <= 9 && cues.words.chars().count() <= 70;
    // In Spanish and Portuguese, "todo" is "all".
    let is_todo = name.contains("TODO")
        || (cues.words.contains("todo") && Heading::by_meaning(name) == Some(Heading::Unresolved));
    let is_open = cues.is_only(Cue::Open) && cues.words != "todo";
    let is_about_work = is_todo || cues.has(Cue::Doing) || cues.has(Cue::Remaining) || cues.has(Cue::StartingPoint);
    match () {
        () if !is_a_name || cues.has(Cue::NotNext) => None,
        () if Heading::by_meaning(name) == Some(Heading::NextAction) || cues.has(Cue::Next) => Some(Rank::Section),
        // "Read first in a new session".
        () if cues.has(Cue::Successor) && cues.has(Cue::Background) && !is_todo && !cues.has(Cue::Remaining) => {
            (is_about_work && !cues.opens_with(Cue::Background)).then_some(Rank::Resuming)
        }
        () if cues.has(Cue::Successor) && is_about_work => Some(Rank::Section),
        () if cues.has(Cue::Successor) => Some(Rank::Resuming),
        () if cues.opens_with(Cue::NextAdjective) => {
            Some(if is_about_work { Rank::Section } else { Rank::StartingPoint })
        }
        () if cues.has(Cue::StartingPoint) => Some(Rank::StartingPoint),
        () if (cues.has(Cue::Remaining) || is_todo || is_open) && !cues.opens_with(Cue::Done) => Some(Rank::Remaining),
        // "Recommended next milestone".
        () if cues.words.split(' ').take(3).any(|word| word == "next") && cues.word_count() <= 5 => {
            Some(Rank::StartingPoint)
        }
        // Without its accents, the French for a summary reads "resume".
        () if cues.has(Cue::Resuming) && !cues.has(Cue::Background) && !name.to_lowercase().contains("résum") => {
            Some(Rank::Resuming)
        }
        () if cues.has(Cue::OrderOfWork) => Some(Rank::Resuming),
        () if cues.has(Cue::UnderWay) => Some(Rank::UnderWay),
        // "Steps 5-7" are part of an account.
        () => (cues.is_only(Cue::Plan) && cues.ends_with(Cue::Plan)).then_some(Rank::Implied),
    }
}

/// The rank of a label in `line`, and the words after it.
pub fn label<'a>(line: &Line<'a>) -> Option<(Rank, &'a str)> {
    let text = line.item().unwrap_or(line.text).trim();
    let words_after = |rest: &'a str| {
        let rest = rest.strip_prefix("**").filter(|rest| !rest.starts_with(char::is_alphanumeric)).unwrap_or(rest);
        rest.trim_matches([' ', '|'])
    };
    let may_be_lower_case = |name: &str| {
        Heading::by_meaning(name).is_some_and(|heading| heading == Heading::NextAction || line.item().is_some())
    };
    let as_label = |name: &str| match rank_of_name(clauses(name).next()?.split(", ").next()?)? {
        _ if name.contains('`') || name.split_whitespace().count() > 7 || is_for_some_day(name) => None,
        _ if rules_out(name) => None,
        // A wrapped sentence may open a line with "next".
        _ if name.starts_with(|first: char| first.is_ascii_lowercase()) && !may_be_lower_case(name) => None,
        Rank::Section => Some(Rank::Label),
        Rank::StartingPoint => Some(Rank::StartingPoint),
        Rank::Remaining if Heading::by_meaning(name).is_some() => Some(Rank::Aside),
        Rank::Remaining if text.trim_end_matches('*').ends_with([':', '：']) && line.item().is_none() => {
            Some(Rank::Resuming)
        }
        Rank::Resuming if Cues::of(name).has(Cue::Successor) => Some(Rank::Resuming),
        _ => None,
    };
    if let Some(row) = text.strip_prefix('|') {
        let (name, rest) = row.split_once('|')?;
        let is_next = Heading::by_meaning(name) == Some(Heading::NextAction);
        let is_close = || Cues::of(name).opens_with(Cue::NextAdjective) && as_label(name).is_some();
        let rank = if is_next { Some(Rank::Label) } else { is_close().then_some(Rank::Aside) };
        return Some((rank?, words_after(rest)));
    }
    let opening = text.split_once([':', '：']).and_then(|(name, rest)| Some((as_label(name)?, words_after(rest))));
    let bold = || {
        let (name, rest) = text
            .trim_start_matches(|character: char| !character.is_ascii())
            .trim_start()
            .strip_prefix("**")?
            .split_once("**")?;
        let is_label = rest.is_empty() || Heading::by_meaning(name).is_some();
        Some((as_label(name).filter(|_| is_label)?, rest.trim_start_matches([' ', '—', '–', '-', '→'])))
    };
    let dashed = || {
        let (name, rest) = [" — ", " – ", " → ", " -> ", " = "].iter().find_map(|mark| text.split_once(mark))?;
        let is_next = name.len() < 40 && !name.starts_with(char::is_lowercase) && !name.contains([',', '(', '`']);
        (is_next && Heading::by_meaning(name) == Some(Heading::NextAction)).then(|| (Rank::Label, words_after(rest)))
    };
    // Plain text and quotes have titles too.
    let alone = || {
        (line.item().is_none()
            && text.len() < 60
            && !text.ends_with('.')
            && Heading::by_meaning(text) == Some(Heading::NextAction))
        .then_some((Rank::Label, ""))
    };
    let within = || {
        text.match_indices([':', '：']).take(8).find_map(|(at, colon)| {
            let name = text[..at].rsplit(['.', '。', ';', '；', '·', '—', '!']).next()?;
            (Heading::by_meaning(name) == Some(Heading::NextAction))
                .then(|| (Rank::Aside, words_after(&text[at + colon.len()..])))
        })
    };
    let sentence = || {
        static IN_PASSING: WordList = WordList::named("next step in passing");
        let later = text.match_indices(". ").chain(text.match_indices('。')).map(|(at, end)| &text[at + end.len()..]);
        let sentence = std::iter::once(text).chain(later.take(12)).find(|sentence| announces_next(sentence));
        sentence.or(IN_PASSING.is_in(&text.to_lowercase()).then_some(text)).map(|words| (Rank::Resuming, words))
    };
    let trailing = || text.split([',', '.', ';', ':']).map(str::trim).find(|clause| is_said_to_be_next(clause));
    let found = opening.or_else(bold).or_else(dashed).or_else(alone).or_else(within).or_else(sentence);
    found.or_else(|| Some((Rank::Implied, trailing()?)))
}

/// "Phase 4 next", "Billing is next".
fn is_said_to_be_next(clause: &str) -> bool {
    let asks = clause.split(' ').any(|word| word.to_lowercase().starts_with("wh"));
    clause.starts_with(char::is_uppercase) && clause.ends_with(" next") && clause.split(' ').count() <= 5 && !asks
}

/// "The next task is …", "Następny krok to …".
fn announces_next(sentence: &str) -> bool {
    static ARTICLES: WordList = WordList::named("opening articles");
    let name =
        ARTICLES.phrases().find_map(|article| sentence.strip_prefix(article)?.strip_prefix(' ')).unwrap_or(sentence);
    !sentence.starts_with(char::is_lowercase) && Cues::of(&name[..name.floor_char_boundary(40)]).opens_with(Cue::Next)
}

/// How many of the `later` lines belong to the label in `line`.
pub fn extent(line: &Line, words: &str, later: &[Line]) -> usize {
    const MOST: usize = 200;
    let is_other_label = |other: &Line| {
        other.text.starts_with("**")
            || clauses(other.text)
                .next()
                .is_some_and(|name| name.len() < 24 && other.text.starts_with(&format!("{name}: ")))
    };
    let announces = words.is_empty() || words.trim_end_matches('*').ends_with([':', '：']);
    let (mut after_blank, mut has_words) = (false, !announces);
    let belongs = |other: &&Line| {
        let is_deeper = other.indent() > line.indent();
        let belongs = match () {
            () if other.is_blank() => true,
            () if line.is_table_row()
                || other.heading().is_some()
                || (other.is_rule() && has_words && !other.is_table_row()) =>
            {
                false
            }
            () if line.item().is_some() => is_deeper,
            () if other.item().is_some() || other.is_code || other.is_table_row() => announces || !after_blank,
            () => is_deeper || !has_words || !(after_blank || is_other_label(other)),
        };
        after_blank = other.is_blank();
        has_words |= !other.is_blank() && !other.is_rule();
        belongs
    };
    later.iter().take(MOST).take_while(belongs).count()
}

/// Whether `title` is over work that is still to do.
pub fn lists_work(title: &str) -> bool {
    rank_of_title(title).is_some_and(|rank| rank <= Rank::Remaining || rank == Rank::UnderWay)
}
