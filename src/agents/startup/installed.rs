//! Whether a skill is on this machine.

use std::path::{Path, PathBuf};

use crate::agents::reading::folders;
use crate::settings::Context;

/// `name` may be a plugin's, as in `kit:review`. A client's built-in skills are on no disk, so they are not found.
pub fn is_skill_installed(context: &Context, client_folders: impl Iterator<Item = PathBuf>, name: &str) -> bool {
    let env = &context.env;
    let personal = client_folders.chain([env.home.join(".agents")]);
    let in_project = [&env.cwd, &context.project.root].into_iter().flat_map(|folder| folders::entries(folder));
    let roots: Vec<PathBuf> =
        personal.chain(in_project.filter(|entry| folders::name(entry).starts_with('.'))).collect();
    let holds = |root: &PathBuf| {
        let in_plugin = |(plugin, _)| has_folder(&root.join("plugins"), plugin, 3);
        root.join("skills").join(name).join("SKILL.md").is_file()
            || root.join("commands").join(format!("{}.md", name.replace(':', "/"))).is_file()
            || name.split_once(':').is_some_and(in_plugin)
    };
    !name.contains(['/', '\\']) && roots.iter().any(holds)
}

fn has_folder(parent: &Path, name: &str, depth: usize) -> bool {
    depth > 0
        && folders::entries(parent)
            .into_iter()
            .any(|entry| folders::name(&entry) == name || has_folder(&entry, name, depth - 1))
}
