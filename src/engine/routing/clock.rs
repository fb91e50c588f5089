//! Time that passed without the supervisor, and time that only seems to have passed.

use crate::engine::budgets::Budgets;
use crate::engine::checks::Checks;
use crate::engine::jump::Jump;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::Processes;
use crate::engine::roster::Roster;
use crate::engine::runs::Runs;
use crate::engine::uptime::Uptime;
use crate::model::{Absence, Fact, Span, Time};

/// The owners that remember times.
pub struct Timekeeping<'a> {
    pub budgets: &'a mut Budgets,
    pub checks: &'a mut Checks,
    pub pauses: &'a mut Pauses,
    pub processes: &'a mut Processes,
    pub roster: &'a mut Roster,
    pub runs: &'a mut Runs,
    pub uptime: &'a mut Uptime,
    pub out: &'a mut Outbox,
}

impl Timekeeping<'_> {
    /// Bridges the time since the last supervisor's last mark of life.
    ///
    /// A clock that is behind that mark was set back. One that was set ahead looks like time down.
    pub fn start(&mut self) {
        let now = self.out.now();
        let alive_at = self.uptime.down_since().unwrap_or(now);

        if alive_at < now {
            self.was_away(alive_at);
        } else if alive_at > now {
            let jump = self.follow_clock(now - alive_at);

            if jump.true_until().is_some() {
                self.take_up_windows_again(jump);
            }
        }

        self.budgets.bound_windows(alive_at - now, self.out);
    }

    /// Records that the supervisor was down or asleep from `since` until now.
    pub fn was_away(&mut self, since: Time) {
        let until = self.out.now();

        self.processes.skip_time(until - since);
        self.uptime.add_absence(Absence { from: since, until });
        self.out.general_fact(Fact::Away { since });
        self.roster.wake_all(self.out);
    }

    /// Follows a wall clock that was set, so that no budget refills or locks, and no wait changes.
    pub fn was_set(&mut self, by: Span) {
        let jump = self.follow_clock(by);

        // Any later absence was measured by a clock that nobody can set.
        if jump.true_until().is_some() && jump.true_until() == self.uptime.down_since() {
            self.take_up_windows_again(jump);
        }
    }

    fn follow_clock(&mut self, by: Span) -> Jump {
        let now = self.out.now();
        let jump = self.uptime.record_jump(now - by, now);

        self.budgets.follow_clock(jump);
        self.checks.follow_clock(jump);
        self.pauses.follow_clock(jump);
        self.processes.skip_time(by);
        self.runs.follow_clock(jump);

        for name in self.roster.names() {
            if let Some(agent) = self.roster.edit_and_wake(&name, self.out) {
                agent.follow_clock(jump);
            }
        }

        let text = format!("the clock was set by {} seconds", by.num_seconds());
        self.out.note(None, text);

        jump
    }

    fn take_up_windows_again(&mut self, jump: Jump) {
        let spent_on = |budget: &str, unit: &str, days| self.roster.spent_on(budget, unit, days);

        self.budgets
            .take_up_windows_again(jump, spent_on, self.out.calendar());
    }
}
