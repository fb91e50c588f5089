//! What commands and consoles ask for, and what they are owed: replies, answers and views.

mod awaited_runs;
mod awaited_sessions;
mod label;
mod replies;
mod requests;
mod services;
mod viewers;
mod waiters;

pub use replies::StartUps;
pub use requests::Clients;
pub use services::Services;
