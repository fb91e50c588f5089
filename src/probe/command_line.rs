//! Works out which program and script a command would run, without running it.

use crate::config::Command;

/// Programs whose first argument is a script, named without a version.
const INTERPRETERS: &[&str] = &[
    "python", "node", "ruby", "perl", "php", "sh", "bash", "dash", "zsh", "Rscript", "lua", "tsx",
];
/// Options that take no value, so that the word after them may be the script.
const BARE_OPTIONS: &[&str] = &[
    "-u", "-B", "-O", "-I", "-x", "-eu", "-ex", "-eux", "-w", "--",
];
/// Words that the shell runs itself, with no program on disk.
const SHELL_BUILTINS: &[&str] = &[
    "cd", "exit", "export", "set", "unset", "exec", "eval", "source", ".", ":", "read", "trap",
    "wait", "umask", "ulimit", "command", "type", "echo", "printf", "test", "true", "false",
    "kill", "pwd", "time", "if", "for", "while", "until", "case", "then", "else", "do", "fi",
    "done", "alias", "readonly", "hash",
];
/// Characters that make a shell line more than one plain command.
const SHELL_SYNTAX: &str = ";&|$`(){}<>*?[~!#=\n";

/// A command whose program is known.
pub struct CommandLine {
    program: String,
    arguments: Vec<String>,
}

impl CommandLine {
    /// Splits a command. A shell line is looked into only while it is one plain command: more would be a guess.
    pub fn of(command: &Command) -> Option<Self> {
        let words = match command {
            Command::Argv(argv) => argv.clone(),
            Command::Shell(line) => plain_shell_words(line)?,
        };

        let mut words = words.into_iter();
        Some(Self {
            program: words.next()?,
            arguments: words.collect(),
        })
    }

    pub fn program(&self) -> &str {
        &self.program
    }

    /// Returns the path of the script, if the program is an interpreter and is plainly given one.
    pub fn script(&self) -> Option<&str> {
        let interpreter = self.interpreter()?;
        let mut arguments = self.arguments.iter().map(String::as_str);
        let word = arguments.find(|word| !BARE_OPTIONS.contains(word))?;

        let is_option = word.starts_with(['-', '+']);
        let has_placeholder = word.contains('{');
        // Node finds `app` as app.js.
        let is_found_by_node =
            interpreter == "node" && !word.contains(".js") && !word.contains(".mjs");
        if is_option || has_placeholder || is_found_by_node {
            return None;
        }

        Some(word)
    }

    /// Returns the module in `python -m MODULE`.
    pub fn module(&self) -> Option<&str> {
        self.interpreter().filter(|name| *name == "python")?;

        let arguments = self.arguments.iter().map(String::as_str);
        let mut words = arguments.skip_while(|word| BARE_OPTIONS.contains(word));

        match words.next()? {
            "-m" => words.next(),
            _ => None,
        }
    }

    /// Returns the program's name if it is an interpreter: `python` for `/usr/bin/python3.12`.
    fn interpreter(&self) -> Option<&str> {
        let file_name = self.program.rsplit('/').next()?;
        let name = file_name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');

        if INTERPRETERS.contains(&name) {
            Some(name)
        } else {
            None
        }
    }
}

fn plain_shell_words(line: &str) -> Option<Vec<String>> {
    if line.contains(|c| SHELL_SYNTAX.contains(c)) {
        return None;
    }

    let words = shlex::split(line)?;
    if SHELL_BUILTINS.contains(&words.first()?.as_str()) {
        return None;
    }

    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn script_of(line: &str) -> Option<String> {
        let command_line = CommandLine::of(&Command::Shell(line.into()))?;

        command_line.script().map(str::to_owned)
    }

    #[test]
    fn an_interpreters_script_is_found_past_its_bare_options() {
        assert_eq!(script_of("/bin/python3.12 -u a.py"), Some("a.py".into()));
        assert_eq!(script_of("node app.mjs"), Some("app.mjs".into()));
    }

    #[test]
    fn a_script_is_never_guessed_at() {
        assert_eq!(script_of("python -m agent"), None);
        assert_eq!(script_of("node app"), None);
        assert_eq!(script_of("cat a.py"), None);
        assert_eq!(script_of("cd sub && python a.py"), None);
    }
}
