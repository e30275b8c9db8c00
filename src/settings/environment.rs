//! What the process was started with.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::error::{Error, OrError, Result};

#[derive(Debug, Clone)]
pub struct Environment {
    variables: BTreeMap<OsString, OsString>,
    fixed_time: Option<Timestamp>,
    pub cwd: PathBuf,
    pub home: PathBuf,
    pub temp: PathBuf,
    /// For a hook or an MCP server, the client that started it.
    pub parent_process: Option<u32>,
    /// By agent, the folders of its further accounts, once the settings are read.
    pub accounts: BTreeMap<String, Vec<PathBuf>>,
}

impl Environment {
    pub fn of_process() -> Result<Self> {
        let cwd = std::env::current_dir().or_error(|| "cannot tell the current folder".into())?;
        let home = std::env::home_dir().ok_or_else(|| Error::new("cannot tell the home folder").hint("set HOME"))?;
        let mut env =
            Self { variables: std::env::vars_os().collect(), temp: std::env::temp_dir(), ..Self::bare(&home, &cwd) };
        env.parent_process = crate::platform::parent_process().map(|parent| env.behind_launcher(parent));
        env.fixed_time = env.parsed("HANDOFF_NOW")?;
        Ok(env)
    }

    /// Our npm launcher gives its own process id and its parent's. What we start inherits that, hence the comparison.
    fn behind_launcher(&self, parent: u32) -> u32 {
        let behind = || self.var("HANDOFF_LAUNCHER")?.strip_prefix(&format!("{parent}:"))?.parse().ok();
        behind().unwrap_or(parent)
    }

    /// An environment with no variables, whose every folder lies in `home`.
    pub fn bare(home: &Path, cwd: &Path) -> Self {
        Self {
            variables: BTreeMap::new(),
            fixed_time: None,
            cwd: cwd.into(),
            home: home.into(),
            temp: home.join("tmp"),
            parent_process: None,
            accounts: BTreeMap::new(),
        }
    }

    #[must_use]
    pub fn in_folder(&self, folder: &Path) -> Self {
        Self { cwd: folder.into(), ..self.clone() }
    }

    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// All the variables, for a program that we start.
    pub fn variables(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.variables.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    /// A variable's value. An empty one counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.raw(name)?.to_str()
    }

    /// A variable that names a file or a folder.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.raw(name).map(|path| self.cwd.join(path))
    }

    /// The base folder that the XDG variable `name` sets, or else `default` in the home folder.
    pub fn xdg(&self, name: &str, default: &str) -> PathBuf {
        let set = self.raw(name).map(PathBuf::from).filter(|folder| folder.is_absolute());
        set.unwrap_or_else(|| self.home.join(default))
    }

    /// The program called `name` on the path. A relative entry of `PATH` is passed over: it could
    /// find one that came with a repository.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        self.program_folders().map(|folder| folder.join(&name)).find(|program| program.is_file())
    }

    /// The absolute folders on the path.
    pub fn program_folders(&self) -> impl Iterator<Item = PathBuf> {
        let path = self.variables().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
        path.into_iter().flat_map(|(_, path)| std::env::split_paths(path)).filter(|folder| folder.is_absolute())
    }

    /// The file of this program.
    pub fn own_program(&self) -> Result<PathBuf> {
        std::env::current_exe().or_error(|| "cannot tell where this program is".into())
    }

    pub fn state_folder(&self) -> PathBuf {
        self.xdg("XDG_STATE_HOME", ".local/state").join("handoff")
    }

    pub fn settings_file(&self) -> PathBuf {
        self.xdg("XDG_CONFIG_HOME", ".config").join("handoff/config.toml")
    }

    pub fn now(&self) -> Timestamp {
        self.fixed_time.unwrap_or_else(Timestamp::now)
    }

    pub(super) fn parsed<T: std::str::FromStr<Err: std::error::Error>>(&self, name: &str) -> Result<Option<T>> {
        self.var(name).map(|value| value.parse().or_error(|| format!("cannot use {name}={value}"))).transpose()
    }

    fn raw(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }
}
