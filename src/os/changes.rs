//! Descriptors that become readable when something changes, so that nobody has to keep looking.
//!
//! Only Linux has them. Each is non-blocking, and whatever is read from one is only a sign to look.

use std::fs::File;
use std::io;
use std::path::Path;

/// Whether a read from one of these descriptors tells of a change. The clock's does so by failing.
pub fn tells_of_change(read: &io::Result<usize>) -> bool {
    match read {
        Ok(count) => *count > 0,
        Err(error) => error.raw_os_error() == Some(libc::ECANCELED),
    }
}

/// Returns a descriptor that tells when the wall clock is set, or the machine wakes from sleep.
#[cfg(target_os = "linux")]
pub fn clock_changes() -> io::Result<File> {
    use std::os::fd::AsFd;

    use nix::sys::time::TimeSpec;
    use nix::sys::timerfd::{ClockId, Expiration, TimerFd, TimerFlags, TimerSetTimeFlags};

    // A timer that never rings, and that the kernel cancels at each change.
    let never = Expiration::OneShot(TimeSpec::new(libc::time_t::MAX, 0));
    let until_changed =
        TimerSetTimeFlags::TFD_TIMER_ABSTIME | TimerSetTimeFlags::TFD_TIMER_CANCEL_ON_SET;

    let flags = TimerFlags::TFD_NONBLOCK | TimerFlags::TFD_CLOEXEC;
    let timer = TimerFd::new(ClockId::CLOCK_REALTIME, flags)?;
    timer.set(never, until_changed)?;

    Ok(timer.as_fd().try_clone_to_owned()?.into())
}

/// Returns a descriptor that tells when a folder is moved, or a file in it is removed, replaced or overwritten.
#[cfg(target_os = "linux")]
pub fn folder_changes(folder: &Path) -> io::Result<File> {
    use std::os::fd::OwnedFd;

    use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};

    let losses = AddWatchFlags::IN_DELETE
        | AddWatchFlags::IN_MOVE
        | AddWatchFlags::IN_MOVE_SELF
        | AddWatchFlags::IN_CLOSE_WRITE;

    let watch = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC)?;
    watch.add_watch(folder, losses)?;

    Ok(OwnedFd::from(watch).into())
}

#[cfg(not(target_os = "linux"))]
pub fn clock_changes() -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(not(target_os = "linux"))]
pub fn folder_changes(_folder: &Path) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;
    use std::io::{Read, Write};

    use super::*;

    fn has_changed(mut changes: &File) -> bool {
        tells_of_change(&changes.read(&mut [0; 4096]))
    }

    #[test]
    fn a_clock_that_nobody_sets_has_nothing_to_tell() {
        assert!(!has_changed(&clock_changes().unwrap()));
    }

    #[test]
    fn a_folder_tells_of_a_removal_and_not_of_writes_to_an_open_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let mut file = File::create(&path).unwrap();
        let changes = folder_changes(folder.path()).unwrap();

        file.write_all(b"more").unwrap();
        assert!(!has_changed(&changes));

        fs::remove_file(path).unwrap();
        assert!(has_changed(&changes));
    }
}
