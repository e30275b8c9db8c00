//! When a usage limit ends, from the words in which a client reports it.

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};
use regex::Regex;

/// None unless `message` names a time after `now`. A time of day is in the zone of `now`, unless it names its own.
pub fn in_message(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let time = unix_time(message).or_else(|| after_a_wait(message, now)).or_else(|| on_the_clock(message, now))?;
    (time > now.timestamp()).then_some(time)
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a fixed pattern")
}

/// "usage limit reached|1760000000"
fn unix_time(message: &str) -> Option<Timestamp> {
    Timestamp::from_second(message.rsplit_once('|')?.1.trim().parse().ok()?).ok()
}

/// "try again in 2 days 3 hours", "will reset after 2h3m4s"
fn after_a_wait(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let wait =
        pattern(r"(?i)(?:again|resets?|retry) (?:in|after) ((?:[0-9][0-9.]* ?[a-z]+,? ?)+)").captures(message)?;
    let span: Span = wait[1].trim_end_matches([',', ' ']).parse().ok()?;
    Some(now.checked_add(span).ok()?.timestamp())
}

/// "resets 3pm (Europe/Warsaw)", "try again at Dec 28th, 2026 3:45 PM"
fn on_the_clock(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let found = pattern(
        r"(?ix) (?:again|resets?) \ (?:at\ |on\ )?
          (?: (?<month>[a-z]{3})[a-z]* \ (?<day>[0-9]{1,2}) (?:st|nd|rd|th)? ,? \ (?:[0-9]{4},?\ )? (?:at\ )? )?
          (?<hour>[0-9]{1,2}) (?: :(?<minute>[0-9]{2}) )? \ ? (?<half>[ap]m)? (?: \ ?\((?<zone>[^)]+)\) )?",
    )
    .captures(message)?;
    let part = |name| found.name(name).map(|part| part.as_str());
    let hour: i8 = found["hour"].parse().ok()?;
    let hour = match part("half") {
        Some(half) => hour % 12 + if half.eq_ignore_ascii_case("pm") { 12 } else { 0 },
        None => part("minute").map(|_| hour)?,
    };
    let time = Time::new(hour, part("minute").unwrap_or("0").parse().ok()?, 0, 0).ok()?;
    let now = match part("zone") {
        Some(zone) => now.with_time_zone(TimeZone::get(zone).ok()?),
        None => now.clone(),
    };
    let (date, period) = match part("month").zip(part("day")) {
        Some((month, day)) => {
            (Date::strptime("%Y %b %d", format!("{} {month} {day}", now.year())).ok()?, Span::new().years(1))
        }
        None => (now.date(), Span::new().days(1)),
    };
    // Clients leave out the seconds, so the limit may last until the end of that minute.
    let named = date.to_datetime(time).to_zoned_datetime(now.time_zone().clone()).ok()? + SignedDuration::from_mins(1);
    Some(if named > now { named } else { named.checked_add(period).ok()? }.timestamp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_naming_the_reset_is_read() {
        let now = "2026-12-25T20:00:00Z"
            .parse::<Timestamp>()
            .unwrap()
            .to_zoned_datetime(TimeZone::fixed(jiff::tz::offset(1)));
        for (message, expected) in [
            ("Claude AI usage limit reached|1798236000", Some("2026-12-25T22:00:00Z")),
            ("You've hit your limit · resets 11pm", Some("2026-12-25T22:01:00Z")),
            ("You've hit your limit · resets 12:30am (UTC)", Some("2026-12-26T00:31:00Z")),
            ("Weekly limit reached · resets Jan 2, 9am", Some("2027-01-02T08:01:00Z")),
            ("Upgrade, or try again at Dec 28th, 2026 3:45 PM.", Some("2026-12-28T14:46:00Z")),
            ("Try again at 21:30.", Some("2026-12-25T20:31:00Z")),
            ("Try again in 2 days 3 hours 5 minutes.", Some("2026-12-27T23:05:00Z")),
            ("Your quota will reset after 2h3m4s.", Some("2026-12-25T22:03:04Z")),
            ("usage limit reached|1760000000", None),
            ("It resets 5 hours after the first message. Try again later.", None),
            ("resets 99:99", None),
        ] {
            assert_eq!(in_message(message, &now).map(|time| time.to_string()).as_deref(), expected, "{message}");
        }
    }
}
