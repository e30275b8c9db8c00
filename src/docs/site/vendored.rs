//! The files that are not the project's to edit: a tool generates or installs them, or the project says so.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::{Page, Site, mentions};
use crate::agents::project_files;
use crate::docs::role;
use crate::files::paths;
use crate::git::Git;
use crate::text::languages::WordList;
use crate::text::sentences::sentences;

/// Frameworks that copy their prompts into a project, as their files and folders there are named.
const FRAMEWORKS: [&str; 10] = [
    "bmad",
    "specify",
    "speckit",
    "gsd",
    "get-shit-done",
    "opsx",
    "openspec",
    "superpowers",
    "claude-flow",
    "superclaude",
];
/// What frameworks keep for the project itself, beside what they install.
const OWN_FOLDERS: [&str; 3] = ["memory", "specs", "_bmad-output"];
/// What an installer leaves in the top folder of what it has copied.
const RECEIPTS: [&str; 6] =
    ["LICENSE", "LICENSE.txt", "LICENSE.md", "VERSION", "install-manifest.yaml", "install-manifest.json"];
/// So many paths fit in a command line on every system.
const PATHS_PER_CALL: usize = 100;

/// "Do not edit" before what it forbids, or after it.
static BAN: LazyLock<Regex> = LazyLock::new(|| {
    let not = "(?:not|n't|never)(?: ever| manually| directly)?";
    let edit = "(?:hand-)?(?:edit|modify|touch)|be (?:hand-)?(?:edited|modified|touched)";
    let kind = "(?:is|are) (?:auto-?|automatically )?(?:generated|vendored)";
    Regex::new(&format!(r"(?i-u){not} (?:{edit})\b|\b{kind}\b")).expect("the pattern is a constant")
});
/// What follows these is where to edit instead, or where the text comes from.
static TURNS: WordList = WordList::named("end of a ban");
static OWN_FOLDER: WordList = WordList::named("this folder");
/// With these, the files are the project's own, and only want care.
static CONDITIONS: WordList = WordList::named("provisos");

impl Site<'_> {
    /// A file that is `asked` for by name, or that has a declared role, stays the project's own.
    pub(super) fn mark_vendored(&mut self, asked: &[PathBuf]) {
        let is_left = |place: &PathBuf| !self.root.starts_with(place) && !asked.iter().any(|it| it.starts_with(place));
        let marked = self.pages.iter().flat_map(|page| self.forbidden_by(page)).chain(self.marked_in_git());
        let marked: HashSet<_> = marked.filter(is_left).collect();
        let places: HashSet<_> = self.pages.iter().flat_map(|page| page.source.path.ancestors()).collect();
        let installed = places.into_iter().filter(|path| self.is_installed(path)).map(PathBuf::from);
        let installed: HashSet<_> = installed.filter(is_left).collect();
        for page in self.pages.iter_mut().filter(|page| !page.role_is_declared) {
            let path = &page.source.path;
            let mut above = path.ancestors().take_while(|place| !OWN_FOLDERS.iter().any(|own| place.ends_with(own)));
            page.is_vendored = (role::is_generated(&page.source) && !asked.contains(path))
                || path.ancestors().any(|place| marked.contains(place))
                || above.any(|place| installed.contains(place));
        }
    }

    /// Whether `path` is the top of something that was copied into a hidden folder, such as `.claude` or `_bmad`.
    fn is_installed(&self, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(&self.root) else { return false };
        let name = inside.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_named = |framework: &&str| {
            let rest = name.trim_start_matches(['.', '_']).strip_prefix(framework);
            rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        let has_receipt = || RECEIPTS.iter().any(|receipt| path.join(receipt).is_file());
        inside.iter().any(|step| step.to_string_lossy().starts_with(['.', '_']))
            && !project_files::is_agents_folder(&name)
            && (FRAMEWORKS.iter().any(is_named) || has_receipt())
    }

    /// By the attributes with which a forge leaves files out of its diffs and statistics.
    fn marked_in_git(&self) -> Vec<PathBuf> {
        let Some(git) = Git::open(&self.context.env, &self.root) else { return Vec::new() };
        let names: Vec<_> =
            self.pages.iter().filter_map(|page| page.source.path.strip_prefix(&self.root).ok()?.to_str()).collect();
        let call = ["check-attr", "-z", "linguist-vendored", "linguist-generated", "--"];
        let answers = names.chunks(PATHS_PER_CALL).filter_map(|names| git.fields(&[&call[..], names].concat()));
        let fields: Vec<_> = answers.flatten().collect();
        let set = fields.chunks_exact(3).filter(|answer| matches!(&*answer[2], "set" | "true"));
        set.map(|answer| self.root.join(&answer[0])).collect()
    }

    /// The files and folders that an instruction file, a README or a `CONTRIBUTING.md` says not to edit.
    fn forbidden_by(&self, page: &Page) -> Vec<PathBuf> {
        let text = &page.source.text;
        let speaks_for_project =
            page.place.is_instructions() || page.place.is_readme() || page.source.path.ends_with("CONTRIBUTING.md");
        if !speaks_for_project || !BAN.is_match(text) {
            return Vec::new();
        }
        let mut named = Vec::new();
        let mut in_banned_list = false;
        for line in text.split_inclusive('\n') {
            let is_row = line.trim_start().starts_with(['-', '*', '|']) && !line.starts_with("**");
            let ban = sentences(line).find(|sentence| is_ban(sentence));
            let banned = ban.map(banned_in).unwrap_or_default();
            if banned.is_empty() && (ban.is_some() || (is_row && in_banned_list)) {
                let subject = BAN.find(line).map_or(line, |ban| &line[..ban.start()]);
                named.extend(subject.split_whitespace().find_map(whole_path));
            }
            if !is_row && !line.trim().is_empty() {
                let opens_list = line.starts_with('#') || line.trim_end_matches(['*', '\r', '\n']).ends_with(':');
                in_banned_list = ban.is_some() && opens_list;
            }
            named.extend(banned);
        }
        let resolved = |name: &str| {
            let from = |folder: &Path| paths::normal(&folder.join(name.trim_start_matches('/')));
            [page.folder(), &self.root].map(from).into_iter().find(|path| path.exists())
        };
        let is_about_its_folder = |sentence: &str| {
            let sentence = sentence.to_lowercase();
            is_ban(&sentence) && OWN_FOLDER.is_in(&sentence)
        };
        let own_folder = sentences(role::opening(&page.source)).any(is_about_its_folder).then(|| page.folder().into());
        named.into_iter().filter_map(resolved).chain(own_folder).collect()
    }
}

fn is_ban(sentence: &str) -> bool {
    let is_condition = |word: &str| CONDITIONS.has(word);
    BAN.is_match(sentence) && !sentence.split_whitespace().any(is_condition)
}

/// The paths in the clause that holds the ban.
fn banned_in(sentence: &str) -> Vec<&str> {
    let Some(ban) = BAN.find(sentence) else { return Vec::new() };
    let before = TURNS.phrases().fold(&sentence[..ban.start()], |text, turn| text.rsplit(turn).next().unwrap_or(text));
    let after = TURNS.phrases().fold(&sentence[ban.end()..], |text, turn| text.split(turn).next().unwrap_or(text));
    let is_passive = ban.as_str().to_lowercase().ends_with("ed");
    let words = if is_passive { before } else { after }.split_whitespace();
    words.filter_map(whole_path).collect()
}

/// A pattern such as `docs/*.json` covers too little of its folder to stand for it.
fn whole_path(word: &str) -> Option<&str> {
    mentions::paths_in(word).next().filter(|_| !word.contains("*.") || word.contains("*.md"))
}
