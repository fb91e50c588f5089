//! The command line: its arguments, a file for each command, and what the commands share.

mod args;
mod commands;
mod config_file;
mod connection;
mod dispatch;
mod entry;
mod error;
#[cfg(test)]
mod fuzz;
mod help;
mod output;
mod page;
mod places;
mod progress_bar;
mod responder;
mod startup;
mod text_table;
mod time;
mod values;

pub use self::entry::main;
