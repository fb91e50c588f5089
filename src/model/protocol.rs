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

// SHIM: until the engine asks `protocol::spec` itself.
#[allow(dead_code)]
impl Protocol {
    pub fn converses(self) -> bool {
        crate::protocol::spec(self).takes_turns()
    }

    pub fn listens(self) -> bool {
        crate::protocol::spec(self).listens()
    }

    pub fn takes_input(self) -> bool {
        crate::protocol::spec(self).accepts_edits
    }

    pub fn owes_result(self) -> bool {
        crate::protocol::spec(self).owes_result
    }

    pub fn reports(self, unit: &str) -> bool {
        crate::protocol::spec(self).can_report(unit)
    }
}
