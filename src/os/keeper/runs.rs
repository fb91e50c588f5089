//! The runs that the keeper is the parent of.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::os::fd::OwnedFd;
use std::process::{Command, Stdio};

use super::messages::{KeeperNotice, RootStatus, Spawn, TreeSignal};
use super::run::KeptRun;
use super::spawn::start_process;
use super::strays::{StrayFinder, Survey};
use crate::os::files::FileLimit;
use crate::os::mark::{FolderMark, Mark};
use crate::os::pipes::{has_writer, make_blocking};
use crate::os::procfs::Pid;
use crate::os::tree::{self, ChildChange};

/// Every run that has not been reported gone, by its id.
///
/// A survey costs as much as there are runs, so one serves all that are signalled or reaped together.
pub struct KeptRuns {
    folder: FolderMark,
    runs: BTreeMap<u64, KeptRun>,
    /// The run of each first process that has not ended.
    living_roots: HashMap<Pid, u64>,
    /// The other runs.
    lingering: BTreeSet<u64>,
    stray_finder: StrayFinder,
    /// The output pipes of runs that were left running.
    abandoned_output: Vec<OwnedFd>,
    /// The limit that runs start with.
    file_limit: Option<FileLimit>,
}

impl KeptRuns {
    pub fn new(folder: FolderMark, file_limit: Option<FileLimit>) -> Self {
        Self {
            folder,
            runs: BTreeMap::new(),
            living_roots: HashMap::new(),
            lingering: BTreeSet::new(),
            stray_finder: StrayFinder::new(folder),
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
        !self.lingering.is_empty()
    }

    /// Starts a run, and returns the notice of how that went.
    pub fn spawn(&mut self, spawn: &Spawn, descriptors: Vec<OwnedFd>) -> KeeperNotice {
        let id = spawn.id;
        let mut descriptors = descriptors.into_iter();

        // Without a mark, nothing that it starts is ever taken for an orphan.
        let mark = if spawn.left_running {
            None
        } else {
            Some(self.folder.run(id))
        };

        match start_process(spawn, mark, &mut descriptors, self.file_limit) {
            Ok(pid) => {
                self.keep(spawn, pid.cast_signed(), mark, descriptors.collect());
                KeeperNotice::Spawned { id, pid }
            }
            Err(error) => KeeperNotice::Failed {
                id,
                error: error.to_string(),
                not_found: error.kind() == io::ErrorKind::NotFound,
            },
        }
    }

    fn keep(&mut self, spawn: &Spawn, root: Pid, mark: Option<Mark>, mut held: Vec<OwnedFd>) {
        if spawn.left_running {
            self.abandoned_output.retain(|pipe| has_writer(pipe));
            self.abandoned_output.append(&mut held);
        }

        self.living_roots.insert(root, spawn.id);
        self.runs.insert(spawn.id, KeptRun::new(root, mark, held));
    }

    /// Closes the descriptors that are held for a run.
    pub fn release(&mut self, id: u64) {
        if let Some(run) = self.runs.get_mut(&id) {
            run.release();
        }
    }

    /// Signals every process of these runs.
    pub fn signal(&mut self, ids: &[u64], signal: TreeSignal) {
        self.signal_once(ids, signal);

        // A child may have been forked while the first went round.
        if signal == TreeSignal::Freeze {
            self.signal_once(ids, signal);
        }
    }

    fn signal_once(&mut self, ids: &[u64], signal: TreeSignal) {
        let survey = self.survey();

        for id in ids {
            if let Some(run) = self.runs.get_mut(id) {
                run.signal(signal, &survey);
            }
        }
    }

    fn survey(&mut self) -> Survey {
        self.stray_finder
            .survey(|pid| self.living_roots.contains_key(&pid))
    }

    /// Collects the children that have ended, and reports the runs that are gone or have begun to linger.
    pub fn reap(&mut self, report: impl Fn(&KeeperNotice)) {
        let just_exited = self.record_exits();
        if !self.is_any_lingering() {
            return;
        }

        let survey = self.survey();

        self.lingering.retain(|&id| {
            let Some(run) = self.runs.get_mut(&id) else {
                return false;
            };

            if let Some(status) = run.ending(&survey) {
                self.runs.remove(&id);
                report(&KeeperNotice::Gone { id, status });
                return false;
            }

            if run.is_killed() {
                run.signal(TreeSignal::Kill, &survey);
            } else if just_exited.contains(&id) {
                report(&KeeperNotice::Lingering { id });
            }
            true
        });
    }

    /// Reaps every child that has ended, and returns the runs whose first process was among them.
    fn record_exits(&mut self) -> BTreeSet<u64> {
        let mut exited = BTreeSet::new();

        while let Some(child) = tree::next_child_news() {
            let status = match child.change {
                ChildChange::Exited(code) => RootStatus::Code(code),
                ChildChange::Killed(signal) => RootStatus::Signal(signal),
                ChildChange::Stopped(_) => continue,
            };
            self.stray_finder.forget(child.pid);

            if let Some(id) = self.living_roots.remove(&child.pid)
                && let Some(run) = self.runs.get_mut(&id)
            {
                run.record_exit(status);
                self.lingering.insert(id);
                exited.insert(id);
            }
        }

        exited
    }

    /// Forgets the runs that are to outlive the keeper.
    pub fn forget_those_left_running(&mut self) {
        self.runs.retain(|_, run| !run.is_left_running());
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
