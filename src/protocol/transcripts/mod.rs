//! Tells a session's own log as events: its prompts, messages, steps and turns, each at its time.
//!
//! What it spent is counted apart, by `session_logs`. No log has a stable format, so a record that
//! means nothing to us is passed over.

mod claude;
mod codex;
mod codex_calls;
mod gemini;
mod pi;
mod story;
#[cfg(test)]
mod tests;

use self::claude::ClaudeLog;
use self::codex::CodexLog;
use self::gemini::GeminiLog;
use self::pi::PiLog;
pub use self::story::LULL_AFTER_TURN;
use self::story::Story;
use super::sessions::SessionStore;
use crate::model::{Event, Identity, ThreadId, Time, lenient, packed};

/// The reading of one log.
pub struct SessionTranscript {
    dialect: Dialect,
    story: Story,
    /// The sub-agent whose log it is.
    thread: Option<ThreadId>,
}

enum Dialect {
    Claude(ClaudeLog),
    Codex(CodexLog),
    Gemini(GeminiLog),
    Pi(PiLog),
}

impl SessionTranscript {
    /// Begins to read a log of the main agent's, or else of the sub-agent `thread`.
    pub fn new(store: SessionStore, thread: Option<ThreadId>) -> Self {
        let dialect = match store {
            SessionStore::Claude => Dialect::Claude(ClaudeLog::default()),
            SessionStore::Codex => Dialect::Codex(CodexLog::default()),
            SessionStore::Gemini => Dialect::Gemini(GeminiLog::default()),
            SessionStore::Pi => Dialect::Pi(PiLog::default()),
        };

        Self {
            dialect,
            story: Story::default(),
            thread,
        }
    }

    /// Reads the next record.
    pub fn read(&mut self, record: &[u8]) {
        let Ok(record) = packed::parse(&String::from_utf8_lossy(record)) else {
            return;
        };

        if let Ok(at) = lenient::time(&record["timestamp"]) {
            self.story.move_to(at);
        }
        self.story.enter_thread(self.thread.clone());

        match &mut self.dialect {
            Dialect::Claude(log) => log.read(&record, &mut self.story),
            Dialect::Codex(log) => log.read(&record, &mut self.story),
            Dialect::Gemini(log) => log.read(&record, &mut self.story),
            Dialect::Pi(log) => log.read(&record, &mut self.story),
        }
    }

    /// Whether its turn is over if nothing follows within [`LULL_AFTER_TURN`].
    pub fn awaits_lull(&self) -> bool {
        self.story.awaits_lull()
    }

    /// Whether a turn has begun, and has had no result.
    pub fn is_in_turn(&self) -> bool {
        !self.story.is_between_turns()
    }

    /// When the main agent last did anything.
    pub fn worked_at(&self) -> Option<Time> {
        self.story.worked_at()
    }

    /// Takes it that nothing has followed.
    pub fn lull(&mut self) {
        self.story.lull();
    }

    /// Takes the program's word that it is in no turn, whatever its log says.
    pub fn close_turn(&mut self) {
        self.story.close_turn();
    }

    /// Takes the events so far. None of them is masked yet.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.story.take_events()
    }

    /// Its folder, its branch and the start of its first prompt, not masked yet.
    pub fn identity(&self) -> &Identity {
        self.story.identity()
    }

    /// The time of the latest record that had one.
    pub fn time(&self) -> Option<Time> {
        self.story.time()
    }
}
