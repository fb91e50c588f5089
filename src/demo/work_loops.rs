//! The scanners and actions of the demo's two work loops, which speak the native protocol.

use std::fs::{self, File};
use std::io::{self, Write};
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::output::{emit, log};

const LESSONS: u32 = 57;
const REVIEWED_LESSONS: u32 = 1;
const LINT_FINDINGS: u32 = 31;

/// This file has one byte for each ticket that has been labelled.
const LABELLED_FILE: &str = "labelled";
const FIRST_TICKET: usize = 401;
const OPEN_TICKETS: usize = 5;
const TICKET_DOLLARS: f64 = 0.005;
/// What it says on stderr as it works on a ticket, and how long each takes.
const TICKET_STAGES: [&str; 3] = ["reading", "looking for duplicates of", "labelling"];
const TIME_PER_STAGE: Duration = Duration::from_millis(700);
const TICKET_TITLES: [&str; 6] = [
    "Login times out behind a proxy",
    "Typo in the install guide",
    "Crash on an empty CSV",
    "Dark mode hides the cursor",
    "Export drops the last row",
    "Search ignores accents",
];

/// Finds the lessons that have no review.
pub fn scan_coverage() -> io::Result<()> {
    log(&format!("scanning {LESSONS} lessons"))?;

    for lesson in REVIEWED_LESSONS + 1..=LESSONS {
        emit(json!({
            "id": format!("review-{lesson:02}"),
            "action": "review_lesson",
            "target": format!("lessons/{lesson:02}.md"),
        }))?;
    }

    let unreviewed = LESSONS - REVIEWED_LESSONS;
    log(&format!("{unreviewed} without a review"))
}

/// Finds the same faults every time, and names no action for them.
pub fn scan_lint() -> io::Result<()> {
    for quiz in 1..=LINT_FINDINGS {
        emit(json!({
            "id": format!("bare-except-{quiz:02}"),
            "title": format!("bare except in quiz_{quiz:02}.py"),
        }))?;
    }

    log(&format!("{LINT_FINDINGS} findings, none new"))
}

/// Finds the tickets that have no label. A new one comes in for each that is labelled.
pub fn scan_inbox() -> io::Result<()> {
    let labelled = fs::read_to_string(LABELLED_FILE).map_or(0, |marks| marks.len());
    let oldest = FIRST_TICKET + labelled;

    for ticket in oldest..oldest + OPEN_TICKETS {
        emit(json!({
            "id": format!("ticket-{ticket}"),
            "action": "label_ticket",
            "target": ticket.to_string(),
            "title": TICKET_TITLES[ticket % TICKET_TITLES.len()],
        }))?;
    }

    log(&format!("{OPEN_TICKETS} tickets have no label"))
}

pub fn label_ticket() -> io::Result<()> {
    let ticket = std::env::var("DOGWATCH_TARGET").unwrap_or_default();

    for stage in TICKET_STAGES {
        log(&format!("{stage} ticket {ticket}"))?;
        sleep(TIME_PER_STAGE);
    }

    emit(json!({"type": "step", "tool": "label", "input": ticket, "output": "bug"}))?;
    emit(json!({"type": "spend", "amount": TICKET_DOLLARS}))?;
    log(&format!("ticket {ticket}: \x1b[32mlabelled\x1b[0m"))?;

    let mut marks = File::options()
        .create(true)
        .append(true)
        .open(LABELLED_FILE)?;
    marks.write_all(b".")?;

    emit(json!({"type": "metric", "name": "triaged", "add": 1}))?;
    emit(json!({"type": "result", "summary": format!("labelled ticket {ticket}")}))
}
