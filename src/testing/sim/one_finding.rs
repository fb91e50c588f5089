//! The smallest work loop: one scanner, one finding and one action.

use serde_json::json;

use super::machine::{Condition, Machine};
use super::play::{Play, exits, prints};
use super::simulation::Sim;
use crate::engine::{Launch, Purpose};

/// The config of agent `a`, with scanner `s` and action `fix`. More settings may follow it.
pub const WORK_LOOP: &str = "
[agents.a]
every = '10m'
scanners.s.command = 'x'
actions.fix.command = 'x'
";

/// The exit code by which an action asks to be tried later.
pub const TRY_LATER: i32 = 75;

/// Returns a [`WORK_LOOP`] with these settings, whose one finding, `f`, takes a minute to fix.
pub fn one_finding(settings: &str) -> Sim {
    Sim::new(&format!("{WORK_LOOP}{settings}"), script)
}

fn script(launch: &Launch, machine: &mut Machine) -> Play {
    match launch.purpose {
        Purpose::Scan(_) => scan(machine),
        Purpose::Work => fix(machine),
        Purpose::Before if machine.has(Condition::BeforeRefuses) => exits(1),
        Purpose::After if machine.has(Condition::AuditFails) => exits(1),
        Purpose::Before
        | Purpose::After
        | Purpose::Measure(_)
        | Purpose::Until
        | Purpose::Check(_)
        | Purpose::Heal(_)
        | Purpose::Notify
        | Purpose::Report => exits(0),
    }
}

fn scan(machine: &Machine) -> Play {
    if machine.has(Condition::ScanFails) {
        exits(1)
    } else if machine.has(Condition::ScanPrintsRubbish) {
        prints([json!("rubbish")])
    } else if machine.has(Condition::FindingGone) {
        prints([])
    } else {
        prints([json!({"id": "f", "action": "fix"})])
    }
}

fn fix(machine: &Machine) -> Play {
    let code = if machine.has(Condition::ActionFails) {
        1
    } else if machine.has(Condition::ActionRateLimited) {
        TRY_LATER
    } else {
        0
    };

    Play {
        seconds: 60,
        ..exits(code)
    }
}
