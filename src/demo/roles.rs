//! The demo's agents, scanners and actions. Each is an ordinary subprocess that speaks the native protocol.

use std::fs::{self, File};
use std::io::{self, Write};
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::coder::Coder;
use super::output::{DemoStep, emit, emit_step, increment, log};

/// The migrator's first attempts come fast, so that its loop is noticed soon after the demo opens.
const QUICK_ATTEMPTS: u32 = 4;
const QUICK_RETRY: Duration = Duration::from_millis(200);
const SLOW_RETRY: Duration = Duration::from_secs(4);

const LESSONS: u32 = 57;
const REVIEWED_LESSONS: u32 = 1;
const LINT_FINDINGS: u32 = 31;

/// This file has one byte for each ticket that has been labelled.
const LABELLED_FILE: &str = "labelled";
const FIRST_TICKET: usize = 401;
const OPEN_TICKETS: usize = 5;
const TICKET_READING_TIME: Duration = Duration::from_millis(900);
const TICKET_TITLES: [&str; 6] = [
    "Login times out behind a proxy",
    "Typo in the install guide",
    "Crash on an empty CSV",
    "Dark mode hides the cursor",
    "Export drops the last row",
    "Search ignores accents",
];

/// Plays one of the roles that the demo's config names. Any other role, such as a gate or a check, just succeeds.
pub fn act(role: &str) -> io::Result<()> {
    match role {
        "coder" => Coder::new().work(),
        "migrator" => retry_migration(),
        "coverage" => scan_coverage(),
        "lint" => scan_lint(),
        "inbox" => scan_inbox(),
        "label" => label_ticket(),
        _ => Ok(()),
    }
}

/// Looks busy, and gets the same error for ever.
fn retry_migration() -> io::Result<()> {
    for attempt in 0_u32.. {
        // The time varies as a real one would, and must not hide that the error is the same.
        let millis = 180 + attempt % 40;

        emit_step(DemoStep {
            tool: "Bash",
            input: "make migrate",
            output: &format!("error: column \"email\" exists (took {millis} ms)"),
            dollars: 0.001,
        })?;
        log("\x1b[31merror\x1b[0m: column \"email\" of relation \"users\" already exists")?;

        if attempt < QUICK_ATTEMPTS {
            sleep(QUICK_RETRY);
        } else {
            sleep(SLOW_RETRY);
        }
    }

    Ok(())
}

/// Finds the lessons that have no review.
fn scan_coverage() -> io::Result<()> {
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
fn scan_lint() -> io::Result<()> {
    for quiz in 1..=LINT_FINDINGS {
        emit(json!({
            "id": format!("bare-except-{quiz:02}"),
            "title": format!("bare except in quiz_{quiz:02}.py"),
        }))?;
    }

    log(&format!("{LINT_FINDINGS} findings, none new"))
}

/// Finds the tickets that have no label. A new one comes in for each that is labelled.
fn scan_inbox() -> io::Result<()> {
    let labelled = fs::read_to_string(LABELLED_FILE).map_or(0, |marks| marks.len());
    let oldest = FIRST_TICKET + labelled;

    for ticket in oldest..oldest + OPEN_TICKETS {
        emit(json!({
            "id": format!("ticket-{ticket}"),
            "action": "label",
            "target": ticket.to_string(),
            "title": TICKET_TITLES[ticket % TICKET_TITLES.len()],
        }))?;
    }

    log(&format!("{OPEN_TICKETS} tickets have no label"))
}

fn label_ticket() -> io::Result<()> {
    let ticket = std::env::var("DOGWATCH_TARGET").unwrap_or_default();

    log(&format!("reading ticket {ticket}"))?;
    sleep(TICKET_READING_TIME);

    emit_step(DemoStep {
        tool: "label",
        input: &ticket,
        output: "bug",
        dollars: 0.005,
    })?;

    let mut marks = File::options()
        .create(true)
        .append(true)
        .open(LABELLED_FILE)?;
    marks.write_all(b".")?;

    increment("triaged")?;
    emit(json!({"type": "result", "summary": format!("labelled ticket {ticket}")}))
}
