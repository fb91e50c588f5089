//! What mostly happened in each of an agent's last 24 hours.

use crate::api::Hour;
use crate::engine::{Agent, Engine};
use crate::model::{HourRow, Span, Verdict};

/// An hour is shown as hindered once this much of it was. A quick approval leaves its work on show.
const GOOD_PART_OF_AN_HOUR: Span = Span::minutes(20);

pub fn of(agent: &Agent, engine: &Engine) -> Vec<Hour> {
    let calendar = &engine.config().calendar;
    let counted = agent.day().hours(calendar, engine.uptime(), engine.now());

    let most_work = counted.iter().map(|hour| hour.work).max().unwrap_or(0);
    let mut hours: Vec<Hour> = counted.iter().map(|it| sum_up(it, most_work)).collect();

    Hour::mark_present(&mut hours, engine.judgement(agent.name()).verdict);

    hours
}

fn sum_up(hour: &HourRow, most_work: u32) -> Hour {
    // A loop that its budget paces is throttled for most of every hour in which it works.
    if let Some(verdict) = main_hindrance(hour)
        && (verdict != Verdict::Throttled || hour.work == 0)
    {
        return Hour::Hindered(verdict);
    }
    if hour.work == 0 {
        return Hour::Quiet;
    }

    let level = (u64::from(hour.work) * u64::from(Hour::BUSIEST)).div_ceil(most_work.into());

    Hour::Worked(u8::try_from(level).unwrap_or(Hour::BUSIEST))
}

/// Returns the verdict that hindered longest, if a good part of the hour was hindered.
fn main_hindrance(hour: &HourRow) -> Option<Verdict> {
    let total: Span = hour.hindered.values().sum();
    if total < GOOD_PART_OF_AN_HOUR {
        return None;
    }

    let (verdict, _) = hour.hindered.iter().max_by_key(|(_, span)| **span)?;

    Some(*verdict)
}
