//! Says which run, of which state folder, a process belongs to.
//!
//! A run's processes inherit its mark, so an orphan still says whose it is: to the keeper, and to the next
//! supervisor. Linux carries it in a `limit`, and macOS in a `variable`.

#[cfg(not(target_os = "macos"))]
mod limit;
#[cfg(any(target_os = "macos", test))]
mod variable;

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use sha2::{Digest, Sha256};

pub use self::carrier::{give_mark, shed_mark};
#[cfg(not(target_os = "macos"))]
use self::limit as carrier;
#[cfg(target_os = "macos")]
use self::variable as carrier;
use super::procfs::Pid;

/// The variable that carries the mark on macOS.
pub const MARK_VARIABLE: &str = "DOGWATCH_MARK";

// A mark is a tag, a folder and a run, from its highest bits to its lowest.
const RUN_BITS: u32 = 28;
const FOLDER_BITS: u32 = u32::BITS;
/// Puts a mark far above any real limit, and keeps it positive for programs that read a limit as signed.
const TAG: u64 = 0b0110;

/// What the marks of all runs of one state folder have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FolderMark(u32);

impl FolderMark {
    /// Returns the same by any way to the folder, and whether it is there, removed or made anew.
    ///
    /// A container may have a folder of its own at this path, so the disk and the namespace count too.
    pub fn of(state: &Path) -> Self {
        let mut hasher = Sha256::new();

        for existing in state.ancestors() {
            if let Ok(real) = existing.canonicalize()
                && let Ok(metadata) = real.metadata()
                && let Ok(missing) = state.strip_prefix(existing)
            {
                for component in real.join(missing).components() {
                    hasher.update(component.as_os_str().as_bytes());
                    hasher.update("/");
                }
                hasher.update(metadata.dev().to_le_bytes());
                break;
            }
        }

        if let Ok(namespace) = fs::read_link("/proc/self/ns/pid") {
            hasher.update(namespace.as_os_str().as_bytes());
        }

        let digest = hasher.finalize();
        Self(u32::from_le_bytes([
            digest[0], digest[1], digest[2], digest[3],
        ]))
    }

    /// Returns the mark of one of the folder's runs. It comes round again after 268 million others.
    pub fn run(self, id: u64) -> Mark {
        let tag_and_folder = (TAG << FOLDER_BITS) | u64::from(self.0);

        Mark((tag_and_folder << RUN_BITS) | (id % (1 << RUN_BITS)))
    }

    /// Returns the mark that a process bears, if that is of one of the folder's runs.
    pub fn borne_by(self, pid: Pid) -> Option<Mark> {
        let number = carrier::number_of(pid)?;

        Some(Mark(number)).filter(|&mark| mark == self.run(number))
    }
}

/// What every process of one run bears.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mark(u64);

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_folder_keeps_its_mark_through_a_link_and_when_it_is_removed() {
        let home = tempfile::tempdir().unwrap();
        let state = home.path().join("real/deep/state");
        fs::create_dir_all(&state).unwrap();
        symlink(home.path().join("real"), home.path().join("link")).unwrap();

        let mark = FolderMark::of(&state);
        assert_eq!(FolderMark::of(&home.path().join("link/deep/state/")), mark);
        assert_ne!(FolderMark::of(&home.path().join("real/deep")), mark);

        fs::remove_dir_all(home.path().join("real/deep")).unwrap();
        assert_eq!(FolderMark::of(&state), mark);
        assert_eq!(FolderMark::of(&home.path().join("link/deep/state/")), mark);
    }

    #[test]
    fn a_very_high_run_id_does_not_spill_into_the_folder() {
        let folder = FolderMark(6);

        assert_eq!(folder.run((1 << RUN_BITS) + 5), folder.run(5));
        assert_ne!(folder.run(5), FolderMark(7).run(5));
    }
}
