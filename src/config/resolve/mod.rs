//! From the file as written to a resolved config, with the checks that span keys.
//!
//! Each file resolves one kind of table. Only the first mistake is reported, so the order of the checks is visible.

mod agent;
mod budget;
mod check;
mod config;
mod files;
mod filter;
mod fleet;
mod kind;
mod metric;
mod notify;
mod price;
mod progress;
mod rule;
mod schedule;
mod scope;
mod session;
mod settings;
mod task;
mod work_loop;

pub use config::config;
