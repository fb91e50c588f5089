//! Looks at paths, git, pins, metric files and credentials. It observes, and only the engine judges.

mod agent;
mod check_command;
mod command_line;
mod commission;
mod credentials;
mod document;
mod edited_file;
mod elsewhere;
#[cfg(test)]
mod fuzz;
pub mod git;
mod inspector;
mod log;
mod metric;
mod misplaced;
mod novelty;
mod pin;
mod real_path;
mod resolved_edit;
mod sessions;
mod shebang;
pub mod tasks;
mod whole_file;

pub use agent::agent_files;
pub use check_command::not_found;
pub use document::{document_stamps, file_fault, read_document, task_list, wait_until_written};
pub use edited_file::{Workplace, show_edits};
pub use git::{Repositories, diffstat};
pub use inspector::Inspector;
pub use log::{LogScan, LogVersion};
pub use metric::{metric_from_output, written_at};
pub use misplaced::{may_blame_folder, misplaced, misplaced_nearby};
pub use novelty::Novelty;
pub use resolved_edit::guarded_places;
pub use sessions::{
    FollowedSession, LogItem, LogListing, LogRecords, OwnedLog, ProgramFolders, Record, Resumption,
    SeenSession, SessionCatalog, SessionFollower, SessionPlace, SpendCounter, TranscriptFile,
    gemini_project_of, list_logs, store_of,
};
pub use shebang::interpreter_of;
