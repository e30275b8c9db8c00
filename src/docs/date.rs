//! Dates in headings, file names and prose.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Each form names its parts `y`, `m` and `d`. `03/04/2026` is left out: it reads two ways.
static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    let (year, month) = ("(?<y>20[0-9]{2})", format!("(?<m>(?i-u:{}))[a-z]*\\.?", MONTHS.join("|")));
    let day = "(?<d>[0-9]{1,2})(?:st|nd|rd|th)?";
    [
        format!("{year}[-/._年년] ?(?<m>[0-9]{{1,2}})[-/._月월] ?(?<d>[0-9]{{1,2}})"),
        format!("(?:^|[^0-9]){year}(?<m>[01][0-9])(?<d>[0-3][0-9])"),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_take_many_forms() {
        for text in ["x 2026-03-04: y", "HANDOFF_20260304.md", "March 4th, 2026", "4 Mar 2026", "2026年3月4日"] {
            assert_eq!(date_in(text), Some(jiff::civil::date(2026, 3, 4)), "{text}");
        }
        assert_eq!([date_in("2026-13-01"), date_in("port 2020")], [None, None]);
    }
}
