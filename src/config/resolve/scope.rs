//! What every table is resolved against.

use std::collections::BTreeMap;
use std::path::Path;

use crate::config::command::Command;
use crate::config::context::Context;
use crate::config::file::ordered::{Ordered, entries};
use crate::config::file::values::{CommandValue, KeyMeaning, TextValue};
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::budget::Budget;
use crate::config::spec::endpoint::Endpoint;
use crate::config::spec::settings::Settings;
use crate::config::spec::task::Program;

/// The schemes of a URL that takes requests.
pub const HTTP_SCHEMES: &[&str] = &["http", "https"];

/// The parts of a config and its surroundings that any table may refer to.
pub struct Scope<'a> {
    pub context: &'a Context,
    /// The config's folder.
    pub folder: &'a Path,
    pub budgets: &'a BTreeMap<String, Budget>,
}

impl Scope<'_> {
    /// Returns the settings of something that inherits none.
    pub fn default_settings(&self) -> Settings {
        Settings {
            cwd: self.folder.to_path_buf(),
            ..Settings::default()
        }
    }

    /// Returns the command, if one is written. In an array `~/` becomes the home folder, as no shell is there to do it.
    pub fn command(&self, written: &Option<CommandValue>) -> Option<Command> {
        match written.value()? {
            Command::Argv(argv) => {
                let words = argv.into_iter().map(|word| self.with_home(word));
                Some(Command::Argv(words.collect()))
            }
            Command::Shell(line) => Some(Command::Shell(line)),
        }
    }

    /// Resolves the `url` and `headers` of the table `at`. The URL must have one of these `schemes`.
    pub fn endpoint(
        &self,
        url: &str,
        headers: &Option<Ordered<TextValue>>,
        schemes: &[&str],
        at: &KeyPath,
    ) -> Checked<Endpoint> {
        let mut written_headers = Vec::new();
        for (name, text) in entries(headers) {
            written_headers.push((name.clone(), text.value()));
        }

        let endpoint = Endpoint::expanded(url, &written_headers, self.context);
        let prefixes: Vec<String> = schemes.iter().map(|name| format!("{name}://")).collect();
        let has_scheme = prefixes.iter().any(|start| endpoint.url.starts_with(start));

        // The scheme may be in a variable that is not set, and a probe reports that.
        if !has_scheme && endpoint.unset.is_empty() {
            let help = format!("begin it with {}", prefixes.join(" or "));
            return Err(at.key("url").mistake("not a URL that works here", help));
        }

        Ok(endpoint)
    }

    /// Resolves a table that must have exactly one of `command` and `url`.
    pub fn command_or_url(
        &self,
        command: &Option<CommandValue>,
        url: &Option<String>,
        headers: &Option<Ordered<TextValue>>,
        at: &KeyPath,
    ) -> Checked<Program> {
        match (self.command(command), url) {
            (Some(command), None) => Ok(Program::Command(command)),
            (None, Some(url)) => {
                let endpoint = self.endpoint(url, headers, HTTP_SCHEMES, at)?;
                Ok(Program::Http(endpoint))
            }
            (Some(_), Some(_)) | (None, None) => Err(at.mistake(
                "it needs either `command` or `url`",
                "set exactly one of them",
            )),
        }
    }

    fn with_home(&self, word: String) -> String {
        if !word.starts_with("~/") {
            return word;
        }

        let path = self.context.path(self.folder, &word);
        path.display().to_string()
    }
}
