//! Finding the sessions of OpenCode, or of a fork that keeps them in the same way.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::message::SessionInfo;
use super::storage::database::Tables;
use super::storage::{export, files};
use super::walk::Walk;
use crate::agents::reading::{Tape, folders, kinds};
use crate::agents::stepwise::{Extent, Reading, Stepwise};
use crate::agents::{Agent, Caller, Located, Scope};
use crate::error::Result;
use crate::settings::Environment;

/// The agent's name is also that of its folder and its database, and in capitals opens its variables.
pub struct Reader {
    pub agent: &'static Agent,
    /// The forks that set this client's variable too, and name their files after themselves.
    pub forks: &'static [&'static str],
}

impl Reader {
    fn variable<'a>(&self, env: &'a Environment, suffix: &str) -> Option<&'a str> {
        env.var(&format!("{}{suffix}", self.agent.name.to_uppercase()))
    }

    fn data_folder(&self, env: &Environment) -> PathBuf {
        env.xdg("XDG_DATA_HOME", ".local/share").join(self.agent.name)
    }

    /// The database that the person chose, or else one for each release channel that has been used.
    fn databases(&self, env: &Environment) -> Vec<PathBuf> {
        let data = self.data_folder(env);
        if let Some(chosen) = self.variable(env, "_DB") {
            return vec![data.join(chosen)];
        }
        let is_database = |name: &str| name.starts_with(self.agent.name) && name.ends_with(".db");
        folders::entries(&data).into_iter().rev().filter(|path| is_database(folders::name(path))).collect()
    }

    pub fn has_run_version_two(&self, env: &Environment) -> bool {
        self.databases(env).iter().any(|path| Tables::open(path).is_ok_and(|tables| tables.is_version_two()))
    }

    /// Version 1 tells commands no session id, but our plugin does.
    pub fn caller(&self, env: &Environment) -> Caller {
        let is_fork = self.forks.iter().any(|fork| env.var(&fork.to_uppercase()).is_some());
        match (self.variable(env, ""), self.variable(env, "_SESSION_ID")) {
            (_, Some(id)) => Caller::Session(id.into()),
            (Some(_), None) if !is_fork => Caller::Unnamed,
            (_, None) => Caller::NotThisClient,
        }
    }

    fn located(&self, path: PathBuf, info: SessionInfo) -> Located {
        Located { agent: self.agent, id: info.id, path, modified: info.updated }
    }
}

impl Stepwise for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let (mut found, mut sessions) = (Vec::new(), Vec::new());
        for path in self.databases(env) {
            let listed = Tables::open(&path).and_then(|all| Ok((all.main_sessions()?, all.newer_list().is_none())));
            let (main, is_complete) = listed.unwrap_or_default();
            sessions.extend(main.into_iter().map(|info| (path.clone(), info)));
            if !is_complete {
                found.extend(Located::unreadable(self.agent, &path, scope));
            }
        }
        // Moving to the database leaves the files behind, so they come last.
        sessions.extend(files::sessions(&self.data_folder(env).join("storage")).filter(|(_, info)| !info.is_subagents));
        let mut seen = HashSet::new();
        sessions
            .retain(|(_, info)| seen.insert(info.id.clone()) && scope.holds(&info.id, || Some(info.directory.clone())));
        found.extend(sessions.into_iter().map(|(path, info)| self.located(path, info)));
        found
    }

    /// A database stands for the session in it that was written last.
    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        if self.forks.iter().any(|fork| folders::name(path).starts_with(fork)) {
            return None;
        }
        let info = if head.starts_with(b"SQLite format 3\0") {
            Tables::open(path).ok()?.main_sessions().ok()?.into_iter().next()?
        } else if export::opens(head) && memchr::memmem::find(head, b"\"ses_").is_some() {
            // Reading one that is broken says what is wrong with it.
            let id = export::open(path).map_or_else(|_| folders::stem(path).into(), |(info, _)| info.id);
            return Located::in_file(self.agent, &id, path);
        } else {
            SessionInfo::parse(Tape::default().parse(head)?)?
        };
        Some(self.located(path.into(), info))
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        Ok(Walk::over(located, extent)?.reading)
    }

    fn unknown_kinds(&self, env: &Environment, located: &Located) -> Result<Vec<String>> {
        let tables = Tables::open(&located.path).map(|tables| tables.unknown()).unwrap_or_default();
        let records = kinds::unknown(Walk::over(located, Extent::Whole(env))?.unknown_kinds, "");
        Ok(tables.into_iter().map(|name| format!("table {name}")).chain(records).collect())
    }
}
