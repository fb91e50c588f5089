//! One run's processes: finding them, and signalling them.

use std::os::fd::OwnedFd;

use nix::sys::signal::{SIGCONT, SIGKILL, SIGSTOP, SIGTERM, killpg};
use nix::unistd::{self, getpgid};

use super::messages::{RootStatus, TreeSignal};
use super::strays::Survey;
use crate::os::mark::Mark;
use crate::os::procfs::Pid;
use crate::os::tree::{self, KnownProcess};

/// One run, from its start until the last of its processes has gone.
pub struct KeptRun {
    /// Its first process, which leads its process group.
    root: Pid,
    /// How the first process ended, once it has.
    status: Option<RootStatus>,
    /// What its processes bear. A run that is left running has none, and is over when its first process ends.
    mark: Option<Mark>,
    /// Its process group, until that is seen to be empty. Then another group may be given the id.
    group: Option<unistd::Pid>,
    /// Those that were outside its group at the last signal. Their marks may be hidden, and their parents gone.
    outsiders: Vec<KnownProcess>,
    /// Our copies of its pipes, which keep it from reading end-of-file should the supervisor die.
    held: Vec<OwnedFd>,
    /// Whether it has been sent KILL, which is then repeated until nothing is left.
    is_killed: bool,
}

impl KeptRun {
    pub fn new(root: Pid, mark: Option<Mark>, held: Vec<OwnedFd>) -> Self {
        Self {
            root,
            status: None,
            mark,
            group: Some(unistd::Pid::from_raw(root)),
            outsiders: Vec::new(),
            held,
            is_killed: false,
        }
    }

    pub fn is_left_running(&self) -> bool {
        self.mark.is_none()
    }

    pub fn is_killed(&self) -> bool {
        self.is_killed
    }

    /// Closes the descriptors that are held for it.
    pub fn release(&mut self) {
        self.held.clear();
    }

    pub fn record_exit(&mut self, status: RootStatus) {
        self.status = Some(status);
    }

    /// Signals each of its processes once, in its group or out of it.
    pub fn signal(&mut self, signal: TreeSignal, survey: &Survey) {
        let system_signals: &[_] = match signal {
            // A frozen process handles TERM only once it is continued.
            TreeSignal::Terminate => &[SIGTERM, SIGCONT],
            TreeSignal::Kill => &[SIGKILL],
            TreeSignal::Freeze => &[SIGSTOP],
            TreeSignal::Thaw => &[SIGCONT],
        };

        let mut outside_group = self.members(survey);
        outside_group.retain(|&pid| !self.is_in_group(pid));

        let outsiders = outside_group.iter().copied();
        self.outsiders = outsiders.filter_map(KnownProcess::of).collect();

        for &system_signal in system_signals {
            if let Some(group) = self.group {
                // It fails if the group is empty.
                let _ = killpg(group, system_signal);
            }
            tree::signal_all(&outside_group, system_signal);
        }

        if signal == TreeSignal::Kill {
            self.is_killed = true;
        }
    }

    /// Returns how its first process ended, if there is nothing more to wait for.
    ///
    /// A process that we may not signal, as one that `sudo` has left, is not waited for.
    pub fn ending(&mut self, survey: &Survey) -> Option<RootStatus> {
        let status = self.status?;
        if self.is_left_running() {
            return Some(status);
        }

        self.group.take_if(|group| killpg(*group, None).is_err());

        let is_any_left = self.group.is_some()
            || self.strays(survey).iter().any(|&pid| tree::can_signal(pid))
            || self.outsiders.iter().any(|process| process.is_alive());

        if is_any_left { None } else { Some(status) }
    }

    /// Returns its first process, its strays, its known outsiders, and all below them.
    fn members(&self, survey: &Survey) -> Vec<Pid> {
        let mut ancestors = self.strays(survey).to_vec();

        let outsiders = self.outsiders.iter().filter(|process| process.is_alive());
        ancestors.extend(outsiders.map(|process| process.pid));

        if self.status.is_none() {
            ancestors.push(self.root);
        }

        survey.lineage.with_descendants(ancestors)
    }

    fn strays<'a>(&self, survey: &'a Survey) -> &'a [Pid] {
        self.mark.map_or(&[], |mark| survey.strays_of(mark))
    }

    fn is_in_group(&self, pid: Pid) -> bool {
        let group_of_pid = getpgid(Some(unistd::Pid::from_raw(pid)));

        self.group.is_some_and(|group| group_of_pid == Ok(group))
    }
}
