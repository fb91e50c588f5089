//! Every command, with its summary and its examples.

use clap::Subcommand;
use clap_complete::Shell;

use super::examples::examples;
use super::history::{ReplayArgs, UsageArgs};
use super::pauses::{AnswerArgs, PausesArgs, ResumeArgs};
use super::reading::{DiffArgs, EventsArgs, ReportArgs, StatusArgs, TailArgs};
use super::rules::RulesArgs;
use super::scripts::{AskArgs, EmitArgs, HookArgs};
use super::setup::{InitArgs, NotifyArgs};
use super::shared::{AgentArgs, FormatArgs};
use super::starting::{DiscoverArgs, ExecArgs, RunArgs, UpArgs, WatchArgs};
use super::steering::{AttachArgs, FindingArgs, RetryArgs, SayArgs, StartArgs};

// Only the command that is given has its arguments built.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum CliCommand {
    /// Open the console on a throw-away set of agents
    #[command(after_help = examples!("dogwatch demo"))]
    Demo,

    /// List your own Claude Code, Codex, Gemini CLI and Pi sessions
    #[command(after_help = examples!("dogwatch discover", "dogwatch discover --off"))]
    Discover(DiscoverArgs),

    /// Supervise one more agent, in this folder and environment
    #[command(after_help = examples!(
        r#"dogwatch run claude "fix the tests""#,
        "dogwatch run -- python agent.py",
        r#"dogwatch run codex "add a test" --wait"#,
        "git diff | dogwatch run claude --prompt-file - --timeout 10m --wait",
        r#"dogwatch run claude --prompt-file PROMPT.md --until "cargo test" --budget 20"#,
        r#"dogwatch run codex "go on" --session 0199c3e1-5b0e-7c42-9d1a-6f2e8b7a4c30"#,
    ))]
    Run(RunArgs),

    /// Write a commented starter config, or one for an existing system
    #[command(after_help = examples!("dogwatch init", "dogwatch init --print > night.toml", "dogwatch init --from ~/app"))]
    Init(InitArgs),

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

    /// Subscribe to a WebSocket, server-sent events or a file
    #[command(after_help = examples!(
        "dogwatch watch events.jsonl",
        "dogwatch watch wss://example.com/ws --header 'Authorization: Bearer ${TOKEN}'",
        r#"dogwatch watch ws://localhost:8000 --say-frame '{"task":"{text}"}' --say "go""#,
        r#"dogwatch watch jobs.jsonl --jq '{type: "metric", name: "jobs", value: .done}'"#,
    ))]
    Watch(Box<WatchArgs>),

    /// Run a command unchanged, and watch it if a supervisor is up
    #[command(after_help = examples!(
        "dogwatch exec -- ./nightly.sh",
        "dogwatch exec --agent tutor --timeout 10m -- python3 tick.py",
    ))]
    Exec(ExecArgs),

    /// Show each agent's verdict
    #[command(after_help = examples!(
        "dogwatch status",
        "dogwatch status --json | jq '.agents[].verdict'",
    ))]
    Status(StatusArgs),

    /// Show an agent's verdict, with its evidence
    #[command(after_help = examples!("dogwatch explain tutor"))]
    Explain(AgentArgs),

    /// Print today's report in Markdown
    #[command(after_help = examples!(
        "dogwatch report --date 2026-03-01",
        "dogwatch report --since 7d --json",
    ))]
    Report(ReportArgs),

    /// Show what an agent changed, committed or not
    #[command(after_help = examples!(
        "dogwatch diff coder",
        "dogwatch diff coder --since 12h --stat",
        "dogwatch diff coder --run 7 | git apply --reverse",
    ))]
    Diff(DiffArgs),

    /// Print an agent's stderr
    #[command(after_help = examples!("dogwatch tail coder -n 20 -f"))]
    Tail(TailArgs),

    /// List the live and the latest runs
    #[command(after_help = examples!("dogwatch runs"))]
    Runs(FormatArgs),

    /// List the findings queue
    #[command(after_help = examples!("dogwatch findings --json"))]
    Findings(FormatArgs),

    /// Show each budget's headroom
    #[command(after_help = examples!("dogwatch budget"))]
    Budget(FormatArgs),

    /// Print the log as JSON Lines
    #[command(after_help = examples!(
        "dogwatch events --agent coder --since 2h",
        r#"dogwatch events -f | jq 'select(.type == "pause")'"#,
    ))]
    Events(EventsArgs),

    /// List the open pauses
    #[command(after_help = examples!("dogwatch pauses --all"))]
    Pauses(PausesArgs),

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

    /// Send an agent a prompt, reopening its session if it has closed
    #[command(after_help = examples!(r#"dogwatch say coder "leave the lock file alone""#))]
    Say(SayArgs),

    /// End an agent's turn, and keep its session
    #[command(after_help = examples!(r#"dogwatch interrupt coder && dogwatch say coder "try the other branch""#))]
    Interrupt(AgentArgs),

    /// Take over an agent's session in its own program, until you exit
    #[command(after_help = examples!("dogwatch attach coder"))]
    Attach(AttachArgs),

    /// Start an agent, from its first prompt
    #[command(after_help = examples!("dogwatch start coder", "dogwatch start night --fresh"))]
    Start(StartArgs),

    /// End an agent's run, and start no more
    #[command(after_help = examples!("dogwatch stop coder"))]
    Stop(AgentArgs),

    /// Freeze an agent's processes and schedule
    #[command(after_help = examples!("dogwatch hold coder"))]
    Hold(AgentArgs),

    /// Let a held agent go on
    #[command(after_help = examples!("dogwatch release coder"))]
    Release(AgentArgs),

    /// Tick a work loop now
    #[command(after_help = examples!("dogwatch tick tutor"))]
    Tick(AgentArgs),

    /// Queue findings again
    #[command(after_help = examples!("dogwatch retry tutor review-07 review-08"))]
    Retry(RetryArgs),

    /// Take a finding out of the queue
    #[command(after_help = examples!("dogwatch dismiss tutor review-07"))]
    Dismiss(FindingArgs),

    /// Drop an agent from the list
    #[command(after_help = examples!("dogwatch forget claude-2"))]
    Forget(AgentArgs),

    /// Find the verdicts in a repository's history or a log
    #[command(after_help = examples!(
        "dogwatch replay ~/app --since 30d",
        "dogwatch events | dogwatch replay - --json",
        "dogwatch replay ~/.claude/projects --since 7d",
        "dogwatch replay stream.jsonl --protocol claude",
    ))]
    Replay(ReplayArgs),

    /// Add up what Claude Code, Codex, Gemini CLI and Pi have spent
    #[command(after_help = examples!(
        "dogwatch usage --since 7d",
        "dogwatch usage --by project --since 2026-03-01",
        r#"dogwatch usage --json | jq '.[] | select(.program == "codex")'"#,
    ))]
    Usage(UsageArgs),

    /// Raise a pause and wait; exit 0 only if it is resumed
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

    /// Show your own Claude Code's permission requests and steps
    #[command(after_help = examples!("dogwatch hook claude --print-settings"))]
    Hook(HookArgs),

    /// Look for problems in the set-up, without running anything
    #[command(after_help = examples!("dogwatch doctor --config night.toml"))]
    Doctor(FormatArgs),

    /// Send a test notice, and show the reply
    #[command(after_help = examples!("dogwatch notify --test", "dogwatch notify --test --report"))]
    Notify(NotifyArgs),

    /// Print the config's JSON Schema
    #[command(after_help = examples!("dogwatch schema > dogwatch.schema.json"))]
    Schema,

    /// Print shell completions
    #[command(after_help = examples!("dogwatch completions zsh > ~/.zfunc/_dogwatch"))]
    Completions { shell: Shell },

    /// Print the man page
    #[command(after_help = examples!("dogwatch man | man -l -"))]
    Man,
}
