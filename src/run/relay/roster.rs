//! Which of the listed agents may work now.

use std::thread;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::evidence::run_folder::relay::local_time;
use crate::platform::process::Interrupts;
use crate::run::headless::Worker;

/// How long a limit is taken to last when the client does not say.
const UNKNOWN_WAIT: SignedDuration = SignedDuration::from_hours(1);

pub struct Roster<'a>(Vec<(&'a Worker, Option<Limited>)>);

#[derive(Clone, Copy)]
struct Limited {
    until: Timestamp,
    is_known: bool,
}

impl<'a> Roster<'a> {
    pub fn new(workers: &'a [Worker]) -> Self {
        Self(workers.iter().map(|worker| (worker, None)).collect())
    }

    /// The first listed agent that is not limited at `now`.
    pub fn available(&self, now: Timestamp) -> Option<&'a Worker> {
        self.0.iter().find(|(_, limited)| limited.is_none_or(|it| it.until <= now)).map(|(worker, _)| *worker)
    }

    pub fn limit(&mut self, agent: &str, resets_at: Option<Timestamp>, now: Timestamp) {
        let limited = Limited { until: resets_at.unwrap_or(now + UNKNOWN_WAIT), is_known: resets_at.is_some() };
        self.0.iter_mut().filter(|(worker, _)| worker.agent.name == agent).for_each(|(_, it)| *it = Some(limited));
    }

    /// When the first limit ends.
    pub fn first_reset(&self) -> Option<Timestamp> {
        self.0.iter().filter_map(|(_, limited)| Some(limited.as_ref()?.until)).min()
    }

    /// A sentence for each limited agent.
    pub fn resets(&self) -> String {
        let sentence = |(worker, limited): &(&Worker, Option<Limited>)| {
            let title = worker.agent.title;
            Some(match (*limited)? {
                Limited { until, is_known: true } => format!("{title} resets at {}.", local_time(until)),
                Limited { is_known: false, .. } => format!("{title} did not say when it resets."),
            })
        };
        self.0.iter().filter_map(sentence).collect::<Vec<_>>().join(" ")
    }
}

/// Returns early at Ctrl-C.
pub fn wait(mut time: Duration, interrupts: &Interrupts) {
    while !time.is_zero() && !interrupts.happened() {
        let nap = time.min(Duration::from_millis(200));
        thread::sleep(nap);
        time -= nap;
    }
}
