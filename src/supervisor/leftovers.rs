//! What `down` does when no supervisor is there to be told.

use std::io;
use std::path::Path;

use super::folder_lock::FolderLock;
use crate::os::keeper::{self, Orphans};

/// What had outlived a folder's last supervisor and its keeper.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leftovers {
    None,
    Ended,
    /// So many processes outlasted KILL.
    Surviving(usize),
}

/// Waits until nothing is left of the runs of a supervisor that has died, and ends what its keeper does not.
pub fn end_leftovers(state: &Path) -> io::Result<Leftovers> {
    keeper::wait_for_last_keeper(state);

    // Taking the folder makes it, so that is done only when there is work to do.
    if Orphans::of(state).count() == 0 {
        return Ok(Leftovers::None);
    }

    // If a supervisor has started meanwhile, they are its runs, or it is ending them.
    let Some(_lock) = FolderLock::take(state)? else {
        return Ok(Leftovers::None);
    };

    let mut orphans = Orphans::of(state);
    orphans.end();

    match orphans.count() {
        0 => Ok(Leftovers::Ended),
        count => Ok(Leftovers::Surviving(count)),
    }
}
