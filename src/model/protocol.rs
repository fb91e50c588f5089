//! The names of the agent protocols. What each can do is in its `protocol::Spec`.

use super::named::named;

// A doc comment here would become part of the config schema.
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
