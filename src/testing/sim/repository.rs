//! A repository, as the probe tells of it.

use std::mem;

use crate::model::{GitChange, MeasuredChange, Worth};

/// What has changed since the last look.
#[derive(Default)]
pub struct SimulatedRepository {
    unseen: GitChange,
    /// A file that has grown at every look.
    growing_log: Option<String>,
}

impl SimulatedRepository {
    pub fn commit(&mut self, files: &[&str], worth: Worth) {
        self.unseen.commits += 1;
        self.change(Some("1a2b3c4".into()), files, worth);
    }

    /// Changes a file, and does not commit it.
    pub fn edit(&mut self, file: &str, worth: Worth) {
        self.change(None, &[file], worth);
    }

    pub fn keep_writing_to(&mut self, log: &str) {
        self.growing_log = Some(log.to_owned());
    }

    pub(super) fn look(&mut self) -> GitChange {
        if let Some(log) = self.growing_log.clone() {
            self.edit(&log, Worth::Nothing);
        }

        mem::take(&mut self.unseen)
    }

    fn change(&mut self, commit: Option<String>, files: &[&str], worth: Worth) {
        let files: Vec<String> = files.iter().map(ToString::to_string).collect();

        self.unseen.files.extend(files.clone());
        self.unseen.changes.push(MeasuredChange {
            commit,
            files,
            worth,
        });
    }
}
