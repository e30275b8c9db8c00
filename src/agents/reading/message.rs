//! A message in the person's role, parted into what they typed and what came with it.

use crate::session::{EventKind, Occasion, Relay, Text};

/// What people type to leave a client, which sends it to the model instead.
const EXITS: &[&str] = &["exit", "exit()", "quit", "/q", ":q", ":q!", ":wq", ":wq!"];
/// The headings under which a custom prompt's template fences the line that it was given.
const INPUT_HEADINGS: &[&str] = &["## User Input\n", "## Arguments\n"];

#[derive(Debug, Default, PartialEq)]
pub struct Message {
    pub words: String,
    pub relayed: Vec<(Relay, String)>,
}

impl Message {
    /// `text`, of which the client has marked nothing as its own.
    pub fn typed(text: &str) -> Self {
        let text = text.trim();
        match line_in_template(text) {
            Some(line) => Self { words: line.into(), ..Self::relayed(Relay::Template, text) },
            None if is_exit(text) => Self::default(),
            None => Self { words: text.into(), relayed: Vec::new() },
        }
    }

    pub fn relayed(origin: Relay, text: &str) -> Self {
        Self::default().with(origin, text)
    }

    #[must_use]
    pub fn with(mut self, origin: Relay, text: &str) -> Self {
        if !text.trim().is_empty() {
            self.relayed.push((origin, text.trim().into()));
        }
        self
    }

    /// Adds the next part of the same message.
    pub fn append(&mut self, part: Self) {
        if self.words.is_empty() {
            self.words = part.words;
        } else if !part.words.is_empty() {
            self.words.extend(["\n", &part.words]);
        }
        self.relayed.extend(part.relayed);
    }

    /// The person's words come first.
    pub fn events(self, occasion: Occasion) -> impl Iterator<Item = EventKind> {
        let said = (!self.words.is_empty()).then_some(EventKind::Said { text: self.words, occasion });
        let relayed = self.relayed.into_iter().map(|(origin, text)| EventKind::Relayed { text: text.into(), origin });
        said.into_iter().chain(relayed)
    }
}

/// What the person typed, pasted or set off, if `kind` is one of those.
pub fn request(kind: &EventKind) -> Option<&str> {
    match kind {
        EventKind::Said { text, .. } => Some(text),
        EventKind::Relayed { text: Text::Held(text), origin: Relay::Paste | Relay::Template } => Some(text),
        _ => None,
    }
}

pub fn notice(text: impl Into<Text>) -> EventKind {
    EventKind::Relayed { text: text.into(), origin: Relay::Notice }
}

/// A plan that a client sent as a prompt once the person had approved it, worded alike for all clients.
pub fn approved_plan(plan: &str) -> EventKind {
    let text = format!("Implement the following plan:\n\n{}", plan.trim());
    EventKind::Said { text, occasion: Occasion::ApprovedPlan }
}

fn is_exit(text: &str) -> bool {
    let is_mistyped_command = ["/exit", "/quit"].iter().any(|command| text.starts_with(command)) && !text.contains(' ');
    is_mistyped_command || EXITS.iter().any(|exit| text.eq_ignore_ascii_case(exit))
}

/// Some clients record only a custom prompt's expansion. The line is empty if the person gave none.
fn line_in_template(text: &str) -> Option<&str> {
    let heading = INPUT_HEADINGS.iter().find(|heading| text.contains(*heading))?;
    let (before, rest) = text.split_once(heading)?;
    let (_, fenced) = rest.trim_start().strip_prefix("```")?.split_once('\n')?;
    // The line may have fences of its own, but then the template's next heading follows the last of them.
    let section = fenced.split("\n## ").next().filter(|section| section.contains("```")).unwrap_or(fenced);
    let (line, after) = section.rsplit_once("```")?;
    let opens_text = before.is_empty() || before.starts_with(['#', '-', '<']);
    let has_body = !after.trim().is_empty() || section.len() < fenced.len();
    (opens_text && has_body).then(|| line.trim().trim_start_matches("$ARGUMENTS"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_gives_up_the_line_that_it_wraps() {
        let template =
            |line: &str| format!("## User Input\n\n```text\n{line}\n```\n\nYou MUST read it.\n## Steps\n```\nls\n```");
        for line in ["Add an export", "", "Fix:\n```\nboom\n```"] {
            let expected = Message { words: line.into(), relayed: vec![(Relay::Template, template(line))] };
            assert_eq!(Message::typed(&template(line)), expected);
        }
        let question = format!("Why does this fail?\n{}", template("x"));
        assert_eq!(Message::typed(&question).words, question);
    }

    #[test]
    fn an_attempt_to_leave_is_no_message() {
        for text in ["exit", " Quit\n", "/exit/exot", ":wq"] {
            assert_eq!(Message::typed(text), Message::default());
        }
        assert_eq!(Message::typed("exit early on errors").words, "exit early on errors");
    }
}
