//! A new agent's past days, from its repository. They are shown among its deltas, and are no progress.
//!
//! Today is left out: what was committed before the agent began is most likely someone else's work.

use std::collections::BTreeMap;
use std::ops::Range;

use chrono::{Days, NaiveDate};

use crate::engine::agent::Agent;
use crate::engine::outbox::Outbox;
use crate::model::{Amount, COMMITS, FILES_CHANGED, RepositoryLook, TallyKind, Time, limits};

/// Returns the period whose commits a probe should bring, if the agent has yet to be counted from git.
pub fn wanted(agent: &Agent, out: &Outbox) -> Option<Range<Time>> {
    if agent.metrics().all().any(|metric| !metric.counts_tasks()) {
        return None;
    }

    let calendar = out.calendar();
    let today = calendar.day_of(out.now());
    let first_day = today - Days::new(limits::CHART_DAYS as u64 - 1);

    Some(calendar.start_of(first_day)..calendar.start_of(today))
}

#[derive(Default)]
struct DayCounts {
    commits: u64,
    files: u64,
}

/// Files the past commits that a probe has brought under their days.
pub fn fill(agent: &mut Agent, look: &RepositoryLook, out: &mut Outbox) {
    // In a repository that has appeared since the last look, every commit has been counted as new.
    let is_baseline = look.git.as_ref().is_some_and(|git| git.commits == 0);
    if !is_baseline {
        return;
    }

    let mut days: BTreeMap<NaiveDate, DayCounts> = BTreeMap::new();
    for commit in &look.past {
        let counts = days.entry(out.calendar().day_of(commit.at)).or_default();
        counts.commits += commit.commits;
        counts.files += commit.files;
    }

    for (day, counts) in days {
        let at = out.calendar().start_of(day);

        for (metric, count) in [(COMMITS, counts.commits), (FILES_CHANGED, counts.files)] {
            let tallies = agent.tallies_mut();
            tallies.add(TallyKind::Past, metric, Amount::count(count), at, out);
        }
    }
}
