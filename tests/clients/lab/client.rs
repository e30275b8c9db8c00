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
    Qwen,
    Cline,
    Kilo,
    /// It has the command and the settings of version 1, and replaces that in a lab when it is first used.
    OpenCode2,
}

/// Why a client asks the model.
pub(super) enum Purpose {
    Conversation,
    Compaction,
    /// A title or the like, with an answer that will do.
    Aside(&'static str),
}

impl Client {
    pub const ALL: [Self; 10] = [
        Self::Claude,
        Self::Codex,
        Self::Copilot,
        Self::Gemini,
        Self::OpenCode,
        Self::Pi,
        Self::Qwen,
        Self::Cline,
        Self::Kilo,
        Self::OpenCode2,
    ];

    /// Its name in the suite.
    pub(super) fn label(self) -> &'static str {
        ["claude", "codex", "copilot", "gemini", "opencode", "pi", "qwen", "cline", "kilo", "opencode2"][self as usize]
    }

    /// Its program, and its name for `handoff`.
    pub fn name(self) -> &'static str {
        self.label().trim_end_matches('2')
    }

    pub fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|client| client.label() == name).unwrap_or_else(|| panic!("no client is {name}"))
    }

    /// The flags that let it run commands and our hooks without asking. Codex keeps its sandbox.
    pub fn permissions(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &[
                "--allowedTools=Bash,Skill,Agent,mcp__handoff,mcp__plugin_handoff_handoff",
                "--permission-mode=acceptEdits",
            ],
            Self::Codex => &["--dangerously-bypass-hook-trust"],
            Self::Copilot => &["--allow-all"],
            Self::Gemini | Self::Qwen => &["--yolo"],
            Self::Pi => &["--approve"],
            Self::Kilo => &["--auto"],
            // Its background service would outlive the test.
            Self::OpenCode2 => &["--standalone"],
            Self::OpenCode | Self::Cline => &[],
        }
    }

    pub(super) fn headless_args<'a>(self, flags: &[&'a str], prompt: &'a str) -> Vec<&'a str> {
        let (before, after): (&[&str], &[&str]) = match self {
            Self::Codex => (&["exec"], &[]),
            Self::OpenCode | Self::OpenCode2 | Self::Kilo => (&["run"], &[]),
            Self::Cline => (&[], &[]),
            Self::Claude | Self::Copilot | Self::Gemini | Self::Pi | Self::Qwen => (&[], &["-p"]),
        };
        [before, self.permissions(), flags, after, &[prompt]].concat()
    }

    /// Puts the client on the path.
    pub(super) fn link(self, lab: &Lab) {
        let modules = given_path("HANDOFF_TEST_CLIENTS").join("node_modules");
        let platform = if cfg!(target_arch = "aarch64") { "linux-arm64" } else { "linux-x64" };
        let program = modules.join(match self {
            Self::Claude => format!("@anthropic-ai/claude-code-{platform}/claude"),
            Self::Copilot => format!("@github/copilot-{platform}/copilot"),
            Self::OpenCode => format!("opencode-{platform}/bin/opencode"),
            Self::OpenCode2 => format!("@opencode/cli-{platform}/bin/opencode"),
            Self::Cline => format!("@cline/cli-{platform}/bin/cline"),
            Self::Kilo if platform != "linux-x64" => return,
            Self::Kilo => format!("@kilocode/cli-{platform}/bin/kilo"),
            Self::Codex | Self::Gemini | Self::Pi | Self::Qwen => format!(".bin/{}", self.name()),
        });
        if matches!(self, Self::Pi | Self::Qwen) {
            // These need a newer Node than the machine may have.
            let node = modules.join(format!("node-{platform}/bin/node"));
            lab.install_program(self.name(), &format!("exec '{}' '{}' \"$@\"", node.display(), program.display()));
        } else {
            lab.link(self.name(), &program);
        }
    }

    /// Points the client at the model, and answers its first-run questions.
    pub(super) fn configure(self, lab: &mut Lab) {
        let url = lab.model.url(self);
        let url_v1 = format!("{url}/v1");
        let project = lab.project.to_str().unwrap().to_owned();
        let unpacked = given_path("HANDOFF_TEST_CLIENTS").join("copilot-cache");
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
            Self::OpenCode | Self::OpenCode2 => &[
                ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
                ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
                ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
                ("npm_config_offline", "true"),
            ],
            Self::Pi => &[("PI_OFFLINE", "1"), ("PI_TELEMETRY", "0")],
            Self::Qwen => &[("SCRIPTED_MODEL_KEY", KEY)],
            Self::Cline => &[],
            Self::Kilo => &[
                ("KILO_DISABLE_MODELS_FETCH", "1"),
                ("KILO_DISABLE_LSP_DOWNLOAD", "1"),
                ("KILO_DISABLE_DEFAULT_PLUGINS", "1"),
                ("KILO_TELEMETRY_LEVEL", "off"),
            ],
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
            Self::Qwen => vec![(
                ".qwen/settings.json",
                json!({
                    "security": { "auth": { "selectedType": "openai" } },
                    "model": { "name": "model" },
                    "modelProviders": { "openai": [{ "id": "model", "baseUrl": url, "envKey": "SCRIPTED_MODEL_KEY" }] },
                    "general": { "enableAutoUpdate": false },
                    "privacy": { "usageStatisticsEnabled": false },
                    "ui": { "enableFollowupSuggestions": false },
                }),
            )],
            Self::Cline => {
                let settings =
                    json!({ "provider": "openai-compatible", "apiKey": KEY, "model": "model", "baseUrl": url });
                let provider =
                    json!({ "settings": settings, "updatedAt": "2026-01-01T00:00:00Z", "tokenSource": "manual" });
                let providers = json!({ "openai-compatible": provider });
                let file = json!({ "version": 1, "lastUsedProvider": "openai-compatible", "providers": providers });
                vec![(".cline/data/settings/providers.json", file)]
            }
            Self::OpenCode | Self::OpenCode2 | Self::Kilo => vec![(
                if self == Self::Kilo { ".config/kilo/kilo.json" } else { ".config/opencode/opencode.json" },
                json!({
                    "model": "scripted/model", "enabled_providers": ["scripted"], "autoupdate": false, "share": "disabled",
                    // Kilo's snapshots run git many times before its first request.
                    "snapshot": self != Self::Kilo,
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
                    json!({
                        "defaultProvider": "scripted", "defaultModel": "model", "retry": { "enabled": false },
                        "compaction": { "keepRecentTokens": 10 },
                    }),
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
            Self::Qwen | Self::Cline => false,
            Self::OpenCode2 => last.contains("you must summarize the conversation"),
            Self::OpenCode | Self::Kilo | Self::Pi => !has_tools && !request.text.contains("title generator"),
        };
        match self {
            _ if compacts => Purpose::Compaction,
            Self::Codex if request.body["text"]["format"].is_object() => Purpose::Aside(r#"{"title": "A title"}"#),
            Self::Codex => Purpose::Conversation,
            // Its memory helper is offered tools too, but never this one.
            Self::Qwen if !listed.iter().any(|tool| tool["function"]["name"] == "skill") => Purpose::Aside("Nothing."),
            _ if has_tools => Purpose::Conversation,
            _ => Purpose::Aside("A title"),
        }
    }

    pub(super) fn summary(self, text: &str) -> String {
        match self {
            Self::Claude => format!("<summary>{text}</summary>"),
            Self::Copilot => format!("<overview>{text}</overview>"),
            Self::Gemini => format!("<state_snapshot>{text}</state_snapshot>"),
            Self::OpenCode2 => format!("## Objective\n- {text}"),
            _ => text.into(),
        }
    }

    /// Headless, Cline asks again and again until the model calls a tool to say that it is done.
    pub(super) fn last_words(self, text: String, request: &Request) -> Output {
        match self {
            Self::Cline if request.count("submit_and_exit") > 0 => {
                Output::Call("submit_and_exit".into(), json!({ "summary": format!("{text:10}"), "verified": true }))
            }
            _ => Output::Text(text),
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
            Self::Gemini | Self::Qwen => {
                call("run_shell_command", json!({ "command": command, "description": description }))
            }
            Self::OpenCode2 => call("shell", json!({ "command": command })),
            Self::Cline => call("run_commands", json!({ "commands": [command] })),
            Self::OpenCode | Self::Kilo => call("bash", json!({ "command": command, "description": description })),
            Self::Pi => call("bash", json!({ "command": command })),
        }
    }

    pub(super) fn mcp_call(self, tool: &str, arguments: Value) -> Output {
        let prefix = match self {
            Self::Claude | Self::Pi => "mcp__handoff__",
            Self::Codex => return Output::Script(format!("text(await tools.mcp__handoff__{tool}({arguments}));")),
            Self::Copilot => "handoff-",
            Self::Gemini => "mcp_handoff_",
            Self::OpenCode | Self::Kilo => "handoff_",
            Self::Cline => "handoff__",
            Self::Qwen => {
                let call = json!({ "name": format!("mcp__handoff__{tool}"), "arguments": arguments });
                return Output::Call("tool_call".into(), call);
            }
            Self::OpenCode2 => {
                let script = json!({ "code": format!("return await tools.handoff.{tool}({arguments})") });
                return Output::Call("execute".into(), script);
            }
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
            // They would retry a 429 for long.
            Self::OpenCode | Self::OpenCode2 | Self::Kilo | Self::Qwen | Self::Cline => {
                (402, json!({ "type": "insufficient_quota", "message": message }))
            }
        };
        let mut answer = Answer::json(status, &json!({ "type": "error", "error": error }));
        answer.headers.push(("retry-after", "1"));
        answer
    }
}
