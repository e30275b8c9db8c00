//! A question that an agent puts through a tool, in the shape that the clients share.

use super::json::Json;
use crate::session::{EventKind, Occasion, Question, ToolRole};

#[derive(Debug, Clone, Default)]
pub struct Asked {
    pub text: String,
    /// Each label, with its description if it has one.
    options: Vec<(String, String)>,
}

impl Asked {
    pub fn of(json: Json<'_>) -> Self {
        let option =
            |option: Json<'_>| Some((option.get("label").or(option).string()?, option.get("description").text()));
        Self {
            text: json.get("question").or(json.get("prompt")).or(json.get("title")).or(json.get("message")).text(),
            options: json.get("options").or(json.get("choices")).items().filter_map(option).collect(),
        }
    }

    /// Those under `questions` in a call's `arguments`.
    pub fn all_in(arguments: Json<'_>) -> Vec<Self> {
        arguments.get("questions").items().map(Self::of).collect()
    }

    /// The person's answer: labels, their own words, or both, with commas or line breaks between them.
    pub fn answer(&self, text: String) -> EventKind {
        let listed = format!(", {}, ", text.replace('\n', ", "));
        let chosen = self
            .options
            .iter()
            .filter(|(label, meaning)| !meaning.is_empty() && listed.contains(&format!(", {label}, ")));
        let meaning = chosen.map(|(_, meaning)| meaning.as_str()).collect::<Vec<_>>().join("\n");
        let meaning = (!meaning.is_empty()).then(|| meaning.into());
        EventKind::Said { text, occasion: Occasion::Answer { question: self.text.as_str().into(), meaning } }
    }
}

impl From<String> for Asked {
    fn from(text: String) -> Self {
        Self { text, options: Vec::new() }
    }
}

/// The role of a call that leaves these questions without an answer.
pub fn left_open<'a>(questions: impl IntoIterator<Item = &'a Asked>) -> ToolRole {
    let question = |asked: &Asked| Question {
        text: asked.text.clone(),
        options: asked.options.iter().map(|(label, _)| label.clone()).collect(),
    };
    let open: Vec<_> = questions.into_iter().filter(|asked| !asked.text.is_empty()).map(question).collect();
    if open.is_empty() { ToolRole::Other } else { ToolRole::Question(open) }
}

/// The role of a call and the person's words, given their `answers` in the order of the `questions`.
pub fn settle(questions: &[Asked], answers: Vec<String>) -> (ToolRole, Vec<EventKind>) {
    let (mut answers, mut open, mut said) = (answers.into_iter(), Vec::new(), Vec::new());
    for asked in questions {
        match answers.next().filter(|answer| !answer.is_empty()) {
            Some(answer) => said.push(asked.answer(answer)),
            None => open.push(asked),
        }
    }
    (left_open(open), said)
}
