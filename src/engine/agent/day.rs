//! An agent's last 24 hours: how much it worked in each, and how long it was hindered.

use crate::engine::jump::Jump;
use crate::engine::outbox::Outbox;
use crate::engine::uptime::Uptime;
use crate::model::{
    Calendar, DayRow, Hindrance, HourRow, LatestFault, Span, Time, Verdict, limits,
};

const HOUR: Span = Span::hours(1);
const HALF_AN_HOUR: Span = Span::minutes(30);

/// No hour that began this long ago is kept.
const KEPT_FOR: Span = Span::hours(limits::DAY_HOURS as i64);

/// A fault that is found again within this much waking time never ended. A new supervisor needs a
/// moment to find it, and so does a run that tries again.
const LONGEST_BREAK_IN_FAULT: Span = Span::minutes(1);

/// A hindrance's time is counted when it ends, and once an hour, so that a lasting one writes little.
#[derive(Clone)]
pub struct Day {
    row: DayRow,
}

impl Day {
    pub fn load(row: &DayRow) -> Self {
        Self { row: row.clone() }
    }

    pub fn row(&self) -> &DayRow {
        &self.row
    }

    /// When its present verdict began, if that is one that hinders.
    pub fn hindered_since(&self) -> Option<Time> {
        let hindrance = self.row.hindrance?;

        match self.row.fault {
            Some(fault) if fault.verdict == hindrance.verdict => Some(fault.since),
            Some(_) | None => Some(hindrance.since),
        }
    }

    /// Returns the last 24 hours of the operator's clock, ending with the one that `now` is in.
    pub fn hours(&self, calendar: &Calendar, uptime: &Uptime, now: Time) -> Vec<HourRow> {
        let mut day = self.clone();
        day.count_hindrance(calendar, uptime, now);

        let first_start = calendar.start_of_hour(now) + HOUR - KEPT_FOR;
        let mut hours = vec![HourRow::default(); limits::DAY_HOURS];

        // An hour that was counted in another zone goes to the one that its middle is in.
        for (start, counted) in day.row.hours.range(first_start - HALF_AN_HOUR..=now) {
            let place = (*start + HALF_AN_HOUR - first_start).num_hours() as usize;
            let hour = &mut hours[place.min(limits::DAY_HOURS - 1)];

            hour.work = hour.work.saturating_add(counted.work);
            for (verdict, span) in &counted.hindered {
                *hour.hindered.entry(*verdict).or_default() += *span;
            }
        }

        hours
    }

    /// Counts a step, a message, a run, an action or a gain that is dated `at`.
    pub fn record_work(&mut self, at: Time, out: &Outbox) {
        if at <= out.now() - KEPT_FOR {
            return;
        }

        let hour = self.hour_from(out.calendar().start_of_hour(at), out.now());
        hour.work = hour.work.saturating_add(1);
    }

    /// Takes the agent's latest verdict, whether or not that has changed.
    pub fn record_verdict(&mut self, verdict: Verdict, uptime: &Uptime, out: &Outbox) {
        let now = out.now();

        self.follow_fault(verdict, uptime, now);

        if let Some(hindrance) = self.row.hindrance
            && hindrance.verdict == verdict
        {
            // Absences are not remembered for ever, and the clock may have been set back.
            if !(Span::zero()..HOUR).contains(&(now - hindrance.counted_until)) {
                self.count_hindrance(out.calendar(), uptime, now);
            }
            return;
        }

        self.count_hindrance(out.calendar(), uptime, now);
        self.row.hindrance = None;

        if verdict.hinders() {
            self.row.hindrance = Some(Hindrance {
                verdict,
                since: now,
                counted_until: now,
            });
        }
    }

    /// Moves its hindrance and its fault with a clock that was set. Its hours keep their places.
    pub fn follow_clock(&mut self, jump: Jump) {
        if let Some(hindrance) = &mut self.row.hindrance {
            jump.follow([&mut hindrance.since, &mut hindrance.counted_until]);
        }

        if let Some(fault) = &mut self.row.fault {
            jump.follow([&mut fault.since]);
            jump.follow(&mut fault.ended_at);
        }
    }

    fn follow_fault(&mut self, verdict: Verdict, uptime: &Uptime, now: Time) {
        // These come before any fault, which may still stand behind them.
        if matches!(verdict, Verdict::Waiting | Verdict::Held) {
            return;
        }

        if !verdict.is_fault() {
            if let Some(fault) = &mut self.row.fault {
                fault.ended_at.get_or_insert(now);
            }
            return;
        }

        let is_recent = |ended_at| now < uptime.awake_deadline(ended_at, LONGEST_BREAK_IN_FAULT);
        let since = match self.row.fault {
            Some(last) if last.verdict == verdict && last.ended_at.is_none_or(is_recent) => {
                last.since.min(now)
            }
            Some(_) | None => now,
        };

        self.row.fault = Some(LatestFault {
            verdict,
            since,
            ended_at: None,
        });
    }

    /// Adds to the hours the waking time of its present hindrance that is not yet in them.
    fn count_hindrance(&mut self, calendar: &Calendar, uptime: &Uptime, now: Time) {
        let Some(hindrance) = &mut self.row.hindrance else {
            return;
        };

        let verdict = hindrance.verdict;
        let mut from = hindrance.counted_until.max(now - KEPT_FOR);
        hindrance.counted_until = now;

        while from < now {
            let start = calendar.start_of_hour(from);
            let until = now.min(start + HOUR);

            let awake = uptime.awake_between(from, until);
            if awake > Span::zero() {
                let hour = self.hour_from(start, now);
                *hour.hindered.entry(verdict).or_default() += awake;
            }

            from = until;
        }
    }

    /// Returns the hour that begins at `start`. A new one makes room by dropping those out of reach.
    fn hour_from(&mut self, start: Time, now: Time) -> &mut HourRow {
        let hours = &mut self.row.hours;

        if !hours.contains_key(&start) {
            hours.retain(|known, _| (now - KEPT_FOR..=now).contains(known));
        }

        hours.entry(start).or_default()
    }
}
