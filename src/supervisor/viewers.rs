//! Consoles that follow a view. The first change after a quiet spell goes at once, and a burst is capped.

use super::connection::ClientId;
use super::*;
use crate::present::Viewer;

pub const FRAME: Duration = Duration::from_micros(16_667);

struct Follower {
    caller: Caller,
    query: Query,
    viewer: Viewer,
    last: View,
}

#[derive(Default)]
pub struct Viewers {
    followers: BTreeMap<ClientId, Follower>,
    is_stale: bool,
    /// No view goes before this.
    resting_until: Option<Instant>,
}

impl Viewers {
    pub fn follow(&mut self, caller: Caller, query: Query) {
        let viewer = self
            .followers
            .remove(&caller.id)
            .map(|old| old.viewer)
            .unwrap_or_default();
        self.followers.insert(
            caller.id,
            Follower {
                caller,
                query,
                viewer,
                last: View::default(),
            },
        );
        self.mark_stale();
        self.hurry();
    }

    pub fn remove(&mut self, client: ClientId) {
        self.followers.remove(&client);
    }

    pub fn mark_stale(&mut self) {
        self.is_stale = !self.followers.is_empty();
    }

    /// A pause, or a key press, does not wait for the cap.
    pub fn hurry(&mut self) {
        self.resting_until = None;
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.is_stale
            .then(|| self.resting_until.unwrap_or_else(Instant::now))
    }
}

impl Supervisor {
    pub(super) fn show(&mut self) {
        if self.viewers.deadline().is_none_or(|at| at > Instant::now()) {
            return;
        }
        self.viewers.is_stale = false;
        for Follower {
            caller,
            query,
            viewer,
            last,
        } in self.viewers.followers.values_mut()
        {
            let view = crate::present::view(&self.engine, query, viewer);
            // The clock shows minutes, and only an open pause counts seconds.
            let grain = if view.pauses.total > 0 { 1 } else { 60 };
            let has_ticked = view.now.timestamp() / grain
                != std::mem::replace(&mut last.now, view.now).timestamp() / grain;
            if has_ticked || view != *last {
                caller.show(&view);
                *last = view;
                self.viewers.resting_until = Some(Instant::now() + FRAME);
            }
        }
    }
}
