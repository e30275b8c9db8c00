//! Joins what was gathered to what the notes say: the notes lead, and can settle or retire what was inherited.

use std::collections::HashSet;

use super::finding::Finding;
use crate::document::{Body, Heading, Item, ItemKind, Section, Source};
use crate::markdown::State;
use crate::text::words::normalised;
use crate::timeline::rules::Reversals;

/// Fewer letters than this would match too much.
const SHORTEST_MATCH: usize = 6;

/// Adds to `noted` what it does not say, settle or retire. Gives the rules that were retired.
pub fn merge(noted: &mut Body, mut gathered: Body, retired: &[Item], findings: &mut Vec<Finding>) -> Vec<String> {
    let mut noted_rules = Reversals::default();
    noted.items(Heading::Constraints).iter().for_each(|rule| noted_rules.add(&rule.statement_text()));
    gathered.retain(|section, item| match section {
        Section::Known(Heading::Unresolved) => {
            item.check().is_some() || !is_settled_by(item, noted.items(Heading::Completed))
        }
        Section::Known(Heading::OpenDecisions) => !is_settled_by(item, noted.items(Heading::Decisions)),
        // An agent's notes replace what earlier notes laid down. The person's own rule goes only by name.
        Section::Known(Heading::Constraints) => {
            item.source != Source::Notes || !noted_rules.reverse_after(&item.statement_text(), item.question.as_deref())
        }
        _ => true,
    });
    let retired_rules = retired.iter().flat_map(|line| retire(line, &mut gathered, noted, findings)).collect();
    append_new(noted, gathered);
    retired_rules
}

fn retire(line: &Item, gathered: &mut Body, noted: &mut Body, findings: &mut Vec<Finding>) -> Vec<String> {
    let (mut gone, mut rules) = (Vec::new(), Vec::new());
    gathered.retain(|section, item| {
        let matches = may_retire(section, item) && retires(line, item);
        gone.extend(matches.then(|| item.clone()));
        !matches
    });
    for rule in gone.iter().filter(|item| item.kind == ItemKind::Rule) {
        // The person's own rule must not vanish without a trace.
        let trace = Item::statement("The notes retired a rule of the person's");
        noted.push(Heading::SessionState, Item { pointer: rule.pointer.clone(), ..trace });
        rules.push(rule.text.clone());
    }
    findings.extend(gone.iter().map(|item| Finding::Retired { text: item.statement_text() }));
    findings.extend(gone.is_empty().then(|| Finding::NothingRetired { text: line.statement_text() }));
    // A line that says more than the item did gives a reason, which is worth keeping.
    if !is_among(line, &gone) {
        noted.push(
            Heading::SessionState,
            Item::statement(format!("The notes list as retired: {}", line.statement_text())),
        );
    }
    rules
}

/// What this session's own checks showed is evidence, which no note can take away.
fn may_retire(section: &Section, item: &Item) -> bool {
    match section {
        Section::Known(Heading::Requests | Heading::Verify) => false,
        Section::Known(Heading::Constraints) => true,
        _ => item.pointers().all(|pointer| pointer.handoff.is_some()),
    }
}

/// Whether a line under `Retired` quotes `item`, in whole or in part.
pub fn retires(line: &Item, item: &Item) -> bool {
    let command = item.check().map(|check| normalised(&check.command));
    command
        .into_iter()
        .chain([item.words()])
        .any(|words| covers(&words, &line.words()) || covers(&line.words(), &words))
}

/// Whether one of `settled` is the open `item` itself, with at most its evidence after it. "Deploy is
/// still blocked" holds the words of "Deploy", and settles nothing.
pub fn is_settled_by(item: &Item, settled: &[Item]) -> bool {
    let bare = |item: &Item| {
        let text = item.clone().with_pointers(|_| None).statement_text();
        let text = text.split_once(']').filter(|_| State::of_box(&text).is_some()).map_or(&*text, |(_, rest)| rest);
        normalised(text.rsplit_once(" (").filter(|_| !item.citations().is_empty()).map_or(text, |(fact, _)| fact))
    };
    settled.iter().any(|other| bare(other) == bare(item))
}

/// Whether one of `others` says what `item` says.
pub fn is_among(item: &Item, others: &[Item]) -> bool {
    Statements::of(others).include(item)
}

/// The words of some items, for asking about many others.
pub struct Statements(HashSet<String>);

impl Statements {
    pub fn of<'a>(items: impl IntoIterator<Item = &'a Item>) -> Self {
        Self(items.into_iter().map(Item::words).collect())
    }

    pub fn include(&self, item: &Item) -> bool {
        let wanted = item.words();
        self.0.contains(&wanted) || self.0.iter().any(|other| covers(other, &wanted))
    }
}

/// A narrower rule holds the words of a wider one, so only its equal stands for a rule. Nothing stands for a check but that check.
fn append_new(body: &mut Body, gathered: Body) {
    for (section, items) in gathered.sections() {
        let are_rules = *section == Heading::Constraints.into();
        // The same words may point at different things.
        let words_of = |item: &Item| item.words() + item.question.as_deref().filter(|_| are_rules).unwrap_or_default();
        let mut said: Vec<_> = body.items(section.clone()).iter().map(words_of).collect();
        let mut checks = HashSet::new();
        for item in items {
            let is_new = match &item.kind {
                ItemKind::Check(check) => checks.insert(check.line()),
                ItemKind::Command { .. } => true,
                _ => {
                    let words = words_of(item);
                    let is_new = !said.iter().any(|earlier| *earlier == words || !are_rules && covers(earlier, &words));
                    said.push(words);
                    is_new
                }
            };
            body.extend(section.clone(), is_new.then(|| item.clone()));
        }
    }
}

fn covers(whole: &str, part: &str) -> bool {
    let at_word_ends = |(start, _): (usize, &str)| {
        let is_edge = |neighbour: Option<char>| neighbour.is_none_or(|letter| !letter.is_ascii_alphanumeric());
        is_edge(whole[..start].chars().next_back()) && is_edge(whole[start + part.len()..].chars().next())
    };
    part.len() >= SHORTEST_MATCH && whole.match_indices(part).any(at_word_ends)
}
