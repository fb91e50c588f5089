//! Which replies are added up.

use std::collections::BTreeMap;

use crate::model::{SessionId, Time};
use crate::protocol::LogIdentity;

/// The sessions that our own agents have had, and when they last did.
pub type SupervisedSessions = BTreeMap<SessionId, Time>;

/// The default is every reply.
#[derive(Default)]
pub struct UsageScope {
    pub since: Option<Time>,
    /// What was spent in these until then is left out, since those agents were billed for it.
    pub supervised: SupervisedSessions,
}

impl UsageScope {
    pub fn since(since: Option<Time>) -> Self {
        Self {
            since,
            ..Self::default()
        }
    }

    /// The time from which a log's replies count, unless they all do.
    pub(super) fn start_for(&self, log: &LogIdentity) -> Option<Time> {
        let session = if log.is_sub_agent {
            &log.parent
        } else {
            &log.session
        };
        let supervised_until = session.as_ref().and_then(|it| self.supervised.get(it));

        self.since.max(supervised_until.copied())
    }
}
