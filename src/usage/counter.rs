//! Counts each reply once, in its day and at its price.

use std::collections::BTreeMap;
use std::ops::Range;

use chrono::NaiveDate;

use super::collection::SummarisedLog;
use super::copy_filter::CopyFilter;
use super::rows::UsageSum;
use super::scope::UsageScope;
use crate::config::{Prices, ReplyPricer};
use crate::model::{Calendar, ModelName, Time};
use crate::protocol::{CountedReplies, Families, ModelReply};

/// One log's sums, by day and model.
type LogSums = BTreeMap<(NaiveDate, Option<ModelName>), UsageSum>;

/// Sums what each log adds to those before it.
pub struct ReplyCounter {
    families: Families,
    copies: CopyFilter,
    counted: CountedReplies,
    pricer: ReplyPricer,
    days: DayFinder,
    scope: UsageScope,
}

impl ReplyCounter {
    pub fn new(
        logs: &[SummarisedLog],
        prices: &Prices,
        calendar: Calendar,
        scope: UsageScope,
    ) -> Self {
        let mut families = Families::default();
        let mut count = 0;

        for log in logs {
            families.add(&log.summary.identity);
            count += log.summary.replies.ids().len();
        }

        let ids = logs.iter().flat_map(|log| log.summary.replies.ids());
        let copies = CopyFilter::of(ids.map(|id| families.original_id(id)), count);

        Self {
            families,
            copies,
            counted: CountedReplies::default(),
            pricer: ReplyPricer::new(prices.clone()),
            days: DayFinder::new(calendar),
            scope,
        }
    }

    pub fn count(&mut self, log: &SummarisedLog) -> LogSums {
        let start = self.scope.start_for(&log.summary.identity);
        let mut sums = LogSums::new();

        for reply in log.summary.replies.unpack() {
            // One from before the period is counted too, so that its later copies are known as such.
            let Some(reply) = self.new_part_of(reply) else {
                continue;
            };
            if start.is_some_and(|start| reply.at < start) {
                continue;
            }

            let sum = UsageSum::of_reply(reply.tokens, self.pricer.dollars(&reply));
            let day = self.days.day_of(reply.at);

            *sums.entry((day, reply.model)).or_default() += sum;
        }

        sums
    }

    fn new_part_of(&mut self, mut reply: ModelReply) -> Option<ModelReply> {
        reply.id = self.families.original_id(reply.id);

        if self.copies.may_have_copies(reply.id) {
            self.counted.add(reply)
        } else {
            Some(reply)
        }
    }
}

/// Finds the day of each reply, which is most often that of the one before.
struct DayFinder {
    calendar: Calendar,
    latest: Option<(NaiveDate, Range<Time>)>,
}

impl DayFinder {
    fn new(calendar: Calendar) -> Self {
        Self {
            calendar,
            latest: None,
        }
    }

    fn day_of(&mut self, at: Time) -> NaiveDate {
        if let Some((day, hours)) = &self.latest
            && hours.contains(&at)
        {
            return *day;
        }

        let day = self.calendar.day_of(at);
        let hours = self.calendar.start_of(day)..self.calendar.end_of_day(at);
        self.latest = Some((day, hours));

        day
    }
}
