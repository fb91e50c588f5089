//! Counts each reply of every log once, in its day and at its price.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use chrono::NaiveDate;

use super::collection::{LogCollection, SummarisedLog};
use super::rows::{Grouping, UsageKey, UsageRow, UsageSum};
use crate::config::{Config, ReplyPricer};
use crate::model::{Calendar, ModelName, Time};
use crate::probe::gemini_project_of;
use crate::protocol::{CountedReplies, Families, SessionStore};

/// The sum for each day, program, project and model.
pub struct UsageTally {
    sums: BTreeMap<UsageKey, UsageSum>,
}

impl UsageTally {
    /// Adds up the replies that were made at `since` or later.
    pub fn of(collection: &LogCollection, config: &Config, since: Option<Time>) -> Self {
        let projects = Projects::of(&collection.logs);
        let mut counter = ReplyCounter::new(&collection.logs, config, since);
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

/// Sums what each log adds to those before it.
struct ReplyCounter {
    families: Families,
    counted: CountedReplies,
    pricer: ReplyPricer,
    days: DayFinder,
    since: Option<Time>,
}

impl ReplyCounter {
    fn new(logs: &[SummarisedLog], config: &Config, since: Option<Time>) -> Self {
        let mut families = Families::default();
        let mut replies = 0;

        for log in logs {
            families.add(&log.summary.identity);
            replies += log.summary.replies.count();
        }

        Self {
            families,
            counted: CountedReplies::with_capacity(replies),
            pricer: ReplyPricer::new(config.prices.clone()),
            days: DayFinder::new(config.calendar),
            since,
        }
    }

    fn count(&mut self, log: &SummarisedLog) -> BTreeMap<(NaiveDate, Option<ModelName>), UsageSum> {
        let mut sums = BTreeMap::new();

        for mut reply in log.summary.replies.unpack() {
            reply.id = self.families.original_id(reply.id);

            // One from before the period is counted too, so that its later copies are known as such.
            let Some(reply) = self.counted.add(reply) else {
                continue;
            };
            if self.since.is_some_and(|since| reply.at < since) {
                continue;
            }

            let sum = UsageSum::of_reply(reply.tokens, self.pricer.dollars(&reply));
            let day = self.days.day_of(reply.at);

            *sums.entry((day, reply.model)).or_default() += sum;
        }

        sums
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

/// The folder in which each session began.
struct Projects<'a> {
    by_session: HashMap<&'a str, &'a str>,
}

impl<'a> Projects<'a> {
    fn of(logs: &'a [SummarisedLog]) -> Self {
        let folder_of = |log: &'a SummarisedLog| {
            let identity = &log.summary.identity;

            Some((identity.session.as_deref()?, identity.cwd.as_deref()?))
        };

        // Of two logs of one session, the same one must win whichever came from the index.
        let mut folders: Vec<_> = logs.iter().filter_map(folder_of).collect();
        folders.sort_unstable();

        Self {
            by_session: folders.into_iter().collect(),
        }
    }

    /// A sub-agent works for its parent's project, wherever it was started.
    fn of_log(&self, log: &SummarisedLog) -> Option<String> {
        let identity = &log.summary.identity;

        if log.file.store == SessionStore::Gemini {
            return gemini_project_of(&log.file.path);
        }

        if identity.is_sub_agent
            && let Some(parent) = identity.parent.as_deref()
            && let Some(folder) = self.by_session.get(parent)
        {
            return Some((*folder).to_owned());
        }

        identity.cwd.clone()
    }
}
