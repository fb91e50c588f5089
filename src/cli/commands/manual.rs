//! `completions`, `man` and `schema`: what dogwatch prints about itself for other programs.

use std::convert::identity;
use std::io::{self, Write};

use clap::{Arg, Args, Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::args::{Cli, RulesArgs};
use crate::cli::error::CommandResult;
use crate::cli::output;
use crate::config;

pub fn completions(shell: Shell) -> CommandResult {
    let mut dogwatch = Cli::command().mut_subcommands(with_nested_commands);

    // The generator panics on a failed write, so it does not get stdout itself.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut dogwatch, "dogwatch", &mut script);

    output::bytes(&script)
}

/// Gives `rules` its own commands at once. `help` lists only those that are not deferred.
fn with_nested_commands(command: Command) -> Command {
    if command.get_name() == "rules" {
        RulesArgs::augment_args(command).defer(identity)
    } else {
        command
    }
}

/// Prints one man page, with a section for each command.
pub fn man() -> CommandResult {
    let mut dogwatch = Cli::command();
    dogwatch.build();

    let mut page = Vec::new();
    Man::new(dogwatch.clone()).render(&mut page)?;
    write_sections(&mut page, &dogwatch)?;

    output::bytes(&page)
}

/// Writes a section for each command under `parent`, at any depth.
fn write_sections(page: &mut Vec<u8>, parent: &Command) -> io::Result<()> {
    for command in parent.get_subcommands() {
        if command.get_name() != "help" {
            write_section(page, command)?;
            write_sections(page, command)?;
        }
    }

    Ok(())
}

/// Writes a command's help as a section of roff, without the options that every command has.
fn write_section(page: &mut Vec<u8>, command: &Command) -> io::Result<()> {
    let title = command.get_bin_name().unwrap_or_default().to_uppercase();
    let help = command.clone().mut_args(hide_if_global).render_help();

    // `.nf` keeps the lines as they are, until `.fi`.
    writeln!(page, ".SH \"{title}\"")?;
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
