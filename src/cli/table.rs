//! Tables and lines that fit the terminal. Off a terminal nothing is cut, unless `COLUMNS` is set.

use anstyle::Style;
use comfy_table::{ColumnConstraint, ContentArrangement, Row, presets};

use super::console::BOLD;
use crate::redact;
use crate::settings::Environment;
use crate::text::prose;

/// Optional columns give way until each column of text has this much.
const LEAST_TEXT: usize = 20;
const GAP: u16 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Whole,
    /// Shown whole or not at all. The last one goes first.
    Optional,
    /// Cut to its share of the room that is left.
    Text,
}

pub struct Table<const COLUMNS: usize> {
    columns: [(&'static str, Fit); COLUMNS],
    rows: Vec<(Style, [String; COLUMNS])>,
}

pub fn width(env: &Environment) -> Option<usize> {
    let set = env.var("COLUMNS").and_then(|columns| columns.parse::<u16>().ok()).filter(|&columns| columns > 0);
    set.or_else(|| Some(::console::Term::stdout().size_checked()?.1)).map(usize::from)
}

/// `line`, which may be styled, within `width` columns.
pub fn fitted(line: &str, width: Option<usize>) -> String {
    width.map_or(line.into(), |width| ::console::truncate_str(line, width.max(1), "…").into())
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn new(columns: [(&'static str, Fit); COLUMNS]) -> Self {
        Self { columns, rows: Vec::new() }
    }

    /// A column in which every cell is empty is left out.
    pub fn add(&mut self, style: Style, cells: [String; COLUMNS]) {
        self.rows.push((style, cells.map(|cell| prose::one_line(&redact::printable(&cell)))));
    }

    pub fn to_text(&self, width: Option<usize>) -> String {
        let shown = self.shown_columns(width);
        if shown.is_empty() {
            return String::new();
        }
        let row = |cells: Vec<&str>| {
            let mut row = Row::from(cells);
            row.max_height(1);
            row
        };
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_truncation_indicator("…");
        table.add_row(row(shown.iter().map(|&column| self.columns[column].0).collect()));
        table.add_rows(self.rows.iter().map(|(_, cells)| row(shown.iter().map(|&column| &*cells[column]).collect())));
        for (column, &index) in table.column_iter_mut().zip(&shown) {
            // Text is cut where its room ends, not after its last whole word.
            column.set_padding((0, if Some(&index) == shown.last() { 0 } else { GAP })).set_delimiter('\n');
            if self.columns[index].1 != Fit::Text {
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
        }
        if let Some(width) = width {
            table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width as u16);
        }
        let styles = [BOLD].into_iter().chain(self.rows.iter().map(|(style, _)| *style));
        table
            .lines()
            .zip(styles)
            .map(|(line, style)| format!("{style}{}{style:#}\n", fitted(line.trim_end(), width)))
            .collect()
    }

    fn shown_columns(&self, width: Option<usize>) -> Vec<usize> {
        let cells =
            |column: usize| self.rows.iter().map(move |(_, cells)| ::console::measure_text_width(&cells[column]));
        let needs = |&column: &usize| {
            let (heading, fit) = self.columns[column];
            let widest = cells(column).fold(heading.len(), usize::max);
            usize::from(GAP) + if fit == Fit::Text { widest.min(LEAST_TEXT) } else { widest }
        };
        let mut shown: Vec<_> = (0..COLUMNS).filter(|&column| cells(column).any(|width| width > 0)).collect();
        while width.is_some_and(|width| shown.iter().map(needs).sum::<usize>() > width + usize::from(GAP))
            && let Some(last) = shown.iter().rposition(|&column| self.columns[column].1 == Fit::Optional)
        {
            shown.remove(last);
        }
        shown
    }
}
