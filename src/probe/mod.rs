//! Looks at paths, git, pins, metric files and credentials. It observes, and only the engine judges.

mod agent;
mod check_command;
mod command_line;
mod commission;
mod credentials;
mod edited_file;
mod elsewhere;
pub mod git;
mod inspector;
mod metric;
mod misplaced;
mod novelty;
mod pin;
mod shebang;
pub mod tasks;

pub use agent::agent_files;
pub use check_command::not_found;
pub use edited_file::{Workplace, show_edits};
pub use git::{Repositories, diffstat};
pub use inspector::Inspector;
pub use metric::metric_from_output;
pub use misplaced::misplaced;
pub use novelty::Novelty;
