//! Children: started through the keeper, signalled, and seen off.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::sync::mpsc;

use super::sources::{self, Control, Pipes, Start};
use super::tails::AgentTail;
use super::*;
use crate::config::{Program, Prompt};
use crate::engine::{Exit, Launch, Order, ProcessNews, Purpose, Signal, Status};
use crate::os::keeper::{self, Keeper, Notice, Spawn};
use crate::protocol;

/// The kernel refuses a longer variable.
const LONGEST_VARIABLE: usize = 100_000;

struct Child {
    controls: Controls,
    agent: Option<String>,
    run: Option<RunId>,
    /// None for a request, which has no process.
    program: Option<String>,
    is_messenger: bool,
    is_spawning: bool,
    pid: Option<u32>,
    stdin_pipe: Option<u64>,
}

pub struct Children {
    keeper: Keeper,
    live: BTreeMap<ProcessId, Child>,
}

fn start_keeper(hub: &Arc<Hub>, runtime: &Handle) -> io::Result<Keeper> {
    let (keeper, notices) = Keeper::start(&hub.state.join("keeper.lock"))?;
    let _inside = runtime.enter();
    let (mut notices, hub) = (
        BufReader::new(pipe::Receiver::from_owned_fd(notices.into())?).lines(),
        hub.clone(),
    );
    runtime.spawn(async move {
        while let Ok(Some(line)) = notices.next_line().await {
            if let Ok(notice) = serde_json::from_str(&line) {
                hub.send(Message::Keeper(Some(notice)));
            }
        }
        hub.send(Message::Keeper(None));
    });
    Ok(keeper)
}

impl Children {
    pub fn start(hub: &Arc<Hub>, runtime: &Handle) -> io::Result<Self> {
        Ok(Self {
            keeper: start_keeper(hub, runtime)?,
            live: BTreeMap::new(),
        })
    }

    pub fn finish(&mut self) {
        self.keeper.finish();
    }

    /// False if the child can no longer be told anything.
    pub fn tell(&self, id: ProcessId, order: Order) -> bool {
        if order == Order::CloseInput {
            self.keeper.release(id.get());
        }
        self.live
            .get(&id)
            .is_some_and(|child| child.controls.send(Control::Order(order)).is_ok())
    }

    pub fn signal(&self, id: ProcessId, signal: Signal) {
        match (
            self.live.get(&id).filter(|child| child.program.is_none()),
            signal,
        ) {
            (Some(request), Signal::Terminate | Signal::Kill) => drop(
                request
                    .controls
                    .send(Control::Gone(Status::RequestFailed("was stopped".into()))),
            ),
            (Some(_), _) => {}
            (None, Signal::Terminate) => self.keeper.signal(id.get(), keeper::Signal::Terminate),
            (None, Signal::Kill) => self.keeper.signal(id.get(), keeper::Signal::Kill),
            (None, Signal::Freeze) => self.keeper.signal(id.get(), keeper::Signal::Freeze),
            (None, Signal::Thaw) => self.keeper.signal(id.get(), keeper::Signal::Thaw),
        }
    }

    /// Whether a process is inside one of our runs. A notifier is the operator's own, and may bring an answer back.
    pub fn include(&self, pid: i32) -> bool {
        let is_messenger = os::mark_of(pid)
            .and_then(|id| self.live.get(&ProcessId::new(id)))
            .is_some_and(|child| child.is_messenger);
        os::descends_from(pid, self.keeper.pid()) && !is_messenger
    }
}

impl Supervisor {
    pub(super) fn launch(&mut self, launch: Launch) {
        let id = launch.id;
        if let Err(why) = self.try_launch(launch) {
            self.hub.send(Message::Ended(
                id,
                Exit {
                    status: Status::Unstarted(why),
                    ..Exit::default()
                },
            ));
        }
    }

    fn try_launch(&mut self, launch: Launch) -> Result<(), String> {
        let prompt = prompt_of(&launch)?;
        let (controls, inbox) = mpsc::unbounded_channel();
        let is_messenger = matches!(launch.purpose, Purpose::Notify | Purpose::Report);
        let (id, agent, run) = (launch.id, launch.agent.clone(), launch.run);
        let mut child = Child {
            controls,
            agent: agent.as_deref().map(String::from),
            run,
            program: None,
            is_messenger,
            is_spawning: false,
            pid: None,
            stdin_pipe: None,
        };
        let tail = launch
            .agent
            .as_ref()
            .map_or_else(|| Arc::new(AgentTail::default()), |agent| self.tail(agent));
        let start = Start {
            hub: self.hub.clone(),
            config: self.engine.config().clone(),
            launch,
            prompt,
            tail,
            inbox,
        };
        if let Program::Http(endpoint) = start.launch.task.program.clone() {
            self.runtime.spawn(sources::request(start, endpoint));
        } else {
            let spawn = self.spawn_order(&start.launch, start.prompt.as_deref())?;
            child.program = spawn.argv.first().cloned();
            let pipes = self
                .spawn(spawn, &start.launch)
                .map_err(|error| error.to_string())?;
            (child.is_spawning, child.stdin_pipe) =
                (true, pipes.stdin.as_ref().and_then(os::pipe_id));
            self.unsettled += 1;
            self.runtime.spawn(sources::child(start, pipes));
        }
        self.children.live.insert(id, child);
        Ok(())
    }

    fn spawn_order(&self, launch: &Launch, prompt: Option<&str>) -> Result<Spawn, String> {
        let (task, settings) = (&launch.task, &launch.task.settings);
        if !settings.cwd.is_dir() {
            return Err(format!(
                "the folder {} is not there",
                settings.cwd.display()
            ));
        }
        let mut env = Environment::clone(settings.base_env.as_ref().unwrap_or(&self.env));
        let mut set = |name: &str, value: Option<String>| match value
            .filter(|value| value.len() < LONGEST_VARIABLE && !value.contains('\0'))
        {
            Some(value) => drop(env.insert(name.into(), value)),
            None => drop(env.remove(name)),
        };
        let spec = protocol::spec(task.protocol);
        let support_path = spec
            .support_file
            .as_ref()
            .map(|file| self.write_support_file(file))
            .transpose()?;
        set("PYTHONUNBUFFERED", Some("1".into()));
        set("PWD", Some(settings.cwd.display().to_string()));
        set(
            "DOGWATCH_STATE_DIR",
            Some(self.hub.state.display().to_string()),
        );
        set("DOGWATCH_AGENT", launch.agent.as_deref().map(String::from));
        set("DOGWATCH_PROTOCOL", Some(task.protocol.to_string()));
        set("DOGWATCH_PROMPT", prompt.map(String::from));
        for file in protocol::specs().filter_map(|other| other.support_file.as_ref()) {
            set(file.variable, None);
        }
        if let Some(file) = &spec.support_file {
            set(file.variable, support_path.clone());
        }
        env.extend(
            settings
                .env
                .iter()
                .map(|(name, value)| (name.clone(), value.replace('\0', ""))),
        );
        let mut argv = match &task.program {
            Program::Command(command) => command.argv(),
            Program::Stock(args) => {
                let options = protocol::StockOptions {
                    args,
                    support_file: support_path.as_deref(),
                    dollars_left: launch.dollars_left.map(|it| it.to_string()),
                };
                spec.stock_command()
                    .map_or_else(Vec::new, |stock| stock.argv(&options))
            }
            Program::Http(_) => Vec::new(),
        };
        // A prompt that begins with a dash must not be read as an option.
        let as_argument =
            |prompt: &str| format!("{}{prompt}", if prompt.starts_with('-') { " " } else { "" });
        argv.extend(prompt.filter(|_| !spec.listens()).map(as_argument));
        Ok(Spawn {
            id: launch.id.get(),
            argv,
            cwd: settings.cwd.clone(),
            env,
            left_running: launch.purpose.is_left_running(),
        })
    }

    fn write_support_file(&self, file: &protocol::SupportFile) -> Result<String, String> {
        let path: PathBuf = self.hub.state.join(file.name);
        if std::fs::read_to_string(&path).ok().as_deref() != Some(file.contents) {
            os::write_atomically(&path, file.contents.as_bytes())
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        }
        Ok(path.display().to_string())
    }

    fn spawn(&self, spawn: Spawn, launch: &Launch) -> io::Result<Pipes> {
        let converses =
            launch.purpose == Purpose::Work && protocol::spec(launch.task.protocol).listens();
        let (their_stdin, stdin): (OwnedFd, _) = match converses || launch.input.is_some() {
            true => io::pipe().map(|(reader, writer)| (reader.into(), Some(writer)))?,
            false => (std::fs::File::open("/dev/null")?.into(), None),
        };
        let ((stdout, their_stdout), (stderr, their_stderr)) = (io::pipe()?, io::pipe()?);
        let mut descriptors: Vec<BorrowedFd<'_>> = vec![
            their_stdin.as_fd(),
            their_stdout.as_fd(),
            their_stderr.as_fd(),
        ];
        descriptors.extend(stdin.iter().filter(|_| converses).map(AsFd::as_fd));
        descriptors.extend(
            [stdout.as_fd(), stderr.as_fd()]
                .into_iter()
                .filter(|_| spawn.left_running),
        );
        self.children.keeper.spawn(spawn, &descriptors)?;
        Ok(Pipes {
            stdin,
            stdout,
            stderr,
        })
    }

    pub(super) fn keeper_said(&mut self, notice: Notice) {
        let (Notice::Spawned { id, .. }
        | Notice::Failed { id, .. }
        | Notice::Lingering { id }
        | Notice::Gone { id, .. }) = notice;
        let id = ProcessId::new(id);
        let Some(child) = self.children.live.get_mut(&id) else {
            return;
        };
        let status = match notice {
            Notice::Spawned { pid, .. } => {
                child.pid = Some(pid);
                self.unsettled -= usize::from(std::mem::take(&mut child.is_spawning));
                return self.step(Input::Process(id, ProcessNews::Spawned(pid)));
            }
            Notice::Lingering { .. } => {
                return self.step(Input::Process(id, ProcessNews::Lingering));
            }
            Notice::Gone {
                status: keeper::Status::Code(code),
                ..
            } => Status::Code(code),
            Notice::Gone {
                status: keeper::Status::Signal(signal),
                ..
            } => Status::Signal(signal),
            Notice::Failed {
                error, not_found, ..
            } => {
                let program = child.program.as_deref().unwrap_or_default();
                let hint = protocol::install_hint(program)
                    .map_or(String::new(), |hint| format!("; install it with `{hint}`"));
                Status::Unstarted(if not_found {
                    format!("`{program}` was not found{hint}")
                } else {
                    format!("`{program}`: {error}")
                })
            }
        };
        let _ = child.controls.send(Control::Gone(status));
    }

    pub(super) fn keeper_died(&mut self) {
        let Children { keeper, live } = &mut self.children;
        keeper.sweep_orphans(&live.keys().map(|id| id.get()).collect::<Vec<_>>());
        for child in live.values().filter(|child| child.program.is_some()) {
            drop(child.controls.send(Control::Gone(Status::Lost)));
        }
        match start_keeper(&self.hub, &self.runtime) {
            Ok(successor) => *keeper = successor,
            Err(error) => {
                let text = Some(format!(
                    "nothing can be started: the keeper process died, and another could not start ({error})"
                ));
                self.step(Input::Warning {
                    topic: WarningTopic::Keeper,
                    text,
                });
            }
        }
    }

    pub(super) fn child_ended(&mut self, id: ProcessId, mut exit: Exit) {
        if let Some(child) = self.children.live.remove(&id) {
            self.unsettled -= usize::from(child.is_spawning);
            if let Some((agent, run)) = child.agent.zip(child.run) {
                self.keep_run_tail(&agent, run);
            }
        }
        if let Status::Unstarted(why) | Status::RequestFailed(why) = &mut exit.status {
            self.hub.secrets.text(why);
        }
        self.step(Input::Process(id, ProcessNews::Ended(exit)));
    }

    pub(super) fn sample(&self, id: ProcessId) {
        let Some((pid, stdin_pipe)) = self
            .children
            .live
            .get(&id)
            .and_then(|child| Some((child.pid?, child.stdin_pipe)))
        else {
            return;
        };
        let hub = self.hub.clone();
        self.runtime.spawn_blocking(move || {
            let mut sight = os::sample(pid, stdin_pipe);
            for name in sight
                .stdin_reader
                .iter_mut()
                .chain(&mut sight.blocked_writer)
            {
                hub.secrets.text(name);
            }
            hub.input(Input::Process(id, ProcessNews::Sampled(sight)));
        });
    }
}

fn prompt_of(launch: &Launch) -> Result<Option<String>, String> {
    let path = match &launch.task.prompt {
        Some(Prompt::File(path)) => path,
        Some(Prompt::Text(text)) => return Ok(Some(text.clone())),
        None => return Ok(None),
    };
    let text = std::fs::read(path)
        .map_err(|error| error.to_string())
        .and_then(|bytes| crate::text::decode(&bytes).map_err(|problem| problem.what));
    let text =
        text.map_err(|why| format!("cannot read the prompt file {}: {why}", path.display()))?;
    Ok(Some(
        launch
            .placeholders
            .as_ref()
            .map_or(text.clone(), |values| values.fill(&text)),
    ))
}
