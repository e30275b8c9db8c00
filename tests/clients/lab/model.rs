//! The scripted model: an HTTP server on loopback with one script for each client.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use tiny_http::{Header, Response, Server};

use super::Client;
use super::client::Purpose;
use super::script::{Act, Step, say};
use super::wire::{self, Answer};

/// What every compaction's summary says. It keeps nothing of the session.
pub const SUMMARY: &str = "Some work was done earlier.";

/// Clients flush their transcripts on a timer. A model that outran it, as no real one does, would leave them whole turns behind.
const LATENCY: Duration = Duration::from_millis(250);

pub struct Model {
    server: Arc<Server>,
    lanes: Arc<Mutex<HashMap<Client, Lane>>>,
}

#[derive(Default)]
struct Lane {
    steps: VecDeque<Step>,
    requests: Vec<Request>,
    limited: bool,
    compactions: usize,
}

/// One request in the conversation. Those for titles and summaries are not kept.
#[derive(Clone)]
pub struct Request {
    pub body: Value,
    /// Every string in the body, one after another.
    pub text: String,
}

impl Model {
    pub(super) fn start() -> Self {
        let model = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), lanes: Arc::default() };
        let (server, lanes) = (model.server.clone(), model.lanes.clone());
        thread::spawn(move || {
            for (number, mut incoming) in server.incoming_requests().enumerate() {
                let body = serde_json::from_reader(std::io::BufReader::new(incoming.as_reader()));
                let answer = match body {
                    Ok(body) => answer(&mut lanes.lock().unwrap(), incoming.url(), Request::new(body), number),
                    Err(_) => Answer::json(404, &Value::Null),
                };
                thread::sleep(LATENCY);
                let mut response = Response::from_string(answer.body).with_status_code(answer.status);
                for (name, value) in answer.headers {
                    response.add_header(Header::from_bytes(name, value).unwrap());
                }
                // A client that has gone needs no answer.
                let _ = incoming.respond(response);
            }
        });
        model
    }

    pub(super) fn url(&self, client: Client) -> String {
        format!("http://{}/{}", self.server.server_addr(), client.label())
    }

    /// Gives `client` a new script and forgets its earlier requests. Past the end, the model says "Nothing more."
    pub fn script(&self, client: Client, steps: impl IntoIterator<Item = Step>) {
        self.lane(client, |lane| *lane = Lane { steps: steps.into_iter().collect(), ..Lane::default() });
    }

    pub fn requests(&self, client: Client) -> Vec<Request> {
        self.lane(client, |lane| lane.requests.clone())
    }

    /// Whether every step was taken.
    pub fn is_finished(&self, client: Client) -> bool {
        self.lane(client, |lane| lane.steps.is_empty())
    }

    /// How many summaries were asked for during this script.
    pub fn compactions(&self, client: Client) -> usize {
        self.lane(client, |lane| lane.compactions)
    }

    fn lane<T>(&self, client: Client, visit: impl FnOnce(&mut Lane) -> T) -> T {
        visit(self.lanes.lock().unwrap().entry(client).or_default())
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn answer(lanes: &mut HashMap<Client, Lane>, path: &str, request: Request, number: usize) -> Answer {
    if let Some(count) = wire::token_count(path, &request) {
        return count;
    }
    let client = Client::named(path.split('/').nth(1).unwrap());
    let lane = lanes.entry(client).or_default();
    let step = match client.purpose(&request) {
        Purpose::Aside(text) => say(text).at(500),
        Purpose::Compaction => {
            lane.compactions += 1;
            say(client.summary(SUMMARY))
        }
        Purpose::Conversation => {
            println!("──── {client:?} sends:\n{}", request.news());
            lane.requests.push(request.clone());
            if lane.limited {
                return client.usage_limit();
            }
            lane.steps.pop_front().unwrap_or_else(|| say("Nothing more."))
        }
    };
    let Step { act, tokens } = match step.act {
        Act::Decide(choose) => choose(&request),
        _ => step,
    };
    let output = match act {
        Act::Say(text) => client.last_words(text, &request),
        Act::Shell(command) => client.shell_call(&command),
        Act::Mcp(tool, arguments) => client.mcp_call(&tool, arguments),
        Act::Tool(name, arguments) => wire::Output::Call(name, arguments),
        Act::UsageLimit => {
            lane.limited = true;
            return client.usage_limit();
        }
        Act::Decide(_) => panic!("`decide` must give a plain step"),
    };
    wire::Reply { output, tokens, number }.answer(path, &request.body)
}

impl Request {
    fn new(body: Value) -> Self {
        Self { text: strings(&body), body }
    }

    /// The strings of the newest message: a prompt or a tool's result, or text that a hook put after it.
    pub fn last_message(&self) -> String {
        self.messages().last().map(strings).unwrap_or_default()
    }

    /// The strings of all that has come since the model last replied.
    pub fn news(&self) -> String {
        let is_reply = |message: &Value| {
            matches!(message["role"].as_str(), Some("assistant" | "model"))
                || matches!(message["type"].as_str(), Some("function_call" | "custom_tool_call"))
        };
        self.messages().rsplit(is_reply).next().unwrap_or_default().iter().map(strings).collect()
    }

    fn messages(&self) -> &[Value] {
        ["messages", "input", "contents"].iter().find_map(|key| self.body[key].as_array()).map_or(&[], Vec::as_slice)
    }

    #[track_caller]
    pub fn assert_news(&self, needles: &[&str]) {
        let news = self.news();
        for needle in needles {
            assert!(news.contains(needle), "no {needle:?} since the last reply:\n{}", ending(&news));
        }
    }

    pub fn count(&self, needle: &str) -> usize {
        self.text.matches(needle).count()
    }

    /// The first group of the last match of `pattern`.
    #[track_caller]
    pub fn capture(&self, pattern: &str) -> String {
        let found = regex::Regex::new(pattern).unwrap().captures_iter(&self.text).last();
        found.unwrap_or_else(|| panic!("no match of {pattern} in a request that ends:\n{}", self.ending()))[1].into()
    }

    #[track_caller]
    pub fn assert_has(&self, needle: &str) {
        assert!(self.text.contains(needle), "no {needle:?} in a request that ends:\n{}", self.ending());
    }

    #[track_caller]
    pub fn assert_lacks(&self, needle: &str) {
        if let Some(at) = self.text.find(needle) {
            let around = self.text.floor_char_boundary(at.saturating_sub(500))..self.text.ceil_char_boundary(at + 500);
            panic!("{needle:?} is in the request:\n{}", &self.text[around]);
        }
    }

    /// The end of the conversation, without the tools and the system prompt.
    fn ending(&self) -> String {
        ending(&self.messages().iter().map(strings).collect::<String>()).to_owned()
    }
}

fn ending(text: &str) -> &str {
    &text[text.floor_char_boundary(text.len().saturating_sub(4000))..]
}

fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(strings).collect(),
        Value::Object(fields) => fields.values().map(strings).collect(),
        _ => String::new(),
    }
}
