//! The holes of sparse files.

use std::fs::File;

use nix::errno::Errno;
use nix::unistd::{Whence, lseek};

/// Returns where the hole at `position` ends, or `position` if there is none or the file system does not say.
///
/// It may move the file's own offset there.
pub fn end_of_hole(file: &File, position: u64) -> u64 {
    // The length is taken first, so that nothing which is written meanwhile is passed over.
    let length = file.metadata().map_or(0, |metadata| metadata.len());

    let Ok(offset) = i64::try_from(position) else {
        return position;
    };

    match lseek(file, offset, Whence::SeekData) {
        Ok(data) => u64::try_from(data).unwrap_or(position),
        Err(Errno::ENXIO) => length.max(position),
        Err(_) => position,
    }
}
