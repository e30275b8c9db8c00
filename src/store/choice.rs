//! Where a project's handoffs go, and why.

use std::path::{Component, Path, PathBuf};

use super::shelves::listing;
use crate::agents::project_files;
use crate::files::paths;
use crate::settings::{Context, StoreSetting};
use crate::text::prose;

/// Folders whose Markdown files are all handoffs.
const FOLDERS: [&str; 3] = ["docs/handoffs", "handoffs", ".handoffs"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    Private,
    Temp,
    /// A folder that the person named. It takes whole documents.
    Chosen(PathBuf),
    /// A folder that others read. It takes copies fit for committing, named like `examples`.
    Shared {
        folder: PathBuf,
        examples: Vec<PathBuf>,
        only_with_notes: bool,
    },
}

#[derive(Debug, Clone)]
pub struct Choice {
    pub place: Place,
    pub reason: String,
    /// Why a setting or a place was passed over, and what to do about it.
    pub warning: Option<String>,
}

struct Discovered {
    folder: PathBuf,
    files: Vec<PathBuf>,
}

impl Choice {
    pub fn of(context: &Context) -> Self {
        match &project_files::store_setting(context) {
            Some(setting) => Self::set(context, setting),
            None => Self::discovered(context),
        }
    }

    fn set(context: &Context, setting: &StoreSetting) -> Self {
        let chosen = |place| Self { place, reason: format!("set by {}", setting.source), warning: None };
        let folder = context.project.root.join(&setting.value);
        match setting.value.to_str() {
            Some("private") => chosen(Place::Private),
            Some("temp") => chosen(Place::Temp),
            _ if !setting.from_project => chosen(Place::Chosen(folder)),
            _ if is_safe_in(&context.project.root, &folder) => {
                chosen(Place::Shared { examples: markdown_files(&folder), folder, only_with_notes: false })
            }
            _ => Self::private(
                "the project's setting was passed over",
                Some(format!(
                    "Ignoring {}: a project cannot put its store outside itself, in .git or in an agent's folder. To use {}, pass --store or set HANDOFF_DIR.",
                    setting.source,
                    setting.value.display()
                )),
            ),
        }
    }

    fn discovered(context: &Context) -> Self {
        let shown = |path: &Path| paths::shown(&context.project.root, path);
        let evidence = |place: &Discovered| {
            let newest = place.files.last().map(|file| shown(file)).unwrap_or_default();
            format!("{}/ holds {}, such as {newest}", shown(&place.folder), prose::count(place.files.len(), "handoff"))
        };
        let mut places = discover(context);
        let evidence: Vec<_> = places.iter().map(evidence).collect();
        match places.pop() {
            None => Self::private("nothing is set, and no place holds this project's handoffs yet", None),
            Some(Discovered { folder, files }) if places.is_empty() => Self {
                place: Place::Shared { folder, examples: files, only_with_notes: true },
                reason: evidence.concat(),
                warning: None,
            },
            Some(_) => Self::private(
                "several places hold this project's handoffs",
                Some(format!(
                    "Several places hold this project's handoffs: {}. Choose with `store = \"FOLDER\"` in .handoff.toml, or --store; until then they stay private.",
                    evidence.join("; ")
                )),
            ),
        }
    }

    fn private(reason: &str, warning: Option<String>) -> Self {
        Self { place: Place::Private, reason: reason.into(), warning }
    }
}

/// The handoff files in the chosen folder and in every discovered place, in the order of their names.
pub fn files_in_places(context: &Context) -> Vec<PathBuf> {
    let mut files: Vec<_> = discover(context).into_iter().flat_map(|place| place.files).collect();
    if let Place::Chosen(folder) | Place::Shared { folder, only_with_notes: false, .. } = Choice::of(context).place {
        files.extend(markdown_files(&folder));
    }
    files.sort();
    files.dedup();
    files
}

fn discover(context: &Context) -> Vec<Discovered> {
    let root = &context.project.root;
    let project = context.project.main_root.file_name().unwrap_or_default();
    let place = |folder: PathBuf, belongs: &dyn Fn(&str) -> bool| {
        let named = |file: &PathBuf| belongs(&file.file_name().unwrap_or_default().to_string_lossy());
        Discovered { files: markdown_files(&folder).into_iter().filter(named).collect(), folder }
    };
    let mut places = vec![place(root.join("docs"), &|name| name.starts_with("HANDOFF-"))];
    places.extend(FOLDERS.map(|folder| place(root.join(folder), &|_| true)));
    places.retain(|place| {
        !place.files.is_empty()
            && is_safe_in(root, &place.folder)
            && (place.folder.ends_with("docs") || !holds_code(&place.folder))
    });
    let spaced = |name: &str| format!(" {} ", crate::text::words::normalised(name));
    for shared in &context.settings.shared_stores {
        places.push(place(shared.join(project), &|_| true));
        places.push(place(shared.clone(), &|name| spaced(name).contains(&spaced(&project.to_string_lossy()))));
    }
    places.retain(|place| !place.files.is_empty());
    places
}

/// An agent framework has a package called `handoffs`.
fn holds_code(folder: &Path) -> bool {
    let code = ["py", "ts", "tsx", "js", "rs", "go", "java", "kt", "cs", "rb", "php"];
    listing(folder)
        .iter()
        .any(|(name, _)| name.rsplit_once('.').is_some_and(|(_, extension)| code.contains(&extension)))
}

fn markdown_files(folder: &Path) -> Vec<PathBuf> {
    let is_handoff = |name: &str| {
        let name = name.to_lowercase();
        name.strip_suffix(".md").is_some_and(|stem| !matches!(stem, "readme" | "index") && !stem.contains("template"))
    };
    let named =
        listing(folder).into_iter().filter(|(name, path)| is_handoff(name) && path.is_file() && !path.is_symlink());
    let mut files: Vec<_> = named.map(|(_, path)| path).collect();
    files.sort();
    files
}

/// Whether `folder`, with its links resolved, is in the project and outside the hidden folders from
/// which git and the agents load what they run or obey.
fn is_safe_in(root: &Path, folder: &Path) -> bool {
    let resolved = folder
        .ancestors()
        .find(|ancestor| ancestor.symlink_metadata().is_ok())
        .and_then(|existing| Some(dunce::canonicalize(existing).ok()?.join(folder.strip_prefix(existing).ok()?)));
    let harmless = |part: Component<'_>| match part {
        Component::Normal(name) => name.to_str().is_some_and(|name| !is_tool_folder(name)),
        _ => false,
    };
    resolved.is_some_and(|path| path.strip_prefix(root).is_ok_and(|inside| inside.components().all(harmless)))
}

fn is_tool_folder(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git") || project_files::is_agents_folder(name)
}
