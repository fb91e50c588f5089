//! A file for each command, or family of them.

pub mod ask;
pub mod attach;
pub mod console;
mod console_errands;
mod console_link;
pub mod demo;
pub mod diff;
mod draft;
pub mod emit;
pub mod events;
pub mod exec;
pub mod explain;
pub mod hook;
pub mod lists;
pub mod manual;
mod new_agent;
pub mod operate;
pub mod replay;
pub mod report;
pub mod run;
pub mod service;
pub mod setup;
pub mod status;
pub mod tail;
pub mod usage;
pub mod watch;
