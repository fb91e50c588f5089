//! Where notices and reports are sent.

use schemars::JsonSchema;

use super::endpoint::Endpoint;
use super::task::Task;
use crate::model::{Span, named};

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
