//! Edits a thread's entry block in place. What does not have to change keeps its bytes.

use std::ops::Range;

use super::block::{self, content};
use super::passage;
use crate::document::citation::Citation;
use crate::document::{Document, Heading, Item, ItemKind, format_1};
use crate::draft::{self, Notes};
use crate::markdown::file::MarkdownFile;
use crate::markdown::{self, Block, Section, State};
use crate::render;
use crate::sorting;
use crate::text::prose;
use crate::text::words::normalised;

const MOST_LINES: usize = 100;

pub struct Merged {
    pub text: String,
    /// The anchor of the block's next action.
    pub next_anchor: Option<String>,
    /// The lines of the notes that retired something.
    pub retired: Vec<String>,
    pub notices: Vec<String>,
}

struct Merge<'a> {
    source: &'a MarkdownFile,
    document: &'a Document,
    notes: &'a Notes,
    /// Ranges of the old text with what replaces them, whose lines end in `\n`.
    edits: Vec<(Range<usize>, String)>,
    retired: Vec<String>,
    notices: Vec<String>,
    /// What stood beside the old next action, each with the part that it goes to.
    moved: Vec<(Heading, Block)>,
}

pub fn merge(source: &MarkdownFile, document: &Document, notes: &Notes) -> Merged {
    let block = block::sections(source);
    let mut merge = Merge {
        source,
        document,
        notes,
        edits: Vec::new(),
        retired: Vec::new(),
        notices: Vec::new(),
        moved: Vec::new(),
    };
    if source.text.trim().is_empty() {
        merge.insert(0, &format!("# {}\n", document.title));
    }
    let level = "#".repeat(block::level(source, &block));
    for heading in Heading::all().filter(|heading| heading.in_entry_block()) {
        let mut items = merge.new_items(heading);
        let moved = merge.moved.extract_if(.., |(to, _)| *to == heading).map(|(_, item)| item);
        items.extend(moved.filter(|item| !is_among(heading, item, &items)).collect::<Vec<_>>());
        match block.iter().find(|(meaning, _)| *meaning == heading) {
            Some((_, section)) if heading == Heading::Goal => merge.replace_goal(section, &items),
            Some((_, section)) if heading == Heading::NextAction => merge.replace_step(section, &items),
            Some((_, section)) => merge.update_list(heading, section, items),
            None if items.is_empty() => {}
            None => merge.insert(
                block::place_for(source, &block, heading),
                &format!("{level} {}\n{}", heading.title(), markdown::join(&items)),
            ),
        }
    }
    if block.is_empty() {
        if let Some(at) = block::bare_log(source).filter(|_| !merge.edits.is_empty()) {
            merge.insert(at, &format!("{level} Log\n"));
        }
        merge.redirect_labels();
    }
    merge.finish()
}

impl Merge<'_> {
    /// Of files, only what means the same on every machine.
    fn new_items(&self, heading: Heading) -> Vec<Block> {
        let is_noted = |item: &Item| self.notes.body.items(heading).contains(item);
        let wanted = |item: &&Item| match heading {
            _ if item.is_passage() || item.kind == ItemKind::LastSteps => false,
            Heading::Files => is_noted(item) || item.kind == ItemKind::Edits,
            Heading::Goal if !self.notes.body.items(heading).is_empty() => is_noted(item),
            _ => true,
        };
        self.document.body.items(heading).iter().filter(wanted).map(render::block).collect()
    }

    /// A person's goal or next action gives way to the notes' or to a focus, never to a derived one.
    fn gives_way(&self, heading: Heading, old: &str, new: &[Block]) -> bool {
        let is_focus = heading == Heading::NextAction && self.document.meta.focus.is_some();
        let is_meant = !self.notes.body.items(heading).is_empty() || is_focus || old.trim().is_empty();
        is_meant && normalised(old) != normalised(&markdown::join(new))
    }

    /// Only the statement that opens the section is replaced. Lists, tables and rules stay below it.
    fn replace_goal(&mut self, section: &Section, new: &[Block]) {
        let body = self.body(section);
        let old = &self.source.text[body.clone()];
        if self.gives_way(Heading::Goal, old, new) {
            let (statement, rest) = passage::goal(old);
            let is_kept = |item: &&Block| rest.iter().any(|kept| normalised(&kept.text()) == normalised(&item.text()));
            let fresh = markdown::join(new.iter().filter(|item| !is_kept(item)));
            let said = &old[statement.clone()];
            if !fresh.is_empty() && normalised(said) != normalised(&fresh) {
                self.notices.extend((!said.is_empty()).then(|| format!("The goal was \"{}\".", prose::one_line(said))));
                let gap = if said.is_empty() && !old.is_empty() { "\n" } else { "" };
                self.edits.push((body.start + statement.start..body.start + statement.end, fresh + gap));
            }
        }
        self.update_list(Heading::Goal, section, Vec::new());
    }

    /// The first step is what the session worked on. The rest was only waiting, and so is an unticked box.
    fn replace_step(&mut self, section: &Section, new: &[Block]) {
        let body = self.body(section);
        let old = &self.source.text[body.clone()];
        if !self.gives_way(Heading::NextAction, old, new) {
            return;
        }
        let (comments, steps) = passage::steps(old);
        for (index, step) in steps.into_iter().enumerate().filter(|(_, step)| !passage::is_repeated(step, new)) {
            let text = prose::one_line(&step.text());
            // One row of a table cannot settle the others.
            if step.is_bullet() && self.is_settled(Heading::NextAction, &step, &[]) {
                self.notices.push(format!("Taken out of {}: {text}", section.title));
            } else if index == 0 && step.is_bullet() && State::of_box(&text).is_none() {
                self.notices.push(replaced_step(&text));
            } else {
                let is_done = State::of_box(&text) == Some(State::Closed);
                let to = if is_done { Heading::Completed } else { Heading::Unresolved };
                self.notices.push(format!("Moved from {} to {}: {text}", section.title, to.title()));
                self.moved.push((to, step));
            }
        }
        self.edits.push((body, markdown::join(comments.iter().chain(new))));
    }

    /// A block of labels stays as it is, but its `**Next:** …` must not contradict the new next action.
    fn redirect_labels(&mut self) {
        let text = &self.source.text;
        let parts = crate::docs::entry_block::parts(self.source);
        let Some(action) = render::next_action(self.document).map(|action| prose::one_line(&action)) else { return };
        for part in parts.iter().filter(|part| part.meaning == Heading::NextAction && part.line <= MOST_LINES) {
            let line = text[part.offset..].lines().next().unwrap_or_default();
            let value = line.split_once(':').map_or("", |(_, value)| value.trim_start_matches(['*', ' ']));
            if !value.is_empty()
                && !line.starts_with('#')
                && !line.contains("[ ]")
                && !block::is_in_log(self.source, part.offset)
            {
                self.notices.push(replaced_step(value));
                let end = part.offset + line.len();
                self.edits.push((end - value.len()..end, action.clone()));
                return;
            }
        }
    }

    fn update_list(&mut self, heading: Heading, section: &Section, new: Vec<Block>) {
        let MarkdownFile { text, outline, .. } = self.source;
        let body = self.body(section);
        let mut kept = Block::split(&text[body.clone()]);
        let mut bullets_end = None;
        for range in outline.items.iter().filter(|range| section.whole.bytes.contains(&range.start)) {
            let line_start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
            let range = line_start..line_start + content(&text[line_start..range.end]).len();
            let Some(item) = Block::split(&text[range.clone()]).into_iter().next() else { continue };
            if range.end <= body.end {
                bullets_end = Some(range.end);
            }
            if self.is_settled(heading, &item, &new) {
                let removal = format!("Taken out of {}: {}", section.title, prose::one_line(&item.text()));
                self.notices.extend((!is_edited_line(&item)).then_some(removal));
                kept.retain(|other| *other != item);
                self.edits.push((range, String::new()));
            }
        }
        let fresh: Vec<_> = new.into_iter().filter(|item| !is_among(heading, item, &kept)).collect();
        if !fresh.is_empty() {
            let continues_list = bullets_end.is_some() && fresh.iter().all(Block::is_bullet);
            let at = bullets_end.filter(|_| continues_list).unwrap_or(body.end);
            let gap = if continues_list || body.is_empty() { "" } else { "\n" };
            self.edits.push((at..at, format!("{gap}{}", markdown::join(&fresh))));
        }
    }

    fn is_settled(&mut self, heading: Heading, block: &Block, new: &[Block]) -> bool {
        let item = &format_1::item(&heading.into(), block);
        if let Some(line) = self.notes.retired.iter().find(|line| draft::retires(line, item)) {
            self.retired.push(line.statement_text());
            return true;
        }
        let noted = |heading| draft::is_settled_by(item, self.notes.body.items(heading));
        match heading {
            _ if new.contains(block) => false,
            // The handoff has the newer word on a check that it knows.
            Heading::Unresolved => match item.check() {
                Some(check) => self.document.body.all_items().any(|other| {
                    other.check().is_some_and(|it| it.is_same_as(check))
                        || other.citations().contains(&Citation::Passed(check.line()))
                }),
                None => noted(Heading::Completed),
            },
            Heading::Goal | Heading::NextAction => noted(Heading::Completed),
            Heading::OpenDecisions => noted(Heading::Decisions),
            Heading::Files => is_edited_line(block) && new.iter().any(is_edited_line),
            _ => false,
        }
    }

    /// The section's own text, without the blank lines around it.
    fn body(&self, section: &Section) -> Range<usize> {
        let text = content(&self.source.text[section.body_start..section.own.bytes.end]);
        let blank: usize = text.split_inclusive('\n').take_while(|line| line.trim().is_empty()).map(str::len).sum();
        section.body_start + blank..section.body_start + text.len()
    }

    /// Adds a block with an empty line on either side.
    fn insert(&mut self, at: usize, block: &str) {
        let (before, after) = self.source.text.split_at(at);
        let follows_insertion = self.edits.last().is_some_and(|(range, _)| range.end == at);
        let ends_blank = before.lines().next_back().is_none_or(|line| line.trim().is_empty());
        let text_follows = after.lines().next().is_some_and(|line| !line.trim().is_empty());
        let gap_before = if follows_insertion {
            !self.edits.last().is_some_and(|(_, text)| text.ends_with("\n\n"))
        } else {
            !ends_blank
        };
        let gap = |wanted| if wanted { "\n" } else { "" };
        self.edits.push((at..at, format!("{}{block}{}", gap(gap_before), gap(text_follows))));
    }

    fn finish(mut self) -> Merged {
        let old = &self.source.text;
        let newline = if old.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" };
        sorting::by_key(&mut self.edits, |(range, _)| (range.start, range.end));
        let mut text = String::new();
        let mut copied = 0;
        for (range, new) in &self.edits {
            text += &old[copied..range.start.max(copied)];
            if !text.is_empty() && !text.ends_with('\n') && new.ends_with('\n') {
                text += newline;
            }
            text += &new.replace('\n', newline);
            copied = copied.max(range.end);
        }
        text += &old[copied..];
        let updated = MarkdownFile {
            outline: crate::markdown::Outline::of(&text),
            path: self.source.path.clone(),
            name: String::new(),
            text,
        };
        let block = block::sections(&updated);
        let next = block.iter().find(|(meaning, _)| *meaning == Heading::NextAction);
        let next_anchor = next.map(|(_, section)| updated.outline.anchor(section).to_owned());
        let lines: usize = block.iter().map(|(_, section)| section.whole.line_count()).sum();
        if lines > MOST_LINES {
            self.notices.push(format!("The entry block now has {lines} lines. Keep it under {MOST_LINES}: move old completed work further down the file."));
        }
        Merged { text: updated.text, next_anchor, retired: self.retired, notices: self.notices }
    }
}

fn replaced_step(step: &str) -> String {
    format!("The next action was \"{step}\". If that is still open, list it under Unresolved work.")
}

/// Each update replaces these.
fn is_edited_line(block: &Block) -> bool {
    format_1::item(&Heading::Files.into(), block).kind == ItemKind::Edits
}

fn is_among(heading: Heading, block: &Block, others: &[Block]) -> bool {
    let read = |block| format_1::item(&heading.into(), block);
    draft::is_among(&read(block), &others.iter().map(read).collect::<Vec<_>>())
}
