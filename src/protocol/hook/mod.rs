//! Claude Code's hooks, for a session in a person's own terminal. Each call of the hook is one frame.

mod call;
mod output;
#[cfg(test)]
mod tests;
mod tokens;
mod transcript;

pub use self::call::{HookCall, HookMoment, Settlement};
pub use self::output::{decision, notes_for_model, settings};
pub use self::transcript::shows_decided;
pub use super::adapters::claude::PermissionPrompt;
