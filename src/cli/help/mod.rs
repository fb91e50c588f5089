//! Lays out the help: the commands by job, and the fleet's flags only where they have an effect.

mod groups;
#[cfg(test)]
mod tests;

use clap::error::ErrorKind;
use clap::{Arg, Command, CommandFactory};

use self::groups::{FLEET_COMMANDS, GROUPS};
use super::args::{Cli, FLEET_HEADING};

/// What the first page says in place of the flags that go with `--fleet`.
const FLEET_HINT: &str =
    "      `dogwatch help status` lists the flags for its token and certificates.";

/// Prints what the parser has to say, which may be a page of help, and ends the process.
///
/// The help is laid out only now, so that a command that runs does not wait for that.
pub fn exit_with(error: &clap::Error) -> ! {
    if error.kind() == ErrorKind::DisplayHelp
        && let Err(page) = laid_out().try_get_matches()
    {
        page.exit();
    }

    error.exit()
}

/// Returns a parser that takes what [`Cli`] takes, and differs only in its help.
fn laid_out() -> Command {
    let dogwatch = Cli::command();

    let global_flags = dogwatch.get_arguments().filter(|flag| flag.is_global_set());
    let global_flags: Vec<Arg> = global_flags.cloned().collect();

    // clap lists every command that is not hidden under one heading, and so they are listed here.
    let first_page = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{}{{all-args}}\n{FLEET_HINT}{{after-help}}",
        list_commands()
    );

    let literal = dogwatch.get_styles().get_literal();
    let usage = format!("{literal}dogwatch{literal:#} [OPTIONS] [COMMAND]");

    dogwatch
        .help_template(first_page)
        .override_usage(usage)
        .mut_args(hide_if_fleet_login)
        .mut_subcommands(|command| with_flags(command, &global_flags).hide(true))
}

/// Returns each group's heading, and under it the summaries of its commands.
fn list_commands() -> String {
    // Building adds `help`.
    let mut dogwatch = Cli::command();
    dogwatch.build();

    let header = dogwatch.get_styles().get_header();
    let literal = dogwatch.get_styles().get_literal();

    let names = dogwatch.get_subcommands().map(Command::get_name);
    let width = names.map(str::len).max().unwrap_or_default();

    let mut list = String::new();

    for group in GROUPS {
        list += &format!("{header}{}:{header:#}\n", group.heading);

        for name in group.commands {
            if let Some(summary) = dogwatch.find_subcommand(name).and_then(Command::get_about) {
                list += &format!("  {literal}{name:width$}{literal:#}  {summary}\n");
            }
        }

        list.push('\n');
    }

    list
}

/// Gives a command its own copies of the global flags, which it would otherwise show as the first page does.
fn with_flags(command: Command, global_flags: &[Arg]) -> Command {
    let flags = global_flags.iter().cloned();

    if FLEET_COMMANDS.contains(&command.get_name()) {
        command.args(flags)
    } else {
        command.args(flags.map(hide_if_of_fleet))
    }
}

fn hide_if_of_fleet(flag: Arg) -> Arg {
    if flag.get_help_heading() == Some(FLEET_HEADING) {
        flag.hide(true)
    } else {
        flag
    }
}

/// Hides all of the fleet's flags but `--fleet` itself.
fn hide_if_fleet_login(flag: Arg) -> Arg {
    if flag.get_long() == Some("fleet") {
        flag
    } else {
        hide_if_of_fleet(flag)
    }
}
