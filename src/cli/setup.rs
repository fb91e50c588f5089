//! `init`, `doctor`, `completions` and `man`.

use std::io::{self, Write};

use clap::CommandFactory;

use super::args::Cli;
use super::output::{self, RED, paint};
use super::{Failure, Outcome, Places};
use crate::model::{Diagnosis, words};
use crate::supervisor::Offline;
use crate::text::plain;

const STARTER: &str = include_str!("../../assets/starter.toml");

pub fn init(places: &Places, print: bool) -> Outcome {
    if print {
        return output::verbatim(STARTER);
    }
    let path = places.config.display();
    let made = places
        .config
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::File::create_new(&places.config));
    made.and_then(|mut file| file.write_all(STARTER.as_bytes())).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Failure::No(format!(
            "{path} exists, and was left as it is\nhelp: `dogwatch init --print` shows the starter"
        )),
        _ => Failure::No(format!("cannot write {path}: {error}")),
    })?;
    output::line(&format!(
        "wrote {path}\nEdit it, check it with `dogwatch doctor`, and start with `dogwatch`."
    ))
}

pub fn doctor(places: &Places, json: bool) -> Outcome {
    let config = places.load_config()?;
    let checked = config.path.as_ref().map_or(
        "There is no config; `dogwatch init` writes one.".into(),
        |path| format!("No faults in {}.", path.display()),
    );
    let faults = Offline::doctor(config, &places.env);
    let show = |Diagnosis { agent, cause }: &Diagnosis| {
        let whose = plain(agent.as_deref().unwrap_or("config"));
        format!(
            "{whose} {}: {}\n  {}",
            paint(cause.code.as_str(), RED),
            plain(&cause.evidence),
            plain(&cause.remedy.to_string())
        )
    };
    let printed = match faults
        .iter()
        .map(show)
        .reduce(|all, next| all + "\n" + &next)
    {
        _ if json => output::json(&faults),
        Some(listed) => output::line(&format!(
            "{listed}\n\n{} found.",
            words::count(faults.len(), "fault")
        )),
        None => output::line(&checked),
    };
    if faults.is_empty() {
        printed
    } else {
        Err(Failure::No(String::new()))
    }
}

pub fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "dogwatch", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

/// One page, with a section for each command.
pub fn man() -> Outcome {
    let (mut page, mut command) = (Vec::new(), Cli::command());
    command.build();
    clap_mangen::Man::new(command.clone()).render(&mut page)?;
    for subcommand in command
        .get_subcommands()
        .filter(|subcommand| subcommand.get_name() != "help")
    {
        let own = subcommand.clone().mut_args(|arg| {
            if arg.is_global_set() {
                arg.hide(true)
            } else {
                arg
            }
        });
        let help = own.clone().render_help().to_string().replace('\\', "\\e");
        let lines: String = help.lines().map(|line| format!("\\&{line}\n")).collect();
        write!(
            page,
            ".SH \"DOGWATCH {}\"\n.nf\n{lines}.fi\n",
            own.get_name().to_uppercase()
        )?;
    }
    Ok(io::stdout().write_all(&page)?)
}
