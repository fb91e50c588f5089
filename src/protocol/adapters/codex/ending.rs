//! The result of a run, from the end of the main thread's turn until the work is over.

use std::mem;

use crate::model::Outcome;
use crate::protocol::outcome::{failure_of, interrupted};

/// Holds the outcome that will be the run's, unless more work changes it.
#[derive(Default)]
pub struct HeldResult {
    outcome: Option<Outcome>,
    goal: ThreadGoal,
    /// A sub-agent has finished since the main thread did, and Codex may wake that to read its report.
    has_unread_report: bool,
}

/// The main thread's goal. While one is active, Codex begins turn after turn by itself.
#[derive(Default, PartialEq)]
enum ThreadGoal {
    #[default]
    None,
    Active,
    /// It has stopped short, with this status.
    Unmet(String),
}

impl HeldResult {
    pub fn is_held(&self) -> bool {
        self.outcome.is_some()
    }

    /// Whether Codex may begin another turn without being asked.
    pub fn may_go_on(&self) -> bool {
        self.has_active_goal() || self.has_unread_report
    }

    /// Whether the last turn succeeded, and left a goal that Codex is still working toward.
    pub fn has_active_goal(&self) -> bool {
        self.has_succeeded() && self.goal == ThreadGoal::Active
    }

    pub fn set_goal(&mut self, status: &str) {
        self.goal = match status {
            "active" => ThreadGoal::Active,
            "blocked" | "budgetLimited" | "usageLimited" => ThreadGoal::Unmet(status.into()),
            _ => ThreadGoal::None,
        };
    }

    /// The main thread has begun a turn, whose outcome will count in place of the last.
    pub fn main_began(&mut self) {
        self.outcome = None;
        self.has_unread_report = false;
    }

    pub fn main_ended(&mut self, outcome: Outcome) {
        self.outcome = Some(outcome);
    }

    /// A sub-agent's failure is the run's, if the main thread has ended and so cannot deal with it.
    pub fn sub_agent_ended(&mut self, mut outcome: Outcome) {
        if !self.has_succeeded() {
            return;
        }

        self.has_unread_report = true;

        if !outcome.ok {
            let why = outcome.summary.unwrap_or_default();

            outcome.summary = Some(format!("a sub-agent did not finish: {why}"));
            self.outcome = Some(outcome);
        }
    }

    /// The work that it waited for is being cut short.
    pub fn interrupt(&mut self) {
        if self.has_succeeded() {
            self.outcome = Some(interrupted());
        }
    }

    /// Returns the run's result, if there is one.
    pub fn take(&mut self) -> Option<Outcome> {
        let outcome = self.outcome.take()?;
        self.has_unread_report = false;

        // A goal that is still active is reported again during the next turn.
        match mem::take(&mut self.goal) {
            ThreadGoal::Unmet(status) if outcome.ok => {
                let words = outcome.summary.unwrap_or_default();

                Some(Outcome {
                    output: outcome.output,
                    ..failure_of(&format!("its goal is unmet ({status}): {words}"), None)
                })
            }
            ThreadGoal::Active | ThreadGoal::Unmet(_) | ThreadGoal::None => Some(outcome),
        }
    }

    fn has_succeeded(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| outcome.ok)
    }
}
