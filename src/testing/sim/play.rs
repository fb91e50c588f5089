//! What a simulated child does, from its launch to its exit.

use serde_json::Value;

use super::agenda::Agenda;
use super::shorthand::{events, seconds};
use crate::engine::{Captured, Exit, Input, Launch, ProcessNews, Purpose, Source, Status};
use crate::model::{Amount, Misplaced, Span, Time};
use crate::protocol;

/// A child prints this many seconds after its launch.
const PRINTS_AFTER: i64 = 1;

/// A child lives at least this many seconds, so that it prints before it exits.
const SHORTEST_LIFE: i64 = PRINTS_AFTER + 1;

/// A child that runs this many seconds outlasts any test.
const ENDLESS: i64 = 999_999;

/// What a child does: it prints these events after a second, and exits a while later.
#[derive(Default)]
pub struct Play {
    /// Its events, or a scanner's findings.
    pub events: Vec<Value>,
    /// What it prints last, beside its events.
    pub printed: &'static str,
    /// What a metric's command prints.
    pub number: Option<i64>,
    /// Its exit code.
    pub code: i32,
    /// How long it runs.
    pub seconds: i64,
    /// A path that it failed on, and that another folder has.
    pub misplaced: Option<Misplaced>,
    /// The wait that a service asks for as it refuses.
    pub asked_wait: Option<Span>,
}

impl Play {
    /// Puts what the child prints, and its exit, on the agenda.
    pub(super) fn schedule(self, launch: &Launch, now: Time, agenda: &mut Agenda) {
        let mut exit = Exit {
            status: Status::Code(self.code),
            misplaced: self.misplaced,
            asked_wait: self.asked_wait,
            printed_error: protocol::printed_error(self.printed).map(Box::new),
            ..Exit::default()
        };

        if let Purpose::Scan(_) = launch.purpose {
            let stdout = Value::from(self.events).to_string();
            exit.captured = Captured::Scan(protocol::scan(&stdout));
        } else if let Some(number) = self.number {
            exit.captured = Captured::Number(Ok(Amount::whole(number)));
        } else if self.events.iter().any(is_event) {
            let heard = Input::Heard(Source::Process(launch.id), events(&self.events));
            agenda.add(now + seconds(PRINTS_AFTER), heard);
        }

        let ended = Input::Process(launch.id, ProcessNews::Ended(Box::new(exit)));
        agenda.add(now + seconds(self.seconds.max(SHORTEST_LIFE)), ended);
    }
}

/// Whether a value is an event. A script that serves a scanner too may give an action its findings.
fn is_event(value: &Value) -> bool {
    value.get("type").is_some()
}

/// Returns a child that prints these, and succeeds.
pub fn prints(events: impl IntoIterator<Item = Value>) -> Play {
    Play {
        events: events.into_iter().collect(),
        ..Play::default()
    }
}

/// Returns a child that prints these, and then runs until it is ended.
pub fn runs_on(events: impl IntoIterator<Item = Value>) -> Play {
    Play {
        seconds: ENDLESS,
        ..prints(events)
    }
}

/// Returns a child that prints nothing.
pub fn exits(code: i32) -> Play {
    Play {
        code,
        ..Play::default()
    }
}

/// Returns the target that an action was launched for.
pub fn target(launch: &Launch) -> &str {
    &launch.task.settings.env["DOGWATCH_TARGET"]
}
