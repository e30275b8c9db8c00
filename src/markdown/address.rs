//! From what a person types to a section.

use std::collections::HashMap;

use super::{Outline, Section, anchor};
use crate::sorting;
use crate::text::languages::WordList;
use crate::text::words::names;

/// Why an address names no one section.
#[derive(Debug, PartialEq, Eq)]
pub enum Miss<'a> {
    /// With up to three sections that come nearest, best first.
    Unknown(Vec<&'a Section>),
    /// With every section that fits.
    Ambiguous(Vec<&'a Section>),
}

/// `FILE#ANCHOR` as its two parts.
pub fn split_address(address: &str) -> (&str, Option<&str>) {
    // An anchor holds no `/`, so `C#/notes.md` is all path.
    match address.rsplit_once('#').filter(|(_, anchor)| !anchor.contains('/') && !anchor.ends_with(".md")) {
        Some((file, anchor)) => (file, Some(anchor).filter(|anchor| !anchor.is_empty())),
        None => (address, None),
    }
}

impl Section {
    /// The number that the title opens with: `2.1` of "§ 2.1. Order", `4b` of "4b) Retry", `A.2` of "A.2 Keys".
    pub fn number(&self) -> Option<&str> {
        number(&self.title)
    }

    /// The id that the title opens with, such as `BL-221`, or `F1` of "Task F1: Schema".
    pub fn id(&self) -> Option<&str> {
        names(&self.title).find(|word| !is_kind(word)).filter(|word| is_id(word))
    }

    /// Also after the section's number, and as the start of a name such as `BL-221-keys`.
    pub fn opens_with_id(&self, id: &str) -> bool {
        let first = names(&self.title).find(|word| !is_kind(word) && word.contains(char::is_alphabetic));
        first.and_then(|word| word.strip_prefix(id)).is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '_']))
    }

    /// Whether the title opens with this word and this number, as "Phase 3: Rollout" does.
    pub fn is_labelled(&self, kind: &str, number: &str) -> bool {
        let mut words = names(&self.title).skip_while(|word| is_number(word));
        [kind, number]
            .iter()
            .all(|wanted| words.next().is_some_and(|word| word.to_lowercase() == wanted.to_lowercase()))
    }

    /// `L120`: an address that every section has, and that shows nothing of its title.
    pub fn line_address(&self) -> String {
        format!("L{}", self.own.lines.start())
    }
}

impl Outline {
    /// The section with this anchor, number, id or title, or the only one that starts so or holds these words.
    /// `L120` is the section that holds line 120.
    pub fn find(&self, address: &str) -> Result<&Section, Miss<'_>> {
        let address = address.trim().trim_start_matches('#').trim_start();
        let wanted_number = number(address).filter(|number| address.trim_end_matches('.').ends_with(number));
        let same = |found: Option<&str>, wanted: &str| found.is_some_and(|found| found.eq_ignore_ascii_case(wanted));
        // Numbers and ids need no anchors, and `2.1` must not fall through to the anchor `21-…` of section 21.
        if let Some(wanted) = wanted_number {
            let by_anchor = || self.choose(|section| self.anchor(section) == address);
            let found = self.choose(|section| same(section.number(), wanted)).or_else(by_anchor);
            let by_word = || self.choose(|section| names(&section.title).any(|word| word == wanted));
            return found.or_else(by_word).unwrap_or_else(|| Err(self.nearest(address)));
        }
        let slug = anchor::slug(address);
        let exact = || self.choose(|section| self.anchor(section) == address.to_lowercase());
        let in_html = || {
            let (_, at) = self.html_anchors.iter().find(|(name, _)| name == address)?;
            // Such an anchor usually stands just above the heading that it names.
            let next = self.sections.iter().find(|section| section.body_start > *at);
            next.filter(|next| *next.own.lines.start() <= self.line_at(*at) + 2).or(self.section_at(*at)).map(Ok)
        };
        let found = exact().or_else(in_html).or_else(|| self.choose(|section| same(section.id(), address)));
        let found = found.or_else(|| self.choose(|section| same(Some(&section.title), address)));
        let by_line = || self.at_line(address.strip_prefix('L')?.parse().ok()?).map(Ok);
        let found = found.or_else(by_line);
        let loosely = || {
            let wanted = squeezed(&slug);
            let anchors: Vec<_> = self.sections.iter().map(|section| squeezed(self.anchor(section))).collect();
            // `BL-22` is no prefix of `BL-221`.
            let ends_well = |rest: &str| !is_id(address) || !rest.starts_with(|next: char| next.is_ascii_digit());
            let opens = |anchor: &str| anchor.strip_prefix(&wanted).is_some_and(ends_well);
            let holds = |anchor: &str| anchor.match_indices('-').any(|(at, _)| opens(&anchor[at + 1..]));
            (self.choose(|section| anchors[section.index] == wanted))
                .or_else(|| self.choose(|section| opens(&anchors[section.index])))
                .or_else(|| self.choose(|section| holds(&anchors[section.index])))
                .filter(|_| !wanted.is_empty())
        };
        found.or_else(loosely).unwrap_or_else(|| Err(self.nearest(address)))
    }

    /// For each section, something short that [`Self::find`] takes for it: its id, its number, or the start of its anchor.
    pub fn short_addresses(&self) -> Vec<String> {
        let mut uses = HashMap::<String, usize>::new();
        let labels = self.sections.iter().filter_map(|section| section.id().or(section.number()));
        for name in labels.chain(self.anchors().map(|(anchor, _)| anchor)) {
            *uses.entry(name.to_lowercase()).or_default() += 1;
        }
        let mut sorted: Vec<_> = self.sections.iter().map(|section| squeezed(self.anchor(section))).collect();
        sorted.sort_unstable();
        let opens_one = |prefix: &str| {
            let first = sorted.partition_point(|anchor| anchor.as_str() < prefix);
            !uses.contains_key(prefix) && !sorted.get(first + 1).is_some_and(|next| next.starts_with(prefix))
        };
        let address = |section: &Section| {
            let anchor = self.anchor(section);
            let label = section.id().or(section.number()).filter(|label| uses[&label.to_lowercase()] == 1);
            let tidy = squeezed(anchor);
            let mut prefixes = tidy.match_indices('-').filter(|(at, _)| *at >= 20).map(|(at, _)| &tidy[..at]);
            match label.or_else(|| prefixes.find(|prefix| anchor.len() > 32 && opens_one(prefix))) {
                Some(short) => short.to_owned(),
                None if anchor.is_empty() || is_number(anchor) => section.line_address(),
                None => anchor.to_owned(),
            }
        };
        self.sections.iter().map(address).collect()
    }

    fn at_line(&self, line: usize) -> Option<&Section> {
        self.sections.iter().find(|section| section.own.lines.contains(&line))
    }

    /// `None` when nothing fits. A section stands for those inside it that fit too.
    fn choose(&self, fits: impl Fn(&Section) -> bool) -> Option<Result<&Section, Miss<'_>>> {
        let fitting: Vec<_> = self.sections.iter().filter(|section| fits(section)).collect();
        let (first, last) = (*fitting.first()?, fitting.last()?);
        let is_one = first.whole.bytes.contains(&last.own.bytes.start) && (first.level > 1 || fitting.len() == 1);
        Some(if is_one { Ok(first) } else { Err(Miss::Ambiguous(fitting)) })
    }

    fn nearest(&self, address: &str) -> Miss<'_> {
        let wanted: String = anchor::slug(address).chars().take(80).collect();
        let likeness = |section: &Section| {
            let opening: String = self.anchor(section).chars().take(wanted.chars().count() + 2).collect();
            // `221`, `bl221` and `BL-0221` all mean `BL-221`.
            let has_serial = serial(address).is_some() && section.id().and_then(serial) == serial(address);
            strsim::jaro_winkler(&wanted, &opening)
                + strsim::sorensen_dice(&wanted, self.anchor(section))
                + if has_serial { 2.0 } else { 0.0 }
        };
        let mut scored: Vec<_> = self.sections.iter().map(|section| (likeness(section), section)).collect();
        sorting::by(&mut scored, |a, b| b.0.total_cmp(&a.0));
        Miss::Unknown(scored.into_iter().take(3).map(|(_, section)| section).collect())
    }
}

fn number(title: &str) -> Option<&str> {
    let mut words = names(title).skip_while(|word| word.eq_ignore_ascii_case("section"));
    let word = words.next()?;
    let is_count = |part: &str| {
        let digits = part.strip_suffix(|last: char| last.is_ascii_lowercase()).unwrap_or(part);
        (1..=3).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    let counts = match word.split_once('.') {
        Some((letter, rest)) if letter.len() == 1 && letter.bytes().all(|byte| byte.is_ascii_uppercase()) => rest,
        _ => word,
    };
    counts.split('.').all(is_count).then_some(word)
}

/// The number that ends an id.
fn serial(id: &str) -> Option<u32> {
    id.trim_start_matches(|character: char| !character.is_ascii_digit()).parse().ok()
}

/// A word that only says what kind of entry an id stands for.
fn is_kind(word: &str) -> bool {
    static KINDS: WordList = WordList::named("kinds of entry");
    KINDS.has(word)
}

fn is_number(word: &str) -> bool {
    number(word) == Some(word)
}

pub(super) fn is_id(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic())
        && word.contains(|character: char| character.is_ascii_digit())
        && word.chars().all(|character| character.is_ascii_alphanumeric() || "-._".contains(character))
}

/// Dropped punctuation and emoji leave runs of hyphens that nobody types.
fn squeezed(anchor: &str) -> String {
    let words = anchor.split(['-', '\u{fe0f}']).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-")
}
