//! What the process was started with.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::error::{Error, OrError, Result};
use crate::platform::System;

#[derive(Debug, Clone)]
pub struct Environment {
    variables: BTreeMap<OsString, OsString>,
    fixed_time: Option<Timestamp>,
    pub system: System,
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
            system: System::THIS,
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
        self.base_folder(name).unwrap_or_else(|| self.in_home(default))
    }

    /// Where programs with a window keep their settings on this system.
    pub fn application_data(&self) -> PathBuf {
        match self.system {
            System::Linux => self.xdg("XDG_CONFIG_HOME", ".config"),
            System::Mac => self.in_home("Library/Application Support"),
            System::Windows => self.xdg("APPDATA", "AppData/Roaming"),
        }
    }

    /// The program called `name` on the path. A relative entry of `PATH` is passed over: it could
    /// find one that came with a repository.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        self.programs(name).next()
    }

    /// The `bash` that the person's commands are written for. On Windows that is Git's, which is not on the path,
    /// and never the one that Windows puts there, which starts another system.
    pub fn find_bash(&self) -> Option<PathBuf> {
        if self.system != System::Windows {
            return self.find_program("bash");
        }
        let of_git = |git: PathBuf| {
            git.ancestors().skip(2).take(2).map(|top| top.join("bin").join("bash.exe")).find(|it| it.is_file())
        };
        let starts_linux = |bash: &Path| {
            let folder = bash.parent().and_then(Path::file_name).unwrap_or_default();
            folder.eq_ignore_ascii_case("System32") || folder.eq_ignore_ascii_case("WindowsApps")
        };
        self.programs("git").find_map(of_git).or_else(|| self.programs("bash").find(|bash| !starts_linux(bash)))
    }

    /// The absolute folders on the path.
    pub fn program_folders(&self) -> impl Iterator<Item = PathBuf> {
        std::env::split_paths(self.raw("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute())
    }

    /// The file of this program.
    pub fn own_program(&self) -> Result<PathBuf> {
        std::env::current_exe().or_error(|| "cannot tell where this program is".into())
    }

    pub fn state_folder(&self) -> PathBuf {
        self.own_folder("XDG_STATE_HOME", ".local/state", || self.local_data().join("state"))
    }

    pub fn cache_folder(&self) -> PathBuf {
        self.own_folder("XDG_CACHE_HOME", ".cache", || self.local_data().join("cache"))
    }

    pub fn settings_file(&self) -> PathBuf {
        self.own_folder("XDG_CONFIG_HOME", ".config", || self.application_data().join("handoff")).join("config.toml")
    }

    pub fn now(&self) -> Timestamp {
        self.fixed_time.unwrap_or_else(Timestamp::now)
    }

    pub(super) fn parsed<T: std::str::FromStr<Err: std::error::Error>>(&self, name: &str) -> Result<Option<T>> {
        self.var(name).map(|value| value.parse().or_error(|| format!("cannot use {name}={value}"))).transpose()
    }

    /// On Windows too the XDG `variable` decides if it is set, and a folder that exists at its `default` stays in use.
    fn own_folder(&self, variable: &str, default: &str, on_windows: impl FnOnce() -> PathBuf) -> PathBuf {
        let by_xdg = self.xdg(variable, default).join("handoff");
        if self.system != System::Windows || self.base_folder(variable).is_some() || by_xdg.is_dir() {
            return by_xdg;
        }
        on_windows()
    }

    fn local_data(&self) -> PathBuf {
        self.xdg("LOCALAPPDATA", "AppData/Local").join("handoff")
    }

    fn base_folder(&self, variable: &str) -> Option<PathBuf> {
        self.raw(variable).map(PathBuf::from).filter(|folder| folder.is_absolute())
    }

    /// With this system's separators.
    fn in_home(&self, path: &str) -> PathBuf {
        self.home.join(path).components().collect()
    }

    fn programs(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let endings: &[&str] = if self.system == System::Windows { &[".exe", ".cmd", ".bat"] } else { &[""] };
        let in_folder = move |folder: PathBuf| endings.iter().map(move |ending| folder.join(format!("{name}{ending}")));
        self.program_folders().flat_map(in_folder).filter(|program| program.is_file())
    }

    fn raw(&self, name: &str) -> Option<&OsStr> {
        let value = match self.system {
            System::Windows => self.variables.iter().find(|(set, _)| set.eq_ignore_ascii_case(name)).map(|it| it.1),
            System::Linux | System::Mac => self.variables.get(OsStr::new(name)),
        };
        value.map(OsString::as_os_str).filter(|value| !value.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on(system: System, home: &Path) -> Environment {
        Environment { system, ..Environment::bare(home, home) }
    }

    #[test]
    fn editors_keep_their_settings_where_each_system_wants() {
        let home = std::env::temp_dir();
        let folder = |system| on(system, &home).with("AppData", home.join("roam")).application_data();
        assert_eq!(
            [System::Linux, System::Mac, System::Windows].map(folder),
            [".config", "Library/Application Support", "roam"].map(|folder| home.join(folder))
        );
    }

    #[test]
    fn on_windows_a_variable_and_then_an_existing_store_outrank_the_usual_place() {
        let scratch = tempfile::tempdir().unwrap();
        let (home, env) = (scratch.path(), on(System::Windows, scratch.path()));
        assert_eq!(env.state_folder(), home.join("AppData/Local/handoff/state"));
        assert_eq!(env.settings_file(), home.join("AppData/Roaming/handoff/config.toml"));
        std::fs::create_dir_all(home.join(".local/state/handoff")).unwrap();
        assert_eq!(env.state_folder(), home.join(".local/state/handoff"));
        assert_eq!(env.cache_folder(), home.join("AppData/Local/handoff/cache"));
        assert_eq!(env.with("XDG_STATE_HOME", home.join("set")).state_folder(), home.join("set/handoff"));
    }

    #[test]
    fn on_windows_bash_is_gits_and_never_the_door_to_linux() {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path();
        for file in ["System32/bash.exe", "Git/cmd/git.exe", "Git/mingw64/bin/git.exe", "Git/bin/bash.exe"] {
            crate::files::replace(&home.join(file), b"").unwrap();
        }
        let bash = |folders: &[&str]| {
            let path = std::env::join_paths(folders.iter().map(|folder| home.join(folder))).unwrap();
            on(System::Windows, home).with("Path", path).find_bash()
        };
        assert_eq!(bash(&["System32"]), None);
        for folder in ["Git/cmd", "Git/mingw64/bin", "Git/bin"] {
            assert_eq!(bash(&["System32", folder]), Some(home.join("Git/bin/bash.exe")), "{folder}");
        }
    }
}
