//! One leg: an agent works until it stops or is stopped, and its work is verified and handed off.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::reset;
use super::zone::{self, ZoneWatch};
use crate::agents::RunEnding;
use crate::document::Baseline;
use crate::document::Outcome;
use crate::error::Result;
use crate::evidence::drift::{self, Moment, Worktree};
use crate::evidence::run_folder::relay::{Leg, LegEnding};
use crate::evidence::run_folder::{self, Claim, Verdict};
use crate::files;
use crate::pickup::run_folder::Run;
use crate::run::headless::assignment::Assignment;
use crate::run::headless::record::Record;
use crate::run::headless::sequel::Remarks;
use crate::run::headless::{Judged, Report, Site, Worker};
use crate::run::process::STOPPED;
use crate::settings::Context;
use crate::text::prose;

/// The code that a shell gives for a program that was killed outright.
const KILLED: i32 = 137;
const MOST_FILES: usize = 20_000;

/// Runs the leg in `folder`, and fills in `leg`.
pub fn run(
    site: &Site,
    worker: &Worker,
    assignment: &mut Assignment,
    (folder, leg): (&Path, &mut Leg),
    deadline: Instant,
    grace: Duration,
) -> Result<Report> {
    let time_left = || deadline.saturating_duration_since(Instant::now());
    let mut record = Record::open(site.project, Some(folder.into()), worker.agent, assignment)?;
    let before = state_of_work(site.project);
    // Its transcript must be found while it works.
    if let Some(id) = Some(new_session_id()).filter(|id| worker.launcher.naming_arguments(id).is_some()) {
        worker.name_session(site, assignment, &mut record, id);
    }
    let mut watch = ZoneWatch::new(site.project, worker, record.session_id.clone(), grace);
    let mut worked = worker.work(site, assignment, &mut record, Some(time_left()), &mut watch);
    if watch.has_stopped_it && !site.interrupts.happened() {
        (site.progress)("Its context has left the smart zone, so it is asked for notes.");
        let wrapped_up = worker.resume(site, assignment, &mut record, &zone::wrap_up_prompt(), grace.min(time_left()));
        // Only the relay's own time running out is a timeout.
        let as_stopped = |code| if code == run_folder::TIMED_OUT && !time_left().is_zero() { STOPPED } else { code };
        worked = wrapped_up.unwrap_or(worked).map(as_stopped);
    }
    let notices = record.close(worked)?;
    leg.changed_nothing = state_of_work(site.project) == before;

    let judged = site.judge(assignment, folder)?;
    let notes =
        judged.run.folder.log.final_message.as_deref().filter(|_| watch.has_stopped_it).and_then(zone::notes_in);
    let left_zone = watch.has_stopped_it.then_some(match notes {
        Some(_) => LegEnding::ZoneWithNotes,
        None => LegEnding::ZoneWithoutNotes,
    });
    leg.ending = ending_of(&judged.run, left_zone, site.interrupts.happened());
    let as_typed = |arguments: &str| format!("--with {}", prose::shell_word(&format!("{}={arguments}", leg.agent)));
    let hint = worker
        .permission_hint(&judged.run, as_typed)
        .filter(|_| leg.changed_nothing || judged.run.folder.log.denied_calls > 0);
    let cause = (Some(leg.ending) == left_zone).then_some("was stopped because its context had left the smart zone.");
    let mut report = conclude(site, judged, assignment, leg, Remarks { cause, notes });
    report.notices.extend(notices.into_iter().chain(hint));
    Ok(report)
}

/// Ends the leg that was under way when the relay was killed, and hands off what its agent had done.
pub fn recover(site: &Site, assignment: &mut Assignment, (folder, leg): (&Path, &mut Leg)) -> Option<Report> {
    leg.ending = LegEnding::Crashed;
    // It has one already if the relay was killed after the agent had ended.
    let _ = files::create(&folder.join(run_folder::EXIT_CODE), format!("{KILLED}\n").as_bytes());
    let judged = site.judge(assignment, folder).ok()?;
    let remarks = Remarks { cause: Some("was cut short when its relay was killed."), notes: None };
    Some(conclude(site, judged, assignment, leg, remarks))
}

fn conclude(site: &Site, judged: Judged, assignment: &Assignment, leg: &mut Leg, remarks: Remarks) -> Report {
    let tail = judged.run.transcript.as_ref().and_then(|transcript| transcript.located.tail().ok()).unwrap_or_default();
    if let RunEnding::UsageLimit { message } = &judged.run.folder.log.ending {
        let now = site.project.env.now();
        let recorded = tail.usage.and_then(|usage| usage.resets_at).filter(|&time: &Timestamp| time > now);
        leg.resets_at = reset::in_message(message, &now.to_zoned_datetime(TimeZone::system())).or(recorded);
    }
    let report = site.conclude(judged, assignment, remarks);
    let passed = report.commands.iter().filter(|checked| checked.outcome == Outcome::Passed).count();
    leg.context_tokens = tail.context_tokens;
    leg.passed = (!report.commands.is_empty()).then_some(passed);
    leg.reference = report.reference.clone();
    report
}

fn ending_of(run: &Run, left_zone: Option<LegEnding>, was_interrupted: bool) -> LegEnding {
    let (log, code) = (&run.folder.log, run.folder.exit_code);
    // Checks that pass do not show that an agent which was told to stop had finished.
    let says_done = log.claim == Some(Claim::Ok) || left_zone.is_none();
    match run.verdict() {
        Verdict::Verified if says_done => LegEnding::Verified,
        Verdict::Unverified if says_done && run.checklist.commands.is_empty() => LegEnding::Finished,
        _ if was_interrupted => LegEnding::Interrupted,
        Verdict::Limit => LegEnding::Limit,
        _ if code == Some(run_folder::TIMED_OUT) => LegEnding::OutOfTime,
        _ if log.claim == Some(Claim::Ok) && code == Some(0) => LegEnding::FalseClaim,
        _ if let Some(ending) = left_zone => ending,
        _ if code == Some(0) && log.ending == RunEnding::Finished => LegEnding::Unfinished,
        _ => LegEnding::ClientFailed,
    }
}

/// A random UUID. The standard library seeds each `RandomState` from the operating system.
fn new_session_id() -> String {
    let hex = format!("{:016x}{:016x}", RandomState::new().hash_one(0), RandomState::new().hash_one(1));
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..30])
}

/// Equal before and after a leg that changed nothing. Without git, one fingerprint stands for all the files.
fn state_of_work(project: &Context) -> (Baseline, Option<String>) {
    let root = &project.project.root;
    let baseline = drift::capture(project, root, &[], Moment::Now).baseline;
    let has_git = baseline.commit.is_some() || baseline.branch.is_some();
    let files = Worktree::open(project, root).filter(|_| !has_git).map(|tree| {
        let paths = tree.walk(MOST_FILES);
        tree.fingerprint_all(
            &paths.iter().map(String::as_str).filter(|path| !tree.is_left_out(path)).collect::<Vec<_>>(),
        )
    });
    (baseline, files)
}
