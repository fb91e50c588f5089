//! The file as it is written. The doc comments here are the descriptions in the JSON Schema.

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::*;
use super::{ConsoleOptions, Restart};
use crate::model::{Better, Protocol};

/// Declares a table in which every key is optional and no other key is allowed.
macro_rules! table {
    ($(#[$meta:meta])* $name:ident { $($(#[$each:meta])* $key:ident: $type:ty,)* }) => {
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
        $(#[$meta])*
        #[serde(deny_unknown_fields, expecting = "a table")]
        pub struct $name {
            $($(#[$each])* pub $key: Option<$type>,)*
        }
    };
}

/// Declares a table with the keys given, and the settings that scanners and actions inherit.
/// Serde's `flatten` would lose the unknown-key check and its line numbers.
macro_rules! with_settings {
    ($(#[$meta:meta])* $name:ident { $($own:tt)* }) => {
        with_settings! { @all $(#[$meta])* $name { $($own)* }
            /// The folder to run in. Default: the config's folder.
            cwd: String,
            /// Variables to add. `${VAR}` expands.
            env: Ordered<Text>,
            /// The longest a run may take, not counting time paused, held or asleep.
            timeout: Duration,
            /// From a result to TERM. Default: 10s.
            linger: Duration,
            /// From TERM to KILL. Default: 5s.
            grace: Duration,
            /// The longest line or message. Default: 16MiB.
            max_frame: Size,
            /// All the output of one run. Default: 1GiB with a timeout, else no limit.
            max_output: Size,
            /// What is kept of a run's stderr. Default: 256KiB.
            max_tail: Size,
            restart: Restart,
            /// An unanswered pause is cancelled after this long.
            pause_timeout: Duration,
            pause_after: PauseAfter,
            /// The budgets that its runs draw on.
            budgets: Vec<String>,
            /// Reserved before each run: a table by unit, or a number in the budgets' one unit.
            cost: CostValue,
            price: Price,
            /// Actions for each tick. Default: 1.
            per_tick: Count,
            /// The rest that a finding gets once done or reported. Default: 24h.
            cooldown: Duration,
            /// The wait after a failure, which doubles to 1h. Default: 1m.
            backoff: Duration,
            /// Failures before a finding is parked. Default: 5.
            max_attempts: Count,
            /// Whether an action cut off by a crash may be run again unasked.
            idempotent: bool,
            /// Work with no outcome for this long is spinning. Default: 4h.
            spin_after: Duration,
            /// A run that sends nothing for this long is stalled. Default: 15m.
            silent_after: Duration,
            /// The agent is overdue when nothing comes for this long.
            expect_every: Duration,
            /// The agent only promises to report.
            audit: bool,
        }
    };
    (@all $(#[$meta:meta])* $name:ident { $($own:tt)* } $($(#[$each:meta])* $key:ident: $type:ty,)*) => {
        table! { $(#[$meta])* $name { $($own)* $($(#[$each])* $key: $type,)* } }

        impl From<&$name> for Settings {
            fn from(table: &$name) -> Self {
                Self { $($key: Clone::clone(&table.$key),)* }
            }
        }
    };
}

/// Declares a table that also says what to run.
macro_rules! with_task {
    ($(#[$meta:meta])* $name:ident { $($own:tt)* }) => {
        with_task! { @all $(#[$meta])* $name { $($own)* }
            /// An array, or a string for `sh -c`. Default: the protocol's own command.
            command: CommandValue,
            /// Appended to the command.
            args: Vec<String>,
            protocol: Protocol,
            prompt: String,
            /// Read for each run.
            prompt_file: String,
            /// `ws(s)://` or `http(s)://`. `${VAR}` expands.
            url: String,
            /// `${VAR}` expands.
            headers: Ordered<Text>,
            /// The metric that a successful run should move.
            moves: String,
            /// Pause for the operator before each run.
            approve: bool,
            /// A non-zero exit refuses the run.
            before: CommandValue,
            /// A non-zero exit fails the run.
            after: CommandValue,
        }
    };
    (@all $(#[$meta:meta])* $name:ident { $($own:tt)* } $($(#[$each:meta])* $key:ident: $type:ty,)*) => {
        with_settings! { $(#[$meta])* $name { $($own)* $($(#[$each])* $key: $type,)* } }

        impl From<&$name> for Action {
            fn from(table: &$name) -> Self {
                Self { $($key: Clone::clone(&table.$key),)* ..Self::default() }
            }
        }
    };
}

table! {
    /// The dogwatch config file.
    #[schemars(title = "dogwatch.toml")]
    File {
        /// An IANA zone such as "Asia/Shanghai". Default: the system's.
        timezone: String,
        /// When a day begins, for deltas and `per_day`. Default: "00:00".
        day_starts: TimeOfDay,
        /// How long raw events are kept. Default: 30d.
        retention: Duration,
        /// Variables to mask, beside those named like keys, tokens and passwords.
        secrets: Vec<String>,
        report: Report,
        notify: Notify,
        budgets: Ordered<Budget>,
        agents: Ordered<Agent>,
        checks: Ordered<Check>,
        console: ConsoleOptions,
        /// Keys for the console's actions, such as `resume = "y"`.
        keys: Ordered<Keys>,
        fleet: Fleet,
        prometheus: Prometheus,
    }
}

with_settings! { Settings {} }

with_settings! {
    /// A command that prints findings: JSON lines, or one array.
    Scanner {
        command: CommandValue,
    }
}

with_task! {
    /// What is done about a finding. `{id}`, `{target}` and `{title}` fill in arrays and prompts.
    Action {}
}

with_task! {
    /// A process, a subscription, a work loop, or a set of metrics to watch.
    Agent {
        /// A file of events to follow.
        file: String,
        /// Where the answers to an event stream's pauses are POSTed.
        answer_url: String,
        resume_frame: Frame,
        cancel_frame: Frame,
        say_frame: Frame,
        /// Sent on every connect.
        hello_frame: Frame,
        every: Duration,
        /// Five fields, or six with seconds first, in `timezone`.
        cron: String,
        /// Tried after each run: exit 0 ends the loop.
        until: CommandValue,
        max_runs: Count,
        /// Files whose change pauses the agent before its next run.
        pin: Vec<String>,
        scanners: Ordered<Scanner>,
        actions: Ordered<Action>,
        metrics: Ordered<Metric>,
    }
}

table! {
    /// When dogwatch itself pauses the agent.
    PauseAfter {
        /// Failed runs in a row. Default: 3; 0 is never.
        failures: Count,
        /// The running time of one run.
        time: Duration,
        /// A step loop.
        r#loop: bool,
    }
}

table! {
    /// Dollars per million tokens, for an agent that reports only tokens.
    Price {
        input: Quantity,
        /// Default: the price of `input`.
        cached: Quantity,
        output: Quantity,
    }
}

table! {
    Metric {
        /// A JSON file.
        file: String,
        /// A JSON Pointer into the file. An array or object counts its entries.
        pointer: String,
        /// Prints a number.
        command: CommandValue,
        goal: Number,
        better: Better,
    }
}

table! {
    Budget {
        /// usd, tokens or any word. Default: usd.
        unit: String,
        /// The last 60 minutes.
        per_hour: Quantity,
        per_day: Quantity,
        per_month: Quantity,
        per_run: Quantity,
    }
}

table! {
    Check {
        url: String,
        headers: Ordered<Text>,
        command: CommandValue,
        cwd: String,
        env: Ordered<Text>,
        /// Default: 10s.
        timeout: Duration,
        /// Default: 1m.
        every: Duration,
        /// The agent whose verdict it bears on.
        agent: String,
        /// Run when the check fails. What it starts is left running.
        heal: CommandValue,
    }
}

table! {
    Report {
        at: TimeOfDay,
        /// Gets the Markdown on stdin.
        command: CommandValue,
    }
}

table! {
    /// Told of new pauses and changed verdicts, as JSON on stdin or in a POST.
    Notify {
        command: CommandValue,
        url: String,
        headers: Ordered<Text>,
    }
}

table! {
    /// Joins this host to a fleet on NATS JetStream.
    Fleet {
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
        replicas: Count,
        /// Whether the fleet may answer and command this host's agents.
        control: bool,
    }
}

table! {
    Prometheus {
        /// Such as "127.0.0.1:9464".
        listen: String,
    }
}
