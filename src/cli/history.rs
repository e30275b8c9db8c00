//! What `search`, `board` and `rules` share.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::Console;
use crate::error::Result;
use crate::history::{History, Reach};
use crate::settings::Context;
use crate::text::prose;

/// A shorter update shows no progress.
const PATIENCE: Duration = Duration::from_millis(700);
const MOST_NOTICES: usize = 3;

#[derive(clap::Args, Clone, Copy)]
pub struct ReachArg {
    /// Cover every project, not only this one and its worktrees
    #[arg(long)]
    pub all: bool,
}

impl ReachArg {
    pub fn ask<T>(
        self,
        context: &Context,
        console: &Console,
        ask: impl FnOnce(&mut History) -> Result<T>,
    ) -> Result<T> {
        let (start, bar) = (Instant::now(), OnceCell::new());
        let progress = |done: usize, total: usize| {
            if start.elapsed() > PATIENCE {
                let style =
                    || ProgressStyle::with_template("Indexing sessions {wide_bar} {pos}/{len}").expect("a constant");
                bar.get_or_init(|| ProgressBar::new(total as u64).with_style(style())).set_position(done as u64);
            }
        };
        let mut history = History::new(context, if self.all { Reach::All } else { Reach::Project }, &progress);
        let answer = ask(&mut history);
        bar.get().inspect(|bar| bar.finish_and_clear());
        history.notices.iter().take(MOST_NOTICES).for_each(|notice| console.notice(notice));
        if let more @ 1.. = history.notices.len().saturating_sub(MOST_NOTICES) {
            console.notice(&format!("And {}.", prose::count(more, "other unreadable session")));
        }
        answer
    }

    /// For the end of a notice that nothing was found.
    pub fn advice(self) -> &'static str {
        if self.all { "" } else { " `--all` covers every project." }
    }
}

/// Cuts `rows` to `limit`, where 0 is none, and gives the notice that says so.
pub fn capped<T>(rows: &mut Vec<T>, limit: usize, noun: &str) -> Option<String> {
    let more = rows.len().checked_sub(limit).filter(|&more| more > 0 && limit > 0)?;
    rows.truncate(limit);
    Some(format!("And {}, which `--limit 0` lists too.", prose::count(more, noun)))
}
