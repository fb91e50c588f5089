//! Time that passed without the supervisor, and time that only seems to have passed.

use crate::engine::budgets::Budgets;
use crate::engine::checks::Checks;
use crate::engine::jump::Jump;
use crate::engine::notices::Notices;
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
    pub notices: &'a mut Notices,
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
    /// A clock that is behind that mark was set back. One that was set ahead looks like time down,
    /// except as far as it makes up for having been set back.
    pub fn start(&mut self) {
        let now = self.out.now();
        let alive_at = self.uptime.down_since().unwrap_or(now);

        if alive_at < now {
            self.bridge_time_down(alive_at);
        } else if alive_at > now {
            for (from, to) in self.uptime.legs(alive_at, now) {
                let jump = self.follow_clock(from, to);

                if jump.true_until().is_some() {
                    self.take_up_windows_again(jump);
                }
            }

            self.note_setting(now - alive_at);
        }

        self.budgets.bound_windows(alive_at - now, self.out);
    }

    fn bridge_time_down(&mut self, alive_at: Time) {
        let now = self.out.now();
        let correction = self.uptime.correction_within(now - alive_at);
        let down_since = alive_at + correction;

        if !correction.is_zero() {
            self.follow_clock(alive_at, down_since);
            self.note_setting(correction);
        }

        if down_since < now {
            self.was_away(down_since);
        }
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
        let now = self.out.now();

        for (from, to) in self.uptime.legs(now - by, now) {
            let jump = self.follow_clock(from, to);

            // Any later absence was measured by a clock that nobody can set.
            if jump.true_until().is_some() && jump.true_until() == self.uptime.down_since() {
                self.take_up_windows_again(jump);
            }
        }

        self.note_setting(by);
    }

    fn follow_clock(&mut self, from: Time, to: Time) -> Jump {
        let jump = self.uptime.record_jump(from, to);

        self.budgets.follow_clock(jump);
        self.checks.follow_clock(jump);
        self.notices.follow_clock(jump);
        self.pauses.follow_clock(jump);
        self.processes.skip_time(jump.by());
        self.runs.follow_clock(jump);

        for name in self.roster.names() {
            if let Some(agent) = self.roster.edit_and_wake(&name, self.out) {
                agent.follow_clock(jump);
            }
        }

        jump
    }

    fn note_setting(&mut self, by: Span) {
        let text = format!("the clock was set by {} seconds", by.num_seconds());

        self.out.note(None, text);
    }

    fn take_up_windows_again(&mut self, jump: Jump) {
        let spent_on = |budget: &str, unit: &str, days| self.roster.spent_on(budget, unit, days);

        self.budgets
            .take_up_windows_again(jump, spent_on, self.out.calendar());
    }
}
