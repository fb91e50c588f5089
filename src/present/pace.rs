//! How soon the schedules of the agents that draw on a budget let them use it up.

use crate::config::Kind;
use crate::engine::Agent;
use crate::model::{Calendar, Time};

/// Each tick of a cron schedule takes a search, so a forecast counts no further ahead than this.
const MOST_TICKS: u64 = 100;

/// The earliest that these agents can have begun this many more runs between them.
pub fn earliest_start(agents: &[&Agent], runs: u64, calendar: &Calendar, now: Time) -> Time {
    // At least one of them has to make an even share.
    let share = runs.div_ceil(agents.len().max(1) as u64);
    let each = agents
        .iter()
        .map(|agent| start_of(agent, share, calendar, now));

    each.min().unwrap_or(now)
}

/// The earliest that one agent can have begun this many more runs.
fn start_of(agent: &Agent, runs: u64, calendar: &Calendar, now: Time) -> Time {
    let Some(schedule) = &agent.spec().schedule else {
        return now;
    };

    let ticks = runs.div_ceil(runs_per_tick(agent));
    let to_come = ticks.saturating_sub(u64::from(has_tick_in_hand(agent)));

    let first = agent.timetable().next_tick(schedule, calendar, now);
    let coming = std::iter::successors(first, |last| schedule.next_after(*last, calendar));
    let last_needed = coming.take(to_come.min(MOST_TICKS) as usize).last();

    last_needed.unwrap_or(now)
}

fn runs_per_tick(agent: &Agent) -> u64 {
    match agent.spec().kind {
        Kind::Loop { .. } => u64::from(agent.spec().settings.per_tick.max(1)),
        Kind::Process(_) | Kind::Subscription(_) | Kind::Observed => 1,
    }
}

/// Whether it may spend more before its next tick.
fn has_tick_in_hand(agent: &Agent) -> bool {
    agent.is_busy() || agent.timetable().is_wanted() || agent.tick().has_slot()
}
