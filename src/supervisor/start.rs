//! Starting a supervisor, and winding it up.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tokio::signal::unix::{SignalKind, signal};

use super::*;
use crate::config::Config;
use crate::engine::Mode;
use crate::link;

const LAST_REPLIES: Duration = Duration::from_millis(300);
const PROBE_THREADS: usize = 8;

pub struct Options {
    pub state: PathBuf,
    pub config: Config,
    pub env: Environment,
    /// By topic: those that stand from the start.
    pub warnings: Vec<(WarningTopic, String)>,
    /// Whether the configured agents start at once.
    pub up: bool,
    /// Whether to shut down when stdin closes, so that it cannot outlive whoever started it.
    pub tethered: bool,
}

/// A supervisor that holds its folder, and whose socket takes connections.
pub struct Started {
    supervisor: Supervisor,
    inbox: Receiver<Message>,
    lock: File,
}

/// None if the folder has a supervisor already.
pub fn start(
    Options {
        state,
        config,
        env,
        warnings,
        up,
        tethered,
    }: Options,
) -> Result<Option<Started>> {
    let unusable = || format!("cannot use the state folder {}", state.display());
    os::private_dir(&state).with_context(unusable)?;
    let Some(lock) = os::try_lock(&state.join("lock")).with_context(unusable)? else {
        return Ok(None);
    };
    os::raise_file_limit();
    let clocks = (os::now(), os::since_boot());
    let (sender, inbox) = mpsc::channel();
    let secrets = Arc::new(secrets::Secrets::default());
    let hub = Arc::new(Hub {
        inbox: sender,
        state,
        secrets,
        repositories: Default::default(),
        unwritten: 0.into(),
    });
    let runtime = io_thread()?;
    let children = Children::start(&hub, &runtime).context("cannot start the keeper process")?;
    let (store, saved) = Store::open(&hub.state, &clocks.0.format("%Y%m%dT%H%M%S").to_string())?;

    let config = Arc::new(config);
    hub.secrets.learn_config(&config, &env);
    let mut engine = Engine::new(config.clone(), saved, Mode::Live, clocks.0);
    engine.mask_with(hub.secrets.clone());
    listen(&hub, &runtime, tethered).context("cannot open the supervisor's socket")?;
    let mut supervisor = Supervisor {
        engine,
        store,
        hub,
        runtime,
        env: Arc::new(env),
        children,
        subscriptions: BTreeMap::new(),
        commits: Commits::default(),
        checkpoints: Default::default(),
        viewers: Viewers::default(),
        tails: Tails::default(),
        askers: BTreeMap::new(),
        awaiting_result: BTreeMap::new(),
        awaiting_name: Vec::new(),
        unsettled: 0,
        closing: false,
        clocks,
    };
    for (topic, text) in warnings {
        supervisor.step(Input::Warning {
            topic,
            text: Some(text),
        });
    }
    supervisor.unspool();
    if up {
        supervisor.configure(config, true);
    }
    Ok(Some(Started {
        supervisor,
        inbox,
        lock,
    }))
}

fn io_thread() -> Result<Handle> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder
        .enable_all()
        .event_interval(4)
        .max_blocking_threads(PROBE_THREADS)
        .thread_keep_alive(Duration::from_secs(2));
    let runtime = builder.build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .name("io".into())
        .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle)
}

fn listen(hub: &Arc<Hub>, runtime: &Handle, tethered: bool) -> Result<()> {
    let _inside = runtime.enter();
    let signals: [(SignalKind, fn() -> Message); 3] = [
        (SignalKind::terminate(), || Message::Shutdown),
        (SignalKind::interrupt(), || Message::Shutdown),
        (SignalKind::hangup(), || Message::Reload),
    ];
    for (kind, message) in signals {
        let (mut signal, hub) = (signal(kind)?, hub.clone());
        runtime.spawn(async move {
            while signal.recv().await.is_some() {
                hub.send(message());
            }
        });
    }
    // A file-size limit is then a failed write, like a full disk, and not our death.
    drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);
    if tethered {
        let hub = hub.clone();
        std::thread::spawn(move || {
            let _ = std::io::stdin().read_to_end(&mut Vec::new());
            hub.send(Message::Shutdown);
        });
    }
    // We hold the lock, so a socket that is there is stale.
    let path = link::socket_path(&hub.state);
    let _ = std::fs::remove_file(&path);
    let listener = os::bind(&path)?;
    listener.set_nonblocking(true)?;
    runtime.spawn(connection::accept(
        tokio::net::UnixListener::from_std(listener)?,
        hub.clone(),
    ));
    Ok(())
}

impl Started {
    pub fn serve(self) {
        let Self {
            mut supervisor,
            inbox,
            lock,
        } = self;
        supervisor.run(&inbox);
        supervisor.keep_tails();
        let Supervisor {
            store,
            hub,
            mut children,
            ..
        } = supervisor;
        children.finish();
        let _ = std::fs::remove_file(link::socket_path(&hub.state));
        drop(store);
        drop(lock);
        let deadline = Instant::now() + LAST_REPLIES;
        while hub.unwritten.load(Ordering::Relaxed) > 0 && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
