//! The past that the demo starts with, so that its charts and verdicts have something to show.

use serde_json::{Value, json};

use crate::model::{Span, Time};

const PAST_DAYS: usize = 14;

// Each past day's figures, oldest first. The tutor's have stood still for days, which is what the demo shows.
const TESTS_FIXED: [u32; PAST_DAYS] = [2, 4, 3, 0, 1, 6, 8, 5, 7, 3, 0, 9, 11, 7];
const TRIAGED: [u32; PAST_DAYS] = [14, 22, 19, 25, 31, 8, 6, 27, 33, 29, 36, 12, 24, 38];
const GENERATED: [u32; PAST_DAYS] = [0, 0, 0, 0, 0, 16, 38, 57, 57, 57, 57, 57, 57, 57];
const REVIEWED: [u32; PAST_DAYS] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1];

const TODAY: DemoDay = DemoDay {
    tests_fixed: 4,
    triaged: 12,
    generated: 57,
    reviewed: 1,
};

const CODER_DOLLARS_PER_DAY: f64 = 0.4;
const DOLLARS_PER_TEST: f64 = 0.83;
const DOLLARS_PER_TICKET: f64 = 0.04;
const TESTS_PER_COMMIT: u32 = 3;

/// What the agents did in one day. The tutor's two figures are totals so far.
struct DemoDay {
    tests_fixed: u32,
    triaged: u32,
    generated: u32,
    reviewed: u32,
}

/// Returns the events of the last fourteen days and of today, as lines of the native protocol, oldest first.
pub fn history(now: Time) -> Vec<String> {
    let mut lines = Vec::new();

    for index in 0..PAST_DAYS {
        let day = DemoDay {
            tests_fixed: TESTS_FIXED[index],
            triaged: TRIAGED[index],
            generated: GENERATED[index],
            reviewed: REVIEWED[index],
        };
        let days_ago = Span::days((PAST_DAYS - index) as i64);

        lines.extend(lines_of(&day, now - days_ago));
    }

    lines.extend(lines_of(&TODAY, now - Span::seconds(1)));
    lines
}

fn lines_of(day: &DemoDay, at: Time) -> Vec<String> {
    let coder_dollars = CODER_DOLLARS_PER_DAY + f64::from(day.tests_fixed) * DOLLARS_PER_TEST;
    let commits = day.tests_fixed.div_ceil(TESTS_PER_COMMIT);
    let triage_dollars = f64::from(day.triaged) * DOLLARS_PER_TICKET;

    vec![
        line("coder", at, spend(coder_dollars)),
        line("coder", at, increase("tests fixed", day.tests_fixed)),
        line("coder", at, increase("commits", commits)),
        line("triage", at, spend(triage_dollars)),
        line("triage", at, increase("triaged", day.triaged)),
        line("tutor", at, total("generated", day.generated)),
        line("tutor", at, total("reviewed", day.reviewed)),
    ]
}

fn line(agent: &str, at: Time, mut event: Value) -> String {
    event["agent"] = agent.into();
    event["ts"] = json!(at);

    event.to_string()
}

fn spend(dollars: f64) -> Value {
    json!({"type": "spend", "amount": dollars})
}

fn increase(metric: &str, by: u32) -> Value {
    json!({"type": "metric", "name": metric, "add": by})
}

fn total(metric: &str, value: u32) -> Value {
    json!({"type": "metric", "name": metric, "value": value})
}
