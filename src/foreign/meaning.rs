//! Which [`Heading`] a title means, in twelve languages.
//!
//! `text/languages` lists the titles. One matches as a whole, once its numbering, decoration, qualifiers and trailing
//! remark are gone: "Next steps" is a next action, while "Next.js upgrade" and "Previous next steps" are not.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::document::Heading;
use crate::text::languages::{FILES, WordList, phrases, sections};
use crate::text::words::{is_boundary, normalised};

/// Keyed without spaces, which writers of "to do" and "다음 할 일" place as they like.
static TITLES: LazyLock<HashMap<String, Heading>> =
    LazyLock::new(|| titles().map(|(title, heading)| (key(title), heading)).collect());

fn titles() -> impl Iterator<Item = (&'static str, Heading)> {
    FILES
        .iter()
        .flat_map(|(_, file)| sections(file))
        .filter_map(|(name, titles)| {
            let heading = Heading::titled(name.strip_prefix("title: ")?)?;
            Some(titles.map(move |title| (title, heading)))
        })
        .flatten()
}

static QUALIFIERS: LazyLock<Vec<String>> = LazyLock::new(|| phrases("title qualifiers").map(normalised).collect());

const REMARK_OPENERS: [&str; 13] = ["(", "（", "[", "【", ":", "：", "—", "–", " - ", " -- ", ", ", " · ", "→"];
static CONJUNCTIONS: WordList = WordList::named("conjunctions");

/// No title is longer, its remark aside.
const LONGEST: usize = 160;

impl Heading {
    /// The heading that `title` means: ours, or an obvious synonym. `title` may still hold its Markdown.
    pub fn by_meaning(title: &str) -> Option<Self> {
        if let Some(ours) = Self::titled(title) {
            return Some(ours);
        }
        let title = unnumbered(title).to_lowercase();
        let name = before_any(&title, REMARK_OPENERS);
        whole(&title).or_else(|| whole(name)).or_else(|| first_of_pair(name))
    }
}

/// `title` from its first word on: without emoji, emphasis and numbering such as `2.1`, `B)`, `IV.` or `三、`.
pub(super) fn unnumbered(title: &str) -> &str {
    let is_letter = |character: char| character.is_alphabetic() && character != 'ℹ';
    let rest = title.trim_start_matches(|character| !is_letter(character));
    let Some((label, after)) = rest.split_once(['.', ')', '、', '）', '．']) else {
        return rest;
    };
    let is_letter_label = label.len() <= 3 && label.chars().skip(1).all(|digit| digit.is_ascii_digit());
    let is_latin_label = (is_letter_label && label.is_ascii()) || label.chars().all(|digit| "IVX".contains(digit));
    let is_han_label = label.chars().all(|digit| "一二三四五六七八九十".contains(digit));
    match (is_latin_label && !after.starts_with(is_letter)) || is_han_label {
        true => after.trim_start_matches(|character| !is_letter(character)),
        false => rest,
    }
}

/// "Next steps" of "Next steps and non-goals". `title` is in lower case.
pub(super) fn first_half(title: &str) -> &str {
    before_any(title, CONJUNCTIONS.phrases())
}

fn before_any(text: &str, marks: impl IntoIterator<Item = &'static str>) -> &str {
    &text[..marks.into_iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len())]
}

fn key(title: &str) -> String {
    normalised(title).replace(' ', "")
}

fn whole(title: &str) -> Option<Heading> {
    const MOST_QUALIFIERS: usize = 3;
    (title.len() <= LONGEST).then(|| qualified(&normalised(title), MOST_QUALIFIERS))?
}

fn qualified(title: &str, qualifiers: usize) -> Option<Heading> {
    if let Some(&heading) = TITLES.get(&title.replace(' ', "")) {
        return Some(heading);
    }
    let fewer = qualifiers.checked_sub(1)?;
    QUALIFIERS.iter().find_map(|qualifier| {
        let after = title.strip_prefix(qualifier).filter(|rest| is_boundary(qualifier, rest));
        let before = title.strip_suffix(qualifier).filter(|rest| is_boundary(rest, qualifier));
        after.into_iter().chain(before).find_map(|rest| qualified(rest.trim(), fewer))
    })
}

/// "Blockers / open questions" and "Goal and scope" mean what their first half does.
fn first_of_pair(title: &str) -> Option<Heading> {
    let first = first_half(title);
    let second = CONJUNCTIONS.phrases().find_map(|conjunction| title[first.len()..].strip_prefix(conjunction))?;
    let is_a_name = normalised(second).split(' ').count() <= 2 || whole(second).is_some();
    whole(first).filter(|_| is_a_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_titles_mean_themselves_in_any_case() {
        for heading in Heading::all() {
            assert_eq!(Heading::by_meaning(&heading.title().to_uppercase()), Some(heading));
        }
    }

    #[test]
    fn no_title_has_two_meanings() {
        for (title, heading) in titles() {
            assert_eq!(Heading::by_meaning(title), Some(heading), "{title}");
        }
    }

    #[test]
    fn every_heading_has_titles_in_every_language() {
        for (language, file) in FILES {
            let listed = sections(file).filter_map(|(name, _)| Heading::titled(name.strip_prefix("title: ")?));
            assert!(listed.eq(Heading::all()), "{language}");
        }
    }

    #[test]
    fn decoration_and_remarks_do_not_count() {
        for title in [
            "4.2. 🚀 **Next Steps:**",
            "B) Recommended immediate next step (do this first)",
            "IV. What’s next — in order",
            "1️⃣ NEXT_ACTION",
            "§ 3 Nastepne kroki",
            "三、建议的下一步",
            "【次にやること】",
            "다음할일",
            "Proximos pasos sugeridos",
            "Next steps & open questions",
        ] {
            assert_eq!(Heading::by_meaning(title), Some(Heading::NextAction), "{title}");
        }
    }

    #[test]
    fn a_title_that_only_holds_the_words_means_nothing() {
        for title in [
            "Next.js upgrade",
            "Previous next steps",
            "Goal tracking widget",
            "Why the tests are slow",
            "Files and the way the parser opens them",
            "Themes",
            "2.1",
            "",
        ] {
            assert_eq!(Heading::by_meaning(title), None, "{title}");
        }
    }
}
