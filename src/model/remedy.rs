//! What to do about a cause.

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
            rest: rest.into(),
        };

        Self {
            lead: lead.into(),
            command: Some(command),
        }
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

        if let Some(RemedyCommand { verb, agent, rest }) = &self.command {
            write!(f, "`dogwatch {verb} {agent}`{rest}")?;
        }

        Ok(())
    }
}

impl Serialize for Remedy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
