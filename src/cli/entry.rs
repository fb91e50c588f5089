//! Where the process begins and ends.

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use super::args::Cli;
use super::dispatch::dispatch;
use super::error::CommandResult;
use super::output;
use super::startup::{handshake, serve};
use crate::demo;
use crate::os::keeper;

/// Does what the process's arguments say, and returns its exit code.
pub fn main() -> ExitCode {
    let Err(error) = run() else {
        return ExitCode::SUCCESS;
    };

    if let Some(problem) = error.problem() {
        output::warn(problem);
    }

    error.exit_code()
}

fn run() -> CommandResult {
    let arguments: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|argument| argument.to_string_lossy().into_owned())
        .collect();
    let words: Vec<&str> = arguments.iter().map(String::as_str).collect();

    // Our own background processes stay out of the help, and out of the parser's way.
    match words.as_slice() {
        [keeper::SUBCOMMAND, lock] => Ok(keeper::serve(Path::new(lock))?),
        [handshake::SUBCOMMAND, rest @ ..] => serve::in_background(rest),
        [demo::SUBCOMMAND, role, ..] => Ok(demo::act(role)?),
        _ => dispatch(Cli::parse()),
    }
}
