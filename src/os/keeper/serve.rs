//! The keeper's own process. It has one thread, so nothing races its `waitpid`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, IntoRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{self, SaFlags, SigAction, SigHandler, SigSet};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};

use super::{Notice, Order, Signal, Spawn, Status, wire};
use crate::os::tree::{self, Pid};
use crate::os::{detach, raise_file_limit};

/// From TERM to KILL, and from KILL to giving up, once the supervisor is gone.
const LAST_GRACE: Duration = Duration::from_secs(2);
const SWEEP_PERIOD_MS: u16 = 20;

static WAKE_PIPE: AtomicI32 = AtomicI32::new(-1);

struct Run {
    root: Pid,
    status: Option<Status>,
    held: Vec<OwnedFd>,
    left_running: bool,
    killed: bool,
}

struct Kept {
    runs: BTreeMap<u64, Run>,
    /// The output pipes of runs that were left running.
    drains: Vec<OwnedFd>,
    file_limit: Option<(libc::rlim_t, libc::rlim_t)>,
}

pub fn serve(lock: &Path) -> io::Result<()> {
    let lock = File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .open(lock)?;
    lock.lock()?;
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;
    let orders = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut wakes = wake_on_signals()?;
    let mut kept = Kept {
        runs: BTreeMap::new(),
        drains: Vec::new(),
        file_limit: raise_file_limit(),
    };
    loop {
        let sweeping = kept.runs.values().any(|run| run.status.is_some());
        let mut ready =
            [orders.as_fd(), wakes.as_fd()].map(|fd| PollFd::new(fd, PollFlags::POLLIN));
        let _ = poll(
            &mut ready,
            if sweeping {
                SWEEP_PERIOD_MS.into()
            } else {
                PollTimeout::NONE
            },
        );
        if ready[0].any() == Some(true) {
            let Ok((order, descriptors)) = wire::receive(&orders) else {
                break;
            };
            kept.obey(order, descriptors);
        }
        let _ = wakes.read(&mut [0; 256]);
        kept.reap();
    }
    kept.end_all();
    Ok(())
}

/// A child's exit wakes the loop. TERM and its kin do only that: the keeper ends when the supervisor has.
fn wake_on_signals() -> io::Result<UnixStream> {
    extern "C" fn wake(_: libc::c_int) {
        let errno = nix::errno::Errno::last_raw();
        // SAFETY: write is async-signal-safe, the byte outlives the call, and the descriptor is never closed.
        unsafe { libc::write(WAKE_PIPE.load(Ordering::Relaxed), [0_u8].as_ptr().cast(), 1) };
        nix::errno::Errno::set_raw(errno);
    }
    let (reader, writer) = UnixStream::pair()?;
    reader.set_nonblocking(true)?;
    writer.set_nonblocking(true)?;
    WAKE_PIPE.store(writer.into_raw_fd(), Ordering::Relaxed);
    let action = SigAction::new(
        SigHandler::Handler(wake),
        SaFlags::SA_RESTART,
        SigSet::empty(),
    );
    for each in [
        signal::SIGCHLD,
        signal::SIGTERM,
        signal::SIGINT,
        signal::SIGHUP,
    ] {
        // SAFETY: the handler only calls write.
        unsafe { signal::sigaction(each, &action) }?;
    }
    Ok(reader)
}

fn tell(notice: &Notice) {
    if let Ok(line) = serde_json::to_string(notice) {
        // With the supervisor gone there is nobody to tell.
        let _ = writeln!(io::stdout(), "{line}");
    }
}

pub fn signal_all(pids: &[Pid], signal: signal::Signal) {
    for &pid in pids {
        let _ = signal::kill(nix::unistd::Pid::from_raw(pid), signal);
    }
}

impl Kept {
    fn obey(&mut self, order: Order, descriptors: Vec<OwnedFd>) {
        match order {
            Order::Spawn(spawn) => tell(&match self.spawn(&spawn, descriptors) {
                Ok(pid) => Notice::Spawned { id: spawn.id, pid },
                Err(error) => Notice::Failed {
                    id: spawn.id,
                    error: error.to_string(),
                    not_found: error.kind() == io::ErrorKind::NotFound,
                },
            }),
            Order::Signal(id, signal) => self.signal(id, signal),
            Order::Release(id) => {
                if let Some(run) = self.runs.get_mut(&id) {
                    run.held.clear();
                }
            }
        }
    }

    fn spawn(&mut self, spawn: &Spawn, descriptors: Vec<OwnedFd>) -> io::Result<u32> {
        let mut descriptors = descriptors.into_iter();
        let mut next = || {
            descriptors
                .next()
                .ok_or_else(|| io::Error::other("too many open files"))
        };
        let (program, arguments) = spawn
            .argv
            .split_first()
            .ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(if program.contains('/') {
            spawn.cwd.join(program)
        } else {
            program.into()
        });
        command
            .arg0(program)
            .args(arguments)
            .current_dir(&spawn.cwd)
            .env_clear()
            .envs(&spawn.env);
        command.stdin(next()?).stdout(next()?).stderr(next()?);
        let (id, left_running, file_limit) = (spawn.id, spawn.left_running, self.file_limit);
        // SAFETY: getrlimit, setrlimit and prctl are plain system calls, and the closure allocates nothing.
        unsafe {
            detach(&mut command).pre_exec(move || {
                tree::mark_self(id);
                if let Some((soft, hard)) = file_limit {
                    setrlimit(Resource::RLIMIT_NOFILE, soft, hard)?;
                }
                #[cfg(target_os = "linux")]
                nix::sys::prctl::set_pdeathsig((!left_running).then_some(signal::SIGKILL))?;
                Ok(())
            });
        }
        let pid = command.spawn()?.id();
        let mut held: Vec<OwnedFd> = descriptors.collect();
        if left_running {
            self.drains.retain(has_writer);
            self.drains.append(&mut held);
        }
        self.runs.insert(
            id,
            Run {
                root: pid.cast_signed(),
                status: None,
                held,
                left_running,
                killed: false,
            },
        );
        Ok(pid)
    }

    /// The run's living processes: its first one, the orphans that bear its mark, and all below them.
    fn members(&self, id: u64, run: &Run) -> Vec<Pid> {
        let is_root = |pid: Pid| {
            self.runs
                .values()
                .any(|run| run.root == pid && run.status.is_none())
        };
        let mut tops = tree::children_of(std::process::id().cast_signed());
        tops.retain(|&pid| !is_root(pid) && tree::mark_of(pid) == Some(id));
        tops.extend(run.status.is_none().then_some(run.root));
        tree::with_descendants(tops)
    }

    fn signal(&mut self, id: u64, signal: Signal) {
        let Some(run) = self.runs.get(&id) else {
            return;
        };
        let signals: &[signal::Signal] = match signal {
            Signal::Terminate => &[signal::SIGTERM, signal::SIGCONT],
            Signal::Kill => &[signal::SIGKILL],
            // Twice, for a child that was forked while the first went round.
            Signal::Freeze => &[signal::SIGSTOP, signal::SIGSTOP],
            Signal::Thaw => &[signal::SIGCONT],
        };
        let group = nix::unistd::Pid::from_raw(run.root);
        for &each in signals {
            let mut outside = self.members(id, run);
            outside.retain(|&pid| {
                nix::unistd::getpgid(Some(nix::unistd::Pid::from_raw(pid))) != Ok(group)
            });
            let _ = signal::killpg(group, each);
            signal_all(&outside, each);
        }
        self.runs
            .entry(id)
            .and_modify(|run| run.killed |= signal == Signal::Kill);
    }

    fn reap(&mut self) {
        let mut exited = Vec::new();
        loop {
            let (pid, status) = match waitpid(None, Some(WaitPidFlag::WNOHANG)) {
                Ok(WaitStatus::Exited(pid, code)) => (pid, Status::Code(code)),
                Ok(WaitStatus::Signaled(pid, signal, _)) => (pid, Status::Signal(signal as i32)),
                _ => break,
            };
            if let Some((id, run)) = self
                .runs
                .iter_mut()
                .find(|(_, run)| run.root == pid.as_raw() && run.status.is_none())
            {
                run.status = Some(status);
                exited.push(*id);
            }
        }
        let ending: Vec<(u64, Status)> = self
            .runs
            .iter()
            .filter_map(|(id, run)| Some((*id, run.status?)))
            .collect();
        for (id, status) in ending {
            let run = &self.runs[&id];
            let in_group = || signal::killpg(nix::unistd::Pid::from_raw(run.root), None).is_ok();
            if run.left_running || (!in_group() && self.members(id, run).is_empty()) {
                self.runs.remove(&id);
                tell(&Notice::Gone { id, status });
            } else if run.killed {
                self.signal(id, Signal::Kill);
            } else if exited.contains(&id) {
                tell(&Notice::Lingering { id });
            }
        }
    }

    fn end_all(&mut self) {
        self.runs.retain(|_, run| !run.left_running);
        for signal in [Signal::Terminate, Signal::Kill] {
            for id in self.runs.keys().copied().collect::<Vec<_>>() {
                self.signal(id, signal);
            }
            let deadline = Instant::now() + LAST_GRACE;
            while !self.runs.is_empty() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(SWEEP_PERIOD_MS.into()));
                self.reap();
            }
        }
        // What was left running would die of SIGPIPE at its next log line.
        for pipe in self.drains.drain(..).filter(has_writer) {
            let _ = nix::fcntl::fcntl(
                &pipe,
                nix::fcntl::FcntlArg::F_SETFL(nix::fcntl::OFlag::empty()),
            );
            let _ = Command::new("cat")
                .stdin(pipe)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn();
        }
    }
}

fn has_writer(pipe: &OwnedFd) -> bool {
    let mut pipe = [PollFd::new(pipe.as_fd(), PollFlags::empty())];
    poll(&mut pipe, PollTimeout::ZERO) == Ok(0)
}
