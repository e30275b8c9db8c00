//! How each system spells a path. These are plain functions of the system, so that any one can test all three.

use std::borrow::Cow;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// What Windows puts before a path that it has resolved.
pub const VERBATIM: &str = r"\\?\";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum System {
    Linux,
    Mac,
    Windows,
}

impl System {
    pub const THIS: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Mac
    } else {
        Self::Linux
    };

    /// Whether `path` is `folder` or lies in it, however each was spelt. Neither need exist.
    pub fn is_within(self, path: &Path, folder: &Path) -> bool {
        path.starts_with(folder) || Path::new(&self.comparable(path)).starts_with(self.comparable(folder))
    }

    /// Whether two names of a file are one. Clients differ in whether they join an accent to its letter.
    pub fn is_same_name(self, one: &str, other: &str) -> bool {
        self.folded(one) == self.folded(other)
    }

    /// `path` with `/` between its steps, which Windows takes too, and which no shell or link reads as an escape.
    pub fn with_slashes(self, path: &Path) -> String {
        let path = path.to_string_lossy();
        if self == Self::Windows && !path.starts_with(VERBATIM) { path.replace('\\', "/") } else { path.into() }
    }

    /// The bytes that a resolved `path` is known by in the store, which on Windows have always had its prefix.
    pub fn store_key(self, path: &Path) -> Vec<u8> {
        let path = path.as_os_str().as_encoded_bytes();
        let prefix = if self == Self::Windows && path.get(1) == Some(&b':') { VERBATIM } else { "" };
        [prefix.as_bytes(), path].concat()
    }

    /// JSON of ours without that prefix before a drive, as earlier releases wrote it.
    pub fn without_verbatim_paths(self, json: &[u8]) -> Cow<'_, [u8]> {
        const OPENING: &[u8] = br#""\\\\?\\"#;
        if self != Self::Windows {
            return json.into();
        }
        let (mut plain, mut copied) = (Vec::new(), 0);
        for at in memchr::memmem::find_iter(json, OPENING).filter(|at| json.get(at + OPENING.len() + 1) == Some(&b':'))
        {
            plain.extend(&json[copied..=at]);
            copied = at + OPENING.len();
        }
        [&plain, &json[copied..]].concat().into()
    }

    fn comparable(self, path: &Path) -> String {
        let path = self.folded(&path.to_string_lossy());
        match self {
            Self::Linux => path,
            Self::Mac => {
                let is_linked = |rest: &&str| ["/tmp", "/var", "/etc"].iter().any(|it| Path::new(rest).starts_with(it));
                path.strip_prefix("/private").filter(is_linked).unwrap_or(&path).into()
            }
            Self::Windows => path.replace('\\', "/").replace("//?/unc/", "//").replace("//?/", ""),
        }
    }

    fn folded(self, text: &str) -> String {
        let composed = if text.is_ascii() { text.to_owned() } else { text.nfc().collect() };
        if self == Self::Linux { composed } else { composed.to_lowercase() }
    }
}

#[cfg(test)]
mod tests {
    use super::System::{self, Linux, Mac, Windows};

    #[test]
    fn each_system_has_its_own_spellings_of_one_folder() {
        let cases: &[(&str, &str, &[System])] = &[
            ("/Users/ada/Shop/web", "/users/ada/shop", &[Mac, Windows]),
            ("/Users/ada/Z\u{307}ÓŁW", "/Users/ada/żółw", &[Mac, Windows]),
            ("/work/cafe\u{301}/web", "/work/café", &[Linux, Mac, Windows]),
            ("/tmp/shop", "/private/tmp/shop", &[Mac]),
            ("/private/var/folders/x/shop/web", "/var/folders/x/shop", &[Mac]),
            ("/private/tmpfiles/shop", "/tmpfiles/shop", &[]),
            ("/private/shop", "/shop", &[]),
            ("/Users/ada/shop2", "/Users/ada/shop", &[]),
            (r"c:\users\ada\shop\web", r"C:\Users\Ada\Shop", &[Windows]),
            ("c:/users/ada/shop", r"C:\Users\Ada\Shop\", &[Windows]),
            (r"\\?\C:\shop", r"C:\shop", &[Windows]),
            (r"\\nas\team\shop\web", r"\\?\UNC\nas\team\shop", &[Windows]),
            (r"D:\shop", r"C:\shop", &[]),
        ];
        // Windows takes a backslash for a separator in any system's path.
        let can_tell = |system: &System| !cfg!(windows) || *system == Windows;
        for (path, folder, expected) in cases {
            for system in [Linux, Mac, Windows].into_iter().filter(can_tell) {
                assert_eq!(
                    system.is_within(path.as_ref(), folder.as_ref()),
                    expected.contains(&system),
                    "{system:?} {path}"
                );
            }
        }
    }

    #[test]
    fn only_a_path_on_a_drive_loses_its_prefix() {
        let json = serde_json::json!([r"\\?\C:\shop", r"\\?\UNC\nas\shop", r"see \\?\C:\x", r"\\?\D:\"]).to_string();
        let paths: Vec<String> = serde_json::from_slice(&Windows.without_verbatim_paths(json.as_bytes())).unwrap();
        assert_eq!(paths, [r"C:\shop", r"\\?\UNC\nas\shop", r"see \\?\C:\x", r"D:\"]);
    }
}
