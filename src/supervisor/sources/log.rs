//! Follows an agent's plain-text log into its tail, and tells the engine of the errors in it.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::file_watch::{FileWatchPlan, LOOK_INTERVAL};
use crate::engine::FileNews;
use crate::model::{FileFault, LogStretch, limits};
use crate::os;
use crate::probe::{self, LogScan, LogVersion};
use crate::supervisor::hub::{Hub, HubMessage, QueuePlaces};
use crate::supervisor::tails::TailWriter;
use crate::text::{Masker, Missing};
use crate::transport::{FileRead, FollowedFile, Frame};

/// Follows the log at `path` until it is dropped.
pub async fn follow_log(path: PathBuf, plan: FileWatchPlan, tail: TailWriter, hub: Arc<Hub>) {
    let places = QueuePlaces::new();
    let stored = plan.log_cursor.as_deref().map(LogCursor::parse);
    let mut follower = LogFollower {
        path,
        cursor: stored,
        plan,
        tail,
        file: None,
        told: None,
    };

    loop {
        let masker = hub.secrets().masker();
        let look = move || (follower.look(&masker), follower);

        // It fails only as the supervisor ends.
        let Ok((news, returned)) = spawn_blocking(look).await else {
            return;
        };
        follower = returned;

        match news {
            Some(news) => {
                let place = places.take().await;
                hub.send(HubMessage::LogRead(follower.plan.input(news), place));
            }
            None => sleep(LOOK_INTERVAL).await,
        }
    }
}

/// How far a log has been read, and which writing of it that was. It is stored with a space between them.
struct LogCursor {
    in_file: String,
    version: Option<LogVersion>,
}

impl LogCursor {
    fn parse(text: &str) -> Self {
        let (in_file, version) = text.split_once(' ').unwrap_or((text, ""));

        Self {
            in_file: in_file.to_owned(),
            version: LogVersion::parse(version),
        }
    }

    fn to_text(&self) -> String {
        match self.version {
            Some(version) => format!("{} {version}", self.in_file),
            None => self.in_file.clone(),
        }
    }
}

struct LogFollower {
    path: PathBuf,
    /// `None` for a log that has never been read.
    cursor: Option<LogCursor>,
    plan: FileWatchPlan,
    tail: TailWriter,
    /// `None` until it could be opened.
    file: Option<FollowedFile>,
    /// The cursor or the fault of which the engine was last told.
    told: Option<Result<String, FileFault>>,
}

impl LogFollower {
    /// Reads what is new. Returns `None` if there is nothing to tell.
    fn look(&mut self, masker: &Masker) -> Option<FileNews> {
        let read = self.read(masker).map_err(|error| probe::file_fault(&error));

        let standing = match &read {
            Ok(stretch) => Ok(stretch.cursor.clone()),
            Err(fault) => Err(fault.clone()),
        };
        let has_lines = read.as_ref().is_ok_and(|it| !it.entries.is_empty());
        if !has_lines && self.told.as_ref() == Some(&standing) {
            return None;
        }
        self.told = Some(standing);

        match read {
            Ok(stretch) => Some(FileNews::LogRead(stretch)),
            Err(fault) => Some(FileNews::LogFailed(fault)),
        }
    }

    fn read(&mut self, masker: &Masker) -> io::Result<LogStretch> {
        let last_version = self.cursor.as_ref().and_then(|cursor| cursor.version);
        let is_rewritten = last_version.is_some_and(|it| it.is_rewritten(&self.path, os::now()));

        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(self.open()?),
        };

        let mut text = read_new_lines(file, masker)?;
        let is_same_text_again = text.is_empty() && is_rewritten;
        if is_same_text_again {
            file.rewind()?;
            text = read_new_lines(file, masker)?;
        }

        let cursor = self.cursor.insert(LogCursor {
            in_file: file.cursor(),
            version: LogVersion::at(&self.path),
        });

        if !text.is_empty() {
            self.tail.push(text.as_bytes());
        }

        let now = os::now();
        let written_at = probe::written_at(&self.path).map_or(now, |at| at.min(now));

        let cwd = &self.plan.spec.settings.cwd;
        let mut scan = LogScan::new(cwd, &self.plan.config, masker, written_at);
        for line in text.lines() {
            scan.add(line);
        }
        if is_same_text_again {
            scan.keep_errors_only_of_a_crash();
        }

        Ok(LogStretch {
            entries: scan.finish(),
            cursor: cursor.to_text(),
        })
    }

    fn open(&self) -> io::Result<FollowedFile> {
        let longest_line = self.plan.spec.settings.max_frame;

        match &self.cursor {
            Some(cursor) => FollowedFile::open(&self.path, Some(&cursor.in_file), longest_line),
            None => FollowedFile::open_near_end(&self.path, limits::LOG_BACKLOG, longest_line),
        }
    }
}

/// Returns the lines that a file has gained, up to about a backlog's worth.
fn read_new_lines(file: &mut FollowedFile, masker: &Masker) -> io::Result<String> {
    let mut text = String::new();

    while text.len() as u64 <= limits::LOG_BACKLOG {
        match file.read(&mut |frame| append(frame, &mut text, masker)) {
            Ok(FileRead::Advanced) => {}
            Err(error) if text.is_empty() => return Err(error),
            // The next look meets the same error.
            Ok(FileRead::CaughtUp) | Err(_) => break,
        }
    }

    Ok(text)
}

fn append(frame: Frame<'_>, text: &mut String, masker: &Masker) {
    match frame {
        Frame::Whole(line) => text.push_str(&String::from_utf8_lossy(line)),
        Frame::Oversized(start) => {
            // The cut may have left part of a secret.
            let missing = Missing {
                start: false,
                end: true,
            };
            text.push_str(&masker.tail_line(start, missing));
        }
    }

    text.push('\n');
}
