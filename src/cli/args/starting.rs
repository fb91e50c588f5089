//! The arguments of the commands that start an agent, or begin to watch one.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use serde_json::Value;

use crate::cli::time::parse_timeout;
use crate::cli::values::{
    parse_command, parse_dollars, parse_frame, parse_name, parse_session, protocol_parser,
};
use crate::model::{Amount, Protocol, SessionId, Span};

#[derive(Args)]
pub struct RunArgs {
    /// What the agent speaks
    #[arg(default_value = "native", value_parser = protocol_parser())]
    pub protocol: Protocol,

    /// What it is to do
    pub prompt: Option<String>,

    /// Read the prompt from this file, or from stdin for -
    #[arg(long, value_name = "FILE", conflicts_with = "prompt")]
    pub prompt_file: Option<PathBuf>,

    /// End it after this long, not counting time paused or held
    #[arg(long, value_parser = parse_timeout)]
    pub timeout: Option<Span>,

    /// Run it again and again, until this shell command exits 0
    #[arg(long, value_name = "CMD", value_parser = parse_command)]
    pub until: Option<String>,

    /// The most dollars that it may spend in its whole life
    #[arg(long, value_name = "USD", value_parser = parse_dollars)]
    pub budget: Option<Amount>,

    /// Go on with a session that was begun elsewhere
    #[arg(long, value_name = "ID", value_parser = parse_session)]
    pub session: Option<SessionId>,

    /// Its name in the console
    #[arg(long, value_parser = parse_name)]
    pub name: Option<String>,

    /// The endpoint of an ag-ui agent
    #[arg(long)]
    pub url: Option<String>,

    /// A jq filter that turns each frame into any number of events
    #[arg(long, value_name = "FILTER", allow_hyphen_values = true)]
    pub jq: Option<String>,

    /// Return at once, without the console
    #[arg(long, conflicts_with = "wait")]
    pub detach: bool,

    /// Print the result's output, and exit 0 or 1 by it
    #[arg(long)]
    pub wait: bool,

    /// The command; or options for the protocol's own
    #[arg(last = true, value_name = "CMD")]
    pub command: Vec<String>,
}

#[derive(Args)]
pub struct ExecArgs {
    /// Whose run it is [default: the name of the script or program]
    #[arg(long, value_parser = parse_name)]
    pub agent: Option<String>,

    /// End it and all that it started after this long, and exit 124
    #[arg(long, value_parser = parse_timeout)]
    pub timeout: Option<Span>,

    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct WatchArgs {
    /// ws(s)://, http(s):// or a file
    pub source: String,

    /// What the frames are written in
    #[arg(long, default_value = "native", value_parser = protocol_parser())]
    pub protocol: Protocol,

    /// Its name in the console
    #[arg(long, value_parser = parse_name)]
    pub name: Option<String>,

    /// 'Name: value', in which ${VAR} expands
    #[arg(long)]
    pub header: Vec<String>,

    /// A jq filter that turns each frame into any number of events
    #[arg(long, value_name = "FILTER", allow_hyphen_values = true)]
    pub jq: Option<String>,

    /// Sent on every connect. In each frame, ${VAR} expands
    #[arg(long, value_name = "JSON", value_parser = parse_frame)]
    pub hello_frame: Option<Value>,

    /// How `say` is sent, with "{text}" for its text
    #[arg(long, value_name = "JSON", value_parser = parse_frame)]
    pub say_frame: Option<Value>,

    /// How a resume is sent, with "{resume_token}" for its token
    #[arg(long, value_name = "JSON", value_parser = parse_frame)]
    pub resume_frame: Option<Value>,

    /// How a cancel is sent
    #[arg(long, value_name = "JSON", value_parser = parse_frame)]
    pub cancel_frame: Option<Value>,

    /// Where frames are POSTed, for server-sent events
    #[arg(long, value_name = "URL")]
    pub answer_url: Option<String>,

    /// Said once, on the first connection only
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub say: Option<String>,

    /// Return at once, without the console
    #[arg(long)]
    pub detach: bool,
}

#[derive(Args)]
pub struct DiscoverArgs {
    /// List them no longer
    #[arg(long)]
    pub off: bool,
}

#[derive(Args)]
pub struct UpArgs {
    /// Stay in the foreground, as under systemd or launchd
    #[arg(long)]
    pub foreground: bool,
}
