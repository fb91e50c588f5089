//! Tells a log that was overwritten with the same text, as by `job > job.log`, from one that was touched or replaced.

use std::fmt;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::stamp;
use crate::model::{Time, limits};
use crate::probe::whole_file;

/// One writing of a log. It is stored as `inode:length:seconds:nanoseconds`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogVersion {
    inode: u64,
    length: u64,
    modified: FileTime,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct FileTime {
    seconds: i64,
    nanoseconds: i64,
}

impl LogVersion {
    pub fn at(path: &Path) -> Option<Self> {
        Some(Self::of(&fs::metadata(path).ok()?))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let parts: Vec<&str> = text.split(':').collect();
        let [inode, length, seconds, nanoseconds] = parts[..] else {
            return None;
        };

        Some(Self {
            inode: inode.parse().ok()?,
            length: length.parse().ok()?,
            modified: FileTime {
                seconds: seconds.parse().ok()?,
                nanoseconds: nanoseconds.parse().ok()?,
            },
        })
    }

    /// Whether the log has been written anew since this version, in place and to the same length.
    ///
    /// Ask before reading the log, since a read moves its access time.
    pub fn is_rewritten(self, path: &Path, now: Time) -> bool {
        let Ok(metadata) = fs::metadata(path) else {
            return false;
        };
        let current = Self::of(&metadata);

        // `touch` sets both times, and a write only one.
        let accessed = FileTime {
            seconds: metadata.atime(),
            nanoseconds: metadata.atime_nsec(),
        };
        let is_touched = accessed == current.modified;

        current.modified > self.modified
            && current.inode == self.inode
            && current.length == self.length
            && current.length <= limits::LOG_REWRITE
            && !is_touched
            && !spans_time(path, now)
    }

    fn of(metadata: &Metadata) -> Self {
        Self {
            inode: metadata.ino(),
            length: metadata.len(),
            modified: FileTime {
                seconds: metadata.mtime(),
                nanoseconds: metadata.mtime_nsec(),
            },
        }
    }
}

impl fmt::Display for LogVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FileTime {
            seconds,
            nanoseconds,
        } = self.modified;

        write!(f, "{}:{}:{seconds}:{nanoseconds}", self.inode, self.length)
    }
}

/// Whether a log's lines have different stamps. No later run would write those again.
fn spans_time(path: &Path, now: Time) -> bool {
    let text = whole_file::read(path).unwrap_or_default();
    let mut stamps = text.lines().filter_map(|line| stamp::read(line, now));
    let first = stamps.next();

    stamps.any(|stamp| Some(stamp) != first)
}
