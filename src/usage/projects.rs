//! Which project each log belongs to.

use std::collections::HashMap;

use super::collection::SummarisedLog;
use crate::probe::gemini_project_of;
use crate::protocol::SessionStore;

/// The folder in which each session began.
pub struct Projects<'a> {
    by_session: HashMap<&'a str, &'a str>,
}

impl<'a> Projects<'a> {
    pub fn of(logs: &'a [SummarisedLog]) -> Self {
        let folder_of = |log: &'a SummarisedLog| {
            let identity = &log.summary.identity;

            Some((identity.session.as_deref()?, identity.cwd.as_deref()?))
        };

        // Of two logs of one session, the same one must win whichever came from the index.
        let mut folders: Vec<_> = logs.iter().filter_map(folder_of).collect();
        folders.sort_unstable();

        Self {
            by_session: folders.into_iter().collect(),
        }
    }

    /// A sub-agent works for its parent's project, wherever it was started.
    pub fn of_log(&self, log: &SummarisedLog) -> Option<String> {
        let identity = &log.summary.identity;

        if log.file.store == SessionStore::Gemini {
            return gemini_project_of(&log.file.path);
        }

        if identity.is_sub_agent
            && let Some(parent) = identity.parent.as_deref()
            && let Some(folder) = self.by_session.get(parent)
        {
            return Some((*folder).to_owned());
        }

        identity.cwd.clone()
    }
}
