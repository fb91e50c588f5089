//! The command line. Help, completions and the man page all come from here.
//!
//! The doc comment of a command or an argument is its help, so changing one changes what is printed.

use std::ffi::OsString;
use std::path::PathBuf;

use chrono::NaiveDate;
use clap::{Args, Parser, Subcommand};
use clap_complete::Shell;
use serde_json::Value;

use super::time::{parse_date, parse_span, parse_timeout};
use super::values::{
    grouping_parser, parse_command, parse_dollars, parse_frame, parse_json, parse_name,
    parse_session, protocol_parser,
};
use crate::model::{Amount, Protocol, RunId, SessionId, Span};
use crate::usage::Grouping;

/// The variable that stands for `--fleet`.
pub const FLEET_VARIABLE: &str = "DOGWATCH_FLEET";

/// The argument that names stdin in place of a file or a line.
pub const STDIN: &str = "-";

const EXAMPLES: &str = "\
Examples:
  dogwatch demo                          look around, with nothing to set up
  dogwatch run claude \"fix the tests\"    supervise one agent
  dogwatch                               start the configured agents, and open the console
  dogwatch status --check                for cron and monitors

Exit codes: 0 yes; 1 no (refused, cancelled, problem found); 2 bad usage or config; 3 no supervisor.";

/// Returns the section that ends a command's help, with one example to a line.
macro_rules! examples {
    ($($line:literal),+ $(,)?) => {
        concat!("Examples:", $("\n  ", $line),+)
    };
}

/// A terminal operator console for AI agents that run unattended
#[derive(Parser)]
#[command(name = "dogwatch", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<CliCommand>,

    #[command(flatten)]
    pub console: ConsoleArgs,

    #[command(flatten)]
    pub places: PlaceArgs,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Open the console on a throw-away set of agents
    #[command(after_help = examples!("dogwatch demo"))]
    Demo,

    /// Supervise one more agent, in this folder and environment
    #[command(after_help = examples!(
        r#"dogwatch run claude "fix the tests""#,
        "dogwatch run -- python agent.py",
        r#"dogwatch run codex "add a test" --wait"#,
        "git diff | dogwatch run claude --prompt-file - --timeout 10m --wait",
        r#"dogwatch run claude --prompt-file PROMPT.md --until "cargo test" --budget 20"#,
        r#"dogwatch run codex "now add a test" --session 0199c3e1-5b0e-7c42-9d1a-6f2e8b7a4c30"#,
    ))]
    Run(RunArgs),

    /// Run a command as if dogwatch were not there, and watch it if a supervisor is up
    #[command(after_help = examples!(
        "dogwatch exec -- ./nightly.sh",
        "dogwatch exec --agent tutor --timeout 10m -- python3 tick.py",
    ))]
    Exec(ExecArgs),

    /// Subscribe to a WebSocket, server-sent events or a file
    #[command(after_help = examples!(
        "dogwatch watch events.jsonl",
        "dogwatch watch wss://example.com/ws --header 'Authorization: Bearer ${TOKEN}'",
        r#"dogwatch watch ws://localhost:8000/ws --say-frame '{"task":"{text}"}' --say "fix the tests""#,
        r#"dogwatch watch jobs.jsonl --jq '{type: "metric", name: "jobs", value: .done}'"#,
    ))]
    Watch(Box<WatchArgs>),

    /// List the Claude Code, Codex, Gemini CLI and Pi sessions that you run in other terminals
    #[command(after_help = examples!("dogwatch discover", "dogwatch discover --off"))]
    Discover(DiscoverArgs),

    /// Start the supervisor and the configured agents
    #[command(after_help = examples!(
        "dogwatch up",
        "dogwatch up --foreground --config night.toml",
    ))]
    Up(UpArgs),

    /// End every agent, and the supervisor
    #[command(after_help = examples!("dogwatch down"))]
    Down,

    /// Read the config again; a bad one changes nothing
    #[command(after_help = examples!("dogwatch doctor && dogwatch reload"))]
    Reload,

    /// Show each agent's verdict
    #[command(after_help = examples!(
        "dogwatch status",
        "dogwatch status --json | jq '.agents[].verdict'",
    ))]
    Status(StatusArgs),

    /// List the open pauses
    #[command(after_help = examples!("dogwatch pauses --all"))]
    Pauses(PausesArgs),

    /// List the findings queue
    #[command(after_help = examples!("dogwatch findings --json"))]
    Findings(FormatArgs),

    /// Show each budget's headroom
    #[command(after_help = examples!("dogwatch budget"))]
    Budget(FormatArgs),

    /// List the live and the latest runs
    #[command(after_help = examples!("dogwatch runs"))]
    Runs(FormatArgs),

    /// Answer a pause with yes
    #[command(after_help = examples!(
        "dogwatch resume 7",
        r#"dogwatch resume 7 --input '{"command":"git push -n"}'"#,
    ))]
    Resume(ResumeArgs),

    /// Answer a pause with no
    #[command(after_help = examples!(r#"dogwatch cancel 7 --note "use the staging branch""#))]
    Cancel(AnswerArgs),

    /// List, add or remove the standing rules that answer pauses for you
    #[command(after_help = examples!(
        "dogwatch rules",
        r#"dogwatch rules add --command "cargo test" --dry-run"#,
        "dogwatch rules remove 3",
    ))]
    Rules(RulesArgs),

    /// Raise a pause from a script, and wait; exit 0 only if it is resumed
    #[command(after_help = examples!(
        r#"dogwatch ask "Deploy?" --timeout 1h && ./deploy.sh"#,
        r#"env=$(dogwatch ask "Where?" --option staging --option live)"#,
    ))]
    Ask(AskArgs),

    /// Record one event, or each line of stdin
    #[command(after_help = examples!(
        r#"dogwatch emit --agent etl '{"type":"metric","name":"rows","add":120}'"#,
        "./agent | dogwatch emit --agent etl",
    ))]
    Emit(EmitArgs),

    /// Run an agent, from its first prompt
    #[command(after_help = examples!("dogwatch start coder", "dogwatch start night --fresh"))]
    Start(StartArgs),

    /// End an agent's run, and start no more
    #[command(after_help = examples!("dogwatch stop coder"))]
    Stop(AgentArgs),

    /// Freeze an agent
    #[command(after_help = examples!("dogwatch hold coder"))]
    Hold(AgentArgs),

    /// Unfreeze an agent
    #[command(after_help = examples!("dogwatch release coder"))]
    Release(AgentArgs),

    /// Tick a work loop now
    #[command(after_help = examples!("dogwatch tick tutor"))]
    Tick(AgentArgs),

    /// Drop an agent from the list
    #[command(after_help = examples!("dogwatch forget claude-2"))]
    Forget(AgentArgs),

    /// Send an agent an instruction; one whose process has gone goes on with its session
    #[command(after_help = examples!(r#"dogwatch say coder "leave the lock file alone""#))]
    Say(SayArgs),

    /// End an agent's turn, and keep the conversation
    #[command(after_help = examples!(r#"dogwatch interrupt coder && dogwatch say coder "try the other branch""#))]
    Interrupt(AgentArgs),

    /// Open an agent's session in its own terminal program, and take it back on exit
    #[command(after_help = examples!("dogwatch attach coder"))]
    Attach(AttachArgs),

    /// Queue findings again
    #[command(after_help = examples!("dogwatch retry tutor review-07 review-08"))]
    Retry(RetryArgs),

    /// Take a finding out of the queue
    #[command(after_help = examples!("dogwatch dismiss tutor review-07"))]
    Dismiss(FindingArgs),

    /// Print an agent's stderr
    #[command(after_help = examples!("dogwatch tail coder -n 20 -f"))]
    Tail(TailArgs),

    /// Show what an agent changed, committed or not
    #[command(after_help = examples!(
        "dogwatch diff coder",
        "dogwatch diff coder --since 12h --stat",
        "dogwatch diff coder --run 7 | git apply --reverse",
    ))]
    Diff(DiffArgs),

    /// Print the log as JSON Lines
    #[command(after_help = examples!(
        "dogwatch events --agent coder --since 2h",
        r#"dogwatch events -f | jq 'select(.type == "pause")'"#,
    ))]
    Events(EventsArgs),

    /// Print today's report in Markdown
    #[command(after_help = examples!(
        "dogwatch report --date 2026-03-01",
        "dogwatch report --since 7d --json",
    ))]
    Report(ReportArgs),

    /// Show the tokens and dollars in the logs of Claude Code, Codex, Gemini CLI and Pi
    #[command(after_help = examples!(
        "dogwatch usage --since 7d",
        "dogwatch usage --by project --since 2026-03-01",
        r#"dogwatch usage --json | jq '.[] | select(.program == "codex")'"#,
    ))]
    Usage(UsageArgs),

    /// Show an agent's verdict, with its evidence
    #[command(after_help = examples!("dogwatch explain tutor"))]
    Explain(AgentArgs),

    /// Look for faults in the set-up, without running anything
    #[command(after_help = examples!("dogwatch doctor --config night.toml"))]
    Doctor(FormatArgs),

    /// Send a test notice, and show the reply
    #[command(after_help = examples!("dogwatch notify --test", "dogwatch notify --test --report"))]
    Notify(NotifyArgs),

    /// Judge a repository's history or a log by today's rules, on its own clock
    #[command(after_help = examples!(
        "dogwatch replay ~/app --since 30d",
        "dogwatch events | dogwatch replay - --json",
        "dogwatch replay ~/.claude/projects --since 7d",
        "dogwatch replay stream.jsonl --protocol claude",
    ))]
    Replay(ReplayArgs),

    /// Write a commented starter config, or one for an existing system
    #[command(after_help = examples!("dogwatch init", "dogwatch init --print > night.toml", "dogwatch init --from ~/app"))]
    Init(InitArgs),

    /// Print shell completions
    #[command(after_help = examples!("dogwatch completions zsh > ~/.zfunc/_dogwatch"))]
    Completions { shell: Shell },

    /// Print the man page
    #[command(after_help = examples!("dogwatch man | man -l -"))]
    Man,

    /// Print the config's JSON Schema
    #[command(after_help = examples!("dogwatch schema > dogwatch.schema.json"))]
    Schema,

    /// Bring the prompts and steps of Claude Code, in your own terminal, to the console
    #[command(after_help = examples!("dogwatch hook claude --print-settings"))]
    Hook(HookArgs),
}

#[derive(Args)]
pub struct ConsoleArgs {
    /// Open the console on this agent
    #[arg(long)]
    pub agent: Option<String>,

    /// Start nothing and answer nothing
    #[arg(long)]
    pub read_only: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Places")]
pub struct PlaceArgs {
    /// The config [default: $XDG_CONFIG_HOME/dogwatch/dogwatch.toml]
    #[arg(long, global = true, value_name = "FILE")]
    #[arg(env = "DOGWATCH_CONFIG", hide_env_values = true)]
    pub config: Option<String>,

    /// The state folder [default: $XDG_STATE_HOME/dogwatch]
    #[arg(long, global = true, value_name = "DIR")]
    #[arg(env = "DOGWATCH_STATE_DIR", hide_env_values = true)]
    pub state_dir: Option<String>,

    /// Work on every host of the fleet at this NATS server
    #[arg(long, global = true, value_name = "URL")]
    #[arg(env = FLEET_VARIABLE, hide_env_values = true)]
    pub fleet: Option<String>,

    /// The fleet's token
    #[arg(long, global = true, value_name = "TOKEN", hide_short_help = true)]
    #[arg(env = "DOGWATCH_FLEET_TOKEN", hide_env_values = true)]
    pub fleet_token: Option<String>,

    /// A NATS creds file
    #[arg(long, global = true, value_name = "FILE", hide_short_help = true)]
    #[arg(env = "DOGWATCH_FLEET_CREDENTIALS")]
    pub fleet_credentials: Option<PathBuf>,

    /// The certificate that the fleet's server must be signed by
    #[arg(long, global = true, value_name = "FILE", hide_short_help = true)]
    #[arg(env = "DOGWATCH_FLEET_TLS_CA")]
    pub fleet_tls_ca: Option<PathBuf>,

    /// A client certificate for the fleet
    #[arg(long, global = true, value_name = "FILE", hide_short_help = true)]
    #[arg(env = "DOGWATCH_FLEET_TLS_CERT", requires = "fleet_tls_key")]
    pub fleet_tls_cert: Option<PathBuf>,

    /// That certificate's key
    #[arg(long, global = true, value_name = "FILE", hide_short_help = true)]
    #[arg(env = "DOGWATCH_FLEET_TLS_KEY", requires = "fleet_tls_cert")]
    pub fleet_tls_key: Option<PathBuf>,
}

#[derive(Args)]
pub struct FormatArgs {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct RunArgs {
    #[arg(default_value = "native", value_parser = protocol_parser())]
    pub protocol: Protocol,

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
pub struct RulesArgs {
    #[command(subcommand)]
    pub command: Option<RulesCommand>,

    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Subcommand)]
pub enum RulesCommand {
    /// Say what a rule would have done to last week's pauses, and add it
    #[command(after_help = examples!(
        r#"dogwatch rules add --command "cargo test" --dry-run"#,
        r#"dogwatch rules add --edit "src/**" --agent coder --until 8h"#,
        r#"dogwatch rules add --command "git push" --cancel"#,
    ))]
    Add(AddRuleArgs),

    /// Remove a rule that was added
    #[command(after_help = examples!("dogwatch rules remove 3"))]
    Remove {
        /// Its number, from `dogwatch rules`
        id: String,
    },
}

#[derive(Args)]
pub struct AddRuleArgs {
    #[command(flatten)]
    pub subject: RuleSubjectArgs,

    /// Cancel such pauses, and do not resume them
    #[arg(long)]
    pub cancel: bool,

    /// Only for this agent; it may be repeated [default: all that dogwatch starts]
    #[arg(long = "agent", value_name = "AGENT", value_parser = parse_name)]
    pub agents: Vec<String>,

    /// When it ends: a time, the start of a date, or how long from now [default: never]
    #[arg(long, value_name = "T")]
    pub until: Option<String>,

    /// Only say what it would have done
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct RuleSubjectArgs {
    /// A command's leading words
    #[arg(long, value_name = "WORDS")]
    pub command: Option<String>,

    /// Files to edit, from the agent's folder
    #[arg(long, value_name = "GLOB")]
    pub edit: Option<String>,

    /// A tool that neither runs commands nor edits
    #[arg(long, value_name = "NAME")]
    pub tool: Option<String>,
}

#[derive(Args)]
pub struct NotifyArgs {
    /// Send it as the config says, with no supervisor; exit 1 if it fails
    #[arg(long, required = true)]
    pub test: bool,

    /// Send it to the report's url instead
    #[arg(long)]
    pub report: bool,
}

#[derive(Args)]
pub struct UpArgs {
    /// Stay in the foreground, as under systemd or launchd
    #[arg(long)]
    pub foreground: bool,
}

#[derive(Args)]
pub struct StatusArgs {
    #[command(flatten)]
    pub format: FormatArgs,

    /// Exit 1 if a verdict needs attention or a check fails
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
pub struct PausesArgs {
    #[command(flatten)]
    pub format: FormatArgs,

    /// Closed ones too
    #[arg(long)]
    pub all: bool,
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
pub struct ResumeArgs {
    #[command(flatten)]
    pub answer: AnswerArgs,

    /// One of the pause's options; repeat it where the pause takes several
    #[arg(long, allow_hyphen_values = true)]
    pub option: Vec<String>,

    /// The pause's input, edited
    #[arg(long, value_name = "JSON", value_parser = parse_json)]
    pub input: Option<Value>,
}

#[derive(Args)]
pub struct AskArgs {
    pub message: String,

    /// Who is asking
    #[arg(long, env = "DOGWATCH_AGENT", default_value = "ask", value_parser = parse_name)]
    pub agent: String,

    /// Shown under the message, such as a command or a diff
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub detail: Option<String>,

    /// A choice to offer
    #[arg(long)]
    pub option: Vec<String>,

    /// Cancel it after this long, such as 30m
    #[arg(long, value_parser = parse_span)]
    pub timeout: Option<Span>,

    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Args)]
pub struct EmitArgs {
    /// Whose events they are, unless they say
    #[arg(long, env = "DOGWATCH_AGENT", default_value = "emit", value_parser = parse_name)]
    pub agent: String,

    pub json: Option<String>,
}

#[derive(Args)]
pub struct AgentArgs {
    pub agent: String,
}

#[derive(Args)]
pub struct StartArgs {
    pub agent: String,

    /// Begin a new session, even if it keeps one for all its runs
    #[arg(long)]
    pub fresh: bool,
}

#[derive(Args)]
pub struct AttachArgs {
    pub agent: String,

    /// End its turn, if it is in one, without asking
    #[arg(short, long)]
    pub yes: bool,
}

#[derive(Args)]
pub struct SayArgs {
    pub agent: String,

    #[arg(allow_hyphen_values = true)]
    pub text: String,
}

#[derive(Args)]
pub struct FindingArgs {
    pub agent: String,
    pub finding: String,
}

#[derive(Args)]
pub struct RetryArgs {
    pub agent: String,

    #[arg(required = true, value_name = "FINDING")]
    pub findings: Vec<String>,
}

#[derive(Args)]
pub struct TailArgs {
    pub agent: String,

    /// How many lines
    #[arg(short = 'n', long, default_value_t = 100)]
    pub lines: usize,

    /// Keep printing what comes
    #[arg(short, long)]
    pub follow: bool,

    /// One run's, by its id
    #[arg(long, conflicts_with = "follow")]
    pub run: Option<RunId>,
}

#[derive(Args)]
pub struct DiffArgs {
    pub agent: String,

    /// One run's, by its id
    #[arg(long, value_name = "ID", conflicts_with = "since")]
    pub run: Option<RunId>,

    /// A time, a date, or how long ago [default: the start of today]
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,

    /// Only each file's count of lines
    #[arg(long)]
    pub stat: bool,
}

#[derive(Args)]
pub struct EventsArgs {
    /// Only this agent's
    #[arg(long)]
    pub agent: Option<String>,

    /// A time, a date, or how long ago
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,

    /// Keep printing what comes
    #[arg(short, long)]
    pub follow: bool,
}

#[derive(Args)]
pub struct UsageArgs {
    #[command(flatten)]
    pub format: FormatArgs,

    /// A time, a date, or how long ago [default: all that the logs have]
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,

    /// One row for each of these [default: day; in JSON, all four together]
    #[arg(long, value_name = "GROUP", value_parser = grouping_parser())]
    pub by: Option<Grouping>,
}

#[derive(Args)]
pub struct ReportArgs {
    #[command(flatten)]
    pub format: FormatArgs,

    /// That day's
    #[arg(long, value_name = "YYYY-MM-DD", conflicts_with = "since", value_parser = parse_date)]
    pub date: Option<NaiveDate>,

    /// A time, a date, or how long ago
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
}

#[derive(Args)]
pub struct ReplayArgs {
    /// A git repository or a folder in one, a log, a folder of agent programs' own logs, or - for stdin
    #[arg(value_name = "REPO|FILE")]
    pub file: PathBuf,

    #[arg(long, default_value = "native", value_parser = protocol_parser())]
    pub protocol: Protocol,

    /// A jq filter that turns each line of a log into any number of events
    #[arg(long, value_name = "FILTER", allow_hyphen_values = true)]
    pub jq: Option<String>,

    /// Begin at this time, and not at the first commit or event
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,

    /// Stop at this time, and not at the last commit or event
    #[arg(long, value_name = "TIME")]
    pub at: Option<String>,

    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Args)]
pub struct InitArgs {
    /// Draft a config that watches the system in this folder, by its task file and log
    #[arg(long, value_name = "FOLDER")]
    pub from: Option<PathBuf>,

    /// Print it, and write nothing
    #[arg(long)]
    pub print: bool,
}

#[derive(Args)]
pub struct HookArgs {
    #[arg(value_parser = ["claude"])]
    pub program: String,

    /// Print what to add to Claude Code's settings
    #[arg(long)]
    pub print_settings: bool,

    /// The session's name in the console [default: claude-FOLDER, numbered if that is taken]
    #[arg(long, env = "DOGWATCH_AGENT", value_parser = parse_name)]
    pub agent: Option<String>,
}
