//! The tables of the file. Every doc comment below is a description in the JSON Schema, and every `rename` a name there.
//!
//! The keys that agents, scanners and actions share are in `macros.rs`.

use super::macros::{table, table_with_settings, table_with_task};
use super::ordered::Ordered;
use super::values::{
    CommandValue, CostValue, CountValue, DurationValue, FrameValue, KeysValue, MomentValue,
    NumberValue, QuantityValue, SizeValue, TextValue, TimeOfDayValue,
};
use crate::config::spec::console::ConsoleOptions;
use crate::config::spec::notify::NoticeFormat;
use crate::config::spec::session::SessionUse;
use crate::config::spec::settings::Restart;
use crate::model::{Better, BreakKind, Protocol};

table! {
    /// The dogwatch config file.
    #[schemars(title = "dogwatch.toml")]
    ConfigFile {
        /// An IANA zone such as "Asia/Shanghai". Default: the system's.
        timezone: String,
        /// When a day begins, for deltas and `per_day`. Default: "00:00".
        day_starts: TimeOfDayValue,
        /// How long events, runs, pauses and the data for `diff` are kept. Daily totals never expire. Default: 30d.
        retention: DurationValue,
        /// Variables to mask, beside those named like keys, tokens and passwords.
        secrets: Vec<String>,
        /// Whether to list your other agent sessions, as `dogwatch discover` does. Default: false.
        discover: bool,
        report: ReportTable,
        notify: NotifyTable,
        budgets: Ordered<BudgetTable>,
        /// By model id, laid over the built-in table.
        prices: Ordered<PriceTable>,
        agents: Ordered<AgentTable>,
        checks: Ordered<CheckTable>,
        /// Standing answers to pauses.
        rules: Vec<RuleTable>,
        console: ConsoleOptions,
        /// Keys for the console's commands, such as `resume = "y"`.
        keys: Ordered<KeysValue>,
        fleet: FleetTable,
        prometheus: PrometheusTable,
    }
}

// The settings alone, taken out of an agent, a scanner or an action. It is no table of the file.
table_with_settings! {
    SettingsTable {}
}

table_with_settings! {
    /// A command that prints findings: JSON lines, or one array.
    #[serde(rename = "Scanner")]
    ScannerTable {
        command: CommandValue,
        /// A jq filter that turns each JSON value of its output into any number of findings.
        jq: String,
    }
}

// An action. An agent that is one process has the same keys, and is resolved as one of these.
table_with_task! {
    /// What is done about a finding. `{id}`, `{target}` and `{title}` fill in arrays and prompts.
    #[serde(rename = "Action")]
    TaskTable {}
}

table_with_task! {
    /// A process, a subscription, a work loop, or a system that is watched by its files.
    #[serde(rename = "Agent")]
    AgentTable {
        /// A file of events to follow.
        file: String,
        /// Where the answers to an event stream's pauses are POSTed.
        answer_url: String,
        resume_frame: FrameValue,
        cancel_frame: FrameValue,
        say_frame: FrameValue,
        /// Sent on every connect.
        hello_frame: FrameValue,
        every: DurationValue,
        /// Five fields, or six with seconds first, in `timezone`.
        cron: String,
        /// Tried after each run: exit 0 ends the loop.
        until: CommandValue,
        max_runs: CountValue,
        /// Files whose change pauses the agent before its next run.
        pin: Vec<String>,
        /// "same": each run goes on with the last one's session. Default: "fresh".
        session: SessionUse,
        /// The same session goes on by itself when a rate "limit" lifts, or at the "restart" after a crash or `down`.
        continue_after: Vec<BreakKind>,
        reserve: ReserveTable,
        scanners: Ordered<ScannerTable>,
        actions: Ordered<TaskTable>,
        metrics: Ordered<MetricTable>,
        progress: ProgressTable,
        /// A checklist or a JSON task list. Its open tasks are findings, and `tasks done` is a metric.
        tasks: String,
        documents: Vec<DocumentTable>,
        /// A plain-text log, followed into the tail and searched for errors that keep coming.
        log: String,
    }
}

table! {
    /// A JSON file that the agent rewrites whole. It is read at start, and whenever it changes.
    #[serde(rename = "Document")]
    DocumentTable {
        file: String,
        /// A jq filter that makes native events of it. Default: it holds native events.
        jq: String,
    }
}

table! {
    /// Which files are the agent's work, where it has no metric. Globs from `cwd`, as in .gitignore.
    #[serde(rename = "Progress")]
    ProgressTable {
        /// Any change to these is new work.
        count: Vec<String>,
        /// No change to these is. This wins over `count`.
        ignore: Vec<String>,
    }
}

table! {
    /// The percent of a plan's window that is left for you. No run starts inside it.
    #[serde(rename = "Reserve")]
    ReserveTable {
        five_hour: QuantityValue,
        week: QuantityValue,
    }
}

table! {
    /// When dogwatch itself pauses the agent.
    #[serde(rename = "PauseAfter")]
    PauseAfterTable {
        /// Failed runs in a row. Default: 3; 0 is never.
        failures: CountValue,
        /// The running time of one run.
        time: DurationValue,
        /// A step loop.
        r#loop: bool,
    }
}

table! {
    /// Dollars per million tokens, by which spend is estimated until the agent reports dollars.
    #[serde(rename = "Price")]
    PriceTable {
        input: QuantityValue,
        /// Default: the price of `input`.
        cached: QuantityValue,
        output: QuantityValue,
        /// Input that is cached for five minutes. Default: 1.25 times `input`.
        cache_write: QuantityValue,
        /// Input that is cached for an hour. Default: twice `input`.
        cache_write_1h: QuantityValue,
    }
}

table! {
    #[serde(rename = "Metric")]
    MetricTable {
        /// A JSON file.
        file: String,
        /// A JSON Pointer into the file. An array or object counts its entries.
        pointer: String,
        /// Prints a number.
        command: CommandValue,
        goal: NumberValue,
        better: Better,
    }
}

table! {
    #[serde(rename = "Budget")]
    BudgetTable {
        /// usd, tokens or any word. Default: usd.
        unit: String,
        /// The last 60 minutes.
        per_hour: QuantityValue,
        per_day: QuantityValue,
        per_month: QuantityValue,
        per_run: QuantityValue,
    }
}

table! {
    /// A standing answer. It takes one of `command`, `edit` and `tool`.
    #[serde(rename = "Rule")]
    RuleTable {
        /// "resume" or "cancel". A cancel beats a resume.
        decision: String,
        /// A command's leading words, such as "cargo test".
        command: String,
        /// A glob of files, from the agent's folder, such as "src/**".
        edit: String,
        /// A tool's name, such as "WebFetch".
        tool: String,
        /// Default: all that dogwatch starts.
        agents: Vec<String>,
        /// When it ends. Default: never.
        until: MomentValue,
    }
}

table! {
    #[serde(rename = "Check")]
    CheckTable {
        url: String,
        headers: Ordered<TextValue>,
        command: CommandValue,
        cwd: String,
        env: Ordered<TextValue>,
        /// Default: 10s.
        timeout: DurationValue,
        /// Default: 1m.
        every: DurationValue,
        /// The agent whose verdict it bears on.
        agent: String,
        /// Run when the check fails. What it starts is left running.
        heal: CommandValue,
    }
}

table! {
    #[serde(rename = "Report")]
    ReportTable {
        at: TimeOfDayValue,
        /// Gets the Markdown on stdin.
        command: CommandValue,
        /// Gets the report in a POST. `${VAR}` expands.
        url: String,
        headers: Ordered<TextValue>,
        /// The service that `url` belongs to. Default: "json".
        format: NoticeFormat,
    }
}

table! {
    /// Told of new pauses and changed verdicts, as JSON on stdin or in a POST.
    #[serde(rename = "Notify")]
    NotifyTable {
        command: CommandValue,
        url: String,
        headers: Ordered<TextValue>,
        /// The service that `url` belongs to. Default: "json".
        format: NoticeFormat,
        /// A second ntfy topic. It gives pauses Resume and Cancel buttons, which post there.
        reply_url: String,
        /// A pause is told of only once it has waited this long. Default: at once.
        after: DurationValue,
    }
}

table! {
    /// Joins this host to a fleet on NATS JetStream.
    #[serde(rename = "Fleet")]
    FleetTable {
        /// One or more servers, separated by commas. `${VAR}` expands.
        url: String,
        /// Default: the host name.
        host: String,
        /// `${VAR}` expands.
        token: String,
        /// A NATS creds file.
        credentials: String,
        /// A PEM file of certificate authorities to trust.
        tls_ca: String,
        tls_cert: String,
        tls_key: String,
        /// Copies of the event log. Default: 1.
        replicas: CountValue,
        /// Whether the fleet may answer and command this host's agents.
        control: bool,
    }
}

table! {
    #[serde(rename = "Prometheus")]
    PrometheusTable {
        /// Such as "127.0.0.1:9464".
        listen: String,
    }
}
