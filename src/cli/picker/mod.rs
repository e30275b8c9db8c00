//! The terminal interface of `search -i` and `board -i`. It draws on stderr, so that a printed pickup can be piped.

mod screen;

use std::collections::HashMap;

use ::console::Key;
use jiff::Timestamp;
use screen::{Frame, Screen};

use super::{Answer, Console, Format};
use crate::agents::{self, Agent};
use crate::document::BUDGET;
use crate::draft::{Brief, Transcript};
use crate::error::{Error, Result};
use crate::history::search::Hit;
use crate::pickup::{self, Reader};
use crate::run::launch;
use crate::settings::Context;
use crate::text::prose;

const PAGE: usize = 10;

pub struct Choice {
    pub session: String,
    pub title: String,
    pub facts: String,
    /// Why it was found.
    pub passages: Vec<String>,
}

#[derive(Clone, Copy)]
enum Action {
    Print,
    Resume,
    Launch(&'static Agent),
}

impl Choice {
    pub fn of_hit(hit: Hit, now: Timestamp) -> Self {
        let passages = hit.passages.iter().map(|it| format!("[{}] {}: {}", it.pointer, it.speaker, it.text)).collect();
        Self { facts: hit.facts(now), session: hit.id, title: hit.title, passages }
    }

    fn transcript(&self, context: &Context) -> Result<Transcript> {
        Transcript::read(context, agents::select(context, Some(&self.session))?.located)
    }
}

/// `find` gives the choices for what has been typed.
pub fn run(
    context: &Context,
    console: &Console,
    typed: String,
    find: impl Fn(&str) -> Result<Vec<Choice>>,
) -> Result<Answer> {
    let Some((choice, action)) = choose(context, typed, find)? else { return Ok(Answer::No) };
    let (transcript, reader) = (choice.transcript(context)?, Reader::new(context, None));
    let (agent, invocation) = match action {
        Action::Print => return super::pickup::report(&reader.session(&transcript)?, Format { json: false }, console),
        Action::Resume => (transcript.located.agent, launch::resume(context, &transcript)?),
        Action::Launch(agent) => {
            let project = transcript.project(context)?;
            let handoff = Reader::new(&project, None).session(&transcript)?.reference.map(|it| it.to_string());
            let handoff = handoff
                .ok_or_else(|| Error::new("the session's handoff could not be stored").hint("handoff doctor"))?;
            let (invocation, notices) = launch::prepare(&Reader::new(&project, None), agent, Some(&handoff), &[])?;
            notices.iter().for_each(|notice| console.notice(notice));
            (agent, invocation)
        }
    };
    let env = if let Action::Resume = action { transcript.located.account(&context.env) } else { context.env.clone() };
    Err(invocation.become_client(&env, &launch::program_of(&env, agent)?))
}

fn choose(
    context: &Context,
    mut typed: String,
    find: impl Fn(&str) -> Result<Vec<Choice>>,
) -> Result<Option<(Choice, Action)>> {
    // Before the screen is taken, so that a first build shows its progress.
    let mut choices = find(&typed)?;
    let screen = Screen::take()?;
    let actions = actions(context);
    let menu: Vec<_> = actions.iter().map(|(key, name, _)| format!("{key} {name}")).collect();
    let mut previews = HashMap::new();
    let (mut selected, mut scroll, mut is_asking, mut is_stale) = (0, 0, false, false);
    loop {
        // Searching and drafting wait until the keys pause.
        if !screen.has_keys_waiting() {
            if std::mem::take(&mut is_stale) {
                (choices, selected) = (find(&typed)?, 0);
            }
            let preview = choices.get(selected).map_or("", |choice| {
                previews.entry(choice.session.clone()).or_insert_with(|| preview(context, choice))
            });
            let help = if is_asking {
                menu.join("  ") + "  esc back"
            } else {
                "↑↓ choose  enter continue it  pgup pgdn scroll  esc quit".into()
            };
            screen.draw(&Frame { typed: &typed, choices: &choices, selected, preview, scroll, help: &help })?;
        }
        match screen.key()? {
            Key::CtrlC => return Ok(None),
            Key::Escape if is_asking => is_asking = false,
            Key::Escape => return Ok(None),
            Key::Char(pressed) if is_asking => {
                if let Some(&(.., action)) = actions.iter().find(|(key, ..)| *key == pressed) {
                    return Ok(Some((choices.swap_remove(selected), action)));
                }
            }
            _ if is_asking => {}
            Key::Enter => {
                if std::mem::take(&mut is_stale) {
                    (choices, selected) = (find(&typed)?, 0);
                }
                is_asking = !choices.is_empty();
            }
            Key::ArrowUp => (selected, scroll) = (selected.saturating_sub(1), 0),
            Key::ArrowDown | Key::Tab => (selected, scroll) = ((selected + 1).min(choices.len().saturating_sub(1)), 0),
            Key::PageUp => scroll = scroll.saturating_sub(PAGE),
            Key::PageDown => scroll += PAGE,
            Key::Backspace => (is_stale, scroll) = (typed.pop().is_some() || is_stale, 0),
            Key::Char(letter) if !letter.is_control() => {
                typed.push(letter);
                (is_stale, scroll) = (true, 0);
            }
            _ => {}
        }
    }
}

/// Each with its key and its name.
fn actions(context: &Context) -> Vec<(char, &'static str, Action)> {
    let installed = agents::launchable().filter(|(_, launcher)| context.env.find_program(launcher.program).is_some());
    let launches =
        ('1'..='9').chain('a'..='o').zip(installed).map(|(key, (agent, _))| (key, agent.name, Action::Launch(agent)));
    [('p', "print", Action::Print), ('r', "resume", Action::Resume)].into_iter().chain(launches).collect()
}

/// Looking at a session stores nothing.
fn preview(context: &Context, choice: &Choice) -> String {
    let pickup = choice
        .transcript(context)
        .and_then(|transcript| pickup::preview(context, &transcript, Brief::default(), BUDGET));
    pickup.map_or_else(|error| prose::one_line(error.cause()), |pickup| pickup.text)
}
