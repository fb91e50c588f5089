//! Who is whose child.

use std::collections::{HashMap, HashSet};

use super::system;
use crate::os::procfs::Pid;

/// Finds the children of processes. It is for one look, and is not kept.
pub enum Lineage {
    /// The kernel lists each process's children when it is asked.
    Listed,
    /// Every process has been asked for its parent, once. These are each parent's children.
    Census(HashMap<Pid, Vec<Pid>>),
}

impl Lineage {
    pub fn now() -> Self {
        if system::lists_children() {
            Self::Listed
        } else {
            Self::census()
        }
    }

    fn census() -> Self {
        let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();

        for pid in system::all_processes() {
            if let Some(parent) = system::parent_of(pid) {
                children.entry(parent).or_default().push(pid);
            }
        }

        Self::Census(children)
    }

    pub fn children_of(&self, parent: Pid) -> Vec<Pid> {
        match self {
            Self::Listed => system::listed_children(parent),
            Self::Census(children) => children.get(&parent).cloned().unwrap_or_default(),
        }
    }

    /// Returns these processes and all below them, each once.
    pub fn with_descendants(&self, ancestors: Vec<Pid>) -> Vec<Pid> {
        let mut seen = HashSet::new();
        let mut family = ancestors;
        family.retain(|&pid| seen.insert(pid));

        let mut visited = 0;
        while let Some(&pid) = family.get(visited) {
            let children = self.children_of(pid).into_iter();

            family.extend(children.filter(|&child| seen.insert(child)));
            visited += 1;
        }

        family
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use super::*;
    use crate::os::process::detach;
    use crate::os::tree::own_pid;

    #[test]
    fn a_census_finds_a_child_in_a_session_of_its_own_and_that_ones_child() {
        let mut command = Command::new("sh");
        command
            .args(["-c", "sh -c 'echo $$; exec cat'; true"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut shell = detach(&mut command).spawn().unwrap();
        let child = shell.id().cast_signed();

        let mut lines = BufReader::new(shell.stdout.take().unwrap()).lines();
        let grandchild: Pid = lines.next().unwrap().unwrap().parse().unwrap();

        let census = Lineage::census();
        shell.wait().unwrap();

        assert!(census.children_of(own_pid()).contains(&child));
        assert_eq!(census.with_descendants(vec![child]), [child, grandchild]);
    }

    #[test]
    fn ids_that_were_reused_during_a_census_make_no_endless_circle() {
        let census = Lineage::Census(HashMap::from([(7, vec![8]), (8, vec![7, 9])]));

        assert_eq!(census.with_descendants(vec![7, 7]), [7, 8, 9]);
    }
}
