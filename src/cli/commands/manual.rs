//! `completions`, `man` and `schema`: what dogwatch prints about itself for other programs.

use std::io::{self, Write};

use clap::{Arg, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::args::Cli;
use crate::cli::error::CommandResult;
use crate::cli::output;
use crate::config;

pub fn completions(shell: Shell) -> CommandResult {
    // The generator panics on a failed write, so it does not get stdout itself.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "dogwatch", &mut script);

    output::bytes(&script)
}

/// Prints one man page, with a section for each command.
pub fn man() -> CommandResult {
    let mut dogwatch = Cli::command();
    dogwatch.build();

    let mut page = Vec::new();
    Man::new(dogwatch.clone()).render(&mut page)?;

    for command in dogwatch.get_subcommands() {
        if command.get_name() != "help" {
            write_section(&mut page, command)?;
        }
    }

    output::bytes(&page)
}

/// Writes a command's help as a section of roff, without the options that every command has.
fn write_section(page: &mut Vec<u8>, command: &clap::Command) -> io::Result<()> {
    let title = command.get_name().to_uppercase();
    let help = command.clone().mut_args(hide_if_global).render_help();

    // `.nf` keeps the lines as they are, until `.fi`.
    writeln!(page, ".SH \"DOGWATCH {title}\"")?;
    writeln!(page, ".nf")?;

    // `\&` keeps a line from being read as a request, and `\e` is a backslash.
    for line in help.to_string().lines() {
        writeln!(page, "\\&{}", line.replace('\\', "\\e"))?;
    }

    writeln!(page, ".fi")
}

fn hide_if_global(argument: Arg) -> Arg {
    if argument.is_global_set() {
        argument.hide(true)
    } else {
        argument
    }
}

/// Prints the config's JSON Schema.
pub fn schema() -> CommandResult {
    output::json(&config::schema())
}
