//! The processes that the engine has launched, and that have not yet ended.

mod ended;
mod process;
mod stall;
mod stopwatch;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

pub use self::ended::EndedProcess;
pub use self::process::{Ending, Process, Restraint};
pub use self::stall::{PIPE_BLOCKED, Stall};
use super::effect::{Effect, Launch, Purpose, UntilFailure};
use super::exit::Exit;
use super::notices::Dispatch;
use super::outbox::Outbox;
use crate::config::{Command, Placeholders, Program, Recipient, Settings, Task};
use crate::model::{AgentName, Amount, ProcessId, RunId, SessionId, Span, Time};

/// A process that makes no run: a scanner, a check, a metric's command and the like.
pub struct ProcessErrand {
    /// The agent whose tail gets its stderr.
    pub agent: Option<AgentName>,
    pub purpose: Purpose,
    /// What marks its lines in that tail.
    pub label: String,
    pub task: Task,
    /// Written to stdin.
    pub input: Option<String>,
}

impl ProcessErrand {
    /// An errand of the supervisor's own.
    pub fn new(purpose: Purpose, label: &str, task: Task) -> Self {
        Self {
            agent: None,
            purpose,
            label: label.to_owned(),
            task,
            input: None,
        }
    }

    /// An errand that only runs a command.
    pub fn command(purpose: Purpose, label: &str, command: Command, settings: Settings) -> Self {
        Self::new(
            purpose,
            label,
            Task::new(Program::Command(command), settings),
        )
    }

    /// The same errand, run for an agent.
    pub fn of(self, agent: &AgentName) -> Self {
        Self {
            agent: Some(agent.clone()),
            ..self
        }
    }
}

/// The process of a run.
pub struct Work {
    pub agent: AgentName,
    pub run: RunId,
    /// The action's name. It is empty for the agent's own task.
    pub label: String,
    pub task: Task,
    pub placeholders: Option<Placeholders>,
    pub dollars_left: Option<Amount>,
    pub until_failure: Option<UntilFailure>,
    pub is_conversation: bool,
    pub session: Option<SessionId>,
}

/// Every live process. An agent has at most one that does its work.
#[derive(Default)]
pub struct Processes {
    live: BTreeMap<ProcessId, Process>,
    /// Each agent's work process.
    work: BTreeMap<AgentName, ProcessId>,
    /// The processes of each agent that has any, so that none is searched for among all.
    owned: BTreeMap<AgentName, BTreeSet<ProcessId>>,
    last_id: ProcessId,
}

impl Processes {
    pub fn get(&self, id: ProcessId) -> Option<&Process> {
        self.live.get(&id)
    }

    pub fn get_mut(&mut self, id: ProcessId) -> Option<&mut Process> {
        self.live.get_mut(&id)
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Process> {
        self.live.values_mut()
    }

    /// The agent's own process, or that of its action.
    pub fn work_of(&self, agent: &str) -> Option<&Process> {
        self.live.get(self.work.get(agent)?)
    }

    pub fn work_of_mut(&mut self, agent: &str) -> Option<&mut Process> {
        self.live.get_mut(self.work.get(agent)?)
    }

    /// The agent's `before`, `after` or `until` command. It has one at a time.
    pub fn helper_of(&self, agent: &AgentName) -> Option<&Process> {
        let mut owned = self.owned.get(agent)?.iter().filter_map(|&id| self.get(id));

        owned.find(|process| process.purpose().helper_name().is_some())
    }

    pub fn helper_of_mut(&mut self, agent: &AgentName) -> Option<&mut Process> {
        let id = self.helper_of(agent)?.id();

        self.get_mut(id)
    }

    /// The agent's work process, and its errands.
    pub fn of_agent(&mut self, agent: &AgentName) -> impl Iterator<Item = &mut Process> {
        let span = self.span_of(agent);
        let within_span = span.map(|span| self.live.range_mut(span));

        within_span
            .into_iter()
            .flatten()
            .map(|(_, process)| process)
            .filter(move |process| process.owner() == Some(agent))
    }

    /// The ids from an agent's first process to its last.
    fn span_of(&self, agent: &AgentName) -> Option<RangeInclusive<ProcessId>> {
        let ids = self.owned.get(agent)?;

        Some(*ids.first()?..=*ids.last()?)
    }

    pub fn has_any_of(&self, agent: &AgentName) -> bool {
        self.owned.contains_key(agent)
    }

    /// Whether all that remain may outlive the supervisor.
    pub fn is_drained(&self) -> bool {
        let mut all = self.live.values();

        all.all(|process| process.purpose().is_left_running())
    }

    /// When the next process times out, or is pressed harder to end.
    pub fn deadline(&self) -> Option<Time> {
        self.live.values().filter_map(Process::deadline).min()
    }

    /// Starts the work process of an agent that has none.
    pub fn start_work(&mut self, work: Work, out: &mut Outbox) {
        debug_assert!(!self.work.contains_key(&work.agent));

        let launch = Launch {
            id: self.last_id.next(),
            agent: Some(work.agent.clone()),
            purpose: Purpose::Work,
            task: work.task,
            run: Some(work.run),
            label: work.label,
            input: None,
            letter: None,
            placeholders: work.placeholders,
            dollars_left: work.dollars_left,
            until_failure: work.until_failure,
            is_conversation: work.is_conversation,
            session: work.session,
        };

        self.work.insert(work.agent, launch.id);
        self.add(&launch, out.now());
        out.effect(Effect::Launch(Box::new(launch)));
    }

    pub fn start_errand(&mut self, errand: ProcessErrand, out: &mut Outbox) {
        let launch = self.add_errand(errand, out.now());

        out.effect(Effect::Launch(launch));
    }

    /// Starts the command or the request that takes a dispatch to its recipient.
    pub fn start_messenger(
        &mut self,
        purpose: Purpose,
        recipient: &Recipient,
        dispatch: Dispatch,
        out: &mut Outbox,
    ) {
        let errand = ProcessErrand::new(purpose, "notify", recipient.task.clone());
        let launch = self.add_errand(errand, out.now());

        out.effect(Effect::Notify {
            launch,
            dispatch,
            format: recipient.format,
        });
    }

    fn add_errand(&mut self, errand: ProcessErrand, now: Time) -> Box<Launch> {
        let launch = Launch {
            id: self.last_id.next(),
            agent: errand.agent,
            purpose: errand.purpose,
            task: errand.task,
            run: None,
            label: errand.label,
            input: errand.input,
            letter: None,
            placeholders: None,
            dollars_left: None,
            until_failure: None,
            is_conversation: false,
            session: None,
        };

        self.add(&launch, now);
        Box::new(launch)
    }

    fn add(&mut self, launch: &Launch, now: Time) {
        let process = Process::new(launch, now);

        if let Some(owner) = process.owner() {
            let owned = self.owned.entry(owner.clone()).or_default();
            owned.insert(launch.id);
        }

        self.last_id = launch.id;
        self.live.insert(launch.id, process);
    }

    /// Takes the next step with each process that is past its deadline. Returns those that have
    /// just been told to end.
    pub fn enforce_deadlines(&mut self, out: &mut Outbox) -> Vec<Ending> {
        self.all_mut()
            .filter_map(|process| process.enforce_deadline(out))
            .collect()
    }

    /// Leaves a stretch of time out of every count.
    pub fn skip_time(&mut self, span: Span) {
        for process in self.all_mut() {
            process.skip_time(span);
        }
    }

    /// Lets go of a process whose whole tree is gone.
    pub fn remove(&mut self, id: ProcessId, exit: Exit) -> Option<EndedProcess> {
        let process = self.live.remove(&id)?;

        if let Some(owner) = process.owner() {
            self.disown(owner, id);
        }

        Some(EndedProcess::new(process, exit))
    }

    fn disown(&mut self, agent: &AgentName, id: ProcessId) {
        if self.work.get(agent) == Some(&id) {
            self.work.remove(agent);
        }

        if let Some(owned) = self.owned.get_mut(agent) {
            owned.remove(&id);

            if owned.is_empty() {
                self.owned.remove(agent);
            }
        }
    }
}
