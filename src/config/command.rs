//! A command as the config gives it.

/// A program and its arguments, or a line for `sh -c`.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Argv(Vec<String>),
    Shell(String),
}

impl Command {
    /// Returns the program to start, followed by its arguments.
    pub fn argv(&self) -> Vec<String> {
        match self {
            Self::Argv(argv) => argv.clone(),
            Self::Shell(line) => vec!["sh".into(), "-c".into(), line.clone()],
        }
    }

    /// Returns the command with more arguments. A shell line gives them to its last command.
    pub fn followed_by(&self, arguments: Vec<String>) -> Self {
        match self {
            Self::Argv(argv) => Self::Argv([argv.clone(), arguments].concat()),
            Self::Shell(_) if arguments.is_empty() => self.clone(),
            Self::Shell(line) => Self::Shell(format!(
                "{} {}",
                line.trim_end(),
                Self::Argv(arguments).show()
            )),
        }
    }

    /// Returns the command as one would type it into a shell.
    pub fn show(&self) -> String {
        match self {
            Self::Argv(argv) => {
                let words = argv.iter().map(String::as_str);

                // Only a NUL character cannot be quoted.
                shlex::try_join(words).unwrap_or_else(|_| argv.join(" "))
            }
            Self::Shell(line) => line.clone(),
        }
    }
}
