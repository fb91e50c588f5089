//! Every program's logs, each taken from the index or else read.

use std::cmp::Reverse;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::found_log::FoundLog;
use super::index;
use super::parallel::{in_parallel, map_in_parallel};
use super::summary::LogSummary;
use crate::probe::{LogListing, ProgramFolders};
use crate::text::Masker;

/// The logs of all programs, and what went wrong in getting them.
#[derive(Default)]
pub struct LogCollection {
    pub(super) logs: Vec<SummarisedLog>,
    /// The files and folders that could not be read, or not to their end.
    pub(super) unreadable: Vec<(PathBuf, io::Error)>,
    pub(super) index_fault: Option<io::Error>,
}

pub struct SummarisedLog {
    pub file: FoundLog,
    pub summary: LogSummary,
    origin: SummaryOrigin,
}

#[derive(Clone, Copy, PartialEq)]
enum SummaryOrigin {
    Index,
    File,
    /// The file, which is read each time: the reading failed, or its summary holds a secret.
    UnindexableFile,
}

impl LogCollection {
    /// Gets the logs in these folders, and brings the index in the `state` folder up to date.
    ///
    /// `on_progress` is told how many bytes have been read, and of how many.
    pub fn gather(
        folders: &[ProgramFolders],
        state: &Path,
        masker: &Masker,
        on_progress: impl Fn(u64, u64) + Sync,
    ) -> Self {
        let mut collection = Self::default();
        let mut unread = Vec::new();

        let (mut indexed, found) = in_parallel(|| index::load(state), || collection.find(folders));

        for file in found {
            match indexed.remove(&file.stamp) {
                Some(summary) => collection.add(file, summary, SummaryOrigin::Index),
                None => unread.push(file),
            }
        }

        collection.read(unread, masker, on_progress);

        let has_stale_summaries = !indexed.is_empty();
        if has_stale_summaries || collection.has_new_summaries() {
            collection.index_fault = collection.save_index(state).err();
        }

        collection
    }

    pub fn is_empty(&self) -> bool {
        self.logs.is_empty()
    }

    fn find(&mut self, folders: &[ProgramFolders]) -> Vec<FoundLog> {
        let mut found = Vec::new();

        for program in folders {
            let LogListing { files, unlisted } = program.list_logs();
            self.unreadable.extend(unlisted);

            for path in files {
                match path.metadata() {
                    Ok(metadata) => found.push(FoundLog::new(program.store, path, &metadata)),
                    Err(error) => self.note_unreadable(&path, error),
                }
            }
        }

        found
    }

    fn read(
        &mut self,
        mut files: Vec<FoundLog>,
        masker: &Masker,
        on_progress: impl Fn(u64, u64) + Sync,
    ) {
        // With the largest first, the threads finish together.
        files.sort_by_key(|file| Reverse(file.size));

        let total = files.iter().map(|it| it.size).fold(0, u64::saturating_add);
        let done = AtomicU64::new(0);
        let advance = |bytes| {
            done.fetch_add(bytes, Ordering::Relaxed);
            on_progress(done.load(Ordering::Relaxed), total);
        };

        let readings = map_in_parallel(&files, |file| LogSummary::read(file, advance));

        for (file, (summary, ending)) in files.into_iter().zip(readings) {
            let has_secret = summary.names().any(|name| masker.mask(name) != name);

            let origin = if ending.is_err() || has_secret {
                SummaryOrigin::UnindexableFile
            } else {
                SummaryOrigin::File
            };

            if let Err(error) = ending {
                self.note_unreadable(&file.path, error);
            }
            self.add(file, summary, origin);
        }
    }

    fn add(&mut self, file: FoundLog, summary: LogSummary, origin: SummaryOrigin) {
        self.logs.push(SummarisedLog {
            file,
            summary,
            origin,
        });
    }

    /// A log that has gone since it was listed is no fault, as programs delete their old ones.
    fn note_unreadable(&mut self, path: &Path, error: io::Error) {
        if error.kind() != ErrorKind::NotFound {
            self.unreadable.push((path.to_owned(), error));
        }
    }

    fn has_new_summaries(&self) -> bool {
        self.logs.iter().any(|it| it.origin == SummaryOrigin::File)
    }

    fn save_index(&self, state: &Path) -> io::Result<()> {
        let entries = self
            .logs
            .iter()
            .filter(|log| log.origin != SummaryOrigin::UnindexableFile)
            .map(|log| (log.file.stamp, &log.summary));

        index::save(state, entries)
    }
}
