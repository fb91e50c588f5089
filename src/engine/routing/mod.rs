//! Passes what happens to one owner on to the others. Nothing here keeps state.
//!
//! A route that needs only a few owners is a set of functions. One that needs more is a struct that
//! borrows them for one call, so that its fields say what it can touch.

mod channel;
mod commands;
pub mod ending;
mod gate_answers;
mod intake;
mod job_end;
mod job_stages;
mod logged_facts;
pub mod progress;
pub mod queue;
mod raising;
mod run_life;
pub mod scans;
mod setup;
mod spending;
mod starter;
mod teller;
pub mod upkeep;
mod watched_queue;

pub use channel::Channel;
pub use commands::Commands;
pub use gate_answers::pass_gate;
pub use intake::Intake;
pub use job_end::JobEnd;
pub use logged_facts::LoggedFacts;
pub use raising::raise;
pub use run_life::RunLife;
pub use setup::Setup;
pub use starter::Starter;
pub use teller::Teller;
