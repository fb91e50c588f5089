//! The sums of all logs, and the rows that are made of them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::collection::{LogCollection, SummarisedLog};
use super::counter::ReplyCounter;
use super::projects::Projects;
use super::rows::{Grouping, UsageKey, UsageRow, UsageSum};
use super::scope::UsageScope;
use crate::config::Prices;
use crate::model::Calendar;

/// The sum for each day, program, project and model.
pub struct UsageTally {
    sums: BTreeMap<UsageKey, UsageSum>,
}

impl UsageTally {
    pub fn of(
        collection: &LogCollection,
        prices: &Prices,
        calendar: Calendar,
        scope: UsageScope,
    ) -> Self {
        let projects = Projects::of(&collection.logs);
        let mut counter = ReplyCounter::new(&collection.logs, prices, calendar, scope);
        let mut sums = BTreeMap::<UsageKey, UsageSum>::new();

        for log in originals_first(&collection.logs) {
            let project = projects.of_log(log);

            for ((day, model), sum) in counter.count(log) {
                let key = UsageKey {
                    day: Some(day),
                    program: Some(log.file.store),
                    project: project.clone(),
                    model,
                };

                *sums.entry(key).or_default() += sum;
            }
        }

        Self { sums }
    }

    pub fn first_day(&self) -> Option<NaiveDate> {
        self.sums.keys().next()?.day
    }

    /// Returns a row for each day, program, project and model, in that order.
    pub fn rows(&self) -> Vec<UsageRow> {
        rows_of(self.sums.clone())
    }

    /// Returns a row for each group. Days are in order, and other groups have the dearest first.
    pub fn rows_by(&self, grouping: Grouping) -> Vec<UsageRow> {
        let mut groups = BTreeMap::<UsageKey, UsageSum>::new();
        for (key, sum) in &self.sums {
            *groups.entry(key.within(grouping)).or_default() += *sum;
        }

        let mut rows = rows_of(groups);
        if grouping != Grouping::Day {
            rows.sort_by_key(|row| Reverse((row.sum.known_dollars, row.sum.tokens.total())));
        }

        rows
    }
}

fn rows_of(sums: BTreeMap<UsageKey, UsageSum>) -> Vec<UsageRow> {
    let row = |(key, sum)| UsageRow {
        key,
        sum,
        commits: None,
    };

    sums.into_iter().map(row).collect()
}

/// Puts each log before its forks, whose copies of its replies may have later times.
fn originals_first(logs: &[SummarisedLog]) -> Vec<&SummarisedLog> {
    let mut ordered: Vec<_> = logs.iter().collect();

    ordered.sort_by_cached_key(|&log| {
        let began = log.summary.replies.unpack().next().map(|reply| reply.at);
        let has_parent = log.summary.identity.parent.is_some();

        (began, has_parent, log.file.path.as_os_str())
    });

    ordered
}
