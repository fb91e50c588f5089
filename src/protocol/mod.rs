//! One adapter for each agent protocol. Nothing here does I/O.
//!
//! A [`Conversation`] takes frames and answers in, and gives out events and frames to send. What a
//! protocol can do is in its [`Spec`], which [`spec`] finds.
//!
//! To add a protocol, write a file in `adapters` that exports a `SPEC`, list it in
//! `adapters/mod.rs`, and name it in `model::Protocol`.

mod adapter;
mod adapters;
mod approval;
mod calls;
mod conversation;
mod edits;
mod elicitation;
mod envelope;
mod fault;
mod fields;
#[cfg(test)]
mod fuzz;
mod glimpse;
pub mod hook;
mod in_flight;
mod json;
mod live_output;
mod logged;
mod lost_result;
mod native_event;
mod out;
mod outcome;
mod plain_event;
mod printed_error;
mod programs;
mod running_total;
mod scan;
mod session_logs;
mod sessions;
mod skip;
mod spec;
mod stock;
mod streamed;
#[cfg(test)]
mod tests;
mod tokens;
mod transcripts;
mod unclear_frames;

pub use adapter::Setup;
pub use adapters::codex::{DaemonGuest, PromptGone};
pub use adapters::{spec, specs};
pub use approval::{APPROVAL, ASK, QUESTION};
pub use calls::{
    CallGist, CallKind, CallOutput, CallSubject, SHELLS, plan_change, short_command,
    without_wrapper,
};
pub use conversation::Conversation;
pub use edits::{draw_edits, take_edits};
pub use envelope::SSE_NAME;
pub use logged::read_logged;
pub use native_event::cost;
pub use out::{Out, UNNAMED_TOOL, is_routine_frame};
pub use printed_error::printed_error;
pub use programs::{default_agent_name, install_hint, may_ask};
pub use scan::scan;
pub use session_logs::{
    BadRecord, CountedReplies, Families, LogIdentity, ModelReply, ReplyId, ReplyReader, Speed,
    recognise_session_log,
};
pub use sessions::SessionStore;
pub use skip::skip_subject;
pub use spec::SpendUnits;
pub use stock::{StockCommand, StockOptions, SupportFile};
pub use streamed::{
    CallId, SAY_FAILED, Streamed, StreamedCall, StreamedResult, TurnEnding, Voice, answer_in,
    error_in, is_stream_word, is_text_piece, read_streamed, streamed_texts, total_tokens_in,
};
pub use transcripts::{LULL_AFTER_TURN, SessionTranscript};
