//! Commands, and the filling in of a finding's text.

use std::path::Path;

use super::{Program, Task};

/// A program and its arguments, or a line for `sh -c`.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Argv(Vec<String>),
    Shell(String),
}

const PLACEHOLDERS: [&str; 3] = ["{id}", "{target}", "{title}"];
const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "fish"];

impl Command {
    pub fn argv(&self) -> Vec<String> {
        match self {
            Self::Argv(argv) => argv.clone(),
            Self::Shell(line) => vec!["sh".into(), "-c".into(), line.clone()],
        }
    }

    pub fn show(&self) -> String {
        match self {
            Self::Argv(argv) => {
                shlex::try_join(argv.iter().map(String::as_str)).unwrap_or_else(|_| argv.join(" "))
            }
            Self::Shell(line) => line.clone(),
        }
    }

    /// A placeholder that stands where its value would be run: as the program, or in a shell's script.
    pub(super) fn unsafe_placeholder(&self) -> Option<&'static str> {
        let argv = self.argv();
        let is_shell = |word: &String| SHELLS.iter().any(|shell| Path::new(word).ends_with(shell));
        let is_script_flag =
            |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
        let after_flag = argv
            .iter()
            .skip_while(|word| !is_shell(word))
            .skip_while(|word| !is_script_flag(word));
        let script = after_flag.into_iter().find(|word| !word.starts_with('-'));
        // `${id}` is the shell's own variable.
        let holds = |text: &str, name: &str| {
            text.match_indices(name)
                .any(|(at, _)| !text[..at].ends_with('$'))
        };
        PLACEHOLDERS.into_iter().find(|name| {
            argv.first()
                .into_iter()
                .chain(script)
                .any(|text| holds(text, name))
        })
    }
}

/// The values of `{id}`, `{target}` and `{title}`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placeholders(pub [String; 3]);

impl Placeholders {
    /// One pass, so that a value that holds a placeholder stays as it is.
    pub fn fill(&self, template: &str) -> String {
        let (mut filled, mut rest) = (String::new(), template);
        while let Some(brace) = rest.find('{') {
            filled.push_str(&rest[..brace]);
            rest = &rest[brace..];
            let known = PLACEHOLDERS
                .iter()
                .zip(&self.0)
                .find(|(name, _)| rest.starts_with(**name));
            let (name, value) = known
                .filter(|_| !filled.ends_with('$'))
                .map_or(("{", "{"), |(name, value)| (name, value));
            filled.push_str(value);
            rest = &rest[name.len()..];
        }
        filled + rest
    }

    /// Fills in arguments, and refuses a value that the program would read as an option.
    pub fn fill_arguments(&self, templates: &[String]) -> Result<Vec<String>, String> {
        let options_end = templates
            .iter()
            .position(|word| word == "--")
            .unwrap_or(templates.len());
        let fill = |(at, template): (usize, &String)| match self.fill(template) {
            word if word.contains('\0') => Err(format!("{template} holds a NUL character")),
            word if at < options_end && word.starts_with('-') && !template.starts_with('-') => Err(
                format!("{template} would be read as an option; put \"--\" before it"),
            ),
            word => Ok(word),
        };
        templates.iter().enumerate().map(fill).collect()
    }

    /// Why these values cannot be filled into the task, if they cannot.
    pub fn objection_to(&self, task: &Task) -> Option<String> {
        if !self
            .0
            .iter()
            .any(|value| value.is_empty() || value.starts_with('-') || value.contains('\0'))
        {
            return None;
        }
        let own = match &task.program {
            Program::Command(command) => self.fill_command(command).err(),
            Program::Stock(args) => self.fill_arguments(args).err(),
            Program::Http(_) => None,
        };
        own.or_else(|| {
            task.before
                .iter()
                .chain(&task.after)
                .find_map(|gate| self.fill_command(gate).err())
        })
    }

    pub fn fill_command(&self, command: &Command) -> Result<Command, String> {
        match command {
            Command::Argv(argv) => self.fill_arguments(argv).map(Command::Argv),
            Command::Shell(_) => Ok(command.clone()),
        }
    }
}
