//! Notices when a line that could not be read was a run's result, or the answer that goes into it.
//!
//! Without that, an exit code of 0 would pass for the result, and an agent that waits for its next
//! prompt would be waited for in turn.

use super::adapter::Setup;
use super::adapters::spec;
use super::glimpse::{Glimpse, has_object_of_type, searched_start};
use super::out::Out;
use super::outcome::failure_of;
use super::streamed::{may_end_run, own_turn_type};
use crate::model::{Body, Event, Protocol};

/// The types of the frames that end a run. AG-UI's need no place: its response ends with its run.
const RESULT_TYPES: &[&str] = &[
    "result",
    "final_answer",
    "turn.completed",
    "turn.failed",
    "agent_settled",
];

/// What is at the start of a frame that holds the model's words, in a protocol whose result does not
/// repeat them.
const ANSWER_MARKS: &[&str] = &[
    r#""agent_message""#,
    r#""agentMessage""#,
    r#""agent_message_chunk""#,
    r#""TEXT_MESSAGE_CONTENT""#,
    r#""TEXT_MESSAGE_CHUNK""#,
];

/// What a log puts just before something that it quotes.
const QUOTE_OPENERS: &[char] = &[' ', '\t', '"', '\'', '`', ':', '=', ',', '(', '['];

/// What a conversation's unreadable lines mean for its result.
pub(super) struct LostResults {
    owes_result: bool,
    /// The agent is our process, whose exit code stands in for a result.
    is_launched: bool,
    doubt: Doubt,
}

/// What is known of the result of an agent that need not give one.
enum Doubt {
    None,
    /// A line that may have ended the run could not be read, for this reason, and no work has followed.
    EndMayBeLost(String),
    /// A result could not be read, for this reason, and no good one has come.
    ResultUnread(String),
    ResultHeard,
}

impl LostResults {
    pub fn new(protocol: Protocol, setup: &Setup) -> Self {
        Self {
            owes_result: spec(protocol).owes_result,
            is_launched: setup.is_launched(),
            doubt: Doubt::None,
        }
    }

    /// Takes note of a line that could not be read, of which this may be only the start.
    pub fn unreadable(&mut self, line: &str, why: &str, out: &mut Out) {
        let start = searched_start(line);
        let glimpse = Glimpse::of(start);

        if self.owes_result {
            if is_result(&glimpse) {
                out.result(failure_of(&describe_unread_result(why), None));
            } else if is_answer(start, &glimpse) {
                out.lose_answer(why);
            }
        } else if is_result(&glimpse) || (self.is_launched && holds_result(line)) {
            self.doubt_result(Doubt::ResultUnread(why.to_owned()));
        } else if self.is_launched && may_have_ended_run(start, &glimpse) {
            self.doubt_result(Doubt::EndMayBeLost(why.to_owned()));
        }
    }

    /// Takes note of a line of text, which may hold a result that was not printed as one line.
    pub fn text(&mut self, line: &str) {
        if self.owes_result || !self.is_launched {
            return;
        }

        let doubt = if is_indented_result(line) {
            Doubt::ResultUnread("it is spread over several lines; print it on one".into())
        } else if !holds_result(line) {
            return;
        } else if line.starts_with("[{") {
            // It may be a list of data, such as a search's results.
            Doubt::EndMayBeLost("it is inside an array; print each event on its own line".into())
        } else {
            Doubt::ResultUnread(
                "other output comes before it on its line; print a newline first".into(),
            )
        };
        self.doubt_result(doubt);
    }

    /// Takes note of the events that a line, or the end of the output, has made.
    pub fn hear(&mut self, events: &[Event]) {
        for event in events {
            if let Body::Result(_) = event.body {
                self.doubt = Doubt::ResultHeard;
            } else if let Doubt::EndMayBeLost(_) = self.doubt
                && !may_follow_result(&event.body)
            {
                self.doubt = Doubt::None;
            }
        }
    }

    /// Takes note that the agent has been given more to do, and so may give another result.
    pub fn begin_turn(&mut self) {
        if let Doubt::ResultHeard | Doubt::EndMayBeLost(_) = self.doubt {
            self.doubt = Doubt::None;
        }
    }

    /// Fails the run if its output has ended, and its result may be among what was lost.
    pub fn end(&mut self, out: &mut Out) {
        let reason = match std::mem::replace(&mut self.doubt, Doubt::None) {
            Doubt::ResultUnread(why) => describe_unread_result(&why),
            Doubt::EndMayBeLost(why) => {
                format!("it gave no result, and a line that may have been one was lost: {why}")
            }
            Doubt::None | Doubt::ResultHeard => return,
        };

        out.result(failure_of(&reason, None));
    }

    /// A run's first result stands, and a line that is known to be one says more than a guess.
    fn doubt_result(&mut self, doubt: Doubt) {
        if let Doubt::None | Doubt::EndMayBeLost(_) = self.doubt {
            self.doubt = doubt;
        }
    }
}

pub(super) fn describe_unread_result(why: &str) -> String {
    format!("its result could not be read: {why}")
}

/// Whether an agent that has given its result might still send this.
fn may_follow_result(body: &Body) -> bool {
    matches!(
        body,
        Body::Heartbeat | Body::Spend(_) | Body::Budget(_) | Body::Stderr { .. }
    )
}

fn is_result_type(kind: &str) -> bool {
    RESULT_TYPES.contains(&own_turn_type(kind).unwrap_or(kind))
}

fn is_result(line: &Glimpse<'_>) -> bool {
    line.kind().is_some_and(is_result_type)
        || line.rpc_method() == Some("turn/completed")
        || line.value_at(&["result", "stopReason"]).is_some()
}

fn is_answer(line: &str, glimpse: &Glimpse<'_>) -> bool {
    let is_pis_reply = glimpse.kind() == Some("message_end")
        && glimpse.value_at(&["message", "role"]) == Some("assistant");

    is_pis_reply || ANSWER_MARKS.iter().any(|mark| line.contains(mark))
}

fn may_have_ended_run(line: &str, glimpse: &Glimpse<'_>) -> bool {
    match glimpse.kind() {
        // A line that ends in its type may have been cut there.
        Some(kind) if !line.ends_with(kind) => may_end_run(kind),
        Some(_) | None => may_be_cut_frame(line),
    }
}

/// Whether this is the line with the type, of a result that was printed with indents.
fn is_indented_result(line: &str) -> bool {
    line.starts_with(r#""type""#) && is_result(&Glimpse::of(&format!("{{{line}")))
}

/// Whether a result shares its line with other output. A log that quotes one sets it apart.
fn holds_result(line: &str) -> bool {
    let Some(start) = line.find(r#"{""#) else {
        return false;
    };
    let (before, frames) = line.split_at(start);
    let is_quoted = before != "[" && before.ends_with(QUOTE_OPENERS);

    !is_quoted && has_object_of_type(frames, is_result_type)
}

/// Whether a line begins as JSON does and breaks off, unlike a Python dict or other text in braces.
fn may_be_cut_frame(line: &str) -> bool {
    let parsed = serde_json::from_str::<serde::de::IgnoredAny>(line);

    line.contains('"') && parsed.is_err_and(|error| error.is_eof())
}
