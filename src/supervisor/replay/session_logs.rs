//! Which of the agent programs' own logs a path stands for.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::model::{SessionId, limits, words};
use crate::os;
use crate::probe::{OwnedLog, list_logs, store_of};
use crate::protocol::SessionStore;

/// Logs that are to be replayed together, in the order in which they began.
#[derive(Default)]
pub struct SessionLogs {
    logs: Vec<OwnedLog>,
    /// The files that are named as logs are, and are in no format that we know.
    unknown: Vec<PathBuf>,
    unreadable: Vec<(PathBuf, io::Error)>,
}

impl SessionLogs {
    /// Returns the logs under a folder, if it has any and is not the top of a repository.
    pub fn in_folder(folder: &Path) -> Option<Self> {
        if folder.join(".git").exists() || folder.join("HEAD").is_file() {
            return None;
        }

        let mut found = Self::default();
        found.add_folder(folder);

        if found.logs.is_empty() {
            None
        } else {
            Some(found)
        }
    }

    /// Returns a log that `store`'s program wrote, and those in the folder that is named after its session.
    pub fn of_file(path: &Path, store: SessionStore) -> io::Result<Self> {
        let mut found = Self::default();

        if let Some(log) = OwnedLog::read(path, store)? {
            let sub_agents = path.with_file_name(log.session.as_str());
            let is_beside_it = sub_agents.parent() == path.parent();

            found.logs.push(log);
            if is_beside_it && sub_agents.is_dir() {
                found.add_folder(&sub_agents);
            }
        }

        Ok(found)
    }

    /// Returns each log with the session that it is part of, however deep a sub-agent's it is.
    pub fn into_logs(self) -> Vec<(SessionId, OwnedLog)> {
        let parent_of = |log: &OwnedLog| Some((log.session.clone(), log.parent()?.clone()));
        let parents: BTreeMap<SessionId, SessionId> =
            self.logs.iter().filter_map(parent_of).collect();

        let with_session = |log: OwnedLog| {
            // The count ends a circle.
            let ancestors = std::iter::successors(Some(&log.session), |it| parents.get(*it));
            let session = ancestors.take(parents.len() + 1).last();

            (session.unwrap_or(&log.session).clone(), log)
        };

        self.logs.into_iter().map(with_session).collect()
    }

    /// Says what was left out.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();

        if let Some(first) = self.unknown.first() {
            warnings.push(format!(
                "left out {} in a format that dogwatch does not know, such as {}",
                words::count(self.unknown.len(), "file"),
                first.display()
            ));
        }
        if let Some((first, error)) = self.unreadable.first() {
            warnings.push(format!(
                "left out {} that could not be read, such as {}: {error}",
                words::count(self.unreadable.len(), "path"),
                first.display()
            ));
        }

        let sessions = self.logs.iter().filter(|log| log.parent().is_none());
        if sessions.count() > limits::AGENTS {
            let most = limits::AGENTS;
            warnings.push(format!("only the latest {most} sessions stay on the list"));
        }

        warnings
    }

    fn add_folder(&mut self, folder: &Path) {
        let listing = list_logs(folder);
        self.unreadable.extend(listing.unlisted);

        for path in listing.files {
            if let Err(error) = self.add(&path) {
                self.unreadable.push((path, error));
            }
        }

        self.logs.sort_by_key(|log| log.began_at);
    }

    fn add(&mut self, path: &Path) -> io::Result<()> {
        match store_of(os::open_regular(path)?, path)? {
            Some(store) => self.logs.extend(OwnedLog::read(path, store)?),
            None if path.metadata()?.len() == 0 => {}
            None => self.unknown.push(path.to_owned()),
        }

        Ok(())
    }
}
