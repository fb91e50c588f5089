//! Reads the replies from one log, a record at a time.

use std::borrow::Cow;

use super::claude::ClaudeReplies;
use super::codex::CodexReplies;
use super::gemini::GeminiReplies;
use super::identity::LogIdentity;
use super::pi::PiReplies;
use super::record::BadRecord;
use super::reply::ModelReply;
use super::skimming::Skimmer;
use crate::protocol::sessions::SessionStore;

/// Reads one file from its start. It never needs to see what comes later.
pub struct ReplyReader {
    program: ProgramReplies,
    identity: LogIdentity,
    skimmer: Skimmer,
    /// Until it has, any record may be the one that says whose log this is.
    has_seen_reply: bool,
}

enum ProgramReplies {
    Claude(ClaudeReplies),
    Codex(CodexReplies),
    Gemini(GeminiReplies),
    Pi(PiReplies),
}

impl ReplyReader {
    pub fn new(store: SessionStore) -> Self {
        let program = match store {
            SessionStore::Claude => ProgramReplies::Claude(ClaudeReplies::default()),
            SessionStore::Codex => ProgramReplies::Codex(CodexReplies::default()),
            SessionStore::Gemini => ProgramReplies::Gemini(GeminiReplies::default()),
            SessionStore::Pi => ProgramReplies::Pi(PiReplies::default()),
        };

        Self {
            program,
            identity: LogIdentity::default(),
            skimmer: Skimmer::new(store),
            has_seen_reply: false,
        }
    }

    /// Returns the reply that one JSON record tells of, if that used any tokens.
    pub fn read(&mut self, record: &[u8]) -> Result<Option<ModelReply>, BadRecord> {
        let record = record.trim_ascii();
        if !record.starts_with(b"{") {
            return Err(BadRecord::Broken);
        }

        if self.has_seen_reply && self.skimmer.can_pass_over(record) {
            return Ok(None);
        }

        let reply = match self.parse(&decode(record)) {
            // A record of another kind may use the same names for other things.
            Err(BadRecord::UnknownFormat) if !self.skimmer.finds_words_in(record) => None,
            parsed => parsed?,
        };

        self.has_seen_reply |= reply.is_some();

        Ok(reply.filter(|reply| reply.tokens.total() > 0))
    }

    /// Returns what the records so far have said of their session.
    pub fn identity(&self) -> &LogIdentity {
        &self.identity
    }

    fn parse(&mut self, text: &str) -> Result<Option<ModelReply>, BadRecord> {
        let identity = &mut self.identity;

        match &mut self.program {
            ProgramReplies::Claude(replies) => replies.read(text, identity),
            ProgramReplies::Codex(replies) => replies.read(text, identity),
            ProgramReplies::Gemini(replies) => replies.read(text, identity),
            ProgramReplies::Pi(replies) => replies.read(text, identity),
        }
    }
}

/// A stray byte in a tool's output must not cost a reply. The strict check is the faster by far.
fn decode(record: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(record) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => String::from_utf8_lossy(record),
    }
}
