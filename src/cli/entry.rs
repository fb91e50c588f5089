//! Where the process begins and ends.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use super::args::Cli;
use super::dispatch::dispatch;
use super::error::CommandResult;
use super::startup::{handshake, serve};
use super::{help, output};
use crate::demo;
use crate::filter::worker;
use crate::os::{keeper, wrapper};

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
    wrapper::keep_exit_statuses();

    // They are not read as text, because a path among them need not be UTF-8.
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();

    // Our own background processes stay out of the help, and out of the parser's way.
    match arguments.as_slice() {
        [first, lock] if first == keeper::SUBCOMMAND => Ok(keeper::serve(Path::new(lock))?),
        [first, version] if first == worker::SUBCOMMAND => Ok(worker::serve(version)?),
        [first, rest @ ..] if first == handshake::SUBCOMMAND => serve::in_background(rest),
        [first, role, rest @ ..] if first == demo::SUBCOMMAND => {
            Ok(demo::act(&role.to_string_lossy(), rest)?)
        }
        _ => match Cli::try_parse() {
            Ok(cli) => dispatch(cli),
            Err(error) => help::exit_with(&error),
        },
    }
}
