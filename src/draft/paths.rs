//! Paths as a transcript records them, made relative to the project. They may come from another system.

use std::path::{Path, PathBuf};

use crate::session::Session;
use crate::session::recorded_path::{join, within};
use crate::settings::Context;

pub struct Paths {
    /// The session's checkout. It may be gone.
    pub root: PathBuf,
    /// The session's folder and the checkout, as the transcript spells them.
    cwd: String,
    recorded_root: String,
}

impl Paths {
    /// Those of the checkout that the session ended in, which is that of `context` if it exists.
    pub fn of(context: &Context, session: &Session) -> Self {
        let started = Self::new(context, session.cwd.as_deref());
        match &session.workdir {
            Some(workdir) => Self { cwd: started.cwd, ..Self::new(context, Some(workdir)) },
            None => started,
        }
    }

    fn new(context: &Context, cwd: Option<&Path>) -> Self {
        let cwd = cwd.unwrap_or(&context.env.cwd);
        let real = dunce::canonicalize(cwd).ok().filter(|_| cwd.is_absolute());
        let depth =
            real.as_ref().and_then(|real| Some(real.strip_prefix(&context.project.root).ok()?.components().count()));
        let root = if depth.is_some() { context.project.root.clone() } else { cwd.to_owned() };
        let cwd = join("", &cwd.to_string_lossy());
        let recorded_root = join(&cwd, &"../".repeat(depth.unwrap_or(0)));
        Self { root, cwd, recorded_root }
    }

    /// Relative to the checkout if it lies inside, else absolute. The checkout itself is empty.
    pub fn shown(&self, path: &str) -> String {
        let whole = join(&self.cwd, path);
        let inside = |root: &str| within(root, &whole).map(String::from);
        inside(&self.recorded_root).or_else(|| inside(&join("", &self.root.to_string_lossy()))).unwrap_or(whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Environment;

    #[test]
    fn paths_are_relative_to_the_checkout_wherever_the_session_started() {
        let home = tempfile::tempdir().unwrap();
        let cwd = home.path().join("shop/web");
        std::fs::create_dir_all(&cwd).unwrap();
        std::fs::write(home.path().join("shop/.git"), "gitdir: elsewhere").unwrap();
        std::fs::create_dir(cwd.join(".git")).unwrap();
        let paths = Paths::new(&Context::load(Environment::bare(home.path(), &cwd)).unwrap(), Some(&cwd));
        assert_eq!(paths.shown("./app.ts"), "web/app.ts");
        assert_eq!(paths.shown(&format!("{}/../cart.py", cwd.display())), "cart.py");
        assert_eq!(paths.shown("/etc/hosts"), "/etc/hosts");
    }

    #[test]
    fn windows_paths_read_on_any_system() {
        let home = tempfile::tempdir().unwrap();
        let context = Context::load(Environment::bare(home.path(), home.path())).unwrap();
        let paths = Paths::new(&context, Some(Path::new(r"c:\Users\zoë\my shop")));
        assert_eq!(paths.shown(r"C:\Users\zoë\my shop\src\cart.py"), "src/cart.py");
        assert_eq!(paths.shown(r"src\vat.py"), "src/vat.py");
        assert_eq!(paths.shown(r"C:\Users\zoë\my shop2\x.py"), "C:/Users/zoë/my shop2/x.py");
    }
}
