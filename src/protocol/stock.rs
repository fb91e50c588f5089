//! The commands and files that protocols bring with them.

use crate::model::Problem;

/// The command that runs when the user names a protocol and no command.
pub struct StockCommand {
    pub(super) program: &'static str,
    /// The npm package that provides the program.
    pub(super) npm_package: &'static str,
    /// Returns the arguments that go before the user's.
    pub(super) arguments: fn(&StockOptions<'_>) -> Vec<String>,
    /// Returns the user's arguments as the program takes them, or why it cannot.
    pub(super) users_arguments: fn(&[String]) -> Result<Vec<String>, Problem>,
}

/// What a stock command's arguments may depend on.
pub struct StockOptions<'a> {
    /// The user's arguments, which win over the options that we would add.
    pub args: &'a [String],
    /// Where the protocol's [`SupportFile`] was written.
    pub support_file: Option<&'a str>,
    /// What the run may spend, where a budget limits it.
    pub dollars_left: Option<String>,
}

/// A file that the supervisor writes to the state folder before it starts an agent.
pub struct SupportFile {
    pub name: &'static str,
    /// The environment variable that gives its path to a command of the user's own.
    pub variable: &'static str,
    pub contents: &'static str,
}

impl StockCommand {
    /// The program's name, to be found on `PATH`.
    pub fn program(&self) -> &'static str {
        self.program
    }

    /// The whole command line: the program, our arguments, and then the user's.
    pub fn argv(&self, options: &StockOptions<'_>) -> Result<Vec<String>, Problem> {
        let mut argv = vec![self.program.to_owned()];

        argv.extend((self.arguments)(options));
        argv.extend((self.users_arguments)(options.args)?);

        Ok(argv)
    }

    /// Refuses arguments that the program is known not to take.
    pub fn check(&self, args: &[String]) -> Result<(), Problem> {
        (self.users_arguments)(args)?;

        Ok(())
    }

    /// The command that installs the program.
    pub(super) fn install_hint(&self) -> String {
        format!("npm install -g {}", self.npm_package)
    }
}

/// Whether the user gave `option`, alone or as `option=value`.
pub(super) fn is_given(args: &[String], option: &str) -> bool {
    args.iter().any(|arg| arg.starts_with(option))
}

/// Passes the user's arguments on unchanged.
pub(super) fn as_given(args: &[String]) -> Result<Vec<String>, Problem> {
    Ok(args.to_vec())
}

/// Splits a fixed command line at its spaces.
pub(super) fn split_arguments(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}
