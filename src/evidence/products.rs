//! The files and folders that tools make, and that no check depends on being unchanged.

use crate::agents::project_files::CLIENT_FOLDERS;

const FOLDERS: &[&str] = &[
    ".git",
    "node_modules",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".venv",
    ".tox",
    ".next",
    ".turbo",
    ".cache",
    ".gradle",
    ".coverage",
    ".DS_Store",
];
/// The same, but only at the top of the project: `src/target/` is source.
const TOP_FOLDERS: &[&str] = &["target", "dist", "coverage", "htmlcov", "venv", "tmp", "nul", "NUL"];
/// These may hold source, but whoever removes one whole is cleaning up.
const CLEANED_FOLDERS: &[&str] = &["build", "out", "bin", "obj", "_build", "test-results", "playwright-report"];
const EXTENSIONS: &str = "log bak orig rej tmp o a so dylib dll exe pyc class out test prof pprof profraw lcov \
    tsbuildinfo egg-info whl pid";

/// Whether any part of `path` says that a tool made it.
pub fn is_product(path: &str) -> bool {
    let extension = name(path).rsplit_once('.').map(|(_, extension)| extension);
    // `.env.test` is a setting.
    extension.is_some_and(|extension| EXTENSIONS.split(' ').any(|known| known == extension) && !path.contains(".env"))
        || path.split('/').any(|part| FOLDERS.contains(&part) || CLIENT_FOLDERS.contains(&part))
}

/// `inside` is relative to a checkout.
pub fn is_product_in_checkout(inside: &str) -> bool {
    is_product(inside) || TOP_FOLDERS.contains(&inside.split('/').next().unwrap_or_default())
}

/// Whether removing `path`, as a command names it, only cleans up after a build.
pub fn is_build_folder(path: &str) -> bool {
    let path = path.trim_start_matches("./").trim_end_matches(['/', '*']);
    let is_output = |part: &str| CLEANED_FOLDERS.contains(&part) || TOP_FOLDERS.contains(&part);
    is_output(name(path)) && !path.split('/').any(|part| part == "src") || path.starts_with("build/")
}

/// A compiled program has no extension, and unlike `Makefile` no capital.
pub fn may_be_program(path: &str) -> bool {
    !name(path).contains(|letter: char| matches!(letter, '.' | '*' | '$') || letter.is_uppercase())
}

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
