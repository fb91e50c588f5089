//! What one window of a budget means for the work ahead, given the other limits on that work.

use super::pace;
use crate::config::BudgetWindow;
use crate::engine::{Agent, Headroom};
use crate::model::{Amount, Calendar, Span, Time};

/// The shortest that a day and a month can be. A forecast made with these is never too late.
const SHORTEST_DAY: Span = Span::hours(23);
const SHORTEST_MONTH: Span = Span::days(27);

/// A forecast is for less than a month, so a longer wait than this many windows need not be counted.
const MOST_WINDOWS: f64 = 1_000.0;

/// One window of a budget, and what the next run costs in it.
pub struct LimitOnWork<'a> {
    pub budget: &'a str,
    pub headroom: Headroom<'a>,
    pub cost: Option<Amount>,
}

/// Every limit on an agent's next run.
pub struct WorkOutlook<'a> {
    pub limits: Vec<LimitOnWork<'a>>,
    pub calendar: &'a Calendar,
    pub now: Time,
}

impl LimitOnWork<'_> {
    /// How many runs its own room holds.
    fn holds(&self) -> Option<i64> {
        self.headroom.left().fits(self.cost?)
    }

    fn never_fits(&self) -> bool {
        self.cost.is_some_and(|cost| cost > self.headroom.limit())
    }

    /// Whether runs use it up. A limit on each run is whole again for the next.
    fn is_cumulative(&self) -> bool {
        self.headroom.window() != BudgetWindow::Run
    }

    /// When it has room for the next run. One of unknown cost needs only that something is left.
    fn fits_at(&self, now: Time) -> Option<Time> {
        match self.cost {
            _ if self.never_fits() => None,
            _ if !self.is_cumulative() => Some(now),
            Some(cost) => self.headroom.fits_at(cost),
            None if self.headroom.left().is_positive() => Some(now),
            None => self.headroom.frees_at(),
        }
    }
}

impl WorkOutlook<'_> {
    /// When every limit has room for the next run, unless that is never or waits on other runs.
    pub fn next_fits_at(&self) -> Option<Time> {
        let mut latest = self.now;

        for limit in &self.limits {
            latest = latest.max(limit.fits_at(self.now)?);
        }

        Some(latest)
    }

    /// How many runs the room of `own` buys. No more count than a limit allows that outlasts it.
    pub fn buys(&self, own: &LimitOnWork) -> Option<i64> {
        let mut buys = own.holds()?;
        let ends_at = self.end_of(own);

        for other in &self.limits {
            let is_full = other
                .fits_at(self.now)
                .is_none_or(|at| at > self.now && at >= ends_at);

            // Another run's reservation may be given back at any time.
            let is_passing = other.headroom.reserved().is_positive() && ends_at > self.now;

            if other.never_fits() || (is_full && !is_passing) {
                buys = 0;
            } else if other.is_cumulative() && self.end_of(other) >= ends_at {
                buys = buys.min(other.holds().unwrap_or(buys));
            }
        }

        Some(buys)
    }

    /// When the room of `own` will be gone: at the present rate, and no sooner than the other limits
    /// and the schedules of its `spenders` let it.
    pub fn runs_out_at(&self, own: &LimitOnWork, spenders: &[&Agent]) -> Option<Time> {
        let at_present_rate = own.headroom.runs_out_at()?;

        if self.buys(own) == Some(0) {
            return None;
        }

        // One run of unknown cost may take all that is left.
        let runs = own.holds().map_or(1, i64::unsigned_abs);
        let by_schedules = pace::earliest_start(spenders, runs, self.calendar, self.now);
        let mut at = at_present_rate.max(by_schedules);

        // Other agents draw on a shared budget whatever this one's other budgets hold.
        let is_shared = spenders.len() > 1;

        for other in self.limits.iter().filter(|other| other.is_cumulative()) {
            if other.budget == own.budget || !is_shared {
                at = at.max(self.earliest_use_of(own, other));
            }
        }

        let is_reachable = self.next_fits_at().is_none_or(|next| next <= at);

        if is_reachable && at < self.end_of(own) {
            Some(at)
        } else {
            None
        }
    }

    /// The earliest that `other` lets the whole room of `own` be used.
    fn earliest_use_of(&self, own: &LimitOnWork, other: &LimitOnWork) -> Time {
        let in_runs = || {
            let each_window = other.headroom.limit().fits(other.cost?)?;

            Some((own.holds()? as f64 - other.holds()? as f64) / each_window as f64)
        };
        let in_amounts = || {
            let beyond = own.headroom.left() - other.headroom.left();

            beyond.to_f64() / other.headroom.limit().to_f64()
        };

        let more_windows = match in_runs() {
            Some(windows) => windows,
            None if other.budget == own.budget => in_amounts(),
            None => 0.0,
        };
        if more_windows <= 0.0 || more_windows.is_nan() {
            return self.now;
        }

        let (renews_at, length) = match other.headroom.window() {
            BudgetWindow::Run | BudgetWindow::Total => return self.now,
            BudgetWindow::Hour => {
                let hour = Span::hours(1);
                let frees_at = other.headroom.frees_at().unwrap_or(self.now + hour);

                (
                    frees_at.max(other.fits_at(self.now).unwrap_or(frees_at)),
                    hour,
                )
            }
            BudgetWindow::Day => (self.end_of(other), SHORTEST_DAY),
            BudgetWindow::Month => (self.end_of(other), SHORTEST_MONTH),
        };

        renews_at + length * (more_windows.ceil().min(MOST_WINDOWS) as i32 - 1)
    }

    /// Until when a window's room can be used. The room of a rolling hour or a run is as of now.
    fn end_of(&self, limit: &LimitOnWork) -> Time {
        match limit.headroom.window() {
            BudgetWindow::Run | BudgetWindow::Hour | BudgetWindow::Total => self.now,
            BudgetWindow::Day => self.calendar.end_of_day(self.now),
            BudgetWindow::Month => self.calendar.end_of_month(self.now),
        }
    }
}
