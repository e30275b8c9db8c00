//! The picker, in tmux. Where that is not installed, only its refusal of a pipe is tested.

use std::time::{Duration, Instant};

use crate::history::three_sessions;
use crate::sealed::Sealed;

struct Tmux<'a>(&'a Sealed);

impl Tmux<'_> {
    fn run(&self, args: &[&str]) -> Option<String> {
        let output =
            self.0.program("tmux").args(["-u", "-S"]).arg(self.0.home.join("tmux")).args(args).output().ok()?;
        Some(String::from_utf8_lossy(&output.stdout).into())
    }

    #[track_caller]
    fn press(&self, keys: &[&str], awaited: &str) -> String {
        self.run(&[&["send-keys"], keys].concat());
        let start = Instant::now();
        loop {
            let screen = self.run(&["capture-pane", "-p"]).unwrap();
            if screen.contains(awaited) {
                return screen;
            }
            assert!(start.elapsed() < Duration::from_mins(1), "no `{awaited}` in:\n{screen}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}

#[test]
fn typing_narrows_the_list_and_a_key_continues_the_session() {
    let sealed = Sealed::new();
    let [.., last] = three_sessions(&sealed);
    last.said("Cap the previews too.");
    assert!(sealed.run(&["search", "-i"]).refusal().contains("needs a terminal"));
    sealed.install_program("codex", r#"echo "codex got: $*" | head -n 1"#);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_handoff"), sealed.home.join("bin/handoff")).unwrap();
    let tmux = Tmux(&sealed);
    let shell = format!("PATH='{}/bin':/usr/bin:/bin exec sh", sealed.home.display());
    if tmux.run(&["new-session", "-d", "-x", "80", "-y", "24", &shell]).is_none() {
        return;
    }
    tmux.press(&["handoff search -i", "Enter"], "3 found");
    let screen = tmux.press(&["postgres"], "Find: postgres  1 found");
    assert!(screen.contains("> Migrate the queue") && screen.contains("│ ## Goal"), "{screen}");
    assert!(sealed.handoffs().is_empty(), "looking stores nothing");
    tmux.press(&["Enter"], "p print  r resume");
    tmux.press(&["r"], "codex got: resume 00000002-");

    tmux.press(&["handoff search -i banker", "Enter"], "Find: banker");
    let menu = tmux.press(&["Enter"], " codex  ");
    let key = menu.split(" codex  ").next().unwrap().chars().last().unwrap().to_string();
    tmux.press(&[&key], "codex got: Run `handoff pickup ");

    tmux.press(&["clear; handoff board -i > picked.md; echo ended $?", "Enter"], "mid-turn");
    tmux.press(&["Enter", "p"], "ended 0");
    assert!(sealed.read("picked.md").contains("Cap the previews too."));
    tmux.press(&["handoff board -i; echo ended $?", "Enter"], "esc quit");
    tmux.press(&["Escape"], "ended 1");
}
