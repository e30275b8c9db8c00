//! What the session's own commands did to the repository and its host: commits, pushes, pull requests and replies.

use super::runners;
use super::shell::{Call, Script, Step};
use crate::session::recorded_path::{join, within};
use crate::session::{Command, EventNumber, Exit, Session};

/// Only this many of the latest such commands are parsed.
const MOST_COMMANDS: usize = 40;
const SEARCHED_COMMANDS: usize = 500;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Activity {
    /// Oldest first. An amended commit stands in the place of the one that it replaced.
    pub commits: Vec<Commit>,
    /// The last one that it switched to.
    pub branch: Option<(EventNumber, String)>,
    /// The last that git reported for the project's own folder, in a switch, a commit or its status.
    pub reported_branch: Option<(EventNumber, String)>,
    /// The last `git status` that showed nothing to commit there.
    pub last_clean: Option<EventNumber>,
    pub last_rebase: Option<EventNumber>,
    pub last_push: Option<EventNumber>,
    /// The remote and the branch, where that push named both.
    pub pushed_to: Option<String>,
    pub pull_requests: Vec<PullRequest>,
    /// The pull requests that it merged, each by the number, address or branch that the command gave, if any.
    pub merges: Vec<(EventNumber, Option<String>)>,
    /// Comments and reviews that were posted, each as the start of its text.
    pub replies: Vec<(EventNumber, String)>,
    /// One that was not seen to be concluded or given up.
    pub conflict: Option<Conflict>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Conflict {
    pub event: EventNumber,
    /// The subcommand of git that stopped.
    pub operation: String,
    pub files: Vec<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Commit {
    pub event: EventNumber,
    /// A quiet commit prints none.
    pub hash: Option<String>,
    pub subject: String,
    pub making: Making,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Making {
    New,
    Amended,
    /// A rebase or a cherry-pick made it from an older one.
    Replayed,
}

#[derive(Debug, PartialEq, Eq)]
pub struct PullRequest {
    pub event: EventNumber,
    pub address: String,
    pub title: Option<String>,
}

/// A step by which work is handed in.
#[derive(Debug, Clone, Copy)]
pub enum GitStep {
    Add,
    Commit,
    Push,
    Propose,
}

impl GitStep {
    pub const ALL: [Self; 4] = [Self::Add, Self::Commit, Self::Push, Self::Propose];

    /// Whether `line` attempts it, whatever came of that.
    pub fn is_in(self, line: &str) -> bool {
        line.contains(match self {
            Self::Add => "git add",
            Self::Commit => "git commit",
            Self::Push => "git push",
            Self::Propose => "gh pr create",
        })
    }
}

impl Activity {
    pub fn last_commit(&self) -> Option<EventNumber> {
        self.commits.last().map(|commit| commit.event)
    }

    pub fn of(session: &Session) -> Self {
        Self {
            reported_branch: reported_branch(session),
            last_clean: last_clean(session),
            ..Self::of_latest(session, MOST_COMMANDS)
        }
    }

    pub(super) fn of_latest(session: &Session, most_commands: usize) -> Self {
        let commands = session.commands().rev().filter(|(_, command)| may_act(&command.line));
        let project = join("", &session.cwd.as_deref().map(|cwd| cwd.to_string_lossy()).unwrap_or_default());
        // Repositories that the session made outside its project, to try something out.
        let (mut activity, mut scratch) = (Self::default(), Vec::new());
        for (event, command) in commands.take(most_commands).collect::<Vec<_>>().into_iter().rev() {
            let output = command.output.load();
            let output = runners::plain_text(&output);
            for step in &Script::of(command).steps {
                let words = step.texts();
                let Some(call) = Call::of(&words) else { continue };
                let folder = join(command.cwd.as_deref().unwrap_or(&project), &step.working_folder());
                if let ("git", ["init", named @ ..]) = (call.program, &call.operands(&["-C", "-c", "-b"])[..]) {
                    let made = join(&folder, named.first().unwrap_or(&"."));
                    scratch.extend(within(&made, &project).or(within(&project, &made)).is_none().then_some(made));
                } else if scratch.iter().all(|made| within(made, &folder).is_none()) {
                    let is_in_project = step.working_folder().is_empty() || folder == project;
                    activity.read(event, command, step, call, &output, is_in_project);
                }
            }
        }
        activity
    }

    fn read(
        &mut self,
        event: EventNumber,
        command: &Command,
        step: &Step,
        call: Call,
        output: &str,
        is_in_project: bool,
    ) {
        let words = step.texts();
        let has_failed =
            || ["fatal:", "error:", "nothing to commit", "[rejected]", "(HTTP 4"].iter().any(|it| output.contains(it));
        let succeeded = command.exit == Exit::Code(0) && !has_failed() && !output.starts_with("Timed out");
        let body = || value_of(&words, &["--body", "-b"]).or(words.iter().find_map(|word| word.strip_prefix("body=")));
        match (call.program, call.after_flags(&["-C", "-c"])) {
            (
                "git",
                ["merge" | "rebase" | "cherry-pick" | "revert", "--abort" | "--quit"] | ["reset", "--merge", ..],
            ) => self.conflict = None,
            ("git", [operation @ ("merge" | "rebase" | "cherry-pick" | "revert" | "pull"), ..]) => {
                let reports = output.lines().filter(|line| line.starts_with("CONFLICT ("));
                let files: Vec<_> =
                    reports.filter_map(|line| Some(line.split_once(" conflict in ")?.1.into())).collect();
                if !files.is_empty() {
                    self.conflict = Some(Conflict { event, operation: (*operation).into(), files });
                } else if command.exit == Exit::Code(0) || output.contains("Successfully rebased") {
                    self.conflict = None;
                }
            }
            ("git", ["commit" | "push" | "switch", ..] | ["reset", "--hard", ..]) if succeeded => self.conflict = None,
            _ => {}
        }
        match (call.program, call.after_flags(&["-C", "-c", "-R"])) {
            ("git", ["commit", ..])
                if !call.has(&["--dry-run"]) && (!call.has(&["--allow-empty"]) || output.contains(" changed")) =>
            {
                self.commit(event, step, output, succeeded)
            }
            ("git", [operation @ ("cherry-pick" | "revert" | "rebase" | "merge"), ..]) => {
                let making =
                    if matches!(*operation, "cherry-pick" | "rebase") { Making::Replayed } else { Making::New };
                if output.contains("Successfully rebased") {
                    self.last_rebase = Some(event);
                }
                for (hash, subject) in output.lines().filter_map(commit_report) {
                    let made = Commit { event, hash: Some(hash.into()), subject: subject.into(), making };
                    self.commits.extend((!self.lists(hash)).then_some(made));
                }
            }
            ("git", ["filter-branch" | "filter-repo", ..]) if command.exit == Exit::Code(0) => {
                self.last_rebase = Some(event)
            }
            ("git", ["reset", rest @ ..]) if succeeded && !rest.contains(&"--") => {
                let back = |target: &&str| match target.strip_prefix("HEAD")? {
                    "^" | "~" => Some(1),
                    steps => steps.strip_prefix('~')?.parse().ok(),
                };
                self.commits.truncate(self.commits.len().saturating_sub(rest.iter().find_map(back).unwrap_or(0)));
            }
            ("git", ["push", ..])
                if (succeeded || output.lines().any(is_push_report)) && !call.has(&["--delete", "--dry-run", "-n"]) =>
            {
                self.last_push = Some(event);
                self.pushed_to = match call.operands(&["-C", "-c"])[..] {
                    [_, remote, branch] if branch != "HEAD" => Some(format!("{remote} {branch}")),
                    _ => None,
                };
            }
            ("git", ["switch" | "checkout", ..]) | ("gh", ["pr", "checkout", ..]) if is_in_project => {
                if let Some(branch) = output.lines().rev().find_map(switch_report) {
                    self.branch = Some((event, branch.into()));
                }
            }
            ("gh" | "glab", ["pr" | "mr", "create", ..]) => {
                let address = output
                    .split_whitespace()
                    .rfind(|it| it.starts_with("https://") && it.ends_with(|c: char| c.is_ascii_digit()));
                let title = value_of(&words, &["--title", "-t"]).map(String::from);
                self.pull_requests.extend(address.map(|address| PullRequest { event, address: address.into(), title }));
            }
            // With `--auto`, the host merges it later or never.
            ("gh", ["pr", "merge", ..])
                if succeeded
                    && step.hidden_by.is_none()
                    && !command.line.contains("||")
                    && !call.has(&["--auto", "--disable-auto", "--help", "-h"])
                    && !output.contains("merge queue") =>
            {
                let operands = call.operands(&[
                    "-R",
                    "--repo",
                    "-b",
                    "--body",
                    "-F",
                    "--body-file",
                    "-t",
                    "--subject",
                    "-A",
                    "--author-email",
                    "--match-head-commit",
                ]);
                let named = operands.get(2).filter(|word| !word.contains('$'));
                let repository = value_of(&words, &["-R", "--repo"]).map(|name| format!("{name}#")).unwrap_or_default();
                self.merges.push((event, named.map(|named| repository + named)));
            }
            ("gh" | "glab", ["pr" | "mr" | "issue", "comment" | "review" | "note", ..] | ["api", ..]) if succeeded => {
                let is_reply = call.subcommand() != "api"
                    || words.iter().any(|it| it.ends_with("/replies") || it.ends_with("/comments"));
                self.replies.extend(body().filter(|_| is_reply).map(|body| (event, first_line(body).to_owned())));
            }
            _ => {}
        }
    }

    fn lists(&self, hash: &str) -> bool {
        self.commits.iter().rev().take(MOST_COMMANDS).any(|commit| commit.hash.as_deref() == Some(hash))
    }

    fn commit<'a>(&mut self, event: EventNumber, step: &'a Step, output: &'a str, succeeded: bool) {
        let words = step.texts();
        let is_amended = words.contains(&"--amend");
        let message =
            value_of(&words, &["-m", "-am", "-qm", "-qam", "-aqm", "-sm", "--message"]).unwrap_or(&step.input);
        let asked = Some(first_line(message)).filter(|subject| !subject.is_empty() && !subject.contains('$'));
        // After a quiet commit, `git log --oneline` may show it.
        let logged = |line: &'a str| {
            let (hash, subject) = line.split_once(' ')?;
            Some((hash, asked.filter(|asked| is_hash(hash) && subject.ends_with(asked))?))
        };
        let mut printed = output.lines().filter_map(|line| commit_report(line).or_else(|| logged(line)));
        let printed = printed.find(|(hash, _)| !self.lists(hash));
        let is_quiet = words.iter().any(|word| *word == "--quiet" || word.starts_with("-q") || word.starts_with("-aq"));
        if printed.is_none() && !(succeeded && (is_quiet || step.hidden_by.is_none())) {
            return;
        }
        let replaced = self.commits.pop_if(|_| is_amended).map(|commit| commit.subject);
        let subject = printed.map(|(_, subject)| subject).or(asked).map(String::from).or(replaced).unwrap_or_default();
        let making = if is_amended { Making::Amended } else { Making::New };
        self.commits.push(Commit { event, hash: printed.map(|(hash, _)| hash.into()), subject, making });
    }
}

/// The latest commands that hold one of `calls` and evidently ran in the project's own folder, the last first.
fn calls_in_project<'s>(session: &'s Session, calls: &'s [&str]) -> impl Iterator<Item = (EventNumber, &'s Command)> {
    let project = session.cwd.as_deref().and_then(|cwd| cwd.to_str());
    let own = session.commands().rev().filter(|(number, _)| session.event(*number).is_some_and(|it| !it.in_subagent));
    own.take(SEARCHED_COMMANDS).filter(move |(_, it)| {
        let says = |words: &[&str]| words.iter().any(|word| it.line.contains(word));
        says(calls) && !says(&["cd ", " -C "]) && it.cwd.as_deref().is_none_or(|cwd| Some(cwd) == project)
    })
}

fn last_clean(session: &Session) -> Option<EventNumber> {
    let (event, status) = calls_in_project(session, &["git status"]).next()?;
    // What lies in a stash is not committed either.
    if calls_in_project(session, &["git stash"]).next().is_some() {
        return None;
    }
    let output = status.output.load();
    let is_bare_header = status.line.ends_with("--branch") && output.starts_with("## ") && output.lines().count() == 1;
    let is_empty = matches!(status.line.as_str(), "git status --short" | "git status --porcelain")
        && output.trim().is_empty()
        && status.exit == Exit::Code(0);
    (is_bare_header || is_empty || output.contains("nothing to commit, working tree clean")).then_some(event)
}

fn reported_branch(session: &Session) -> Option<(EventNumber, String)> {
    const CALLS: &[&str] = &["git status", "git commit", "git switch", "git checkout", "pr checkout", "git branch"];
    fn named(line: &str) -> Option<&str> {
        let committed = || commit_report(line).and_then(|_| line[1..].split(' ').next());
        let status = line.strip_prefix("On branch ").or_else(|| line.strip_prefix("## ")?.split("...").next());
        status
            .or_else(|| switch_report(line))
            .or_else(committed)
            .filter(|name| !name.contains(' ') && *name != "detached")
    }
    for (event, command) in calls_in_project(session, CALLS) {
        let (line, output) = (command.line.as_str(), command.output.load());
        // A short status opens its output, while a heading that another command printed may stand anywhere.
        let has_header = ["--branch", " -sb", " -b"].iter().any(|flag| line.contains(flag));
        let lines =
            output.lines().enumerate().filter(|(place, it)| has_header && *place == 0 || !it.starts_with("## "));
        let name = match line {
            "git branch --show-current" => output.lines().next().filter(|name| !name.is_empty() && !name.contains(' ')),
            _ => lines.filter_map(|(_, line)| named(line)).last(),
        };
        // A quiet switch outdates whatever was reported before it.
        if name.is_some() || ["git switch", "git checkout -q", "git branch -m"].iter().any(|call| line.contains(call)) {
            return Some((event, name?.into()));
        }
    }
    None
}

fn may_act(line: &str) -> bool {
    let says = |words: &[&str]| words.iter().any(|word| line.contains(word));
    line.contains("git ")
        && says(&[
            " commit",
            " push",
            " switch ",
            " checkout ",
            " reset ",
            " init",
            " filter-",
            " cherry-pick ",
            " revert ",
            " merge ",
            " rebase",
            " pull",
        ])
        || says(&["gh ", "glab "]) && says(&[" create", " checkout ", " merge", "body"])
}

/// `   1a2b3c4..5d6e7f8  main -> main`, which a fetch prints with the remote's name before the second.
fn is_push_report(line: &str) -> bool {
    matches!(line.split_whitespace().collect::<Vec<_>>()[..], [range, from, "->", to] if from == to && range.split("..").all(is_hash))
}

/// The branch in `Switched to a new branch 'vat'`.
fn switch_report(line: &str) -> Option<&str> {
    line.strip_prefix("Switched to ")?.split('\'').nth(1)
}

/// The hash and the subject in `[main 4f2a9c1] Subject`, where the branch may be followed by `(root-commit)`.
pub(super) fn commit_report(line: &str) -> Option<(&str, &str)> {
    let (head, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_branch, hash) = head.rsplit_once(' ')?;
    is_hash(hash).then_some((hash, subject.trim()))
}

fn is_hash(word: &str) -> bool {
    (7..=64).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn value_of<'a>(words: &[&'a str], flags: &[&str]) -> Option<&'a str> {
    let attached = || words.iter().find_map(|word| word.split_once('=').filter(|(flag, _)| flags.contains(flag)));
    words.windows(2).find(|pair| flags.contains(&pair[0])).map(|pair| pair[1]).or_else(|| Some(attached()?.1))
}

/// Past the opening of a here-document or a here-string.
fn first_line(message: &str) -> &str {
    let is_opening = |line: &&str| line.contains("<<") || matches!(*line, "" | "@" | "@'" | "@\"");
    message.lines().map(str::trim).find(|line| !is_opening(line)).unwrap_or_default()
}
