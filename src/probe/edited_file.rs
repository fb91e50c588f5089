//! Reads the files that a tool call asks leave to change.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::resolved_edit;
use crate::model::{FileContent, FileEdit, Question, ResolvedEdit, UnreadableFile, limits};
use crate::{os, protocol};

/// How long a pause waits for its files. A dead network mount never answers.
const PATIENCE: Duration = Duration::from_secs(2);

/// Where an agent's files are.
#[derive(Clone, Debug)]
pub enum Workplace {
    /// On this machine.
    Here {
        /// The agent's own, if that is known. A call that names no folder works in it.
        folder: Option<PathBuf>,
        /// What no standing rule lets it edit.
        guarded: Vec<PathBuf>,
    },
    /// Perhaps on another machine, so a file here of the same name says nothing.
    Elsewhere,
}

/// Makes a pause show its edits against their files, and say where those really are. It blocks for
/// a bounded time.
pub fn show_edits(question: &mut Question, workplace: &Workplace) {
    let edits = protocol::take_edits(question);
    if edits.is_empty() {
        return;
    }
    let Some(call) = &mut question.tool_call else {
        return;
    };

    let files = match workplace {
        Workplace::Here { folder, guarded } => {
            let call_folder = call.cwd.as_ref().map(PathBuf::from).or(folder.clone());
            let deadline = Instant::now() + PATIENCE;

            let resolution = begin_resolving(&edits, call_folder.clone(), folder.clone(), guarded);
            let files = read_in_time(&edits, call_folder, deadline);

            let left = deadline.saturating_duration_since(Instant::now());
            call.resolved_edit = resolution.recv_timeout(left).ok().map(Box::new);

            files
        }
        Workplace::Elsewhere => vec![FileContent::OutOfReach; edits.len()],
    };

    protocol::draw_edits(question, &edits, &files);
}

/// Resolves the edits' paths, on a thread that is left behind if it hangs. If they are in doubt,
/// nothing is sent.
fn begin_resolving(
    edits: &[FileEdit],
    call_folder: Option<PathBuf>,
    own_folder: Option<PathBuf>,
    guarded: &[PathBuf],
) -> mpsc::Receiver<ResolvedEdit> {
    let paths = edits.iter().flat_map(FileEdit::paths);
    let paths: Vec<String> = paths.map(String::from).collect();
    let guarded = guarded.to_vec();
    let (sender, receiver) = mpsc::channel();

    let _ = thread::Builder::new().spawn(move || {
        let located = paths.iter().map(|it| locate(it, call_folder.as_deref()));
        let located: Vec<PathBuf> = located.collect::<Option<_>>()?;

        let edit = resolved_edit::resolve(&located, &own_folder?, &guarded)?;
        sender.send(edit).ok()
    });

    receiver
}

/// Reads a file for each edit, on a thread that is left behind if it hangs.
fn read_in_time(
    edits: &[FileEdit],
    folder: Option<PathBuf>,
    deadline: Instant,
) -> Vec<FileContent> {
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
