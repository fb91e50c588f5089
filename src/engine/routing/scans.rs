//! What a scanner's output does to its agent's queue.

use std::collections::BTreeSet;

use super::channel::Channel;
use super::intake::Intake;
use super::queue;
use crate::engine::agent::{Agent, Scanned};
use crate::engine::exit::Captured;
use crate::engine::outbox::Outbox;
use crate::engine::processes::EndedProcess;
use crate::model::{
    Body, Event, Fact, Failure, FindingRow, FindingState, FindingUpdate, Protocol, WallClock,
    limits,
};

/// Takes in a scan. One that failed, or printed rubbish, resolves nothing.
pub fn scanner_ended(mut intake: Intake, scanner: &str, mut ended: EndedProcess) {
    intake.agent.tick_mut().scanner_ended(scanner);
    if ended.was_stopped() {
        return;
    }

    if let Some(why) = &ended.exit().filter_failure {
        intake.skip(why.clone());
    }

    let what = match ended.take_captured() {
        Captured::Scan(Ok(events)) if ended.succeeded() => {
            if !events.iter().any(reports_failure) {
                return take_scan(&mut intake, scanner, events);
            }

            ended.with_stderr("reported failure".to_owned())
        }
        Captured::Scan(Err(why)) if ended.succeeded() => {
            ended.with_stderr(format!("failed: {why}"))
        }
        Captured::Scan(_) | Captured::Number(_) | Captured::Printed(_) | Captured::Nothing => {
            ended.describe()
        }
    };

    let failure = Failure {
        at: intake.out.now(),
        finding: None,
        what,
        misplaced: ended.exit().misplaced.clone(),
        folder: ended.exit().folder.clone(),
        earlier_folder: None,
        timed_out_run_start: None,
    };
    record_failure(intake.agent, scanner, failure, intake.out);
}

fn reports_failure(event: &Event) -> bool {
    matches!(&event.body, Body::Result(outcome) if !outcome.ok)
}

/// Keeps a scanner's failure, and logs it unless it failed the same way last time.
fn record_failure(agent: &mut Agent, scanner: &str, failure: Failure, out: &mut Outbox) {
    let last = agent.health().history().failed_scans.get(scanner);

    if last.is_none_or(|last| last.what != failure.what) {
        let text = format!("scanner {scanner} {}", failure.what);
        out.note(Some(agent.name()), text);
    }

    agent.health_mut().record_scan_failure(scanner, failure);
}

fn take_scan(intake: &mut Intake, scanner: &str, events: Vec<Event>) {
    let now = intake.out.now();
    let channel = Channel::one_way(intake.agent.name(), Protocol::Native);

    let health = intake.agent.health_mut();
    health.clear_scan_failures(|name| name == scanner);
    health.record_own_reading(now);
    intake.agent.tick_mut().record_scan(scanner, now);

    let mut found = BTreeSet::new();
    let calendar = *intake.out.calendar();
    let is_whole = events.len() <= limits::SCAN_ENTRIES;

    for (place, mut event) in (0..).zip(events) {
        let placed = WallClock::default().place_times(&mut event, &calendar, now);

        if let Body::Finding(update) = &event.body {
            // To say that a finding is resolved is the same as to leave it out.
            if update.state != Some(FindingState::Resolved) {
                found.insert(update.id.clone());

                let scanned = Scanned::new(scanner, place, FindingUpdate::clone(update), event);
                take_finding(intake.agent, scanned, intake.out);
            }
        } else if let Body::Fact(fact) = event.body {
            if let Fact::Skipped { why } = *fact {
                intake.skip(intake.out.mask().hide(why));
            }
        } else if !matches!(event.body, Body::Result(_)) {
            intake.hear(event, now, &channel);

            if let Err(problem) = placed {
                intake.skip(problem.to_string());
            }
        }
    }

    let is_gone = |row: &FindingRow| {
        is_whole && row.scanner.as_deref() == Some(scanner) && !found.contains(row.id.as_str())
    };
    queue::resolve(intake.agent, is_gone, intake.pauses, intake.out);

    intake.agent.findings_mut().prune(now);
}

fn take_finding(agent: &mut Agent, scanned: Scanned, out: &mut Outbox) {
    if let Err(dropped) = agent.findings_mut().take_scanned(scanned, out) {
        agent.skips_mut().record(dropped.into(), out);
    }
}
