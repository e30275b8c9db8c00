//! The folders of a session, and which of the paths that it recorded are the project's work.

use std::path::Path;

use crate::agents::project_files;
use crate::files::paths;
use crate::session::Session;
use crate::session::recorded_path::{join, within};

/// Folders that tools fill and that no check depends on being unchanged.
const GENERATED: &[&str] = &[
    ".git",
    "node_modules",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".venv",
    ".next",
    ".turbo",
    ".cache",
    ".gradle",
    ".coverage",
    ".DS_Store",
];
/// The same, but only at the top of the project: `src/build/` is source.
const GENERATED_AT_TOP: &[&str] = &["target", "dist", "coverage", "htmlcov", "venv", "tmp"];

pub fn is_markdown(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["md", "markdown"].iter().any(|markdown| extension.eq_ignore_ascii_case(markdown))
}

/// The folders of one session.
pub struct Places {
    cwd: String,
    /// The repository around `cwd` if it is still there, else `cwd`.
    project: String,
    home: Option<String>,
}

impl Places {
    pub fn of(session: &Session) -> Self {
        let text = |path: &Path| join("", &path.to_string_lossy());
        let cwd = session.cwd.as_deref().map(text).unwrap_or_default();
        let mut ancestors = session.cwd.iter().filter(|cwd| cwd.is_absolute()).flat_map(|cwd| cwd.ancestors());
        let project = ancestors.find(|folder| paths::is_checkout(folder)).map_or_else(|| cwd.clone(), text);
        let home = match cwd.split('/').collect::<Vec<_>>()[..] {
            [root, parent @ ("home" | "Users"), user, ..] => Some(format!("{root}/{parent}/{user}")),
            ["", "root", ..] => Some("/root".into()),
            _ => None,
        };
        Self { cwd, project, home }
    }

    /// `path` in full, for a command that started in `start` (by default the session's folder).
    pub fn resolve(&self, start: Option<&str>, path: &str) -> String {
        let behind = |marks: &[&str]| marks.iter().find_map(|mark| within(mark, path));
        if let (Some(home), Some(rest)) = (&self.home, behind(&["~", "$HOME", "${HOME}"])) {
            return join(home, rest);
        }
        if let Some(rest) = behind(&["$(git rev-parse --show-toplevel)"]) {
            return join(&self.project, rest);
        }
        join(start.unwrap_or(&self.cwd), behind(&["$PWD", "$(pwd)"]).unwrap_or(path))
    }

    /// A resolved folder as [`CheckRun::folder`](super::CheckRun::folder) gives it.
    pub fn shown(&self, folder: &str) -> Option<String> {
        let relative = within(&self.cwd, folder).map(str::to_owned).or_else(|| {
            let levels = within(&self.project, &self.cwd)?.split('/').count();
            Some(join(&"../".repeat(levels), within(&self.project, folder)?))
        });
        Some(relative.unwrap_or_else(|| folder.into())).filter(|folder| !folder.is_empty())
    }

    /// Without a recorded folder, any path may be the project's.
    pub fn is_in_project(&self, path: &str) -> bool {
        self.project.is_empty() || within(&self.project, path).is_some()
    }

    /// Whether a resolved path is a device, a temporary or generated file, or one of an agent's own.
    pub fn is_scratch(&self, path: &str) -> bool {
        const TEMPORARY: &[&str] =
            &["/dev", "/proc", "/tmp", "/var/tmp", "/var/folders", "/private/tmp", "/private/var"];
        let is_generated = |path: &str| {
            path.split('/').any(|part| GENERATED.contains(&part) || project_files::CLIENT_FOLDERS.contains(&part))
        };
        match within(&self.project, path) {
            Some(inside) => {
                let top = inside.split('/').next().unwrap_or_default();
                is_generated(inside) || GENERATED_AT_TOP.contains(&top) || inside.eq_ignore_ascii_case("nul")
            }
            None => {
                let in_home = self.home.iter().map(String::as_str).chain(["~"]).find_map(|home| within(home, path));
                TEMPORARY.iter().any(|folder| within(folder, path).is_some())
                    || path.starts_with('$')
                    || path.contains("/AppData/Local/Temp/")
                    || in_home.is_some_and(|rest| rest.starts_with('.'))
                    || is_generated(path)
            }
        }
    }
}
