//! `init` and `doctor`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::draft;
use crate::cli::args::{FormatArgs, InitArgs};
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output::{self, Ink};
use crate::cli::places::Places;
use crate::model::{Diagnosis, Problem, words};
use crate::supervisor::Checkup;
use crate::text::plain;

const STARTER: &str = include_str!("../../../assets/starter.toml");

/// Writes the starter config or a draft where there is no config, or prints it.
pub fn init(places: &Places, args: InitArgs) -> CommandResult {
    let text = match &args.from {
        Some(folder) => draft::config_for(folder, &places.env).map_err(CommandError::Usage)?,
        None => STARTER.to_owned(),
    };

    if args.print {
        return output::verbatim(&text);
    }

    let path = places.config.path();
    write_new(path, &text).map_err(|error| cannot_write(path, &error))?;

    output::line(&format!(
        "wrote {}\nEdit it, check it with `dogwatch doctor`, and start with `dogwatch`.",
        path.display()
    ))
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }

    File::create_new(path)?.write_all(text.as_bytes())
}

fn cannot_write(path: &Path, error: &io::Error) -> CommandError {
    let path = path.display();

    if error.kind() != io::ErrorKind::AlreadyExists {
        return CommandError::no(format!("cannot write {path}: {error}"));
    }

    let problem = Problem::new(format!("{path} exists, and was left as it is"));
    CommandError::No(problem.with_help("add --print to see what would be written"))
}

/// Looks for problems in the set-up without running its commands, and says no if it finds any.
pub fn doctor(places: &Places, format: FormatArgs) -> CommandResult {
    let config = places.load_config()?;
    let path = config.path.clone();
    let Checkup {
        problems,
        trials,
        warnings,
    } = Checkup::of(config, &places.env);

    // A closed pipe must not pass for a sound set-up, so the problems decide first.
    let printed = if format.json {
        output::json(&problems)
    } else if problems.is_empty() {
        print_trials(&trials).and_then(|()| print_no_problems(path.as_deref(), &warnings))
    } else {
        print_trials(&trials).and_then(|()| print_problems(&problems))
    };

    for warning in warnings {
        output::warn(warning);
    }

    if !problems.is_empty() {
        return Err(CommandError::CheckFailed);
    }

    printed
}

fn print_trials(trials: &[String]) -> CommandResult {
    for trial in trials {
        output::line(&plain(trial))?;
    }

    Ok(())
}

fn print_no_problems(config_path: Option<&Path>, warnings: &[String]) -> CommandResult {
    let count = words::count(warnings.len(), "warning");

    match config_path.map(Path::display) {
        Some(path) if warnings.is_empty() => output::line(&format!("No problems in {path}.")),
        Some(path) => output::line(&format!("No problems in {path}, but {count}.")),
        None => output::line("There is no config; `dogwatch init` writes one."),
    }
}

fn print_problems(problems: &[Diagnosis]) -> CommandResult {
    let described: Vec<String> = problems.iter().map(describe_problem).collect();
    let count = words::count(problems.len(), "problem");

    output::line(&format!("{}\n\n{count} found.", described.join("\n")))
}

fn describe_problem(Diagnosis { agent, cause }: &Diagnosis) -> String {
    let whose = plain(agent.as_deref().unwrap_or("config"));
    let code = Ink::Red.paint(cause.code.as_str());
    let evidence = plain(&cause.evidence);
    let remedy = cause.remedy.to_string();

    format!("{whose} {code}: {evidence}\n  {}", plain(&remedy))
}
