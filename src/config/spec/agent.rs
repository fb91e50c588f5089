//! An agent, whether the config, `run` or `watch` describes it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::budget::Budget;
use super::endpoint::Endpoint;
use super::files::WatchedFiles;
use super::filter::filter_of_flag;
use super::metric::Metric;
use super::progress::ProgressFiles;
use super::session::{Continuity, Reserve, SessionUse};
use super::settings::Settings;
use super::subscription::Subscription;
use super::task::{Program, Prompt, Task};
use crate::api::RunRequest;
use crate::config::command::Command;
use crate::config::context::Context;
use crate::config::schedule::Schedule;
use crate::model::{AgentName, Amount, BreakKind, Problem, Span, Watch, limits};
use crate::protocol;

#[derive(Clone, Debug, PartialEq)]
pub struct AgentSpec {
    pub name: AgentName,
    pub kind: Kind,
    pub settings: Settings,
    pub schedule: Option<Schedule>,
    /// Tried after each run. Its success ends the loop.
    pub until: Option<Command>,
    pub max_runs: Option<u32>,
    /// Files whose change pauses the agent before its next run.
    pub pins: Vec<PathBuf>,
    pub metrics: BTreeMap<String, Metric>,
    pub progress: ProgressFiles,
    pub files: WatchedFiles,
    /// Begun by `run`: its process stays open after a result, for `say`.
    pub conversation: bool,
    pub continuity: Continuity,
    pub reserve: Reserve,
    /// Begun by `run --budget`: the dollars for its whole life.
    pub budget: Option<Amount>,
}

/// What dogwatch does for an agent.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Runs it.
    Process(Box<Task>),
    /// Follows its events.
    Subscription(Box<Subscription>),
    /// Runs its scanners, and an action for each of their findings.
    Loop {
        scanners: BTreeMap<String, Task>,
        actions: BTreeMap<String, Task>,
    },
    /// Knows it only by its metrics and files, or by the events that name it.
    Observed,
}

impl AgentSpec {
    /// Returns an agent of which only the name is known.
    pub fn observed(name: &str) -> Self {
        Self {
            name: name.into(),
            kind: Kind::Observed,
            settings: Settings::default(),
            schedule: None,
            until: None,
            max_runs: None,
            pins: Vec::new(),
            metrics: BTreeMap::new(),
            progress: ProgressFiles::default(),
            files: WatchedFiles::default(),
            conversation: false,
            continuity: Continuity::default(),
            reserve: Reserve::default(),
            budget: None,
        }
    }

    /// Returns the agent that `dogwatch watch` asks for, or what is wrong with its flags.
    pub fn for_watch(name: &str, watch: &Watch, context: &Context) -> Result<Self, Problem> {
        let subscription = Subscription::for_watch(watch, context)?;

        Ok(Self {
            kind: Kind::Subscription(Box::new(subscription)),
            ..Self::observed(name)
        })
    }

    /// Returns the agent that `dogwatch run` asks for, or what the request lacks.
    pub fn for_run(name: AgentName, request: RunRequest) -> Result<Self, Problem> {
        Self::check_name(&name)?;

        let protocol = request.protocol;
        check_session_is_whole(&request)?;
        let program = program_of_run(&request)?;
        let conversation = is_conversation(&request);
        let continuity = continuity_of_run(&request);
        let prompt = match request.prompt_file {
            Some(path) => Some(Prompt::File(path)),
            None => request.prompt.map(Prompt::Text),
        };
        if program.needs_prompt() && prompt.is_none() && !conversation {
            return Err(Problem::new(format!("{protocol} needs a prompt"))
                .with_help(format!("dogwatch run {protocol} \"fix the tests\"")));
        }

        let settings = Settings {
            cwd: request.cwd,
            base_env: Some(Arc::new(request.env)),
            keeps_printout: request.wait && protocol::spec(protocol).is_plain_text(),
            timeout: request.timeout.and_then(|it| Span::from_std(it).ok()),
            budgets: Vec::from_iter(request.budget.map(|_| Budget::name_for_run(&name))),
            ..Settings::default()
        };
        let task = Task {
            protocol,
            filter: filter_of_flag(request.jq.as_deref(), protocol)?,
            prompt,
            ..Task::new(program, settings.clone())
        };

        if request.session.is_some() {
            task.check_can_continue()?;
        }

        Ok(Self {
            kind: Kind::Process(Box::new(task)),
            settings,
            until: request.until.map(Command::Shell),
            conversation,
            continuity,
            budget: request.budget,
            ..Self::observed(&name)
        })
    }

    /// Refuses a name that is blank, too long or unfit to show.
    pub fn check_name(name: &str) -> Result<(), Problem> {
        let longest = limits::NAME;

        if name.trim().is_empty() || name.len() > longest || name.contains(char::is_control) {
            return Err(Problem::new(format!(
                "an agent's name takes 1 to {longest} bytes, and no control characters"
            )));
        }

        Ok(())
    }

    /// Whether the config names anything of the agent's to read: a metric, a document or a log.
    pub fn has_anything_to_read(&self) -> bool {
        !self.metrics.is_empty() || !self.files.is_empty()
    }

    /// Returns a work loop's action of this name.
    pub fn action(&self, name: &str) -> Option<&Task> {
        self.actions()?.get(name)
    }

    /// Returns the tasks that make runs: the agent's own under no name, or its actions under theirs.
    pub fn work(&self) -> impl Iterator<Item = (Option<&str>, &Task)> {
        let own = self.own_task().map(|task| (None, task));
        let actions = self.actions().into_iter().flatten();
        let named = actions.map(|(name, task)| (Some(name.as_str()), task));

        own.into_iter().chain(named)
    }

    /// Whether dogwatch starts its work: its own task, or its actions.
    pub fn is_run_by_us(&self) -> bool {
        self.work().next().is_some()
    }

    /// Returns a work loop's scanners by name. Other agents have none.
    pub fn scanners(&self) -> impl Iterator<Item = (&String, &Task)> {
        let scanners = match &self.kind {
            Kind::Loop { scanners, .. } => Some(scanners),
            Kind::Process(_) | Kind::Subscription(_) | Kind::Observed => None,
        };

        scanners.into_iter().flatten()
    }

    pub fn subscription(&self) -> Option<&Subscription> {
        let Kind::Subscription(subscription) = &self.kind else {
            return None;
        };

        Some(subscription)
    }

    /// Returns the agent's settings, then those of its task or actions, then those of its scanners.
    pub fn all_settings(&self) -> impl Iterator<Item = &Settings> {
        let of_work = self.work().map(|(_, task)| &task.settings);
        let of_scanners = self.scanners().map(|(_, task)| &task.settings);

        std::iter::once(&self.settings)
            .chain(of_work)
            .chain(of_scanners)
    }

    /// Returns the names of the budgets that any part of it draws on, sorted.
    pub fn budgets(&self) -> Vec<&str> {
        let names = self.all_settings().flat_map(|settings| &settings.budgets);
        let distinct: BTreeSet<&str> = names.map(String::as_str).collect();

        distinct.into_iter().collect()
    }

    /// Returns what it runs, if it is one process.
    pub fn own_task(&self) -> Option<&Task> {
        let Kind::Process(task) = &self.kind else {
            return None;
        };

        Some(task)
    }

    fn actions(&self) -> Option<&BTreeMap<String, Task>> {
        let Kind::Loop { actions, .. } = &self.kind else {
            return None;
        };

        Some(actions)
    }
}

/// Refuses a short name for a session. It may come to mean another, and no other writer is seen by it.
fn check_session_is_whole(request: &RunRequest) -> Result<(), Problem> {
    const UUID_LENGTH: usize = 36;

    let program = protocol::spec(request.protocol).known_program();
    let is_whole = |id: &str| id.len() == UUID_LENGTH && !id.contains('/');

    if let Some(id) = &request.session
        && program.is_some_and(|it| it.guesses_sessions)
        && !is_whole(id)
    {
        return Err(Problem::new(format!("`{id}` is not a session's whole id"))
            .with_help("give all 36 characters of it"));
    }

    Ok(())
}

/// Returns what a `run` starts. Words that begin with an option are arguments for the protocol's own command.
fn program_of_run(request: &RunRequest) -> Result<Program, Problem> {
    let protocol = request.protocol;
    let capabilities = protocol::spec(protocol);

    if capabilities.is_reached_by_url() {
        let Some(url) = &request.url else {
            return Err(Problem::new(format!(
                "{protocol} needs --url, the agent's endpoint"
            )));
        };
        return Ok(Program::Http(Endpoint::literal(url.clone())));
    }

    if request.url.is_some() {
        return Err(Problem::new("only ag-ui takes --url")
            .with_help("subscribe to a stream with `dogwatch watch`"));
    }

    let words = request.command.clone();
    if words.first().is_some_and(|word| !word.starts_with('-')) {
        return Ok(Program::Command(Command::Argv(words)));
    }

    let Some(stock) = capabilities.stock_command() else {
        return Err(Problem::new(format!("{protocol} needs a command"))
            .with_help("give it after `--`: dogwatch run -- python agent.py"));
    };
    stock.check(&words)?;

    Ok(Program::Stock(words))
}

/// Whether a `run` stays open after its result. An agent that listens and is given a prompt is taken to expect more.
fn is_conversation(request: &RunRequest) -> bool {
    let capabilities = protocol::spec(request.protocol);
    let is_spoken_to = capabilities.listens() && request.prompt.is_some();

    (capabilities.takes_turns() || is_spoken_to) && !request.wait && request.until.is_none()
}

/// A `run` with a session goes on after a limit, unless somebody waits for it. It stays in a session
/// that it adopts.
fn continuity_of_run(request: &RunRequest) -> Continuity {
    let mut continuity = Continuity::default();

    if request.session.is_some() {
        continuity.session = SessionUse::Same;
    }
    if !request.wait && protocol::spec(request.protocol).sessions.is_some() {
        continuity.continue_after.insert(BreakKind::Limit);
    }

    continuity
}
