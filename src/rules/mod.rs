//! Standing rules: which pauses they answer. Nothing here has state or does I/O.
//!
//! It fails closed. A call is split into parts, and is resumed only if a rule allows each one.
//! Whatever cannot be split with certainty is a `RuleObstacle`, and is left to the operator.

mod fields;
#[cfg(test)]
mod fuzz;
mod obstacle;
mod parts;
mod proposal;
mod rulebook;
mod script;
mod subject;
#[cfg(test)]
mod tests;
mod trial;
mod word;

pub use self::proposal::propose;
pub use self::rulebook::{RuleAnswer, Rulebook};
pub use self::subject::{
    SubjectMatcher, covers, is_resumable_tool, read_command, read_glob, read_tool,
    runs_its_arguments,
};
pub use self::trial::{RuleTrial, TrialResult};
