//! The entries of a backlog that is kept as a table or a list, which go by the id that they open with.

use std::ops::Range;

use super::address::is_id;
use super::{Outline, State};
use crate::text::words::names;

/// A row of a table, or an item of a list at any depth.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    pub bytes: Range<usize>,
    /// The line that names a table's columns.
    pub head: Option<Range<usize>>,
}

impl Row {
    /// Its first word, if that is an id. A count or a box may come before it.
    pub fn id<'a>(&self, text: &'a str) -> Option<&'a str> {
        let line = text[self.bytes.clone()].lines().next()?;
        let is_lead = |word: &&str| word.eq_ignore_ascii_case("x") || !word.contains(char::is_alphabetic);
        names(line).find(|word| !is_lead(word)).filter(|word| is_id(word))
    }

    /// What its box, its status column or a strike through it says.
    pub fn state(&self, text: &str) -> Option<State> {
        let row = &text[self.bytes.clone()];
        let is_struck = row.trim_start_matches(['|', '-', '*', '+', ' ']).starts_with("~~");
        let in_column = || {
            let is_status = |name: &str| ["status", "state"].iter().any(|known| name.eq_ignore_ascii_case(known));
            let (_, status) = cells(&text[self.head.clone()?]).zip(cells(row)).find(|(name, _)| is_status(name))?;
            State::of_status(status).or((status == "✅").then_some(State::Closed))
        };
        State::of_box(row.trim_start_matches('|')).or_else(in_column).or(is_struck.then_some(State::Closed))
    }

    /// Its text, for a table's row under the names of the columns.
    pub fn excerpt(&self, text: &str) -> String {
        let head = self.head.clone().map(|head| text[head.start..].split_inclusive('\n').take(2).collect::<String>());
        head.unwrap_or_default() + &text[self.bytes.clone()]
    }
}

impl Outline {
    /// The first row that opens with `id`, of those with a state if there are any. A heading that opens with it wins.
    pub fn row(&self, text: &str, id: &str) -> Option<&Row> {
        let is_it = |found: Option<&str>| found.is_some_and(|found| found.eq_ignore_ascii_case(id));
        let rows = self.rows.iter().filter(|row| is_it(row.id(text)));
        let row = rows.min_by_key(|row| row.state(text).is_none())?;
        self.sections.iter().all(|section| !is_it(section.id())).then_some(row)
    }
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    let is_border = move |character| !std::mem::replace(&mut is_escaped, character == '\\') && character == '|';
    row.trim().trim_start_matches('|').split(is_border).map(|cell| cell.trim_matches([' ', '*']))
}
