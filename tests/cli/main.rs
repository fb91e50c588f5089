//! The real binary, driven as an operator would drive it.

mod acp;
mod busywork;
mod cards;
mod commands;
mod console;
mod crashes;
mod cron_system;
mod diff;
mod documents;
mod exec;
mod exec_watched;
mod faults;
mod filter_bounds;
mod filters;
mod formats;
mod hook;
mod init_from;
mod logging;
mod loops;
mod metrics;
mod odd_files;
mod older_claude;
#[cfg(target_os = "linux")]
mod orphans;
mod past_days;
mod pauses;
mod processes;
mod refusals;
mod replay_repository;
mod report;
mod run_wait;
mod secrets;
mod sessions;
#[cfg(target_os = "linux")]
mod signals;
mod streams;
mod strikes;
mod subscriptions;
mod support;
mod tasks;
mod untidy_files;
mod upgrades;
mod watch_flags;
mod work;
mod wrong_folder;
