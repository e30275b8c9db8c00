//! The steps that follow the one in hand: the agent's todos and promises, and what the person asked to end on.

use std::collections::HashSet;

use super::progress::{Announced, Progress};
use super::{Situation, mend};
use crate::document::{CheckAge, Source};
use crate::draft::checks::ToldCheck;
use crate::draft::{goal, state, todos};
use crate::evidence::drift::is_markdown;
use crate::evidence::repository::GitStep;
use crate::evidence::{CheckKind, is_check};
use crate::render::check_name;
use crate::session::{EventKind, EventNumber, recorded_path};
use crate::text::code_spans;
use crate::text::cues::{Cue, Cues};
use crate::text::fences::fences;
use crate::text::prose;
use crate::text::sentences::sentences;
use crate::timeline::{Message, Role, binding, pastes};

const STEP_CHARACTERS: usize = 120;
const LONGEST_PLAN: usize = 32_000;
const MOST_FILES: usize = 4;
const MOST_TODOS: usize = 3;
/// A longer request is a brief, whose mention of a commit may be anything.
const LONGEST_ORDER: usize = 600;

impl Situation<'_> {
    pub(super) fn steps_ahead(&self, progress: &Progress) -> Vec<String> {
        let (timeline, clean) = (&self.material.timeline, &|text: &str| self.material.clean(text));
        let is_told =
            |words: &str| progress.last_words.as_ref().is_some_and(|last| last.each().any(|it| it.contains(words)));
        let promise = timeline.promise(clean).filter(|(_, words)| !is_told(words)).map(|(event, words)| {
            format!("It had also promised \"{}\" [{event}].", prose::shorten(&words, 2 * STEP_CHARACTERS))
        });
        let closing: Vec<_> = self
            .owed_check(progress)
            .into_iter()
            .chain(self.unrun_checks(progress))
            .chain(state::open_conflict(self.material))
            .chain(self.owed_routine(progress))
            .chain(self.owed_answer(progress))
            .collect();
        let steps = [
            self.open_todos().filter(|_| progress.announced != Announced::Passed),
            promise,
            self.unedited_plan_files(progress),
            (!closing.is_empty()).then(|| format!("Then {}.", closing.join(", and "))),
            self.is_plan_unfinished()
                .then(|| "Put a plan to the person, and edit the project only once they approve it.".into()),
        ];
        steps.into_iter().flatten().collect()
    }

    pub(super) fn open_todos(&self) -> Option<String> {
        let material = self.material;
        if todos::are_old(material) {
            return None;
        }
        let changed = material.session.todos_changed.unwrap_or(EventNumber::at(0));
        let mut open: Vec<_> = material.todos.iter().filter(|todo| !todo.done).collect();
        // A list that the agent has not begun may still wait for the person's word.
        let is_under_way = (open.len() < material.todos.len() || self.follows_plan(changed))
            && material.timeline.messages.last().is_none_or(|said| said.event < changed)
            && material.timeline.is_in_last_turn(changed);
        let is_begun = is_under_way || open.iter().any(|todo| todo.in_progress);
        crate::sorting::by_key(&mut open, |todo| !todo.in_progress);
        let quoted =
            open.iter().take(MOST_TODOS).map(|it| format!("\"{}\"", material.excerpt(&it.text, STEP_CHARACTERS)));
        let quoted: Vec<_> = quoted.collect();
        let (first, next) = quoted.split_first().filter(|_| is_begun)?;
        if todos::may_be_done(material) {
            return Some(format!(
                "It may have done some of its open todos without a tick: do what is left of {}.",
                quoted.join(", ")
            ));
        }
        let next = if next.is_empty() { String::new() } else { format!(", and then do {}", next.join(" and ")) };
        Some(format!("{} the todo {first}{next}.", if open[0].in_progress { "Finish" } else { "Do" }))
    }

    /// Whether the agent got its plan approved and went on to `event` without a word.
    fn follows_plan(&self, event: EventNumber) -> bool {
        let mut before = self.material.timeline.work().rev().skip_while(|(number, _)| *number > event);
        before
            .find(|(_, it)| !matches!(it.kind, EventKind::Tool(_)))
            .is_some_and(|(_, it)| matches!(it.kind, EventKind::Plan(_)))
    }

    /// A failure that edits may have mended, or else the usual check, if code was edited after the last one.
    fn owed_check(&self, progress: &Progress) -> Option<String> {
        if let Some(run) = progress.failing {
            return (run.check.age != CheckAge::Fresh).then(|| mend(self.material, run));
        }
        if let Some(run) = self.check_left_out(progress) {
            return Some(format!("run {} again, which is stale", check_name(&run.check)));
        }
        let is_editing = progress.last_act.is_none_or(|(_, act)| matches!(act.kind, EventKind::Edit { .. }));
        let paths = &progress.change.as_ref().filter(|_| is_editing)?.paths;
        if self.is_plan(paths.first()?) || progress.announced == Announced::Passed && self.open_todos().is_some() {
            return None;
        }
        let turn = progress.prompt.map(|prompt| prompt.event);
        Some(match paths.iter().find(|path| !is_markdown(path)).map(|path| self.usual_check(path, turn)) {
            None => "read it over, and report".into(),
            Some(Some(run)) => format!("check it with {}", check_name(&run.check)),
            Some(None) => "run the project's tests or build".into(),
        })
    }

    /// The agent has just passed one check on this turn's edits, and not yet one of another kind that it ran before.
    fn check_left_out(&self, progress: &Progress) -> Option<&ToldCheck> {
        let (event, _) = progress.last_act?;
        let is_checking = self.checks.runs.iter().any(|run| run.event == event && run.is_verified())
            && self.material.timeline.has_edited_after(progress.prompt?.event);
        let mut stale = self.checks.runs.iter().filter(|run| run.check.age == CheckAge::Stale && is_checking);
        stale.find(|run| {
            matches!(run.kind, CheckKind::Test | CheckKind::Lint) && goal::is_in_current_piece(self.material, run.event)
        })
    }

    /// The checks that the turn's prompt, its plan or the question that it answers names, and that have not run since,
    /// once there is an edit to check.
    fn unrun_checks(&self, progress: &Progress) -> Option<String> {
        let (material, timeline) = (self.material, &self.material.timeline);
        let prompted = || {
            let prompt = self.unamended(progress).filter(|it| it.text.len() <= LONGEST_PLAN)?;
            let mut text = material.clean(&prompt.text);
            if Cues::of(prompt.opening()).opens_with(Cue::Nudge) && !binding::has_reserve(&text) {
                text.extend(goal::question_before(material, prompt).map(|question| format!("\n{question}")));
            }
            Some((prompt.event, text, prompt.source))
        };
        let planned = self.approved_plan(progress).map(|(event, plan)| (event, plan, Source::Plan));
        let (asked, text, source) =
            planned.or_else(prompted).filter(|(asked, ..)| timeline.has_edited_after(*asked))?;
        let turn = timeline.work_back_to(Some(asked));
        let has_run = |line: &str| {
            turn.clone().any(|(_, it)| matches!(&it.kind, EventKind::Command(ran) if ran.line.contains(line)))
        };
        // Beside a check may stand only other calls of its program, such as a formatter's task.
        let is_plain_check = |line: &str| {
            let mut programs = line.split(" && ").map(|step| step.split(' ').next());
            let first = programs.next().flatten();
            !line.replace(" && ", " ").contains(['|', ';', '&', '$', '>'])
                && programs.all(|it| it == first)
                && is_check(line, &material.context.settings)
        };
        let mut named = named_commands(&text, source);
        named.retain(|line| line.contains(' ') && is_plain_check(line));
        named.dedup();
        let unrun: Vec<_> = named
            .iter()
            .filter(|line| !line.split(" && ").all(has_run))
            .take(MOST_FILES)
            .map(|line| material.code(line))
            .collect();
        (!unrun.is_empty()).then(|| format!("run {}, as [{asked}] asks", unrun.join(", ")))
    }

    /// The commit, push and pull request that the turn's prompt asks for, and that have not happened since.
    pub(super) fn owed_routine(&self, progress: &Progress) -> Vec<String> {
        let activity = &self.material.activity;
        let Some(prompt) = self.unamended(progress).filter(|it| it.orders().len() <= LONGEST_ORDER) else {
            return Vec::new();
        };
        let orders: Vec<_> = binding::bare_orders(&prompt.orders()).collect();
        let is_owed =
            |cue, done: Option<EventNumber>| done < Some(prompt.event) && orders.iter().any(|it: &Cues| it.has(cue));
        let last_commit = activity.last_commit();
        let merge = activity.merges.last().map(|(event, _)| *event);
        let switch = activity.branch.as_ref().map(|(event, _)| *event);
        let has_pull_request = activity.pull_requests.last().is_some_and(|it| Some(it.event) > switch.max(merge));
        let is_under_way = |step: GitStep| {
            progress
                .last_act
                .is_some_and(|(_, act)| matches!(&act.kind, EventKind::Command(it) if step.is_in(&it.line)))
        };
        let steps = [
            (is_owed(Cue::Committing, last_commit) && !is_under_way(GitStep::Commit))
                .then(|| format!("commit{}", self.edits_since(last_commit))),
            (is_owed(Cue::Pushing, activity.last_push) && !is_under_way(GitStep::Push)).then(|| "push".into()),
            (is_owed(Cue::Proposing, activity.pull_requests.last().map(|it| it.event))
                && !has_pull_request
                && !is_under_way(GitStep::Propose))
            .then(|| "open the pull request".into()),
        ];
        steps.into_iter().flatten().collect()
    }

    /// A question or a review that needed no edit ends in words.
    fn owed_answer(&self, progress: &Progress) -> Option<String> {
        let prompt = self.unamended(progress).filter(|it| it.is_request() && progress.is_begun())?;
        let owed = if prompt.asks_for_review() { "report the review's findings" } else { "answer the person" };
        let only_asks =
            prompt.asks_for_review() || prompt.is_question() && !Cues::of(prompt.opening()).has(Cue::Mending);
        (only_asks && !self.material.timeline.has_edited_after(prompt.event)).then(|| owed.into())
    }

    /// The turn's prompt, unless the person has said more since, which may take an order of it back.
    fn unamended<'p>(&self, progress: &Progress<'p>) -> Option<&'p Message<'p>> {
        let mut latest = self.material.timeline.messages.iter().rev();
        progress.prompt.filter(|prompt| {
            latest
                .find(|it| {
                    it.role != Role::Response
                        || Cues::of(&it.text).has(Cue::Correction)
                        || binding::has_reserve(&it.text)
                        || it.event == prompt.event
                })
                .is_some_and(|it| it.event == prompt.event)
        })
    }

    fn edits_since(&self, commit: Option<EventNumber>) -> String {
        let edits =
            self.edits.0.iter().filter(|edit| Some(edit.last) > commit && !recorded_path::is_rooted(&edit.path));
        let mut names: Vec<_> =
            edits.map(|edit| self.material.code(edit.path.rsplit('/').next().unwrap_or_default())).collect();
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        if names.is_empty() { String::new() } else { format!(" the edits to {}", prose::first_few(&names, MOST_FILES)) }
    }

    /// In plan mode, the agent can write nothing else.
    pub(super) fn is_plan(&self, path: &str) -> bool {
        self.material.session.plan_file.as_deref() == Some(path) || state::is_planning(self.material)
    }

    fn is_plan_unfinished(&self) -> bool {
        let material = self.material;
        state::is_planning(material)
            || material.last_edit().is_some_and(|(edit, path)| {
                let mut later = material.timeline.work_back_to(Some(edit));
                self.is_plan(path)
                    && later.all(|(_, it)| !matches!(it.kind, EventKind::Plan(_) | EventKind::Said { .. }))
            })
    }
}

/// What the person typed in code spans, or a plan that they approved holds as code, apart from lines that forbid or quote.
fn named_commands(text: &str, source: Source) -> Vec<&str> {
    let (own, blocks) = match source {
        Source::Plan => (vec![text], fences(text)),
        Source::Person => (pastes::typed(text), Vec::new()),
        _ => return Vec::new(),
    };
    let lines = own.into_iter().flat_map(str::lines).filter(|line| line.contains('`') && !line.starts_with('>'));
    // A plan says what a check should show: "`ruff check`: no errors".
    let forbids = |line: &str| match source {
        Source::Plan => {
            Cues::of(line).has(Cue::Prohibition) || code_spans::outside(line).next().is_some_and(binding::has_reserve)
        }
        // "`go vet` is clean" reports.
        _ => {
            sentences(line).any(|it| it.trim_start_matches(['-', '*', ' ']).starts_with('`'))
                || binding::has_reserve(&code_spans::outside(line).collect::<String>())
        }
    };
    let asking = lines.filter(|line| !forbids(line));
    let in_spans = asking.flat_map(code_spans::inside);
    let in_blocks = blocks.into_iter().flat_map(|block| text[block.bytes].lines().filter(|line| !line.contains('`')));
    in_spans.chain(in_blocks).map(|line| line.split(" #").next().unwrap_or(line).trim()).collect()
}
