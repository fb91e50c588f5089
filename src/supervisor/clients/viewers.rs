//! Consoles that follow a view.
//!
//! The first change after a quiet spell goes at once, and a burst is capped.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::api::{Query, View};
use crate::present::{self, Viewer};
use crate::supervisor::caller::{Caller, ClientId, FRAME_INTERVAL};
use crate::supervisor::driver::{Driver, Revision};

const SECONDS_PER_MINUTE: i64 = 60;

#[derive(Default)]
pub struct Viewers {
    followers: BTreeMap<ClientId, Follower>,
    /// The state of the engine that every follower has been shown.
    shown: Option<Revision>,
    /// No view goes before this.
    resting_until: Option<Instant>,
}

struct Follower {
    caller: Caller,
    query: Query,
    viewer: Viewer,
    last_sent: Option<View>,
}

impl Viewers {
    /// Has a caller follow `query`, in place of the one that it followed.
    pub fn follow(&mut self, caller: Caller, query: Query) {
        let id = caller.id();
        let viewer = match self.followers.remove(&id) {
            Some(follower) => follower.viewer,
            None => Viewer::default(),
        };
        let follower = Follower {
            caller,
            query,
            viewer,
            last_sent: None,
        };

        self.followers.insert(id, follower);
        self.shown = None;
        self.hurry();
    }

    pub fn remove(&mut self, client: ClientId) {
        self.followers.remove(&client);
    }

    /// Lets the next view go at once. A pause, or a key press, does not wait for the cap.
    pub fn hurry(&mut self) {
        self.resting_until = None;
    }

    /// Returns when the next views are due, if any are.
    pub fn deadline(&self, revision: Revision) -> Option<Instant> {
        if self.followers.is_empty() || self.shown == Some(revision) {
            return None;
        }

        Some(self.resting_until.unwrap_or_else(Instant::now))
    }

    /// Sends each follower its view, if that is due and has changed.
    pub fn show(&mut self, driver: &Driver) {
        let deadline = self.deadline(driver.revision());
        if deadline.is_none_or(|at| at > Instant::now()) {
            return;
        }

        self.shown = Some(driver.revision());

        for follower in self.followers.values_mut() {
            let view = present::view(driver.engine(), &follower.query, &mut follower.viewer);

            if let Some(last) = &mut follower.last_sent
                && looks_the_same(last, &view)
            {
                continue;
            }

            follower.caller.show(&view);
            follower.last_sent = Some(view);
            self.resting_until = Some(Instant::now() + FRAME_INTERVAL);
        }
    }
}

/// Returns whether a console would draw both views alike. It moves `last` on to the new time, so
/// that the rest can be compared without a copy.
fn looks_the_same(last: &mut View, view: &View) -> bool {
    // The clock shows minutes, and only an open pause counts seconds.
    let seconds_per_tick = if view.pauses.total > 0 {
        1
    } else {
        SECONDS_PER_MINUTE
    };
    let tick_of = |view: &View| view.now.timestamp() / seconds_per_tick;
    let is_same_tick = tick_of(last) == tick_of(view);

    last.now = view.now;

    is_same_tick && last == view
}
