//! The life of one process: its time limit, its linger after a result, and the ladder from
//! interrupt to KILL.

use std::collections::BTreeSet;
use std::mem;

use super::stall::Stall;
use super::stopwatch::Stopwatch;
use crate::config::{Program, Settings};
use crate::engine::alarm::Alarm;
use crate::engine::effect::{Effect, Launch, Order, Purpose, Signal};
use crate::engine::outbox::Outbox;
use crate::model::{
    AgentName, EndedBy, Outcome, ProcessId, Protocol, Route, RunId, Span, Time, TreeSample,
};
use crate::protocol;

/// How long an interrupted agent has to end its turn before TERM.
const INTERRUPT_PATIENCE: Span = Span::seconds(3);

/// How long what a process leaves behind has to pass its output on before TERM, as `tee` does.
const OUTPUT_PATIENCE: Span = Span::seconds(2);

/// How far a process is from its end. Each wait leads to a later phase, so every process ends.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Running,
    /// It was asked to end its turn.
    Interrupting {
        until: Time,
    },
    /// It has given its result, and may exit by itself.
    Lingering {
        until: Time,
    },
    /// Its first process has exited, and another still holds its stdout or stderr.
    Draining {
        until: Time,
    },
    /// It was sent TERM.
    Terminating {
        until: Time,
    },
    Killed,
}

/// What keeps an agent's processes from going on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Restraint {
    Free,
    /// A pause is open. The processes may run, but their time does not count.
    Waiting,
    /// One of our gates has stopped the run, so the work process is frozen too.
    Gated,
    /// The operator holds the agent, so all its processes are frozen.
    Held,
}

/// A process has been told to end, so its open pauses can no longer be answered.
#[must_use]
#[derive(Debug, PartialEq)]
pub struct Ending {
    pub process: ProcessId,
    pub by: EndedBy,
}

/// A process tree, or an HTTP request that stands in for one.
pub struct Process {
    id: ProcessId,
    owner: Option<AgentName>,
    purpose: Purpose,
    protocol: Protocol,
    /// As they were at its launch, whatever the config has become.
    settings: Settings,
    /// The model that its arguments name.
    model: Option<String>,
    is_request: bool,
    first_run: Option<RunId>,
    pid: Option<u32>,
    phase: Phase,
    /// The first reason that was given for ending it.
    ended_by: Option<EndedBy>,
    is_frozen: bool,
    /// Whether its stdout and its stderr have both been read to their ends.
    is_output_closed: bool,
    running_time: Stopwatch,
    /// The running time from which `pause_after.time` counts.
    allowance_began: Span,
    /// The running time at which it last printed anything.
    printed_after: Option<Span>,
    stall: Stall,
    /// How many times the operator has said something to it.
    says: u64,
    /// The denied tools of results that a `say` overtook.
    carried_denials: BTreeSet<String>,
}

impl Process {
    pub(super) fn new(launch: &Launch, now: Time) -> Self {
        // A heal writes to an agent's tail, but is not frozen or ended with the agent.
        let owner = if launch.purpose.is_left_running() {
            None
        } else {
            launch.agent.clone()
        };

        Self {
            id: launch.id,
            owner,
            purpose: launch.purpose.clone(),
            protocol: launch.task.protocol,
            settings: launch.task.settings.clone(),
            model: launch.task.program.model(),
            is_request: matches!(launch.task.program, Program::Http(_)),
            first_run: launch.run,
            pid: None,
            phase: Phase::Running,
            ended_by: None,
            is_frozen: false,
            is_output_closed: false,
            running_time: Stopwatch::started(now),
            allowance_began: Span::zero(),
            printed_after: None,
            stall: Stall::default(),
            says: 0,
            carried_denials: BTreeSet::new(),
        }
    }

    pub fn id(&self) -> ProcessId {
        self.id
    }

    /// The agent that it belongs to.
    pub fn owner(&self) -> Option<&AgentName> {
        self.owner.as_ref()
    }

    pub fn purpose(&self) -> &Purpose {
        &self.purpose
    }

    pub fn protocol(&self) -> Protocol {
        self.protocol
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    pub fn is_request(&self) -> bool {
        self.is_request
    }

    /// The run under which its stderr is kept. A conversation is one process and many runs.
    pub fn first_run(&self) -> Option<RunId> {
        self.first_run
    }

    pub fn pid(&self) -> Option<u32> {
        self.pid
    }

    pub fn ended_by(&self) -> Option<EndedBy> {
        self.ended_by
    }

    pub fn stall(&self) -> &Stall {
        &self.stall
    }

    /// Whether it has neither given its last result nor been told to end.
    pub fn is_running(&self) -> bool {
        self.phase == Phase::Running
    }

    /// Whether we have cut its work short, so that a result which it gives now does not count.
    pub fn is_cut_short(&self) -> bool {
        match self.ended_by {
            Some(EndedBy::Timeout | EndedBy::OutputLimit) => true,
            // Work that is finished within its grace is done, and must not be run again.
            Some(EndedBy::Operator) => false,
            // The spend that passes a limit often comes just ahead of the result.
            Some(EndedBy::Budget) => false,
            Some(EndedBy::Exit | EndedBy::Linger | EndedBy::Crash | EndedBy::SpawnError) | None => {
                false
            }
        }
    }

    fn is_signalled(&self) -> bool {
        matches!(self.phase, Phase::Terminating { .. } | Phase::Killed)
    }

    fn is_draining(&self) -> bool {
        matches!(self.phase, Phase::Draining { .. })
    }

    /// Whether it is running, and its time counts.
    pub fn is_on_the_clock(&self) -> bool {
        self.is_running() && self.running_time.is_running()
    }

    /// When it times out, or its present wait is over.
    pub fn deadline(&self) -> Option<Time> {
        match self.phase {
            Phase::Running => self.running_time.reaches(self.settings.timeout?),
            Phase::Interrupting { until }
            | Phase::Lingering { until }
            | Phase::Draining { until }
            | Phase::Terminating { until } => Some(until),
            Phase::Killed => None,
        }
    }

    /// Its whole running time, if it has used up `pause_after.time`.
    pub fn overtime(&self, alarm: &Alarm) -> Option<Span> {
        let allowance = self.settings.pause_after.time?;
        let due = self
            .running_time
            .reaches(self.allowance_began + allowance)?;

        if alarm.has_passed(due) {
            Some(self.running_time.elapsed(alarm.now()))
        } else {
            None
        }
    }

    pub fn has_printed(&self) -> bool {
        self.printed_after.is_some()
    }

    /// For how much of its running time it has printed nothing, if that has reached `silent_after`.
    pub fn long_silence(&self, alarm: &Alarm) -> Option<Span> {
        let since = self.printed_after.unwrap_or_default();
        let allowed = self.settings.silent_after;

        if let Some(due) = self.running_time.reaches(since + allowed) {
            alarm.ring_at(due);
        }

        let silence = self.running_time.elapsed(alarm.now()) - since;
        if silence >= allowed {
            Some(silence)
        } else {
            None
        }
    }

    /// Records that it printed something. What it says as it is being ended does not count.
    pub fn record_output(&mut self, now: Time) {
        if self.is_running() {
            self.printed_after = Some(self.running_time.elapsed(now));
        }
    }

    /// Gives it the whole of `pause_after.time` again.
    pub fn renew_allowance(&mut self, now: Time) {
        self.allowance_began = self.running_time.elapsed(now);
    }

    pub fn spawned(&mut self, pid: u32) {
        self.pid = Some(pid);
    }

    /// Records that it wrote something, so it is not stuck.
    pub fn record_activity(&mut self) {
        self.stall = Stall::default();
    }

    pub fn record_say(&mut self) {
        self.says += 1;
    }

    /// Whether a `say` was still on its way to it when it had taken this many, and will start a turn.
    pub fn has_say_on_its_way(&self, taken: u64) -> bool {
        taken < self.says && self.is_running() && protocol::spec(self.protocol).takes_turns()
    }

    /// Keeps the denied tools of a result that will not count.
    pub fn carry_denials(&mut self, overtaken: &Outcome) {
        self.carried_denials.extend(overtaken.denied.clone());
    }

    /// Moves the denied tools that were kept into a result that counts.
    pub fn add_carried_denials(&mut self, outcome: &mut Outcome) {
        for tool in mem::take(&mut self.carried_denials) {
            if !outcome.denied.contains(&tool) {
                outcome.denied.push(tool);
            }
        }
    }

    /// Asks for a look at its tree, if one is due for a process that has been quiet since then.
    pub fn sample_if_due(&mut self, quiet_since: Time, alarm: &Alarm, out: &mut Outbox) {
        if self.pid.is_some() && alarm.has_passed(self.stall.next_sample(quiet_since)) {
            self.stall.record_asking(alarm.now());
            out.effect(Effect::Sample(self.id));
        }
    }

    pub fn record_sample(&mut self, sample: TreeSample, now: Time) {
        self.stall.record(sample, now);
    }

    /// Freezes or thaws it, and stops or starts its clock.
    pub fn restrain(&mut self, restraint: Restraint, out: &mut Outbox) {
        let is_to_freeze = match restraint {
            Restraint::Free | Restraint::Waiting => false,
            Restraint::Gated => self.is_running() && self.purpose == Purpose::Work,
            Restraint::Held => self.is_running(),
        };

        if is_to_freeze != self.is_frozen {
            let signal = if is_to_freeze {
                Signal::Freeze
            } else {
                Signal::Thaw
            };

            self.is_frozen = is_to_freeze;
            out.effect(Effect::Signal(self.id, signal));
        }

        self.running_time.stop(out.now());

        if restraint == Restraint::Free {
            self.running_time.start(out.now());
        } else {
            self.stall = Stall::default();
        }
    }

    /// Gives it `linger` to exit by itself, now that it has given its last result. Returns the route
    /// to its input, if that may now be closed.
    pub fn linger(&mut self, now: Time) -> Option<Route> {
        let until = match self.phase {
            Phase::Running => now + self.settings.linger,
            Phase::Interrupting { until } => until,
            Phase::Lingering { .. }
            | Phase::Draining { .. }
            | Phase::Terminating { .. }
            | Phase::Killed => return None,
        };

        self.phase = Phase::Lingering { until };
        Some(Route::Process(self.id))
    }

    /// Ends it, politely first where its protocol allows. One that is left running is not touched.
    pub fn end(&mut self, by: EndedBy, out: &mut Outbox) -> Option<Ending> {
        if self.purpose.is_left_running() {
            return None;
        }

        tracing::debug!(process = %self.id, %by, "ending a process");
        self.ended_by.get_or_insert(by);

        match self.phase {
            Phase::Running if self.can_be_interrupted(by) => self.interrupt(out),
            Phase::Running | Phase::Lingering { .. } => self.terminate(out),
            Phase::Interrupting { .. }
            | Phase::Draining { .. }
            | Phase::Terminating { .. }
            | Phase::Killed => {}
        }

        Some(Ending {
            process: self.id,
            by,
        })
    }

    fn can_be_interrupted(&self, by: EndedBy) -> bool {
        match by {
            EndedBy::Operator | EndedBy::Budget => {
                let can_hear = !self.is_frozen && protocol::spec(self.protocol).takes_turns();

                can_hear || self.reports_spend_if_interrupted()
            }
            EndedBy::Timeout => self.reports_spend_if_interrupted(),
            EndedBy::Exit
            | EndedBy::Linger
            | EndedBy::OutputLimit
            | EndedBy::Crash
            | EndedBy::SpawnError => false,
        }
    }

    /// Whether an interrupt may get the agent's own figure for the turn, which TERM never does.
    fn reports_spend_if_interrupted(&self) -> bool {
        let protocol = protocol::spec(self.protocol);

        protocol.takes_turns() && protocol.pays_a_model() && !self.is_request
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        let until = out.now() + INTERRUPT_PATIENCE.min(self.settings.grace);

        self.phase = Phase::Interrupting { until };
        out.effect(Effect::Tell(Route::Process(self.id), Order::Interrupt));

        if self.is_frozen {
            self.is_frozen = false;
            out.effect(Effect::Signal(self.id, Signal::Thaw));
        }
    }

    /// Sends TERM, unless that has been done, or will be once its last output is in.
    pub fn terminate(&mut self, out: &mut Outbox) {
        if !self.is_signalled() && !self.is_draining() {
            self.send_term(out);
        }
    }

    /// TERM also thaws it.
    fn send_term(&mut self, out: &mut Outbox) {
        let until = out.now() + self.settings.grace;

        self.phase = Phase::Terminating { until };
        self.is_frozen = false;
        out.effect(Effect::Signal(self.id, Signal::Terminate));
    }

    /// Ends what is left of its tree, now that its first process has exited. If that was of its own
    /// accord, output that is still on its way comes first.
    pub fn end_leftovers(&mut self, out: &mut Outbox) {
        if self.ended_by.is_none() && !self.is_output_closed {
            let until = out.now() + OUTPUT_PATIENCE;
            self.phase = Phase::Draining { until };
        } else {
            self.terminate(out);
        }

        self.ended_by.get_or_insert(EndedBy::Exit);
    }

    /// Records that all its output is in, and ends the leftovers that waited for that.
    pub fn record_output_closed(&mut self, out: &mut Outbox) {
        self.is_output_closed = true;

        if self.is_draining() {
            self.send_term(out);
        }
    }

    /// Takes the next step of the ladder, if its deadline has come.
    pub(super) fn enforce_deadline(&mut self, out: &mut Outbox) -> Option<Ending> {
        if self.deadline()? > out.now() {
            return None;
        }

        match self.phase {
            Phase::Running => return self.end(EndedBy::Timeout, out),
            Phase::Lingering { .. } => return self.end(EndedBy::Linger, out),
            Phase::Interrupting { .. } => self.terminate(out),
            Phase::Draining { .. } => {
                out.effect(Effect::OutputCut(self.id));
                self.send_term(out);
            }
            Phase::Terminating { .. } | Phase::Killed => {
                tracing::warn!(process = %self.id, "a process outlasted its grace, and is killed");
                self.phase = Phase::Killed;
                out.effect(Effect::Signal(self.id, Signal::Kill));
            }
        }

        None
    }

    /// Leaves a stretch of time out of every count.
    pub(super) fn skip_time(&mut self, span: Span) {
        self.running_time.skip(span);
        self.stall = Stall::default();

        match &mut self.phase {
            Phase::Interrupting { until }
            | Phase::Lingering { until }
            | Phase::Draining { until }
            | Phase::Terminating { until } => *until += span,
            Phase::Running | Phase::Killed => {}
        }
    }
}
