//! One round of a work loop: scan, then actions, then reports.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use crate::engine::jump::Jump;
use crate::model::{FindingId, Time};

/// How far the round has got.
#[derive(Default, PartialEq)]
enum Round {
    /// Between rounds. Actions that had to wait may still start.
    #[default]
    Resting,
    /// These scanners are running.
    Scanning(BTreeSet<String>),
    /// The scan is in. The reports wait for the actions.
    Acting,
    /// The round was given up, and these scanners have yet to end.
    Abandoned(BTreeSet<String>),
}

/// A work loop's present round. Rounds never overlap.
#[derive(Default)]
pub struct Tick {
    round: Round,
    /// Actions that it may still start.
    slots: u32,
    /// The finding that has the next turn, whatever its place in the queue.
    first_in_line: Option<FindingId>,
    /// When each scanner last gave a good scan.
    scanned_at: BTreeMap<String, Time>,
}

impl Tick {
    pub fn is_scanning(&self) -> bool {
        matches!(self.round, Round::Scanning(_) | Round::Abandoned(_))
    }

    /// Whether the round has yet to file its reports, which ends it.
    pub fn owes_reports(&self) -> bool {
        matches!(self.round, Round::Scanning(_) | Round::Acting)
    }

    pub fn has_slot(&self) -> bool {
        self.slots > 0
    }

    pub fn first_in_line(&self) -> Option<&FindingId> {
        self.first_in_line.as_ref()
    }

    pub fn scanned_at(&self, scanner: &str) -> Option<Time> {
        self.scanned_at.get(scanner).copied()
    }

    pub fn record_scan(&mut self, scanner: &str, at: Time) {
        self.scanned_at.insert(scanner.to_owned(), at);
    }

    /// Moves its times with a clock that was set.
    pub fn follow_clock(&mut self, jump: Jump) {
        jump.follow(self.scanned_at.values_mut());
    }

    /// Begins a round in which these scanners have been started.
    pub fn begin(&mut self, scanners: BTreeSet<String>, slots: u32) {
        self.slots = slots;
        self.round = if scanners.is_empty() {
            Round::Acting
        } else {
            Round::Scanning(scanners)
        };
    }

    pub fn scanner_ended(&mut self, name: &str) {
        let (running, next) = match &mut self.round {
            Round::Scanning(running) => (running, Round::Acting),
            Round::Abandoned(running) => (running, Round::Resting),
            Round::Resting | Round::Acting => return,
        };

        running.remove(name);
        if running.is_empty() {
            self.round = next;
        }
    }

    /// Ends the round, now that its reports are filed.
    pub fn end(&mut self) {
        self.round = Round::Resting;
    }

    /// Gives up the round's actions and reports.
    pub fn abandon(&mut self) {
        self.slots = 0;
        self.round = match mem::take(&mut self.round) {
            Round::Scanning(running) | Round::Abandoned(running) => Round::Abandoned(running),
            Round::Resting | Round::Acting => Round::Resting,
        };
    }

    /// Records that an action has been picked.
    pub fn use_slot(&mut self) {
        self.slots = self.slots.saturating_sub(1);
        self.first_in_line = None;
    }

    /// Lets one action start without waiting for the next round.
    pub fn ensure_slot(&mut self) {
        self.slots = self.slots.max(1);
    }

    pub fn drop_slots(&mut self) {
        self.slots = 0;
    }

    pub fn set_first_in_line(&mut self, finding: Option<FindingId>) {
        self.first_in_line = finding;
    }
}
