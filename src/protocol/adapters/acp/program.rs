//! What the programs that we know do beyond the protocol, or in spite of it.

use serde_json::Value;

use crate::protocol::json::Loose;

/// The program at the other end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AcpProgram {
    Gemini,
    OpenCode,
    Unknown,
}

impl AcpProgram {
    /// Returns the program that names itself so in its reply to `initialize`, if we know it.
    pub fn named(agent_info: &Value) -> Option<Self> {
        match agent_info["name"].text() {
            "gemini-cli" => Some(Self::Gemini),
            "OpenCode" => Some(Self::OpenCode),
            _ => None,
        }
    }

    /// Whether `authenticate` may be sent. Gemini CLI logs in by itself if it can. Asked to, it
    /// rewrites the user's settings and may delete their saved login. OpenCode's only way is a
    /// command for the user to run.
    pub fn can_be_logged_in(self) -> bool {
        match self {
            Self::Gemini | Self::OpenCode => false,
            Self::Unknown => true,
        }
    }

    /// Says how far an `allow_always` option reaches, for a call of this `kind`. `None` means that
    /// the option's own name does.
    pub fn reach(self, option_id: &str, kind: &str) -> Option<&'static str> {
        let reach = match (self, option_id, kind) {
            (Self::Gemini, "proceed_always_server" | "proceed_always_tool", _) => return None,
            (Self::Gemini, _, "execute") => "these programs, with any arguments",
            (Self::Gemini, "proceed_always", "edit") => "all edits, and all web fetches",
            (Self::Gemini, "proceed_always", _) => "later calls of this tool",
            (Self::Gemini, "proceed_always_and_save", _) => "saved in Gemini's policies",
            (Self::OpenCode, _, "execute") => "commands that begin alike, until OpenCode exits",
            (Self::OpenCode, _, "edit") => "all edits, until OpenCode exits",
            (Self::OpenCode, _, _) => "calls like this, until OpenCode exits",
            (Self::Gemini | Self::Unknown, _, _) => {
                "later calls too: the agent decides which, and for how long"
            }
        };

        Some(reach)
    }
}
