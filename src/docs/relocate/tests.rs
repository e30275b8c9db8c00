use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::docs::tree::Walk;
use crate::error::Result;
use crate::files::paths;
use crate::markdown::LinkKind;
use crate::markdown::file::MarkdownFile;
use crate::settings::{Context, Environment};

struct Tree {
    _scratch: tempfile::TempDir,
    root: PathBuf,
    context: Context,
}

impl Tree {
    fn of(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap();
        for (path, text) in files {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        }
        Self { context: Context::load(Environment::bare(&root, &root)).unwrap(), root, _scratch: scratch }
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    fn all(&self) -> BTreeMap<String, String> {
        let entries =
            ignore::WalkBuilder::new(&self.root).hidden(false).build().map(|entry| entry.unwrap().into_path());
        let names = entries.filter(|path| path.is_file()).map(|path| paths::relative(&self.root, &path));
        names.map(|name| (name.clone(), self.read(&name))).collect()
    }

    fn moving(&self, address: &str, destination: &str) -> Result<Plan> {
        move_section(&self.context, address, Path::new(destination))
    }

    fn rotating(&self, keep: usize) -> Result<Plan> {
        rotate(&self.context, Path::new("log.md"), Selection::Oldest { keep: Some(keep), end: None })
    }

    /// For each link whose text is `toN`, whether it leads to the section that holds `markN`.
    fn links_hold(&self) -> Vec<bool> {
        let open = |path: &Path| MarkdownFile::open(&self.context, path).unwrap();
        let mut verdicts = Vec::new();
        for file in Walk::of(&self.root).markdown.iter().map(|path| open(path)) {
            for link in file.outline.links.iter().filter(|link| link.kind != LinkKind::Definition) {
                let Some((number, _)) =
                    file.text[link.bytes.clone()].strip_prefix("[to").and_then(|rest| rest.split_once(']'))
                else {
                    continue;
                };
                let local = link.local().unwrap();
                let target = open(&paths::of_link(&self.root, &file.path, &local.path));
                let section = target
                    .outline
                    .sections
                    .iter()
                    .find(|section| Some(target.outline.anchor(section)) == local.anchor.as_deref());
                verdicts.push(
                    section.is_some_and(|section| section.own.of(&target.text).contains(&format!("mark{number}."))),
                );
            }
        }
        verdicts
    }
}

#[test]
fn a_move_mends_links_both_ways() {
    let tree = Tree::of(&[
        (
            "a.md",
            "# A\n[down](#deep) [r]\n## Part\n[up](#a) [in](#deep) [![i](i.png)](<b c.md>) [d][def] `[no](x.md)`\n### Deep\n\n[r]: b%20c.md\n## End\n\n[def]: docs/\n",
        ),
        ("b c.md", "[x](a.md#part) [y](./a.md#end) <a href=\"a.md#deep\">\n"),
    ]);
    tree.moving("a.md#part", "docs/new.md").unwrap().apply().unwrap();
    assert_eq!(
        tree.read("a.md"),
        "# A\n[down](docs/new.md#deep) [r]\n## Part\n\nMoved to [docs/new.md](docs/new.md#part).\n\n[r]: b%20c.md\n\n## End\n\n[def]: docs/\n"
    );
    assert_eq!(
        tree.read("docs/new.md"),
        "# Part\n[up](../a.md#a) [in](#deep) [![i](../i.png)](<../b%20c.md>) [d][def] `[no](x.md)`\n## Deep\n\n[r]: ../b%20c.md\n\n[def]: ./\n\n"
    );
    assert_eq!(tree.read("b c.md"), "[x](docs/new.md#part) [y](./a.md#end) <a href=\"docs/new.md#deep\">\n");
    assert!(tree.moving("a.md#part", "docs/new.md").unwrap().files.is_empty());
}

#[test]
fn each_file_keeps_its_encoding_and_line_endings() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let tree = Tree::of(&[("unix.md", "# U\n")]);
    fs::write(tree.root.join("a.md"), utf16("## Ä\r\nä\r\n## B\r\nb")).unwrap();
    tree.moving("a.md#ä", "new.md").unwrap().apply().unwrap();
    tree.moving("a.md#b", "unix.md").unwrap().apply().unwrap();
    assert_eq!(fs::read(tree.root.join("new.md")).unwrap(), utf16("# Ä\r\nä\r\n"));
    assert_eq!(tree.read("unix.md"), "# U\n\n## B\nb");
    let left = "## Ä\r\n\r\nMoved to [new.md](new.md#ä).\r\n\r\n## B\r\n\r\nMoved to [unix.md](unix.md#b).\r\n";
    assert_eq!(fs::read(tree.root.join("a.md")).unwrap(), utf16(left));
}

#[test]
fn what_would_be_damaged_is_refused() {
    let tree =
        Tree::of(&[("a.md", "## A\n[x]\n\n[x]: one.md\n"), ("fence.md", "```\nopen\n"), ("label.md", "[x]: two.md\n")]);
    fs::write(tree.root.join("latin.md"), b"caf\xe9\n").unwrap();
    for (destination, cause) in [
        ("fence.md", "would stop being one"),
        ("label.md", "link label"),
        ("latin.md", "not valid Unicode"),
        ("a.md", "already"),
    ] {
        assert!(tree.moving("a.md#a", destination).unwrap_err().cause().contains(cause), "{destination}");
    }
}

#[test]
fn an_archive_runs_in_the_direction_of_its_log() {
    for (log, archive) in [
        ("# Log\n## Unreleased\n## 1.10\n## 1.9\n## 1.8\n", "## 1.9\n\n## 1.8\n"),
        (
            "# Log\n- 2026-01-01 a\n- 2026-01-02 b\n  more\n- 2026-01-03 c\n",
            "- 2026-01-01 a\n\n- 2026-01-02 b\n  more\n",
        ),
        (
            "# Log\n## 2026\n### Jan 3, 2026\n### Jan 2, 2026\n## 2025\n### Dec 9, 2025\n",
            "## 2026\n\n### Jan 2, 2026\n\n## 2025\n\n### Dec 9, 2025\n",
        ),
    ] {
        let tree = Tree::of(&[("log.md", log)]);
        for keep in [2, 1, 1] {
            tree.rotating(keep).unwrap().apply().unwrap();
        }
        assert_eq!(
            tree.read("archive/log.md"),
            format!("# Archive: Log\n\nArchived from [../log.md](../log.md).\n\n{archive}")
        );
        assert_eq!(tree.read("log.md").matches("(archive/log.md)").count(), 1);
    }
}

#[test]
fn open_entries_stay() {
    let log = "## T-1: a\nStatus: open\n## T-2: b (done)\n## T-3: c\n### Outcome\n**Status:** Fixed.\n## T-4: d\nStatus: open\n";
    for selection in [Selection::Closed, Selection::Oldest { keep: Some(1), end: None }] {
        let tree = Tree::of(&[("log.md", log)]);
        rotate(&tree.context, Path::new("log.md"), selection).unwrap().apply().unwrap();
        assert!(tree.read("log.md").ends_with("\n\n## T-1: a\nStatus: open\n## T-4: d\nStatus: open\n"));
    }
}

#[test]
fn what_may_be_live_stays_and_is_named() {
    let bugs = "## B-2: b\n**State:** Open\n## B-3: c\nStatus: With the vendor\n## B-4: d\nStatus: Fixed\n";
    let days = "## 2026-01-02\n- [ ] Renew the key\n## 2026-01-03\nc\n";
    for (old, kept, lines) in
        [("## B-1: a\nStatus: Fixed\n", bugs, "log.md:3, 5."), ("## 2026-01-01\na\n", days, "log.md:3.")]
    {
        let tree = Tree::of(&[("log.md", &format!("{old}{kept}"))]);
        let plan = tree.rotating(1).unwrap();
        plan.apply().unwrap();
        assert!(tree.read("log.md").ends_with(&format!(".\n\n{kept}")) && tree.read("archive/log.md").ends_with(old));
        assert!(plan.notices[0].ends_with(lines), "{:?}", plan.notices);
    }
}

#[test]
fn dated_paragraphs_are_entries() {
    for form in ["[2026-01-0N 10:00:00] - a\n", "**2026-01-0N** — a\nb\n\n- c\n\n"] {
        let [first, second, third] = ["1", "2", "3"].map(|day| form.replace('N', day));
        let tree = Tree::of(&[("log.md", &format!("# Log\n\n{first}{second}{third}"))]);
        tree.rotating(1).unwrap().apply().unwrap();
        assert!(tree.read("log.md").ends_with(&format!(").\n\n{third}")), "{}", tree.read("log.md"));
        assert!(tree.read("archive/log.md").ends_with(&format!(").\n\n{first}{second}")));
    }
}

#[test]
fn ticked_items_are_closed_entries_except_inside_a_ticket() {
    let rotated = |log| {
        let tree = Tree::of(&[("log.md", log)]);
        rotate(&tree.context, Path::new("log.md"), Selection::Closed).unwrap().apply().unwrap();
        tree.read("log.md")
    };
    let todo = rotated("# Todo\n## Tasks\n- [x] a\n- [ ] b\n- [x] c\n  - [ ] d\n- [x] e\n");
    assert!(todo.ends_with("## Tasks\n- [ ] b\n- [x] c\n  - [ ] d\n"), "{todo}");
    let tickets = "## T-1: a\nStatus: open\n- [x] a\n## T-2: b\nStatus: open\n";
    assert_eq!(rotated(tickets), tickets);
}

#[test]
fn entries_keep_the_heading_and_the_state_that_they_are_filed_under() {
    let tree = Tree::of(&[(
        "log.md",
        "# Log\n## Open\n### 2026-01-01 a\n## Done\n### 2026-02-01 b\n### 2026-03-01 c\n### 2026-04-01 d\n",
    )]);
    for keep in [2, 1] {
        tree.rotating(keep).unwrap().apply().unwrap();
    }
    assert!(tree.read("log.md").ends_with("## Open\n### 2026-01-01 a\n## Done\n### 2026-04-01 d\n"));
    assert!(tree.read("archive/log.md").ends_with(".\n\n## Done\n\n### 2026-02-01 b\n\n### 2026-03-01 c\n"));
}

#[test]
fn each_side_keeps_the_footnotes_that_it_uses() {
    let text = "## A\na[^1]\n\n[^2]: two\n\n## B\nb[^2]\n\n[^1]: one\n";
    let tree = Tree::of(&[("a.md", text), ("taken.md", "c[^2]\n\n[^2]: other\n")]);
    assert!(tree.moving("a.md#b", "taken.md").unwrap_err().cause().contains("label"));
    tree.moving("a.md#b", "b.md").unwrap().apply().unwrap();
    assert!(tree.read("a.md").contains("\n[^1]: one\n") && tree.read("b.md").contains("\n[^2]: two\n"));
}

#[test]
fn an_import_that_leaves_an_instruction_file_is_named() {
    let tree = Tree::of(&[("CLAUDE.md", "## Rules\n@rules.md, ask @someone\n"), ("rules.md", "")]);
    let notices = tree.moving("CLAUDE.md#rules", "b.md").unwrap().notices;
    assert!(matches!(&notices[..], [notice] if notice.contains("`@rules.md`")), "{notices:?}");
}

#[test]
fn routes_and_cursor_links_are_mended_and_other_citations_are_named() {
    let tree = Tree::of(&[
        ("docs/guide.md", "## Setup\n## Database\n### Migrations\n"),
        ("docs/a.md", "[a](guide#migrations) [b](guide.html#migrations) [c](guide#setup)\n"),
        (".cursor/rules/a.mdc", "[a](mdc:docs/guide.md#migrations) [b](mdc:docs/guide.md)\n"),
        ("b.md", "[[guide#Migrations]]\n`docs/guide.md#database`\n`docs/guide.md#migrations`\n"),
    ]);
    let plan = tree.moving("docs/guide.md#database", "docs/db/all.md").unwrap();
    plan.apply().unwrap();
    assert_eq!(tree.read("docs/a.md"), "[a](db/all#migrations) [b](db/all.html#migrations) [c](guide#setup)\n");
    assert_eq!(tree.read(".cursor/rules/a.mdc"), "[a](mdc:docs/db/all.md#migrations) [b](mdc:docs/guide.md)\n");
    assert_eq!(plan.notices.iter().map(|notice| &notice[..6]).collect::<Vec<_>>(), ["b.md:1", "b.md:3"]);
}

#[test]
fn an_interrupted_move_is_not_mistaken_for_another() {
    let tree = Tree::of(&[("a.md", "## A\na\n## B\nb\n")]);
    tree.moving("a.md#a", "new.md").unwrap().steps().take(2).for_each(Result::unwrap);
    assert!(tree.moving("a.md#b", "new.md").unwrap_err().cause().contains("interrupted"));
}

/// A log whose entries each have a "Notes" section, so that every cut renumbers anchors, and a file that links to those.
fn linked_log(targets: &[usize], newest_first: bool, ending: &str) -> [String; 2] {
    let anchor = |number: usize| if number == 0 { "notes".to_owned() } else { format!("notes-{number}") };
    let mut log = "# Log\n".to_owned();
    for (number, target) in targets.iter().map(|target| target % targets.len()).enumerate() {
        let day = if newest_first { 20 - number } else { number + 1 };
        log += &format!(
            "## 2026-01-{day:02}\n```\n## code {number}\n```\n### Notes\nmark{number}. same\n\n[to{target}](#{})\n",
            anchor(target)
        );
    }
    let index = (0..targets.len()).map(|number| format!("[to{number}](../log.md#{})\n", anchor(number))).collect();
    [log.replace('\n', ending), index]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_kill_loses_a_line_and_a_second_run_finishes(
        targets in prop::collection::vec(0..8usize, 2..7),
        (newest_first, crlf, rotates, choice) in (any::<bool>(), any::<bool>(), any::<bool>(), 0..8usize),
    ) {
        let [log, index] = linked_log(&targets, newest_first, if crlf { "\r\n" } else { "\n" });
        let archive = "# Archive\n## 2025-01-01\n### Notes\nmark9. [to9](#notes)\n";
        let files = [("log.md", log.as_str()), ("sub/index.md", &index), ("archive/log.md", archive)];
        let choice = choice % targets.len();
        let day = if newest_first { 20 - choice } else { choice + 1 };
        let plan = |tree: &Tree| if rotates { tree.rotating(choice) } else { tree.moving(&format!("log.md#2026-01-{day:02}"), "archive/log.md") }.unwrap();
        let plain_lines = |tree: &Tree| {
            let texts = tree.read("log.md") + &tree.read("archive/log.md");
            let mut lines: Vec<_> = texts.lines().filter(|line| !line.is_empty() && !line.contains("](")).map(str::to_owned).collect();
            lines.sort();
            lines
        };
        let whole = Tree::of(&files);
        let (before, links) = (plain_lines(&whole), whole.links_hold());
        let steps = plan(&whole).steps().map(Result::unwrap).count();
        let stub = (!rotates).then(|| format!("## 2026-01-{day:02}"));
        let mut expected: Vec<_> = before.iter().cloned().chain(stub).collect();
        expected.sort();
        prop_assert_eq!(plain_lines(&whole), expected);
        prop_assert_eq!(whole.links_hold(), vec![true; links.len()]);
        prop_assert_eq!(whole.read("log.md").matches("\r\n").count(), if crlf { whole.read("log.md").lines().count() } else { 0 });
        for killed_after in 1..=steps {
            let tree = Tree::of(&files);
            plan(&tree).steps().take(killed_after).for_each(Result::unwrap);
            let left = plain_lines(&tree);
            prop_assert!(before.iter().all(|line| left.contains(line)));
            plan(&tree).apply().unwrap();
            prop_assert_eq!(tree.all(), whole.all());
        }
    }
}

#[test]
fn a_section_that_opens_a_new_file_becomes_its_title() {
    let text = "# Hub\n[to1](#tags)\n\n## Release\n```\n## no heading\n```\n### Tags\nmark1.\n\n## Tests\nRun.\n";
    let tree = Tree::of(&[("hub.md", text)]);
    tree.moving("hub.md#release", "new.md").unwrap().apply().unwrap();
    tree.moving("hub.md#tests", "new.md").unwrap().apply().unwrap();
    assert_eq!(tree.read("new.md"), "# Release\n```\n## no heading\n```\n## Tags\nmark1.\n\n## Tests\nRun.\n");
    assert_eq!(tree.links_hold(), [true]);
}
