//! The adapters, each of which exports its protocol's [`Spec`].

mod acp;
mod ag_ui;
pub(super) mod claude;
pub(super) mod codex;
mod codex_exec;
mod codex_flags;
pub(super) mod codex_tools;
#[cfg(test)]
mod fuzz;
mod gemini;
mod native;
pub(super) mod pi;
mod text;

pub(super) use self::codex_tools::edit_of as codex_edit;
use super::spec::Spec;
use crate::model::Protocol;

/// Returns what `protocol` can do, and how it is started and spoken.
pub fn spec(protocol: Protocol) -> &'static Spec {
    let spec = match protocol {
        Protocol::Native => &native::SPEC,
        Protocol::Text => &text::SPEC,
        Protocol::Claude => &claude::SPEC,
        Protocol::Codex => &codex::SPEC,
        Protocol::CodexExec => &codex_exec::SPEC,
        Protocol::Acp => &acp::SPEC,
        Protocol::Gemini => &gemini::SPEC,
        Protocol::Pi => &pi::SPEC,
        Protocol::AgUi => &ag_ui::SPEC,
    };

    debug_assert_eq!(spec.name, protocol);

    spec
}

/// Returns the spec of every protocol.
pub fn specs() -> impl Iterator<Item = &'static Spec> {
    Protocol::ALL.iter().copied().map(spec)
}
