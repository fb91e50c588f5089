//! The command line. Help, completions and the man page all come from here.

use std::path::PathBuf;

use chrono::NaiveDate;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use crate::model::Protocol;

const EXAMPLES: &str = "\
Examples:
  dogwatch demo                          look around, with nothing to set up
  dogwatch run claude \"fix the tests\"    supervise one agent
  dogwatch                               start the configured agents, and open the console
  dogwatch status --check                for cron and monitors

Exit codes: 0 yes; 1 no (refused, cancelled, problem found); 2 bad usage or config; 3 no supervisor.";

/// A terminal operator console for AI agents that run unattended
#[derive(Parser)]
#[command(name = "dogwatch", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Open the console on this agent
    #[arg(long)]
    pub agent: Option<String>,
    /// Start nothing and answer nothing
    #[arg(long)]
    pub read_only: bool,
    #[command(flatten)]
    pub places: PlaceArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Places")]
pub struct PlaceArgs {
    /// The config [default: $XDG_CONFIG_HOME/dogwatch/dogwatch.toml]
    #[arg(
        long,
        global = true,
        env = "DOGWATCH_CONFIG",
        value_name = "FILE",
        hide_env_values = true
    )]
    pub config: Option<String>,
    /// The state folder [default: $XDG_STATE_HOME/dogwatch]
    #[arg(
        long,
        global = true,
        env = "DOGWATCH_STATE_DIR",
        value_name = "DIR",
        hide_env_values = true
    )]
    pub state_dir: Option<String>,
    /// Work on every host of the fleet at this NATS server
    #[arg(
        long,
        global = true,
        env = "DOGWATCH_FLEET",
        value_name = "URL",
        hide_env_values = true
    )]
    pub fleet: Option<String>,
    /// The fleet's token
    #[arg(
        long,
        global = true,
        env = "DOGWATCH_FLEET_TOKEN",
        value_name = "TOKEN",
        hide_env_values = true,
        hide_short_help = true
    )]
    pub fleet_token: Option<String>,
    /// A NATS creds file
    #[arg(
        long,
        global = true,
        env = "DOGWATCH_FLEET_CREDENTIALS",
        value_name = "FILE",
        hide_short_help = true
    )]
    pub fleet_credentials: Option<PathBuf>,
    /// The certificate that the fleet's server must be signed by
    #[arg(
        long,
        global = true,
        env = "DOGWATCH_FLEET_TLS_CA",
        value_name = "FILE",
        hide_short_help = true
    )]
    pub fleet_tls_ca: Option<PathBuf>,
    /// A client certificate for the fleet
    #[arg(
        long,
        global = true,
        env = "DOGWATCH_FLEET_TLS_CERT",
        value_name = "FILE",
        requires = "fleet_tls_key",
        hide_short_help = true
    )]
    pub fleet_tls_cert: Option<PathBuf>,
    /// That certificate's key
    #[arg(
        long,
        global = true,
        env = "DOGWATCH_FLEET_TLS_KEY",
        value_name = "FILE",
        requires = "fleet_tls_cert",
        hide_short_help = true
    )]
    pub fleet_tls_key: Option<PathBuf>,
}

macro_rules! example {
    ($($line:literal),+) => { concat!("Examples:", $("\n  ", $line),+) };
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the console on a throw-away set of agents
    #[command(after_help = example!("dogwatch demo"))]
    Demo,
    /// Supervise one more agent, in this folder and environment
    #[command(after_help = example!("dogwatch run claude \"fix the tests\"", "dogwatch run -- python agent.py", "dogwatch run codex \"add a test\" --wait"))]
    Run(Run),
    /// Subscribe to a WebSocket, server-sent events or a file
    #[command(after_help = example!("dogwatch watch events.jsonl", "dogwatch watch wss://example.com/ws --header 'Authorization: Bearer ${TOKEN}'"))]
    Watch(Watch),
    /// Start the supervisor and the configured agents
    #[command(after_help = example!("dogwatch up", "dogwatch up --foreground --config night.toml"))]
    Up {
        /// Stay in the foreground, as under systemd or launchd
        #[arg(long)]
        foreground: bool,
    },
    /// End every agent, and the supervisor
    #[command(after_help = example!("dogwatch down"))]
    Down,
    /// Read the config again; a bad one changes nothing
    #[command(after_help = example!("dogwatch doctor && dogwatch reload"))]
    Reload,
    /// Show each agent's verdict
    #[command(after_help = example!("dogwatch status", "dogwatch status --json | jq '.agents[].verdict'"))]
    Status {
        #[command(flatten)]
        format: Format,
        /// Exit 1 if a verdict needs attention or a check fails
        #[arg(long)]
        check: bool,
    },
    /// List the open pauses
    #[command(after_help = example!("dogwatch pauses --all"))]
    Pauses {
        #[command(flatten)]
        format: Format,
        /// Closed ones too
        #[arg(long)]
        all: bool,
    },
    /// List the findings queue
    #[command(after_help = example!("dogwatch findings --json"))]
    Findings(Format),
    /// Show each budget's headroom
    #[command(after_help = example!("dogwatch budget"))]
    Budget(Format),
    /// List the live and the latest runs
    #[command(after_help = example!("dogwatch runs"))]
    Runs(Format),
    /// Answer a pause with yes
    #[command(after_help = example!("dogwatch resume 7", "dogwatch resume 7 --input '{\"command\":\"git push -n\"}'"))]
    Resume {
        #[command(flatten)]
        answer: AnswerArgs,
        /// One of the pause's options
        #[arg(long, allow_hyphen_values = true)]
        option: Option<String>,
        /// The pause's input, edited
        #[arg(long, value_name = "JSON", value_parser = json)]
        input: Option<serde_json::Value>,
    },
    /// Answer a pause with no
    #[command(after_help = example!("dogwatch cancel 7 --note \"use the staging branch\""))]
    Cancel(AnswerArgs),
    /// Raise a pause from a script, and wait; exit 0 only if it is resumed
    #[command(after_help = example!("dogwatch ask \"Deploy?\" --timeout 1h && ./deploy.sh", "env=$(dogwatch ask \"Where?\" --option staging --option live)"))]
    Ask(Ask),
    /// Record one event, or each line of stdin
    #[command(after_help = example!("dogwatch emit --agent etl '{\"type\":\"metric\",\"name\":\"rows\",\"add\":120}'", "./agent | dogwatch emit --agent etl"))]
    Emit {
        /// Whose events they are, unless they say
        #[arg(long, env = "DOGWATCH_AGENT", default_value = "emit", value_parser = name)]
        agent: String,
        json: Option<String>,
    },
    /// Run an agent
    #[command(after_help = example!("dogwatch start coder"))]
    Start(Agent),
    /// End an agent's run, and start no more
    #[command(after_help = example!("dogwatch stop coder"))]
    Stop(Agent),
    /// Freeze an agent
    #[command(after_help = example!("dogwatch hold coder"))]
    Hold(Agent),
    /// Unfreeze an agent
    #[command(after_help = example!("dogwatch release coder"))]
    Release(Agent),
    /// Tick a work loop now
    #[command(after_help = example!("dogwatch tick tutor"))]
    Tick(Agent),
    /// Drop an agent from the list
    #[command(after_help = example!("dogwatch forget claude-2"))]
    Forget(Agent),
    /// Send an agent an instruction
    #[command(after_help = example!("dogwatch say coder \"leave the lock file alone\""))]
    Say {
        agent: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Queue a finding again
    #[command(after_help = example!("dogwatch retry tutor review-07"))]
    Retry(Finding),
    /// Take a finding out of the queue
    #[command(after_help = example!("dogwatch dismiss tutor review-07"))]
    Dismiss(Finding),
    /// Print an agent's stderr
    #[command(after_help = example!("dogwatch tail coder -n 20 -f"))]
    Tail {
        agent: String,
        /// How many lines
        #[arg(short = 'n', long, default_value_t = 100)]
        lines: usize,
        /// Keep printing what comes
        #[arg(short, long)]
        follow: bool,
        /// One run's, by its id
        #[arg(long, conflicts_with = "follow")]
        run: Option<crate::model::RunId>,
    },
    /// Print the log as JSON Lines
    #[command(after_help = example!("dogwatch events --agent coder --since 2h", "dogwatch events -f | jq 'select(.type == \"pause\")'"))]
    Events {
        /// Only this agent's
        #[arg(long)]
        agent: Option<String>,
        /// A time, a date, or how long ago
        #[arg(long, value_name = "TIME")]
        since: Option<String>,
        /// Keep printing what comes
        #[arg(short, long)]
        follow: bool,
    },
    /// Print today's report in Markdown
    #[command(after_help = example!("dogwatch report --date 2026-03-01", "dogwatch report --since 7d --json"))]
    Report {
        #[command(flatten)]
        format: Format,
        /// That day's
        #[arg(long, value_name = "YYYY-MM-DD", conflicts_with = "since", value_parser = date)]
        date: Option<NaiveDate>,
        /// A time, a date, or how long ago
        #[arg(long, value_name = "TIME")]
        since: Option<String>,
    },
    /// Show an agent's verdict, with its evidence
    #[command(after_help = example!("dogwatch explain tutor"))]
    Explain(Agent),
    /// Look for faults in the set-up, without running anything
    #[command(after_help = example!("dogwatch doctor --config night.toml"))]
    Doctor(Format),
    /// Feed a log through today's rules, on the log's own clock
    #[command(after_help = example!("dogwatch events | dogwatch replay - --json", "dogwatch replay session.jsonl --protocol claude"))]
    Replay(Replay),
    /// Write a commented starter config
    #[command(after_help = example!("dogwatch init", "dogwatch init --print > night.toml"))]
    Init {
        /// Print it, and write nothing
        #[arg(long)]
        print: bool,
    },
    /// Print shell completions
    #[command(after_help = example!("dogwatch completions zsh > ~/.zfunc/_dogwatch"))]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(after_help = example!("dogwatch man | man -l -"))]
    Man,
    /// Print the config's JSON Schema
    #[command(after_help = example!("dogwatch schema > dogwatch.schema.json"))]
    Schema,
    /// Bring the prompts and steps of Claude Code, in your own terminal, to the console
    #[command(after_help = example!("dogwatch hook claude --print-settings"))]
    Hook {
        #[arg(value_parser = ["claude"])]
        program: String,
        /// Print what to add to Claude Code's settings
        #[arg(long)]
        print_settings: bool,
        /// The session's name in the console [default: claude-FOLDER]
        #[arg(long, env = "DOGWATCH_AGENT", value_parser = name)]
        agent: Option<String>,
    },
}

#[derive(Args)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Agent {
    pub agent: String,
}

#[derive(Args)]
pub struct Finding {
    pub agent: String,
    pub finding: String,
}

#[derive(Args)]
pub struct AnswerArgs {
    /// As `dogwatch pauses` lists it
    pub id: String,
    /// Sent to the agent with the answer
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,
}

#[derive(Args)]
pub struct Run {
    #[arg(default_value = "native", value_parser = protocol())]
    pub protocol: Protocol,
    pub prompt: Option<String>,
    /// Its name in the console
    #[arg(long, value_parser = name)]
    pub name: Option<String>,
    /// The endpoint of an ag-ui agent
    #[arg(long)]
    pub url: Option<String>,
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
pub struct Watch {
    /// ws(s)://, http(s):// or a file
    pub source: String,
    #[arg(long, default_value = "native", value_parser = protocol())]
    pub protocol: Protocol,
    /// Its name in the console
    #[arg(long, value_parser = name)]
    pub name: Option<String>,
    /// 'Name: value', in which ${VAR} expands
    #[arg(long)]
    pub header: Vec<String>,
    /// Return at once, without the console
    #[arg(long)]
    pub detach: bool,
}

#[derive(Args)]
pub struct Ask {
    pub message: String,
    /// Who is asking
    #[arg(long, env = "DOGWATCH_AGENT", default_value = "ask", value_parser = name)]
    pub agent: String,
    /// Shown under the message, such as a command or a diff
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub detail: Option<String>,
    /// A choice to offer
    #[arg(long)]
    pub option: Vec<String>,
    /// Cancel it after this long, such as 30m
    #[arg(long, value_parser = super::time::span)]
    pub timeout: Option<crate::model::Span>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Replay {
    /// A log, or - for stdin
    pub file: PathBuf,
    #[arg(long, default_value = "native", value_parser = protocol())]
    pub protocol: Protocol,
    /// Stop at this time, and not at the last event
    #[arg(long, value_name = "TIME")]
    pub at: Option<String>,
    #[command(flatten)]
    pub format: Format,
}

fn protocol() -> impl TypedValueParser<Value = Protocol> {
    PossibleValuesParser::new(Protocol::ALL.iter().map(|protocol| protocol.as_str()))
        .try_map(|name| name.parse())
}

fn json(text: &str) -> serde_json::Result<serde_json::Value> {
    serde_json::from_str(text)
}

fn name(text: &str) -> Result<String, crate::model::Problem> {
    crate::config::AgentSpec::check_name(text).map(|()| text.into())
}

fn date(text: &str) -> Result<NaiveDate, &'static str> {
    text.parse()
        .ok()
        .filter(|date| (1970..9000).contains(&chrono::Datelike::year(date)))
        .ok_or("write it like 2026-03-01")
}
