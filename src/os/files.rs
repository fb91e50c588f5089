use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use nix::sys::resource::{Resource, getrlimit, setrlimit};

/// Only the owner may read or write.
pub const PRIVATE_FILE_MODE: u32 = 0o600;

const STICKY: u32 = 0o1000;

/// Makes the folder if need be, and closes it to other users.
pub fn private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let mode = fs::metadata(path)?.permissions().mode();
    // Closing /tmp to others would break the machine.
    if mode & STICKY != 0 {
        return Err(io::Error::other(
            "it is shared with other users\nhelp: name a folder inside it",
        ));
    }
    if mode & 0o077 != 0 {
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
    }
    Ok(())
}

/// Holds the lock for as long as the file is open; `None` if another process has it.
pub fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .mode(0o600)
        .open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// The file appears whole and synced, or not at all.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    private_dir(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// The inode by which /proc names this pipe.
pub fn pipe_id(pipe: impl AsFd) -> Option<u64> {
    nix::sys::stat::fstat(pipe).ok().map(|stat| stat.st_ino)
}

/// Gives a busy pipe a larger buffer. Large pipes count against a per-user quota, so quiet ones stay small.
pub fn grow_pipe(pipe: impl AsFd, bytes: i32) {
    #[cfg(target_os = "linux")]
    let _ = nix::fcntl::fcntl(pipe, nix::fcntl::FcntlArg::F_SETPIPE_SZ(bytes));
    #[cfg(not(target_os = "linux"))]
    let _ = (pipe, bytes);
}

/// Every run takes three descriptors. Returns the soft and hard limits as they were.
pub fn raise_file_limit() -> Option<(libc::rlim_t, libc::rlim_t)> {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE).ok()?;
    setrlimit(Resource::RLIMIT_NOFILE, soft.max(hard.min(10_240)), hard).ok()?;
    Some((soft, hard))
}
