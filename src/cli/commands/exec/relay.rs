//! The process that passes the command's output on, and tells the supervisor of it.
//!
//! It blocks every signal, so it serves whatever is left of the command to the last byte.

use std::ffi::OsString;
use std::io::{self, BufReader, PipeWriter};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::backlog::{OutputBacklog, OutputStream};
use super::messages::{self, FromRelay, ToRelay};
use super::pump::{OpenPipes, Pump};
use super::relay_handle::RelayHandle;
use super::uplink::Uplink;
use crate::model::{WrappedEnd, WrappedProcess};
use crate::os::wrapper::{self, BlockedSignals, Family, Inheritance, Outlet};

/// How long after the command's end a supervisor that does not answer is waited for.
const SUPERVISOR_PATIENCE: Duration = Duration::from_secs(10);
/// Its name in `ps`.
const TITLE: &str = "output-relay";

/// What the front has of a relay. The command inherits a stream for which there is no pipe.
pub struct Plumbing {
    pub relay: RelayHandle,
    pub stdout: Option<PipeWriter>,
    pub stderr: Option<PipeWriter>,
    /// Some of the output goes to a file, where a write may fail.
    pub writes_a_file: bool,
}

impl Plumbing {
    fn none() -> Self {
        Self {
            relay: RelayHandle::none(),
            stdout: None,
            stderr: None,
            writes_a_file: false,
        }
    }
}

/// Starts the relay. If it cannot be started, the command runs unwatched.
pub fn start(
    command: &[OsString],
    uplink: Option<Uplink>,
    inheritance: &mut Inheritance,
) -> Plumbing {
    try_start(command, uplink, inheritance).unwrap_or_else(|_| Plumbing::none())
}

fn try_start(
    command: &[OsString],
    uplink: Option<Uplink>,
    inheritance: &mut Inheritance,
) -> io::Result<Plumbing> {
    let mut plumbing = Plumbing::none();
    let mut pumps = Vec::new();
    if uplink.is_some() {
        pumps = lay_pipes(&mut plumbing)?;
    }

    let pipes = pumps.len();
    let (socket, relay_socket) = UnixStream::pair()?;
    let relay = Relay {
        socket: relay_socket,
        has_unseen_output: plumbing.stdout.is_none() || plumbing.stderr.is_none(),
        uplink,
        pumps,
    };

    let (pid, (socket, mut plumbing)) = wrapper::fork((socket, plumbing), move || {
        inheritance.release();

        // The front takes a signal that we have had for one that the command has had. So a signal
        // that is sent by name must find us by the command's words, and not by `dogwatch exec`.
        wrapper::retitle(TITLE, command);

        // The front sees the socket close, and does without.
        let _ = relay.serve();
    })?;

    plumbing.relay =
        RelayHandle::once_ready(socket, pid, pipes).ok_or(io::ErrorKind::BrokenPipe)?;
    Ok(plumbing)
}

/// Puts a pipe in front of stdout and of stderr, where one can stand. If both go to one place, they
/// share a pipe, and so keep their order.
fn lay_pipes(plumbing: &mut Plumbing) -> io::Result<Vec<Pump>> {
    let stdout = Outlet::of(io::stdout());
    let stderr = Outlet::of(io::stderr());
    plumbing.writes_a_file = stdout.iter().chain(&stderr).any(Outlet::is_file);

    let mut is_shared = false;
    if let (Some(stdout), Some(stderr)) = (&stdout, &stderr) {
        is_shared = stdout.is_same_place(stderr);
    }

    let mut pumps = Vec::new();
    if let Some(outlet) = stderr {
        let (source, pipe) = io::pipe()?;
        if is_shared {
            plumbing.stdout = Some(pipe.try_clone()?);
        }

        plumbing.stderr = Some(pipe);
        pumps.push(Pump::new(OutputStream::Stderr, source, outlet));
    }
    if !is_shared && let Some(outlet) = stdout {
        let (source, pipe) = io::pipe()?;

        plumbing.stdout = Some(pipe);
        pumps.push(Pump::new(OutputStream::Stdout, source, outlet));
    }

    Ok(pumps)
}

struct Relay {
    socket: UnixStream,
    has_unseen_output: bool,
    uplink: Option<Uplink>,
    pumps: Vec<Pump>,
}

impl Relay {
    /// Serves until the supervisor has been told of the end, and nothing holds the pipes.
    fn serve(self) -> io::Result<()> {
        let backlog = Arc::new(OutputBacklog::default());
        let open_pipes = OpenPipes::new(self.pumps.len());
        let (cue, cue_writer) = io::pipe()?;

        let mut pumping = Vec::new();
        for pump in self.pumps {
            let (cue, socket) = (cue.try_clone()?, self.socket.try_clone()?);
            let (backlog, open_pipes) = (backlog.clone(), open_pipes.clone());

            pumping.push(spawn(move || {
                pump.run(&cue, &socket, &backlog, &open_pipes)
            })?);
        }

        let (began, process) = mpsc::channel();
        let (still_reporting, reporting) = mpsc::channel::<()>();
        let uplink_backlog = backlog.clone();
        spawn(move || {
            if let (Some(uplink), Ok(process)) = (self.uplink, process.recv()) {
                uplink.report(process, &uplink_backlog);
            }
            drop(still_reporting);
        })?;

        let listener = FrontListener {
            socket: &self.socket,
            has_unseen_output: self.has_unseen_output,
            cue_writer,
            began,
        };
        backlog.end(listener.listen());

        // A job that looks for itself with `pgrep` must not find us, while we serve its daemon.
        wrapper::retitle(TITLE, &[]);
        Family::leave();
        let _ = reporting.recv_timeout(SUPERVISOR_PATIENCE);

        if open_pipes.are_all_closed() {
            messages::send(&self.socket, &FromRelay::Leaving);
        }
        let _ = self.socket.shutdown(Shutdown::Both);

        for pump in pumping {
            let _ = pump.join();
        }
        Ok(())
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().spawn(work)
}

/// Does what the front asks, while the command runs.
struct FrontListener<'a> {
    socket: &'a UnixStream,
    has_unseen_output: bool,
    /// Closing it tells the pumps that the command has ended.
    cue_writer: PipeWriter,
    began: mpsc::Sender<Option<WrappedProcess>>,
}

impl FrontListener<'_> {
    /// Returns how the command ended.
    fn listen(self) -> WrappedEnd {
        let signals = BlockedSignals::all();
        let mut cue_writer = Some(self.cue_writer);
        let mut reader = BufReader::new(self.socket);
        messages::send(self.socket, &FromRelay::Ready);

        while let Ok(message) = messages::receive(&mut reader) {
            match message {
                ToRelay::Began(pid) => {
                    let _ = self.began.send(pid.map(|pid| WrappedProcess {
                        pid,
                        relay_pid: std::process::id(),
                        has_unseen_output: self.has_unseen_output,
                    }));
                }
                ToRelay::Witness(signal) => {
                    let has_had_it = signals.take_if_pending(signal);
                    messages::send(self.socket, &FromRelay::Witnessed(has_had_it));
                }
                ToRelay::Drain => drop(cue_writer.take()),
                ToRelay::Record(end) => return end,
            }
        }

        WrappedEnd::Lost
    }
}
