//! Has the system say when the programs' folders change, so that nothing is polled.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::reports::Stir;
use crate::os::FileId;

/// A watch on folders that may come and go.
pub struct FolderWatch {
    wanted: Vec<PathBuf>,
    stirs: Sender<Stir>,
    watcher: Option<RecommendedWatcher>,
    /// The folders that the watcher was given.
    watched: BTreeMap<PathBuf, WatchedFolder>,
}

#[derive(Clone, Copy, PartialEq)]
struct WatchedFolder {
    id: FileId,
    mode: RecursiveMode,
}

impl FolderWatch {
    pub fn new(wanted: Vec<PathBuf>, stirs: Sender<Stir>) -> Self {
        Self {
            wanted,
            stirs,
            watcher: None,
            watched: BTreeMap::new(),
        }
    }

    /// Watches each folder, or until it exists the nearest one above it. Returns whether the watch is
    /// new, and so has missed whatever came before.
    pub fn renew(&mut self) -> notify::Result<bool> {
        let folders = self.present_folders();
        if self.watcher.is_some() && folders == self.watched {
            return Ok(false);
        }

        self.watcher = None;
        let mut watcher = self.new_watcher()?;
        for (path, folder) in &folders {
            watcher.watch(path, folder.mode)?;
        }

        self.watcher = Some(watcher);
        self.watched = folders;

        Ok(true)
    }

    fn present_folders(&self) -> BTreeMap<PathBuf, WatchedFolder> {
        let mut folders = BTreeMap::new();

        for wanted in &self.wanted {
            let Some((path, id)) = wanted.ancestors().find_map(as_folder) else {
                continue;
            };

            let mode = RecursiveMode::NonRecursive;
            let folder = folders
                .entry(path.to_owned())
                .or_insert(WatchedFolder { id, mode });

            if path == wanted {
                folder.mode = RecursiveMode::Recursive;
            }
        }

        folders
    }

    fn new_watcher(&self) -> notify::Result<RecommendedWatcher> {
        let wanted = self.wanted.clone();
        let stirs = self.stirs.clone();

        let pass_on = move |event: notify::Result<Event>| {
            let paths = match event {
                Ok(event) if !event.need_rescan() => event.paths,
                Ok(_) | Err(_) => {
                    let _ = stirs.send(Stir::Missed);
                    return;
                }
            };

            for path in paths {
                let bears_on = |it: &PathBuf| path.starts_with(it) || it.starts_with(&path);

                if wanted.iter().any(bears_on) {
                    let _ = stirs.send(Stir::Changed(path));
                }
            }
        };

        // Our own reading must not wake us.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);

        RecommendedWatcher::new(pass_on, config)
    }
}

fn as_folder(path: &Path) -> Option<(&Path, FileId)> {
    let metadata = path.metadata().ok().filter(|it| it.is_dir())?;

    Some((path, FileId::from(&metadata)))
}
