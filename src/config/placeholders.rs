//! Fills a finding's text into an action, and never lets that text become code or an option.

use std::path::Path;

use super::command::Command;
use super::spec::task::{Program, Task};
use crate::model::Problem;

const NAMES: [&str; 3] = ["{id}", "{target}", "{title}"];
const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "fish"];
/// No word after this one is read as an option.
const END_OF_OPTIONS: &str = "--";

/// The values of `{id}`, `{target}` and `{title}`, in that order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placeholders(pub [String; 3]);

impl Placeholders {
    /// Returns `template` with its placeholders filled in.
    ///
    /// It makes one pass, so a value that holds a placeholder stays as it is. So does `${id}`, a shell's own variable.
    pub fn fill(&self, template: &str) -> String {
        let mut filled = String::new();
        let mut rest = template;

        while let Some(brace) = rest.find('{') {
            filled.push_str(&rest[..brace]);
            rest = &rest[brace..];

            let is_shell_variable = filled.ends_with('$');
            let mut known = NAMES.iter().zip(&self.0);

            match known.find(|(name, _)| rest.starts_with(**name)) {
                Some((name, value)) if !is_shell_variable => {
                    filled.push_str(value);
                    rest = &rest[name.len()..];
                }
                Some(_) | None => {
                    filled.push('{');
                    rest = &rest[1..];
                }
            }
        }

        filled + rest
    }

    /// Fills in arguments, and refuses a value that cannot be passed or that the program would read as an option.
    pub fn fill_arguments(&self, templates: &[String]) -> Result<Vec<String>, Problem> {
        let mut words = Vec::new();
        let mut are_options_over = false;

        for template in templates {
            are_options_over |= template == END_OF_OPTIONS;

            let word = self.fill(template);
            if word.contains('\0') {
                return Err(Problem::new(format!("{template} holds a NUL character")));
            }

            let became_option = word.starts_with('-') && !template.starts_with('-');
            if became_option && !are_options_over {
                return Err(Problem::new(format!(
                    "{template} would be read as an option; put \"--\" before it"
                )));
            }

            words.push(word);
        }

        Ok(words)
    }

    /// Fills in a command's arguments. A shell line is never filled in.
    pub fn fill_command(&self, command: &Command) -> Result<Command, Problem> {
        match command {
            Command::Argv(argv) => self.fill_arguments(argv).map(Command::Argv),
            Command::Shell(_) => Ok(command.clone()),
        }
    }

    /// Returns why these values cannot be filled into the task, if they cannot.
    pub fn objection_to(&self, task: &Task) -> Option<String> {
        // Nearly every finding has harmless values, and needs no trial.
        if !self.0.iter().any(|value| may_be_refused(value)) {
            return None;
        }

        let problem = self.try_filling(task).err()?;
        Some(problem.what)
    }

    fn try_filling(&self, task: &Task) -> Result<(), Problem> {
        match &task.program {
            Program::Command(command) => {
                self.fill_command(command)?;
            }
            Program::Stock(args) => {
                self.fill_arguments(args)?;
            }
            Program::Http(_) => {}
        }

        for gate in task.gates() {
            self.fill_command(gate)?;
        }

        Ok(())
    }
}

/// Whether filling in this value could fail. An empty one can bring a `-` that follows it to the start of a word.
fn may_be_refused(value: &str) -> bool {
    value.is_empty() || value.starts_with('-') || value.contains('\0')
}

/// Returns a placeholder that stands where its value would be run: as the program, or in a shell's script.
pub fn placeholder_run_as_code(command: &Command) -> Option<&'static str> {
    let argv = command.argv();
    let code: Vec<&String> = argv
        .first()
        .into_iter()
        .chain(shell_script(&argv))
        .collect();

    NAMES
        .into_iter()
        .find(|name| code.iter().any(|text| has_placeholder(text, name)))
}

/// Returns the script that these words give to a shell with `-c`, even behind a wrapper such as `env`.
fn shell_script(argv: &[String]) -> Option<&String> {
    argv.iter()
        .skip_while(|word| !is_shell(word))
        .skip_while(|word| !is_script_flag(word))
        .find(|word| !word.starts_with('-'))
}

fn is_shell(word: &str) -> bool {
    SHELLS.iter().any(|shell| Path::new(word).ends_with(shell))
}

/// Whether a word is `-c`, alone or among other letters as in `-ec`.
fn is_script_flag(word: &str) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.contains('c')
}

/// Whether `text` has this placeholder, other than as a shell's own variable such as `${id}`.
fn has_placeholder(text: &str, name: &str) -> bool {
    text.match_indices(name)
        .any(|(start, _)| !text[..start].ends_with('$'))
}
