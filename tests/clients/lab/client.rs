//! What differs between the clients: where they are, how they are pointed at the model, and their tools' names.

use serde_json::{Value, json};

use super::wire::{Answer, Output};
use super::{Lab, Request, given_path};

/// No server checks it.
const KEY: &str = "a-made-up-key-for-the-scripted-model";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Client {
    Claude,
    Codex,
    Copilot,
    Gemini,
    OpenCode,
    Pi,
}

/// Why a client asks the model.
pub(super) enum Purpose {
    Conversation,
    Compaction,
    /// A title or the like, with an answer that will do.
    Aside(&'static str),
}

impl Client {
    pub const ALL: [Self; 6] = [Self::Claude, Self::Codex, Self::Copilot, Self::Gemini, Self::OpenCode, Self::Pi];

    /// Its program, and its name for `handoff`.
    pub fn name(self) -> &'static str {
        ["claude", "codex", "copilot", "gemini", "opencode", "pi"][self as usize]
    }

    pub fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|client| client.name() == name).unwrap_or_else(|| panic!("no client is {name}"))
    }

    /// The flags that let it run commands and our hooks without asking. Codex keeps its sandbox.
    pub fn permissions(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &["--allowedTools=Bash,Skill,Agent,mcp__handoff", "--permission-mode=acceptEdits"],
            Self::Codex => &["--dangerously-bypass-hook-trust"],
            Self::Copilot => &["--allow-all"],
            Self::Gemini => &["--yolo"],
            Self::OpenCode | Self::Pi => &[],
        }
    }

    pub(super) fn headless_args<'a>(self, flags: &[&'a str], prompt: &'a str) -> Vec<&'a str> {
        let (before, after): (&[&str], &[&str]) = match self {
            Self::Codex => (&["exec"], &[]),
            Self::OpenCode => (&["run"], &[]),
            Self::Claude | Self::Copilot | Self::Gemini | Self::Pi => (&[], &["-p"]),
        };
        [before, self.permissions(), flags, after, &[prompt]].concat()
    }

    /// Puts the client on the path, points it at the model, and answers its first-run questions.
    pub(super) fn configure(self, lab: &mut Lab) {
        let clients = given_path("HANDOFF_TEST_CLIENTS");
        let platform = if cfg!(target_arch = "aarch64") { "linux-arm64" } else { "linux-x64" };
        let program = match self {
            Self::Claude => format!("@anthropic-ai/claude-code-{platform}/claude"),
            Self::Copilot => format!("@github/copilot-{platform}/copilot"),
            Self::OpenCode => format!("opencode-{platform}/bin/opencode"),
            Self::Codex | Self::Gemini | Self::Pi => format!(".bin/{}", self.name()),
        };
        lab.link(self.name(), &clients.join("node_modules").join(program));

        let url = lab.model.url(self);
        let url_v1 = format!("{url}/v1");
        let project = lab.project.to_str().unwrap().to_owned();
        let unpacked = clients.join("copilot-cache");
        let variables: &[(&str, &str)] = match self {
            Self::Claude => &[
                ("ANTHROPIC_BASE_URL", &url),
                ("ANTHROPIC_API_KEY", KEY),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
                ("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false"),
                ("CLAUDE_CODE_MAX_RETRIES", "1"),
            ],
            Self::Codex => &[("SCRIPTED_MODEL_KEY", KEY)],
            Self::Copilot => &[
                ("COPILOT_PROVIDER_BASE_URL", &url_v1),
                ("COPILOT_PROVIDER_API_KEY", KEY),
                ("COPILOT_MODEL", "claude-sonnet-4.5"),
                ("COPILOT_OFFLINE", "true"),
                ("COPILOT_AUTO_UPDATE", "false"),
                // It unpacks itself on its first run, which is slow enough to do only once.
                ("COPILOT_CACHE_HOME", unpacked.to_str().unwrap()),
            ],
            Self::Gemini => {
                &[("GOOGLE_GEMINI_BASE_URL", &url), ("GEMINI_API_KEY", KEY), ("GEMINI_CLI_NO_RELAUNCH", "true")]
            }
            Self::OpenCode => &[
                ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
                ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
                ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
                ("npm_config_offline", "true"),
            ],
            Self::Pi => &[("PI_OFFLINE", "1"), ("PI_TELEMETRY", "0")],
        };
        for (name, value) in variables {
            lab.set(name, value);
        }
        for (path, content) in self.settings(&url_v1, &project) {
            lab.write(lab.home.join(path), content);
        }
    }

    fn settings(self, url: &str, project: &str) -> Vec<(&'static str, String)> {
        let files = match self {
            Self::Claude => vec![(
                ".claude.json",
                json!({
                    "hasCompletedOnboarding": true,
                    "customApiKeyResponses": { "approved": [&KEY[KEY.len() - 20..]] },
                    "projects": { project: { "hasTrustDialogAccepted": true } },
                }),
            )],
            Self::Codex => {
                let settings = json!({
                    "model_provider": "scripted",
                    "check_for_update_on_startup": false,
                    "analytics": { "enabled": false },
                    "model_providers": { "scripted": {
                        "name": "scripted", "base_url": url, "env_key": "SCRIPTED_MODEL_KEY", "wire_api": "responses",
                        "request_max_retries": 0, "stream_max_retries": 0,
                    } },
                    "projects": { project: { "trust_level": "trusted" } },
                });
                return vec![(".codex/config.toml", toml::to_string(&settings).unwrap())];
            }
            Self::Copilot => vec![(".copilot/config.json", json!({ "trustedFolders": [project] }))],
            Self::Gemini => vec![
                (".gemini/trustedFolders.json", json!({ project: "TRUST_FOLDER" })),
                (
                    ".gemini/settings.json",
                    json!({
                        "model": { "name": "gemini-2.5-pro" },
                        "security": { "auth": { "selectedType": "gemini-api-key" } },
                        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
                        "privacy": { "usageStatisticsEnabled": false },
                    }),
                ),
            ],
            Self::OpenCode => vec![(
                ".config/opencode/opencode.json",
                json!({
                    "model": "scripted/model", "enabled_providers": ["scripted"], "autoupdate": false, "share": "disabled",
                    "provider": { "scripted": {
                        "npm": "@ai-sdk/openai-compatible",
                        "options": { "baseURL": url, "apiKey": KEY },
                        "models": { "model": { "limit": { "context": 200_000, "output": 8000 } } },
                    } },
                }),
            )],
            Self::Pi => vec![
                (
                    ".pi/agent/settings.json",
                    json!({ "defaultProvider": "scripted", "defaultModel": "model", "retry": { "enabled": false } }),
                ),
                (
                    ".pi/agent/models.json",
                    json!({ "providers": { "scripted": {
                        "baseUrl": url, "api": "openai-completions", "apiKey": KEY,
                        "models": [{ "id": "model", "contextWindow": 200_000 }],
                    } } }),
                ),
            ],
        };
        files.into_iter().map(|(path, settings)| (path, format!("{settings:#}\n"))).collect()
    }

    /// Headless, Codex cancels a tool that writes unless its server was approved.
    pub(super) fn approve_mcp_tools(self, lab: &Lab) {
        if self == Self::Codex {
            let (path, table) = (lab.home.join(".codex/config.toml"), "[mcp_servers.handoff]\n");
            let approved = format!("{table}default_tools_approval_mode = \"approve\"\n");
            lab.write(&path, lab.read(&path).replace(table, &approved));
        }
    }

    pub(super) fn purpose(self, request: &Request) -> Purpose {
        let listed = request.body["tools"].as_array().map_or(&[][..], Vec::as_slice);
        let has_tools = listed.iter().any(|tool| tool["functionDeclarations"] != json!([]));
        let last = request.last_message().to_lowercase();
        let compacts = match self {
            Self::Claude => last.contains("create a detailed summary"),
            Self::Codex => last.contains("context checkpoint compaction"),
            Self::Copilot => last.contains("summary of the conversation") || last.contains("detailed summary"),
            Self::Gemini => !has_tools && request.text.contains("<state_snapshot>"),
            Self::OpenCode | Self::Pi => !has_tools && !request.text.contains("title generator"),
        };
        match self {
            _ if compacts => Purpose::Compaction,
            Self::Codex if request.body["text"]["format"].is_object() => Purpose::Aside(r#"{"title": "A title"}"#),
            Self::Codex => Purpose::Conversation,
            _ if has_tools => Purpose::Conversation,
            _ => Purpose::Aside("A title"),
        }
    }

    pub(super) fn summary(self, text: &str) -> String {
        match self {
            Self::Claude => format!("<summary>{text}</summary>"),
            Self::Copilot => format!("<overview>{text}</overview>"),
            Self::Gemini => format!("<state_snapshot>{text}</state_snapshot>"),
            Self::Codex | Self::OpenCode | Self::Pi => text.into(),
        }
    }

    /// It waits for the command, however slow the machine.
    pub(super) fn shell_call(self, command: &str) -> Output {
        let call = |name: &str, arguments| Output::Call(name.into(), arguments);
        let description = "Run a command";
        match self {
            Self::Claude => call("Bash", json!({ "command": command })),
            Self::Codex => Output::Script(format!(
                "// @exec: {{\"yield_time_ms\": 120000}}\ntext((await tools.exec_command({})).output);",
                json!({ "cmd": command, "yield_time_ms": 30_000 })
            )),
            Self::Copilot => {
                call("bash", json!({ "command": command, "description": description, "initial_wait": 120 }))
            }
            Self::Gemini => call("run_shell_command", json!({ "command": command, "description": description })),
            Self::OpenCode => call("bash", json!({ "command": command, "description": description })),
            Self::Pi => call("bash", json!({ "command": command })),
        }
    }

    pub(super) fn mcp_call(self, tool: &str, arguments: Value) -> Output {
        let prefix = match self {
            Self::Claude => "mcp__handoff__",
            Self::Codex => return Output::Script(format!("text(await tools.mcp__handoff__{tool}({arguments}));")),
            Self::Copilot => "handoff-",
            Self::Gemini => "mcp_handoff_",
            Self::OpenCode => "handoff_",
            Self::Pi => panic!("pi has no MCP client"),
        };
        Output::Call(format!("{prefix}{tool}"), arguments)
    }

    pub(super) fn usage_limit(self) -> Answer {
        let message = "You have reached your usage limit.";
        let (status, error) = match self {
            Self::Claude | Self::Copilot | Self::Pi => (429, json!({ "type": "rate_limit_error", "message": message })),
            Self::Codex => (429, json!({ "type": "usage_limit_reached", "message": message, "plan_type": "plus" })),
            Self::Gemini => {
                let violations = json!([{ "quotaId": "GenerateRequestsPerDayPerProjectPerModel" }]);
                let failure =
                    json!({ "@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": violations });
                (429, json!({ "code": 429, "status": "RESOURCE_EXHAUSTED", "message": message, "details": [failure] }))
            }
            // It would retry a 429 without end.
            Self::OpenCode => (402, json!({ "type": "insufficient_quota", "message": message })),
        };
        let mut answer = Answer::json(status, &json!({ "type": "error", "error": error }));
        answer.headers.push(("retry-after", "1"));
        answer
    }
}
