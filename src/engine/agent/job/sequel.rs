//! Why a run goes on with a session, and what it is then told.

use crate::model::{Break, BreakKind, SessionPrompt};

/// Why a run goes on with the session that an earlier one left.
#[derive(Clone, Debug, PartialEq)]
pub enum Sequel {
    /// The operator has said this.
    Said(String),
    /// The earlier run was broken off.
    After(Break),
    /// The agent keeps one session for all its runs.
    NextRun,
}

impl Sequel {
    /// What the run is told.
    pub fn prompt(&self) -> SessionPrompt {
        match self {
            Self::Said(text) => SessionPrompt::Said(text.clone()),
            Self::After(last) => last.prompt.clone(),
            Self::NextRun => SessionPrompt::Own,
        }
    }

    /// What the run is told in place of the agent's own prompt, if anything.
    pub fn words(&self) -> Option<String> {
        match self.prompt() {
            SessionPrompt::Own => None,
            SessionPrompt::Said(text) => Some(text),
            SessionPrompt::GoOn => Some(go_on_after(self.break_kind()?).to_owned()),
        }
    }

    pub fn break_kind(&self) -> Option<BreakKind> {
        match self {
            Self::After(last) => Some(last.kind),
            Self::Said(_) | Self::NextRun => None,
        }
    }
}

/// No program does anything in a session that it has reopened, until it is prompted.
fn go_on_after(kind: BreakKind) -> &'static str {
    match kind {
        BreakKind::Limit => "A usage limit stopped you in mid-work. Go on from where you were.",
        BreakKind::Restart => {
            "A restart cut you off in mid-work. Go on from where you were. A tool call that has \
             no result was never approved or never finished, so check before you rely on it."
        }
    }
}
