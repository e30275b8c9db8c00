//! An agent's notes: Markdown under the document's headings or their synonyms. No text of them is lost.

use crate::document::citation::Citation;
use crate::document::{Body, Heading, Item, Section};
use crate::error::{Error, Result};
use crate::markdown::{Block, FrontMatter, Outline};
use crate::text::code_spans;
use crate::text::cues::{Cue, Cues};
use crate::text::fences::{fences, unwrapped};
use crate::text::prose;
use crate::text::slices::place_in;
use crate::text::words::normalised;

#[derive(Default)]
pub struct Notes {
    pub title: Option<String>,
    pub body: Body,
    /// What earlier handoffs or the transcript say that no longer holds.
    pub retired: Vec<Item>,
}

/// Where a heading of the notes sends its text.
#[derive(Clone, PartialEq)]
enum Target {
    Section(Section),
    Retired,
    /// Text under no heading, or right under the title.
    Loose,
}

impl Notes {
    pub fn parse(text: &str) -> Result<Self> {
        let text = unwrapped(text);
        if text.trim().is_empty() {
            return Err(Error::new("the notes are empty").hint("leave out --notes to draft from the transcript alone"));
        }
        let outline = Outline::of(text);
        let mut notes = Self::default();
        let front_matter = FrontMatter::of(text).map(|front_matter| prose::fenced("yaml", front_matter.yaml));
        notes.body.extend(Heading::SessionState, items(&front_matter.unwrap_or_default()));
        notes.add(&Target::Loose, outline.preamble.of(text));
        let mut targets: Vec<Target> = Vec::new();
        for section in &outline.sections {
            let above = section.parent.map(|parent| targets[parent].clone()).filter(|above| *above != Target::Loose);
            let heading_line = text[section.own.bytes.start..section.body_start].trim();
            let title = prose::one_line(heading_line.lines().next().unwrap_or_default().trim_matches(['#', ' ']));
            let own_text = &text[section.body_start..section.own.bytes.end];
            let target = match (meaning(&title), above) {
                (Some(target), _) => {
                    // "Next action: run the tests" carries text of its own.
                    let remark =
                        title.split_once([':', '(', '—']).map(|(_, remark)| remark.trim_matches([')', '*', ' ']));
                    notes.add(
                        &target,
                        &remark.filter(|remark| !remark.is_empty()).map(subheading(own_text)).unwrap_or_default(),
                    );
                    target
                }
                (None, Some(above)) => {
                    notes.add(&above, &subheading(own_text)(&title));
                    above
                }
                (None, None)
                    if section.index == 0 && (section.level == 1 || normalised(&title).starts_with("handoff")) =>
                {
                    let bare = title
                        .strip_prefix("Handoff")
                        .map_or(&*title, |rest| rest.trim_start_matches([':', '-', '—', ' ']));
                    notes.title = Some(bare.to_owned()).filter(|title| !title.is_empty());
                    Target::Loose
                }
                (None, None) if own_text.trim().is_empty() && section.whole == section.own => {
                    notes.add(&Target::Loose, &title);
                    Target::Loose
                }
                (None, None) => Target::Section(Section::Own(title)),
            };
            notes.add(&target, own_text);
            targets.push(target);
        }
        let (open, done): (Vec<_>, Vec<_>) =
            notes.body.take(Heading::Completed).into_iter().partition(|item| item.statement_text().starts_with("[ ] "));
        notes.body.extend(Heading::Completed, done);
        notes.body.extend(Heading::Unresolved, open);
        match notes.body.items(Heading::NextAction).iter().filter_map(Item::block).filter(Block::is_bullet).count() {
            0 | 1 => Ok(notes),
            count => Err(Error::new(format!("the notes give {count} next actions, and a handoff has exactly one"))
                .hint("keep the first under `## Next action`, and move the others under `## Unresolved work`")),
        }
    }

    /// The files that the notes cite or put in code spans.
    pub fn named_paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for block in self.body.all_items().filter_map(Item::block).filter(|block| block.code().is_none()) {
            let text = block.markdown();
            paths.extend(Citation::all_in(text).into_iter().filter_map(|citation| match citation {
                Citation::File(place) => Some(place.path),
                _ => None,
            }));
            let spans = code_spans::inside(text).filter_map(|span| span.split([':', '#']).next());
            paths.extend(spans.filter(|span| looks_like_file(span)).map(String::from));
        }
        paths
    }

    fn add(&mut self, target: &Target, markdown: &str) {
        match target {
            Target::Section(section) => self.body.extend(section.clone(), items(markdown)),
            Target::Retired => self.retired.extend(items(markdown)),
            Target::Loose => {
                // With no headings, a writer labels its lines: "**Goal:** ship it".
                let mut runs = vec![(Target::Section(Heading::Hypotheses.into()), String::new())];
                let fenced = fences(markdown);
                for line in markdown.lines() {
                    let offset = place_in(markdown, line).start;
                    let in_fence = fenced.iter().any(|fence| fence.bytes.contains(&offset));
                    match labelled(line).filter(|_| !in_fence) {
                        Some((target, rest)) => runs.push((target, format!("{rest}\n"))),
                        None => runs.last_mut().into_iter().for_each(|(_, run)| *run += &format!("{line}\n")),
                    }
                }
                runs.iter().for_each(|(target, run)| self.add(target, run));
            }
        }
    }
}

/// A heading below ours becomes a bold line above its text, or the text itself if it has none.
fn subheading(own_text: &str) -> impl Fn(&str) -> String {
    let stands_alone = own_text.trim().is_empty();
    move |title| if stands_alone { title.to_owned() } else { format!("**{}**", title.trim_matches('*')) }
}

fn items(markdown: &str) -> Vec<Item> {
    Block::split(markdown).iter().map(Item::note).collect()
}

pub fn is_subheading(block: &Block) -> bool {
    let text = block.markdown();
    text.starts_with("**") && text.ends_with("**") && !text.contains('\n')
}

fn meaning(title: &str) -> Option<Target> {
    let cues = Cues::of(title);
    if cues.opens_with(Cue::Retiring) && cues.without(Cue::Retiring).is_empty() {
        return Some(Target::Retired);
    }
    Heading::by_meaning(title).map(|heading| Target::Section(heading.into()))
}

fn labelled(line: &str) -> Option<(Target, &str)> {
    let is_bold_line = line.starts_with("**") && line.trim_end().ends_with("**");
    let (label, rest) = line.split_once([':', '：']).or(is_bold_line.then_some((line, "")))?;
    let target = meaning(label).filter(|_| label.len() < 40 && !line.starts_with([' ', '\t', '>']))?;
    Some((target, rest.trim_start_matches(['*', '_']).trim()))
}

fn looks_like_file(text: &str) -> bool {
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    (1..6).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !text.contains([' ', '(', '*'])
}
