//! One agent's folder under `changes/` in the state folder. One thread of one process uses it at a time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::error::LookError;
use super::journal::{Journal, JournalStep};
use super::ledger::LookLedger;
use super::vault::Vault;
use crate::model::words;
use crate::os;

const FOLDER: &str = "changes";
const LEDGER_FILE: &str = "ledger.json";

const LOCK_PATIENCE: Duration = Duration::from_secs(60);
const LOCK_POLL: Duration = Duration::from_millis(20);

const NAME_HASH_BYTES: usize = 12;
/// The unit of `st_blocks`.
const BLOCK_BYTES: u64 = 512;

pub struct Archive {
    folder: PathBuf,
    lock: File,
}

impl Archive {
    pub fn folder_of(state: &Path, agent: &str) -> PathBuf {
        state.join(FOLDER).join(file_name_for(agent))
    }

    /// Returns the folder of every archive.
    pub fn all(state: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(state.join(FOLDER)).into_iter().flatten();
        let paths = entries.flatten().map(|entry| entry.path());

        paths.filter(|path| path.is_dir()).collect()
    }

    /// Opens an agent's archive, and makes it if need be. It waits a while for another user to finish.
    pub fn open(state: &Path, agent: &str) -> Result<Self, LookError> {
        let folder = Self::folder_of(state, agent);
        let deadline = Instant::now() + LOCK_PATIENCE;

        // A state folder that has been removed is not made again.
        state.metadata()?;

        // An agent that commits everything must not commit this, should the state folder be in its repository.
        let ignore_file = state.join(FOLDER).join(".gitignore");
        if !ignore_file.metadata().is_ok_and(|it| it.len() > 0) {
            os::private_dir(&state.join(FOLDER))?;
            fs::write(ignore_file, "*\n")?;
        }

        while Instant::now() < deadline {
            os::private_dir(&folder)?;

            if let Some(archive) = Self::open_if_free(&folder)? {
                return Ok(archive);
            }
            thread::sleep(LOCK_POLL);
        }

        Err(LookError::Locked)
    }

    /// Opens an agent's archive, if it has one.
    pub fn open_existing(state: &Path, agent: &str) -> Result<Option<Self>, LookError> {
        if !Self::folder_of(state, agent).exists() {
            return Ok(None);
        }

        Self::open(state, agent).map(Some)
    }

    pub fn open_if_free(folder: &Path) -> io::Result<Option<Self>> {
        let lock = os::try_lock(&folder.join("lock"))?;

        Ok(lock.map(|lock| Self {
            folder: folder.to_owned(),
            lock,
        }))
    }

    pub fn vault(&self) -> Vault {
        Vault::at(self.folder.join("vault.git"))
    }

    pub fn journal(&self) -> Journal {
        Journal::at(self.folder.join("journal.jsonl"))
    }

    /// Returns what a run has changed since the last look, as `diff` last found it. The next look takes its place.
    pub fn preview(&self) -> Journal {
        Journal::at(self.folder.join("preview.jsonl"))
    }

    /// Returns the steps of the journal, and then those of the preview.
    pub fn steps(&self) -> io::Result<impl Iterator<Item = JournalStep> + use<>> {
        Ok(self.journal().steps()?.chain(self.preview().steps()?))
    }

    /// Returns the ledger. Without one that can be read, the next look is a first one.
    pub fn ledger(&self) -> LookLedger {
        let json = fs::read(self.folder.join(LEDGER_FILE)).unwrap_or_default();

        serde_json::from_slice(&json).unwrap_or_default()
    }

    pub fn save(&self, ledger: &LookLedger) -> io::Result<()> {
        let mut draft = NamedTempFile::new_in(&self.folder)?;
        draft.write_all(&serde_json::to_vec(ledger)?)?;

        draft.persist(self.folder.join(LEDGER_FILE))?;
        Ok(())
    }

    /// Drops every snapshot and step, and notes in the ledger up to when they went.
    pub fn empty(&self, ledger: &mut LookLedger) -> io::Result<()> {
        for step in self.steps()? {
            ledger.pruned_until = Some(step.at);
            ledger.pruned_run = Some(step.run);
        }

        ledger.sites.retain(|_, site| site.checkouts.is_empty());
        ledger.packed_bytes = 0;
        self.save(ledger)?;

        self.journal().clear()?;
        self.preview().clear()?;
        self.vault().remove()
    }

    pub fn remove(self) -> io::Result<()> {
        fs::remove_dir_all(&self.folder)
    }

    pub fn bytes(&self) -> u64 {
        bytes_on_disk(&self.folder)
    }
}

impl Drop for Archive {
    /// Closing the file is not enough: a child that another thread has just forked holds it open too.
    fn drop(&mut self) {
        let _ = self.lock.unlock();
    }
}

/// Returns a name that any file system takes, and that no other text gives.
pub fn file_name_for(text: &str) -> String {
    let hash = Sha256::digest(text.as_bytes());

    words::hex(&hash[..NAME_HASH_BYTES])
}

pub fn bytes_on_disk(path: &Path) -> u64 {
    let Ok(metadata) = fs::symlink_metadata(path) else {
        return 0;
    };
    let mut bytes = metadata.blocks() * BLOCK_BYTES;

    if metadata.is_dir() {
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            bytes += bytes_on_disk(&entry.path());
        }
    }

    bytes
}
