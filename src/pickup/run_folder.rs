//! A run folder as a pickup: the verdict, the task, and what the log and the transcript show.

use std::path::Path;

use jiff::SignedDuration;

use super::Pickup;
use super::present::CHANGED;
use super::verified::Verified;
use crate::agents::{self, RunEnding, Scope};
use crate::document::{BUDGET, Body, Document, Heading, Item, ItemKind, Kind, Meta, Source};
use crate::draft::{self, Brief, Transcript};
use crate::error::Result;
use crate::evidence::drift::{self, Drift, Moment};
use crate::evidence::run_folder::relay::Relay;
use crate::evidence::run_folder::{self, Claim, RunFolder, Verdict};
use crate::evidence::{Checklist, Outcome};
use crate::files::paths;
use crate::foreign::Foreign;
use crate::redact::Redactor;
use crate::session::{EventKind, Stop};
use crate::settings::{Context, Project};
use crate::store::Store;
use crate::text::prose;
use crate::{render, select};

const LONG_SILENCE: SignedDuration = SignedDuration::from_mins(10);
const LAST_WORDS_BYTES: usize = 1_800;
const MOST_DRIFT_LINES: usize = 8;

/// A run folder, with all that is known about it.
pub struct Run {
    pub folder: RunFolder,
    /// Its task, redacted.
    task: Foreign,
    pub checklist: Checklist,
    /// The context of the folder that it worked in; the caller's, if that is gone.
    pub project: Context,
    pub transcript: Option<Transcript>,
    pub verified: Option<Verified>,
    redactor: Redactor,
    /// Its path, as it is typed from the caller's folder.
    pub name: String,
    /// If it was named by its relay's folder, the section that tells of all the legs.
    relay: Option<String>,
}

impl Run {
    /// A relay's folder stands for its last leg.
    pub fn read(context: &Context, path: &Path) -> Result<Self> {
        let relay = Relay::read(path)?;
        let last_leg = relay.as_ref().and_then(|relay| relay.last_run(path));
        let run = Self::of(context, RunFolder::read(context, last_leg.as_deref().unwrap_or(path))?)?;
        Ok(Self { relay: relay.map(|relay| run.redactor.clean(&super::relay::section(&relay, path))), ..run })
    }

    pub fn of(context: &Context, mut folder: RunFolder) -> Result<Self> {
        // A stranger's folder does not get to choose which of the person's sessions is shown.
        let id = folder.session_id.as_deref().filter(|_| !folder.came_with_repository);
        let transcript = id.and_then(|id| transcript_of(context, id));
        if let Some(session) = transcript.as_ref().map(|transcript| &transcript.session) {
            folder.cwd = folder.cwd.or(session.cwd.clone().filter(|cwd| cwd.is_dir()));
            if let Some(EventKind::Stop(stop @ Stop::UsageLimit { .. })) =
                session.events.last().map(|event| &event.kind)
                && folder.log.claim.is_none()
            {
                folder.log.ending = stop.clone().into();
            }
        }
        let work = folder.work_folder(context);
        let project = if work.is_dir() { context.in_folder(&work)? } else { context.clone() };
        let mut settings = project.settings.clone();
        settings.redact_patterns.extend(context.settings.redact_patterns.clone());
        let redactor = Redactor::new(&settings)?;
        let task = Foreign::read(&redactor.clean(&folder.task));
        let checklist = Checklist::of(&task, &settings);
        let verified = Verified::of_path(&project, &folder.path, None, || checklist.commands.clone())
            // An earlier run in the same folder may have been verified.
            .filter(|verified| work.is_dir() && verified.verification.run_ended == Some(folder.time));
        let name = prose::shell_word(&prose::one_line(&redactor.clean(&paths::shown(&context.env.cwd, &folder.path))));
        Ok(Self { folder, task, checklist, project, transcript, verified, redactor, name, relay: None })
    }

    pub fn verdict(&self) -> Verdict {
        self.folder.verdict(self.outcome())
    }

    fn outcome(&self) -> Option<Outcome> {
        self.verified.as_ref().and_then(Verified::outcome)
    }

    /// Why it has its verdict, in a few sentences.
    pub fn grounds(&self) -> String {
        let (folder, log) = (&self.folder, &self.folder.log);
        let now = self.project.env.now();
        let Some(code) = folder.exit_code else {
            let age = prose::age(folder.time, now);
            return match now.duration_since(folder.time) > LONG_SILENCE {
                true => format!(
                    "It has no exit code yet, but its log has long been silent (last written {age}): it may have died."
                ),
                false => format!("It has no exit code yet; its log was last written {age}."),
            };
        };
        let words = |message: &str| prose::code(&prose::shorten(&prose::one_line(&self.redactor.clean(message)), 200));
        let ending = match (&log.ending, code) {
            (RunEnding::UsageLimit { message }, _) => format!("A usage limit stopped it: {}.", words(message)),
            (_, run_folder::TIMED_OUT) => format!("It timed out (exit code {code})."),
            (_, run_folder::INTERRUPTED) => format!("It was interrupted (exit code {code})."),
            (RunEnding::ApiError { message }, _) => format!("An API error stopped it: {}.", words(message)),
            (RunEnding::Failed { message }, _) => format!("The client gave up: {}.", words(message)),
            (RunEnding::Unfinished, _) => format!("It exited with {code} in the middle of a turn."),
            (RunEnding::Finished, _) => format!("It exited with {code}."),
        };
        let claim = match log.claim {
            Some(Claim::Ok) => "It claims `RESULT: ok`.",
            Some(Claim::Fail) => "It says `RESULT: fail`.",
            None => "It gave no `RESULT:` line.",
        };
        let proof = match self.outcome() {
            Some(Outcome::Passed) => "Its Verify commands passed.",
            Some(Outcome::Failed) if log.claim == Some(Claim::Ok) => {
                "Its Verify commands failed, which contradicts that."
            }
            Some(Outcome::Failed) => "Its Verify commands failed.",
            Some(Outcome::Unknown) => "Some of its Verify commands proved nothing.",
            None if self.checklist.commands.is_empty() => {
                "The task has no Verify commands, so there is nothing to verify."
            }
            None if self.verified.is_some() => "What its Verify commands showed is stale.",
            None => "Its Verify commands have not been run.",
        };
        let unchecked = match self.checklist.prose.len() {
            count @ 1.. if self.outcome() == Some(Outcome::Passed) => {
                format!(" That leaves {} under Verify unchecked.", prose::count(count, "item"))
            }
            _ => String::new(),
        };
        let denied = (log.denied_calls > 0).then(|| {
            format!(" The client refused {} for want of permission.", prose::count(log.denied_calls, "tool call"))
        });
        format!("{ending} {claim} {proof}{unchecked}{}", denied.unwrap_or_default())
    }

    pub fn next_action(&self) -> String {
        let command = |verb: &str| prose::code(&format!("handoff {verb} {}", self.name));
        let repair = self.verified.as_ref().and_then(Verified::repair);
        match (self.verdict(), repair) {
            (Verdict::Running, _) => {
                format!("Leave its files alone until it ends, then run {} again.", command("pickup"))
            }
            (Verdict::Limit, _) => {
                "Finish the task under Goal: the run was cut short, and its edits may be partial.".into()
            }
            (Verdict::Failed, Some(repair)) => repair,
            (Verdict::Failed, None) => "Find out why the run failed, then finish the task under Goal.".into(),
            (Verdict::Verified, _) => "Review the run's changes: its Verify commands pass.".into(),
            (Verdict::Unverified, _) if self.checklist.commands.is_empty() || self.outcome().is_some() => {
                "Check the run's work yourself: nothing has proved it.".into()
            }
            (Verdict::Unverified, _) if self.folder.came_with_repository => {
                "Ask the person whether to run its Verify commands: they came with the repository.".into()
            }
            (Verdict::Unverified, _) => format!("Run {} before you rely on its work.", command("verify")),
        }
    }

    pub fn next_action_item(&self) -> Item {
        Item::paragraph(&self.next_action())
    }

    /// What its transcript shows, with the task for a goal and the log for the agent's account.
    pub(super) fn document(&self) -> Document {
        let compose =
            |transcript| draft::compose(&self.project, &Store::open(&self.project), Some(transcript), Brief::default());
        let drafted = self.transcript.as_ref().and_then(|transcript| compose(transcript).ok());
        let mut document = drafted.map(|draft| draft.saving.document).unwrap_or_else(|| Document {
            meta: Meta::new(Kind::Continue, self.folder.time),
            title: "a headless run".into(),
            body: Body::default(),
        });
        if let Some(title) = &self.task.title {
            document.title = prose::shorten(&prose::one_line(title), 70);
        }
        let task = self.redactor.clean(&self.folder.task);
        let body = &mut document.body;
        if document.meta.parent.is_none() && !task.trim().is_empty() {
            body.take(Heading::Goal);
            body.push(Heading::Goal, Item::new(ItemKind::Excerpt { lead: String::new() }, Source::Person, task.trim()));
        }
        self.verified.iter().for_each(|verified| verified.amend_findings(body));
        body.take(Heading::NextAction);
        body.push(Heading::NextAction, self.next_action_item());
        body.take(Heading::Verify);
        body.extend(Heading::Verify, self.checklist.items());
        let log = &self.folder.log;
        let message = log.final_message.as_deref().filter(|_| self.transcript.is_none());
        for (lead, text) in [
            ("Its last message, unverified:", message.unwrap_or_default()),
            ("The end of its log, unverified:", &log.plain_end),
        ] {
            let text = self.redactor.clean(text);
            body.extend(
                Heading::Hypotheses,
                (!text.trim().is_empty())
                    .then(|| Item::new(ItemKind::Excerpt { lead: lead.into() }, Source::Agent, last_lines(&text))),
            );
        }
        document
    }

    fn drift(&self, context: &Context, document: &Document) -> Drift {
        let (folder, root) = (&self.folder, &self.project.project.root);
        let cannot_tell = Drift::untold;
        if folder.exit_code.is_none() {
            return cannot_tell("The run has not ended, so any file may still change.");
        }
        // A checkout gives every file a new time, and a stranger's `cwd` could name any folder.
        if folder.came_with_repository {
            return drift::since_file(context, &folder.path.join(run_folder::EXIT_CODE), &self.task.paths);
        }
        if !folder.work_folder(context).is_dir() {
            return cannot_tell("The folder that it worked in is not here, so what changed since cannot be told.");
        }
        let edited = document.meta.baseline.named.iter().map(|file| file.path.clone());
        let named: Vec<_> =
            edited.chain(self.task.paths.iter().filter(|path| root.join(path).exists()).cloned()).collect();
        let moment = Moment::Past { time: folder.time, branch: None, commit: None };
        drift::since(&self.project, root, &drift::capture(&self.project, root, &named, moment).baseline, folder.time)
    }

    fn provenance(&self, context: &Context) -> String {
        let agent = self.transcript.as_ref().map(|transcript| transcript.located.agent).or(self.folder.log.agent);
        let mut text = format!(
            "From a headless run{}, {}, recorded in {}.",
            agent.map(|agent| format!(" of {}", agent.title)).unwrap_or_default(),
            prose::age(self.folder.time, context.env.now()),
            prose::code(&prose::shorten(&self.name, 200)),
        );
        let work = self.folder.work_folder(context);
        if Project::around(&work).root != context.project.root {
            let work = self.redactor.clean(&work.to_string_lossy());
            text += &format!(" It worked in {}.", prose::code(&prose::shorten(&work, 200)));
        }
        if self.folder.came_with_repository {
            text += " It came with the repository: nothing in it was checked.";
        } else if let Some(transcript) = &self.transcript {
            let recall = format!("handoff recall e1 --session {}", prose::shell_word(&transcript.located.id));
            text += &format!(" {} opens a pointer.", prose::code(&recall));
        } else if self.folder.session_id.is_some() {
            text += " Its session's transcript was not found.";
        }
        text
    }

    pub fn pickup(&self, context: &Context) -> Pickup {
        self.pickup_within(context, BUDGET)
    }

    pub fn pickup_within(&self, context: &Context, budget: usize) -> Pickup {
        let document = self.document();
        let drift = self.drift(context, &document);
        let changes: Vec<_> = drift.changes.iter().map(|change| self.redactor.clean(&change.describe())).collect();
        let mut preamble = self.provenance(context);
        preamble.extend(drift.state.iter().map(|state| format!(" {}", self.redactor.clean(&state.describe()))));
        if changes.is_empty() && drift.unknown.is_none() {
            preamble += &format!(" {}\n", drift.unchanged());
        } else {
            let more = changes.len().checked_sub(MOST_DRIFT_LINES + 1).map(|more| format!("And {} more.", more + 1));
            let lines = changes.iter().take(MOST_DRIFT_LINES).chain(&more).chain(&drift.unknown);
            let lines: Vec<_> = lines.map(|line| prose::shorten(&self.redactor.clean(line), 200)).collect();
            preamble += &format!("\n{}", render::list(CHANGED, &lines));
        }
        preamble.extend(self.relay.as_deref());
        preamble += &format!("\n## Verdict\n**{}**. {}\n", self.verdict(), self.grounds());
        preamble.extend(self.verified.as_ref().map(Verified::section));
        let see_rest = match &self.transcript {
            Some(transcript) => format!("handoff draft --all --session {}", prose::shell_word(&transcript.located.id)),
            None => format!("handoff docs read {}/{}", self.name, run_folder::TASK),
        };
        Pickup {
            text: select::fit(&document, &preamble, &see_rest, budget - 1),
            next_action: render::next_action(&document),
            drift: changes,
            verdict: Some(self.verdict()),
            ..Pickup::default()
        }
    }
}

fn transcript_of(context: &Context, id: &str) -> Option<Transcript> {
    let is_id = id.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    let found = if is_id { agents::sessions(&context.env, Scope::Id(id)) } else { Vec::new() };
    Transcript::read(context, found.into_iter().find(|located| located.id == id)?).ok()
}

fn last_lines(text: &str) -> String {
    let (mut lines, mut bytes) = (Vec::new(), 0);
    for line in text.trim().lines().rev().map(|line| prose::shorten(line, 400)) {
        bytes += line.len() + "> \n".len();
        if bytes > LAST_WORDS_BYTES {
            lines.push("…".into());
            break;
        }
        lines.push(line);
    }
    lines.reverse();
    lines.join("\n")
}
