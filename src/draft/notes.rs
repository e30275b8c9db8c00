//! An agent's notes: Markdown under the document's headings or their synonyms. No text of them is lost.

use super::finding::Finding;
use super::inheritance::checked_command;
use crate::document::citation::Citation;
use crate::document::{Body, Heading, Item, Section, marks, words};
use crate::error::{Error, Result};
use crate::markdown::{FrontMatter, Outline};
use crate::text::prose;

/// Fewer letters than this would match too much.
const SHORTEST_MATCH: usize = 6;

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
        let outline = Outline::of(&text);
        let mut notes = Self::default();
        let front_matter = FrontMatter::of(&text).map(|front_matter| prose::fenced("yaml", front_matter.yaml));
        notes.body.extend(Heading::SessionState, Item::split(&front_matter.unwrap_or_default()));
        notes.add(&Target::Loose, outline.preamble.of(&text));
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
                (None, None) if section.index == 0 && (section.level == 1 || words(&title).starts_with("handoff")) => {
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
            notes.body.take(Heading::Completed).into_iter().partition(|item| item.text().starts_with("[ ] "));
        notes.body.extend(Heading::Completed, done);
        notes.body.extend(Heading::Unresolved, open);
        match notes.body.items(Heading::NextAction).iter().filter(|item| item.is_bullet()).count() {
            0 | 1 => Ok(notes),
            count => Err(Error::new(format!("the notes give {count} next actions, and a handoff has exactly one"))
                .hint("keep the first under `## Next action`, and move the others under `## Unresolved work`")),
        }
    }

    /// The files that the notes cite or put in code spans.
    pub fn named_paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for text in self.body.all_items().filter(|item| item.code().is_none()).map(Item::markdown) {
            paths.extend(Citation::all_in(text).into_iter().filter_map(|citation| match citation {
                Citation::File(place) => Some(place.path),
                _ => None,
            }));
            let spans = text.split('`').skip(1).step_by(2).filter_map(|span| span.split([':', '#']).next());
            paths.extend(spans.filter(|span| looks_like_file(span)).map(String::from));
        }
        paths
    }

    fn add(&mut self, target: &Target, markdown: &str) {
        match target {
            Target::Section(section) => self.body.extend(section.clone(), Item::split(markdown)),
            Target::Retired => self.retired.extend(Item::split(markdown)),
            Target::Loose => {
                // With no headings, a writer labels its lines: "**Goal:** ship it".
                let mut runs = vec![(Target::Section(Heading::Hypotheses.into()), String::new())];
                let mut in_fence = false;
                for line in markdown.lines() {
                    in_fence ^= line.trim_start().starts_with("```");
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

pub fn is_subheading(item: &Item) -> bool {
    let text = item.markdown();
    text.starts_with("**") && text.ends_with("**") && !text.contains('\n')
}

fn meaning(title: &str) -> Option<Target> {
    let words = words(title);
    let is_filler = |word: &&str| {
        ["items", "constraints", "decisions", "holds", "true", "applies", "apply", "valid"].contains(word)
    };
    let bare: Vec<_> = words.split(' ').filter(|word| !is_filler(word)).collect();
    let retires = matches!(bare[..], ["retired" | "retire" | "obsolete"] | ["no", "longer"]);
    if retires {
        Some(Target::Retired)
    } else {
        Heading::by_meaning(title).map(|heading| Target::Section(heading.into()))
    }
}

fn labelled(line: &str) -> Option<(Target, &str)> {
    let is_bold_line = line.starts_with("**") && line.trim_end().ends_with("**");
    let (label, rest) = line.split_once([':', '：']).or(is_bold_line.then_some((line, "")))?;
    let target = meaning(label).filter(|_| label.len() < 40 && !line.starts_with([' ', '\t', '>']))?;
    Some((target, rest.trim_start_matches(['*', '_']).trim()))
}

/// Notes are often wrapped whole in a fence.
pub(super) fn unwrapped(text: &str) -> String {
    let inside = text.trim().strip_suffix("```").and_then(|text| text.split_once('\n')).filter(|(first, _)| {
        matches!(first.trim_start_matches('`').trim(), "markdown" | "md") && first.starts_with("```")
    });
    inside.map_or(text, |(_, inside)| inside.trim_end_matches('`')).to_owned()
}

fn looks_like_file(text: &str) -> bool {
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    (1..6).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !text.contains([' ', '(', '*'])
}

/// Takes out of `gathered` what the notes retire or list as completed or decided.
pub fn retire(gathered: &mut Body, retired: &[Item], noted: &mut Body, findings: &mut Vec<Finding>) {
    gathered.revise(|section, item| {
        let is_settled = match section {
            Section::Known(Heading::Unresolved) => {
                checked_command(&item).is_none() && is_settled_by(&item, noted.items(Heading::Completed))
            }
            Section::Known(Heading::OpenDecisions) => is_settled_by(&item, noted.items(Heading::Decisions)),
            _ => false,
        };
        (!is_settled).then_some(item)
    });
    for line in retired {
        let mut gone = Vec::new();
        gathered.revise(|section, item| {
            let matches = may_retire(section, &item) && retires(line, &item);
            if matches && *section == Heading::Constraints.into() {
                // The person's own rule must not vanish without a trace.
                let trace = item
                    .pointers()
                    .last()
                    .map(|pointer| format!("The notes retired a rule of the person's [{pointer}]."));
                noted.extend(Heading::SessionState, trace.as_deref().map(Item::bullet));
            }
            gone.extend(matches.then(|| item.clone()));
            (!matches).then_some(item)
        });
        findings.extend(gone.iter().map(|item| Finding::Retired { text: item.text() }));
        if gone.is_empty() {
            findings.push(Finding::NothingRetired { text: line.text() });
        }
        // A line that says more than the item did gives a reason, which is worth keeping.
        if !is_among(line, &gone) {
            noted.push(Heading::SessionState, Item::bullet(&format!("The notes list as retired: {}", line.text())));
        }
    }
}

/// What this session's own checks showed is evidence, which no note can take away.
fn may_retire(section: &Section, item: &Item) -> bool {
    let is_own = item.pointers().any(|pointer| pointer.handoff.is_none());
    match section {
        Section::Known(Heading::Requests | Heading::Verify) => false,
        Section::Known(Heading::Constraints) => true,
        _ => !is_own,
    }
}

/// Whether a line under `Retired` quotes `item`, in whole or in part.
pub fn retires(line: &Item, item: &Item) -> bool {
    covers(&gist(item), &gist(line)) || covers(&gist(line), &gist(item))
}

/// Whether one of `settled` is the open `item` itself, with at most its evidence after it. "Deploy is
/// still blocked" holds the words of "Deploy", and settles nothing.
pub fn is_settled_by(item: &Item, settled: &[Item]) -> bool {
    let bare = |item: &Item| {
        let text = item.text();
        let text = text.trim_start_matches("[ ] ").trim_start_matches("[x] ");
        gist(&Item::bullet(
            text.rsplit_once(" (").filter(|_| !Citation::all_in(text).is_empty()).map_or(text, |(fact, _)| fact),
        ))
    };
    settled.iter().any(|other| bare(other) == bare(item))
}

/// Whether one of `others` says what `item` says.
pub fn is_among(item: &Item, others: &[Item]) -> bool {
    let wanted = gist(item);
    others.iter().map(gist).any(|other| other == wanted || covers(&other, &wanted))
}

/// Adds what `body` does not say yet. A narrower rule holds the words of a wider one, so only its equal stands for a rule.
pub fn append_new(body: &mut Body, gathered: Body) {
    for (section, items) in gathered.sections() {
        let mut said: Vec<_> = body.items(section.clone()).iter().map(gist).collect();
        let are_rules = *section == Heading::Constraints.into();
        for item in items {
            let gist = if *section == Heading::Requests.into() { None } else { Some(gist(item)) };
            if gist
                .as_ref()
                .is_none_or(|gist| !said.iter().any(|earlier| earlier == gist || !are_rules && covers(earlier, gist)))
            {
                said.extend(gist);
                body.push(section.clone(), item.clone());
            }
        }
    }
}

/// An item's words, less the labels that a draft puts around the person's and the agent's.
fn gist(item: &Item) -> String {
    let words = item.words();
    let bare = words.strip_prefix("todo ").unwrap_or(&words);
    let bare = bare.rsplit_once(marks::REJECTING).map_or(bare, |(reason, _)| reason);
    bare.strip_suffix("in progress").unwrap_or(bare).trim().to_owned()
}

fn covers(whole: &str, part: &str) -> bool {
    let at_word_ends = |(start, _): (usize, &str)| {
        let is_edge = |neighbour: Option<char>| neighbour.is_none_or(|letter| !letter.is_ascii_alphanumeric());
        is_edge(whole[..start].chars().next_back()) && is_edge(whole[start + part.len()..].chars().next())
    };
    part.len() >= SHORTEST_MATCH && whole.match_indices(part).any(at_word_ends)
}
