//! Starting a supervisor, and winding it up.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::runtime::Handle;
use tokio::signal::unix::{SignalKind, signal};

use super::children::Children;
use super::clock::Clock;
use super::connections::Socket;
use super::coordinator::Supervisor;
use super::driver::Driver;
use super::folder_lock::FolderLock;
use super::hub::{Hub, HubMessage};
use super::names::file_stamp;
use super::own_files::OwnFiles;
use crate::api::RuleEntry;
use crate::config::Config;
use crate::engine::Input;
use crate::model::{Environment, Problem, WarningTopic};
use crate::os;
use crate::store::Store;
use crate::text::Masker;

/// The most short jobs, such as reads of followed files, that run at once. Those that hang on a dead disk leave
/// room for the rest.
const PROBE_THREADS: usize = 256;

/// An idle probe thread ends after this, so that a quiet supervisor has two threads.
const PROBE_THREAD_KEEP_ALIVE: Duration = Duration::from_secs(2);

/// Pipes and sockets are polled after this many tasks, so that a quiet source is heard among floods.
const TASKS_BETWEEN_POLLS: u32 = 4;

pub struct StartOptions {
    pub state: PathBuf,
    pub config: Config,
    pub env: Environment,
    /// The warnings that stand from the start.
    pub warnings: BTreeMap<WarningTopic, String>,
    /// Whether the configured agents start at once.
    pub up: bool,
    /// Whether to shut down when stdin closes, so that it cannot outlive whoever started it.
    pub tethered: bool,
}

/// A supervisor that holds its folder, and whose socket takes connections.
pub struct Started {
    supervisor: Supervisor,
    inbox: Receiver<HubMessage>,
}

/// Takes a state folder and starts its supervisor. Returns `None` if it has one already.
pub fn start(options: StartOptions) -> Result<Option<Started>> {
    let state = &options.state;
    let lock = FolderLock::take(state)
        .with_context(|| format!("cannot use the state folder {}", state.display()))?;
    let Some(lock) = lock else {
        return Ok(None);
    };

    os::raise_file_limit();
    let clock = Clock::read();
    let (sender, inbox) = mpsc::channel();
    let hub = Arc::new(Hub::new(sender, state.clone()));
    let runtime = start_io_thread()?;

    // That thread has nothing else to do yet, and our first line of log needs them.
    runtime.spawn(async { Masker::prepare_searches() });

    let children =
        Children::start(hub.clone(), runtime.clone()).context("cannot start the keeper process")?;
    let (store, saved) = Store::open(state, &file_stamp(clock.now()))?;

    let config = Arc::new(options.config);
    hub.secrets().learn_config(&config, &options.env);
    let mut driver = Driver::new(config.clone(), saved, clock, hub.secrets().clone());
    for (topic, text) in options.warnings {
        driver.warn(topic, text);
    }

    forward_signals(&hub, &runtime).context("cannot handle signals")?;
    if options.tethered {
        shut_down_when_stdin_closes(hub.clone());
    }
    let socket = Socket::listen(&hub, &runtime).context("cannot open the supervisor's socket")?;

    let own_files = OwnFiles::new(lock, socket);
    let mut supervisor = Supervisor::new(
        driver,
        store,
        own_files,
        children,
        options.env,
        hub,
        runtime,
    );
    supervisor.take_up_rules();
    supervisor.unspool();
    if options.up {
        supervisor.start_agents(config);
    }

    Ok(Some(Started { supervisor, inbox }))
}

impl Started {
    /// Returns the rules that its config has just put in force.
    pub fn take_new_rules(&mut self) -> Vec<RuleEntry> {
        self.supervisor.take_new_rules()
    }

    /// Serves until it has been shut down and every child has gone, and then gives up the folder.
    ///
    /// It fails if it had to stop by itself.
    pub fn serve(mut self) -> Result<(), Problem> {
        os::release_start_up_code_later();
        self.supervisor.run(&self.inbox);

        self.supervisor.finish()
    }
}

/// Starts the thread that does all waiting on pipes and sockets.
fn start_io_thread() -> io::Result<Handle> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .event_interval(TASKS_BETWEEN_POLLS)
        .max_blocking_threads(PROBE_THREADS)
        .thread_keep_alive(PROBE_THREAD_KEEP_ALIVE)
        .build()?;
    let handle = runtime.handle().clone();

    std::thread::Builder::new()
        .name("io".into())
        .spawn(move || runtime.block_on(std::future::pending::<()>()))?;

    Ok(handle)
}

fn forward_signals(hub: &Arc<Hub>, runtime: &Handle) -> io::Result<()> {
    let _inside_runtime = runtime.enter();

    forward_signal(
        SignalKind::terminate(),
        || HubMessage::Shutdown,
        hub.clone(),
    )?;
    forward_signal(
        SignalKind::interrupt(),
        || HubMessage::Shutdown,
        hub.clone(),
    )?;
    forward_signal(SignalKind::hangup(), || HubMessage::Reload, hub.clone())?;

    // The clocks are read at once after a stop, so that the absence ends when the stop did.
    os::count_continuations()?;
    forward_signal(
        SignalKind::from_raw(libc::SIGCONT),
        || HubMessage::Input(Input::Wake),
        hub.clone(),
    )?;

    // With a handler, a file-size limit is a failed write, like a full disk, and not our death.
    drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);

    Ok(())
}

fn forward_signal(kind: SignalKind, message: fn() -> HubMessage, hub: Arc<Hub>) -> io::Result<()> {
    let mut signals = signal(kind)?;

    tokio::spawn(async move {
        while signals.recv().await.is_some() {
            tracing::info!(signal = kind.as_raw_value(), "received a signal");
            hub.send(message());
        }
    });

    Ok(())
}

fn shut_down_when_stdin_closes(hub: Arc<Hub>) {
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());

        hub.send(HubMessage::Shutdown);
    });
}
