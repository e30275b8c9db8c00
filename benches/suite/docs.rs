//! `docs lint` on a tree of about 1.5M tokens, and on one ten times its size.

use crate::median_time;
use crate::sealed::Sealed;

const PARAGRAPH: &str = "The reader in `src/parser.rs` takes one record at a time, so that a torn last line costs \
    that record alone. We measured 412 ms for the first pass and **87 ms** once the index was warm.\n\n";

pub fn run() {
    for scale in [1, 10] {
        let sealed = Sealed::with_git();
        let bytes = write_tree(&sealed, scale);
        sealed.commit("Add the docs");
        let time = median_time(5, || sealed.command(&["docs", "lint"]));
        println!("  lint, {} files, {:.1} MB: {time:.0?}", 200 * scale + 2, bytes as f64 / 1e6);
    }
}

/// Guides and threads that link to each other, a hub, and a backlog that grows with the tree.
fn write_tree(sealed: &Sealed, scale: usize) -> usize {
    let files = 200 * scale;
    let path =
        |number: usize| format!("{}/topic-{number}.md", if number.is_multiple_of(10) { "threads" } else { "guides" });
    let mut tree = Vec::new();
    for number in 0..files {
        let section = |part: usize| {
            let target = path((number * 7 + part) % files);
            format!(
                "## {part}. Stage {part} of the reader\n\nSee [the start](../{target}#{part}-stage-{part}-of-the-reader).\n\n{}",
                PARAGRAPH.repeat(6)
            )
        };
        let dead_link = if number.is_multiple_of(20) { "[Old](../backlog.md#gone)\n\n" } else { "" };
        tree.push((
            path(number),
            format!("# Topic {number}\n\n{dead_link}{}", (1..=21).map(section).collect::<String>()),
        ));
    }
    let entry = |number: usize| {
        let status = if number.is_multiple_of(4) { "Open" } else { "Closed" };
        format!("## BL-{number}: Mend the reader\n\n**Status:** {status}\n\n{}", PARAGRAPH.repeat(20))
    };
    tree.push(("backlog.md".into(), (0..250 * scale).map(entry).collect()));
    tree.push((
        "INDEX.md".into(),
        (0..files).map(|number| format!("- [Topic {number}]({})\n", path(number))).collect(),
    ));
    for (path, text) in &tree {
        sealed.write(path, text);
    }
    tree.iter().map(|(_, text)| text.len()).sum()
}
