//! The engine on a clock of its own, with its effects performed on a pretended machine.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::agenda::{Agenda, Appointment};
use super::disk::Disk;
use super::machine::Machine;
use super::play::{Play, exits};
use super::shorthand::events;
use crate::api::{AgentEntry, FindingEntry, PauseEntry, Report, Snapshot};
use crate::config::{self, Config, Context};
use crate::engine::{
    Delivery, Effect, Engine, Exit, FileNews, Input, Launch, Mode, Order, ProcessNews, Purpose,
    Signal, Source, Status,
};
use crate::model::{
    Answer, Cause, CauseCode, Decision, Logged, Operation, Period, Problem, ProcessId, Route, Span,
    Time, Verb,
};
use crate::present;
use crate::supervisor::{self, Reader};

/// Midnight on a Monday.
const USUAL_START: &str = "2026-01-05T00:00:00Z";

/// An engine that asks to be woken this often at one moment would keep a supervisor spinning.
const TOO_MANY_IDLE_WAKES: usize = 5;

const SIGTERM: i32 = 15;

/// Decides what each child does.
type Script = Box<dyn FnMut(&Launch, &mut Machine) -> Play>;

/// A child that the engine started, and when.
pub struct StartedChild {
    pub at: Time,
    pub launch: Launch,
}

/// A supervisor's life. The public fields are there for tests to look at.
pub struct Sim {
    pub engine: Engine,
    pub now: Time,
    pub machine: Machine,
    /// Every child, oldest first.
    pub starts: Vec<StartedChild>,
    pub log: Vec<Logged>,
    /// What the engine asked that the simulation does not itself perform.
    pub effects: Vec<Effect>,
    pub reports: Vec<Report>,
    script: Script,
    agenda: Agenda,
    disk: Disk,
}

impl Sim {
    /// Returns a simulation whose config is started as soon as any time passes, even none.
    pub fn new(config: &str, script: impl FnMut(&Launch, &mut Machine) -> Play + 'static) -> Self {
        Self::at(USUAL_START, config, script)
    }

    /// Returns a simulation whose children just succeed. Events come from [`Sim::emit`].
    pub fn watching(config: &str) -> Self {
        Self::new(config, |_, _| exits(0))
    }

    /// Returns a simulation that begins at `start`.
    pub fn at(
        start: &str,
        config: &str,
        script: impl FnMut(&Launch, &mut Machine) -> Play + 'static,
    ) -> Self {
        let now = start.parse().unwrap();
        let config = parse(config);

        let mut disk = Disk::empty();
        let saved = disk.store().load().unwrap();

        let mut agenda = Agenda::default();
        agenda.add(now, start_up(config.clone()));

        Self {
            engine: Engine::new(config, saved, Mode::Live, now),
            now,
            machine: Machine::default(),
            starts: Vec::new(),
            log: Vec::new(),
            effects: Vec::new(),
            reports: Vec::new(),
            script: Box::new(script),
            agenda,
            disk,
        }
    }

    // What happens to the engine

    /// Gives the engine one input, and performs its effects.
    pub fn step(&mut self, input: Input) {
        self.engine.step(input, self.now);
        self.commit_and_perform();
    }

    /// Lets time pass, with everything that is due in it.
    pub fn pass(&mut self, span: Span) {
        let end = self.now + span;
        let mut idle_wakes = 0;

        while let Some(Appointment { at, input }) = self.take_next_by(end) {
            if at <= self.now && matches!(input, Input::Wake) {
                idle_wakes += 1;
            } else {
                idle_wakes = 0;
            }
            assert!(
                idle_wakes < TOO_MANY_IDLE_WAKES,
                "the engine asks to be woken, and then does nothing"
            );

            self.now = self.now.max(at);
            self.step(input);
        }

        self.now = end;
        self.step(Input::Wake);
    }

    /// Takes the next input or wake-up that comes by `end`. At the same moment, the input is first.
    fn take_next_by(&mut self, end: Time) -> Option<Appointment> {
        let Some(at) = self.engine.next_deadline().filter(|at| *at <= end) else {
            return self.agenda.take_next_by(end);
        };

        let wake_up = Appointment {
            at,
            input: Input::Wake,
        };

        Some(self.agenda.take_next_by(at).unwrap_or(wake_up))
    }

    /// Sends events as `dogwatch emit` does.
    pub fn emit(&mut self, agent: &str, values: impl IntoIterator<Item = Value>) {
        self.pass(Span::zero());

        let values: Vec<Value> = values.into_iter().collect();
        let source = Source::Emit {
            agent: agent.into(),
            id: format!("{}-{}", self.now, self.log.len()),
        };

        self.step(Input::Heard(source, events(&values)));
    }

    /// Tells the engine news of the first agent's files, as their watch would.
    pub fn tell_of_files(&mut self, news: FileNews) {
        self.pass(Span::zero());

        let watch = self.effects.iter().rev().find_map(|effect| match effect {
            Effect::WatchFiles { id, spec, .. } => Some((spec.name.clone(), *id)),
            _ => None,
        });
        let (agent, id) = watch.unwrap();

        self.step(Input::Files(agent, id, news));
        self.pass(Span::seconds(1));
    }

    /// Writes one of the first agent's documents, whose filter then gives these values.
    pub fn write_document(&mut self, name: &str, values: impl IntoIterator<Item = Value>) {
        let values = values.into_iter().collect();

        self.machine.write_document(name, values, self.now);
        self.tell_of_files(FileNews::DocumentsChanged);
    }

    pub fn reload(&mut self, config: &str) {
        self.step(Input::Configure {
            config: parse(config),
            start: false,
        });
    }

    /// Suspends the machine, children and all.
    pub fn sleep(&mut self, span: Span) {
        let since = self.now;

        self.now += span;
        self.agenda.shift(span);
        self.step(Input::Away { since });
    }

    /// Sets the wall clock. No time passes.
    pub fn jump_clock(&mut self, by: Span) {
        self.now += by;
        self.agenda.shift(by);
        self.step(Input::ClockJumped(by));
    }

    /// Kills the supervisor and its children, and starts it again from its store after `down`.
    pub fn crash(&mut self, down: Span) {
        self.restart(self.engine.config().clone(), down);
    }

    /// Kills the supervisor and its children, and starts it again at once with another config.
    pub fn crash_into(&mut self, config: &str) {
        self.restart(parse(config), Span::zero());
    }

    fn restart(&mut self, config: Arc<Config>, down: Span) {
        let saved = self.disk.store_with_log().load().unwrap();

        self.agenda.clear();
        self.now += down;

        self.engine = Engine::new(config.clone(), saved, Mode::Live, self.now);
        self.step(start_up(config));
    }

    // What the operator does

    /// Makes a request as `tester`, and returns the words of the reply.
    pub fn operate(&mut self, operation: Operation) -> Result<String, Problem> {
        let result = self.engine.operate(operation, "tester", self.now);
        let reply = present::operation_result(&self.engine, result);

        self.commit_and_perform();
        self.pass(Span::zero());

        reply
    }

    /// Gives a command that must be accepted.
    #[track_caller]
    pub fn command(&mut self, agent: &str, verb: Verb) {
        self.try_command(agent, verb).unwrap();
    }

    pub fn try_command(&mut self, agent: &str, verb: Verb) -> Result<String, Problem> {
        let agent = agent.into();

        self.operate(Operation::Agent { agent, verb })
    }

    /// Answers the only open pause, and returns it as it was before.
    #[track_caller]
    pub fn answer(&mut self, decision: Decision) -> PauseEntry {
        let pause = self.open_pause();
        self.try_answer(&pause.id, Answer::plain(decision)).unwrap();

        pause
    }

    pub fn try_answer(&mut self, pause: &str, answer: Answer) -> Result<String, Problem> {
        let pause = pause.to_owned();

        self.operate(Operation::Answer { pause, answer })
    }

    // What a test can see

    pub fn snapshot(&self) -> Snapshot {
        present::snapshot(&self.engine, None)
    }

    /// Returns the first agent.
    pub fn agent(&self) -> AgentEntry {
        present::summary(&self.engine, None).agents.remove(0)
    }

    /// Returns the first agent's only cause.
    #[track_caller]
    pub fn cause(&self) -> Cause {
        let [cause] = self.agent().causes.try_into().unwrap();

        cause
    }

    /// Returns the codes of the first agent's causes that need attention.
    pub fn faults(&self) -> Vec<CauseCode> {
        let causes = self.agent().causes.into_iter();

        causes.filter(is_fault).map(|cause| cause.code).collect()
    }

    /// Returns every cause needing attention that any agent has had at any time.
    pub fn alarms(&self) -> Vec<Cause> {
        let mut alarms = Vec::new();

        for mut fact in self.logged("dogwatch.verdict") {
            let causes: Vec<Cause> = serde_json::from_value(fact["causes"].take()).unwrap();
            alarms.extend(causes.into_iter().filter(is_fault));
        }

        alarms
    }

    pub fn open_pauses(&self) -> Vec<PauseEntry> {
        let pauses = self.snapshot().pauses.into_iter();

        pauses.filter(PauseEntry::is_open).collect()
    }

    /// Returns the only open pause.
    #[track_caller]
    pub fn open_pause(&self) -> PauseEntry {
        let [pause] = self.open_pauses().try_into().unwrap();

        pause
    }

    #[track_caller]
    pub fn finding(&self, id: &str) -> FindingEntry {
        let mut findings = self.snapshot().findings.into_iter();

        findings.find(|finding| finding.id == id).unwrap()
    }

    /// Returns the children that made a run, and not the scanners, checks and the like.
    pub fn runs(&self) -> Vec<&StartedChild> {
        let is_work = |start: &&StartedChild| start.launch.purpose == Purpose::Work;

        self.starts.iter().filter(is_work).collect()
    }

    /// Returns the log's lines of one type.
    pub fn logged(&self, kind: &str) -> Vec<Value> {
        let field = format!(r#""type":"{kind}""#);
        let lines = self.log.iter().filter(|line| line.json.contains(&field));

        lines
            .map(|line| serde_json::from_str(&line.json).unwrap())
            .collect()
    }

    /// Returns the first line of each daily report.
    pub fn report_headlines(&self) -> Vec<String> {
        let headline = |report| {
            let page = present::to_markdown(&present::daily(report));

            page.lines().next().unwrap().to_owned()
        };

        self.reports.iter().map(headline).collect()
    }

    // The supervisor's part

    fn commit_and_perform(&mut self) {
        let (changes, effects) = self.engine.take();

        self.log.extend(changes.log.iter().cloned());
        self.disk.add(changes);

        for effect in effects {
            self.perform(effect);
        }
    }

    fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::Launch(launch) => self.launch(*launch),
            Effect::Notify {
                mut launch,
                dispatch,
                format,
            } => {
                present::put_into_words(&mut launch, dispatch, format, &self.engine);
                self.launch(*launch);
            }
            Effect::DrawSecrets => {
                let secrets = Input::SecretsDrawn(supervisor::draw_secrets());
                self.agenda.add(self.now, secrets);
            }
            Effect::Probe { spec, git, .. } => {
                let probed = Input::Probed(spec.name.clone(), self.machine.probe(&spec).into());
                let probed_at = self.now + self.machine.files_take;
                self.agenda.add(probed_at, probed);

                if git.is_some() {
                    let looked = Input::Looked(spec.name.clone(), self.machine.look().into());
                    self.agenda.add(probed_at + self.machine.git_takes, looked);
                }
            }
            Effect::CheckSession(agent) => {
                let checked = Input::SessionChecked(agent, self.machine.other_writer);
                self.agenda.add(self.now, checked);
            }
            Effect::Signal(id, Signal::Terminate | Signal::Kill) => self.end_child(id),
            Effect::Tell(Route::Gate(_), Order::Answer { pause, .. }) => {
                let delivered = Input::Delivery(pause, Delivery::Written);
                self.agenda.add(self.now, delivered);
            }
            Effect::WriteReport { since, until } => self.report(Period::Between(since, until)),
            Effect::Signal(_, Signal::Freeze | Signal::Thaw)
            | Effect::Tell(..)
            | Effect::Subscribe { .. }
            | Effect::Unsubscribe(_)
            | Effect::WatchFiles { .. }
            | Effect::UnwatchFiles(_)
            | Effect::HandOver { .. }
            | Effect::Inspect
            | Effect::ListenForTaps { .. }
            | Effect::StopListeningForTaps
            | Effect::Judged(_)
            | Effect::OutputCut(_)
            | Effect::Sample(_)
            | Effect::SampleWrapped(..)
            | Effect::Stderr { .. }
            | Effect::Finished { .. }
            | Effect::Closed { .. } => self.effects.push(effect),
        }
    }

    fn launch(&mut self, launch: Launch) {
        let at = self.now;

        let play = (self.script)(&launch, &mut self.machine);
        play.schedule(&launch, at, &mut self.agenda);

        self.starts.push(StartedChild { at, launch });
    }

    /// Ends a child at once, as a signal would.
    fn end_child(&mut self, id: ProcessId) {
        let exit = Exit {
            status: Status::Signal(SIGTERM),
            ..Exit::default()
        };

        self.agenda.cancel_process(id);
        self.agenda.add(
            self.now,
            Input::Process(id, ProcessNews::Ended(Box::new(exit))),
        );
    }

    fn report(&mut self, period: Period) {
        let report = self.report_of(period);

        self.reports.push(report);
    }

    pub fn report_of(&mut self, period: Period) -> Report {
        let reader = Reader::live(&self.engine, self.disk.store());

        reader.report(period).unwrap()
    }

    /// Returns the report of a period as Markdown.
    pub fn report_page(&mut self, period: Period) -> String {
        present::to_markdown(&present::daily(&self.report_of(period)))
    }
}

fn parse(text: &str) -> Arc<Config> {
    let path = Path::new("/project/dogwatch.toml");
    let config = config::parse(text, Some(path), &Context::default()).unwrap();

    Arc::new(config)
}

/// Returns the input with which `dogwatch up` starts a config.
fn start_up(config: Arc<Config>) -> Input {
    Input::Configure {
        config,
        start: true,
    }
}

fn is_fault(cause: &Cause) -> bool {
    cause.rank().is_fault()
}
