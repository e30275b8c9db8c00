//! Which of a document's parts a pickup shows, and how much of each.

use std::collections::HashSet;

use crate::document::Heading;
use crate::foreign::{Foreign, Part, Standing, cut, retires};
use crate::markdown::Outline;
use crate::text::dates::date_in;
use crate::text::prose;
use crate::text::sentences::clauses;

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

    for group in
        order.chunk_by_mut(|&a, &b| (parts[a].standing, parts[a].heading) == (parts[b].standing, parts[b].heading))
    {
        if parts[group[0]].heading == Some(Heading::Decisions) {
            let texts: Vec<_> = group.iter().map(|&index| parts[index].text.as_str()).collect();
            let current: Vec<_> = current_first(&texts).into_iter().map(|place| group[place]).collect();
            group.copy_from_slice(&current);
        }
    }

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
                let space = share.min(room.saturating_sub(title)).saturating_add(had);
                let longer = match Shown::of(&part.text, space) {
                    opening if !opening.is_whole && part.heading == Some(Heading::Decisions) => {
                        Shown::of_current(&part.text, space).unwrap_or(opening)
                    }
                    opening => opening,
                };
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

/// The places of `entries`: the newest first, and last those that are struck through or superseded. A list grows at
/// its end, unless its dates or numbers fall.
fn current_first(entries: &[&str]) -> Vec<usize> {
    fn opening(entry: &str) -> &str {
        let line = entry.lines().next().unwrap_or_default().trim_start_matches(|first: char| first.is_ascii_digit());
        line.strip_prefix(". ").unwrap_or(entry.lines().next().unwrap_or_default())
    }
    fn falls<T: Ord>(entries: &[&str], key: impl Fn(&str) -> Option<T>) -> Option<bool> {
        let keys: Vec<_> = entries.iter().filter_map(|entry| key(opening(entry))).collect();
        (keys.len() * 2 > entries.len()).then(|| keys.first() > keys.last())
    }
    let number =
        |line: &str| line.split(|next: char| !next.is_ascii_digit()).find_map(|digits| digits.parse::<u32>().ok());
    let mut places: Vec<_> = (0..entries.len()).collect();
    if falls(entries, date_in).or_else(|| falls(entries, number)) != Some(true) {
        places.reverse();
    }
    let is_retired =
        |entry: &str| opening(entry).contains("~~") || entry.lines().take(4).flat_map(clauses).any(retires);
    places.sort_by_cached_key(|&place| is_retired(entries[place]));
    places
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

/// The items of the lists in `text` or else the rows of its tables, and what stands before the first.
fn list_entries(text: &str) -> Option<(&str, Vec<&str>)> {
    let mut entries: Vec<_> = Outline::of(text).items.into_iter().map(|item| text[item].trim_end()).collect();
    if entries.is_empty() {
        entries = text.lines().filter(|line| line.starts_with('|')).skip(2).collect();
    }
    Some((&text[..entries.first()?.as_ptr().addr() - text.as_ptr().addr()], entries))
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

    /// Of a list or a table that is too long, what leads up to it and its current entries, in their own order.
    fn of_current(text: &str, room: usize) -> Option<Self> {
        let (lead, entries) = list_entries(text)?;
        let lead = prose::quoted(lead.trim_end());
        let mut left = room.checked_sub(lead.len() + "\n> …\n\n".len())?;
        let fits = |&place: &usize| {
            left.checked_sub(prose::quoted(entries[place]).len() + 1).map(|rest| left = rest).is_some()
        };
        let mut kept: Vec<_> = current_first(&entries).into_iter().take_while(fits).collect();
        kept.sort_unstable();
        let quotes: Vec<_> = kept.iter().map(|&place| prose::quoted(entries[place])).collect();
        (!quotes.is_empty()).then(|| Self { quote: format!("{lead}\n> …\n{}", quotes.join("\n")), is_whole: false })
    }

    /// With the blank line after it.
    fn cost(&self) -> usize {
        if self.quote.is_empty() { 0 } else { self.quote.len() + 2 }
    }
}
