//! The parts of a response: pieces of text, calls, edits and questions.

use std::collections::HashSet;

use crate::agents::reading::{Asked, CallResult, Json, Purpose, Record, Step, StepList, editor, json, todo};
use crate::session::{Change, EventKind, Exit, Text};

/// The values of `isConfirmed.type` for a call that did not run.
const DENIED: u8 = 0;
const SKIPPED: u8 = 5;

pub struct Response<F> {
    id: String,
    steps: Vec<Step>,
    parts: usize,
    /// A sentence is split around each link in it.
    text: String,
    /// The id and the shell line of each call. A call recurs as it goes on.
    calls: HashSet<(String, Option<String>)>,
    /// Gives the output of a shell line from elsewhere in the request.
    shown_output: F,
}

impl<F: FnMut(&str) -> Option<Text>> Response<F> {
    pub fn new(request_id: &str, shown_output: F) -> Self {
        Self {
            id: request_id.into(),
            steps: Vec::new(),
            parts: 0,
            text: String::new(),
            calls: HashSet::new(),
            shown_output,
        }
    }

    pub fn add(&mut self, record: Record<'_>) {
        let part = record.json;
        self.parts += 1;
        let mut steps = StepList::new(format!("{}.{}", self.id, self.parts), None);
        match part.get("kind").tag() {
            "" | "markdownContent" => self.text += &part.get("content").or(part).get("value").text(),
            "inlineReference" => self.text += &format!("`{}`", reference_name(part)),
            "toolInvocationSerialized" => self.call(record, &mut steps),
            "textEditGroup" | "notebookEditGroup" => edits([(part.get("uri"), Change::Modified)], &mut steps),
            "workspaceEdit" => {
                let sides = part.get("edits").items().flat_map(|edit| {
                    [(edit.get("oldResource"), Change::Deleted), (edit.get("newResource"), Change::Created)]
                });
                edits(sides, &mut steps);
            }
            "questionCarousel" => questions(part, &mut steps),
            _ => {}
        }
        let steps = steps.finish();
        if !steps.is_empty() {
            self.end_text();
        }
        let in_subagent = part.get("subAgentInvocationId").exists();
        self.steps.extend(steps.into_iter().map(|step| Step { in_subagent, ..step }));
    }

    pub fn finish(mut self) -> Vec<Step> {
        self.end_text();
        self.steps
    }

    fn end_text(&mut self) {
        let text = std::mem::take(&mut self.text);
        // The editor puts a fence around each edit.
        let mut words = text.trim();
        if words.matches("```").count() % 2 == 1 || words.trim_matches(['`', '\n']).is_empty() {
            words = words.trim_start_matches("```").trim_end_matches("```").trim();
        }
        let mut reply = StepList::new(format!("{}.{}.text", self.id, self.parts), None);
        if !words.is_empty() {
            reply.event(EventKind::Reply(words.into()));
        }
        self.steps.extend(reply.finish());
    }

    fn call(&mut self, record: Record<'_>, steps: &mut StepList) {
        let (call, data) = (record.json, record.json.get("toolSpecificData"));
        let (id, tool) = (call.get("toolCallId").tag(), call.get("toolId").tag());
        let purpose = purpose(tool, call, data);
        let line = if let Some(Purpose::Shell { line, .. }) = &purpose { Some(line.clone()) } else { None };
        // A todo list is filled in when its call ends.
        if self.calls.insert((id.into(), line.clone())) || id.is_empty() || matches!(purpose, Some(Purpose::Todos(_))) {
            let input = data.get("rawInput").or(data.get("prompt")).or(call.get("invocationMessage").get("value"));
            steps.call(id, tool, record.verbatim(input.or(call.get("invocationMessage"))), purpose);
        }
        let confirmation = call.get("isConfirmed");
        let is_refused =
            confirmation.raw() == b"false" || matches!(confirmation.get("type").number(), Some(DENIED | SKIPPED));
        let has_error = !matches!(call.get("resultError").raw(), b"" | b"null" | b"false")
            || call.get("resultDetails").get("isError").is_true();
        let exit = match data.get("terminalCommandState").get("exitCode").number() {
            _ if is_refused => Exit::NeverRan,
            Some(code) => Exit::Code(code),
            None if call.get("isComplete").raw() == b"false" => return,
            None if has_error => Exit::Failure,
            None if data.get("isBackground").is_true() => Exit::Running,
            None => Exit::Unrecorded,
        };
        let printed = data.get("terminalCommandOutput").get("text");
        let output = match line {
            Some(line) if !printed.exists() && !is_refused => (self.shown_output)(&line).unwrap_or_default(),
            _ => record
                .text_with(printed.or(data.get("result")), |bytes| editor::terminal_text(&json::decode_text(bytes))),
        };
        steps.result(id, CallResult::new(output, is_refused || has_error, exit));
    }
}

fn purpose(tool: &str, call: Json<'_>, data: Json<'_>) -> Option<Purpose> {
    let task = |it: Json<'_>| todo::with_status(it.get("title").text(), &it.get("status").tag().replace('-', "_"));
    match data.get("kind").tag() {
        "terminal" => {
            let lines = data.get("commandLine");
            let line = lines.get("userEdited").or(lines.get("original")).or(data.get("command")).string()?;
            Some(Purpose::Shell {
                line,
                cwd: editor::path_of_resource(data.get("cwd")).map(Into::into),
                by_person: false,
            })
        }
        "subagent" => Some(Purpose::Subagent(data.get("description").or(data.get("prompt")).text())),
        "todoList" => Some(Purpose::Todos(data.get("todoList").items().map(task).collect())),
        _ if tool == "copilot_readFile" => {
            let message = call.get("pastTenseMessage").or(call.get("invocationMessage"));
            let path = editor::path_of_resource(message.get("uris").fields().next()?.1)?;
            Some(Purpose::Read { path, whole: !message.get("value").text().contains(", lines ") })
        }
        _ => None,
    }
}

/// The editor records these once it has made the changes, apart from the call that asked for them.
fn edits<'a>(resources: impl IntoIterator<Item = (Json<'a>, Change)>, steps: &mut StepList) {
    let saved = resources.into_iter().filter(|(uri, _)| uri.get("scheme").tag() != "untitled");
    let files: Vec<_> = saved.filter_map(|(uri, change)| Some((editor::path_of_resource(uri)?, change))).collect();
    if !files.is_empty() {
        steps.call("", "edit", Text::default(), Some(Purpose::Edit(files)));
        steps.result("", CallResult::new(Text::default(), false, Exit::Unrecorded));
    }
}

fn questions(carousel: Json<'_>, steps: &mut StepList) {
    // In autopilot the editor answers for the person.
    if carousel.get("autoReply").is_true() {
        return;
    }
    let asked = |question: Json<'_>| {
        let mut asked = Asked::of(question);
        // The title is only a heading.
        asked.text = question.get("message").get("value").or(question.get("message")).string().unwrap_or(asked.text);
        asked
    };
    let answer = |question: Json<'_>| {
        let given = carousel.get("data").get(question.get("id").tag());
        let chosen =
            given.get("selectedValues").items().chain([given.get("selectedValue"), given.get("freeformValue"), given]);
        chosen.filter_map(Json::string).collect::<Vec<_>>().join(", ")
    };
    let questions = || carousel.get("questions").items();
    steps.call("", "question", Text::default(), Some(Purpose::Questions(questions().map(asked).collect())));
    let answers = questions().map(answer).collect();
    steps.result("", CallResult { answers, ..CallResult::new(Text::default(), false, Exit::Unrecorded) });
}

/// A link's own name, or else that of its symbol or file.
fn reference_name(part: Json<'_>) -> String {
    let target = part.get("inlineReference");
    let file = || Some(editor::path_of_resource(target.get("uri").or(target))?.rsplit(['/', '\\']).next()?.to_owned());
    part.get("name").or(target.get("name")).string().or_else(file).unwrap_or_default()
}
