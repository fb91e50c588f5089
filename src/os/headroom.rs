//! How much this process has left of the disk, and of its descriptors.

use std::os::fd::RawFd;
use std::path::Path;

use nix::sys::resource::{Resource, getrlimit};
use nix::sys::statvfs::statvfs;

/// Returns the bytes that are free on a folder's disk, or `None` if it does not tell.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = statvfs(folder).ok()?;

    if disk.blocks() == 0 {
        return None;
    }

    let bytes = u128::from(disk.blocks_available()) * u128::from(disk.fragment_size());
    bytes.try_into().ok()
}

/// Returns the size beyond which this process cannot write a file.
pub fn file_size_limit() -> u64 {
    getrlimit(Resource::RLIMIT_FSIZE).map_or(u64::MAX, |(soft, _hard)| soft)
}

/// Returns how many files this process may have open.
pub fn open_file_limit() -> u64 {
    getrlimit(Resource::RLIMIT_NOFILE).map_or(u64::MAX, |(soft, _hard)| soft)
}

/// Returns whether this process could open so many more files. It opens none to find out.
pub fn has_free_descriptors(wanted: usize) -> bool {
    let limit = RawFd::try_from(open_file_limit()).unwrap_or(RawFd::MAX);

    // The lowest numbers are given out first, so the free ones are at the top.
    let free = (0..limit).rev().filter(|number| !is_open(*number));

    free.take(wanted).count() == wanted
}

fn is_open(number: RawFd) -> bool {
    // SAFETY: this only asks for a descriptor's flags, and fails if there is no such descriptor.
    unsafe { libc::fcntl(number, libc::F_GETFD) != -1 }
}
