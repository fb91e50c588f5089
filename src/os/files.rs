//! Private folders, locks, whole writes, and the limit on open files.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::resource::{Resource, getrlimit, rlim_t, setrlimit};
use tempfile::NamedTempFile;

use crate::model::Problem;

/// Only the owner may read or write.
pub const PRIVATE_FILE_MODE: u32 = 0o600;
const PRIVATE_FOLDER_MODE: u32 = 0o700;

const GROUP_AND_OTHERS_BITS: u32 = 0o077;
const EXECUTE_BITS: u32 = 0o111;
/// Marks a folder that all users share, such as /tmp.
const STICKY_BIT: u32 = 0o1000;

/// Every run takes three descriptors. This is the most that macOS grants.
const WANTED_OPEN_FILES: rlim_t = 10_240;

/// Makes the folder if need be, and closes it to other users.
pub fn private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(PRIVATE_FOLDER_MODE)
        .create(path)?;

    let mode = fs::metadata(path)?.permissions().mode();

    // Closing /tmp to others would break the machine.
    if mode & STICKY_BIT != 0 {
        let problem =
            Problem::new("it is shared with other users").with_help("name a folder inside it");
        return Err(io::Error::other(problem));
    }

    if mode & GROUP_AND_OTHERS_BITS != 0 {
        fs::set_permissions(path, Permissions::from_mode(PRIVATE_FOLDER_MODE))?;
    }

    Ok(())
}

/// Takes a lock that holds for as long as the file is open. Returns `None` if another process has it.
pub fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = open_private(path)?;

    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Waits for a lock that holds for as long as the file is open.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = open_private(path)?;
    file.lock()?;

    Ok(file)
}

/// Has the programs that this process starts inherit a file, and with it any lock on that.
pub fn pass_on_to_children(file: &File) -> io::Result<()> {
    fcntl(file, FcntlArg::F_SETFD(FdFlag::empty()))?;

    Ok(())
}

/// Opens a file for reading and writing, and makes it if need be.
fn open_private(path: &Path) -> io::Result<File> {
    File::options()
        .create(true)
        .truncate(false)
        .read(true)
        .write(true)
        .mode(PRIVATE_FILE_MODE)
        .open(path)
}

/// Writes a file in a private folder, so that it appears whole and synced, or not at all.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    private_dir(folder)?;

    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;

    draft.persist(path)?;
    Ok(())
}

/// Makes a file that takes so much of its disk. Linux need not write it for that.
pub fn allocate_file(path: &Path, bytes: usize) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if let Ok(length) = bytes.try_into()
        && nix::fcntl::posix_fallocate(File::create(path)?, 0, length).is_ok()
    {
        return Ok(());
    }

    fs::write(path, vec![0; bytes])
}

/// Whether the path is a file that somebody may run.
pub fn is_executable(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else {
        return false;
    };

    metadata.is_file() && metadata.permissions().mode() & EXECUTE_BITS != 0
}

/// How many files a process may have open.
#[derive(Clone, Copy)]
pub struct FileLimit {
    soft: rlim_t,
    hard: rlim_t,
}

impl FileLimit {
    /// Makes this the calling process's limit. It is safe between fork and exec.
    pub fn apply(self) -> nix::Result<()> {
        setrlimit(Resource::RLIMIT_NOFILE, self.soft, self.hard)
    }
}

/// Lets this process open enough files for thousands of runs. Returns the limit as it was, if it could be set.
pub fn raise_file_limit() -> Option<FileLimit> {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE).ok()?;

    let allowed = WANTED_OPEN_FILES.min(hard);
    let raised = FileLimit {
        soft: soft.max(allowed),
        hard,
    };

    if let Err(error) = raised.apply() {
        tracing::warn!(%error, limit = soft, "cannot raise the limit on open files");
        return None;
    }

    Some(FileLimit { soft, hard })
}
