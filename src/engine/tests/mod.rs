//! Days and weeks on a simulated clock, through the same engine and store that the supervisor runs.

mod alarms;
mod blocking;
mod broken_links;
mod budgets;
mod freezing;
mod gates;
mod notices;
mod pauses;
mod queue;
mod replay;
mod schedules;
mod upsets;
