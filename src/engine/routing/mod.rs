//! What spans owners: each route takes what happened to one, and decides what that means for the
//! others. Nothing here keeps state, and no owner knows of it.
//!
//! A route that needs only a few owners is a set of functions. One that needs more is a struct that
//! borrows them for one call, so that its fields say what it can touch.

mod channel;
mod chores;
mod clock;
mod commands;
pub mod committed;
pub mod continuing;
mod crossing;
pub mod discovering;
pub mod discovery_news;
mod documents;
pub mod doubts;
pub mod ending;
pub mod file_watching;
mod final_bill;
mod gate_answers;
mod hearing;
mod held_back;
mod installer;
mod intake;
mod job_end;
mod job_probes;
mod logged_facts;
mod metering;
mod metric_change;
mod new_work;
mod news;
mod notifier;
mod past_days;
mod pricing;
mod probing;
pub mod progress;
mod prompting;
pub mod queue;
mod raising;
mod report_sending;
mod room;
mod ruling;
mod run_life;
pub mod run_watch;
pub mod scans;
pub mod session_life;
mod showing;
mod spending;
mod starter;
mod stream_meaning;
mod strikes;
pub mod subscribing;
pub mod takeover;
mod tasks;
mod turn_end;
pub mod until;
mod watched_queue;
pub mod wrapping;

pub use chores::Chores;
pub use commands::Commands;
pub use gate_answers::pass_gate;
pub use hearing::Hearing;
pub use installer::{Adoption, Installer};
pub use intake::Intake;
pub use job_end::JobEnd;
pub use news::NewsSources;
pub use notifier::Notifier;
pub use raising::raise;
pub use ruling::Ruler;
pub use run_life::RunLife;
pub use showing::{fill_feeds, log_prompt};
pub use starter::Starter;
pub use wrapping::Wrapping;
