//! What every adapter does, and what it is told when it is made.

use std::time::Duration;

use serde_json::Value;

use super::out::Out;
use crate::model::{Answer, Frames, Question, SessionId};

/// What came of offering an adapter a line as it is.
#[derive(PartialEq)]
pub(super) enum PlainReading {
    Read,
    NeedsFrame,
}

/// One conversation with one agent. Each method puts its events, and the frames to send, in `out`.
pub(super) trait Adapter: Send {
    /// Opens the conversation, once the connection is up.
    fn start(&mut self, out: &mut Out);

    /// Reads one frame from the agent. It is always a JSON object.
    fn frame(&mut self, frame: Value, out: &mut Out);

    /// Reads a line that need not be made a frame first, if the protocol has such lines.
    fn plain_line(&mut self, _line: &str, _out: &mut Out) -> PlainReading {
        PlainReading::NeedsFrame
    }

    /// Takes note of a line that was skipped before it could be a frame. This may be only its start.
    fn unreadable(&mut self, _line: &str, _why: &str) {}

    /// Passes on the answer to a pause. When the answer is sent, now or later, the adapter says so
    /// with [`Out::settle`].
    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out);

    /// Takes up a pause that an earlier conversation with this agent left open, if its answer can be
    /// made of what was stored. Otherwise that answer is recorded as lost.
    fn recall(&mut self, _question: &Question) {}

    /// Whether it keeps the answer to this recalled pause until others have theirs.
    fn holds_answer(&self, _token: &Value) -> bool {
        false
    }

    /// Gives up a pause that nobody answered in time.
    fn expire(&mut self, token: &Value, cancel: &Answer, out: &mut Out) {
        self.answer(token, cancel, out);
    }

    /// Steers the turn in progress, or starts the next.
    fn say(&mut self, text: &str, out: &mut Out);

    /// Asks the agent to stop its turn.
    fn interrupt(&mut self, out: &mut Out);

    /// Whether it holds back a result for a turn that may never come.
    fn awaits_lull(&self) -> bool {
        false
    }

    /// How long that turn has to begin, where it would not begin at once.
    fn lull_length(&self) -> Option<Duration> {
        None
    }

    /// Reports that result, now that the agent has had time to begin the turn.
    fn lull(&mut self, _out: &mut Out) {}

    /// Reports whatever is still held back, once the agent's output has ended.
    fn end(&mut self, out: &mut Out);
}

/// What an adapter needs to know of its surroundings.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub cwd: String,
    /// What the user gave to the protocol's own program. It is empty if another program is run.
    pub args: Vec<String>,
    /// The session that it is to go on with, in place of a new one.
    pub session: Option<SessionId>,
    /// Unique to this conversation.
    pub nonce: String,
    pub frames: Frames,
    /// The agent's `linger`, if its first result will close its input.
    pub linger: Option<Duration>,
    /// The source is a log, so the supervisor's own facts may appear in it.
    pub replay: bool,
}

impl Setup {
    /// Whether we start the agent. No other is given a folder.
    pub fn is_launched(&self) -> bool {
        !self.cwd.is_empty()
    }
}
