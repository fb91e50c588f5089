//! The usual vocabulary of streaming agents: text in pieces, tool calls, errors and the ends of turns.
//!
//! Such an event is logged as it came, as a type that is not ours. What it means is read from that
//! form, so a live engine, a replay and a restart all read the same.

mod lookup;
mod marks;
mod names;
mod pieces;
mod reading;
#[cfg(test)]
mod tests;

use serde_json::Value;

pub use self::lookup::{answer_in, error_in, has_text, total_tokens_in};
pub use self::marks::{is_marked_failed, setback_in_result};
pub use self::names::{
    SAY_FAILED, is_named_for_failure, is_pause_type, is_report_type, is_stream_word, is_text_piece,
    may_end_run, own_turn_type, says_more,
};
pub use self::pieces::streamed_texts;
pub use self::reading::read_streamed;

/// What an event of the usual vocabulary says.
#[derive(Clone, Debug, PartialEq)]
pub enum Streamed {
    /// A piece of a longer text.
    Text(Voice, String),
    /// A piece of an answer, or all of it. Nothing need follow.
    Answer(String),
    /// A whole message.
    Message(String),
    Call(StreamedCall),
    CallResult(StreamedResult),
    /// A result if a call waits for one, and otherwise nothing.
    Observation(StreamedResult),
    /// The model has asked for a tool, so the end of its reply is not the end of its turn.
    ToolRequest,
    Error(String),
    /// Our `say` never reached the agent.
    SayFailed(String),
    TurnStart,
    TurnEnd(TurnEnding),
    /// A reply has ended, and with it the turn unless more follows.
    ReplyEnd,
    /// Work that has nothing to show.
    Activity,
    /// A sign of life that goes on during a hang.
    Ping,
}

/// Whom a text is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Voice {
    Speech,
    Thought,
}

/// What an agent says of a turn as it ends it.
#[derive(Clone, Debug, PartialEq)]
pub enum TurnEnding {
    /// Only that it is over, as it would also say after an error.
    Over,
    Succeeded,
    /// With its reason, if it gives one.
    Failed(Option<String>),
    Cancelled,
}

/// A tool has been called.
#[derive(Clone, Debug, PartialEq)]
pub struct StreamedCall {
    /// The type of its event. Some agents tell of one call under two.
    pub word: &'static str,
    pub id: Option<CallId>,
    pub tool: String,
    pub input: Value,
}

/// A tool has returned.
#[derive(Clone, Debug, PartialEq)]
pub struct StreamedResult {
    pub id: Option<CallId>,
    pub tool: Option<String>,
    /// Null unless the result repeats its call's input.
    pub input: Value,
    pub output: Value,
    pub ok: Option<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CallId {
    pub text: String,
    /// Its field says that it names the call. A bare `id` may name the event, or the whole turn.
    pub is_certain: bool,
}
