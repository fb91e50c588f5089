//! A metric as the snapshot lists it: its deltas first, and what they cost.

use chrono::{Days, NaiveDate};

use super::days::today;
use crate::api::MetricEntry;
use crate::engine::{Agent, Engine};
use crate::model::{Amount, Better, MetricRow, Spend};

const DAYS_IN_WEEK: usize = 7;

pub fn entry(row: &MetricRow, agent: &Agent, engine: &Engine) -> MetricEntry {
    let today = today(engine);
    let week_began = today - Days::new(DAYS_IN_WEEK as u64 - 1);

    // Before its first reading, a metric's change is unknown and not zero, unless a history told it.
    let tallies = agent.tallies();
    let first_read = row.first_at.map(|at| engine.config().calendar.day_of(at));
    let first_days = [first_read, tallies.first_past_day(&row.name)];
    let first_day = first_days.into_iter().flatten().min();
    let change_on = |day: NaiveDate| {
        if first_day? > day {
            return None;
        }

        Some(
            tallies
                .change_or_past_on(&row.name, day)
                .unwrap_or_default(),
        )
    };

    let days_of_week = || week_began.iter_days().take(DAYS_IN_WEEK);
    let mut week = None;
    if change_on(today).is_some() {
        let changes = days_of_week().filter_map(|day| tallies.change_or_past_on(&row.name, day));
        week = Some(changes.sum());
    }

    // What the days from a history cost is not known.
    let paid_for = days_of_week().filter_map(|day| tallies.change_on(&row.name, day));
    let spend = agent.tallies().spend_between(week_began, today);

    MetricEntry {
        agent: row.agent.clone(),
        name: row.name.clone(),
        value: row.value,
        goal: row.goal,
        better: row.better,
        today: change_on(today),
        yesterday: change_on(today - Days::new(1)),
        week,
        changed_at: row.changed_at,
        first_at: row.first_at,
        to_goal: distance_to_goal(row),
        cost_per_outcome: cost_per_outcome(&spend, paid_for.sum(), row.better),
        spend_marks: agent.tallies().spend_marks_between(week_began, today),
    }
}

fn distance_to_goal(row: &MetricRow) -> Option<Amount> {
    let distance = row.better.gain(row.goal? - row.value?);

    Some(distance.max(Amount::ZERO))
}

/// The spend for each unit that a metric gained. It is empty if the change was no gain.
pub fn cost_per_outcome(spend: &Spend, change: Amount, better: Better) -> Spend {
    let gain = better.gain(change);
    if !gain.is_positive() {
        return Spend::new();
    }

    spend
        .iter()
        .filter_map(|(unit, amount)| Some((unit.clone(), amount.per(gain)?)))
        .collect()
}
