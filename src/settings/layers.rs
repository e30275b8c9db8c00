//! Settings from their layers: `HANDOFF_*` variables over the project's file over the user's.
//!
//! A project's file may have come with a clone, so it can only add redaction patterns, never
//! names a program, and has its `store` confined by the store module.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::docs::{DocsLayer, DocsSettings};
use super::{Environment, Project, Timeout};
use crate::error::{Error, Result};
use crate::files::{self, Limit};

#[derive(Debug, Clone)]
pub struct Settings {
    /// From the variable or the project's file.
    pub store: Option<StoreSetting>,
    /// From the user's file, which counts last.
    pub users_store: Option<StoreSetting>,
    /// Folders outside any project that may hold its handoffs. Only the user's file sets them.
    pub shared_stores: Vec<PathBuf>,
    /// Command prefixes that count as checks, beyond the known runners.
    pub checks: Vec<String>,
    /// Regular expressions to hide, beyond the built-in rules.
    pub redact_patterns: Vec<String>,
    /// The context size, in tokens, at which the person gets a heads-up.
    pub heads_up: u64,
    /// The context size, in tokens, at which the smart zone ends.
    pub smart_zone: u64,
    /// How long one Verify command may take.
    pub verify_timeout: Duration,
    pub docs: DocsSettings,
    /// Whether conversations stay searchable once their transcripts are deleted. Only the user's file sets it.
    pub keeps_conversations: bool,
    /// By agent, the folders of its further accounts. Only the user's file sets them.
    pub(super) accounts: BTreeMap<String, Vec<PathBuf>>,
}

/// A chosen store: a folder, or one of the words `private` and `temp`.
#[derive(Debug, Clone)]
pub struct StoreSetting {
    pub value: PathBuf,
    /// Where it was set, for `handoff store` to give as its reason.
    pub source: String,
    /// Whether the project set it, rather than the person.
    pub from_project: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Layer {
    store: Option<PathBuf>,
    stores: Vec<PathBuf>,
    checks: Vec<String>,
    redact: RedactLayer,
    zone: ZoneLayer,
    verify: VerifyLayer,
    docs: DocsLayer,
    history: Option<HistoryLayer>,
    accounts: BTreeMap<String, Vec<PathBuf>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct HistoryLayer {
    keep: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct VerifyLayer {
    timeout: Option<Timeout>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RedactLayer {
    patterns: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ZoneLayer {
    heads_up: Option<u64>,
    smart: Option<u64>,
}

impl Layer {
    fn read(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = files::read_text(path, Limit::SETTINGS)?;
        // Without the line's text: a cloned project's file can be a link to any file of the person's.
        toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let (path, line) = (path.display(), before.split('\n').count());
            Error::new(format!("cannot use the settings in {path}, line {line}: {}", error.message()))
        })
    }
}

impl Settings {
    pub(super) fn load(env: &Environment, project: &Project) -> Result<Self> {
        let user_file = env.settings_file();
        let user = Layer::read(&user_file)?;
        let own = Layer::read(&project.root.join(".handoff.toml"))?;
        let users_alone = [
            ("stores", !own.stores.is_empty()),
            ("history", own.history.is_some()),
            ("accounts", !own.accounts.is_empty()),
        ];
        if let Some((name, _)) = users_alone.iter().find(|(_, is_set)| *is_set) {
            return Err(Error::new(format!("a project's .handoff.toml cannot set `{name}`"))
                .hint(format!("move it to {}", user_file.display())));
        }
        let in_home = |path| in_home(env, path);
        let variable = env.var("HANDOFF_DIR").map(PathBuf::from);
        let variable = variable.map(|value| store_word(&value).unwrap_or_else(|| env.cwd.join(in_home(value))));
        let store = StoreSetting::new(env, variable, "--store or HANDOFF_DIR", false)
            .or_else(|| StoreSetting::new(env, own.store, "`store` in .handoff.toml", true));
        let smart_zone = env.parsed("HANDOFF_ZONE_SMART")?.or(own.zone.smart).or(user.zone.smart).unwrap_or(120_000);
        let heads_up = env
            .parsed("HANDOFF_ZONE_HEADS_UP")?
            .or(own.zone.heads_up)
            .or(user.zone.heads_up)
            .unwrap_or(smart_zone / 6 * 5);
        let verify_timeout = env.parsed("HANDOFF_VERIFY_TIMEOUT")?.or(own.verify.timeout).or(user.verify.timeout);
        Ok(Self {
            store,
            users_store: StoreSetting::new(env, user.store, &format!("`store` in {}", user_file.display()), false),
            shared_stores: user.stores.into_iter().map(in_home).collect(),
            checks: [user.checks, own.checks].concat(),
            redact_patterns: [user.redact.patterns, own.redact.patterns].concat(),
            heads_up,
            smart_zone,
            verify_timeout: verify_timeout.map_or(Duration::from_mins(10), Duration::from),
            keeps_conversations: user.history.is_some_and(|history| history.keep),
            accounts: (user.accounts.into_iter())
                .map(|(agent, folders)| {
                    (agent, folders.into_iter().map(|folder| env.home.join(in_home(folder))).collect())
                })
                .collect(),
            docs: own.docs.over(user.docs),
        })
    }
}

impl StoreSetting {
    /// An empty `value` sets nothing.
    pub fn new(env: &Environment, value: Option<PathBuf>, source: &str, from_project: bool) -> Option<Self> {
        let value = value.filter(|value| !value.as_os_str().is_empty())?;
        Some(Self {
            value: store_word(&value).unwrap_or_else(|| in_home(env, value)),
            source: source.into(),
            from_project,
        })
    }
}

fn in_home(env: &Environment, path: PathBuf) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| path.clone(), |rest| env.home.join(rest))
}

/// In any case of letters: taking "Private" for a folder would put handoffs in the repository.
fn store_word(value: &Path) -> Option<PathBuf> {
    ["private", "temp"].into_iter().find(|word| value.as_os_str().eq_ignore_ascii_case(word)).map(PathBuf::from)
}
