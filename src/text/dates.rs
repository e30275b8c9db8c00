//! Dates in headings, file names and prose.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Each form names its parts `y`, `m` and `d`. `03/04/2026` is left out: it reads two ways.
static FORMS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    let (year, month) = ("(?<y>20[0-9]{2})", format!("(?<m>(?i-u:{}))[a-z]*\\.?", MONTHS.join("|")));
    let day = "(?<d>[0-9]{1,2})(?:st|nd|rd|th)?";
    [
        format!("{year}[-/._年년] ?(?<m>[0-9]{{1,2}})[-/._月월] ?(?<d>[0-9]{{1,2}})"),
        format!("(?:^|[^0-9]){year}(?<m>[01][0-9])(?<d>[0-3][0-9])"),
        format!("(?:^|[^0-9.])(?<d>[0-9]{{1,2}})\\.(?<m>[0-9]{{1,2}})\\.{year}"),
        format!("{month} {day},? {year}"),
        format!("{day} {month},? {year}"),
    ]
    .map(|form| Regex::new(&form).expect("the forms are constants"))
});

pub fn date_in(text: &str) -> Option<Date> {
    if !text.contains("20") {
        return None;
    }
    FORMS.iter().find_map(|form| {
        let found = form.captures(text)?;
        let named = MONTHS.iter().zip(1..).find(|(name, _)| name.eq_ignore_ascii_case(&found["m"]));
        let month = named.map(|(_, month)| month).or_else(|| found["m"].parse().ok())?;
        Date::new(found["y"].parse().ok()?, month, found["d"].parse().ok()?).ok()
    })
}

/// The date that `line` opens with, set off as in `[2026-03-04 10:00] …`, `**2026-03-04** …` or `2026-03-04: …`.
pub fn stamp(line: &str) -> Option<Date> {
    let opening = Some(&line[..line.floor_char_boundary(48)]).filter(|opening| opening.contains("20"))?;
    let enclosed =
        |open, close| opening.strip_prefix(open)?.split_once(close).filter(|(_, rest)| !rest.starts_with('('));
    let bare = || {
        let splits = [" - ", " – ", " — ", ": "].iter().filter_map(|mark| opening.split_once(mark));
        splits.min_by_key(|(stamp, _)| stamp.len()).filter(|(stamp, _)| stamp.starts_with(char::is_alphanumeric))
    };
    let (stamp, _) = enclosed("[", "]").or_else(|| enclosed("**", "**")).or_else(bare)?;
    // "Closed 2026-03-04" is a remark, and "2026-03-04-plan.md" a name.
    let date = date_in(stamp).filter(|_| !stamp.contains(".md"))?;
    stamp.split_once(' ').is_none_or(|(_, rest)| date_in(rest).is_none()).then_some(date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_take_many_forms() {
        for text in
            ["x 2026-03-04: y", "HANDOFF_20260304.md", "March 4th, 2026", "4 Mar 2026", "4.03.2026", "2026年3月4日"]
        {
            assert_eq!(date_in(text), Some(jiff::civil::date(2026, 3, 4)), "{text}");
        }
        assert_eq!([date_in("2026-13-01"), date_in("port 2020")], [None, None]);
    }

    #[test]
    fn a_stamp_opens_its_line_and_is_set_off() {
        for line in ["[2026-03-04 10:00:00] - a", "**4 Mar 2026** — a", "2026-03-04: a"] {
            assert_eq!(stamp(line), Some(jiff::civil::date(2026, 3, 4)), "{line}");
        }
        for line in ["2026-03-04 was dry", "[2026-03-04](a.md)", "**Closed 2026-03-04**", "- 2026-03-04: a"] {
            assert_eq!(stamp(line), None, "{line}");
        }
    }
}
