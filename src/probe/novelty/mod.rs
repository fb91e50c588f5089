//! Tells a change that brings something new from one that only repeats. docs/progress.md gives the rule.

mod file;
mod genre;
mod memory;
mod recent_prose;
mod sequences;
#[cfg(test)]
mod tests;
mod touches;

use self::file::{ChangedFile, FileWorth};
use self::memory::Memory;
use self::recent_prose::RecentProse;
use self::touches::Touches;
use super::git::Patch;
use crate::config::{ProgressFiles, Ruling};
use crate::model::{MeasuredChange, Worth, limits, words};

/// What one agent has written and touched lately, within a bound.
pub struct Novelty {
    progress: ProgressFiles,
    /// The agent's folder, from the repository's root. It is empty, or ends in a slash.
    folder: String,
    memory: Memory,
    touches: Touches,
    recent_prose: RecentProse,
}

impl Novelty {
    /// How many commits are learned before the first change is measured.
    pub const WARM_UP_COMMITS: usize = 50;

    /// `folder` is the agent's, as `git rev-parse --show-prefix` prints it.
    pub fn new(progress: &ProgressFiles, folder: &str) -> Self {
        Self {
            progress: progress.clone(),
            folder: folder.to_owned(),
            memory: Memory::default(),
            touches: Touches::default(),
            recent_prose: RecentProse::default(),
        }
    }

    /// Takes up a `progress` setting that may have been edited.
    pub fn set_progress(&mut self, progress: &ProgressFiles) {
        self.progress.clone_from(progress);
    }

    /// Remembers a change that was made before the agent was watched.
    pub fn learn(&mut self, patch: &Patch) {
        self.measure(patch);

        // It was given no credit, so there is none to take back.
        self.recent_prose = RecentProse::default();
    }

    /// Returns what a change is worth, or `None` if that rests on files that cannot be read.
    pub fn measure(&mut self, patch: &Patch) -> Option<MeasuredChange> {
        let files: Vec<ChangedFile> = patch.files.iter().map(ChangedFile::read).collect();

        for file in &files {
            self.memory.learn_what_was_there(file);
        }

        let taken_back = self.recent_prose.follow(&files);

        let mut worths = Vec::new();
        for file in &files {
            worths.push(self.judge(file));
            self.memory.learn_what_is_there(file);
        }

        self.touches.record(&files);
        self.recent_prose.record(&files, &worths);

        let worth = if worths.iter().any(FileWorth::is_new) {
            Worth::New
        } else if taken_back > 0 {
            Worth::TakesBack(taken_back)
        } else if patch.unlisted_files > 0 || may_hide_work(&files, &worths) {
            return None;
        } else {
            Worth::Nothing
        };

        Some(describe(patch, worth))
    }

    /// The operator's word on a file comes before our guess.
    fn judge(&self, file: &ChangedFile) -> FileWorth {
        let path = file.path();
        let path_in_folder = path.strip_prefix(&self.folder).unwrap_or(path);

        match self.progress.ruling(path_in_folder) {
            Some(Ruling::Count) => return FileWorth::Product,
            Some(Ruling::Ignore) => return FileWorth::Nothing,
            None => {}
        }

        match file.guess_worth(&self.memory, &self.touches.of(file)) {
            FileWorth::Prose(size) if self.recent_prose.is_wary() => FileWorth::Doubted(size),
            worth => worth,
        }
    }
}

/// Whether files that cannot be read may hold new work. A huge log beside a stale status does not.
fn may_hide_work(files: &[ChangedFile], worths: &[FileWorth]) -> bool {
    let has_read_any = worths.iter().any(|worth| *worth != FileWorth::Unreadable);
    let mut judged = files.iter().zip(worths);

    judged.any(|(file, worth)| *worth == FileWorth::Unreadable && (file.is_code() || !has_read_any))
}

fn describe(patch: &Patch, worth: Worth) -> MeasuredChange {
    let named = patch.files.iter().take(limits::FILES_PER_CHANGE);
    let paths = named.map(|file| words::clip(&file.path, limits::NAME));

    MeasuredChange {
        commit: patch.commit.as_ref().map(|commit| commit.id.to_string()),
        files: paths.collect(),
        worth,
    }
}
