//! The changes that an agent's runs made, one JSON line for each checkout at each look.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::delta::FileDelta;
use crate::model::{RunId, Time};

/// Where a change was made.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkPlace {
    /// The checkout that the agent's folder is in.
    Own,
    /// Another worktree of its repository, by its root.
    Worktree(String),
    /// A branch that was checked out only between two looks.
    Branch(String),
}

/// What one run changed in one place between two looks. With no files, it says that the run's end was seen.
#[derive(Clone, Serialize, Deserialize)]
pub struct JournalStep {
    pub at: Time,
    pub run: RunId,
    /// The root of the agent's own checkout.
    pub root: String,
    pub place: WorkPlace,
    /// The places whose work this step merged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub merged: Vec<WorkPlace>,
    /// The vault has the content of each, masked.
    pub files: Vec<DatedDelta>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DatedDelta {
    pub at: Time,
    pub delta: FileDelta,
    /// If a switch of branch made this change, the branch that keeps the old version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_on: Option<String>,
}

/// A file of steps, oldest first.
pub struct Journal {
    path: PathBuf,
}

impl Journal {
    pub fn at(path: PathBuf) -> Self {
        Self { path }
    }

    /// Reads the steps one by one. A line that a crash cut short is passed over.
    pub fn steps(&self) -> io::Result<impl Iterator<Item = JournalStep> + use<>> {
        let file = match File::open(&self.path) {
            Ok(file) => Some(file),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };

        let lines = file
            .into_iter()
            .flat_map(|file| BufReader::new(file).split(b'\n'));
        let lines = lines.map_while(Result::ok);

        Ok(lines.filter_map(|line| serde_json::from_slice(&line).ok()))
    }

    pub fn append(&self, steps: Vec<JournalStep>) -> io::Result<()> {
        if steps.is_empty() {
            return Ok(());
        }

        let file = File::options().create(true).append(true).open(&self.path)?;
        write_steps(&file, steps)
    }

    pub fn replace(&self, steps: impl IntoIterator<Item = JournalStep>) -> io::Result<()> {
        let draft = NamedTempFile::new_in(self.path.with_file_name(""))?;
        write_steps(draft.as_file(), steps)?;

        draft.persist(&self.path)?;
        Ok(())
    }

    pub fn clear(&self) -> io::Result<()> {
        if self.path.exists() {
            fs::remove_file(&self.path)?;
        }

        Ok(())
    }
}

/// Each line begins with its line break, so that one which was cut short spoils no other.
fn write_steps(file: &File, steps: impl IntoIterator<Item = JournalStep>) -> io::Result<()> {
    let mut writer = BufWriter::new(file);

    for step in steps {
        writer.write_all(b"\n")?;
        serde_json::to_writer(&mut writer, &step)?;
    }

    writer.flush()
}
