//! The two windows of a budget that follow the calendar, and how each follows a clock that is set.

use std::ops::RangeInclusive;

use chrono::NaiveDate;

use crate::engine::jump::Jump;
use crate::model::{Amount, Calendar, LedgerRow, Span, Time};

#[derive(Clone, Copy)]
pub enum CalendarWindow {
    Day,
    Month,
}

impl CalendarWindow {
    pub const BOTH: [Self; 2] = [Self::Day, Self::Month];

    /// The days of the window that `at` is in, up to its own.
    pub fn days_until(self, at: Time, calendar: &Calendar) -> RangeInclusive<NaiveDate> {
        let first = match self {
            Self::Day => calendar.day_of(at),
            Self::Month => calendar.first_of_month(at),
        };

        first..=calendar.day_of(at)
    }

    /// Begins the ledger's next window, if its last has ended.
    ///
    /// One that was moved with the clock has ended between two of the calendar's. The next then ends
    /// at whichever makes it nearest to a whole one, so that 12 seconds never pass for a day.
    pub fn roll(self, ledger: &mut LedgerRow, now: Time, calendar: &Calendar) {
        let (used, ends) = self.in_ledger(ledger);

        if now >= *ends {
            *used = Amount::ZERO;
            *ends = self.end(now.max(*ends + self.half()), calendar);
        }
    }

    /// Takes up the window that the clock has come back to, after a start at which it was ahead. The
    /// ledger may have gone on to another meanwhile, so the daily totals say what was spent in both.
    pub fn take_up_again(
        self,
        ledger: &mut LedgerRow,
        jump: Jump,
        spent_on: impl Fn(RangeInclusive<NaiveDate>) -> Amount,
        calendar: &Calendar,
    ) {
        if -jump.by() < self.half() {
            return;
        }

        let true_days = self.days_until(jump.to(), calendar);
        let days_ahead = self.days_until(jump.from(), calendar);

        let spent = if true_days.start() == days_ahead.start() {
            spent_on(days_ahead)
        } else {
            spent_on(true_days) + spent_on(days_ahead)
        };

        let (used, ends) = self.in_ledger(ledger);
        if *ends <= jump.to() {
            *used = Amount::ZERO;
        }

        *used = spent.max(*used);
        *ends = self.end(jump.to(), calendar);
    }

    /// Has a window end no later than the calendar's, if it was opened by a clock that was far ahead.
    ///
    /// `ahead` is how far the last supervisor's clock was ahead of `now`, at least.
    pub fn bound(self, ledger: &mut LedgerRow, ahead: Span, now: Time, calendar: &Calendar) {
        let (_, ends) = self.in_ledger(ledger);

        if ahead >= self.half() || *ends > now + self.longest() {
            *ends = self.end(now, calendar).min(*ends);
        }
    }

    /// What the ledger has used in this window, and when that ends.
    fn in_ledger(self, ledger: &mut LedgerRow) -> (&mut Amount, &mut Time) {
        match self {
            Self::Day => (&mut ledger.day, &mut ledger.day_ends),
            Self::Month => (&mut ledger.month, &mut ledger.month_ends),
        }
    }

    fn end(self, at: Time, calendar: &Calendar) -> Time {
        match self {
            Self::Day => calendar.end_of_day(at),
            Self::Month => calendar.end_of_month(at),
        }
    }

    fn half(self) -> Span {
        match self {
            Self::Day => Span::hours(12),
            Self::Month => Span::days(14),
        }
    }

    /// No window that [`CalendarWindow::roll`] begins is longer, even as summer time ends.
    fn longest(self) -> Span {
        match self {
            Self::Day => self.half() + Span::hours(25),
            Self::Month => self.half() + Span::days(32),
        }
    }
}
