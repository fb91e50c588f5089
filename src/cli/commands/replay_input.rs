//! What `replay` has been given.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::cli::args::{ReplayArgs, STDIN};
use crate::cli::error::{CommandError, CommandResult};
use crate::model::Problem;
use crate::os;
use crate::probe::store_of;
use crate::supervisor::{LogBytes, ReplayedRepository, SessionLogs};

pub enum ReplayInput {
    Repository,
    /// Events, or the frames of some protocol.
    Log(LogBytes),
    /// The agent programs' own logs, and the file in which one that was piped in is kept.
    Sessions(SessionLogs, Option<NamedTempFile>),
}

impl ReplayInput {
    /// A program's own log is known by how it begins, whatever `--protocol` says. A filter overrides that.
    pub fn open(args: &ReplayArgs) -> CommandResult<Self> {
        let path = &args.file;
        let may_be_sessions = args.jq.is_none();

        if ReplayedRepository::is_meant_by(path) {
            if may_be_sessions && let Some(logs) = SessionLogs::in_folder(path) {
                return Ok(Self::Sessions(logs, None));
            }

            return Ok(Self::Repository);
        }

        let opened = open_log(path).and_then(|log| {
            if may_be_sessions {
                Self::of_log(log, path)
            } else {
                Ok(Self::Log(log))
            }
        });

        opened.map_err(|error| cannot_read(path, Problem::new(error.to_string())))
    }

    fn of_log(mut log: LogBytes, path: &Path) -> io::Result<Self> {
        log.rewind()?;
        let Some(store) = store_of(&mut log, path)? else {
            return Ok(Self::Log(log));
        };

        if path.is_file() && path.as_os_str() != STDIN {
            return Ok(Self::Sessions(SessionLogs::of_file(path, store)?, None));
        }

        let mut copy = NamedTempFile::new()?;
        log.rewind()?;
        io::copy(&mut log, &mut copy)?;

        let logs = SessionLogs::of_file(copy.path(), store)?;
        Ok(Self::Sessions(logs, Some(copy)))
    }
}

pub fn cannot_read(path: &Path, problem: Problem) -> CommandError {
    CommandError::Usage(problem.within(format!("cannot read {}", path.display())))
}

fn open_log(path: &Path) -> io::Result<LogBytes> {
    if path.as_os_str() == STDIN {
        return LogBytes::of_stream(io::stdin());
    }
    if path.metadata()?.file_type().is_fifo() {
        return LogBytes::of_stream(File::open(path)?);
    }

    LogBytes::of_file(os::open_bounded(path, u64::MAX)?)
}
