//! A log, or a repository's history, fed through today's rules on its own clock.

mod commit_times;
mod entries;
mod log;
mod log_bytes;
mod player;
mod repository;
mod scene;
mod session_logs;
mod session_reader;
mod stretches;
mod timeline;
mod window;

pub use log_bytes::LogBytes;
pub use player::{LogSource, Replay};
pub use repository::ReplayedRepository;
pub use session_logs::SessionLogs;
pub use window::ReplayWindow;
