//! Paths as a transcript records them. They may be gone or from another system, so they are only text.

use crate::platform::VERBATIM;

/// `path` as seen from `folder`, with forward slashes and an upper-case drive, and without `.` or a `..` that can be resolved.
pub fn join(folder: &str, path: &str) -> String {
    let [folder, path] = [folder, path].map(|path| path.strip_prefix(VERBATIM).unwrap_or(path));
    let start = if is_rooted(path) || folder.is_empty() { path } else { folder };
    let base = if is_rooted(path) { "" } else { folder };
    if base.is_empty() && is_plain(path) {
        return path.to_owned();
    }
    let mut joined = String::with_capacity(base.len() + path.len() + 1);
    if start.starts_with(['/', '\\']) {
        joined.push('/');
    }
    let root = joined.len();
    for part in base.split(['/', '\\']).chain(path.split(['/', '\\'])).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && joined.len() > root && !joined.ends_with("..") {
            joined.truncate(joined.rfind('/').unwrap_or(0).max(root));
        } else {
            if joined.len() > root {
                joined.push('/');
            }
            joined.push_str(part);
        }
    }
    // Clients on Windows spell one drive both ways within a session.
    if has_drive(&joined) {
        joined[..1].make_ascii_uppercase();
    }
    joined
}

/// Whether it is a Unix path that [`join`] would leave as it is. Most recorded paths are.
fn is_plain(path: &str) -> bool {
    let is_odd = |pair: &[u8]| (pair[1] == b'\\') | (pair[0] == b'/') & ((pair[1] == b'/') | (pair[1] == b'.'));
    path.starts_with('/')
        && !path.ends_with('/')
        && !path.as_bytes().windows(2).fold(false, |odd, pair| odd | is_odd(pair))
}

/// Its last step, whichever slashes it has.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Whether it starts at a root, a drive, a home or a shell variable.
pub fn is_rooted(path: &str) -> bool {
    path.starts_with(['/', '\\', '~', '$']) || has_drive(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// `path` relative to `folder`, if it is that folder or lies in it.
pub fn within<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder.is_empty() {
        return (!is_rooted(path) && !path.starts_with("..")).then_some(path);
    }
    let folder = folder.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(folder.len())?;
    // Gemini CLI records a folder on a drive in lower case.
    if start != folder && !(has_drive(folder) && start.to_lowercase() == folder.to_lowercase()) {
        return None;
    }
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_path_joins_to_one() {
        assert_eq!(join("/shop/web", "../src/./cart.py"), "/shop/src/cart.py");
        assert_eq!(join("", "../cart.py"), "../cart.py");
        assert_eq!(join("/shop", "~/cart.py"), "~/cart.py");
        assert_eq!([join(r"c:\shop", r"src\vat.py"), join("/x", "C:/shop/src/vat.py")], ["C:/shop/src/vat.py"; 2]);
        assert_eq!(join(r"\\?\C:\shop", "vat.py"), "C:/shop/vat.py");
    }

    #[test]
    fn a_folder_holds_itself_and_not_its_namesakes() {
        let paths = ["/shop", "/shop/cart.py", "/shop2/cart.py"];
        assert_eq!(paths.map(|path| within("/shop", path)), [Some(""), Some("cart.py"), None]);
        assert_eq!([within("C:/żółw", "C:/Żółw/Cart.py"), within("/shop", "/Shop/cart.py")], [Some("Cart.py"), None]);
    }
}
