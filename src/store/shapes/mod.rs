//! The JSON in each JSON column. Field names, their order and what is left out are the disk format.

mod absence;
mod amount;
mod answer;
mod budget;
mod charge;
mod day;
mod finding_key;
mod followed_log;
mod goal;
mod health;
mod notice;
mod plan_step;
mod question;
mod recipe;
mod route;
mod rule;
mod session;
mod spend_gap;
mod standing;
mod tokens;
mod tool_call;
mod watch;

pub use absence::AwayEntry;
