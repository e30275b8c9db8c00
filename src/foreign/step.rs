//! From the lines under "Next steps" to the first open step and those that follow it.

use super::page::Line;
use super::rank::{rank_of_title, rules_out};
use crate::document::Heading;
use crate::text::cues::{Cue, Cues};
use crate::text::languages::WordList;
use crate::text::sentences::clauses;
use crate::text::words::is_unspaced;

/// The most bytes of a next action: it is a step, not the rest of the file.
pub(super) const LONGEST: usize = 1_500;
pub(super) const ALSO: &str = "\n\nElsewhere it also says:\n";
/// A first step longer than this is work enough, and stands alone.
const SHORT: usize = 700;
/// The most that is kept of the words before a list.
const LEAD_IN: usize = 650;
/// The least that is kept of each paragraph or title among them, and how many of those are kept.
const SHARE: usize = 160;
const MOST_LEADING: usize = 5;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Step {
    /// The first open step, with its lead-in and its own sub-items.
    pub first: String,
    /// The steps after it, as far as they fit. May be empty.
    pub then: String,
    /// The first step of another place that may as well be the one meant, under that place's name. Mostly empty.
    pub elsewhere: String,
    /// The lines that are shown in full.
    pub(super) lines: Vec<usize>,
    /// `first` without most of its lead-in.
    pub(super) gist: String,
}

impl Step {
    pub fn text(&self) -> String {
        let steps = format!("{}\n{}", self.first, self.then);
        let also = if self.elsewhere.is_empty() { "" } else { ALSO };
        format!("{}{also}{}", steps.trim_end(), self.elsewhere)
    }
}

/// What some lines say is to be done.
pub enum Reading {
    Step(Step),
    /// That nothing is, in these words.
    Nothing(String),
    AllDone,
    /// They are blank, or a template that nobody filled.
    Empty,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Title,
    Prose,
    Item,
}

/// A title, a paragraph, or an item or a table's row with all that belongs to it.
struct Block<'a> {
    kind: Kind,
    lines: Vec<Line<'a>>,
}

impl Block<'_> {
    fn opening(&self) -> &str {
        self.lines[0].item().unwrap_or(self.lines[0].text)
    }

    fn text(&self) -> String {
        let indent = self.lines[0].indent();
        let lines = self.lines.iter().map(|line| line.text.get(indent.min(line.indent())..).unwrap_or(line.text));
        lines.collect::<Vec<_>>().join("\n").trim_end().to_owned()
    }

    fn is_closed(&self) -> bool {
        let mut sub_items = self.lines[1..].iter().filter_map(Line::item).peekable();
        let all_ticked = sub_items.peek().is_some() && sub_items.all(is_ticked) && !self.opening().starts_with("[ ]");
        match self.kind {
            Kind::Item => is_closed(self.opening()) || all_ticked,
            Kind::Prose => self.opening().starts_with("~~"),
            Kind::Title => false,
        }
    }
}

/// The steps after the first stop at `room` bytes in all.
pub fn read(lines: &[Line], room: usize) -> Reading {
    static NOTHING_YET: WordList = WordList::named("nothing yet");
    let (mut blocks, mut any_closed) = blocks(lines);
    any_closed |= blocks.iter().any(Block::is_closed);
    blocks.retain(|block| !block.is_closed());
    let first_words = blocks.iter().position(|block| block.kind != Kind::Title);
    if let Some(at) = first_words.filter(|&at| says_nothing_is_left(blocks[at].opening()))
        && !lists_work_anyway(&blocks[at..])
        // "None yet" is a list that nobody has filled, not work that is finished.
        && !NOTHING_YET.has(&Cues::of(blocks[at].opening()).words)
    {
        return Reading::Nothing(cut(&blocks[at].text(), SHORT));
    }
    blocks.retain(|block| block.lines.len() > 1 || !(is_unfilled(block.opening()) || says_only_none(block.opening())));
    blocks.retain(|block| !is_hint(block));
    // A title or a lead-in whose items are all gone leads nowhere.
    let leads_in =
        |block: &mut Block| block.kind == Kind::Title || (block.kind == Kind::Prose && any_closed && is_lead_in(block));
    let has_open_title = !any_closed && lines.iter().all(|line| line.is_blank() || line.heading().is_some());
    while !has_open_title && blocks.pop_if(leads_in).is_some() {}
    match (blocks.is_empty(), any_closed) {
        (true, true) => Reading::AllDone,
        (true, false) => Reading::Empty,
        (false, _) => Reading::Step(assemble(&blocks, room)),
    }
}

/// Whether the words "nothing is left" are followed by items, other than optional ones or a checklist.
fn lists_work_anyway(blocks: &[Block]) -> bool {
    let is_optional = |block: &Block| {
        block
            .lines
            .iter()
            .map(|line| Cues::of(line.text))
            .any(|cues| cues.has(Cue::SomeDay) || cues.has(Cue::Conditions))
    };
    let item = blocks.iter().skip(1).position(|block| block.kind == Kind::Item);
    item.is_some_and(|at| !blocks[..=at].iter().any(is_optional))
}

/// A template's words to its writer: "_What should happen first?_", "_No entries yet._"
fn is_hint(block: &Block) -> bool {
    let text = block.opening().trim();
    let is_italic = |mark| {
        text.strip_prefix(mark)
            .and_then(|rest| rest.strip_suffix(mark))
            .is_some_and(|inside| inside.ends_with('?') || Cues::of(inside).words.ends_with(" yet"))
    };
    block.lines.len() == 1 && ['_', '*'].into_iter().any(is_italic)
}

fn is_lead_in(block: &Block) -> bool {
    let is_table_head = block.lines[0].is_table_row();
    is_table_head || block.text().trim_end_matches('*').ends_with([':', '：'])
}

/// The blocks outside subsections that are closed or give background, and whether one was closed.
fn blocks<'a>(lines: &[Line<'a>]) -> (Vec<Block<'a>>, bool) {
    const MOST_BLOCKS: usize = 5_000;
    let mut blocks: Vec<Block> = Vec::new();
    let (mut closed_level, mut any_closed, mut after_blank) = (None, false, true);
    for (index, &line) in lines.iter().enumerate() {
        if let Some((level, title)) = line.heading() {
            closed_level = closed_level.filter(|&closed| level > closed);
            let meaning = Heading::by_meaning(title);
            let is_done = match meaning {
                // Its tick is decoration.
                Some(Heading::NextAction) => rank_of_title(title).is_none(),
                _ => is_closed(title) || meaning == Some(Heading::Completed),
            };
            let is_background =
                matches!(meaning, Some(Heading::SessionState | Heading::DurableContext | Heading::Files));
            if closed_level.is_none() && (is_done || rules_out(title) || (is_background && index > 0)) {
                (closed_level, any_closed) = (Some(level), any_closed || is_done);
            }
        }
        let is_table_rule = line.is_rule() && line.is_table_row();
        if closed_level.is_some() || (line.is_rule() && !is_table_rule) || (line.is_blank() && !line.is_code) {
            after_blank = true;
            continue;
        }
        let is_table_head =
            is_table_rule || lines.get(index + 1).is_some_and(|next| next.is_rule() && next.is_table_row());
        let kind = match line {
            _ if line.heading().is_some() => Kind::Title,
            _ if line.item().is_some() || (line.is_table_row() && !is_table_head) => Kind::Item,
            _ => Kind::Prose,
        };
        let continues = |block: &&mut Block| match block.kind {
            Kind::Title => false,
            Kind::Item if line.indent() > block.lines[0].indent() => true,
            Kind::Item | Kind::Prose => kind == Kind::Prose && !after_blank,
        };
        let is_full = blocks.len() == MOST_BLOCKS;
        match blocks.last_mut().filter(continues) {
            Some(block) => block.lines.push(line),
            None if is_full => break,
            None => blocks.push(Block { kind, lines: vec![line] }),
        }
        after_blank = false;
    }
    (blocks, any_closed)
}

fn assemble(blocks: &[Block], room_in_all: usize) -> Step {
    // Without a list near the top, the first paragraph is the step, with what its colon announces.
    let paragraph = || blocks.iter().position(|block| block.kind == Kind::Prose && !is_lead_in(block));
    let item = blocks.iter().take(6).position(|block| block.kind == Kind::Item);
    let at = item.or_else(paragraph).unwrap_or(blocks.len() - 1);
    let title = blocks[..at].iter().rposition(|block| block.kind == Kind::Title);
    // Under a title, the words that open it say more than a list further down.
    let opening = title.map_or(0, |title| title + 1);
    let gist = title.into_iter().chain((opening < at).then_some(opening)).map(|at| cut(&blocks[at].text(), 160));
    let gist = gist.chain([blocks[at].text()]).collect::<Vec<_>>().join("\n");
    let mut step = Step { gist, ..Step::default() };
    let mut add = |text: &mut String, block: &Block, room: usize| {
        let words = block.text();
        if words.len() <= room {
            step.lines.extend(block.lines.iter().map(|line| line.number));
        }
        let gap = if text.is_empty() {
            ""
        } else if block.kind == Kind::Item {
            "\n"
        } else {
            "\n\n"
        };
        text.push_str(&format!("{gap}{}", cut(&words, room)));
    };
    let (mut first, mut then) = (String::new(), String::new());
    // Each gets a share, so that a long preamble does not crowd out the title or the paragraph that is the step.
    let lead_in = &blocks[..at.min(MOST_LEADING)];
    for (index, block) in lead_in.iter().enumerate() {
        let for_later: usize = lead_in[index + 1..].iter().map(|later| later.text().len().min(SHARE)).sum();
        let room = LEAD_IN.saturating_sub(first.len() + for_later).max(SHARE);
        add(&mut first, block, room);
    }
    let room = LONGEST - first.len() - 2;
    add(&mut first, &blocks[at], room);
    if blocks[at].text().len() <= SHORT {
        let mut size = first.len();
        let fits = |block: &&Block| {
            size += block.text().len() + 2;
            size <= room_in_all
        };
        let mut following: Vec<_> = blocks[at + 1..].iter().take_while(fits).collect();
        while following.pop_if(|block| block.kind == Kind::Title || is_lead_in(block)).is_some() {}
        following.into_iter().for_each(|block| add(&mut then, block, LONGEST));
    }
    Step { first, then, ..step }
}

/// At most `bytes` of `text`, with `…` at a cut.
pub fn cut(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let kept = &text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))];
    let word_end = kept.rfind([' ', '\n']).filter(|&space| kept.len() - space < 40);
    format!("{}…", kept[..word_end.unwrap_or(kept.len())].trim_end())
}

const TICKS: [char; 4] = ['✅', '✔', '✓', '☑'];

fn is_ticked(item: &str) -> bool {
    let item = item.trim_start_matches(['*', '_', ' ']);
    item.starts_with(TICKS) || ["[x]", "[X]", "~~"].iter().any(|mark| item.starts_with(mark))
}

/// Whether an item, a row or a title is ticked, struck or marked as done.
pub fn is_closed(text: &str) -> bool {
    if text.starts_with("[ ]") && !text.contains("~~") {
        return false;
    }
    let unnumbered =
        text.trim_start_matches(|character: char| character.is_ascii_digit() || "|.) ".contains(character));
    let has_ticked_cell = text.starts_with('|') && text.split('|').any(is_ticked);
    // "Parser: done. Next, wire it in" is open: the mark counts where it opens or ends the line, or shouts.
    let clauses: Vec<_> = clauses(text).collect();
    let marks_done = |(index, clause): (usize, &&str)| {
        let stands_out =
            index == 0 || index + 1 == clauses.len() || text.starts_with('|') || !clause.contains(char::is_lowercase);
        stands_out && Cues::of(clause).is_only(Cue::Done)
    };
    is_ticked(unnumbered.trim_start_matches("[ ]"))
        || has_ticked_cell
        || has_mark_after_name(unnumbered)
        || text.trim_end_matches(['*', ' ', '\u{fe0f}']).ends_with(TICKS)
        || clauses.iter().enumerate().any(marks_done)
}

/// "**Parser** ✅ in 1.2" and "**Parser** — DONE in 1.2".
fn has_mark_after_name(item: &str) -> bool {
    let Some((_, rest)) = item.strip_prefix("**").and_then(|rest| rest.split_once("**")) else { return false };
    let rest = rest.trim_start_matches([' ', ':', '—', '–', '-', '(', '*']);
    let word = rest.split([' ', ',', '.']).next().unwrap_or_default();
    let shouts = word.contains(char::is_uppercase) && !word.contains(char::is_lowercase);
    rest.starts_with(TICKS) || (shouts && Cues::of(word).is_only(Cue::Done))
}

fn says_only_none(text: &str) -> bool {
    Cues::of(text).is_only(Cue::None)
}

fn says_nothing_is_left(text: &str) -> bool {
    // "The work is complete. Nothing is left."
    let mut clauses = clauses(text).peekable();
    let reports = |clause: &&str| Cues::of(clause).ends_with(Cue::Done);
    clauses.next_if(reports).into_iter().chain(clauses.next()).any(denies_work)
}

fn denies_work(clause: &str) -> bool {
    static UNFINISHED: WordList = WordList::named("unfinished states");
    let opening = clause.split([',', '，', '、']).next();
    opening.map(Cues::of).is_some_and(|cues| {
        // "Nothing is committed yet, so commit first" is a step.
        let goes_on = UNFINISHED.is_in(&cues.words);
        // Korean and Japanese deny last: "planned work: none".
        let denies_last = cues.ends_with(Cue::None)
            && cues.words.ends_with(is_unspaced)
            && (cues.has(Cue::Doing) || cues.has(Cue::Remaining));
        denies_last
            || (cues.is_only(Cue::None) && cues.words != "no")
            || (cues.opens_with(Cue::NothingLeft) && !goes_on)
    })
}

/// Whether nothing stands outside brackets, as in `[first step]`, or only "TBD".
fn is_unfilled(text: &str) -> bool {
    let mut depth = 0usize;
    let outside = text.chars().filter(|&character| {
        let was_outside = depth == 0;
        depth += usize::from("[<{(（‹".contains(character));
        depth = depth.saturating_sub(usize::from("]>})）›".contains(character)));
        was_outside && depth == 0
    });
    let outside: String = outside.collect();
    let is_blank = !outside.contains(char::is_alphabetic) && !text.contains("](") && !text.contains("[[");
    is_blank || Cues::of(&outside).is_only(Cue::ToBeFilled)
}
