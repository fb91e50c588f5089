//! What is sent: as the engine decides on it, and once it has been put into words.

use std::sync::Arc;

use crate::config::Endpoint;
use crate::model::{
    AgentName, ButtonSecret, Cause, CauseCode, CheckRow, PauseId, ReportText, Verdict,
};

/// What one attempt sends.
#[derive(Clone, Debug, PartialEq)]
pub enum Dispatch {
    Notice(Box<Notice>),
    /// Takes the notice with this sequence id off the phone.
    Withdrawal(String),
    Report(Arc<ReportText>),
}

/// What `[notify]` is to be told.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub news: News,
    /// How many more had piled up, and are only counted.
    pub folded: usize,
    /// Only a pause that goes to ntfy has this.
    pub on_phone: Option<PhoneNotice>,
}

/// The subject of a notice.
#[derive(Clone, Debug, PartialEq)]
pub enum News {
    Pause(PauseId),
    /// The verdict and its causes as they stood when the notice was decided on.
    Verdict {
        agent: AgentName,
        verdict: Verdict,
        causes: Vec<Cause>,
        /// The causes that are the news, if the verdict itself has been told of before.
        new_causes: Vec<CauseCode>,
    },
    /// A conversation waits for its next prompt.
    YourTurn(AgentName),
    /// A check that bears on no agent has begun to fail, or passes again. This is how it stood
    /// when the notice was decided on.
    Check(CheckRow),
}

/// What lets a pause's notice be withdrawn, and answered.
#[derive(Clone, Debug, PartialEq)]
pub struct PhoneNotice {
    pub sequence_id: String,
    pub buttons: Option<Buttons>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Buttons {
    /// Where a tap is posted.
    pub replies: Endpoint,
    /// It must never be sent with a text that is not whole.
    pub resume: Option<ButtonSecret>,
    pub cancel: ButtonSecret,
}

/// A dispatch in words, for one kind of service.
#[derive(Clone, Debug, PartialEq)]
pub enum Letter {
    /// The whole body.
    Json(String),
    Slack(LetterWording),
    Discord(LetterWording),
    Feishu(LetterWording),
    Ntfy(LetterWording, Option<PhoneNotice>),
    NtfyWithdrawal(String),
}

/// Words for a person. Nothing in them is escaped or shortened yet.
#[derive(Clone, Debug, PartialEq)]
pub struct LetterWording {
    /// For a service that shows one. The text is complete without it.
    pub title: String,
    pub text: String,
    /// What ends the text if it has to be shortened.
    pub cut_mark: String,
    /// A few words of our own that follow the text, and are never cut.
    pub footer: String,
    pub urgency: Urgency,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Urgency {
    NeedsAttention,
    Ordinary,
}
