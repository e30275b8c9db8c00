//! A client's terminal interface, in a tmux server of its own.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use regex::Regex;

use super::script::{Act, Step};
use super::{Client, Lab, Request, eventually, within};
use crate::sealed::Done;

pub struct Terminal<'a> {
    lab: &'a Lab,
    client: Client,
    socket: String,
    last_words: RefCell<String>,
    /// Every line that was on the screen when it was looked at.
    seen: RefCell<HashSet<String>>,
}

/// What one client's screen shows, as regular expressions, and what it calls its commands.
struct Interface {
    ready: &'static str,
    compacted: &'static str,
    compact: &'static str,
    clear: &'static str,
}

/// What any of the clients shows while it works.
const BUSY: &str = r"(?i)esc (to )?(interrupt|cancel|stop)|Executing Hook|Compacting|Compressing";

impl Client {
    pub(super) fn ready_screen(self) -> &'static str {
        self.interface().ready
    }

    fn interface(self) -> Interface {
        let (ready, compacted, compact, clear) = match self {
            Self::Claude => ("accept edits on", "Compacted", "/compact", "/clear"),
            Self::Codex => (r"(?i)gpt-\S+ .*· .*project", "(?i)context compacted", "/compact", "/clear"),
            Self::Copilot => ("/ commands", "(?i)compacted|compaction completed", "/compact", "/clear"),
            Self::Gemini => ("Type your message", "compressed from", "/compress", "/clear"),
            Self::OpenCode | Self::OpenCode2 => ("ctrl\\+p commands", super::SUMMARY, "/compact", "/new"),
            Self::Pi => (r"/200k \(auto\)", "Compacted from", "/compact", "/new"),
            Self::Qwen => ("Type your message", "compressed from", "/compress", "/clear"),
            Self::Cline | Self::Kilo => panic!("no scenario needs the terminal of {self:?}"),
        };
        Interface { ready, compacted, compact, clear }
    }
}

impl<'a> Terminal<'a> {
    pub(super) fn open(lab: &'a Lab, client: Client, flags: &[&str], pattern: &str) -> Self {
        static OPENED: AtomicUsize = AtomicUsize::new(0);
        let socket = format!("{}/tmp/tmux-{}", lab.home.display(), OPENED.fetch_add(1, Ordering::Relaxed));
        let terminal = Self { lab, client, socket, last_words: RefCell::default(), seen: RefCell::default() };
        // The last screen stays, to show why a client ended.
        let options = ["set-option", "-g", "remain-on-exit", "on", ";"];
        let session = ["new-session", "-d", "-x", "200", "-y", "100", "env", client.name()];
        terminal.tmux(&[&options, &session[..], flags].concat());
        terminal.wait_for(pattern);
        terminal.settle();
        terminal
    }

    /// Sends `prompt` and waits until the model has taken all of `steps` and the client is idle.
    #[track_caller]
    pub fn turn(&self, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Vec<Request> {
        let (model, client) = (&self.lab.model, self.client);
        let steps: Vec<_> = steps.into_iter().collect();
        let last_words = match steps.last().map(|step| &step.act) {
            Some(Act::Say(text)) => text.lines().last().unwrap_or_default().to_owned(),
            _ => String::new(),
        };
        model.script(client, steps);
        self.submit(prompt, || !model.requests(client).is_empty());
        self.wait("the end of the script", || model.is_finished(client));
        self.wait_for(&regex::escape(&last_words));
        self.last_words.replace(last_words);
        self.settle();
        model.requests(client)
    }

    /// Compacts the conversation to [`super::SUMMARY`].
    #[track_caller]
    pub fn compact(&self) {
        let interface = self.client.interface();
        self.lab.model.script(self.client, []);
        self.submit(interface.compact, || self.lab.model.compactions(self.client) > 0);
        self.wait_for(interface.compacted);
        self.settle();
    }

    /// Starts a new session in this terminal, after a turn that ended with `say`.
    #[track_caller]
    pub fn clear(&self) {
        let (interface, last_words) = (self.client.interface(), self.last_words.take());
        assert!(!last_words.is_empty(), "a cleared screen is told by the last answer leaving it");
        self.submit(interface.clear, || !self.screen().contains(&last_words));
        self.wait_for(interface.ready);
        self.settle();
    }

    /// Presses keys by their tmux names, such as `Down` and `Enter`.
    pub fn press(&self, keys: &[&str]) {
        for key in keys {
            self.tmux(&["send-keys", key]);
            self.settle();
        }
    }

    /// What the person sees.
    pub fn screen(&self) -> String {
        let screen = self.tmux(&["capture-pane", "-p", "-J"]);
        let lines: Vec<_> = screen.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
        self.seen.borrow_mut().extend(lines.iter().map(|&line| line.to_owned()));
        lines.join("\n")
    }

    /// Waits until a line has shown `text`, if only for a while, as a toast does.
    #[track_caller]
    pub fn wait_until_seen(&self, text: &str) {
        self.wait(text, || self.seen.borrow().iter().any(|line| line.contains(text)));
    }

    /// Waits until the screen matches `pattern`.
    #[track_caller]
    pub fn wait_for(&self, pattern: &str) {
        let expression = Regex::new(pattern).unwrap();
        self.wait(pattern, || expression.is_match(&self.screen()));
    }

    /// Types `line` and presses Enter until it is `taken`: a client that is still busy with the
    /// typing can miss the key, or use it to complete a command's name.
    #[track_caller]
    pub fn submit(&self, line: &str, taken: impl Fn() -> bool) {
        let start: String = line.chars().take(30).collect();
        let shown = || self.screen().matches(&start).count();
        let before = shown();
        self.tmux(&["send-keys", "-l", "--", line]);
        self.wait("the typed line", || shown() > before);
        self.settle();
        self.wait(&format!("the effect of {line:?}"), || {
            self.tmux(&["send-keys", "Enter"]);
            within(Duration::from_secs(10), &taken)
        });
    }

    /// Waits until the client shows no sign of work and its screen has stopped changing.
    #[track_caller]
    fn settle(&self) {
        let busy = Regex::new(BUSY).unwrap();
        let (mut previous, mut unchanged) = (String::new(), 0);
        self.wait("a quiet screen", || {
            let screen: String = self.screen().chars().filter(char::is_ascii).collect();
            unchanged = if screen == previous && !busy.is_match(&screen) { unchanged + 1 } else { 0 };
            previous = screen;
            unchanged >= 3
        });
    }

    #[track_caller]
    fn wait(&self, what: &str, mut condition: impl FnMut() -> bool) {
        let mut holds = false;
        eventually(|| {
            let ended = self.has_ended();
            self.screen();
            holds = condition();
            holds || ended
        });
        assert!(holds, "waited in vain for {what} in {:?}, which shows:\n{}", self.client, self.screen());
    }

    fn has_ended(&self) -> bool {
        self.tmux(&["display-message", "-p", "#{pane_dead}"]).trim() == "1"
    }

    fn tmux(&self, args: &[&str]) -> String {
        Done::of(self.lab.program("tmux").args(["-f", "/dev/null", "-S", &self.socket]).args(args), b"").ok()
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        let _ = self.lab.program("tmux").args(["-S", &self.socket, "kill-server"]).output();
    }
}
