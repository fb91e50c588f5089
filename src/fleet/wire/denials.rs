//! What the server's permissions have denied.
//!
//! The server tells of that apart from any reply, so the request itself only times out.

use async_nats::{Event, ServerError};
use tokio::sync::watch;

use crate::model::{Problem, words};

/// How the server's error begins. It has no code.
const VIOLATION: &str = "Permissions Violation";
/// Of the error, which quotes a subject, this many bytes are shown.
const SHOWN_BYTES: usize = 200;

/// The first denial on the present connection. Later ones tend to follow from it.
#[derive(Clone, Default)]
pub struct Denials {
    first: watch::Sender<Option<String>>,
}

impl Denials {
    pub(super) fn hear(&self, event: Event) {
        if event == Event::Disconnected {
            self.first.send_replace(None);
        }

        if let Event::ServerError(ServerError::Other(error)) = event
            && error.contains(VIOLATION)
        {
            self.first.send_modify(|first| {
                first.get_or_insert_with(|| words::line(&error, SHOWN_BYTES));
            });
        }
    }

    /// Returns the denial and its remedy, if there has been one.
    pub fn describe(&self) -> Option<String> {
        let error = self.first.borrow().clone()?;

        Some(format!(
            "the fleet's server said: {error}; grant that to this login, and start dogwatch again"
        ))
    }

    /// Returns a problem with the denial as its help, if there has been one.
    pub fn explain(&self, problem: Problem) -> Problem {
        match self.describe() {
            Some(denial) => problem.with_help(denial),
            None => problem,
        }
    }
}
