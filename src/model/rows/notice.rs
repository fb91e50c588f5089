//! What is stored of notices: those that are owed, those on the phone, and what has been told.

use std::sync::Arc;

use crate::model::aliases::Time;
use crate::model::answer::Decision;
use crate::model::cause_code::CauseCode;
use crate::model::ids::{AgentName, PauseId};

/// Something that has yet to reach `[notify]` or `[report] url`.
#[derive(Clone, Debug, PartialEq)]
pub struct NoticeRow {
    pub matter: Matter,
    /// Its place in the queue.
    pub place: u64,
    pub owed_since: Time,
    /// How many attempts to send it have failed.
    pub failures: u32,
}

/// What a notice is about. How that stands is read when its turn comes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Matter {
    Pause(PauseId),
    Verdict(AgentName),
    Limit(AgentName),
    YourTurn(AgentName),
    Check(String),
    /// The notice with this sequence id is to be taken off the phone.
    Withdrawal(String),
    Report(Arc<ReportText>),
}

impl Matter {
    pub fn is_withdrawal(&self) -> bool {
        matches!(self, Self::Withdrawal(_))
    }
}

/// A daily report, as it is sent.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReportText {
    pub markdown: String,
    /// For a service that would show Markdown's escapes.
    pub plain: String,
}

/// A pause whose notice ntfy has been sent, whether or not it said that it had it.
#[derive(Clone, Debug, PartialEq)]
pub struct PhoneNoticeRow {
    pub pause: PauseId,
    /// The name by which ntfy replaces or deletes it.
    pub sequence_id: String,
    /// A hash of the topic that it went to, and of the one to which its buttons post.
    pub topics_sha256: String,
    /// Those of its latest attempts, oldest first.
    pub buttons: Vec<KnownButton>,
}

/// A button that was sent. Its secret is not kept.
#[derive(Clone, Debug, PartialEq)]
pub struct KnownButton {
    pub sha256: String,
    pub decision: Decision,
}

/// Where things stand with the services that are sent to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServiceMarks {
    /// The wait that `[notify]` has asked for.
    pub notify_wait: Option<AskedWait>,
    /// The same, of `[report] url`.
    pub report_wait: Option<AskedWait>,
    /// The id of the last message that was read at `reply_url`.
    pub reply_cursor: Option<String>,
}

/// A wait that one service has asked for. It binds no other.
#[derive(Clone, Debug, PartialEq)]
pub struct AskedWait {
    pub recipient_sha256: String,
    pub until: Time,
}

/// The causes and limits of an agent's of which a notice went.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToldRow {
    /// Those under the verdict that was last told of. A code is there once for each cause that had it.
    pub causes: Vec<ToldCause>,
    pub limits: Vec<ToldLimit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToldCause {
    pub code: CauseCode,
    /// When it ceased to hold, unless it still does.
    pub gone_at: Option<Time>,
}

/// The last notice of one kind of limit.
#[derive(Clone, Debug, PartialEq)]
pub struct ToldLimit {
    pub kind: LimitKind,
    pub at: Time,
    /// When it was to lift. If that was not known, this is `at`.
    pub lifts_at: Time,
    pub is_in_force: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LimitKind {
    /// A rate limit, or a budget that the agent keeps itself.
    Provider,
    Budget,
    Reserve,
}
