//! What to do about a cause.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use super::ids::AgentName;
use super::visitor::TextVisitor;

/// What to do about a cause. In JSON it is its plain text, so one that has been read back has no command.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub struct Remedy {
    lead: String,
    command: Option<RemedyCommand>,
}

/// A `dogwatch` command in a remedy, and the words that follow it.
#[derive(Clone, Debug, PartialEq)]
struct RemedyCommand {
    verb: String,
    agent: AgentName,
    /// What follows the agent in the command.
    arguments: Vec<String>,
    rest: String,
}

impl Remedy {
    /// Returns a remedy that reads ``{lead}`dogwatch {verb} {agent}`{rest}``.
    pub fn with_command(
        lead: impl Into<String>,
        verb: &str,
        agent: &AgentName,
        rest: impl Into<String>,
    ) -> Self {
        let command = RemedyCommand {
            verb: verb.to_owned(),
            agent: agent.clone(),
            arguments: Vec::new(),
            rest: rest.into(),
        };

        Self {
            lead: lead.into(),
            command: Some(command),
        }
    }

    /// Adds arguments to the command, after its agent.
    pub fn with_arguments<'a>(mut self, arguments: impl IntoIterator<Item = &'a str>) -> Self {
        if let Some(command) = &mut self.command {
            command
                .arguments
                .extend(arguments.into_iter().map(String::from));
        }

        self
    }

    /// Makes the command name its agent as a fleet does: `host/agent`.
    pub fn qualify(&mut self, host: &str) {
        if let Some(command) = &mut self.command {
            command.agent = format!("{host}/{}", command.agent).into();
        }
    }

    /// Visits everything that could hold a secret.
    pub fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.text(&mut self.lead);

        if let Some(command) = &mut self.command {
            let mut agent = command.agent.to_string();
            visitor.text(&mut agent);
            command.agent = agent.into();

            for argument in &mut command.arguments {
                visitor.text(argument);
            }

            visitor.text(&mut command.rest);
        }
    }
}

impl From<String> for Remedy {
    fn from(text: String) -> Self {
        Self {
            lead: text,
            command: None,
        }
    }
}

impl From<&str> for Remedy {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lead)?;

        let Some(command) = &self.command else {
            return Ok(());
        };

        write!(
            f,
            "`dogwatch {} {}",
            command.verb,
            for_shell(&command.agent)
        )?;

        if command.arguments.iter().any(|it| it.starts_with('-')) {
            f.write_str(" --")?;
        }
        for argument in &command.arguments {
            write!(f, " {}", for_shell(argument))?;
        }

        write!(f, "`{}", command.rest)
    }
}

/// Returns a word as it is typed. A remedy gets pasted into a shell, and its words may be an agent's.
fn for_shell(word: &str) -> Cow<'_, str> {
    let is_plain = |it: char| it.is_alphanumeric() || "-_./:@".contains(it);

    if word.chars().all(is_plain) {
        return word.into();
    }

    shlex::try_quote(word).unwrap_or("…".into())
}

impl Serialize for Remedy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
