//! What a step means, whichever agent program made it: its kind, what it acts on, and what it gave.

mod kind;
mod output;
mod plan;
mod shell;
mod subject;
#[cfg(test)]
mod tests;

pub use self::kind::CallKind;
pub use self::output::CallOutput;
pub(super) use self::plan::listed_steps;
pub use self::plan::plan_change;
pub use self::shell::{SHELLS, short_command, without_wrapper};
pub(super) use self::subject::command_in;
pub use self::subject::{CallGist, CallSubject};
