//! A document's parts as stretches for the packer, and the quotes of those that it admits.

use std::ops::Range;

use crate::document::Heading;
use crate::foreign::{Foreign, Part, Standing, retires};
use crate::markdown::Outline;
use crate::select::{self, Claim};
use crate::sorting;
use crate::text::dates::date_in;
use crate::text::prose;
use crate::text::sentences::clauses;
use crate::text::words::numbers;

/// A shorter opening of a part says too little to be worth its title.
const SHORTEST_STRETCH: usize = 240;
const LONGEST_STRETCH: usize = 720;
const GAP: &str = "> …";

/// What a pickup shows of one part.
#[derive(Clone, Default)]
pub struct Quote {
    pub text: String,
    pub is_whole: bool,
}

/// By part. Together with a title for each heading, they take at most `room` bytes.
pub fn within(foreign: &Foreign, room: usize) -> Vec<Quote> {
    let parts = &foreign.parts;
    let size: usize = parts.iter().map(|part| part.text.len()).sum();
    // A long thread is entered by its entry block: the rest is one `docs read` away.
    let candidates = foreign.entry_block().filter(|_| size > room / 2).unwrap_or(parts.len());
    let mut order: Vec<_> = (0..candidates).filter(|&index| !parts[index].text.is_empty()).collect();
    sorting::by_key(&mut order, |&index| (place(&parts[index]), parts[index].heading));
    let queues: Vec<_> =
        order.chunk_by(|&a, &b| title(&parts[a]) == title(&parts[b])).map(|it| queue(parts, it, room)).collect();
    let claims = |queue: &Vec<(usize, Range<usize>)>| {
        let claim = |before: &mut usize, (index, bytes): &(usize, Range<usize>)| {
            let Part { heading, standing, .. } = parts[*index];
            *before += bytes.len();
            Some(Claim::of_foreign(heading, standing == Standing::Current, *before - bytes.len(), bytes.len()))
        };
        queue.iter().scan(0, claim).collect()
    };
    let (mut kept, mut next) = (vec![Vec::<Range<usize>>::new(); parts.len()], vec![0; queues.len()]);
    select::fill(&queues.iter().map(claims).collect::<Vec<_>>(), room, |section, place, room| {
        // A section ends at the first stretch that does not fit, so that nothing is torn from what leads up to it.
        let (index, bytes) = queues[section].get(place).filter(|_| place == next[section])?;
        let part = &parts[*index];
        let heading = if place == 0 { title(part).len() + "\n## \n".len() } else { 0 };
        let frame = match kept[*index].last() {
            Some(last) if last.end == bytes.start => 0,
            _ => GAP.len() + "\n\n\n".len(),
        };
        let cost =
            Some(heading + frame + prose::quoted(&part.text[bytes.clone()]).len() + 1).filter(|it| *it <= room)?;
        kept[*index].push(bytes.clone());
        next[section] += 1;
        Some(cost)
    });
    parts.iter().zip(kept).map(|(part, kept)| quote(&part.text, kept)).collect()
}

/// The stretches of one section's parts, as far as `room` could hold them. Of decisions, the current ones come first.
fn queue(parts: &[Part], section: &[usize], room: usize) -> Vec<(usize, Range<usize>)> {
    let has_decisions = title(&parts[section[0]]) == Heading::Decisions.title();
    let texts: Vec<_> = section.iter().map(|&index| parts[index].text.as_str()).collect();
    let order = if has_decisions { current_first(&texts) } else { (0..texts.len()).collect() };
    let of_part = |place: usize| {
        let text = texts[place];
        let starts: Vec<_> =
            [vec![0], if has_decisions { entry_starts(text) } else { Vec::new() }, vec![text.len()]].concat();
        let entries: Vec<_> = starts.windows(2).skip(1).map(|pair| &text[pair[0]..pair[1]]).collect();
        let order = std::iter::once(0).chain(current_first(&entries).into_iter().map(|entry| entry + 1));
        order.flat_map(move |at| stretches(text, starts[at]..starts[at + 1])).map(move |bytes| (section[place], bytes))
    };
    let mut queued = 0;
    let may_fit = |(_, bytes): &(usize, Range<usize>)| {
        queued += bytes.len();
        queued <= room
    };
    order.into_iter().flat_map(of_part).take_while(may_fit).collect()
}

/// Where the items of the lists in `text` begin, or else the rows of its tables.
fn entry_starts(text: &str) -> Vec<usize> {
    let items: Vec<_> = Outline::of(text).items.into_iter().map(|item| item.start).collect();
    let rows = || text.match_indices("\n|").map(|(newline, _)| newline + 1).skip(2).collect();
    if items.is_empty() { rows() } else { items }
}

/// Each ends before a line that goes on no wrapped one. Failing that it ends with any line, or with a word.
fn stretches(text: &str, mut rest: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let most = &text[rest.start..text.floor_char_boundary(rest.end.min(rest.start + LONGEST_STRETCH))];
        let ends = |mark| most.match_indices(mark).map(|(at, _)| at + 1).filter(|&end| end >= SHORTEST_STRETCH);
        let is_break =
            |&end: &usize| !most[end..].starts_with(|next: char| next.is_lowercase() || next == ' ' || next == '\n');
        let forced = || ends('\n').next_back().or_else(|| ends(' ').next_back()).filter(|_| most.len() < rest.len());
        let length = ends('\n').find(is_break).or_else(forced).unwrap_or(most.len());
        rest.start += length;
        (length > 0).then(|| rest.start - length..rest.start)
    })
}

fn quote(text: &str, mut kept: Vec<Range<usize>>) -> Quote {
    sorting::by_key(&mut kept, |bytes| bytes.start);
    let runs = kept.chunk_by(|one, next| one.end == next.start).map(|run| &text[run[0].start..run[run.len() - 1].end]);
    let mut quotes: Vec<_> = runs.map(prose::quoted).collect();
    quotes.extend(kept.last().filter(|last| last.end < text.len()).map(|_| String::new()));
    Quote {
        text: quotes.join(&format!("\n{GAP}\n")).trim_end().into(),
        is_whole: kept.iter().map(Range::len).sum::<usize>() == text.len(),
    }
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
    let number = |line: &str| numbers::<u32>(line).next();
    let mut places: Vec<_> = (0..entries.len()).collect();
    if falls(entries, date_in).or_else(|| falls(entries, number)) != Some(true) {
        places.reverse();
    }
    let is_retired =
        |entry: &str| opening(entry).contains("~~") || entry.lines().take(4).flat_map(clauses).any(retires);
    sorting::by_key(&mut places, |&place| is_retired(entries[place]));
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

/// Parts of one title stand together, in the order of our documents.
pub fn place(part: &Part) -> (Standing, bool, Option<Heading>) {
    match part.heading {
        _ if part.standing != Standing::Current => (part.standing, true, None),
        Some(Heading::NextAction) => (part.standing, false, Some(Heading::Unresolved)),
        heading => (part.standing, heading.is_none(), heading),
    }
}
