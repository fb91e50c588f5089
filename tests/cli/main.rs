//! The real binary, driven as an operator would drive it.

mod acp;
mod busywork;
mod cards;
mod commands;
mod console;
mod crashes;
mod diff;
mod faults;
mod formats;
mod hook;
mod logging;
mod loops;
mod metrics;
mod older_claude;
mod past_days;
mod pauses;
mod processes;
mod refusals;
mod replay_repository;
mod report;
mod secrets;
mod strikes;
mod subscriptions;
mod support;
mod upgrades;
mod work;
