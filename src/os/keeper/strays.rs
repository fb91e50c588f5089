//! Finds the processes of living runs whose own parents have ended.

use std::collections::HashMap;

use crate::os::mark::{FolderMark, Mark};
use crate::os::procfs::Pid;
use crate::os::tree::{self, Lineage};

/// One look at the processes, which serves for any number of runs.
pub struct Survey {
    pub lineage: Lineage,
    strays: HashMap<Mark, Vec<Pid>>,
}

impl Survey {
    /// Returns the processes with this mark whose parents have ended.
    pub fn strays_of(&self, mark: Mark) -> &[Pid] {
        self.strays.get(&mark).map_or(&[], Vec::as_slice)
    }
}

/// Makes surveys, and reads the mark of each of our own children only once.
pub struct StrayFinder {
    folder: FolderMark,
    /// A child's id is not reused until we have reaped it.
    marks_of_children: HashMap<Pid, Option<Mark>>,
}

impl StrayFinder {
    pub fn new(folder: FolderMark) -> Self {
        Self {
            folder,
            marks_of_children: HashMap::new(),
        }
    }

    /// Looks at every process that has been adopted. A run's first process, which `is_root`, has not.
    pub fn survey(&mut self, is_root: impl Fn(Pid) -> bool) -> Survey {
        let lineage = Lineage::now();
        let adopter = tree::adopter();
        let are_our_children = adopter == tree::own_pid();

        // On macOS, a supervisor that an orphan has started cannot shed that one's mark.
        let supervisor = nix::unistd::getppid().as_raw();

        let mut strays: HashMap<Mark, Vec<Pid>> = HashMap::new();
        for pid in lineage.children_of(adopter) {
            if is_root(pid) || pid == supervisor {
                continue;
            }

            let read_mark = || self.folder.borne_by(pid);
            let mark = if are_our_children {
                *self.marks_of_children.entry(pid).or_insert_with(read_mark)
            } else {
                read_mark()
            };

            if let Some(mark) = mark {
                strays.entry(mark).or_default().push(pid);
            }
        }

        Survey { lineage, strays }
    }

    /// Forgets a child that has been reaped.
    pub fn forget(&mut self, child: Pid) {
        self.marks_of_children.remove(&child);
    }
}
