//! The log's file: private, masked and bounded.
//!
//! The supervisor, its keeper and its consoles all append to it, and it is the stderr of a background supervisor.
//! So a full log is copied and emptied, never renamed: every descriptor stays on the current file.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::stat::fstat;
use nix::unistd::dup2_stderr;

use super::file_id::FileId;
use super::files::PRIVATE_FILE_MODE;
use super::headroom::file_size_limit;
use crate::text::{Masker, plain};

const FILE_NAME: &str = "supervisor.log";
const OLDER_FILE_NAME: &str = "supervisor.log.1";

/// The size at which the log becomes the older log. It holds some 10,000 lines.
const FULL_BYTES: u64 = 1 << 20;
/// Where a line is cut, so that one message cannot push out all the others.
const LONGEST_LINE_BYTES: usize = 4 << 10;

static MASKER: LazyLock<Mutex<Arc<Masker>>> = LazyLock::new(Mutex::default);

/// Masks every later line of the log with this masker, in place of the last one.
pub fn mask_log_with(masker: Arc<Masker>) {
    *MASKER.lock().unwrap_or_else(PoisonError::into_inner) = masker;
}

/// Returns the masker without keeping its lock, so that a panic while masking can still be logged.
fn current_masker() -> Arc<Masker> {
    let masker = MASKER.lock().unwrap_or_else(PoisonError::into_inner);

    Arc::clone(&masker)
}

/// Returns where the log of a state folder is.
pub fn log_path(state: &Path) -> PathBuf {
    state.join(FILE_NAME)
}

/// Opens the log of a state folder for appending, and closes it to other users.
pub fn open_log(state: &Path) -> io::Result<File> {
    let file = File::options()
        .create(true)
        .append(true)
        // A pipe that nobody reads is refused, and not waited for.
        .custom_flags(libc::O_NONBLOCK)
        .mode(PRIVATE_FILE_MODE)
        .open(log_path(state))?;

    // The user may have linked the log to a device, whose mode is not ours to change.
    if file.metadata()?.is_file() {
        // Some file systems have no modes. The folder is private in any case.
        let _ = file.set_permissions(Permissions::from_mode(PRIVATE_FILE_MODE));
    }

    Ok(file)
}

/// An open log, which any thread may append to.
pub struct LogFile {
    state: PathBuf,
    file: File,
}

impl LogFile {
    pub fn open(state: &Path) -> io::Result<Self> {
        Ok(Self {
            state: state.to_owned(),
            file: open_log(state)?,
        })
    }

    /// Appends a message as one masked line. A line that cannot be written is lost: there is nowhere to report it.
    pub fn append(&self, message: &str) {
        let line = safe_line(message, &current_masker());

        let _ = self.try_append(&line);
    }

    /// Whether the file that this has open is the one in the state folder.
    pub fn is_in_place(&self) -> bool {
        FileId::is_at(&self.file, &log_path(&self.state))
    }

    /// Goes on in the file that is in the state folder, and so does stderr if it was the log.
    pub fn reopen(&self) -> io::Result<()> {
        let current = open_log(&self.state)?;

        if self.is_stderr() {
            dup2_stderr(&current)?;
        }

        // SAFETY: both descriptors are open, and ours stays so, with its owner, on another file.
        Errno::result(unsafe { libc::dup2(current.as_raw_fd(), self.file.as_raw_fd()) })?;
        fcntl(&self.file, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;

        Ok(())
    }

    /// Whether this process's stderr is this very file.
    pub fn is_stderr(&self) -> bool {
        let (Ok(log), Ok(stderr)) = (fstat(&self.file), fstat(io::stderr())) else {
            return false;
        };

        log.st_dev == stderr.st_dev && log.st_ino == stderr.st_ino
    }

    fn try_append(&self, line: &str) -> io::Result<()> {
        let size = self.size()?;

        // Passing a file-size limit raises SIGXFSZ, which would end a keeper or a console.
        if size + line.len() as u64 > file_size_limit() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }

        if size >= FULL_BYTES {
            self.start_afresh()?;
        }

        (&self.file).write_all(line.as_bytes())
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    /// Moves what the log holds to the older log, unless another writer is doing so.
    fn start_afresh(&self) -> io::Result<()> {
        // A descriptor of its own, so that the lock keeps out our other threads as well as other processes.
        let path = log_path(&self.state);
        let guard = open_log(&self.state)?;
        if guard.try_lock().is_err() || self.size()? < FULL_BYTES {
            return Ok(());
        }

        // On a full disk the copy fails, and the bound matters more than the old lines.
        let _ = fs::copy(path, self.state.join(OLDER_FILE_NAME));

        self.file.set_len(0)
    }
}

/// The formatter hands over each event whole, in one write.
impl Write for &LogFile {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        self.append(&String::from_utf8_lossy(event));

        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Returns the message as one line that is safe to print. It is masked before it is cut, which could split a secret.
fn safe_line(message: &str, masker: &Masker) -> String {
    let masked = masker.mask(message.trim_end());
    let line = plain(&masked);

    if line.len() <= LONGEST_LINE_BYTES {
        return format!("{line}\n");
    }

    let end = line.floor_char_boundary(LONGEST_LINE_BYTES);
    format!("{}…\n", &line[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_becomes_one_masked_line_with_no_controls() {
        let mut masker = Masker::default();
        masker.learn(["hunter-two"]);

        assert_eq!(
            safe_line("\x1b[2Jused hunter-two\nhelp: stop\n", &masker),
            "used [masked] help: stop\n"
        );
    }

    #[test]
    fn a_long_message_is_cut() {
        let line = safe_line(&"é".repeat(LONGEST_LINE_BYTES), &Masker::default());

        assert_eq!(line, "é".repeat(LONGEST_LINE_BYTES / 2) + "…\n");
    }

    #[test]
    fn a_full_log_becomes_the_older_log_and_other_writers_carry_on() {
        let state = tempfile::tempdir().unwrap();
        let log = LogFile::open(state.path()).unwrap();
        let mut other_writer = open_log(state.path()).unwrap();
        let full = "x".repeat(FULL_BYTES as usize);
        other_writer.write_all(full.as_bytes()).unwrap();

        log.append("first");
        writeln!(other_writer, "second").unwrap();

        let older = state.path().join(OLDER_FILE_NAME);
        let current = fs::read_to_string(log_path(state.path())).unwrap();
        assert_eq!(current, "first\nsecond\n");
        assert_eq!(older.metadata().unwrap().len(), FULL_BYTES);
        assert_eq!(
            older.metadata().unwrap().permissions().mode() & 0o777,
            0o600
        );
    }
}
