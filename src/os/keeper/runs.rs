//! The runs that the keeper is the parent of.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;
use std::process::{Command, Stdio};

use nix::sys::signal::{SIGCONT, SIGKILL, SIGSTOP, SIGTERM, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::getpgid;

use super::messages::{KeeperNotice, RootStatus, Spawn, TreeSignal};
use super::spawn::start_process;
use crate::os::files::FileLimit;
use crate::os::mark::mark_of;
use crate::os::pipes::{has_writer, make_blocking};
use crate::os::procfs::Pid;
use crate::os::tree;

/// One run, from its start until the last of its processes has gone.
struct KeptRun {
    /// Its first process, which leads its process group.
    root: Pid,
    /// How the first process ended, once it has.
    status: Option<RootStatus>,
    /// Our copies of its pipes, which keep it from reading end-of-file should the supervisor die.
    held: Vec<OwnedFd>,
    /// Whether it is over when its first process ends, whatever that leaves behind.
    left_running: bool,
    /// Whether it has been sent KILL, which is then repeated until nothing is left.
    killed: bool,
}

impl KeptRun {
    fn group(&self) -> nix::unistd::Pid {
        nix::unistd::Pid::from_raw(self.root)
    }

    fn is_living_root(&self, pid: Pid) -> bool {
        self.root == pid && self.status.is_none()
    }

    fn is_in_group(&self, pid: Pid) -> bool {
        getpgid(Some(nix::unistd::Pid::from_raw(pid))) == Ok(self.group())
    }

    fn is_group_empty(&self) -> bool {
        killpg(self.group(), None).is_err()
    }
}

/// Every run that has not been reported gone, by its id.
pub struct KeptRuns {
    runs: BTreeMap<u64, KeptRun>,
    /// The output pipes of runs that were left running.
    abandoned_output: Vec<OwnedFd>,
    /// The limit that runs start with.
    file_limit: Option<FileLimit>,
}

impl KeptRuns {
    pub fn new(file_limit: Option<FileLimit>) -> Self {
        Self {
            runs: BTreeMap::new(),
            abandoned_output: Vec::new(),
            file_limit,
        }
    }

    pub fn ids(&self) -> Vec<u64> {
        self.runs.keys().copied().collect()
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Whether some run's first process has ended before the others. Their ends may bring us no signal.
    pub fn is_any_lingering(&self) -> bool {
        self.runs.values().any(|run| run.status.is_some())
    }

    /// Starts a run, and returns the notice of how that went.
    pub fn spawn(&mut self, spawn: &Spawn, descriptors: Vec<OwnedFd>) -> KeeperNotice {
        let id = spawn.id;
        let mut descriptors = descriptors.into_iter();

        match start_process(spawn, &mut descriptors, self.file_limit) {
            Ok(pid) => {
                self.keep(spawn, pid.cast_signed(), descriptors.collect());
                KeeperNotice::Spawned { id, pid }
            }
            Err(error) => KeeperNotice::Failed {
                id,
                error: error.to_string(),
                not_found: error.kind() == io::ErrorKind::NotFound,
            },
        }
    }

    fn keep(&mut self, spawn: &Spawn, root: Pid, mut held: Vec<OwnedFd>) {
        if spawn.left_running {
            self.abandoned_output.retain(|pipe| has_writer(pipe));
            self.abandoned_output.append(&mut held);
        }

        let run = KeptRun {
            root,
            status: None,
            held,
            left_running: spawn.left_running,
            killed: false,
        };
        self.runs.insert(spawn.id, run);
    }

    /// Closes the descriptors that are held for a run.
    pub fn release(&mut self, id: u64) {
        if let Some(run) = self.runs.get_mut(&id) {
            run.held.clear();
        }
    }

    /// Signals every process of a run, in its group or out of it.
    pub fn signal(&mut self, id: u64, signal: TreeSignal) {
        let system_signals: &[_] = match signal {
            // A frozen process handles TERM only once it is continued.
            TreeSignal::Terminate => &[SIGTERM, SIGCONT],
            TreeSignal::Kill => &[SIGKILL],
            // Twice, for a child that was forked while the first went round.
            TreeSignal::Freeze => &[SIGSTOP, SIGSTOP],
            TreeSignal::Thaw => &[SIGCONT],
        };

        let Some(run) = self.runs.get(&id) else {
            return;
        };

        for &system_signal in system_signals {
            let mut outside_group = self.members(id, run);
            outside_group.retain(|&pid| !run.is_in_group(pid));

            // It fails if the group is empty.
            let _ = killpg(run.group(), system_signal);
            tree::signal_all(&outside_group, system_signal);
        }

        if signal == TreeSignal::Kill
            && let Some(run) = self.runs.get_mut(&id)
        {
            run.killed = true;
        }
    }

    /// Signals every process of every run.
    pub fn signal_every_run(&mut self, signal: TreeSignal) {
        for id in self.ids() {
            self.signal(id, signal);
        }
    }

    /// Returns a run's living processes: its first one, the orphans that bear its mark, and all below them.
    fn members(&self, id: u64, run: &KeptRun) -> Vec<Pid> {
        let mut ancestors = tree::own_children();
        ancestors.retain(|&child| self.is_orphan(child) && mark_of(child) == Some(id));

        if run.status.is_none() {
            ancestors.push(run.root);
        }

        tree::with_descendants(ancestors)
    }

    /// Whether one of our children fell to us, and was not started by us.
    fn is_orphan(&self, child: Pid) -> bool {
        !self.runs.values().any(|run| run.is_living_root(child))
    }

    /// Collects the children that have ended, and reports the runs that are gone or have begun to linger.
    pub fn reap(&mut self, report: impl Fn(&KeeperNotice)) {
        let just_exited = self.record_exits();

        for id in self.ids() {
            let run = &self.runs[&id];
            let Some(status) = run.status else {
                continue;
            };

            if self.is_over(id, run) {
                self.runs.remove(&id);
                report(&KeeperNotice::Gone { id, status });
            } else if run.killed {
                self.signal(id, TreeSignal::Kill);
            } else if just_exited.contains(&id) {
                report(&KeeperNotice::Lingering { id });
            }
        }
    }

    /// Reaps every child that has ended, and returns the runs whose first process was among them.
    fn record_exits(&mut self) -> Vec<u64> {
        let mut exited = Vec::new();

        while let Some(child) = reap_one_child() {
            let mut runs = self.runs.iter_mut();

            if let Some((&id, run)) = runs.find(|(_, run)| run.is_living_root(child.pid)) {
                run.status = Some(child.status);
                exited.push(id);
            }
        }

        exited
    }

    /// Whether there is nothing more to wait for, of a run whose first process has ended.
    fn is_over(&self, id: u64, run: &KeptRun) -> bool {
        run.left_running || (run.is_group_empty() && self.members(id, run).is_empty())
    }

    /// Forgets the runs that are to outlive the keeper.
    pub fn forget_those_left_running(&mut self) {
        self.runs.retain(|_, run| !run.left_running);
    }

    /// Gives each pipe of what was left running a reader that outlives the keeper.
    ///
    /// With none, the writer would die of SIGPIPE at its next log line.
    pub fn hand_over_output(self) {
        for pipe in self.abandoned_output {
            if has_writer(&pipe)
                && let Err(error) = discard_output(pipe)
            {
                tracing::warn!(%error, "nothing reads the output of a process that was left running");
            }
        }
    }
}

struct ReapedChild {
    pid: Pid,
    status: RootStatus,
}

/// Reaps a child that has ended, if there is one.
fn reap_one_child() -> Option<ReapedChild> {
    let ending = waitpid(None, Some(WaitPidFlag::WNOHANG)).ok()?;

    let status = match ending {
        WaitStatus::Exited(_, code) => RootStatus::Code(code),
        WaitStatus::Signaled(_, signal, _) => RootStatus::Signal(signal as i32),
        _ => return None,
    };

    Some(ReapedChild {
        pid: ending.pid()?.as_raw(),
        status,
    })
}

/// Starts a process that reads the pipe until its last writer has gone.
fn discard_output(pipe: OwnedFd) -> io::Result<()> {
    make_blocking(&pipe)?;

    Command::new("cat")
        .stdin(pipe)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;

    Ok(())
}
