//! The agent protocols, and what each can do.

use super::named::named;

named! {
    #[derive(Default, schemars::JsonSchema)]
    Protocol {
        #[default]
        Native = "native",
        Text = "text",
        Claude = "claude",
        Codex = "codex",
        CodexExec = "codex-exec",
        Acp = "acp",
        Gemini = "gemini",
        Pi = "pi",
        AgUi = "ag-ui",
    }
}

impl Protocol {
    /// Whether the agent takes turns: it waits for the next prompt after a result, and can be interrupted.
    pub fn converses(self) -> bool {
        matches!(
            self,
            Self::Claude | Self::Codex | Self::Acp | Self::Gemini | Self::Pi | Self::AgUi
        )
    }

    /// Whether anything can be sent to the agent.
    pub fn listens(self) -> bool {
        !matches!(self, Self::Text | Self::CodexExec)
    }

    /// Whether a resume can carry edited input.
    pub fn takes_input(self) -> bool {
        matches!(self, Self::Native | Self::Claude | Self::AgUi)
    }

    /// Whether a run that exits without a result has failed.
    pub fn owes_result(self) -> bool {
        !matches!(self, Self::Native | Self::Text)
    }

    pub fn reports(self, unit: &str) -> bool {
        match self {
            Self::Native => true,
            Self::Text => false,
            Self::Claude | Self::Pi => matches!(unit, "usd" | "tokens"),
            Self::Codex | Self::CodexExec | Self::Acp | Self::Gemini | Self::AgUi => {
                unit == "tokens"
            }
        }
    }
}
