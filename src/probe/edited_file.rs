//! Reads the files that a tool call asks leave to change.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::model::{FileContent, FileEdit, Question, UnreadableFile, limits};
use crate::{os, protocol};

/// How long a pause waits for its files. A dead network mount never answers.
const PATIENCE: Duration = Duration::from_secs(2);

/// Where an agent's files are.
#[derive(Clone, Debug)]
pub enum Workplace {
    /// On this machine. A call that names no folder works in this one, if that is known.
    Here(Option<PathBuf>),
    /// Perhaps on another machine, so a file here of the same name says nothing.
    Elsewhere,
}

/// Makes a pause show its edits against their files. It blocks for a bounded time.
pub fn show_edits(question: &mut Question, workplace: &Workplace) {
    let edits = protocol::take_edits(question);
    if edits.is_empty() {
        return;
    }

    let named_folder = question.tool_call.as_ref().and_then(|it| it.cwd.as_ref());
    let files = match workplace {
        Workplace::Here(folder) => {
            read_in_time(&edits, named_folder.map(PathBuf::from).or(folder.clone()))
        }
        Workplace::Elsewhere => vec![FileContent::OutOfReach; edits.len()],
    };

    protocol::draw_edits(question, &edits, &files);
}

/// Reads a file for each edit, on a thread that is left behind if it hangs.
fn read_in_time(edits: &[FileEdit], folder: Option<PathBuf>) -> Vec<FileContent> {
    let path_of = |edit: &FileEdit| edit.path_to_read().map(String::from);
    let paths: Vec<Option<String>> = edits.iter().map(path_of).collect();
    let (sender, receiver) = mpsc::channel();

    let started = thread::Builder::new().spawn(move || {
        let mut room = limits::EDITED_FILE;

        for path in paths {
            let path = path.and_then(|path| locate(&path, folder.as_deref()));
            let content = path.map_or(FileContent::OutOfReach, |path| read(&path, room));

            if let FileContent::Text(text) = &content {
                room -= text.len();
            }
            if sender.send(content).is_err() {
                return;
            }
        }
    });
    if let Err(error) = started {
        return vec![failed(&error); edits.len()];
    }

    let deadline = Instant::now() + PATIENCE;
    let next_file = |_| {
        let received = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()));

        received.unwrap_or(FileContent::Unreadable(UnreadableFile::TooSlow))
    };

    edits.iter().map(next_file).collect()
}

/// Returns where a file is, unless only the agent can tell.
fn locate(path: &str, folder: Option<&Path>) -> Option<PathBuf> {
    // An agent whose folder is not here is in a container, or at the far end of ssh.
    if folder.is_some_and(|folder| !folder.is_dir()) {
        return None;
    }

    if path.starts_with('/') {
        Some(path.into())
    } else if path.starts_with('~') || path.starts_with("file:") {
        None
    } else {
        Some(folder?.join(path))
    }
}

/// Reads a file of at most `room` bytes.
fn read(path: &Path, room: usize) -> FileContent {
    match try_read(path, room as u64) {
        Ok(Ok(text)) => FileContent::Text(text),
        Ok(Err(why)) => FileContent::Unreadable(why),
        Err(error) if error.kind() == ErrorKind::NotFound => FileContent::Absent,
        Err(error) if error.kind() == ErrorKind::InvalidInput => {
            FileContent::Unreadable(UnreadableFile::NotRegular)
        }
        Err(error) => failed(&error),
    }
}

fn try_read(path: &Path, room: u64) -> io::Result<Result<String, UnreadableFile>> {
    let file = os::open_regular(path)?;
    let metadata = file.metadata()?;

    let mut bytes = Vec::new();
    let length = file.take(room + 1).read_to_end(&mut bytes)? as u64;

    if length > room {
        let bytes = length.max(metadata.len());
        return Ok(Err(UnreadableFile::TooBig { bytes }));
    }
    if bytes.contains(&0) {
        return Ok(Err(UnreadableFile::NotText));
    }

    Ok(String::from_utf8(bytes).map_err(|_| UnreadableFile::NotText))
}

fn failed(error: &io::Error) -> FileContent {
    FileContent::Unreadable(UnreadableFile::Failed(error.kind()))
}
