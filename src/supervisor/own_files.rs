//! Notices when the supervisor's own files go from under it, and makes them again.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::connections::Socket;
use super::driver::Driver;
use super::folder_lock::{FolderLock, Renewal};
use super::storage::Storage;
use crate::model::{Problem, WarningTopic};
use crate::os;

/// The files are looked for this often while the supervisor is awake, and after any change to the folder.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// How long a loss is left alone. Whoever removes the whole folder does it one file at a time.
const SETTLING_TIME: Duration = Duration::from_millis(500);

/// The supervisor's hold on its state folder: the locks and the socket.
pub struct OwnFiles {
    lock: FolderLock,
    socket: Socket,
    standing: FilesState,
}

enum FilesState {
    Whole {
        seen_at: Instant,
    },
    /// They are to be looked for at this time, whether or not anything else is due.
    Doubted {
        look_at: Instant,
    },
    Missing {
        until: Instant,
    },
    /// The folder was removed or taken, and the supervisor is stopping.
    FolderLost,
}

/// What came of minding the files.
#[derive(PartialEq)]
pub enum FilesNews {
    Nothing,
    /// Some were missing, and are back. Commands may have spooled their events meanwhile.
    Restored,
}

impl OwnFiles {
    pub fn new(lock: FolderLock, socket: Socket) -> Self {
        let seen_at = Instant::now();

        Self {
            lock,
            socket,
            standing: FilesState::Whole { seen_at },
        }
    }

    /// Has the files looked for at once, since their folder has changed.
    pub fn look_soon(&mut self) {
        if let FilesState::Whole { .. } = self.standing {
            self.standing = FilesState::Doubted {
                look_at: Instant::now(),
            };
        }
    }

    /// Returns when a doubt or a loss is next to be dealt with.
    pub fn deadline(&self) -> Option<Instant> {
        match self.standing {
            FilesState::Doubted { look_at } => Some(look_at),
            FilesState::Missing { until } => Some(until),
            FilesState::Whole { .. } | FilesState::FolderLost => None,
        }
    }

    /// Returns whether the state folder's path still leads to the one that this supervisor took.
    pub fn has_folder(&self) -> bool {
        !matches!(self.standing, FilesState::FolderLost) && self.lock.is_folder_in_place()
    }

    /// Looks for the files, and deals with a loss, if either is due.
    pub fn mind(&mut self, storage: &mut Storage, driver: &mut Driver) -> FilesNews {
        if let FilesState::Whole { seen_at } = self.standing
            && seen_at.elapsed() >= LOOK_INTERVAL
        {
            self.look_soon();
        }

        match self.standing {
            FilesState::Doubted { look_at } if look_at <= Instant::now() => {
                self.look(storage, driver);
                FilesNews::Nothing
            }
            FilesState::Missing { until } if until <= Instant::now() => {
                self.recover(storage, driver)
            }
            FilesState::Whole { .. }
            | FilesState::Doubted { .. }
            | FilesState::Missing { .. }
            | FilesState::FolderLost => FilesNews::Nothing,
        }
    }

    /// Puts a lost store back at once, for the last commit.
    pub fn save_store(&mut self, storage: &mut Storage, driver: &mut Driver) {
        if self.has_folder() && !storage.store().is_in_place() {
            self.recover(storage, driver);
        }
    }

    /// Returns why the supervisor stopped by itself, if it did.
    pub fn reason_to_stop(&self) -> Option<Problem> {
        if !matches!(self.standing, FilesState::FolderLost) {
            return None;
        }

        let what =
            "the state folder was removed or taken over, so the supervisor has stopped its agents";
        Some(Problem::new(what).with_help("`dogwatch up` starts again with what is there"))
    }

    /// Closes the store, gives up the folder, and lets the last replies be written.
    pub fn give_up(self, storage: Storage) {
        // The next supervisor may start as soon as the lock is free, so that goes last.
        self.socket.unlink();
        drop(storage);
        drop(self.lock);

        self.socket.drain();
    }

    fn look(&mut self, storage: &mut Storage, driver: &mut Driver) {
        let is_store_in_place = storage.store().is_in_place();
        let is_whole = is_store_in_place
            && self.lock.is_folder_in_place()
            && self.lock.is_file_in_place()
            && self.socket.is_in_place()
            && os::is_log_in_place();

        if is_whole {
            self.standing = FilesState::Whole {
                seen_at: Instant::now(),
            };
            return;
        }

        self.standing = FilesState::Missing {
            until: Instant::now() + SETTLING_TIME,
        };

        if !is_store_in_place {
            // It fails, and so the operator is notified while there is still a supervisor to do it.
            let _ = storage.check_writable(driver);
        }
    }

    /// Makes the missing files again or, if the folder is no longer ours, stops.
    fn recover(&mut self, storage: &mut Storage, driver: &mut Driver) -> FilesNews {
        if !self.lock.is_folder_in_place() || self.lock.renew_file() == Renewal::Taken {
            tracing::error!("the state folder was removed or taken over");
            self.standing = FilesState::FolderLost;
            driver.shut_down();

            return FilesNews::Nothing;
        }

        // Whatever cannot be made again now is tried again after that look.
        self.standing = FilesState::Doubted {
            look_at: Instant::now() + LOOK_INTERVAL,
        };

        if let Err(error) = self.restore(storage, driver) {
            let text = format!("a file has gone from the state folder, and {error:#}");
            driver.warn(WarningTopic::StateFolder, text);
        }

        FilesNews::Restored
    }

    fn restore(&mut self, storage: &mut Storage, driver: &mut Driver) -> Result<()> {
        if !os::is_log_in_place() {
            // Without a log there is nowhere to say so, and the rest matters more.
            let _ = os::reopen_log();
        }

        if !self.socket.is_in_place() {
            self.socket
                .listen_again()
                .context("the socket cannot be opened again")?;
            tracing::warn!("the socket had gone, and was opened again");
        }

        if !storage.store().is_in_place() {
            let aside = storage
                .write_again(driver)
                .context("the store cannot be written again")?;
            tracing::warn!("the store's files had gone, and were written again");

            if let Some(aside) = aside {
                let text = format!(
                    "another store was put in the running supervisor's place, and has been moved to {}; \
                     run `dogwatch down` before you replace it",
                    aside.display()
                );
                driver.warn(WarningTopic::StateFolder, text);

                return Ok(());
            }
        }

        driver.clear_warning(WarningTopic::StateFolder);
        Ok(())
    }
}
