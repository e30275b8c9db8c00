//! The ways in which prose names a section: `§ 2.1`, "Phase 3", `#40` or a title in quotes.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use super::target::Target;
use crate::markdown::Section;
use crate::markdown::file::MarkdownFile;
use crate::text::languages;
use crate::text::words::is_unspaced;

const QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];
/// More would not fit in a reading list.
const LONGEST_RUN: usize = 32;

pub struct Mark<'a> {
    pub bytes: Range<usize>,
    pub name: Name<'a>,
}

pub enum Name<'a> {
    /// What follows `§` or "section": one address, or the two ends of a run.
    Signed(&'a str, Option<&'a str>),
    /// "Phase 3": any word before a number.
    Labelled(&'a str, &'a str),
    Quoted(&'a str),
    /// `#40`, which is a pull request's number unless a file stands beside it.
    Hash(&'a str),
}

impl Name<'_> {
    /// What it names in `doc`. Only beside the file's name may it fit loosely.
    pub fn in_file(&self, doc: &Rc<MarkdownFile>, is_beside: bool) -> Option<Vec<Target>> {
        let outline = &doc.outline;
        let find = |address| outline.find(address).ok();
        let only = |fits: &dyn Fn(&Section) -> bool| {
            let mut fitting = outline.sections.iter().filter(|section| section.level > 1 && fits(section));
            let first = fitting.next()?;
            fitting.all(|other| first.whole.bytes.contains(&other.own.bytes.start)).then_some(first)
        };
        let first = match *self {
            Self::Signed(first, _) => find(first),
            Self::Labelled(kind, number) => only(&|section| section.is_labelled(kind, number))
                .or_else(|| find(number).filter(|_| is_beside && number.contains('.'))),
            Self::Quoted(title) if is_beside => find(title),
            Self::Quoted(title) => only(&|section| section.title == title),
            Self::Hash(number) => find(number).filter(|_| is_beside),
        }?;
        let last = if let Self::Signed(_, Some(last)) = *self { find(last).unwrap_or(first) } else { first };
        let run = outline.sections[first.index..=last.index.max(first.index)].iter();
        let run = run.filter(|section| section.level <= first.level.max(last.level));
        // A heading above the run's last part would bring in the parts after it.
        let run = run.filter(|section| section.whole.bytes.end <= last.whole.bytes.end || section.index == first.index);
        Some(run.take(LONGEST_RUN).map(|section| Target::of_section(doc, section)).collect())
    }
}

pub fn marks(step: &str) -> Vec<Mark<'_>> {
    // The first letter of a word for "section" may be a capital.
    let words = languages::phrases("section words")
        .map(|word| if word.starts_with(is_unspaced) { word } else { &word[word.ceil_char_boundary(1)..] });
    let mut marks: Vec<_> = words
        .chain(["§"])
        .collect::<BTreeSet<_>>()
        .into_iter()
        .flat_map(|sign| step.match_indices(sign))
        .filter(|&(at, sign)| sign == "§" || sign.starts_with(is_unspaced) || step[at + sign.len()..].starts_with(' '))
        .flat_map(|(at, sign)| signed(step, at, sign))
        .collect();
    let others: Vec<_> = numbered(step).chain(quoted(step)).collect();
    let is_new = |other: &Mark| {
        marks.iter().all(|mark| other.bytes.end <= mark.bytes.start || mark.bytes.end <= other.bytes.start)
    };
    let others: Vec<_> = others.into_iter().filter(is_new).collect();
    marks.extend(others);
    marks
}

/// `§ 2.1`, `§ "Open questions"`, `§§ 2.1–2.3` or "sections 2, 4 and 5". Each gets the bytes of the whole phrase.
fn signed<'a>(step: &'a str, at: usize, sign: &str) -> Vec<Mark<'a>> {
    let start = match sign {
        "第" => at,
        "§" => step[..at].trim_end_matches('§').len(),
        _ => step[..at].trim_end_matches(char::is_alphabetic).len(),
    };
    let mut rest = step[at + sign.len()..].trim_start();
    let mut names = Vec::new();
    if let Some((title, after)) = rest.strip_prefix(QUOTES).and_then(|rest| rest.split_once(QUOTES)) {
        names.push(Name::Signed(title, None));
        rest = after;
    } else if has_digit(word(rest)) || (sign == "§" && word(rest).len() > 2) {
        let is_plural = sign == "ections" || (sign == "§" && start < at);
        loop {
            let first = word(rest);
            rest = &rest[first.len()..];
            let to = number_after(rest, &["–", "-", " – ", " to ", " through "]);
            rest = to.map_or(rest, |to| &to[word(to).len()..]);
            names.push(Name::Signed(first, to.map(word)));
            let Some(next) = number_after(rest, &[", and ", ", ", " and "]).filter(|_| is_plural) else { break };
            rest = next;
        }
    }
    names.into_iter().map(|name| Mark { bytes: start..step.len() - rest.len(), name }).collect()
}

fn numbered(step: &str) -> impl Iterator<Item = Mark<'_>> {
    step.match_indices([' ', '#']).filter_map(|(at, sign)| {
        let number = word(number_after(&step[at..], &[sign])?);
        let start = step[..at].trim_end_matches(char::is_alphabetic).len();
        let name = match (sign, &step[start..at]) {
            ("#", "") => Name::Hash(number),
            ("#", _) | (_, "") => return None,
            (_, kind) => Name::Labelled(kind, number),
        };
        Some(Mark { bytes: start..at + 1 + number.len(), name })
    })
}

fn quoted(step: &str) -> impl Iterator<Item = Mark<'_>> {
    let mut quotes = step.match_indices(QUOTES);
    std::iter::from_fn(move || {
        let ((start, opener), (end, closer)) = (quotes.next()?, quotes.next()?);
        Some(Mark { bytes: start..end + closer.len(), name: Name::Quoted(&step[start + opener.len()..end]) })
    })
}

/// The rest of `text`, if it opens with one of `links` and then a digit.
fn number_after<'a>(text: &'a str, links: &[&str]) -> Option<&'a str> {
    links
        .iter()
        .filter_map(|link| text.strip_prefix(link))
        .find(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}

fn word(text: &str) -> &str {
    let end = text.find(|character: char| !character.is_ascii_alphanumeric() && character != '.');
    text[..end.unwrap_or(text.len())].trim_end_matches('.')
}

fn has_digit(word: &str) -> bool {
    word.contains(|character: char| character.is_ascii_digit())
}
