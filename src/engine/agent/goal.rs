//! A loop's goal: what its `until` last said, when that is next asked, and whether its checks work.

use crate::config::Command;
use crate::engine::alarm::Alarm;
use crate::model::{GoalRow, Span, Time, UntilResult, UntilState};

/// A broken check is tried again after as long as it has been broken, within these bounds.
const SHORTEST_RETRY: Span = Span::seconds(2);
const LONGEST_RETRY: Span = Span::minutes(1);

/// How far a try of `until` has got.
#[derive(Debug, PartialEq)]
enum UntilPhase {
    Idle,
    Running(Command),
    /// It has passed, and waits for a look at the pinned files.
    Confirming(UntilResult),
    /// It passed with a pinned file changed. Nothing runs until that is put back, or the operator says.
    Distrusted,
}

/// A `before` command that gave no answer.
pub struct BrokenBefore {
    /// The action that it guards. None for the agent's own task.
    pub action: Option<String>,
    /// How it ended, for a sentence that begins with its name.
    pub how: String,
    since: Time,
}

/// No run starts while `until` owes an answer, so a check that is broken buys none.
pub struct Goal {
    row: GoalRow,
    phase: UntilPhase,
    /// Its last answer may be out of date, though no run has come since.
    is_in_doubt: bool,
    /// Since when `until` has been broken. None has it tried again at once.
    broken_since: Option<Time>,
    broken_before: Option<BrokenBefore>,
}

impl Goal {
    pub fn load(row: &GoalRow) -> Self {
        let state = row.last.as_ref().map(|last| last.state);
        let is_distrusted = state == Some(UntilState::Unproven) && !row.changed_pins.is_empty();

        Self {
            row: row.clone(),
            phase: if is_distrusted {
                UntilPhase::Distrusted
            } else {
                UntilPhase::Idle
            },
            is_in_doubt: state == Some(UntilState::Broken),
            broken_since: None,
            broken_before: None,
        }
    }

    pub fn row(&self) -> &GoalRow {
        &self.row
    }

    pub fn last(&self) -> Option<&UntilResult> {
        self.row.last.as_ref()
    }

    /// The last result, if it is in this state.
    pub fn last_if(&self, state: UntilState) -> Option<&UntilResult> {
        self.last().filter(|last| last.state == state)
    }

    /// Whether `until` holds, and no run has begun since.
    pub fn is_met(&self) -> bool {
        self.last_if(UntilState::Holds).is_some()
    }

    /// Whether `until` has had its say on every run, and has not held.
    pub fn is_missed(&self) -> bool {
        let is_open = self.row.is_owed
            || self.phase == UntilPhase::Distrusted
            || self.last_if(UntilState::Broken).is_some();

        !is_open && !self.is_met()
    }

    /// Whether a run has ended for which `until` has not answered.
    pub fn is_owed(&self) -> bool {
        self.row.is_owed
    }

    /// Whether `until` has said all that it has to, so that a run may start.
    pub fn is_settled(&self) -> bool {
        self.phase == UntilPhase::Idle && !self.row.is_owed && !self.is_in_doubt
    }

    /// The `until` command that is running.
    pub fn running(&self) -> Option<&Command> {
        let UntilPhase::Running(command) = &self.phase else {
            return None;
        };

        Some(command)
    }

    pub fn changed_pins(&self) -> &[String] {
        &self.row.changed_pins
    }

    pub fn broken_before(&self) -> Option<&BrokenBefore> {
        self.broken_before.as_ref()
    }

    /// Whether `until` is to be tried now.
    pub fn is_due(&self, alarm: &Alarm) -> bool {
        if self.phase != UntilPhase::Idle || self.is_settled() {
            return false;
        }

        match (self.broken_since, self.last()) {
            (Some(since), Some(last)) if last.at <= alarm.now() => {
                alarm.has_passed(retry_at(since, last.at))
            }
            _ => true,
        }
    }

    // Runs

    /// Records that a run has begun, which may undo a goal that was met.
    pub fn run_started(&mut self) {
        if self.is_met() {
            self.row.last = None;
        }
    }

    /// Has `until` answer for a run that has ended.
    pub fn run_ended(&mut self) {
        self.row.is_owed = true;
    }

    // Tries of `until`

    /// Has `until` asked again at once, with no run before it.
    pub fn doubt(&mut self) {
        self.is_in_doubt = true;
        self.broken_since = None;
    }

    pub fn begin(&mut self, command: Command) {
        self.phase = UntilPhase::Running(command);
    }

    /// Records that a try was ended before it could answer. What was owed still is.
    pub fn interrupt(&mut self) {
        self.phase = UntilPhase::Idle;
    }

    /// Keeps a pass back until the pinned files have been looked at.
    pub fn await_pins(&mut self, pass: UntilResult) {
        self.phase = UntilPhase::Confirming(pass);
    }

    /// The pass that waits for the pinned files.
    pub fn awaiting_pins(&self) -> Option<&UntilResult> {
        let UntilPhase::Confirming(pass) = &self.phase else {
            return None;
        };

        Some(pass)
    }

    /// Ends a try with its result.
    pub fn record(&mut self, result: UntilResult) {
        self.phase = match result.state {
            UntilState::Unproven => UntilPhase::Distrusted,
            UntilState::Holds | UntilState::Fails | UntilState::Broken => UntilPhase::Idle,
        };

        if result.state == UntilState::Broken {
            self.is_in_doubt = true;
            self.broken_since.get_or_insert(result.at);
        } else {
            self.row.is_owed = false;
            self.is_in_doubt = false;
            self.broken_since = None;
        }

        self.row.last = Some(result);
    }

    // Pinned files

    /// Keeps the pinned files that are not as they were pinned. With none left, a pass that they
    /// spoiled is asked for again.
    pub fn set_changed_pins(&mut self, paths: Vec<String>) {
        if paths.is_empty() && self.phase == UntilPhase::Distrusted {
            self.phase = UntilPhase::Idle;
            self.row.is_owed = true;
        }

        self.row.changed_pins = paths;
    }

    // `before`

    /// Records that a `before` gave no answer, and returns when to try it again.
    pub fn record_broken_before(&mut self, action: Option<String>, how: String, now: Time) -> Time {
        let since = self.broken_before.as_ref().map_or(now, |known| known.since);
        self.broken_before = Some(BrokenBefore { action, how, since });

        retry_at(since, now)
    }

    /// Records that the `before` of this action, or of the agent's own task, has answered.
    pub fn record_working_before(&mut self, action: Option<&str>) {
        self.broken_before
            .take_if(|broken| broken.action.as_deref() == action);
    }

    // The operator and the config

    /// Lets the run that the operator asks for go ahead. An `until` that is broken or owes an answer
    /// is still tried first.
    pub fn make_way(&mut self) {
        self.is_in_doubt = self.last_if(UntilState::Broken).is_some();
        self.broken_since = None;

        if !self.row.is_owed && self.running().is_none() {
            self.phase = UntilPhase::Idle;
        }
    }

    /// Drops the answer that is owed, since the agent has been stopped.
    pub fn abandon(&mut self) {
        self.row.is_owed = false;

        if self.awaiting_pins().is_some() {
            self.phase = UntilPhase::Idle;
        }
    }

    /// Forgets an `until` that has left the config.
    pub fn forget_until(&mut self) {
        *self = Self {
            broken_before: self.broken_before.take(),
            ..Self::load(&GoalRow::default())
        };
    }
}

/// When a check that has been broken `since`, and was last tried at `tried_at`, is tried again.
fn retry_at(since: Time, tried_at: Time) -> Time {
    tried_at + (tried_at - since).clamp(SHORTEST_RETRY, LONGEST_RETRY)
}
