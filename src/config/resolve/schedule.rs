//! Resolves `every` and `cron`.

use croner::Cron;

use crate::config::file::tables::AgentTable;
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::schedule::Schedule;
use crate::model::{Calendar, Span, Time};

/// A shorter period would be a busy loop.
const SHORTEST_PERIOD: Span = Span::milliseconds(10);

/// Resolves the schedule of the agent `at`, if it has one.
pub fn schedule(table: &AgentTable, at: &KeyPath) -> Checked<Option<Schedule>> {
    let schedule = match (table.every.value(), &table.cron) {
        (None, None) => return Ok(None),
        (Some(every), None) => Schedule::Every(period(every, &at.key("every"))?),
        (None, Some(pattern)) => cron(pattern, &at.key("cron"))?,
        (Some(_), Some(_)) => {
            return Err(at
                .key("cron")
                .mistake("`every` is set too", "keep one of them"));
        }
    };

    Ok(Some(schedule))
}

/// Returns the span, if it is long enough to be the time between ticks.
pub fn period(span: Span, at: &KeyPath) -> Checked<Span> {
    if span < SHORTEST_PERIOD {
        return Err(at.mistake("the period is too short", "use \"10ms\" or more"));
    }

    Ok(span)
}

fn cron(pattern: &str, at: &KeyPath) -> Checked<Schedule> {
    let cron = pattern.parse::<Cron>().map_err(|error| {
        at.mistake(
            error.to_string(),
            "write five fields, such as \"30 2 * * *\"",
        )
    })?;
    let schedule = Schedule::Cron(Box::new(cron));

    // A pattern can be well formed and still name the 31st of February.
    let first_ever = schedule.next_after(Time::UNIX_EPOCH, &Calendar::default());
    if first_ever.is_none() {
        return Err(at.mistake("no date ever matches it", "check the day and the month"));
    }

    Ok(schedule)
}
