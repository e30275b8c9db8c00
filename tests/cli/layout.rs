//! Imports point down the list in ARCHITECTURE.md, never up or sideways.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

const LAYERS: &[&[&str]] = &[
    &["main", "lib"],
    &["cli"],
    &["mcp", "hooks", "install"],
    &["run", "docs", "history"],
    &["write", "pickup"],
    &["draft"],
    &["store"],
    &["select"],
    &["timeline"],
    &["evidence"],
    &["render", "foreign"],
    &["document", "agents"],
    &["markdown"],
    &["session", "search", "redact", "git"],
    &["text"],
    &["settings"],
    &["files"],
    &["platform", "error", "sorting"],
];

fn layer(module: &str) -> usize {
    LAYERS.iter().position(|modules| modules.contains(&module)).unwrap_or_else(|| panic!("`{module}` has no layer"))
}

#[test]
fn imports_point_down() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let import = regex::Regex::new(r"\bcrate::(?:(\w+)|\{([^;]*)\})").unwrap();
    let mut faults = Vec::new();
    for entry in ignore::Walk::new(&source).map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap();
        if path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let importer = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        for found in import.captures_iter(&fs::read_to_string(entry.path()).unwrap()) {
            let modules = found.get(1).or(found.get(2)).unwrap().as_str().split(',');
            for imported in modules.filter_map(|name| name.trim().split("::").next()).filter(|name| !name.is_empty()) {
                if imported != importer && layer(imported) <= layer(importer) {
                    faults.push(format!("{} imports {imported}", path.display()));
                }
            }
        }
    }
    assert_eq!(faults, Vec::<String>::new());
}

/// A folder's `mod.rs` declares its files, which is no import, and they may use its types.
#[test]
fn the_files_of_a_folder_import_in_no_circle() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let import = regex::Regex::new(r"\b((?:super::)+|crate::)((?:\w+::)*)(?:\{([^;]*)\}|(\w+))").unwrap();
    let mut imports = BTreeMap::<String, BTreeSet<String>>::new();
    for entry in ignore::Walk::new(&source).map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap().to_str().unwrap().replace('\\', "/");
        let Some(module) = path.strip_suffix(".rs").filter(|module| !module.contains("test")) else { continue };
        let importer: Vec<_> = module.trim_end_matches("/mod").split('/').collect();
        let text = fs::read_to_string(entry.path()).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code: String = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        for found in import.captures_iter(&code) {
            let base = if &found[1] == "crate::" { 0 } else { importer.len() - found[1].matches("super").count() };
            for name in found.get(3).or(found.get(4)).unwrap().as_str().split(',') {
                let steps = found[2].split_terminator("::").chain(name.trim().split("::"));
                let imported: Vec<_> = importer[..base].iter().copied().chain(steps).collect();
                // The two modules count as the siblings that hold them.
                if let Some(fork) = importer.iter().zip(&imported).position(|(one, other)| one != other) {
                    imports.entry(importer[..=fork].join("/")).or_default().insert(imported[..=fork].join("/"));
                }
            }
        }
    }
    // Whatever imports nothing that is left, or is imported by nothing that is left, is on no circle.
    while let Some(free) = imports.iter().find_map(|(module, imported)| {
        let is_inside = imported.iter().any(|other| imports.contains_key(other))
            && imports.values().any(|others| others.contains(module));
        (!is_inside).then(|| module.clone())
    }) {
        imports.remove(&free);
    }
    assert!(imports.is_empty(), "these import each other: {imports:#?}");
}
