//! The labelled rows in which `status` and `inspect` sum a session up.

use anstyle::Style;

use super::console::{BAD, DIM, GOOD, WARNING};
use crate::session::Zone;
use crate::text::prose;

/// Labelled rows. A value's further lines are indented under its first.
pub fn table(rows: &[(&str, String)]) -> String {
    let row =
        |(label, value): &(&str, String)| format!("{DIM}{label:<9}{DIM:#}{}\n", value.replace('\n', "\n         "));
    rows.iter().map(row).collect()
}

/// "131,000 tokens, past the smart zone (120,000)".
pub fn context_size(tokens: u64, zone: Zone, smart_zone: u64) -> String {
    let style = zone_style(zone);
    format!("{} tokens, {style}{}{style:#} ({})", prose::grouped(tokens), zone.phrase(), prose::grouped(smart_zone))
}

pub fn zone_style(zone: Zone) -> Style {
    match zone {
        Zone::Smart => GOOD,
        Zone::Nearing => WARNING,
        Zone::Past => BAD,
    }
}
