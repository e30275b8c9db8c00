//! The files that a session changed.

use std::collections::{HashMap, HashSet};

use super::material::Material;
use crate::document::{Baseline, Content, Item, ItemKind};
use crate::session::{Change, EventKind, EventNumber, recorded_path};
use crate::sorting;
use crate::text::prose;

/// Past this, the files of a folder share its name.
const UNGROUPED: usize = 6;
const PER_LINE: usize = 14;
/// Of files that no editing tool touched: a formatter or a build can change thousands.
const MOST_INDIRECT: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    Edited,
    Created,
    Deleted,
    Restored,
    ByShell,
}

pub struct Edit {
    /// Relative to the checkout, or absolute outside it.
    pub path: String,
    pub last: EventNumber,
    way: Way,
}

/// One a file, the latest first.
pub struct Edits(pub Vec<Edit>);

impl Edits {
    pub fn of(material: &Material) -> Self {
        let mut recorded: HashMap<&str, (EventNumber, Way), foldhash::fast::RandomState> = HashMap::default();
        for (number, event) in material.session.numbered() {
            if let EventKind::Edit { path, change } = &event.kind {
                let way = match (change, recorded.get(path.as_str())) {
                    (Change::Deleted, _) => Way::Deleted,
                    (Change::Created, None) | (_, Some((_, Way::Created))) => Way::Created,
                    _ => Way::Edited,
                };
                recorded.insert(path, (number, way));
            }
        }
        let by_shell = material.ledger.shell_edits();
        let by_shell = by_shell.iter().map(|(number, path)| (path.as_str(), (*number, Way::ByShell)));
        let edit = |(path, (last, way)): (&str, _)| Edit { path: material.paths.shown(path), last, way };
        let mut edits: Vec<_> = recorded.into_iter().chain(by_shell).map(edit).collect();
        edits.retain(|edit| {
            !edit.path.is_empty() && (edit.way != Way::ByShell || !recorded_path::is_rooted(&edit.path))
        });
        let removals = material.ledger.shell_removals().map(|it| (it, Way::Deleted));
        let discarded = removals.chain(material.ledger.shell_restores().map(|it| (it, Way::Restored)));
        let discarded: HashMap<_, _> =
            discarded.map(|((path, event), way)| (material.paths.shown(path), (event, way))).collect();
        for edit in edits.iter_mut().filter(|edit| edit.way != Way::ByShell) {
            let commits = &material.activity.commits;
            let next_commit = commits.get(commits.partition_point(|commit| commit.event < edit.last));
            // To restore a file leaves it as it was committed.
            let undoes = |(event, way): &&(EventNumber, Way)| {
                *event > edit.last && (*way != Way::Restored || next_commit.is_none_or(|it| it.event >= *event))
            };
            edit.way = discarded.get(&edit.path).filter(undoes).map_or(edit.way, |(_, way)| *way);
        }
        sorting::by(&mut edits, |one, other| {
            (one.way == Way::ByShell, other.last, &one.path).cmp(&(other.way == Way::ByShell, one.last, &other.path))
        });
        let mut seen = HashSet::new();
        edits.retain(|edit| seen.insert(edit.path.clone()));
        Self(edits)
    }

    pub fn in_project(&self) -> Vec<String> {
        self.0.iter().map(|edit| edit.path.clone()).filter(|path| !recorded_path::is_rooted(path)).collect()
    }

    /// `uncommitted` is what git showed as changed.
    pub fn items(&self, material: &Material, uncommitted: &[String], baseline: &Baseline) -> Vec<Item> {
        let is_gone =
            |edit: &Edit| baseline.named.iter().any(|file| file.path == edit.path && file.content == Content::Absent);
        let paths =
            |way| self.0.iter().filter(|edit| edit.way == way).map(|edit| edit.path.as_str()).collect::<Vec<_>>();
        let own: HashSet<_> = self.0.iter().map(|edit| &edit.path).collect();
        let (still_open, unknown): (Vec<_>, Vec<_>) = uncommitted.iter().partition(|path| own.contains(path));
        let unknown: Vec<_> = unknown.into_iter().map(String::as_str).collect();
        let edited = self.0.iter().filter(|edit| matches!(edit.way, Way::Edited | Way::Created) && !is_gone(edit));
        let (outside, inside) = edited.partition(|edit| recorded_path::is_rooted(&edit.path));
        // Only the project's own files mean the same on every machine.
        let mut items =
            [grouped(material, inside, ItemKind::Edits), grouped(material, outside, ItemKind::Statement)].concat();
        let deleted =
            self.0.iter().filter(|edit| edit.way == Way::Deleted || edit.way != Way::ByShell && is_gone(edit));
        items.extend(listed(
            material,
            "Deleted or moved",
            &deleted.map(|edit| edit.path.as_str()).collect::<Vec<_>>(),
            usize::MAX,
        ));
        items.extend(capped(material, "Edited, then restored from git", &paths(Way::Restored)));
        items.extend(capped(material, "Changed by shell commands", &paths(Way::ByShell)));
        if !still_open.is_empty() && still_open.len() < own.len() {
            items.extend(capped(
                material,
                "Of these, uncommitted",
                &still_open.into_iter().map(String::as_str).collect::<Vec<_>>(),
            ));
        }
        items.extend(capped(material, "Changed in the tree, author unknown", &unknown));
        items
    }
}

fn grouped(material: &Material, edits: Vec<&Edit>, kind: ItemKind) -> Vec<Item> {
    let folder_end = |edit: &Edit| edit.path.rfind('/').map_or(0, |slash| slash + 1);
    let mut sizes: HashMap<&str, usize> = HashMap::new();
    edits.iter().for_each(|edit| *sizes.entry(&edit.path[..folder_end(edit)]).or_default() += 1);
    let mut folders: Vec<(&str, Vec<String>)> = Vec::new();
    for edit in &edits {
        let is_shared = edits.len() > UNGROUPED && sizes[&edit.path[..folder_end(edit)]] > 1;
        let (folder, name) = edit.path.split_at(if is_shared { folder_end(edit) } else { 0 });
        let name = material.code(name) + if edit.way == Way::Created { " (new)" } else { "" };
        match folders.iter_mut().find(|(known, _)| *known == folder) {
            Some((_, names)) => names.push(name),
            None => folders.push((folder, vec![name])),
        }
    }
    let lines = folders.iter().flat_map(|(folder, names)| names.chunks(PER_LINE).map(move |names| (folder, names)));
    let line = |(folder, names): (&&str, &[String])| {
        let place = if folder.is_empty() { String::new() } else { format!(" in {}", material.code(folder)) };
        Item::ours(kind.clone(), format!("Edited{place}: {}", names.join(", ")))
    };
    lines.map(line).collect()
}

/// One bullet of the first few `paths`, which counts the rest.
pub fn capped(material: &Material, label: &str, paths: &[&str]) -> Option<Item> {
    listed(material, label, paths, MOST_INDIRECT)
}

fn listed(material: &Material, label: &str, paths: &[&str], most: usize) -> Option<Item> {
    let shown: Vec<_> = paths.iter().take(most).map(|path| material.code(path)).collect();
    (!shown.is_empty()).then(|| Item::statement(format!("{label}: {}", prose::some_among(&shown, paths.len()))))
}
