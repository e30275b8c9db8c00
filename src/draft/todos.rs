//! The agent's todo list, and how far it can still be trusted.

use super::material::Material;
use super::state::is_act;
use crate::document::{Body, Heading, Item, ItemKind, RequestState, Source, TodoState};
use crate::session::{Event, EventKind, Todo};
use crate::text::prose;
use crate::timeline::{Message, Role};

const MOST_NAMED: usize = 7;
const ACTS_OF_A_TODO: usize = 4;
const EDITS_OF_A_LIST: usize = 12;
const REPLIES_OF_A_LIST: usize = 30;
const LATEST_MESSAGES: usize = 8;

pub fn body(material: &Material) -> Body {
    let mut body = Body::default();
    let open: Vec<_> = material.todos.iter().filter(|todo| !todo.done).collect();
    if !open.is_empty() && are_forgotten(material) {
        let named: Vec<_> = open.iter().map(|todo| format!("\"{}\"", material.excerpt(&todo.text, 80))).collect();
        let text = format!(
            "Todos that it never ticked off, and probably did or dropped before its last commit: {}",
            prose::first_few(&named, MOST_NAMED)
        );
        body.push(Heading::SessionState, Item::statement(text));
    } else if !open.is_empty() {
        let is_old = are_old(material) || may_be_done(material);
        body.extend(Heading::Unresolved, open.iter().map(|todo| open_todo(material, todo, is_old)));
    }
    body.extend(Heading::Completed, done_todos(material));
    body
}

/// Whether the person went on to other requests while the todo list stood still.
fn are_overtaken(material: &Material) -> bool {
    let (timeline, Some(changed)) = (&material.timeline, material.session.todos_changed) else { return false };
    let later = timeline.messages.iter().rev().take(LATEST_MESSAGES).filter(|it| it.event > changed);
    let mut later = later.filter(|it| matches!(it.role, Role::Request | Role::Rule) && !it.is_question());
    let is_new_work = |it: &Message| (it.stands_alone() || it.role == Role::Rule) && !timeline.is_in_last_turn(changed);
    later.any(|it| timeline.state_of(it) == RequestState::Done || is_new_work(it))
}

/// A list that was left behind, and a commit since, tell that the agent only forgot it.
fn are_forgotten(material: &Material) -> bool {
    material.activity.last_commit() > material.session.todos_changed && are_overtaken(material)
}

/// Whether they are no longer orders.
pub fn are_old(material: &Material) -> bool {
    are_overtaken(material) || are_left_behind(material)
}

/// Whether the agent has edited or said much while the list stood still.
fn are_left_behind(material: &Material) -> bool {
    let count = |test: fn(&EventKind) -> bool| without_a_tick(material).filter(|it| test(&it.kind)).count();
    count(|it| matches!(it, EventKind::Edit { .. })) > EDITS_OF_A_LIST
        || count(|it| matches!(it, EventKind::Reply(_))) > REPLIES_OF_A_LIST
}

/// Whether the agent has done more than one todo usually takes, and ticked off none.
pub fn may_be_done(material: &Material) -> bool {
    without_a_tick(material).filter(|it| is_act(it)).nth(ACTS_OF_A_TODO).is_some()
}

/// The work since the list last changed.
fn without_a_tick<'a>(material: &'a Material) -> impl Iterator<Item = &'a Event> {
    let since = material.session.todos_changed.into_iter().flat_map(|at| material.timeline.work_back_to(Some(at)));
    since.map(|(_, event)| event)
}

fn open_todo(material: &Material, todo: &Todo, is_old: bool) -> Item {
    let state = match todo.in_progress {
        _ if is_old => TodoState::Overtaken,
        true => TodoState::InProgress,
        false => TodoState::Waiting,
    };
    Item::new(ItemKind::Todo(state), Source::Agent, material.excerpt(&todo.text, 400))
}

fn done_todos(material: &Material) -> Option<Item> {
    let done = material.todos.iter().rev().filter(|todo| todo.done).take(MOST_NAMED);
    let done: Vec<_> = done.map(|todo| format!("\"{}\"", material.excerpt(&todo.text, 60))).collect();
    let is_telling = !done.is_empty()
        && material.session.todos_changed.is_none_or(|at| super::goal::is_in_current_piece(material, at));
    let caveat = || if are_overtaken(material) { ", which later work may have changed" } else { "" };
    is_telling.then(|| Item::statement(format!("Todos that the agent ticked off{}: {}", caveat(), done.join(", "))))
}
