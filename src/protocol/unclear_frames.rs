//! The frames of a streamed turn that were not understood, and that may have told of its failure.
//!
//! A bare `done` ends a turn as a success. After such a frame it must not, so an error goes first.

use super::adapter::Setup;
use super::envelope::EVENT_NAME;
use super::glimpse::{Glimpse, searched_start};
use super::lost_result::describe_unread_result;
use super::streamed::{self, Streamed, TurnEnding};
use crate::model::{Body, Event, Object};

/// An object with one of these fields is a line of a log, whatever else it has.
const LOG_LEVEL: &[&str] = &["level", "levelname", "severity"];

pub(super) struct UnclearFrames {
    /// The agent is our process, which may print anything among its events.
    is_launched: bool,
    manner: SourceManner,
    /// A turn is under way, and no result or error has said how it went.
    is_undecided: bool,
    suspicion: Option<Suspicion>,
}

/// What a source has shown itself to be.
#[derive(Clone, Copy, PartialEq)]
enum SourceManner {
    /// It may have its own uses for `done`, and for objects with no type.
    Plain,
    Streaming,
    /// It is our own log, which has every such error already.
    OwnLog,
}

/// Why the turn may not have gone well.
enum Suspicion {
    /// Any more work lifts it.
    LastFrame(String),
    /// A pause or a result was lost. The agent's words do not lift that.
    LostTurnEvent(String),
}

impl UnclearFrames {
    pub fn new(setup: &Setup) -> Self {
        Self {
            is_launched: setup.is_launched(),
            manner: SourceManner::Plain,
            is_undecided: false,
            suspicion: None,
        }
    }

    pub fn record_own_log(&mut self) {
        self.manner = SourceManner::OwnLog;
    }

    /// Takes note of our `say`, to which a subscription owes a turn.
    pub fn record_say(&mut self) {
        self.suspicion = None;

        if !self.is_launched {
            self.record_streaming();
        }
    }

    /// Returns the type that an object with none stands for, in a stream.
    ///
    /// One that is only marked as a failure may be a line of a log, which more work makes harmless.
    pub fn take_implied_type(&mut self, frame: &mut Object) -> Option<String> {
        let is_log_line = LOG_LEVEL.iter().any(|name| frame.contains_key(*name));
        if self.manner != SourceManner::Streaming || is_log_line {
            return None;
        }

        let name = frame.get(EVENT_NAME).and_then(|name| name.as_str());
        if let Some(name) = name.map(str::to_owned)
            && streamed::is_stream_word(&name)
        {
            frame.shift_remove(EVENT_NAME);
            return Some(name);
        }

        if !streamed::is_marked_failed(frame) {
            return None;
        }
        if frame.len() == 1 && frame.contains_key("error") {
            return Some("error".to_owned());
        }

        let words = streamed::error_in(frame).unwrap_or_default();
        self.suspect_last_frame(format!("its last frame told of a failure: {words}"));

        None
    }

    /// Takes note of a line that is not JSON, or of which this is only the start.
    pub fn record_unreadable(&mut self, line: &str, why: &str) {
        let kind = Glimpse::of(searched_start(line)).kind();
        let is_only_printed = self.is_launched && kind.is_none() && !line.starts_with("{\"");

        if !is_only_printed {
            self.record_skipped(kind.unwrap_or_default(), why);
        }
    }

    /// Takes note of a frame of this type that could not be used.
    pub fn record_skipped(&mut self, kind: &str, why: &str) {
        if streamed::is_pause_type(kind) {
            let text = format!("a pause of its own could not be read: {why}");
            self.suspicion = Some(Suspicion::LostTurnEvent(text));
        } else if matches!(
            streamed::own_turn_type(kind),
            Some("result" | "final_answer")
        ) {
            let text = describe_unread_result(why);
            self.suspicion = Some(Suspicion::LostTurnEvent(text));
        } else if !streamed::is_report_type(kind) {
            self.suspect_last_frame(format!("its last frame could not be read: {why}"));
        }
    }

    /// Takes note of an event. Returns the error that is to go before it, if one is.
    pub fn hear(&mut self, event: &Event) -> Option<Event> {
        let Some(streamed) = streamed::read_streamed(event) else {
            self.hear_plain(event);
            return None;
        };

        match streamed {
            Streamed::TurnEnd(TurnEnding::Over) => {
                let error = self.take_error_before(event);
                self.record_decision();

                return error;
            }
            Streamed::ReplyEnd => return self.take_error_before(event),
            Streamed::Text(_, text) | Streamed::Message(text) if text.trim().is_empty() => {}
            Streamed::Text(..) | Streamed::Call(_) | Streamed::ToolRequest => {
                self.record_streaming();
                self.record_more_work();
            }
            Streamed::Message(_) => self.record_more_work(),
            Streamed::Answer(text) if text.trim().is_empty() => {}
            Streamed::TurnStart | Streamed::CallResult(_) => {
                self.record_streaming();
                self.suspicion = None;
            }
            Streamed::Answer(_) | Streamed::Observation(_) => self.suspicion = None,
            Streamed::Error(_) | Streamed::TurnEnd(_) => self.record_decision(),
            Streamed::SayFailed(_) | Streamed::Activity | Streamed::Ping => {}
        }

        None
    }

    fn hear_plain(&mut self, event: &Event) {
        let is_marked_failed = || streamed::is_marked_failed(&event.extra);

        match &event.body {
            Body::Other { kind } if streamed::is_named_for_failure(kind) || is_marked_failed() => {
                let words = streamed::error_in(&event.extra).unwrap_or_default();

                self.suspect_last_frame(format!("its last event was `{kind}` {words}"));
            }
            Body::Message { text } if is_marked_failed() => self.suspect_last_frame(text.clone()),
            Body::Message { .. } | Body::StepStarted(_) => self.record_more_work(),
            Body::Pause(_) | Body::Step(_) => self.suspicion = None,
            Body::Result(_) => self.record_decision(),
            Body::PauseClosed { .. }
            | Body::Metric(_)
            | Body::Finding(_)
            | Body::Spend(_)
            | Body::Budget(_)
            | Body::Stderr { .. }
            | Body::ModelError(_)
            | Body::AgentSession { .. }
            | Body::AgentPlan { .. }
            | Body::ToolServer(_)
            | Body::Heartbeat
            | Body::Fact(_)
            | Body::Other { .. } => {}
        }
    }

    fn record_decision(&mut self) {
        self.is_undecided = false;
        self.suspicion = None;
    }

    fn record_streaming(&mut self) {
        self.is_undecided = true;

        if self.manner == SourceManner::Plain {
            self.manner = SourceManner::Streaming;
        }
    }

    fn record_more_work(&mut self) {
        if let Some(Suspicion::LastFrame(_)) = self.suspicion {
            self.suspicion = None;
        }
    }

    fn suspect_last_frame(&mut self, text: String) {
        if let None | Some(Suspicion::LastFrame(_)) = self.suspicion {
            self.suspicion = Some(Suspicion::LastFrame(text));
        }
    }

    fn take_error_before(&mut self, ending: &Event) -> Option<Event> {
        let (Suspicion::LastFrame(text) | Suspicion::LostTurnEvent(text)) =
            self.suspicion.take()?;
        if self.manner != SourceManner::Streaming || !self.is_undecided {
            return None;
        }

        let mut error = Event::with_message("error", text);
        error.agent.clone_from(&ending.agent);
        // If the ending is a repeat, so is this.
        error.event_id = ending.event_id.as_ref().map(|id| format!("{id}:error"));

        Some(error)
    }
}
