//! The files that an approved plan sets out to change, and that the session has not come to.

use super::progress::Progress;
use super::{MOST_LISTED, Situation};
use crate::document::Source;
use crate::session::EventNumber;
use crate::session::recorded_path::file_name;
use crate::text::code_spans;
use crate::text::cues::{Cue, Cues};
use crate::text::fences::outside_fences;
use crate::text::prose;

const LONGEST_EXTENSION: usize = 6;
/// Before its file, a line that is about that file has at most a label: "**New file:**".
const LONGEST_LABEL: usize = 2;

impl Situation<'_> {
    /// The plan of the turn under way, redacted, unless the person has spoken since and may have refused or narrowed it.
    pub(super) fn approved_plan(&self, progress: &Progress) -> Option<(EventNumber, String)> {
        let timeline = &self.material.timeline;
        let proposed = timeline.plan_after(Some(progress.prompt?.event)).map(|(event, text)| (event, text.load()));
        let approved = progress.prompt.filter(|it| it.source == Source::Plan);
        let (event, plan) = proposed.or_else(|| approved.map(|it| (it.event, it.text.clone())))?;
        timeline.messages.iter().all(|said| said.event <= event).then(|| (event, self.material.clean(&plan)))
    }

    /// Told only once another of its files is edited, which shows that these are the plan's changes.
    pub(super) fn unedited_plan_files(&self, progress: &Progress) -> Option<String> {
        let material = self.material;
        let (event, plan) = self.approved_plan(progress)?;
        let is_edited =
            |name: &&str| self.edits.0.iter().any(|edit| edit.last > event && file_name(&edit.path) == *name);
        let (edited, mut left): (Vec<_>, Vec<_>) = files_to_change(&plan).into_iter().partition(is_edited);
        // `console.log` only looks like a file.
        let is_like_those = |name: &str| edited.iter().any(|it| it.rsplit('.').next() == name.rsplit('.').next());
        left.retain(|name| is_like_those(name) || plan.contains(&format!("/{name}")));
        let left: Vec<_> = left.iter().map(|name| material.code(name)).collect();
        (!edited.is_empty() && !left.is_empty())
            .then(|| format!("The plan also names {}, not edited so far.", prose::first_few(&left, MOST_LISTED)))
    }
}

/// The names of the files that stand in a heading or open a line, in order, unless they are to stay as they are.
fn files_to_change(plan: &str) -> Vec<&str> {
    let (mut names, mut is_left_alone) = (Vec::new(), false);
    let leaves_alone = |line: &str| {
        let cues = Cues::of(&code_spans::outside(line).collect::<Vec<_>>().join(" "));
        [Cue::Untouched, Cue::Negation, Cue::Prohibition].iter().any(|cue| cues.has(*cue))
    };
    for line in outside_fences(plan).flat_map(str::lines) {
        let is_heading = line.starts_with('#');
        if is_heading || line.trim_end_matches([':', ' ']).ends_with("**") && line.starts_with("**") {
            is_left_alone = leaves_alone(line);
        }
        let Some((before, Some(span))) = code_spans::pieces(line).next() else { continue };
        let label = before.trim_end_matches(['*', ' ']);
        let is_labelled = label.ends_with(':') && Cues::of(label).word_count() <= LONGEST_LABEL;
        // An item that opens with `cart.py:72` or a pattern tells of the code as it is.
        let leads = is_heading || is_labelled || !before.contains(char::is_alphabetic) && !span.contains([':', '*']);
        // "`a.md` → detected" is a case to test.
        let leads = leads && !line.contains(&format!("{span}` →"));
        let name = file_name(span.split(':').next().unwrap_or(span));
        if leads && !is_left_alone && is_file(name) && !leaves_alone(line) && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

fn is_file(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        (1..=LONGEST_EXTENSION).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_lowercase())
            && stem.chars().all(|it| it.is_alphanumeric() || "._-".contains(it))
    })
}
