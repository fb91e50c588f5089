//! Follows a file from its start, through rotation and truncation, and never reads a line twice.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{Frame, Framer};

const READ_BYTES: usize = 32 << 10;
/// This much at each end of what has been read tells whether it is still there.
const MARK_BYTES: u64 = 256;

pub struct FollowedFile {
    path: PathBuf,
    limit: usize,
    file: File,
    inode: u64,
    framer: Framer,
    position: u64,
    mark: String,
    /// The path has been seen empty, so whatever is there next is another file.
    has_vanished: bool,
}

fn mark(file: &File, position: u64) -> Option<String> {
    let length = position.min(MARK_BYTES);
    let mut hash = Sha256::new();
    for start in [0, position - length] {
        let mut bytes = vec![0; length as usize];
        file.read_exact_at(&mut bytes, start).ok()?;
        hash.update(bytes);
    }
    Some(crate::model::words::hex(&hash.finalize()[..8]))
}

fn open_regular(path: &Path) -> io::Result<File> {
    // Opening a FIFO would block.
    if fs::metadata(path)?.is_file() {
        File::open(path)
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

impl FollowedFile {
    pub fn open(path: &Path, cursor: Option<&str>, limit: usize) -> io::Result<Self> {
        let file = open_regular(path)?;
        let mut followed = Self::at(path, file, 0, limit)?;
        let cursor = cursor.and_then(|cursor| match cursor.split(':').collect::<Vec<_>>()[..] {
            [inode, position, mark] => Some((
                inode.parse::<u64>().ok()?,
                position.parse::<u64>().ok()?,
                mark,
            )),
            _ => None,
        });
        let Some((inode, position, known)) = cursor else {
            return Ok(followed);
        };
        // If it was rotated while we were away, the rest of the old file comes first.
        let siblings = path
            .parent()
            .filter(|_| inode != followed.inode)
            .and_then(|folder| fs::read_dir(folder).ok())
            .into_iter()
            .flatten();
        let rotated = siblings
            .flatten()
            .find(|entry| entry.metadata().is_ok_and(|it| it.ino() == inode));
        let candidates = rotated
            .and_then(|entry| open_regular(&entry.path()).ok())
            .into_iter()
            .chain(followed.file.try_clone());
        if let Some(file) = candidates
            .into_iter()
            .find(|file| mark(file, position).as_deref() == Some(known))
        {
            followed = Self::at(path, file, position, limit)?;
        }
        Ok(followed)
    }

    fn at(path: &Path, file: File, position: u64, limit: usize) -> io::Result<Self> {
        let (mut framer, mut start) = (Framer::new(limit), [0; 4]);
        if position >= 4 && file.read_exact_at(&mut start, 0).is_ok() {
            framer.prime(&start);
        }
        let (inode, mark) = (
            file.metadata()?.ino(),
            mark(&file, position).unwrap_or_default(),
        );
        Ok(Self {
            path: path.into(),
            limit,
            file,
            inode,
            framer,
            position,
            mark,
            has_vanished: false,
        })
    }

    /// Gives the next lines to `each`; false when there are none for now.
    pub fn read(&mut self, each: &mut impl FnMut(Frame<'_>)) -> io::Result<bool> {
        // Looked at first: whatever was written to the old file before its rotation is then read below.
        let successor = fs::metadata(&self.path).map(|it| it.ino() != self.inode);
        if mark(&self.file, self.position).as_ref() != Some(&self.mark) {
            *self = Self::at(&self.path, self.file.try_clone()?, 0, self.limit)?;
        }
        let mut bytes = vec![0; READ_BYTES];
        let count = self.file.read_at(&mut bytes, self.position)?;
        if count > 0 {
            self.position += count as u64;
            self.mark = mark(&self.file, self.position).unwrap_or_default();
            self.framer.feed(&bytes[..count], each);
            if count < READ_BYTES && is_complete_object(self.framer.unfinished()) {
                self.framer.finish(each);
            }
            return Ok(true);
        }
        if !successor.inspect_err(|_| self.has_vanished = true)? {
            return Ok(false);
        }
        let file = open_regular(&self.path)?;
        // An editor saves by replacing the file with a copy.
        let is_copy = !self.has_vanished
            && self.file.metadata()?.nlink() == 0
            && mark(&file, self.position).as_ref() == Some(&self.mark);
        if is_copy {
            (self.inode, self.file) = (file.metadata()?.ino(), file);
        } else {
            self.framer.finish(each);
            *self = Self::at(&self.path, file, 0, self.limit)?;
        }
        Ok(true)
    }

    /// Where to take it up again: after the last whole line.
    pub fn cursor(&self) -> String {
        let position = self.position.saturating_sub(self.framer.held() as u64);
        format!(
            "{}:{position}:{}",
            self.inode,
            mark(&self.file, position).unwrap_or_default()
        )
    }
}

/// A last line needs no newline, but a half-written one must wait.
fn is_complete_object(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"}")
        && serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn drain(file: &mut FollowedFile) -> Vec<String> {
        let mut lines = Vec::new();
        let mut each = |frame: Frame<'_>| {
            if let Frame::Whole(line @ [_, ..]) = frame {
                lines.push(String::from_utf8_lossy(line).into_owned());
            }
        };
        while file.read(&mut each).unwrap_or(false) {}
        lines
    }

    fn append(path: &Path, text: &str) {
        File::options()
            .create(true)
            .append(true)
            .open(path)
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }

    #[test]
    fn every_line_is_read_once_however_the_file_changes() {
        let folder = tempfile::tempdir().unwrap();
        let [log, old, copy] = ["log", "log.1", "copy"].map(|name| folder.path().join(name));
        append(&log, "a\n{\"half\":");
        let mut file = FollowedFile::open(&log, None, 100).unwrap();
        assert_eq!(drain(&mut file), ["a"]);
        append(&log, "1}");
        assert_eq!(drain(&mut file), ["{\"half\":1}"]);

        append(&log, "\nb\n");
        fs::rename(&log, &old).unwrap();
        append(&log, "c\n");
        assert_eq!(drain(&mut file), ["b", "c"]);

        fs::write(&log, "rewritten and longer\n").unwrap();
        assert_eq!(drain(&mut file), ["rewritten and longer"]);
        fs::write(&copy, "rewritten and longer\nsaved\n").unwrap();
        fs::rename(&copy, &log).unwrap();
        assert_eq!(drain(&mut file), ["saved"]);

        fs::remove_file(&log).unwrap();
        assert!(drain(&mut file).is_empty());
        append(&log, "back\nunfin");
        assert_eq!(drain(&mut file), ["back"]);

        let cursor = file.cursor();
        append(&log, "ished\n");
        fs::rename(&log, &old).unwrap();
        append(&log, "after the restart\n");
        assert_eq!(
            drain(&mut FollowedFile::open(&log, Some(&cursor), 100).unwrap()),
            ["unfinished", "after the restart"]
        );
    }
}
