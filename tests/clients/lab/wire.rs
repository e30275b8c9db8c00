//! One reply in each of four APIs: Messages, Responses, Chat Completions and Gemini's.

use serde_json::{Value, json};

use super::Request;

const OUTPUT_TOKENS: u64 = 50;

pub enum Output {
    Text(String),
    Call(String, Value),
    /// JavaScript for Codex's `exec` tool, through which it calls all the others.
    Script(String),
}

pub struct Reply {
    pub output: Output,
    /// The size of the prompt.
    pub tokens: u64,
    /// Makes its ids unique.
    pub number: usize,
}

pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, &'static str)>,
    pub body: String,
}

impl Answer {
    pub fn json(status: u16, body: &Value) -> Self {
        Self { status, headers: vec![("content-type", "application/json")], body: body.to_string() }
    }

    fn stream(events: &[Value]) -> Self {
        let frame = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        let body = events.iter().map(frame).collect();
        Self { status: 200, headers: vec![("content-type", "text/event-stream")], body }
    }
}

/// The answer to a request that only asks for a count.
pub fn token_count(path: &str, request: &Request) -> Option<Answer> {
    let tokens = request.text.len() / 4;
    let asked = path.contains("count_tokens") || path.contains(":countTokens");
    asked.then(|| Answer::json(200, &json!({ "input_tokens": tokens, "totalTokens": tokens })))
}

impl Reply {
    pub fn answer(&self, path: &str, request: &Value) -> Answer {
        let streamed = request["stream"] == true;
        match path.split('?').next().unwrap().rsplit(['/', ':']).next().unwrap() {
            "messages" => self.messages(&request["model"], streamed),
            "responses" => self.responses(),
            "completions" => self.chat_completions(&request["model"], streamed),
            "generateContent" => Answer::json(200, &self.gemini()),
            "streamGenerateContent" => Answer::stream(&[self.gemini()]),
            _ => Answer::json(404, &Value::Null),
        }
    }

    fn id(&self, prefix: &str) -> String {
        format!("{prefix}_{:06}", self.number)
    }

    fn messages(&self, model: &Value, streamed: bool) -> Answer {
        let (block, emptied, delta, stop) = match &self.output {
            Output::Text(text) | Output::Script(text) => (
                json!({ "type": "text", "text": text }),
                ("text", json!("")),
                json!({ "type": "text_delta", "text": text }),
                "end_turn",
            ),
            Output::Call(name, input) => (
                json!({ "type": "tool_use", "id": self.id("toolu"), "name": name, "input": input }),
                ("input", json!({})),
                json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
                "tool_use",
            ),
        };
        let mut message = json!({
            "id": self.id("msg"), "type": "message", "role": "assistant", "model": model, "content": [],
            "usage": { "input_tokens": self.tokens, "output_tokens": OUTPUT_TOKENS },
        });
        if !streamed {
            (message["content"], message["stop_reason"]) = (json!([block]), json!(stop));
            return Answer::json(200, &message);
        }
        let mut opening = block;
        opening[emptied.0] = emptied.1;
        Answer::stream(&[
            json!({ "type": "message_start", "message": message }),
            json!({ "type": "content_block_start", "index": 0, "content_block": opening }),
            json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
            json!({ "type": "content_block_stop", "index": 0 }),
            json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": { "output_tokens": OUTPUT_TOKENS } }),
            json!({ "type": "message_stop" }),
        ])
    }

    fn responses(&self) -> Answer {
        let item = match &self.output {
            Output::Text(text) => json!({
                "type": "message", "id": self.id("msg"), "role": "assistant", "phase": "final_answer",
                "content": [{ "type": "output_text", "text": text }],
            }),
            Output::Call(name, arguments) => {
                let (namespace, name) = name.split_once('.').map_or((None, name.as_str()), |(a, b)| (Some(a), b));
                json!({
                    "type": "function_call", "id": self.id("fc"), "call_id": self.id("call"),
                    "namespace": namespace, "name": name, "arguments": arguments.to_string(),
                })
            }
            Output::Script(code) => json!({
                "type": "custom_tool_call", "id": self.id("ctc"), "call_id": self.id("call"), "name": "exec", "input": code,
            }),
        };
        let usage = json!({
            "input_tokens": self.tokens, "output_tokens": OUTPUT_TOKENS, "total_tokens": self.tokens + OUTPUT_TOKENS,
        });
        Answer::stream(&[
            json!({ "type": "response.created", "response": { "id": self.id("resp") } }),
            json!({ "type": "response.output_item.done", "output_index": 0, "item": item }),
            json!({ "type": "response.completed", "response": { "id": self.id("resp"), "usage": usage } }),
        ])
    }

    fn chat_completions(&self, model: &Value, streamed: bool) -> Answer {
        let (message, stop) = match &self.output {
            Output::Text(text) | Output::Script(text) => (json!({ "role": "assistant", "content": text }), "stop"),
            Output::Call(name, arguments) => {
                let function = json!({ "name": name, "arguments": arguments.to_string() });
                let call = json!({ "index": 0, "id": self.id("call"), "type": "function", "function": function });
                (json!({ "role": "assistant", "content": "", "tool_calls": [call] }), "tool_calls")
            }
        };
        let (object, key) = if streamed { ("chat.completion.chunk", "delta") } else { ("chat.completion", "message") };
        let completion = json!({
            "id": self.id("chatcmpl"), "object": object, "created": 0, "model": model,
            "choices": [{ "index": 0, key: message, "finish_reason": stop }],
            "usage": {
                "prompt_tokens": self.tokens, "completion_tokens": OUTPUT_TOKENS, "total_tokens": self.tokens + OUTPUT_TOKENS,
            },
        });
        if !streamed {
            return Answer::json(200, &completion);
        }
        let mut answer = Answer::stream(&[completion]);
        answer.body.push_str("data: [DONE]\n\n");
        answer
    }

    fn gemini(&self) -> Value {
        let part = match &self.output {
            Output::Text(text) | Output::Script(text) => json!({ "text": text }),
            Output::Call(name, args) => json!({ "functionCall": { "name": name, "args": args } }),
        };
        json!({
            "candidates": [{ "index": 0, "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }],
            "usageMetadata": {
                "promptTokenCount": self.tokens, "candidatesTokenCount": OUTPUT_TOKENS,
                "totalTokenCount": self.tokens + OUTPUT_TOKENS,
            },
        })
    }
}
