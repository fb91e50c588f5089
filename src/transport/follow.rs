//! Follows a file from its start, through rotation and truncation, and never reads a line twice.

use std::fmt;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use sha2::{Digest, Sha256};
use tracing::{debug, info};

use super::framer::{Frame, Framer};
use super::json_layout::{ArrayFraming, is_json_array};
use crate::model::{loose_json, words};
use crate::os::{self, open_regular};

const READ_BYTES: usize = 32 << 10;
/// This much at each end of what has been read tells whether it is still there.
const MARK_BYTES: u64 = 256;
/// A mark keeps this much of its hash, so that a cursor stays short.
const MARK_HASH_BYTES: usize = 8;
/// This much of a file's start shows its encoding.
const ENCODING_BYTES: usize = 4;

/// What a read of a followed file came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRead {
    /// It read something, or moved on to the next file. Read again at once.
    Advanced,
    /// There is nothing more for now.
    CaughtUp,
}

pub struct FollowedFile {
    path: PathBuf,
    limit: usize,
    file: File,
    inode: u64,
    framer: Framer,
    position: u64,
    /// The mark of everything before `position`, unless the file shrank before it could be taken.
    mark: Option<String>,
    /// The path has been seen empty, so whatever is there next is another file.
    has_vanished: bool,
}

impl FollowedFile {
    /// Opens the file at `cursor` if what was read up to there is still in place, and otherwise at its start.
    /// No line may be longer than `limit` bytes.
    pub fn open(path: &Path, cursor: Option<&str>, limit: usize) -> io::Result<Self> {
        let current = open_regular(path)?;
        let Some(cursor) = cursor.and_then(FileCursor::parse) else {
            info!(path = %path.display(), "following a file from its start");
            return Self::starting_at(path, current, 0, limit);
        };

        // If it was rotated while we were away, the rest of the old file comes first.
        if current.metadata()?.ino() != cursor.inode
            && let Some(rotated) = open_sibling(path, cursor.inode)
            && cursor.fits(&rotated)
        {
            info!(path = %path.display(), cursor.position, "finishing a rotated file first");
            return Self::starting_at(path, rotated, cursor.position, limit);
        }

        if cursor.fits(&current) {
            info!(path = %path.display(), cursor.position, "following a file from its cursor");
            return Self::starting_at(path, current, cursor.position, limit);
        }

        info!(path = %path.display(), "a followed file no longer fits its cursor; reading it from its start");
        Self::starting_at(path, current, 0, limit)
    }

    /// Opens the file at the first line that begins within its last `bytes`.
    pub fn open_near_end(path: &Path, bytes: u64, limit: usize) -> io::Result<Self> {
        let file = open_regular(path)?;
        let earliest = file.metadata()?.len().saturating_sub(bytes);

        let position = match earliest {
            0 => 0,
            _ => next_line_start(&file, earliest)?,
        };

        Self::starting_at(path, file, position, limit)
    }

    /// Gives the next lines to `each`. It fails while the path is missing and the open file has no more.
    pub fn read(&mut self, each: &mut impl FnMut(Frame<'_>)) -> io::Result<FileRead> {
        // The path is looked at first, so that whatever was written to the old file before its rotation is read below.
        let at_path = fs::metadata(&self.path);

        if !self.is_unchanged_in(&self.file) {
            debug!(path = %self.path.display(), "a followed file was rewritten; reading it from its start");
            self.rewind()?;
        }

        if self.read_open_file(each)? == FileRead::Advanced {
            return Ok(FileRead::Advanced);
        }

        match at_path {
            Ok(metadata) if metadata.ino() == self.inode => Ok(FileRead::CaughtUp),
            Ok(_another_file) => {
                self.move_to_successor(each)?;
                Ok(FileRead::Advanced)
            }
            Err(error) => {
                self.has_vanished = true;
                Err(error)
            }
        }
    }

    /// Has the open file read again from its start.
    pub fn rewind(&mut self) -> io::Result<()> {
        self.start_over(self.file.try_clone()?)
    }

    /// Whether the file at its path is one JSON array. That is rewritten whole, and has no lines to follow.
    pub fn is_json_array(&self, arrays: ArrayFraming) -> bool {
        open_regular(&self.path).is_ok_and(|file| is_json_array(&file, arrays))
    }

    /// Returns where to take the file up again: after its last whole line.
    pub fn cursor(&self) -> String {
        let unframed = self.framer.held_bytes() as u64;
        let position = self.position.saturating_sub(unframed);

        let cursor = FileCursor {
            inode: self.inode,
            position,
            mark: mark_of(&self.file, position).unwrap_or_default(),
        };
        cursor.to_string()
    }

    fn starting_at(path: &Path, file: File, position: u64, limit: usize) -> io::Result<Self> {
        let mut framer = Framer::for_file(limit);
        let mut start = [0; ENCODING_BYTES];
        if position >= ENCODING_BYTES as u64 && file.read_exact_at(&mut start, 0).is_ok() {
            framer.learn_encoding(&start);
        }

        Ok(Self {
            path: path.into(),
            limit,
            inode: file.metadata()?.ino(),
            mark: mark_of(&file, position),
            file,
            framer,
            position,
            has_vanished: false,
        })
    }

    fn start_over(&mut self, file: File) -> io::Result<()> {
        *self = Self::starting_at(&self.path, file, 0, self.limit)?;

        Ok(())
    }

    /// Whether `file` begins with what has been read so far.
    fn is_unchanged_in(&self, file: &File) -> bool {
        self.mark.is_some() && mark_of(file, self.position) == self.mark
    }

    fn read_open_file(&mut self, each: &mut impl FnMut(Frame<'_>)) -> io::Result<FileRead> {
        let mut bytes = vec![0; READ_BYTES];
        let count = self.file.read_at(&mut bytes, self.position)?;
        if count == 0 {
            return Ok(FileRead::CaughtUp);
        }

        self.position += count as u64;
        self.mark = mark_of(&self.file, self.position);
        self.framer.feed(&bytes[..count], each);

        // The hole that `copytruncate` leaves is as long as all that was ever written.
        if self.framer.held_bytes() == 0 && bytes[..count].iter().all(|byte| *byte == 0) {
            self.position = os::end_of_hole(&self.file, self.position);
            self.mark = mark_of(&self.file, self.position);
        }

        // A last line needs no newline, but a half-written one must wait.
        let is_at_end = count < READ_BYTES;
        if is_at_end && is_complete_object(self.framer.unfinished_line()) {
            self.framer.finish(each);
        }

        Ok(FileRead::Advanced)
    }

    /// Goes on with the file that has taken the open one's place.
    fn move_to_successor(&mut self, each: &mut impl FnMut(Frame<'_>)) -> io::Result<()> {
        let successor = open_regular(&self.path)?;

        // An editor saves by replacing the file with a copy, whose lines are not new.
        let is_copy = !self.has_vanished
            && self.file.metadata()?.nlink() == 0
            && self.is_unchanged_in(&successor);
        if is_copy {
            debug!(path = %self.path.display(), "a followed file was replaced by a copy");
            self.inode = successor.metadata()?.ino();
            self.file = successor;
            return Ok(());
        }

        info!(path = %self.path.display(), "a followed file was rotated");
        self.framer.finish(each);
        self.start_over(successor)
    }
}

/// A place in a file, as it is stored between runs of the supervisor: `inode:position:mark`.
struct FileCursor {
    inode: u64,
    position: u64,
    mark: String,
}

impl FileCursor {
    fn parse(text: &str) -> Option<Self> {
        let parts: Vec<&str> = text.split(':').collect();
        let [inode, position, mark] = parts[..] else {
            return None;
        };

        Some(Self {
            inode: inode.parse().ok()?,
            position: position.parse().ok()?,
            mark: mark.to_owned(),
        })
    }

    /// Whether `file` begins with what had been read up to this cursor.
    fn fits(&self, file: &File) -> bool {
        mark_of(file, self.position).is_some_and(|mark| mark == self.mark)
    }
}

impl fmt::Display for FileCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.inode, self.position, self.mark)
    }
}

/// Returns a hash of both ends of what lies before `position`, or `None` if the file is shorter than that.
fn mark_of(file: &File, position: u64) -> Option<String> {
    let length = position.min(MARK_BYTES);
    let mut bytes = vec![0; length as usize];
    let mut hash = Sha256::new();

    for start in [0, position - length] {
        file.read_exact_at(&mut bytes, start).ok()?;
        hash.update(&bytes);
    }

    Some(words::hex(&hash.finalize()[..MARK_HASH_BYTES]))
}

/// Returns where the first line begins after `position`, or `position` if none does soon.
fn next_line_start(file: &File, position: u64) -> io::Result<u64> {
    let mut bytes = vec![0; READ_BYTES];
    let count = file.read_at(&mut bytes, position)?;

    // The line after a hole begins where the hole ends. An even position keeps UTF-16 in step.
    if bytes[..count].starts_with(&[0; ENCODING_BYTES]) {
        return Ok(position.next_multiple_of(2));
    }

    let Some(newline) = memchr::memchr(b'\n', &bytes[..count]) else {
        return Ok(position);
    };
    let start = position + newline as u64 + 1;

    // In little-endian UTF-16 a newline has a second byte.
    let is_mid_character = start % 2 == 1 && bytes[..count].get(newline + 1) == Some(&0);

    Ok(start + u64::from(is_mid_character))
}

/// Opens the file with this inode in the folder of `path`.
fn open_sibling(path: &Path, inode: u64) -> Option<File> {
    let mut entries = fs::read_dir(path.parent()?).ok()?.flatten();
    let sibling = entries.find(|entry| entry.metadata().is_ok_and(|file| file.ino() == inode))?;

    open_regular(&sibling.path()).ok()
}

fn is_complete_object(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"}")
        && str::from_utf8(line).is_ok_and(|line| loose_json::parse::<IgnoredAny>(line).is_ok())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    const LIMIT: usize = 100;

    fn new_lines(file: &mut FollowedFile) -> Vec<String> {
        let mut lines = Vec::new();
        let mut each = |frame: Frame<'_>| {
            if let Frame::Whole(line @ [_, ..]) = frame {
                lines.push(String::from_utf8_lossy(line).into_owned());
            }
        };

        while let Ok(FileRead::Advanced) = file.read(&mut each) {}

        lines
    }

    fn append(path: &Path, text: &str) {
        let mut file = File::options()
            .create(true)
            .append(true)
            .open(path)
            .unwrap();

        file.write_all(text.as_bytes()).unwrap();
    }

    #[test]
    fn every_line_is_read_once_however_the_file_changes() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        let old = folder.path().join("log.1");
        let copy = folder.path().join("copy");

        append(&log, "a\n{\"half\":");
        let mut file = FollowedFile::open(&log, None, LIMIT).unwrap();
        assert_eq!(new_lines(&mut file), ["a"]);

        append(&log, "1}");
        assert_eq!(new_lines(&mut file), ["{\"half\":1}"]);

        append(&log, "\nb\n");
        fs::rename(&log, &old).unwrap();
        append(&log, "c\n");
        assert_eq!(new_lines(&mut file), ["b", "c"]);

        fs::write(&log, "rewritten and longer\n").unwrap();
        assert_eq!(new_lines(&mut file), ["rewritten and longer"]);

        fs::write(&copy, "rewritten and longer\nsaved\n").unwrap();
        fs::rename(&copy, &log).unwrap();
        assert_eq!(new_lines(&mut file), ["saved"]);

        fs::remove_file(&log).unwrap();
        assert_eq!(new_lines(&mut file), Vec::<String>::new());

        append(&log, "back\nunfin");
        assert_eq!(new_lines(&mut file), ["back"]);

        let cursor = file.cursor();
        append(&log, "ished\n");
        fs::rename(&log, &old).unwrap();
        append(&log, "after the restart\n");
        let mut reopened = FollowedFile::open(&log, Some(&cursor), LIMIT).unwrap();
        assert_eq!(
            new_lines(&mut reopened),
            ["unfinished", "after the restart"]
        );
    }

    #[test]
    fn the_line_after_a_truncation_is_read_once_however_long_the_hole_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        let writer = File::create(&log).unwrap();
        let truncate_and_write = |text: &str, offset: u64| {
            writer.set_len(0).unwrap();
            writer.write_all_at(text.as_bytes(), offset).unwrap();
        };

        truncate_and_write("{a}\n", 0);
        let mut file = FollowedFile::open(&log, None, LIMIT).unwrap();
        assert_eq!(new_lines(&mut file), ["{a}"]);

        truncate_and_write("{b}\n", 5);
        assert_eq!(new_lines(&mut file), ["{b}"]);

        truncate_and_write("{c}\n", (200 << 30) + 1);
        assert_eq!(new_lines(&mut file), ["{c}"]);

        append(&log, "{d}\n");
        let mut reopened = FollowedFile::open(&log, Some(&file.cursor()), LIMIT).unwrap();
        assert_eq!(new_lines(&mut reopened), ["{d}"]);

        let mut fresh = FollowedFile::open(&log, None, LIMIT).unwrap();
        assert_eq!(new_lines(&mut fresh), ["{c}", "{d}"]);

        let mut near_end = FollowedFile::open_near_end(&log, 1_000, LIMIT).unwrap();
        assert_eq!(new_lines(&mut near_end), ["{c}", "{d}"]);
    }

    #[test]
    fn a_stored_cursor_keeps_its_spelling() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        append(&log, "a\nunfinished");
        let inode = fs::metadata(&log).unwrap().ino();

        let mut file = FollowedFile::open(&log, None, LIMIT).unwrap();
        new_lines(&mut file);

        assert_eq!(file.cursor(), format!("{inode}:2:7da0810372718aab"));
    }
}
