//! Adds up the last days, as `usage` does and with its index, for the charts of the rows.

use std::thread;

use chrono::Days;

use super::reports::{ScoutLine, ScoutSubject};
use super::scout::ScoutPlan;
use crate::engine::Discovery;
use crate::model::{Amount, ProgramInFolder, SpendHistory, SpendMarks, TOKENS, USD, limits};
use crate::os;
use crate::text::Masker;
use crate::usage::{LogCollection, SupervisedSessions, UsageRow, UsageScope, UsageTally};

/// Months of logs take seconds to read the first time, so this has a thread of its own.
pub fn send_history(plan: ScoutPlan, supervised: SupervisedSessions, line: ScoutLine) {
    let send = move || {
        let history = read_history(&plan, supervised, &line);

        line.tell(ScoutSubject::News(Discovery::History(history)));
    };

    if let Err(error) = thread::Builder::new().name("history".into()).spawn(send) {
        tracing::warn!("discover charts no earlier days: {error}");
    }
}

fn read_history(
    plan: &ScoutPlan,
    supervised: SupervisedSessions,
    line: &ScoutLine,
) -> SpendHistory {
    let masker = line.hub().secrets().masker();
    let today = plan.calendar.day_of(os::now());
    let first_day = today - Days::new(limits::CHART_DAYS as u64 - 1);

    let scope = UsageScope {
        since: Some(plan.calendar.start_of(first_day)),
        supervised,
    };
    let logs = LogCollection::gather(&plan.folders, line.hub().state(), &masker, |_, _| {});
    let tally = UsageTally::of(&logs, &plan.prices, plan.calendar, scope);

    let mut history = SpendHistory::new();
    for row in tally.rows() {
        add(&mut history, &row, &masker);
    }

    history
}

fn add(history: &mut SpendHistory, row: &UsageRow, masker: &Masker) {
    let key = &row.key;
    let (Some(day), Some(store), Some(project)) = (key.day, key.program, &key.project) else {
        return;
    };
    let place = ProgramInFolder {
        program: store.protocol(),
        folder: masker.mask(project).into_owned(),
    };

    let past = history.entry(place).or_default();
    past.add(day, TOKENS, Amount::count(row.sum.tokens.total()));
    past.add(day, USD, row.sum.known_dollars);

    past.mark(SpendMarks {
        is_estimated: row.sum.known_dollars.is_positive(),
        is_unknown: row.sum.unpriced_replies > 0,
    });
}
