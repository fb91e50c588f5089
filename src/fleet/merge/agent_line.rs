//! An agent's row in a fleet's console, from its host's summary.

use super::known_host::KnownHost;
use crate::api::{AgentDay, AgentEntry, AgentLine, Hour, Snapshot};
use crate::model::{Spend, SpendMarks, Time, Verdict};

/// Returns the row as it stands `now`. A host of the first release tells nothing of an agent's day.
pub fn of(host: &KnownHost, agent: &AgentEntry, now: Time) -> AgentLine {
    let day = day_of(host, agent).cloned().unwrap_or_default();
    let mut line = AgentLine::new(host.agent_as_shown(agent, now), day);

    if let Some(snapshot) = host.snapshot() {
        move_on(&mut line.hours, hours_since(snapshot, now));
    }

    if host.snapshot_of_today(now).is_none() {
        line.today = None;
        line.spend_today = Spend::new();
        line.spend_marks = SpendMarks::default();
    }

    if !host.is_online() {
        line.your_turn = false;
        line.since = Some(host.entry().seen_at);
    }

    Hour::mark_present(&mut line.hours, line.verdict);

    line
}

/// Returns when an agent's last turn ended, if it waits for its next prompt and can be reached.
pub fn turn_since(host: &KnownHost, agent: &AgentEntry) -> Option<Time> {
    if !agent.your_turn || host.verdict(agent) == Verdict::Offline {
        return None;
    }

    // A summary that was cut to fit has no days.
    let told = day_of(host, agent).and_then(|day| day.turn_since);

    told.or(agent.last_event_at)
}

fn day_of<'a>(host: &'a KnownHost, agent: &AgentEntry) -> Option<&'a AgentDay> {
    host.snapshot()?.days.get(&agent.name)
}

/// Returns how many hours have begun on the host's clock since it made this snapshot.
fn hours_since(snapshot: &Snapshot, now: Time) -> usize {
    let age = now - snapshot.calendar.start_of_hour(snapshot.now);

    usize::try_from(age.num_hours()).unwrap_or(0)
}

/// Drops the oldest hours, and adds as many of which nothing is known.
fn move_on(hours: &mut Vec<Hour>, count: usize) {
    let length = hours.len();

    hours.drain(..count.min(length));
    hours.resize(length, Hour::Quiet);
}
