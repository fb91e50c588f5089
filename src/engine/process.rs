//! The life of a process: its time limit, its linger after a result, and the ladder from interrupt to KILL.

use super::agent::Agent;
use super::table::Alarm;
use super::world::World;
use super::{Effect, Engine, Exit, Launch, Order, ProcessNews, Purpose, Signal, Status};
use crate::config::{Program, Settings, Task};
use crate::model::*;

/// How long an interrupted agent has to end its turn before TERM.
const INTERRUPT_PATIENCE: Span = Span::seconds(3);
pub const STDIN_WAIT: Span = Span::seconds(5);
pub const PIPE_BLOCKED: Span = Span::seconds(30);
const FIRST_SAMPLE: Span = Span::seconds(1);
const LONGEST_SAMPLE_GAP: Span = Span::seconds(60);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Running,
    /// It has given its result, and may exit by itself.
    Lingering {
        until: Time,
    },
    Interrupting {
        until: Time,
    },
    Terminating {
        until: Time,
    },
    Killed,
}

pub struct Process {
    pub agent: Option<AgentName>,
    pub purpose: Purpose,
    pub protocol: Protocol,
    pub settings: Settings,
    pub is_request: bool,
    pub pid: Option<u32>,
    pub ended_by: Option<EndedBy>,
    /// The run under which its stderr is kept.
    pub first_run: Option<RunId>,
    phase: Phase,
    frozen: bool,
    /// Running time so far, and since when more has been accruing.
    ran: Span,
    running_since: Option<Time>,
    /// The running time at which `pause_after.time` last started counting.
    pub excused: Span,
    pub stall: Stall,
}

/// What the samples of a quiet tree have shown.
#[derive(Default)]
pub struct Stall {
    pub sight: TreeSample,
    /// The first and the latest sample that showed exactly this.
    pub seen: Option<(Time, Time)>,
    asked_at: Option<Time>,
}

impl Stall {
    pub fn lasted(&self, span: Span) -> bool {
        self.seen
            .is_some_and(|(first, latest)| latest - first >= span)
    }

    /// Soon where a suspicion would be confirmed; otherwise ever less often.
    fn next_sample(&self, quiet_since: Time) -> Time {
        let Some(asked) = self.asked_at.filter(|asked| *asked > quiet_since) else {
            return quiet_since + FIRST_SAMPLE;
        };
        let suspicions = [
            (&self.sight.stdin_reader, STDIN_WAIT),
            (&self.sight.blocked_writer, PIPE_BLOCKED),
        ];
        let confirmations = suspicions
            .into_iter()
            .filter_map(|(who, span)| Some(who.as_ref().and(self.seen)?.0 + span));
        let routine = asked + (asked - quiet_since + STDIN_WAIT / 2).min(LONGEST_SAMPLE_GAP);
        confirmations
            .filter(|at| *at > asked)
            .fold(routine, Time::min)
    }
}

impl Process {
    pub fn is_running(&self) -> bool {
        self.phase == Phase::Running
    }

    /// When its running time will reach `span`, if it is running.
    pub fn reaches(&self, span: Span) -> Option<Time> {
        self.running_since.map(|since| since + (span - self.ran))
    }

    pub fn ran(&self, now: Time) -> Span {
        self.ran + self.running_since.map_or(Span::zero(), |since| now - since)
    }

    pub fn deadline(&self) -> Option<Time> {
        match self.phase {
            Phase::Running => self.reaches(self.settings.timeout?),
            Phase::Lingering { until }
            | Phase::Interrupting { until }
            | Phase::Terminating { until } => Some(until),
            Phase::Killed => None,
        }
    }

    /// Leaves a stretch of time out of every count.
    pub fn shift(&mut self, by: Span) {
        if let Some(since) = &mut self.running_since {
            *since += by;
        }
        self.stall = Stall::default();
        if let Phase::Lingering { until }
        | Phase::Interrupting { until }
        | Phase::Terminating { until } = &mut self.phase
        {
            *until += by;
        }
    }

    pub fn succeeded(&self, exit: &Exit) -> bool {
        exit.status.is_success() && self.ended_by.is_none_or(|by| by == EndedBy::Exit)
    }

    /// How it ended, for a sentence that begins with its name.
    pub fn epitaph(&self, exit: &Exit) -> String {
        let how = match (&exit.status, self.ended_by) {
            (Status::Unstarted(why), _) => format!("could not start: {why}"),
            (_, Some(EndedBy::Timeout)) => {
                format!(
                    "timed out after {}",
                    words::setting(self.settings.timeout.unwrap_or_default())
                )
            }
            (_, Some(EndedBy::OutputLimit)) => {
                format!(
                    "wrote more than max_output ({})",
                    words::size(self.settings.output_limit().unwrap_or_default())
                )
            }
            (_, Some(EndedBy::Budget)) => "spent past a limit of its budget".into(),
            (_, Some(EndedBy::Operator)) => "was stopped".into(),
            (Status::Code(code), _) => format!("exited with code {code}"),
            (Status::Signal(signal), _) => format!("was killed by signal {signal}"),
            (Status::Answered(what) | Status::RequestFailed(what), _) => what.clone(),
            (Status::Lost, _) => "was lost when the keeper process died".into(),
        };
        if exit.stderr.is_empty() {
            how
        } else {
            format!("{how}; stderr: {}", exit.stderr)
        }
    }
}

impl Launch {
    pub(super) fn new(purpose: Purpose, label: impl Into<String>, task: Task) -> Self {
        let label = label.into();
        Self {
            id: crate::model::ProcessId::new(0),
            agent: None,
            purpose,
            task,
            run: None,
            label,
            input: None,
            placeholders: None,
            dollars_left: None,
        }
    }
}

impl World {
    pub fn launch(&mut self, agent: Option<&AgentName>, launch: Launch) -> ProcessId {
        self.last_process = self.last_process.next();
        let id = self.last_process;
        let process = Process {
            agent: agent.cloned(),
            purpose: launch.purpose.clone(),
            protocol: launch.task.protocol,
            settings: launch.task.settings.clone(),
            is_request: matches!(launch.task.program, Program::Http(_)),
            pid: None,
            ended_by: None,
            first_run: launch.run,
            phase: Phase::Running,
            frozen: false,
            ran: Span::zero(),
            running_since: Some(self.now),
            excused: Span::zero(),
            stall: Stall::default(),
        };
        self.processes.insert(id, process);
        let agent = launch
            .agent
            .clone()
            .or(agent.map(|name| name.to_string()).map(Into::into));
        self.effects.push(Effect::Launch(Box::new(Launch {
            id,
            agent,
            ..launch
        })));
        id
    }

    pub fn processes_of(&self, agent: &str) -> Vec<ProcessId> {
        self.processes
            .iter()
            .filter(|(_, process)| process.agent.as_deref() == Some(agent))
            .map(|(id, _)| *id)
            .collect()
    }

    pub fn has_processes(&self, agent: &str) -> bool {
        !self.processes_of(agent).is_empty()
    }

    /// Ends a process, politely first where its protocol allows. The first reason given stands.
    pub fn end_process(&mut self, id: ProcessId, by: EndedBy) {
        let Some(process) = self
            .processes
            .get_mut(&id)
            .filter(|it| !it.purpose.is_left_running())
        else {
            return;
        };
        process.ended_by.get_or_insert(by);
        match process.phase {
            Phase::Running
                if process.protocol.converses()
                    && !process.frozen
                    && matches!(by, EndedBy::Operator | EndedBy::Budget) =>
            {
                process.phase = Phase::Interrupting {
                    until: self.now + INTERRUPT_PATIENCE.min(process.settings.grace),
                };
                self.effects
                    .push(Effect::Tell(Route::Process(id), Order::Interrupt));
            }
            Phase::Running | Phase::Lingering { .. } => self.terminate(id),
            Phase::Interrupting { .. } | Phase::Terminating { .. } | Phase::Killed => {}
        }
        self.lose_pauses(&Route::Process(id), &format!("its run was ended ({by})"));
    }

    pub fn terminate(&mut self, id: ProcessId) {
        let is_ending = |process: &&mut Process| {
            matches!(process.phase, Phase::Terminating { .. } | Phase::Killed)
        };
        if let Some(process) = self
            .processes
            .get_mut(&id)
            .filter(|process| !is_ending(process))
        {
            (process.phase, process.frozen) = (
                Phase::Terminating {
                    until: self.now + process.settings.grace,
                },
                false,
            );
            self.effects.push(Effect::Signal(id, Signal::Terminate));
        }
    }

    /// The process has given its last result.
    pub fn linger(&mut self, id: ProcessId) {
        let Some(process) = self.processes.get_mut(&id) else {
            return;
        };
        let until = match process.phase {
            Phase::Running => self.now + process.settings.linger,
            Phase::Interrupting { until } => until,
            _ => return,
        };
        process.phase = Phase::Lingering { until };
        // End-of-file must never look like an answer.
        if !self
            .pauses
            .open()
            .any(|pause| pause.route == Route::Process(id))
        {
            self.effects
                .push(Effect::Tell(Route::Process(id), Order::CloseInput));
        }
    }

    pub fn tend_processes(&mut self) {
        let is_due = |process: &Process| process.deadline().is_some_and(|at| at <= self.now);
        let due: Vec<_> = self
            .processes
            .iter()
            .filter(|(_, it)| is_due(it))
            .map(|(id, it)| (*id, it.phase))
            .collect();
        for (id, phase) in due {
            match phase {
                Phase::Running => self.end_process(id, EndedBy::Timeout),
                Phase::Lingering { .. } => self.end_process(id, EndedBy::Linger),
                Phase::Interrupting { .. } => self.terminate(id),
                Phase::Terminating { .. } | Phase::Killed => {
                    self.processes
                        .entry(id)
                        .and_modify(|process| process.phase = Phase::Killed);
                    self.effects.push(Effect::Signal(id, Signal::Kill));
                }
            }
        }
    }

    /// Freezes or thaws an agent's processes, and stops or starts their clocks.
    pub fn set_standing(&mut self, agent: &str, held: bool, paused: bool) {
        let is_own_pause = |pause: &PauseRow| {
            pause.agent == agent && matches!(pause.route, Route::Gate(Gate::Time | Gate::Loop))
        };
        let gated = paused && self.pauses.unsettled().any(is_own_pause);
        for (id, process) in self
            .processes
            .iter_mut()
            .filter(|(_, it)| it.agent.as_deref() == Some(agent))
        {
            let frozen =
                process.is_running() && (held || (gated && process.purpose == Purpose::Work));
            if frozen != std::mem::replace(&mut process.frozen, frozen) {
                self.effects.push(Effect::Signal(
                    *id,
                    if frozen { Signal::Freeze } else { Signal::Thaw },
                ));
            }
            process.ran = process.ran(self.now);
            process.running_since = (!held && !paused).then_some(self.now);
            if process.running_since.is_none() {
                process.stall = Stall::default();
            }
        }
    }
}

impl Engine {
    pub(super) fn process_news(&mut self, id: ProcessId, news: ProcessNews) {
        let world = &mut self.world;
        let Some(process) = world.processes.get_mut(&id) else {
            return;
        };
        let agent = process.agent.clone().unwrap_or_default();
        match news {
            ProcessNews::Spawned(pid) => {
                process.pid = Some(pid);
                if let Some(run) = process.first_run.and_then(|run| world.runs.edit(&run)) {
                    run.pid = Some(pid);
                }
            }
            ProcessNews::Alive => {
                _ = self.with(&agent, |agent, world| {
                    agent.stirred(Some(id), world.now, world)
                })
            }
            ProcessNews::OverOutputLimit => world.end_process(id, EndedBy::OutputLimit),
            ProcessNews::Sampled(sight) => {
                let stall = &mut process.stall;
                let first = stall
                    .seen
                    .filter(|_| stall.sight == sight)
                    .map_or(world.now, |(first, _)| first);
                (stall.sight, stall.seen) = (sight, Some((first, world.now)));
            }
            ProcessNews::Lingering => {
                process.ended_by.get_or_insert(EndedBy::Exit);
                world.terminate(id);
            }
            ProcessNews::Ended(exit) => return self.process_ended(id, exit),
        }
        self.world.touch(&agent);
    }

    fn process_ended(&mut self, id: ProcessId, exit: Exit) {
        let Some(process) = self.world.processes.remove(&id) else {
            return;
        };
        self.world
            .lose_pauses(&Route::Process(id), "its process ended");
        match (&process.purpose, process.agent.clone()) {
            (Purpose::Check(name), _) => self.world.check_ended(name, &process, &exit),
            (Purpose::Heal(name), _) => self.world.heal_ended(name, &process, &exit),
            (Purpose::Notify | Purpose::Report, _) => self.world.messenger_ended(&process, &exit),
            (_, agent) => {
                _ = self.with(&agent.unwrap_or_default(), |agent, world| {
                    agent.process_ended(&process, exit, world)
                })
            }
        }
    }
}

impl Agent {
    /// Something came from the agent, so it is not silent or stuck.
    pub fn stirred(&mut self, process: Option<ProcessId>, at: Time, world: &mut World) {
        if self.row.last_event_at < Some(at) {
            self.row.edit().last_event_at = Some(at);
        }
        if (process.is_none() || process == self.process)
            && let Some(run) = &mut self.run
        {
            run.heard_at = run.heard_at.max(at);
        }
        if let Some(it) = process.and_then(|id| world.processes.get_mut(&id)) {
            it.stall = Stall::default();
        }
    }

    /// Samples a run that has gone quiet, and pauses one that has passed a declared limit.
    pub fn watch_process(&mut self, world: &mut World, alarm: &Alarm) {
        let Some((id, run)) = self
            .process
            .zip(self.run.as_ref())
            .filter(|(_, run)| run.is_underway())
        else {
            return;
        };
        let Some(process) = world
            .processes
            .get_mut(&id)
            .filter(|it| it.is_running() && it.running_since.is_some())
        else {
            return;
        };
        if process.pid.is_some() && alarm.passed(process.stall.next_sample(run.heard_at)) {
            process.stall.asked_at = Some(alarm.now);
            world.effects.push(Effect::Sample(id));
        }
        let limits = process.settings.pause_after;
        let overtime = limits.time.filter(|time| {
            process
                .reaches(process.excused + *time)
                .is_some_and(|at| alarm.passed(at))
        });
        let (gate, message) = match (overtime, run.steps.evidence().filter(|_| limits.step_loop)) {
            (Some(_), _) => (
                Gate::Time,
                format!(
                    "has been running for {}.",
                    words::age(process.ran(alarm.now))
                ),
            ),
            (_, Some(evidence)) => (Gate::Loop, format!("is going round in circles. {evidence}")),
            _ => return,
        };
        let detail = format!(
            "{}\nResume lets it go on. Cancel ends the run.",
            run.last_step_in_words(world)
        );
        self.raise(gate, message, detail, world);
    }
}
