//! Where events come from. Each source is a task that joins a transport to a protocol's
//! conversation.

mod awaited;
mod backoff;
mod capture;
mod check_output;
mod control;
mod feed;
mod file_feed;
mod file_watch;
mod launched;
mod log;
mod losses;
mod lull;
mod meter;
mod originals;
mod outgoing;
mod pace;
mod printout;
mod process;
mod request;
mod source_link;
mod stdin;
mod subscription;
mod taps;
mod translation;

pub use control::{Controls, Inbox, SourceGone, control_channel};
pub use file_watch::{FileWatchPlan, watch_documents};
pub use launched::Launched;
pub use log::follow_log;
pub use process::{Pipes, SEARCHED_LINES, serve_process};
pub use request::serve_request;
pub use source_link::PROSE_LINES;
pub use subscription::{SubscriptionPlan, subscribe};
pub use taps::listen_for_taps;
