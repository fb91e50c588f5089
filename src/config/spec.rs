//! A config with nothing left to look up.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use chrono::NaiveTime;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Command, Schedule};
use crate::model::{
    AgentName, Amount, Better, Calendar, Environment, Protocol, Span, Spend, Tokens, limits, named,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    pub path: Option<PathBuf>,
    pub folder: PathBuf,
    pub calendar: Calendar,
    pub retention: Span,
    pub secrets: Vec<String>,
    pub report_at: Option<NaiveTime>,
    pub report_command: Option<Task>,
    pub notify: Option<Task>,
    pub budgets: BTreeMap<String, Budget>,
    /// In the order of the file.
    pub agents: Vec<Arc<AgentSpec>>,
    pub checks: BTreeMap<String, Check>,
    pub console: ConsoleOptions,
    pub keys: BTreeMap<String, Vec<String>>,
    pub fleet: Option<Fleet>,
    pub prometheus: Option<std::net::SocketAddr>,
}

impl Config {
    pub fn agent(&self, name: &str) -> Option<&Arc<AgentSpec>> {
        self.agents.iter().find(|agent| agent.name == name)
    }

    /// Everything that is not an agent's, with its name.
    pub fn own_tasks(&self) -> impl Iterator<Item = (&'static str, &Task)> {
        let tasks = [
            ("[notify]", &self.notify),
            ("[report]", &self.report_command),
        ];
        tasks
            .into_iter()
            .filter_map(|(name, task)| Some((name, task.as_ref()?)))
    }
}

named! {
    BudgetWindow { Hour = "hour", Day = "day", Month = "month", Run = "run" }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Budget {
    pub unit: String,
    pub limits: BTreeMap<BudgetWindow, Amount>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AgentSpec {
    pub name: AgentName,
    pub kind: Kind,
    pub settings: Settings,
    pub schedule: Option<Schedule>,
    pub until: Option<Command>,
    pub max_runs: Option<u32>,
    pub pins: Vec<PathBuf>,
    pub metrics: BTreeMap<String, Metric>,
    /// Begun by `run`: its process stays open after a result, for `say`.
    pub conversation: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    Process(Box<Task>),
    Subscription(Box<Subscription>),
    Loop {
        scanners: BTreeMap<String, Task>,
        actions: BTreeMap<String, Task>,
    },
    /// Known only by its metrics, or by the events that name it.
    #[default]
    Observed,
}

impl AgentSpec {
    pub fn action(&self, name: &str) -> Option<&Task> {
        self.work()
            .find(|(action, _)| *action == Some(name))
            .map(|(_, task)| task)
    }

    /// The tasks that make runs: the agent's own, or its actions by name.
    pub fn work(&self) -> impl Iterator<Item = (Option<&str>, &Task)> {
        let (own, actions) = match &self.kind {
            Kind::Process(task) => (Some((None, &**task)), None),
            Kind::Loop { actions, .. } => (None, Some(actions)),
            _ => (None, None),
        };
        own.into_iter().chain(
            actions
                .into_iter()
                .flatten()
                .map(|(name, task)| (Some(name.as_str()), task)),
        )
    }

    pub fn scanners(&self) -> impl Iterator<Item = (&String, &Task)> {
        let scanners = if let Kind::Loop { scanners, .. } = &self.kind {
            Some(scanners)
        } else {
            None
        };
        scanners.into_iter().flatten()
    }

    pub fn subscription(&self) -> Option<&Subscription> {
        if let Kind::Subscription(subscription) = &self.kind {
            Some(subscription)
        } else {
            None
        }
    }

    /// The agent's settings, and those of its scanners and actions.
    pub fn all_settings(&self) -> impl Iterator<Item = &Settings> {
        let tasks = self
            .work()
            .map(|(_, task)| task)
            .chain(self.scanners().map(|(_, task)| task));
        std::iter::once(&self.settings).chain(tasks.map(|task| &task.settings))
    }

    pub fn budgets(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self
            .all_settings()
            .flat_map(|it| &it.budgets)
            .map(String::as_str)
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// Something that can be run.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub program: Program,
    pub protocol: Protocol,
    pub prompt: Option<Prompt>,
    pub settings: Settings,
    pub moves: Option<String>,
    pub approve: bool,
    pub before: Option<Command>,
    pub after: Option<Command>,
}

impl Task {
    pub fn new(program: Program, settings: Settings) -> Self {
        let protocol = Protocol::Native;
        Self {
            program,
            protocol,
            prompt: None,
            settings,
            moves: None,
            approve: false,
            before: None,
            after: None,
        }
    }

    /// Returns its `before` and `after` commands, where it has them.
    pub fn gates(&self) -> impl Iterator<Item = &Command> {
        self.before.iter().chain(&self.after)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Program {
    Command(Command),
    /// The protocol's own command, and arguments to append.
    Stock(Vec<String>),
    Http(Endpoint),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    Text(String),
    File(PathBuf),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Endpoint {
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// Variables that the URL or headers name and the environment lacks.
    pub unset: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Feed {
    WebSocket(Endpoint),
    EventStream(Endpoint),
    File(PathBuf),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Subscription {
    pub feed: Feed,
    pub protocol: Protocol,
    pub answer_url: Option<String>,
    pub frames: crate::protocol::Frames,
}

impl Subscription {
    pub fn endpoint(&self) -> Option<&Endpoint> {
        match &self.feed {
            Feed::WebSocket(endpoint) | Feed::EventStream(endpoint) => Some(endpoint),
            Feed::File(_) => None,
        }
    }

    pub fn has_way_back(&self) -> bool {
        crate::protocol::spec(self.protocol).listens()
            && (matches!(self.feed, Feed::WebSocket(_)) || self.answer_url.is_some())
    }
}

named! {
    #[derive(Default, JsonSchema)]
    Restart { #[default] Never = "never", OnFailure = "on-failure", Always = "always" }
}

/// An agent's settings, which its scanners and actions inherit.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub cwd: PathBuf,
    pub env: Environment,
    /// Variables that `env` names and the environment lacks.
    pub unset: Vec<String>,
    /// The environment of whoever ran `run`, in place of the supervisor's.
    pub base_env: Option<Arc<Environment>>,
    pub timeout: Option<Span>,
    pub linger: Span,
    pub grace: Span,
    pub max_frame: usize,
    pub max_output: Option<u64>,
    pub max_tail: usize,
    pub restart: Restart,
    pub pause_timeout: Option<Span>,
    pub pause_after: PauseAfter,
    pub budgets: Vec<String>,
    pub cost: Spend,
    pub price: Option<Price>,
    pub per_tick: u32,
    pub cooldown: Span,
    pub backoff: Span,
    pub max_attempts: u32,
    pub idempotent: bool,
    pub spin_after: Span,
    pub silent_after: Span,
    pub expect_every: Option<Span>,
    pub audit: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            cwd: PathBuf::new(),
            env: Environment::new(),
            unset: Vec::new(),
            base_env: None,
            timeout: None,
            linger: Span::seconds(10),
            grace: Span::seconds(5),
            max_frame: limits::DEFAULT_MAX_FRAME,
            max_output: None,
            max_tail: limits::DEFAULT_MAX_TAIL,
            restart: Restart::Never,
            pause_timeout: None,
            pause_after: PauseAfter {
                failures: Some(3),
                time: None,
                step_loop: false,
            },
            budgets: Vec::new(),
            cost: Spend::new(),
            price: None,
            per_tick: 1,
            cooldown: Span::hours(24),
            backoff: Span::minutes(1),
            max_attempts: 5,
            idempotent: false,
            spin_after: Span::hours(4),
            silent_after: Span::minutes(15),
            expect_every: None,
            audit: false,
        }
    }
}

impl Settings {
    pub fn output_limit(&self) -> Option<u64> {
        self.max_output.or(self.timeout.map(|_| 1 << 30))
    }

    /// The wait after this many failures in a row.
    pub fn backoff_after(&self, failures: u32) -> Span {
        let doubled = self
            .backoff
            .checked_mul(1 << failures.saturating_sub(1).min(30))
            .unwrap_or(Span::MAX);
        doubled.min(Span::hours(1).max(self.backoff))
    }

    /// For a gate, a metric or an `until`: the same place, and a scanner's time limit.
    pub fn for_helper(&self) -> Self {
        Self {
            timeout: Some(self.timeout.unwrap_or(Span::minutes(5))),
            ..self.clone()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PauseAfter {
    pub failures: Option<u32>,
    pub time: Option<Span>,
    pub step_loop: bool,
}

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Price {
    pub input: Amount,
    pub cached: Amount,
    pub output: Amount,
}

impl Price {
    pub fn of(&self, tokens: Tokens) -> Amount {
        self.input.per_million(tokens.input)
            + self.cached.per_million(tokens.cached)
            + self.output.per_million(tokens.output)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    pub source: MetricSource,
    pub goal: Option<Amount>,
    pub better: Option<Better>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MetricSource {
    File {
        path: PathBuf,
        pointer: String,
    },
    Command(Command),
    /// The agent's own `metric` events; the config only adds a goal.
    Events,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub task: Task,
    pub every: Span,
    pub agent: Option<AgentName>,
    pub heal: Option<Command>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ConsoleOptions {
    /// Click to select, and scroll with the wheel.
    pub mouse: bool,
    /// Draw with ASCII only. Default: when the locale is set and is not UTF-8.
    pub ascii: Option<bool>,
    /// Ring the bell, or notify through the terminal, when a pause opens.
    pub bell: bool,
}

impl Default for ConsoleOptions {
    fn default() -> Self {
        Self {
            mouse: false,
            ascii: None,
            bell: true,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fleet {
    pub server: FleetServer,
    pub host: Option<String>,
    pub replicas: usize,
    pub control: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FleetServer {
    pub url: String,
    pub token: Option<String>,
    pub credentials: Option<PathBuf>,
    pub tls_ca: Option<PathBuf>,
    /// A client certificate and its key.
    pub tls_identity: Option<(PathBuf, PathBuf)>,
}
