//! Which of a document's parts a pickup shows, and how much of each.

use std::collections::HashSet;

use crate::document::Heading;
use crate::foreign::{Foreign, Part, Standing, cut};
use crate::text::prose;

/// When room is short, the earlier ones are kept. `None` stands for sections of no known meaning.
const PRIORITY: [Option<Heading>; 12] = [
    Some(Heading::Goal),
    Some(Heading::Constraints),
    Some(Heading::NextAction),
    Some(Heading::Unresolved),
    Some(Heading::OpenDecisions),
    Some(Heading::SessionState),
    Some(Heading::Files),
    Some(Heading::FailedAttempts),
    Some(Heading::Verify),
    Some(Heading::Decisions),
    Some(Heading::DurableContext),
    None,
];

/// What each heading gets before any gets more, so that one long section does not push out all others.
const FIRST_SHARE: usize = 1_200;
/// A shorter opening of a part says too little to be worth its title.
const LEAST: usize = 240;

/// The quoted opening of each part. Together with a title for each heading, they take at most `room` bytes.
pub fn share(foreign: &Foreign, mut room: usize) -> Vec<Shown> {
    let parts = &foreign.parts;
    let size: usize = parts.iter().map(|part| part.text.len()).sum();
    // A long thread is entered by its entry block: the rest is one `docs read` away.
    let candidates = foreign.entry_block().filter(|_| size > room / 2).unwrap_or(parts.len());
    let mut order: Vec<_> = (0..candidates).filter(|&index| !parts[index].text.is_empty()).collect();
    let rank = |part: &Part| PRIORITY.iter().position(|&heading| heading == part.heading).unwrap_or(PRIORITY.len());
    order.sort_by_key(|&index| (parts[index].standing, rank(&parts[index])));

    let mut shown = vec![Shown::default(); parts.len()];
    let mut titled = HashSet::new();
    for most in [FIRST_SHARE, usize::MAX] {
        for group in
            order.chunk_by(|&a, &b| (parts[a].standing, parts[a].heading) == (parts[b].standing, parts[b].heading))
        {
            let is_current = parts[group[0]].standing == Standing::Current;
            let mut share = if is_current || most == usize::MAX { most } else { 0 };
            for &index in group {
                let (part, had) = (&parts[index], shown[index].cost());
                let title = if titled.contains(&title(part)) { 0 } else { title(part).len() + "\n## \n".len() };
                let longer = Shown::of(&part.text, share.min(room.saturating_sub(title)).saturating_add(had));
                if let Some(more @ 1..) = longer.cost().checked_sub(had) {
                    titled.insert(self::title(part));
                    (room, share) = (room - more - title, share - more);
                    shown[index] = longer;
                }
                if !shown[index].is_whole {
                    break;
                }
            }
        }
    }
    shown
}

/// The heading of ours under which `part` is shown.
pub fn title(part: &Part) -> &'static str {
    match part.heading {
        _ if part.standing != Standing::Current => "Earlier entries and templates",
        Some(Heading::NextAction) => Heading::Unresolved.title(),
        Some(Heading::VerifiedFacts) => "Claims (unverified)",
        Some(heading) => heading.title(),
        None => "Other sections",
    }
}

#[derive(Clone, Default)]
pub struct Shown {
    pub quote: String,
    pub is_whole: bool,
}

impl Shown {
    /// Whole lines where they fit; a long first paragraph is cut within its line.
    fn of(text: &str, room: usize) -> Self {
        const CUT: &str = "\n> …";
        let mut quote = String::new();
        for line in text.lines() {
            let left = room.saturating_sub(quote.len() + CUT.len() + "> \n\n".len());
            if line.len() > left {
                match left >= LEAST {
                    true => quote.push_str(&prose::quoted(&cut(line, left))),
                    false if quote.len() < LEAST => return Self::default(),
                    false => quote.push_str(CUT.trim_start()),
                }
                return Self { quote, is_whole: false };
            }
            quote.push_str(format!("> {line}").trim_end());
            quote.push('\n');
        }
        quote.pop();
        Self { quote, is_whole: true }
    }

    /// With the blank line after it.
    fn cost(&self) -> usize {
        if self.quote.is_empty() { 0 } else { self.quote.len() + 2 }
    }
}
