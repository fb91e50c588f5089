//! Consoles that follow a view.
//!
//! The first change after a quiet spell goes at once, and a burst is capped. Ages and the clock move with no
//! change, so a view is also made again when it may have grown stale.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::api::{Query, View};
use crate::model::Time;
use crate::present::{self, Viewer};
use crate::supervisor::caller::{Caller, ClientId, FRAME_INTERVAL};
use crate::supervisor::driver::{Driver, Revision};

const SECONDS_PER_MINUTE: i64 = 60;
const MILLIS_PER_SECOND: i64 = 1_000;

/// Views are made every second until they have stood still for this long.
const LIVELY_FOR: Duration = Duration::from_millis(1_500);

#[derive(Default)]
pub struct Viewers {
    followers: BTreeMap<ClientId, Follower>,
    /// The state of the engine that every follower has been shown.
    shown: Option<Revision>,
    /// No view goes before this.
    resting_until: Option<Instant>,
    /// When time alone may have changed what a follower shows.
    stale_at: Option<Instant>,
    last_change_at: Option<Instant>,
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

    /// Returns when the engine is next to be woken or shown, if anyone follows it.
    pub fn deadline(&self, revision: Revision) -> Option<Instant> {
        if self.followers.is_empty() {
            return None;
        }

        self.change_due_at(revision).or(self.stale_at)
    }

    /// Sends each follower its view, if that is due and has changed.
    pub fn show(&mut self, driver: &Driver) {
        let due_at = self.change_due_at(driver.revision());
        if self.followers.is_empty() || due_at.is_none_or(|at| at > Instant::now()) {
            return;
        }

        self.shown = Some(driver.revision());
        let mut seconds_per_tick = SECONDS_PER_MINUTE;

        for follower in self.followers.values_mut() {
            let view = present::view(driver.engine(), &follower.query, &mut follower.viewer);
            seconds_per_tick = seconds_per_tick.min(seconds_per_tick_of(&view));

            if let Some(last) = &mut follower.last_sent
                && looks_the_same(last, &view)
            {
                continue;
            }

            follower.caller.show(&view);
            follower.last_sent = Some(view);

            self.resting_until = Some(Instant::now() + FRAME_INTERVAL);
            self.last_change_at = Some(Instant::now());
        }

        // What has just changed may be an age in seconds, which goes on changing.
        if self
            .last_change_at
            .is_some_and(|at| at.elapsed() < LIVELY_FOR)
        {
            seconds_per_tick = 1;
        }

        self.stale_at = Some(Instant::now() + until_next_tick(driver.now(), seconds_per_tick));
    }

    /// Returns when a change to the engine that has not been shown may go, if there is one.
    fn change_due_at(&self, revision: Revision) -> Option<Instant> {
        if self.shown == Some(revision) {
            return None;
        }

        Some(self.resting_until.unwrap_or_else(Instant::now))
    }
}

/// Returns how often a console would draw a view differently. The clock shows minutes, and only an open pause
/// counts seconds.
fn seconds_per_tick_of(view: &View) -> i64 {
    if view.pauses.total > 0 {
        1
    } else {
        SECONDS_PER_MINUTE
    }
}

fn until_next_tick(now: Time, seconds_per_tick: i64) -> Duration {
    let tick_millis = seconds_per_tick * MILLIS_PER_SECOND;
    let left = tick_millis - now.timestamp_millis().rem_euclid(tick_millis);

    Duration::from_millis(left.unsigned_abs())
}

/// Returns whether a console would draw both views alike. It moves `last` on to the new time, so
/// that the rest can be compared without a copy.
fn looks_the_same(last: &mut View, view: &View) -> bool {
    let seconds_per_tick = seconds_per_tick_of(view);
    let tick_of = |view: &View| view.now.timestamp() / seconds_per_tick;
    let is_same_tick = tick_of(last) == tick_of(view);

    last.now = view.now;

    is_same_tick && last == view
}
