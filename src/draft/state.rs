//! Where the work stands, from what the session did: commits, its pull request, and what still runs.

use std::collections::{HashMap, HashSet};

use super::goal;
use super::material::Material;
use crate::document::{Body, Heading, Item, ItemKind, Source};
use crate::evidence::DoubtKind;
pub use crate::evidence::only_looks;
use crate::evidence::repository::{Conflict, GitStep, Making};
use crate::session::our_calls::calls_handoff;
use crate::session::{Change, Event, EventKind, EventNumber, Exit, Occasion, Stop, ToolRole, recorded_path};
use crate::text::prose;
use crate::timeline::pastes;

const MOST_COMMITS: usize = 4;
const MOST_RUNNING: usize = 6;
/// After more steps than this, a merge was most likely concluded in a way that is not read.
const STEPS_OF_A_MERGE: usize = 60;
/// A scratch file is removed within this many events of being made.
const SCRATCH_EVENTS: usize = 200;
const MOST_VARIANTS: usize = 2;
/// A command that worked is a variant of one that failed within this many commands before it.
const VARIANT_REACH: usize = 4;
const VARIANT_SEARCH: usize = 150;

pub fn body(material: &Material) -> Body {
    let mut body = Body::default();
    body.extend(Heading::Hypotheses, doubted_claim(material));
    body.extend(Heading::Completed, commits(material));
    let moved = material.session.workdir.as_ref().map(|folder| material.code(&folder.to_string_lossy()));
    body.extend(
        Heading::SessionState,
        moved.map(|folder| Item::statement(format!("The work is in {folder}: go on there"))),
    );
    body.extend(Heading::SessionState, running(material));
    body.extend(Heading::SessionState, host(material).into_iter().chain(planning(material)).chain(stop(material)));
    let caveats = material.session.caveats.iter().map(|caveat| Item::statement(caveat.to_string()));
    body.extend(Heading::Limitations, caveats.chain(working_variants(material)));
    body
}

/// What the agent said of its checks in the latest turn, where the checks do not bear it out.
/// A claim just before that turn counts for as long as the check that contradicts it still fails.
fn doubted_claim(material: &Material) -> Option<Item> {
    let still_fails = |check| material.latest_checks().iter().any(|run| run.event == check && run.settled_by.is_none());
    let doubts =
        material.timeline.replies().take(2).filter_map(|(event, _)| Some((event, material.ledger.doubt(event)?)));
    let (event, doubt) = doubts.into_iter().find(|(event, doubt)| {
        *event >= material.timeline.recent_since(1)
            || matches!(doubt.kind, DoubtKind::Contradicted(check) if still_fails(check))
    })?;
    let claim = material.excerpt(doubt.claim.trim_start_matches(['-', '*', ' ']), 240);
    Some(
        Item::new(ItemKind::Passage { place: 0, worth: u16::MAX, is_recent: true }, Source::Agent, claim)
            .at(event)
            .doubted(doubt.kind.on_item()),
    )
}

/// An edit, a subagent, or a command that does more than look.
pub fn is_act(event: &Event) -> bool {
    match &event.kind {
        EventKind::Command(command) => {
            command.exit != Exit::NeverRan && !calls_handoff(&command.line) && !only_looks(&command.line)
        }
        EventKind::Tool(call) => matches!(call.role, ToolRole::Subagent { .. }),
        kind => matches!(kind, EventKind::Edit { .. }),
    }
}

fn commits(material: &Material) -> Vec<Item> {
    let commits = &material.activity.commits;
    let (earlier, latest) = commits.split_at(commits.len().saturating_sub(MOST_COMMITS));
    let listed = latest.iter().rev().map(|commit| {
        let verb = match commit.making {
            Making::New => "Committed",
            Making::Amended => "Amended a commit",
            Making::Replayed => "Replayed an older commit as",
        };
        let is_rewritten = material.activity.last_rebase > Some(commit.event) && commit.making != Making::Replayed;
        let caveat =
            if is_rewritten { ", before a rewrite of history that may have changed or dropped it" } else { "" };
        let hash = commit.hash.as_ref().map(|hash| format!(" {hash}")).unwrap_or_default();
        let subject =
            Some(material.excerpt(&commit.subject, 90)).filter(|it| !it.is_empty()).map(|it| format!(": \"{it}\""));
        Item::statement(format!("{verb}{hash}{}{caveat}", subject.unwrap_or_default())).at(commit.event)
    });
    listed.chain((!earlier.is_empty()).then(|| Item::statement("And earlier commits."))).collect()
}

/// A merge or the like that stopped during the piece of work in hand, as the step that concludes it.
pub fn open_conflict(material: &Material) -> Option<String> {
    let conflict = material.activity.conflict.as_ref().filter(|it| {
        goal::is_in_current_piece(material, it.event)
            && material.timeline.work_back_to(Some(it.event)).nth(STEPS_OF_A_MERGE).is_none()
    })?;
    let files: Vec<_> = conflict.files.iter().map(|file| material.clean(file)).collect();
    let Conflict { operation, event, .. } = conflict;
    Some(format!("conclude the `git {operation}` that stopped on conflicts in {} [{event}]", prose::some_of(&files)))
}

/// The session's last call, if it has no result.
fn unanswered<'a>(material: &Material<'a>) -> Option<(EventNumber, &'a str)> {
    match material.timeline.work().next_back()? {
        (event, Event { kind: EventKind::Command(it), .. }) if it.has_no_result() => Some((event, &it.line)),
        _ => None,
    }
}

/// Whether the work has left this machine.
fn host(material: &Material) -> Vec<Item> {
    let activity = &material.activity;
    let last_commit = activity.last_commit();
    let earlier = |event| match &activity.branch {
        Some((switch, _)) if *switch > event => ", before it switched branches",
        _ => "",
    };
    let switched = activity.branch.as_ref().filter(|(_, branch)| material.session.branch.as_ref() != Some(branch));
    let mut items = Vec::from_iter(switched.map(|(event, branch)| {
        Item::statement(format!("Switched to the branch {}", material.code(branch))).at(*event)
    }));
    let unanswered = unanswered(material);
    let attempts = |step: GitStep| unanswered.is_some_and(|(_, line)| step.is_in(line));
    items.extend(match (last_commit, activity.last_push) {
        (_, Some(push)) if last_commit <= Some(push) => {
            let target = activity.pushed_to.as_ref().map(|target| format!(" to {}", material.code(target)));
            Some(Item::statement(format!("The session pushed{}{}", target.unwrap_or_default(), earlier(push))).at(push))
        }
        (Some(commit), _) if !attempts(GitStep::Push) => {
            Some(Item::statement("The session did not push its last commit").at(commit))
        }
        _ => None,
    });
    let uncommitted = uncommitted_edit(material).filter(|_| !attempts(GitStep::Commit));
    items.extend(uncommitted.map(|edit| Item::statement("The session did not commit its last edits").at(edit)));
    let steps = [(GitStep::Commit, "commit"), (GitStep::Push, "push")];
    let steps: Vec<_> = steps.into_iter().filter(|(step, _)| attempts(*step)).map(|(_, verb)| verb).collect();
    if let (Some((event, _)), [_, ..]) = (unanswered, &steps[..]) {
        items.push(
            Item::statement(format!("Its last call was to {}, and has no result", steps.join(" and "))).at(event),
        );
    }
    for request in activity.pull_requests.iter().rev().take(2) {
        let text = format!("Opened pull request {}{}", material.clean(&request.address), earlier(request.event));
        items.push(Item::statement(text).at(request.event));
    }
    for (event, named) in activity.merges.iter().rev().take(MOST_COMMITS) {
        let which =
            named.as_ref().map_or("a pull request".into(), |named| format!("pull request {}", material.code(named)));
        items.push(Item::statement(format!("Merged {which}")).at(*event));
    }
    let linked = material.session.pull_request.as_deref().filter(|_| activity.pull_requests.is_empty());
    items.extend(linked.map(|address| Item::statement(format!("Its pull request is {}", material.clean(address)))));
    items.extend(activity.replies.last().map(|(event, text)| {
        let posted = prose::count(activity.replies.len(), "comment");
        Item::statement(format!("Already posted {posted}, last \"{}\"", material.excerpt(text, 90))).at(*event)
    }));
    items
}

/// In the project, among those that `count` by their path as it is shown.
fn last_edit(material: &Material, count: impl Fn(EventNumber, &str) -> bool) -> Option<EventNumber> {
    let mut outside = HashSet::<_, foldhash::fast::RandomState>::default();
    material.session.numbered().rev().find_map(|(edit, event)| match &event.kind {
        EventKind::Edit { path, .. } if !outside.contains(path) => {
            let shown = material.paths.shown(path);
            let is_outside = recorded_path::is_rooted(&shown);
            outside.extend(is_outside.then_some(path));
            (!is_outside && count(edit, &shown)).then_some(edit)
        }
        _ => None,
    })
}

/// The last edit in a repository, if no commit of the session's followed it.
pub fn uncommitted_edit(material: &Material) -> Option<EventNumber> {
    // To move or remove a file that was there before is itself a change.
    let was_scratch = |(path, removal): &(&str, EventNumber)| {
        let is_plain = matches!(&material.session.events[removal.index()].kind, EventKind::Command(it) if !it.line.contains("mv ") && !it.line.contains("git rm"));
        let name = path.rsplit('/').next().unwrap_or(path);
        let creates = |event: &Event| matches!(&event.kind, EventKind::Edit { path, change: Change::Created } if path.ends_with(name));
        is_plain && material.session.events[..removal.index()].iter().rev().take(SCRATCH_EVENTS).any(creates)
    };
    let discarded = material.ledger.shell_restores().chain(material.ledger.shell_removals().filter(was_scratch));
    let discarded: HashMap<_, _> = discarded.map(|(path, event)| (material.paths.shown(path), event)).collect();
    let edit = last_edit(material, |edit, path| discarded.get(path).is_none_or(|event| *event < edit))?;
    // What was pushed was committed, if only by a rebase.
    let is_committed =
        material.activity.last_commit().max(material.activity.last_push).max(material.activity.last_clean) > Some(edit);
    (material.session.branch.is_some() && !is_committed).then_some(edit)
}

/// An edit to the project shows that plan mode was left, whatever was recorded.
pub fn is_planning(material: &Material) -> bool {
    material.session.plan_mode
        && last_edit(material, |_, _| true) < material.timeline.messages.last().map(|it| it.event)
}

fn planning(material: &Material) -> Option<Item> {
    let session = material.session;
    // The client names the file as soon as plan mode begins.
    let writes_plan = |event: &Event| match &event.kind {
        EventKind::Edit { path, .. } => Some(path) == session.plan_file.as_ref(),
        kind => matches!(kind, EventKind::Plan(_) | EventKind::Said { occasion: Occasion::ApprovedPlan, .. }),
    };
    // In a second round of planning, the file still holds the plan that was carried out.
    let since = last_edit(material, |_, _| true).filter(|_| is_planning(material)).map_or(0, EventNumber::index);
    let file = session
        .plan_file
        .as_deref()
        .filter(|_| session.events[since..].iter().any(writes_plan))
        .map(|path| format!("The plan is in {}.", material.code(&material.paths.shown(path))));
    let mode = is_planning(material).then(|| "The session was in plan mode: no plan is approved yet.".to_owned());
    let sentences: Vec<_> = mode.into_iter().chain(file).collect();
    (!sentences.is_empty()).then(|| Item::statement(sentences.join(" ")))
}

fn running(material: &Material) -> Vec<Item> {
    let mut seen = HashSet::new();
    let last_check = material.latest_checks().iter().map(|run| run.event).max();
    let this_turn = last_check.into_iter().fold(material.timeline.recent_since(1), Ord::max);
    let lately = material.timeline.recent_since(2);
    let running = material.session.numbered().rev().filter_map(|(number, event)| {
        let what = match &event.kind {
            // A check, a look, a wait and a subagent end by themselves, so one that the session went past was only left unread.
            EventKind::Command(command)
                if command.exit == Exit::Running
                    && (number >= this_turn
                        || !material.ledger.is_check(number)
                            && !only_looks(&command.line)
                            && !waits(&command.line)) =>
            {
                prose::code(&material.excerpt(&command.line, 120))
            }
            EventKind::Tool(call) => match &call.role {
                ToolRole::Subagent { description, running: true } if number >= lately => {
                    format!("the subagent \"{}\"", material.excerpt(description, 100))
                }
                _ => return None,
            },
            _ => return None,
        };
        seen.insert(what.clone())
            .then(|| Item::ours(ItemKind::Running, format!("Started, and not seen to end: {what}")).at(number))
    });
    let mut running: Vec<_> = running.collect();
    let more = running.split_off(running.len().min(MOST_RUNNING)).len();
    running.extend(
        (more > 0).then(|| Item::ours(ItemKind::Running, format!("And {more} more that were not seen to end."))),
    );
    running
}

fn waits(line: &str) -> bool {
    line.split_whitespace().any(|word| matches!(word, "wait" | "timeout" | "--timeout"))
}

fn stop(material: &Material) -> Option<Item> {
    let (event, last) = material.timeline.work().next_back()?;
    let (cause, message) = match &last.kind {
        EventKind::Stop(Stop::UsageLimit { message }) => ("a usage limit", message),
        EventKind::Stop(Stop::ApiError { message }) => ("an API error", message),
        _ => return None,
    };
    let said = if message.is_empty() { String::new() } else { format!(": \"{}\"", material.excerpt(message, 160)) };
    Some(Item::statement(format!("The session stopped on {cause}{said}")).at(event))
}

/// A command that worked right after a form of it had failed, with no edit between them.
fn working_variants(material: &Material) -> Vec<Item> {
    let events: Vec<_> = material
        .timeline
        .work()
        .rev()
        .filter(|(_, it)| matches!(it.kind, EventKind::Command(_) | EventKind::Edit { .. }))
        .take(VARIANT_SEARCH)
        .collect();
    let command = |&(number, event): &(EventNumber, &Event)| match &event.kind {
        EventKind::Command(command) => Some((number, command.line.clone(), command.exit)),
        _ => None,
    };
    let mut seen = HashSet::new();
    let variants = (0..events.len()).filter_map(|place| {
        let (number, worked, _) =
            command(&events[place]).filter(|(_, line, exit)| *exit == Exit::Code(0) && is_short(line))?;
        let mut before = events[place + 1..].iter().take(VARIANT_REACH).map_while(command);
        let (_, failed, _) = before.find(|(_, line, exit)| exit.is_failure() && is_variant(line, &worked))?;
        if events[..place].iter().filter_map(command).any(|(_, line, exit)| line == failed && exit == Exit::Code(0)) {
            return None;
        }
        let EventKind::Command(ran) = &events[place].1.kind else { return None };
        let verb = if pastes::failure_line(&ran.output.load()).is_some() { "ran" } else { "worked" };
        let text = format!("{} {verb} where {} had failed", material.code(&worked), material.code(&failed));
        seen.insert(failed).then(|| Item::statement(text).at(number))
    });
    variants.take(MOST_VARIANTS).collect()
}

fn is_short(line: &str) -> bool {
    line.len() <= 160 && !line.contains('\n')
}

/// Whether `worked` has most words of `failed`. With the same program it must have all but the flags, or it is another command.
fn is_variant(failed: &str, worked: &str) -> bool {
    let words: HashSet<_> = worked.split_whitespace().collect();
    let (shared, lost): (Vec<_>, Vec<_>) = failed.split_whitespace().partition(|word| words.contains(word));
    failed != worked
        && is_short(failed)
        && !only_looks(failed)
        && !worked.contains('|')
        && shared.len() >= 2.max(2 * lost.len())
        && (failed.split(' ').next() != worked.split(' ').next() || lost.iter().all(|word| word.starts_with('-')))
}
