//! What spans owners: each route takes what happened to one, and decides what that means for the
//! others. Nothing here keeps state, and no owner knows of it.
//!
//! A route that needs only a few owners is a set of functions. One that needs more is a struct that
//! borrows them for one call, so that its fields say what it can touch.

mod admission;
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
mod ending;
pub mod file_watching;
mod final_bill;
mod gate_answers;
mod hearing;
mod held_back;
mod installer;
mod intake;
mod job_end;
mod job_probes;
mod launching;
mod logged_facts;
mod metering;
mod metric_change;
mod new_work;
mod news;
mod notifier;
mod past_days;
mod pricing;
mod probing;
pub mod process_news;
mod progress;
mod prompting;
mod queue;
mod raising;
mod report_sending;
mod room;
mod router;
mod ruling;
mod run_life;
mod run_watch;
mod scans;
pub mod service;
pub mod session_life;
pub mod settling;
mod showing;
mod signs;
mod spend_intake;
mod spending;
mod starter;
mod stream_meaning;
mod strikes;
pub mod subscribing;
pub mod takeover;
mod tasks;
mod turn_end;
mod until;
mod watched_queue;
mod wrapping;

pub use installer::Adoption;
pub use router::Router;
