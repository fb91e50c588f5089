//! Days and weeks on a simulated clock, through the same engine and store that the supervisor runs.

mod alarms;
mod blocking;
mod broken_links;
mod budgets;
mod busywork;
mod checks;
mod crossing;
mod doubts;
mod feed;
mod freezing;
mod gates;
mod loops;
mod notices;
mod pauses;
mod providers;
mod queue;
mod rebounds;
mod refusals;
mod replay;
mod rests;
mod running_totals;
mod schedules;
mod silence;
mod spend;
mod stale_files;
mod upsets;
