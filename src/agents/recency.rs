//! Sessions by the time of their last event. A file's time is no guide: clients and backups touch old files in bulk.

use std::collections::BinaryHeap;

use jiff::Timestamp;

use super::agent::Located;

/// The ends of this many files are read in any case, since a copy can also make a file look too old.
const ALWAYS_READ: usize = 24;

/// `sessions`, which come with the latest file first, each with the time of its last event and the latest first.
///
/// No event is later than its file, so a file's end is read only once that session could be the next.
pub fn by_last_event(sessions: Vec<Located>) -> impl Iterator<Item = (Located, Timestamp)> {
    let (mut read, mut timed) = (0, BinaryHeap::new());
    std::iter::from_fn(move || {
        while let Some(next) = sessions.get(read)
            && (read < ALWAYS_READ || timed.peek().is_none_or(|&(latest, _)| latest < next.modified))
        {
            let time = next.agent.transcripts.last_time(next).ok().flatten().unwrap_or(next.modified);
            timed.push((time, std::cmp::Reverse(read)));
            read += 1;
        }
        timed.pop().map(|(time, std::cmp::Reverse(place))| (sessions[place].clone(), time))
    })
}
