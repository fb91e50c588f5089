//! The children that have been launched and have not ended, and the keeper that is their parent.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;

use super::keeper_link;
use super::preparation::{self, Prepared, Start};
use crate::config::Config;
use crate::engine::{Exit, Input, Launch, Order, ProcessNews, Purpose, Signal, Status};
use crate::model::{AgentName, Environment, Problem, ProcessId, RunId, TextVisitor, WarningTopic};
use crate::os::SampledTree;
use crate::os::keeper::{
    self, Keeper, KeeperNotice, Orphans, RootStatus, Spawn, Trace, TreeSignal,
};
use crate::supervisor::descriptors;
use crate::supervisor::hub::{Hub, HubMessage};
use crate::supervisor::lane::Lane;
use crate::supervisor::sources::{self, Controls, Inbox, Launched, SourceGone};
use crate::supervisor::tails::AgentTail;
use crate::{os, protocol};

/// The rest after a keeper could not be started, as when descriptors or processes have run out.
const KEEPER_RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// What a launch needs from the rest of the supervisor.
pub struct Surroundings {
    pub config: Arc<Config>,
    /// What the child inherits.
    pub env: Arc<Environment>,
    /// Where its output goes.
    pub tail: Arc<AgentTail>,
}

/// The run that a child served, under which its tail is kept.
pub struct ChildRun {
    pub agent: AgentName,
    pub run: RunId,
}

pub struct Children {
    hub: Arc<Hub>,
    runtime: Handle,
    keeper: Keeper,
    live: BTreeMap<ProcessId, Child>,
    lane: Lane,
    /// Those whose folder and prompt are still being looked at.
    preparing: BTreeMap<ProcessId, Preparing>,
    /// Those that the keeper has been asked for, and that have neither started nor ended.
    spawning: BTreeSet<ProcessId>,
}

/// What a child will be started with, and what the keeper is then to be told of it.
struct Preparing {
    config: Arc<Config>,
    tail: Arc<AgentTail>,
    inbox: Inbox,
    is_frozen: bool,
    is_input_closed: bool,
}

struct Child {
    controls: Controls,
    agent: Option<AgentName>,
    run: Option<RunId>,
    purpose: Purpose,
    /// None for an HTTP request, and while it is being prepared.
    process: Option<ChildProcess>,
}

struct ChildProcess {
    program: String,
    /// None until the keeper has started it.
    pid: Option<u32>,
    /// The inode of its stdin, if that is a pipe of ours.
    stdin_pipe: Option<u64>,
    last_sampled: Option<SampledTree>,
}

impl Children {
    /// Ends whatever the folder's last supervisor left, and starts the keeper. The folder must be held.
    pub fn start(hub: Arc<Hub>, runtime: Handle) -> io::Result<Self> {
        keeper::wait_for_last_keeper(hub.state());
        Orphans::of(hub.state()).end();

        Ok(Self {
            keeper: keeper_link::start(&hub, &runtime)?,
            hub,
            runtime,
            live: BTreeMap::new(),
            lane: Lane::new(),
            preparing: BTreeMap::new(),
            spawning: BTreeSet::new(),
        })
    }

    /// Lets the keeper end whatever is left, and waits for it.
    pub fn finish(mut self) {
        self.keeper.finish();
    }

    pub fn is_spawning(&self) -> bool {
        !self.preparing.is_empty() || !self.spawning.is_empty()
    }

    /// Starts a process or a request. Its end arrives as a message, even if it could not start.
    pub fn launch(&mut self, launch: Launch, surroundings: Surroundings) {
        let Surroundings { config, env, tail } = surroundings;
        let (controls, inbox) = sources::control_channel();

        let child = Child {
            controls,
            agent: launch.agent.clone(),
            run: launch.run,
            purpose: launch.purpose.clone(),
            process: None,
        };
        let preparing = Preparing {
            config,
            tail,
            inbox,
            is_frozen: false,
            is_input_closed: false,
        };
        self.live.insert(launch.id, child);
        self.preparing.insert(launch.id, preparing);

        let (lane, hub) = (self.lane.clone(), self.hub.clone());
        self.runtime
            .spawn(preparation::prepare(launch, env, lane, hub));
    }

    /// Starts a child that has been prepared, unless it was ended meanwhile.
    pub fn start_prepared(&mut self, id: ProcessId, prepared: Result<Box<Prepared>, Problem>) {
        let Some(preparing) = self.preparing.remove(&id) else {
            return;
        };

        if let Err(problem) = prepared.and_then(|it| self.start_child(*it, preparing)) {
            report_unstarted(id, &problem, &self.hub);
        }
    }

    /// Passes an order to a child's conversation.
    pub fn tell(&mut self, id: ProcessId, order: Order) -> Result<(), SourceGone> {
        // A child reads end-of-file only once the keeper has closed its copy too.
        if order == Order::CloseInput {
            match self.preparing.get_mut(&id) {
                Some(preparing) => preparing.is_input_closed = true,
                None => self.keeper.release(id.get()),
            }
        }

        self.live.get(&id).ok_or(SourceGone)?.controls.order(order)
    }

    /// Signals a process's whole tree. A request can be ended, but not frozen.
    pub fn signal(&mut self, id: ProcessId, signal: Signal) {
        tracing::debug!(%id, ?signal, "signalling a child");

        if let Some(preparing) = self.preparing.get_mut(&id) {
            match signal {
                Signal::Freeze => preparing.is_frozen = true,
                Signal::Thaw => preparing.is_frozen = false,
                Signal::Terminate | Signal::Kill => self.end_unprepared(id),
            }
            return;
        }

        if let Some(child) = self.live.get(&id)
            && matches!(signal, Signal::Terminate | Signal::Kill)
        {
            child.controls.hurry();
        }

        if let Some(request) = self.live.get(&id)
            && request.process.is_none()
        {
            if matches!(signal, Signal::Terminate | Signal::Kill) {
                let status = Status::RequestFailed("was stopped".into());
                request.controls.end(status);
            }
            return;
        }

        let signal = match signal {
            Signal::Terminate => TreeSignal::Terminate,
            Signal::Kill => TreeSignal::Kill,
            Signal::Freeze => TreeSignal::Freeze,
            Signal::Thaw => TreeSignal::Thaw,
        };
        self.keeper.signal(id.get(), signal);
    }

    /// Returns what a quiet child's process tree waits for, if its last sample still holds. Otherwise another
    /// thread takes a new one, which arrives as a message.
    pub fn sample(&self, id: ProcessId) -> Option<Input> {
        let process = self.live.get(&id)?.process.as_ref()?;
        let pid = process.pid?;

        if let Some(last) = &process.last_sampled
            && last.still_holds()
        {
            let news = ProcessNews::Sampled(last.sample.clone());

            return Some(Input::Process(id, news));
        }

        let hub = self.hub.clone();
        let stdin_pipe = process.stdin_pipe;

        self.runtime.spawn_blocking(move || {
            let mut tree = os::sample(pid, stdin_pipe);

            hub.secrets().optional_text(&mut tree.sample.stdin_reader);
            hub.secrets().optional_text(&mut tree.sample.blocked_writer);
            hub.send(HubMessage::Sampled(id, tree));
        });

        None
    }

    /// Keeps a child's latest sample, and returns it as the engine takes it.
    pub fn record_sample(&mut self, id: ProcessId, tree: SampledTree) -> Input {
        let news = ProcessNews::Sampled(tree.sample.clone());

        if let Some(child) = self.live.get_mut(&id)
            && let Some(process) = &mut child.process
        {
            process.last_sampled = Some(tree);
        }

        Input::Process(id, news)
    }

    /// Returns whether a process is inside one of our runs. A notifier is not: it is the operator's
    /// own, and may bring an answer back.
    pub fn is_inside_run(&self, trace: &Trace) -> bool {
        match self.child_around(trace) {
            Some(child) => !matches!(child.purpose, Purpose::Notify | Purpose::Report),
            None => trace.descends_from(self.keeper.pid()),
        }
    }

    /// Returns where a process comes from.
    pub fn trace(&self, pid: i32) -> Trace {
        self.keeper.trace(pid)
    }

    /// Whether a process comes of anything that we started.
    pub fn has_started(&self, trace: &Trace) -> bool {
        self.child_around(trace).is_some() || trace.descends_from(self.keeper.pid())
    }

    /// Returns the run of ours that a process is inside, where the system tells.
    pub fn run_around(&self, pid: i32) -> Option<ChildRun> {
        self.child_around(&self.trace(pid))?.run()
    }

    fn child_around(&self, trace: &Trace) -> Option<&Child> {
        let (_, child) = self.live.iter().find(|(id, child)| {
            let root = child.process.as_ref().and_then(|process| process.pid);

            trace.leads_to(id.get(), root)
        })?;
        Some(child)
    }

    /// Returns the run that a child serves.
    pub fn run_of(&self, id: ProcessId) -> Option<ChildRun> {
        self.live.get(&id)?.run()
    }

    /// Takes in a notice from the keeper, and returns what the engine should hear of it.
    ///
    /// An exit goes to the child's source, which reports the end once it has read all the output.
    pub fn hear_keeper(&mut self, notice: KeeperNotice) -> Option<Input> {
        let (KeeperNotice::Spawned { id, .. }
        | KeeperNotice::Failed { id, .. }
        | KeeperNotice::Lingering { id }
        | KeeperNotice::Gone { id, .. }) = notice;
        let id = ProcessId::new(id);

        let child = self.live.get_mut(&id)?;
        let process = child.process.as_mut()?;

        let status = match notice {
            KeeperNotice::Spawned { pid, .. } => {
                process.pid = Some(pid);
                self.spawning.remove(&id);
                child.log_spawn(id, pid);

                return Some(Input::Process(id, ProcessNews::Spawned(pid)));
            }
            KeeperNotice::Lingering { .. } => {
                return Some(Input::Process(id, ProcessNews::Lingering));
            }
            KeeperNotice::Gone { status, .. } => match status {
                RootStatus::Code(code) => Status::Code(code),
                RootStatus::Signal(signal) => Status::Signal(signal),
            },
            KeeperNotice::Failed {
                not_found: true, ..
            } => Status::Unstarted(describe_missing(&process.program)),
            KeeperNotice::Failed { error, .. } => {
                Status::Unstarted(format!("`{}`: {error}", process.program))
            }
        };

        child.controls.end(status);
        None
    }

    /// Ends every process of a keeper that has died, and starts another. If that fails, it is all
    /// tried again shortly.
    pub fn replace_keeper(&mut self) -> Result<(), Problem> {
        tracing::error!(children = self.live.len(), "the keeper died");

        self.keeper.sweep_orphans();

        for child in self.live.values() {
            if child.process.is_some() {
                child.controls.end(Status::Lost);
            }
        }

        match keeper_link::start(&self.hub, &self.runtime) {
            Ok(keeper) => self.keeper = keeper,
            Err(error) => {
                tracing::error!(%error, "another keeper could not start");
                self.replace_keeper_later();

                return Err(Problem::new(format!(
                    "nothing can be started: the keeper process died, \
         and another could not start ({error})"
                )));
            }
        }

        self.hub.input(Input::Warning {
            topic: WarningTopic::Keeper,
            text: None,
        });
        Ok(())
    }

    fn replace_keeper_later(&self) {
        let hub = self.hub.clone();

        self.runtime.spawn(async move {
            tokio::time::sleep(KEEPER_RETRY_INTERVAL).await;
            hub.send(HubMessage::KeeperDied);
        });
    }

    /// Forgets a child that has ended, and masks the reason in its status. Returns its run.
    pub fn record_end(&mut self, id: ProcessId, status: &mut Status) -> Option<ChildRun> {
        if let Status::Unstarted(why) | Status::RequestFailed(why) = status {
            self.hub.secrets().text(why);
        }

        if let Status::Unstarted(why) = status {
            tracing::warn!(%id, why, "a child could not start");
        }

        self.spawning.remove(&id);
        let child = self.live.remove(&id)?;
        child.log_end(id, status);

        child.run()
    }

    /// Ends a child as TERM would have at its first instruction, without waiting for its preparation.
    fn end_unprepared(&mut self, id: ProcessId) {
        let exit = Exit {
            status: Status::Signal(libc::SIGTERM),
            ..Exit::default()
        };

        self.preparing.remove(&id);
        self.hub.send(HubMessage::ChildEnded(id, exit));
    }

    fn start_child(&mut self, mut prepared: Prepared, preparing: Preparing) -> Result<(), Problem> {
        let id = prepared.launch.id;

        if let Some(news) = prepared.take_prompt_news() {
            self.hub.input(news);
        }

        let launched = Launched {
            workplace: prepared.workplace(&preparing.config, self.hub.state()),
            hub: self.hub.clone(),
            config: preparing.config,
            tail: preparing.tail,
            prompt: prepared.prompt,
            launch: prepared.launch,
        };

        match prepared.start {
            Start::Request(endpoint) => {
                self.runtime
                    .spawn(sources::serve_request(launched, preparing.inbox, endpoint));
            }
            Start::Process(order) => {
                self.start_process(launched, preparing.inbox, order)?;

                if preparing.is_input_closed {
                    self.keeper.release(id.get());
                }
                if preparing.is_frozen {
                    self.signal(id, Signal::Freeze);
                }
            }
        }

        Ok(())
    }

    fn start_process(
        &mut self,
        launched: Launched,
        inbox: Inbox,
        order: Spawn,
    ) -> Result<(), Problem> {
        let launch = &launched.launch;

        let program = order.argv.first().cloned().unwrap_or_default();

        if launch.purpose != Purpose::Notify {
            descriptors::check_room_for_agent()?;
        }

        let pipes = keeper_link::spawn(&self.keeper, order, launch)
            .map_err(|error| Problem::new(error.to_string()))?;

        let process = ChildProcess {
            program,
            pid: None,
            stdin_pipe: pipes.stdin.as_ref().and_then(os::pipe_id),
            last_sampled: None,
        };

        if let Some(child) = self.live.get_mut(&launch.id) {
            child.process = Some(process);
        }

        self.spawning.insert(launch.id);
        self.runtime
            .spawn(sources::serve_process(launched, inbox, pipes));

        Ok(())
    }
}

impl Child {
    fn run(&self) -> Option<ChildRun> {
        Some(ChildRun {
            agent: self.agent.clone()?,
            run: self.run?,
        })
    }

    /// Checks and scanners come round all day, so only an agent's own work is logged by default.
    fn log_spawn(&self, id: ProcessId, pid: u32) {
        let agent = self.agent.as_deref();

        if self.purpose == Purpose::Work {
            tracing::info!(%id, agent, pid, "spawned a run");
        } else {
            tracing::debug!(%id, agent, pid, purpose = ?self.purpose, "spawned a child");
        }
    }

    fn log_end(&self, id: ProcessId, status: &Status) {
        let agent = self.agent.as_deref();
        let how = match status {
            Status::Code(code) => format!("exit code {code}"),
            Status::Signal(signal) => format!("signal {signal}"),
            Status::Answered(_) => "answered".into(),
            Status::RequestFailed(_) => "the request failed".into(),
            Status::Unstarted(_) => "never started".into(),
            Status::Lost => "lost with the keeper".into(),
        };

        if self.purpose == Purpose::Work {
            tracing::info!(%id, agent, how, "a run ended");
        } else {
            tracing::debug!(%id, agent, how, purpose = ?self.purpose, "a child ended");
        }
    }
}

/// Reports the end of a launch that was never started.
pub fn report_unstarted(id: ProcessId, why: &Problem, hub: &Hub) {
    let exit = Exit {
        status: Status::Unstarted(why.to_string()),
        ..Exit::default()
    };

    hub.send(HubMessage::ChildEnded(id, exit));
}

fn describe_missing(program: &str) -> String {
    match protocol::install_hint(program) {
        Some(hint) => format!("`{program}` was not found; install it with `{hint}`"),
        None => format!("`{program}` was not found"),
    }
}
