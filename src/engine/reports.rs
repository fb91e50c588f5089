//! When the daily report is due.

use chrono::NaiveTime;

use super::effect::Effect;
use super::jump::LONGEST_REPEAT;
use super::outbox::Outbox;
use crate::model::{Calendar, Span, Time};

/// How far the reports have got. Each begins where the last one ended.
pub struct Reports {
    /// The time of day at which one is written. None until the config has been started.
    at: Option<NaiveTime>,
    reported_until: Option<Time>,
}

impl Reports {
    pub fn load(reported_until: Option<Time>) -> Self {
        Self {
            at: None,
            reported_until,
        }
    }

    pub fn reported_until(&self) -> Option<Time> {
        self.reported_until
    }

    pub fn schedule(&mut self, at: Option<NaiveTime>) {
        self.at = at;
    }

    /// When the next report ends. At the very first start that is now, which only opens a period:
    /// from the start of the day, or from the time of its report if that has passed.
    pub fn deadline(&self, calendar: &Calendar, now: Time) -> Option<Time> {
        let at = self.at?;

        match self.reported_until {
            Some(last) => Some(calendar.next_at(at, last)),
            None => Some(now),
        }
    }

    /// Asks for a report if one is due. Those that were missed are caught up by one that covers all.
    pub fn write_if_due(&mut self, out: &mut Outbox) {
        let now = out.now();
        self.come_back_if_ahead(out.calendar(), now);

        let since = self.reported_until;

        if self.at.is_some() && since.is_none() {
            let calendar = out.calendar();
            self.reported_until = Some(calendar.start_of(calendar.day_of(now)));
        }

        while let Some(due) = self.deadline(out.calendar(), now)
            && due <= now
        {
            self.reported_until = Some(due);
        }

        if let (Some(since), Some(until)) = (since, self.reported_until)
            && until > since
        {
            out.effect(Effect::WriteReport { since, until });
        }
    }

    /// Goes on from the latest time for a report, if a clock that ran ahead has reported beyond now.
    fn come_back_if_ahead(&mut self, calendar: &Calendar, now: Time) {
        if let Some(at) = self.at
            && self.reported_until > Some(now + LONGEST_REPEAT)
        {
            let latest = calendar.next_at(at, now - Span::days(1));

            self.reported_until = Some(latest.min(now));
        }
    }
}
