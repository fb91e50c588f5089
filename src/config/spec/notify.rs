//! Where notices and reports are sent.

use schemars::JsonSchema;
use sha2::{Digest, Sha256};

use super::endpoint::Endpoint;
use super::task::{Program, Task};
use crate::model::{Span, named, words};

// A doc comment here would become a description in the JSON Schema.
named! {
    #[derive(Default, JsonSchema)]
    NoticeFormat {
        #[default] Json = "json",
        Slack = "slack",
        Discord = "discord",
        Feishu = "feishu",
        Ntfy = "ntfy",
    }
}

/// A command or a URL that passes a message on, and the shape in which it takes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipient {
    pub task: Task,
    /// A command's is always JSON.
    pub format: NoticeFormat,
}

/// The `[notify]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct Notify {
    pub recipient: Recipient,
    /// The ntfy topic to which the buttons post, with the credentials for it.
    pub replies: Option<Endpoint>,
    /// How long a pause waits before it is told of.
    pub after: Span,
}

impl Recipient {
    /// Returns a hash that tells it from any other. Its address is a secret, and is never stored.
    pub fn sha256(&self) -> String {
        sha256_of(&self.identity())
    }

    fn identity(&self) -> Vec<String> {
        let mut parts = match &self.task.program {
            Program::Http(endpoint) => parts_of(endpoint),
            Program::Command(command) => command.argv(),
            Program::Stock(arguments) => arguments.clone(),
        };

        parts.push(self.format.to_string());
        parts
    }
}

impl Notify {
    /// Returns a hash of where notices go and where their buttons post.
    pub fn topics_sha256(&self) -> String {
        let mut parts = self.recipient.identity();
        parts.extend(self.replies.iter().flat_map(parts_of));

        sha256_of(&parts)
    }
}

fn parts_of(endpoint: &Endpoint) -> Vec<String> {
    let mut parts = vec![endpoint.url.clone()];
    parts.extend(
        endpoint
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}")),
    );

    parts
}

fn sha256_of(parts: &[String]) -> String {
    words::hex(&Sha256::digest(parts.join("\0")))
}
