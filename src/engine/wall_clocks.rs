//! The clocks of agents that write times with no zone.

use std::collections::BTreeMap;

use crate::model::{AgentName, Calendar, Event, Problem, Time, WallClock, limits};

/// Holds only the clocks that have something to remember, which is for one hour of the year.
#[derive(Default)]
pub struct WallClocks {
    by_agent: BTreeMap<AgentName, WallClock>,
}

impl WallClocks {
    /// Reads an event's times by its agent's clock, as [`WallClock::place_times`] does.
    pub fn place_times(
        &mut self,
        agent: &str,
        event: &mut Event,
        calendar: &Calendar,
        now: Time,
    ) -> Result<(), Problem> {
        let mut clock = self.by_agent.remove(agent).unwrap_or_default();
        let placed = clock.place_times(event, calendar, now);

        if clock != WallClock::default() && self.by_agent.len() < limits::AGENTS {
            self.by_agent.insert(agent.into(), clock);
        }

        placed
    }
}
