//! Imports point down the list in ARCHITECTURE.md, never up or sideways.

use std::fs;
use std::path::Path;

const LAYERS: &[&[&str]] = &[
    &["main", "lib"],
    &["cli"],
    &["mcp", "hooks", "install"],
    &["run", "docs", "history"],
    &["write", "pickup"],
    &["draft"],
    &["select"],
    &["store", "evidence", "timeline", "render"],
    &["foreign"],
    &["document", "agents"],
    &["markdown"],
    &["session", "search", "redact", "git"],
    &["text"],
    &["settings"],
    &["files"],
    &["platform", "error"],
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
