//! A log, or a repository's history, fed through today's rules on its own clock.

mod commit_times;
mod log;
mod player;
mod repository;
mod scene;
mod stretches;
mod timeline;
mod window;

pub use player::{LogSource, Replay};
pub use repository::ReplayedRepository;
pub use window::ReplayWindow;
