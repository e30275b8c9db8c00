//! A session's context size over its replies, as columns of text.

use super::console::{BAD, DIM, GOOD, WARNING};
use crate::session::{EventKind, Session, Zone};
use crate::settings::Settings;

const WIDTH: usize = 64;
/// The labels on the left and the note on the right.
const MARGINS: usize = 25;
/// The rows below the end of the smart zone, when the chart ends there.
const HEIGHT: u64 = 8;
const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

struct Column {
    tokens: u64,
    after_compaction: bool,
}

/// The chart, unless the session has too few replies for one.
pub fn context_chart(session: &Session, settings: &Settings, width: Option<usize>) -> Option<String> {
    let columns = columns(session, width.map_or(WIDTH, |width| width.saturating_sub(MARGINS).clamp(2, WIDTH)));
    let peak = columns.iter().map(|column| column.tokens).max().filter(|_| columns.len() > 1)?;
    // Rows are sized so that one ends exactly where the smart zone does.
    let smart_zone = settings.smart_zone.max(1);
    let smart_rows = (HEIGHT.saturating_mul(smart_zone) / peak.max(smart_zone)).max(1);
    let step = smart_zone.div_ceil(smart_rows);
    let rows = peak.div_ceil(step).clamp(smart_rows, 2 * HEIGHT);
    let mut chart = String::new();
    for row in (0..rows).rev() {
        let is_edge = row + 1 == smart_rows;
        let top = if is_edge { smart_zone } else { (row + 1).saturating_mul(step) };
        let label = if is_edge || row + 1 == rows { format!("{}k", top / 1000) } else { String::new() };
        let cell = |column: &Column| {
            let eighths =
                (column.tokens.saturating_sub(row.saturating_mul(step)).min(step) as f64 / step as f64 * 8.0).ceil();
            let (style, mark) = match (EIGHTHS[eighths as usize], Zone::of(column.tokens, settings)) {
                (' ', _) => (DIM, if is_edge { '‾' } else { ' ' }),
                (mark, _) if row >= smart_rows => (BAD, mark),
                (mark, Zone::Smart) => (GOOD, mark),
                (mark, _) => (WARNING, mark),
            };
            format!("{style}{mark}{style:#}")
        };
        let cells: String = columns.iter().map(cell).collect();
        let note = if is_edge { " smart zone ends" } else { "" };
        chart += &format!("{DIM}{label:>7} │{DIM:#}{cells}{DIM}{note}{DIM:#}\n");
    }
    let axis: String = columns.iter().map(|column| if column.after_compaction { '▲' } else { '─' }).collect();
    let legend = if axis.contains('▲') { " ▲ compaction" } else { "" };
    Some(format!("{chart}{DIM}{:>7} └{axis}{legend}{DIM:#}\n", 0))
}

/// A column is the peak of a stretch of replies; in a short session, a reply takes several columns.
fn columns(session: &Session, most: usize) -> Vec<Column> {
    let samples = &session.context_history;
    let width = most.min(samples.len() * 4) * usize::from(samples.len() > 1);
    let mut seen = 0;
    let column = |index: usize| {
        let start = index * samples.len() / width;
        let stretch = &samples[start..((index + 1) * samples.len() / width).max(start + 1)];
        let end = if index + 1 == width { session.events.len() } else { stretch[stretch.len() - 1].events_before };
        let events = session.events.get(std::mem::replace(&mut seen, end)..end).unwrap_or_default();
        Column {
            tokens: stretch.iter().map(|sample| sample.tokens).max().unwrap_or(0),
            after_compaction: events.iter().any(|event| matches!(event.kind, EventKind::Compaction { .. })),
        }
    };
    (0..width).map(column).collect()
}
