//! How a session stands, from the end of its transcript alone.

use jiff::Timestamp;
use serde::Serialize;

use crate::agents::{Ending, Located, Tail, UsageWindow};
use crate::error::Result;
use crate::session::{Stop, Zone};
use crate::settings::Context;

#[derive(Serialize)]
pub struct Status {
    pub agent: &'static str,
    pub session: String,
    pub state: State,
    pub last_time: Option<Timestamp>,
    #[serde(flatten)]
    pub gauge: Gauge,
}

#[derive(Serialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Answered,
    MidTurn,
    Compacted,
    UsageLimit,
    ApiError,
    Interrupted,
}

#[derive(Serialize)]
pub struct Gauge {
    pub context_tokens: Option<u64>,
    pub context_window: Option<u64>,
    pub zone: Option<Zone>,
    pub smart_zone: u64,
    pub growth_per_turn: Option<u64>,
    /// Until the smart zone ends, at that growth.
    pub turns_left: Option<u64>,
    pub usage: Option<UsageWindow>,
}

impl Status {
    pub fn of(context: &Context, located: &Located) -> Result<Self> {
        let tail = located.tail()?;
        let (state, gauge) = (State::of(&tail.ending), Gauge::of(&tail, context));
        Ok(Self { agent: located.agent.name, session: located.id.clone(), state, last_time: tail.last_time, gauge })
    }
}

impl State {
    pub fn of(ending: &Ending) -> Self {
        match ending {
            Ending::Answered => Self::Answered,
            Ending::MidTurn => Self::MidTurn,
            Ending::Compacted => Self::Compacted,
            Ending::Stopped(Stop::UsageLimit { .. }) => Self::UsageLimit,
            Ending::Stopped(Stop::ApiError { .. }) => Self::ApiError,
            Ending::Stopped(Stop::Interrupted) => Self::Interrupted,
        }
    }

    pub fn phrase(self) -> &'static str {
        match self {
            Self::Answered => "answered",
            Self::MidTurn => "in the middle of a turn",
            Self::Compacted => "compacted",
            Self::UsageLimit => "stopped by a usage limit",
            Self::ApiError => "stopped by an API error",
            Self::Interrupted => "interrupted",
        }
    }
}

impl Gauge {
    pub fn of(tail: &Tail, context: &Context) -> Self {
        let smart_zone = context.settings.smart_zone;
        let growth_per_turn = tail.growth_per_turn();
        let room = tail.context_tokens.map(|tokens| smart_zone.saturating_sub(tokens));
        Self {
            context_tokens: tail.context_tokens,
            context_window: tail.context_window,
            zone: tail.context_tokens.map(|tokens| Zone::of(tokens, &context.settings)),
            smart_zone,
            growth_per_turn,
            turns_left: room.zip(growth_per_turn).and_then(|(room, growth)| room.checked_div(growth)),
            // A window that has been reset since says nothing about now.
            usage: tail.usage.filter(|usage| usage.resets_at.is_none_or(|reset| reset > context.env.now())),
        }
    }
}
